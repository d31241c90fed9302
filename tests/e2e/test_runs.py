import os
import signal

import pytest
from playwright.sync_api import expect

from benchmark.episodes.lifecycle import sandbox_of
from benchmark.models import Episode, Run
from benchmark.runs.live.models import Trial
from tests.support import make_episode, make_task, wait_until

EVALUATOR = {
    "func": "exact_match",
    "result": {"type": "answer"},
    "expected": {"type": "rule", "rules": {"expected": "42"}},
}
# Holds each episode in its set-up until the test lets it go.
GATE = {"type": "execute", "parameters": {"command": "until [ -e ~/go ]; do sleep 0.2; done", "shell": True}}


def two_at_the_gate(but=None):
    held = Episode.objects.live().filter(progress="Preparing the task").exclude(pk=but)
    wait_until(lambda: held.count() == 2)
    return list(held)


@pytest.mark.sweep
def test_a_run_from_the_form_survives_a_cancel_and_a_dead_worker(page_for, users):
    make_task("wanted", config=[GATE], evaluator=EVALUATOR, reference=[{"kind": "done", "text": "42"}])
    make_task("other")
    page = page_for(users.researcher)
    page.goto("/tasks/?suite=suite&q=wanted")
    page.get_by_role("link", name="Run an agent on these…").click()
    page.get_by_label("Agent").select_option("reference")
    page.get_by_label("Seeds").fill("1-2")
    page.get_by_label("Episodes in parallel").fill("2")
    expect(page.locator("#size")).to_have_text("2 episodes: 1 task × 2 seeds × 1 repeat.")
    expect(page.get_by_label("Endpoint")).to_be_hidden()
    page.get_by_role("button", name="Start the run").click()

    two_at_the_gate()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled by researcher.", exact=True)).to_be_visible()
    assert not Episode.objects.live().exists()

    page.get_by_role("button", name="Resume").click()
    doomed = Trial.objects.get(episode=two_at_the_gate()[0])
    os.kill(int(doomed.claimed_by.partition(":")[0]), signal.SIGKILL)
    for episode in two_at_the_gate(but=doomed.episode_id):
        sandbox_of(episode).write_file("/home/user/go", b"")
    expect(page.locator("#progress")).to_contain_text("Finished: 2 episodes.")
    counted = Run.objects.get().episodes.finished()
    assert sorted(counted.values_list("seed", "outcome")) == [(1, "passed"), (2, "passed")]


@pytest.mark.sweep
def test_the_summary_follows_the_run_while_it_has_the_focus(page_for, users):
    task = make_task()
    run = make_episode(task).run
    page = page_for(users.researcher)
    page.goto(run.get_absolute_url())
    page.locator("#summary a").first.focus()
    make_episode(task, run)
    expect(page.locator("#summary a").first).to_have_text("2")
    expect(page.locator("#summary a").first).to_be_focused()

    page.goto("/live/runs/new/?suite=suite")
    page.get_by_label("Agent").select_option("noop")
    expect(page.get_by_text("submits at once without doing anything")).to_be_visible()
    expect(page.locator("#size")).to_contain_text("1 episode:")
    page.get_by_label("Backend").select_option("android")
    expect(page.locator("#size")).to_contain_text("1 more task cannot run here.")
