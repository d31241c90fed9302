"""The task editor's form."""

import json

from playwright.sync_api import expect

from benchmark.models import Task
from tests.e2e.inspection import flaws


def test_the_form_mends_a_misspelt_rule_and_writes_the_task_file(page_for, users):
    page = page_for(users.researcher)
    page.goto("/review/tasks/new/?suite=mine")
    page.get_by_role("button", name="JSON").click()
    file = page.get_by_label("The task file")
    file.fill(file.input_value().replace('"exclude"', '"excludes"'))
    expect(page.locator("#finding")).to_contain_text("Did you mean 'exclude'?")

    page.get_by_role("button", name="Form").click()
    page.get_by_role("button", name="Remove excludes").click()
    page.get_by_label("Must contain").fill("42")
    page.get_by_role("button", name="Add a check").click()
    page.get_by_label("Check", exact=True).last.select_option("check_answer")
    page.get_by_label("Reads").last.select_option("answer")
    page.get_by_label("The answer").fill("7")
    expect(page.locator("#finding")).to_have_text("The task file is valid, and the task can run here.")
    assert not flaws(page)
    with page.expect_navigation():
        page.get_by_role("button", name="Create the task").click()

    document = Task.objects.get(suite__name="mine").current.document
    assert [each["rules"] for each in document["evaluator"]["expected"]] == [
        {"include": ["42"]},
        {"expected": 7},
    ]
    assert "note.txt" in json.dumps(document["config"]) and document["screen"] == [1280, 800]
