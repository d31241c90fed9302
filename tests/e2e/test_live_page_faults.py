"""Faults that newcomers met on the live page."""

from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from benchmark.episodes import lifecycle
from benchmark.models import Episode
from deskcheck.accounts.models import User
from tests.e2e.desktop import connected, start_solving
from tests.e2e.test_page_faults import PHONE, scrolls_sideways
from tests.e2e.test_runs import EVALUATOR
from tests.e2e.test_takeover import take_over
from tests.support import make_episode, make_run, make_task, wait_for_status, wait_until
from vmcontrol.models import Host

pytestmark = pytest.mark.sweep


def test_the_keyboard_goes_where_the_solver_expects_until_they_lose_their_role(page_for, users):
    page = page_for(users.annotator)
    episode = start_solving(page, make_task(evaluator=EVALUATOR, verbose_instruction="Answer 42."))
    desktop, answer = page.locator(".keys-in"), page.get_by_label("Your answer")
    page.get_by_role("button", name="Show a hint").click()
    expect(desktop).to_be_focused()
    page.get_by_role("button", name="Give up…").click()
    page.get_by_role("button", name="Cancel").click()
    expect(desktop).to_be_focused()

    page.keyboard.press("Control+Alt+Enter")
    expect(answer).to_be_focused()
    page.keyboard.press("Control+Alt+Enter")
    expect(desktop).to_be_focused()
    page.keyboard.type("x")
    expect(page.locator("#steps li")).to_have_text(["Type “x”"])

    page.reload()
    connected(page)
    page.wait_for_load_state("networkidle")
    long_ago, row = timezone.now() - timedelta(seconds=60), Episode.objects.filter(pk=episode.pk)
    row.update(active_at=long_ago)
    answer.fill("4")
    wait_until(row.filter(active_at__gt=long_ago).exists)

    page.set_viewport_size(PHONE)
    assert not scrolls_sideways(page)
    expect(page.get_by_role("button", name="Reset or leave…")).to_be_in_viewport(ratio=1)

    User.objects.filter(pk=users.annotator.pk).update(role="viewer")
    expect(page.locator("#cover-title")).to_have_text("You no longer have access to this desktop")


def test_a_watcher_and_home_follow_a_take_over(page_for, users):
    task = make_task()
    episode = lifecycle.create(make_run(task.suite), task, driver=Episode.Driver.API, priority=1)
    lifecycle.dispatch()
    wait_for_status(episode, "running")
    holder, watcher = page_for(users.researcher), page_for(users.admin)
    for page in (holder, watcher):
        page.goto(episode.get_absolute_url())
    take_over(holder)
    expect(watcher.locator(".episode-head")).to_contain_text("Watching researcher, who has taken over")
    expect(watcher.get_by_role("button", name="Take over")).to_have_count(0)

    holder.goto("/")
    holder.get_by_role("link", name="Back to the desktop").click()
    holder.get_by_role("button", name="Hand back").click()
    expect(watcher.locator(".episode-head")).to_contain_text("Watching scripted.")
    expect(watcher.get_by_role("button", name="Take over")).to_be_visible()


def test_a_fork_that_waits_for_a_desktop_can_be_left(page_for, users):
    source = make_episode(make_task("phone-add-a-contact"), outcome="failed", actions=[{"kind": "done"}])
    page = page_for(users.researcher, viewport={"width": 1024, "height": 768})
    page.goto(source.get_absolute_url())
    page.get_by_role("button", name="Fork…").click()
    wait_until(Host.objects.exists)
    # A drained host starts nothing, so the fork stays in the queue.
    Host.objects.update(draining=True)
    try:
        page.get_by_role("button", name="Finish it myself").click()
        expect(page.locator(".episode-head")).to_contain_text("Your fork is being set up")
        assert page.locator("h1").evaluate("title => title.scrollWidth <= title.clientWidth")
        page.get_by_role("button", name="Leave the fork").click()
        expect(page.locator("#next-step")).to_be_visible()
        assert source.forks.get().episode.status == "abandoned"
    finally:
        Host.objects.update(draining=False)
