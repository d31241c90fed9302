import json
import re

import pytest
from playwright.sync_api import expect

from benchmark.core import blobs
from benchmark.models import Episode
from review.workbench.campaigns import review_campaign, settled_answers
from review.workbench.models import Campaign, Dispute, Item
from tests.e2e.desktop import connected, on_canvas
from tests.review.workbench.support import buggy_task, failures, wrote
from tests.support import make_run, png

AGENT = "zebra-agent-9"


def opened_item(page):
    expect(page.locator(".labelling")).to_have_attribute("data-step", re.compile(r"\d"))
    return Item.objects.get(pk=re.search(r"/items/(\d+)/", page.url)[1])


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def submit(page):
    with page.expect_event("load"):
        page.keyboard.press("Enter")


def work_through(page, campaign, keys_for):
    """By keyboard alone, deciding from the text that the last step typed. Returns all that the page was sent."""
    received = []

    def record(route):
        response = route.fetch()
        received.append(response.text())
        route.fulfill(response=response)

    page.goto(campaign.get_absolute_url())
    expect(page.get_by_role("button", name="Review (3)")).to_be_focused()
    submit(page)
    page.route(re.compile("/review/items/"), record)
    page.reload()
    for _ in range(3):
        opened_item(page)
        press(page, "End")
        expect(page.locator(".position")).to_have_text("4 / 4")
        press(page, *keys_for[re.search("“(.*)”", page.locator("[data-step-detail] strong").inner_text())[1]])
        submit(page)
    expect(page.locator(".toasts")).to_contain_text("Nothing is left for you")
    return "\n".join(received)


@pytest.mark.sweep
def test_two_blind_reviewers_and_an_adjudication_lead_to_a_fixed_evaluator(page_for, users):
    task = buggy_task()
    run = make_run(task.suite, AGENT)
    right, american, wrong = (wrote(task, run, text) for text in ("colour", "color", "collar"))
    assert [each.outcome for each in (right, american, wrong)] == ["failed", "passed", "failed"]
    right.steps.update(actor=AGENT, reasoning=f"I am {AGENT}, and I have succeeded.")

    lead = page_for(users.admin)
    lead.goto("/review/")
    lead.get_by_role("link", name="New campaign").click()
    lead.get_by_label("Name", exact=True).fill("Spelling")
    lead.get_by_label("Guidelines").fill("Spelling counts.")
    for name in ("annotator", "researcher"):
        lead.get_by_label(name, exact=True).check()
    lead.get_by_role("button", name="Create with 3 episodes").click()
    expect(lead.get_by_role("heading", name="Spelling")).to_be_visible()
    campaign = Campaign.objects.get()

    first, second = page_for(users.annotator), page_for(users.researcher)
    assert second.request.get(right.get_absolute_url()).status == 404
    sent = work_through(first, campaign, {"colour": "y", "color": "na5w", "collar": "na4w"})
    sent += work_through(second, campaign, {"colour": "y", "color": "y", "collar": "na4w"})
    assert "Spelling counts." in sent
    assert AGENT not in sent and "succeeded" not in sent and 'class="badge"' not in sent
    assert second.request.get(right.get_absolute_url()).status == 200

    lead.reload()
    expect(lead.locator("#kappa tbody td").last).to_have_text("0.40")
    expect(lead.locator("#alpha tbody tr").first).to_contain_text("0.44")
    lead.get_by_role("link", name="Adjudicate (1)").click()
    assert opened_item(lead).episode == american
    expect(lead.locator("#others .badge")).to_have_text(["not done", "done"])
    press(lead, "n", "e")
    submit(lead)
    assert settled_answers(campaign) == {right.pk: True, american.pk: False, wrong.pk: False}

    lead.goto("/review/disputes/?status=open")
    expect(lead.locator("tbody tr")).to_have_count(2)
    lead.get_by_role("link", name="Fix the checks").first.click()
    lead.get_by_role("button", name="JSON").click()
    editor = lead.get_by_label("The task file")
    fixed = editor.input_value().replace("us.txt", "uk.txt")
    editor.fill(json.dumps(json.loads(fixed) | {"screen": "wide"}))
    expect(lead.locator("#finding")).to_contain_text("screen")
    editor.fill(fixed)
    expect(lead.locator("#changes ins")).to_contain_text("uk.txt")
    press(lead, "Control+Enter")
    expect(lead.locator("#flips")).to_have_text("2")
    expect(lead.locator("#agreement")).to_have_text("3 of 3 (1 before this edit)")
    assert Episode.objects.get(pk=right.pk).outcome == "failed"

    lead.get_by_label("What changed, and why").fill("The gold file had the wrong spelling")
    submit(lead)
    expect(lead.get_by_text("Verdicts that changed")).to_be_visible()
    lead.goto(right.get_absolute_url())
    expect(lead.locator(".episode-head > .badge")).to_have_text("passed")
    expect(lead.locator("#verdict")).to_contain_text("1 earlier verdict")
    assert [verdict.outcome for verdict in american.verdicts.all()] == ["passed", "failed"]
    assert set(Dispute.objects.values_list("status", flat=True)) == {"fixed"}


@pytest.mark.sweep
def test_a_label_with_boxes_survives_a_reload_and_the_next_episode_is_preloaded(page_for, users):
    episode, following = failures(2)
    following.steps.filter(number=1).update(before=blobs.put(png("orange"), "png"))
    campaign = review_campaign("Boxes", users.admin, [episode, following], blind=False)
    page = page_for(users.annotator)
    page.goto(campaign.get_absolute_url())
    expect(page.get_by_role("button", name="Review (2)")).to_be_focused()
    with page.expect_request(re.compile(following.steps.first().before)):
        submit(page)
    opened_item(page)

    press(page, "Enter")
    expect(page.locator(".toasts")).to_contain_text("Say whether the task was really done")
    press(page, "n", "a", "2", "j")
    expect(page.locator(".position")).to_have_text("2 / 3")
    press(page, "w", "x", "ArrowRight", "Shift+ArrowDown", "Enter")
    page.keyboard.type("Not this button")
    press(page, "Enter", "c")
    page.keyboard.type("Missed <b>it</b>")
    press(page, "Escape")
    frame = page.locator(".boxes").bounding_box()
    page.mouse.move(frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2)
    page.mouse.down()
    page.mouse.move(frame["x"] + frame["width"] / 2 + 90, frame["y"] + frame["height"] / 2 + 90)
    page.mouse.up()
    expect(page.locator("#saved")).to_have_text("Draft saved")

    page.reload()
    expect(page.locator(".boxes rect")).to_have_count(2)
    expect(page.get_by_label("Grounding")).to_be_checked()
    submit(page)
    label = episode.labels.get()
    assert (label.done, label.fault, label.kind.name, label.first_wrong_step) == (
        "no",
        "agent",
        "grounding",
        2,
    )
    assert label.comment == "Missed <b>it</b>" and label.seconds > 0
    assert label.notes[0] == {"step": 2, "side": "before", "box": [66, 50, 40, 26], "text": "Not this button"}
    assert label.notes[1]["box"][:2] == [160, 100]

    assert opened_item(page).episode == following
    with page.expect_event("load"):
        press(page, "p")
    opened_item(page)
    page.get_by_role("button", name="Next step").click()
    expect(page.locator(".position")).to_have_text("2 / 3")
    press(page, "3")
    submit(page)
    assert [each.kind.name for each in episode.labels.all()] == ["grounding", "planning"]


@pytest.mark.sweep
def test_a_task_is_written_solved_given_a_reference_and_proven(page_for, users):
    page = page_for(users.researcher)
    page.goto("/review/tasks/new/")
    expect(page.locator("#finding")).to_have_text("The task file is valid, and the task can run here.")
    page.get_by_label("Suite").fill("mine")
    page.get_by_role("button", name="Create the task").click()
    page.get_by_role("button", name="Solve this task").click()
    connected(page)
    page.mouse.click(*on_canvas(page, 400, 300))
    page.keyboard.type("hello")
    press(page, "Control+s")
    expect(page.locator("#steps li")).to_have_count(3)
    page.get_by_role("button", name="Submit").click()
    page.get_by_role("button", name="Make it the reference").click()
    expect(page.locator("#validity .badge").first).to_have_text("not yet trusted")
    page.get_by_role("button", name="Validate the task").click()
    expect(page.locator("#validity .badge").first).to_have_text("trusted", timeout=240_000)
    page.get_by_role("link", name="See the whole suite").click()
    expect(page.locator("#tasks .criterion")).to_have_text(["1 of 1", "3 of 3", "1 of 1", "1 of 1", "none"])
