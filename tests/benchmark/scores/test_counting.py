"""Which episodes count, and what the pages of runs say of the others."""

import html
import re
from importlib import import_module
from itertools import product

import pytest
from django.apps import apps
from django.urls import reverse

from benchmark.episodes import lifecycle
from benchmark.harness.ledger import add_step, change
from benchmark.imports.suites import task_for
from benchmark.models import Episode, Run
from benchmark.runs import solving
from benchmark.runs.live import forks, plans
from benchmark.scores.counting import CONDITIONS, Counting, counting_of
from benchmark.scores.tallies import tally_of
from tests.support import make_episode, make_run, make_task
from vmcontrol.actions import Action

pytestmark = pytest.mark.django_db
MIGRATION = import_module("benchmark.runs.live.migrations.0002_lost_costs_and_tries_after_forks")


def words(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def test_the_conditions_select_what_the_function_says():
    task = make_task()
    runs = [make_run(task.suite, kind=kind) for kind in Run.Kind]
    hints = ([], ["wording"], ["verdict"], ["verdict", "wording"])
    Episode.objects.bulk_create(
        Episode(task=task, run=run, status=status, assisted=assisted, hints=hinted)
        for run, status, assisted, hinted in product(runs, Episode.Status, (False, True), hints)
    )
    episodes = Episode.objects.select_related("run")
    for reason in Counting:
        expected = {each.pk for each in episodes if counting_of(each) == reason}
        assert expected and expected == {each.pk for each in episodes.filter(CONDITIONS[reason])}


def test_an_assisted_episode_is_in_none_of_the_runs_figures(users, client_for):
    tasks = [make_task(key) for key in "abcdef"]
    plan = plans.make_plan(tasks[:5], "noop", {})
    endings = [("passed", False), ("passed", True), ("error", False), ("error", False), ("error", True)]
    for trial, (outcome, assisted) in zip(plan.trials.all(), endings, strict=True):
        trial.state, trial.episode = "done", make_episode(trial.task, plan.run, outcome, assisted=assisted)
        trial.save()
    said = words(client_for(users.researcher).get(plan.run.get_absolute_url()))
    for figure in (
        "Success over the 3 counted episodes 33.3%",
        "covered 3 of 6 Passed 1 Failed 0 Errors 2",
        "Taken over or forked 2 episodes: 1 passed, 1 error",
        "Retry the 2 errors",
    ):
        assert figure in said


def test_a_fork_has_no_score_but_its_errors_can_be_retried(users, client_for):
    source = make_episode(make_task(), outcome="failed")
    plan = plans.make_plan([source.task], "noop", {}, repeats=2, fork=(source, 0))
    for trial, outcome in zip(plan.trials.all(), ("passed", "error"), strict=True):
        trial.state, trial.episode = "done", make_episode(trial.task, plan.run, outcome, assisted=True)
        trial.save()
    said = words(client_for(users.researcher).get(plan.run.get_absolute_url()))
    assert "Success over" not in said and "No score, because none of these episodes counts" in said
    assert "2 episodes: 1 passed, 1 error" in said and "Retry the error" in said


def test_a_run_of_nothing_but_our_errors_has_no_rate():
    episode = make_episode(make_task(), outcome="error", error_source="environment")
    assert tally_of(episode.run).counted.rate is None
    make_episode(episode.task, episode.run, "error", error_source="agent")
    assert tally_of(episode.run).counted.rate == 0


@pytest.mark.parametrize("leave", [False, True])
def test_no_try_after_a_fork_counts(users, client_for, leave):
    source = make_episode(make_task(), outcome="failed", actions=[{"kind": "wait"}] * 2)
    fork = forks.fork_for_person(source, 1, users.researcher)
    change(fork, {}, status="running", driver="person", controller=users.researcher)
    client_for(users.researcher).post(reverse("restart", args=[fork.pk]), {"leave": ""} if leave else {})
    again = solving.take(users.researcher, source.task)
    assert again != fork
    change(again, {}, status="finished", outcome="passed")
    assert counting_of(again) == (Counting.INFORMED if leave else Counting.ASSISTED)
    assert leave or (again.fork.source, again.fork.steps) == (source, 1)


def test_no_try_after_a_take_over_counts(users):
    taken = make_episode(make_task(), assisted=True)
    add_step(taken, Action(kind="wait"), before="", actor=users.researcher.username)
    assert [solving.take(user, taken.task).hints for user in (users.researcher, users.other)] == [
        ["verdict"],
        [],
    ]


def test_the_hint_button_says_that_a_pass_counts_apart(users, client_for):
    episode = solving.take(users.annotator, make_task(verbose_instruction="First this."))
    client = client_for(users.annotator)
    assert "scored separately" in client.get(reverse("live", args=[episode.pk])).text
    client.post(reverse("hint", args=[episode.pk]))
    Episode.objects.update(status="finished", outcome="passed")
    tally = tally_of(episode.run)
    assert (tally.counted.total, tally.left_out[Counting.HINTED].passed) == (0, 1)


def test_a_cancelled_episode_keeps_its_cost():
    task = make_task()
    done = make_episode(task, cost=0.06)
    under_way = make_episode(task, done.run, None, status="running")
    for cost in (0.05, 0, None, 0.01):
        add_step(under_way, Action(kind="wait"), before="", cost=cost, tokens_in=10)
    lifecycle.abandon(under_way, "Cancelled.")
    under_way.refresh_from_db()
    assert (under_way.tokens_in, under_way.tokens_out) == (40, None)
    assert tally_of(done.run).cost == pytest.approx(0.12)


def test_an_upgrade_finds_lost_costs_and_tries_after_forks(users):
    task = make_task()
    cancelled = make_episode(task, None, None, [{"kind": "wait"}] * 2, status="abandoned")
    cancelled.steps.update(cost=0.03, tokens_out=4)
    mine, theirs = (make_run(task.suite, kind="person", user=each) for each in (users.annotator, users.other))
    before = make_episode(task, mine, "error")
    make_episode(task, make_run(task.suite, kind="person", user=users.annotator), None, assisted=True)
    after, unrelated = make_episode(task, mine, hints=["wording"]), make_episode(task, theirs)
    MIGRATION.add_up_abandoned_episodes(apps, None)
    MIGRATION.mark_tries_after_forks(apps, None)
    for each in (cancelled, before, after, unrelated):
        each.refresh_from_db()
    assert (cancelled.cost, cancelled.tokens_in, cancelled.tokens_out) == (0.06, None, 8)
    assert (before.hints, after.hints, unrelated.hints) == ([], ["verdict", "wording"], [])


@pytest.mark.parametrize(
    ("key", "app"),
    [
        ("django__django-11099", "django/django"),
        ("scikit-learn__scikit-learn-10297", "scikit-learn/scikit-learn"),
        ("chartjs__Chart.js-10157", "chartjs/Chart.js"),
        ("hello-world__x7Qp", ""),
    ],
)
def test_a_result_with_no_instance_file_gets_its_repository_from_its_id(key, app):
    assert task_for(make_task().suite_id, key).app == app
