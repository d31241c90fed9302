import pytest
from playwright.sync_api import expect

from benchmark.families.repair.commands import mine
from benchmark.families.repair.mining.drafts import drafts_of
from tests.benchmark.families.repair.mining.projects import LISTS, make_draft, repository
from tests.benchmark.families.repair.support import command_json


def test_the_queue_is_worked_by_keyboard(page_for, users):
    first, second, third = (make_draft(key) for key in "abc")
    page = page_for(users.researcher)
    page.goto("/repair/suites/mined/drafts/")

    def press(key, then):
        with page.expect_navigation():
            page.keyboard.press(key)
        expect(page.locator("#draft h2").first).to_have_text(then)

    press("a", "a")
    expect(page.get_by_text("was not approved")).to_be_visible()
    page.keyboard.press("e")
    page.keyboard.press("Control+a")
    page.keyboard.type("The bars are red, and should be green.")
    page.keyboard.press("Escape")
    press("a", "b")
    press("j", "c")
    press("r", "b")
    first.refresh_from_db()
    assert (first.instruction, "draft" in first.current.document) == (
        "The bars are red, and should be green.",
        False,
    )
    assert [list(drafts_of(first.suite, rejected=each)) for each in (False, True)] == [[second], [third]]


@pytest.mark.sweep
def test_a_rejected_commit_is_tried_again_with_another_command(page_for, users, tmp_path):
    clone = repository(tmp_path / "lists", LISTS)
    mined = command_json(mine, clone, "v1", "--install", "true", "--test", "no-such-runner", "--repeats", "1")
    page = page_for(users.researcher)
    page.goto(f"{mined['page']}1/")
    expect(page.locator(".log")).to_contain_text("no-such-runner")
    page.get_by_label("Build and test with").fill('node --test --test-reporter=junit "$@" > "$REPORT"')
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("link", name="Review the draft")).to_be_visible(timeout=120_000)
