"""Each role does its main job with no pointer, starting from what the home page tells it to do."""

import pytest
from playwright.sync_api import expect

from review.workbench.campaigns import review_campaign
from review.workbench.models import Label
from tests.e2e.desktop import connected, outcome
from tests.e2e.test_runs import EVALUATOR
from tests.review.boards.building import make_tasks, play
from tests.review.workbench.support import CLICKS, failures
from tests.support import make_task, wait_until

pytestmark = pytest.mark.sweep
MAX_TABS = 120


def tab_to(target):
    target.wait_for()
    for _ in range(MAX_TABS):
        if target.evaluate("target => target === document.activeElement"):
            return
        target.page.keyboard.press("Tab")
    pytest.fail(f"Tab does not reach {target}.")


def use(page, role, name):
    tab_to(page.get_by_role(role, name=name).first)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_an_annotator_solves_a_task(page_for, users):
    make_task(evaluator=EVALUATOR)
    page = page_for(users.annotator)
    expect(page.locator("#next-step")).to_contain_text("Take the next task")
    use(page, "button", "Next task")
    connected(page)
    page.keyboard.press("Control+Alt+Enter")
    page.keyboard.type("42\n")
    assert outcome(page) == "passed"


def test_an_annotator_reviews_an_episode(page_for, users):
    review_campaign("Failures", users.admin, failures(1))
    page = page_for(users.annotator)
    expect(page.locator("#next-step")).to_contain_text("has work waiting for you")
    use(page, "button", "Review (1)")
    expect(page.locator(".position")).to_have_text("1 / 3")
    page.keyboard.press("n")
    page.keyboard.press("Enter")
    assert wait_until(Label.objects.first).done == "no"


def test_a_researcher_goes_from_the_failures_to_a_label(page_for, users):
    episode = failures(1)[0]
    page = page_for(users.researcher)
    expect(page.locator("#next-step")).to_contain_text("Start by triaging those that failed")
    wait_until(lambda: type(episode).objects.filter(digest__isnull=False).exists())
    use(page, "link", "Triage the failures")
    for _ in ("a flag", "an episode"):
        tab_to(page.locator("[data-row]").first)
        with page.expect_navigation():
            page.keyboard.press("Enter")
    expect(page.locator(".position")).to_contain_text("/ 3")
    use(page, "link", "Label")
    expect(page.locator(".position")).to_contain_text("/ 3")
    page.keyboard.press("n")
    page.keyboard.press("Enter")
    assert wait_until(Label.objects.first).episode == episode


def test_a_viewer_reads_who_leads_and_what_the_interval_means(page_for, users):
    tasks = make_tasks(6)
    play(tasks, "strong", "PPPPPF", actions=CLICKS)
    play(tasks, "weak", "FPFFFF", actions=CLICKS)
    page = page_for(users.viewer)
    expect(page.locator("#next-step")).to_contain_text("Open a leaderboard")
    use(page, "link", "See the evidence")
    tab_to(page.locator("th .term", has_text="95% interval"))
    expect(page.get_by_role("tooltip")).to_contain_text("The range in which the true score probably lies")
    use(page, "link", "83.3%")
    expect(page.locator("h1")).to_have_text("Episodes of strong")


def test_an_admin_invites_someone(page_for, users):
    page = page_for(users.admin)
    tab_to(page.locator("summary", has_text="admin"))
    page.keyboard.press("Enter")
    use(page, "link", "People")
    use(page, "button", "Make an invitation link")
    assert "/join/" in page.locator("#fresh").input_value()
