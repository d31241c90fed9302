"""Faults that newcomers met on the pages. Those of a live desktop are in `test_live_page_faults.py`."""

import pytest
from playwright.sync_api import expect

from benchmark.core import blobs
from benchmark.core.glossary import MEANINGS
from benchmark.harness.ledger import add_step
from deskcheck.accounts.models import User
from review.workbench.campaigns import review_campaign
from tests.benchmark.visual import scenes
from tests.review.boards.building import make_tasks, play
from tests.review.workbench.support import failures
from tests.support import make_episode, make_task, png
from vmcontrol.actions import Action

PHONE = {"width": 390, "height": 844}


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")


def test_a_replay_zooms_keeps_words_off_the_picture_and_fits_a_phone(page_for, users):
    episode = make_episode(make_task("phone-add-a-contact"), outcome="failed")
    tall = blobs.put(png(size=(1280, 2048)), "png")
    add_step(episode, Action(kind="move", element="8"), before=tall)
    add_step(episode, Action(kind="click", x=600, y=1900), before=tall)
    page = page_for(users.researcher, has_touch=True)
    page.goto(episode.get_absolute_url())
    picture, words = page.locator(".frames img"), page.locator(".frame-action")
    expect(words).to_have_text("Hover over element 8")
    assert words.bounding_box()["y"] >= picture.bounding_box()["y"] + picture.bounding_box()["height"]

    page.keyboard.press("Z")
    assert picture.bounding_box()["width"] == 1280
    page.keyboard.press("ArrowRight")
    expect(page.locator(".marker .dot")).to_be_in_viewport()
    page.reload()
    expect(page.get_by_label("Picture size")).to_have_value("100")
    page.get_by_label("Picture size").select_option("")
    assert picture.bounding_box()["height"] < 900

    term, meaning = page.locator("#verdict .term"), page.get_by_role("tooltip")
    for reach in (term.hover, term.focus, term.tap):
        reach()
        expect(meaning).to_have_text(MEANINGS["verdict"])
        page.keyboard.press("Escape")
        expect(meaning).to_have_count(0)

    page.set_viewport_size({"width": 1024, "height": 768})
    assert page.locator("h1").evaluate("title => title.scrollWidth <= title.clientWidth")
    page.set_viewport_size(PHONE)
    assert not scrolls_sideways(page)


def test_a_role_changes_only_when_saved_and_a_long_name_hides_no_button(page_for, users):
    User.objects.create(username="w" * 150, role="viewer")
    page = page_for(users.admin, viewport={"width": 1024, "height": 768})
    page.goto("/people/")
    assert page.locator(".table").evaluate("table => table.scrollWidth <= table.clientWidth")
    role = page.get_by_label("Role of viewer", exact=True)
    role.press("a")
    role.select_option("researcher")
    page.keyboard.press("Tab")
    assert User.objects.get(username="viewer").role == "viewer"
    page.keyboard.press("Enter")
    expect(page.locator(".toasts")).to_contain_text("viewer now has the role researcher.")


@pytest.mark.sweep
def test_one_bad_file_leaves_the_other_chosen_and_the_viewport_is_shown(page_for, users):
    def choose(side, name, data):
        page.get_by_label(side).set_input_files({"name": name, "mimeType": "text/plain", "buffer": data})

    page = page_for(users.researcher)
    page.goto("/visual/")
    choose("Reference", "wanted.html", b"<p>Hello</p>")
    choose("Candidate", "notes.txt", b"Hello")
    page.get_by_label("Viewport for HTML").select_option("390x844")
    page.get_by_role("button", name="Score").click()
    expect(page.locator("[data-errors=candidate]")).to_contain_text("notes.txt is not an HTML")
    choose("Candidate", "got.svg", scenes.svg(scenes.CHART))
    page.get_by_role("button", name="Score").click()
    expect(page.locator(".visual-page > header")).to_contain_text("Viewport 390 × 844")
    page.goto("/visual/")
    expect(page.locator("#uploads")).to_contain_text("390 × 844")


@pytest.mark.sweep
def test_the_log_tells_a_skip_from_a_label_and_publishing_from_withdrawing(page_for, users):
    play(make_tasks(2), "agent", "PF")
    campaign = review_campaign("Two", users.admin, failures(1, make_task(suite="other")), blind=False)
    page = page_for(users.admin)
    page.goto("/leaderboards/suite/")
    page.locator("summary", has_text="Share").click()
    page.get_by_role("button", name="Make this view public").click()
    with page.expect_navigation():
        page.get_by_role("button", name="Withdraw").click()
    page.goto(campaign.get_absolute_url())
    page.get_by_role("button", name="Review (1)").click()
    page.wait_for_url("**/review/items/**")
    with page.expect_navigation(url=f"**{campaign.get_absolute_url()}"):
        page.get_by_role("button", name="Skip").click()
    page.goto("/changes/")
    expect(page.locator("tbody td:nth-child(3)")).to_have_text(
        ["Skipped an episode", "Withdrew a public leaderboard", "Published a leaderboard"]
    )
