from importlib import import_module

import pytest
from django.apps import apps
from django.urls import reverse

from benchmark.harness.ledger import add_usage, add_verdict
from benchmark.models import Task, Verdict
from review.boards.columns import text_table
from review.boards.sentences import headline
from tests.review.boards.building import board_of, figures, make_tasks, play, ranks
from tests.support import SAMPLES, make_run, make_task, needs_samples

pytestmark = pytest.mark.django_db


def test_ranks_tie_unless_a_paired_test_separates_them():
    tasks = make_tasks(12)
    play(tasks, "strong", "P" * 11 + "F", cost=0.25)
    play(tasks, "noop", "F" * 12)
    assert headline(board_of(tasks)).startswith(
        "strong leads with 92%, at $0.25 an episode. The lead is real"
    )
    play(tasks, "close", "P" * 9 + "FFP")
    assert ranks(board_of(tasks)) == {"strong": 1, "close": 1, "noop": 3}
    assert "cannot separate strong and close" in headline(board_of(tasks))


def test_errors_stay_in_the_total_and_ours_never_make_a_lead():
    tasks = make_tasks(10)
    play(tasks, "lucky", "P" * 10)
    play(tasks, "unlucky", "PEEEEEEUAF")
    play(tasks, "crashing", "P" + "A" * 9)
    play(tasks, "unjudged", "U" * 10)
    board = board_of(tasks)
    row = figures(board)["unlucky"]
    assert [row[name] for name in ("passed", "total", "errors", "agent_errors", "rate", "best_case")] == [
        1,
        10,
        7,
        1,
        0.1,
        0.8,
    ]
    assert ranks(board_of(tasks, f"row={row['run']}&row={figures(board)['lucky']['run']}")) == {
        "lucky": 1,
        "unlucky": 1,
    }
    assert ranks(board)["crashing"] == 2
    assert (figures(board)["unjudged"]["rate"], ranks(board)["unjudged"]) == (None, None)


def test_twin_wordings_and_seeds_are_not_counted_as_independent():
    plain = make_tasks(6)
    twins = [make_task(f"twin-{n}", counterpart=task.key, tags=["verbose"]) for n, task in enumerate(plain)]
    run = play(plain, "agent", "PPPFFF")
    once = figures(board_of(plain))["agent"]
    play(twins, run, "PPPFFF")
    play(plain + twins, run, "PPPFFF" * 2, seed=1)
    often = figures(board_of(plain))["agent"]
    assert (often["total"], often["low"], often["high"]) == pytest.approx((24, once["low"], once["high"]))
    assert figures(board_of(plain, "wording=verbose"))["agent"]["total"] == 12


def test_unlike_runs_are_not_ranked_and_the_shared_tasks_are_offered():
    tasks = make_tasks(6)
    for name in ("first", "second"):
        play(tasks, make_run(tasks[0].suite, name, settings={"max_steps": 15}), "PPPFFF")
    play(tasks, "partial", "PPPP")
    play(tasks, make_run(tasks[0].suite, "patient", settings={"max_steps": 100}), "PPPPPP")
    tasks[0] = make_task(tasks[0].key, instruction="Reworded.")
    tasks[1] = make_task(tasks[1].key, evaluator={"func": "infeasible"})
    play(tasks, "later", "PPPPPP")

    board = board_of(tasks)
    assert {name: row["not_ranked_because"] for name, row in figures(board).items()} == {
        "first": "",
        "second": "",
        "partial": "covers 4 of the 6 ranked tasks",
        "patient": "had a budget of 100 steps, not 15",
        "later": "has 1 task in another version; has 1 task judged by different checks",
    }
    shared = board_of(tasks, "common=1")
    assert (board.common_count, shared.task_count) == (2, 2)
    assert [row.entrant.name for row in shared.unranked] == ["patient"]
    assert set(ranks(board_of(tasks, "budget=100"))) == {"patient"}


def test_people_are_one_row_and_the_yardstick_for_steps(users):
    tasks = make_tasks(3)
    mine, theirs = (
        make_run(tasks[0].suite, each.username, "person", user=each)
        for each in (users.annotator, users.other)
    )
    play(tasks, mine, "P-F", step_count=4)
    play(tasks, theirs, "-P", step_count=6)
    play(tasks, mine, "--P", hints=["verdict"])
    agent = play(tasks, "agent", "PFP", step_count=10)
    play(tasks, agent, "-P", assisted=True)
    play(tasks, make_run(tasks[0].suite, "trial", "validation"), "PPP")
    rows = figures(board_of(tasks))
    assert {name: (row["passed"], row["total"]) for name, row in rows.items()} == {
        "People": (2, 3),
        "agent": (2, 3),
    }
    assert rows["agent"]["steps_against_people"] == 2.5


def test_a_new_verdict_shows_at_once_with_its_measures():
    tasks = make_tasks(2)
    run = play(tasks, "agent", "FF")
    assert figures(board_of(tasks))["agent"]["passed"] == 0
    checks = [{"name": "tests", "measures": {"test_pass_rate": 0.75}}]
    add_verdict(Verdict(episode=run.episodes.first(), outcome="passed", score=1, checks=checks))
    row = figures(board_of(tasks))["agent"]
    assert (row["passed"], row["measures"]) == (1, {"test_pass_rate": 0.75})


def test_a_reply_that_is_paid_for_after_the_episode_ended_shows_at_once():
    tasks = make_tasks(1)
    episode = play(tasks, "agent", "F", cost=0.25).episodes.get()
    assert figures(board_of(tasks))["agent"]["cost"] == 0.25
    add_usage(episode, None, None, 0.5)
    assert figures(board_of(tasks))["agent"]["cost"] == 0.75


def test_a_metric_that_could_not_be_computed_stays_out_of_the_mean():
    tasks = make_tasks(4)
    run = play(tasks, "agent", "PPPP")
    measured = (
        [{"measures": {"text": 1, "color": None}}, {"measures": {"text": None}}],
        [{"measures": {"text": 0.5}}],
        [{"measures": {"text": None}}],
        [{"measures": None}],
    )
    for episode, checks in zip(run.episodes.all(), measured, strict=True):
        add_verdict(Verdict(episode=episode, outcome="passed", score=1, checks=checks))
    row, (header, [cells]) = figures(board_of(tasks))["agent"], text_table(board_of(tasks))
    assert (row["measures"], row["measures_over"]) == ({"text": 0.75}, {"text": 2})
    assert cells[header.index("Text")] == "0.75 (2 of 4)" and "Color" not in header


def test_tries_with_the_hint_are_a_row_of_their_own(users):
    tasks = make_tasks(3)
    mine = play(tasks, make_run(tasks[0].suite, "ann", "person", user=users.annotator), "PF")
    play(tasks, mine, "--P", hints=["wording"])
    rows = {
        name: (row["rank"], row["passed"], row["total"], row["left_out"])
        for name, row in figures(board_of(tasks)).items()
    }
    assert rows == {"People": (1, 1, 2, 1), "People, with the hint": (None, 1, 1, 0)}


def test_an_agent_that_could_read_the_answers_is_listed_but_not_ranked():
    tasks = make_tasks(12)
    play(tasks, make_run(tasks[0].suite, "local", could_read_answers=True), "P" * 12)
    assert ranks(board_of(tasks)) == {"local": None}
    play(tasks, "honest", "P" * 8 + "F" * 3)
    play(tasks, "noop", "F" * 11)
    board = board_of(tasks)
    assert ranks(board) == {"honest": 1, "noop": 2, "local": None}
    assert figures(board)["local"]["not_ranked_because"] == "ran where it could read the answers"
    assert headline(board).startswith("honest leads")


def test_the_view_as_published_takes_the_benchmarks_own_scores(users, client_for):
    tasks = make_tasks(4)
    run, address = play(tasks, "agent", "FPUF"), reverse("leaderboard", args=["suite"])
    client = client_for(users.viewer)
    assert "As published" not in client.get(address).text
    for episode, published in zip(run.episodes.order_by("pk"), (1, 0.5, 1), strict=False):
        same = {"outcome": episode.outcome, "score": episode.score}
        add_verdict(Verdict(episode=episode, published_score=published, **same))
    ours, theirs = (figures(board_of(tasks, query))["agent"] for query in ("", "published=1"))
    assert (ours["rate"], ours["published_rate"], ours["unscored"]) == (0.25, 0.5, 1)
    assert (theirs["rate"], theirs["score"], theirs["unscored"]) == (0.5, 0.625, 0)
    assert 'name="published"' in client.get(address).text
    passes = client.get(f"{address}episodes/?published=1&of={run.pk}&outcome=passed").text
    assert passes.count("passed as published") == 2
    for extension in ("csv", "md", "tex"):
        assert "Scored as published" in client.get(f"{address}download.{extension}?published=1").text


def test_results_with_no_instance_file_are_sliced_by_repository():
    suite = make_task().suite
    keys = ("django__django-1", "django__django-2", "sympy__sympy-3")
    tasks = [Task.objects.create(suite=suite, key=key, family=key) for key in keys]
    play(tasks, "agent", "PFP")
    import_module("review.boards.migrations.0004_repositories_as_applications").name_repositories(apps, None)
    board = board_of(tasks, "app=django/django")
    assert (figures(board)["agent"]["total"], board.unlabelled) == (2, {"Application": 1})


def test_a_slice_keeps_its_tasks_and_the_switch_only_proven_ones(users):
    tasks = make_tasks(4)
    play(tasks, "agent", "PFPF")
    assert [figures(board_of(tasks, f"app={app}"))["agent"]["rate"] for app in ("calc", "terminal")] == [1, 0]
    assert board_of(tasks, "proven=1").rows == []
    for agent, result in [("reference", "P")] * 3 + [("noop", "F"), ("giveup", "F")]:
        play(tasks, make_run(tasks[0].suite, agent, "validation", source_key=None), result)
    play(tasks, make_run(tasks[0].suite, "someone", "person", user=users.other), "P")
    assert figures(board_of(tasks, "proven=1"))["agent"]["total"] == 1


@needs_samples
@pytest.mark.sweep
def test_the_swe_bench_sample_reads_52_of_101(cli):
    cli.json("import", SAMPLES / "swebench/harness_run", "--suite", "swe")
    [row] = cli.json("leaderboard", "swe")["rows"]
    assert (row["passed"], row["total"], row["errors"]) == (52, 101, 9)
    assert "52 of 101" in cli("leaderboard", "swe").stdout
    [sliced] = cli.json("leaderboard", "swe", "--where", "app=astropy/astropy")["rows"]
    assert sliced["total"] == 22
