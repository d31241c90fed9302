"""Terminal-Bench 1, WebVoyager, WebArena-Verified, AgentNet and SWE-bench's leaderboard submissions."""

import json
import shutil

import pytest

from benchmark.models import Episode
from tests.benchmark.formats import synthetic as make
from tests.benchmark.formats import synthetic_logs as logs
from tests.benchmark.formats.synthetic import read, shades, write
from tests.benchmark.imports.support import imported, imported_runs

pytestmark = pytest.mark.django_db


def stored(*fields):
    return sorted(Episode.objects.values_list("task__key", "outcome", *fields))


def test_terminal_bench_counts_a_listed_trial_once_and_a_crash_that_has_no_folder(tmp_path):
    trials = [logs.terminal_trial(tmp_path, attempt=n, resolved=n == 1) for n in (1, 2)]
    crash = {"trial_name": "t.1", "task_id": "t", "is_resolved": None, "failure_mode": "unknown_agent_error"}
    logs.terminal_list(tmp_path / "results.json", [*(json.loads(t.read_text()) for t in trials), crash])
    metadata = {"run_id": "r", "agent_name": "terminus-2", "model_name": "m", "dataset_size": 3}
    write(tmp_path / "run_metadata.json", metadata)
    report = imported(tmp_path)
    assert stored("repeat") == [("count-lines", "failed", 1), ("count-lines", "passed", 0), ("t", "error", 0)]
    assert report["claims"] == {"checked": 5, "differing": 1}
    assert report["notes"] == [f"{tmp_path}/run_metadata.json states 3 tasks, but 2 were read."]
    run = imported_runs().get()
    assert (run.name, run.upstream["rate"]) == ("terminus-2 · m", pytest.approx(1 / 3))


def test_terminus_turns_and_the_keys_of_other_agents(tmp_path):
    result = logs.terminal_trial(tmp_path)
    steps = read(result).episodes[0].steps
    assert [([a.kind for a in s.action.flattened()], s.reasoning, s.feedback) for s in steps] == [
        (["command", "wait"], "Look 1.\n\nCount.", "screen 1"),
        (["done"], "Done.", "last screen"),
    ]
    xml = '<analysis>a</analysis><commands><keystrokes duration="1">a && b\n</keystrokes></commands>'
    write(result.parent / "agent-logs/episode-0/response.txt", xml)
    assert read(result).episodes[0].steps[0].action.text == "a && b"
    shutil.rmtree(result.parent / "agent-logs")
    keys = [
        "asciinema rec --stdin /logs/agent.cast",
        "clear",
        "source /installed-agent/setup-env.sh",
        "wc -l",
    ]
    keys += ["clear", "asciinema rec --stdin /logs/tests.cast", "bash /tests/run-tests.sh"]
    write(result.parent / "commands.txt", "".join(f"{[line, 'Enter']!r}\n" for line in keys))
    assert [step.action.text for step in read(result).episodes[0].steps] == ["wc -l", "clear"]


def test_terminal_bench_lists_are_told_apart_by_their_trials_ids(tmp_path):
    def rows(run):
        return [{"id": run + task, "trial_name": task, "task_id": task, "is_resolved": True} for task in "ab"]

    for folder in ("x", "y"):
        imported(logs.terminal_list(tmp_path / folder / "run/results.json", rows(folder)))
    report = imported(write(tmp_path / "bare list.json", rows("x")))
    assert (report["episodes"], report["new"], imported_runs().count(), len(stored())) == (2, 0, 2, 4)


def test_webvoyager_keeps_its_screens_in_step_after_an_action_that_failed(tmp_path):
    (episode,) = read(logs.webvoyager(tmp_path)).episodes
    assert (episode.task, episode.app, episode.instruction) == ("Recipes--0", "Recipes", "Find a crêpe.")
    assert [[(a.kind, a.element) for a in step.action.flattened()] for step in episode.steps] == [
        [("type", "2"), ("hotkey", "")],
        [("click", "99")],
        [("done", "")],
    ]
    assert (shades(episode), episode.answer) == ([(1, 2), (2, 2), (2, None)], "[Flour] and milk")
    assert ([step.input_tokens for step in episode.steps], episode.stated_steps) == ([1, 3, 5], 3)
    assert (episode.verdict.outcome, episode.cost) == ("unscored", 0.5)


def test_webvoyager_files_that_are_uploaded_alone_are_not_all_of_one_task(tmp_path):
    messages = logs.webvoyager(tmp_path / "made").read_text()
    for dish in ("pie", "soup"):
        path = tmp_path / dish / "interact_messages/interact_messages.json"
        imported(write(path, messages.replace("Find a", f"Find a {dish} or")).parent)
    assert len(set(stored())) == 2


def test_webarena_verified_results_and_their_summary(tmp_path):
    for task, status in ((1, "success"), (2, "failure"), (3, "error"), (4, "success")):
        result = logs.webarena_verified(tmp_path, task, task, status)
    result.unlink()
    site = {"success_task_ids": [1, 2], "error_task_ids": [3], "failed_task_ids": [5]}
    summary = {"overall": {"total": 4, "success_count": 2}, "per_site": {"shopping": site}}
    write(tmp_path / "eval_results.json", {"summary": summary})
    report = imported(tmp_path)
    outcomes = ["passed", "failed", "error", "unscored", "failed"]
    assert stored() == list(zip("12345", outcomes, strict=True))
    assert (report["suites"], report["claims"]) == (["webarena-verified"], {"checked": 3, "differing": 2})
    assert "Resolved only in that file: 2." in report["notes"][1]
    step = Episode.objects.get(task__key="1").steps.get()
    assert (step.action["text"], step.observation) == (
        "crêpe, 1",
        {"pages_visited": "GET http://shop.example/0"},
    )


@pytest.mark.parametrize(("tasks", "runs"), [(2, 2), (10, 1)])
def test_bare_answers_make_a_copy_only_if_too_many_agree_for_chance(tmp_path, tasks, runs):
    for name in ("one", "two"):
        for task in range(tasks):
            logs.webarena_verified(tmp_path / name, task).with_name("network.har").unlink()
        imported(tmp_path / name)
    assert imported_runs().count() == runs


def test_agentnet_points_become_pixels_once_the_pictures_are_there(tmp_path):
    logs.agentnet(tmp_path / "whole/a.jsonl")
    imported(write(tmp_path / "a.jsonl", (tmp_path / "whole/a.jsonl").read_text()))
    assert "x" not in Episode.objects.get().steps.get(number=1).action
    imported(tmp_path / "whole")
    click, save, ending = Episode.objects.get(outcome="unscored").steps.all()
    assert [click.action["x"], click.action["y"], save.action["keys"]] == [160, 45, ["ctrl", "s"]]
    assert (ending.action["kind"], click.reasoning, click.observation["thought_by_a_model"]) == (
        "done",
        "",
        "Hm.",
    )


SUBMITTED = [("a__b-1", "passed"), ("a__b-2", "failed"), ("a__b-3", "error"), ("a__b-4", "failed")]


def test_a_submission_is_one_run_with_its_logs_and_trajectories(tmp_path):
    folder = logs.submission(tmp_path / "20250101_tiny").parents[1]
    write(folder / "trajs/a__b-2.json", {"model": "lab/other-name", "messages": logs.openai_messages()})
    write(folder / "logs/a__b-1/report.json", make.harness_report(tmp_path / "made", "a__b-1").read_text())
    report = imported(folder)
    run = imported_runs().get()
    assert (stored(), report["steps"], report["notes"], report["claims"]["checked"]) == (SUBMITTED, 2, [], 3)
    assert (run.name, run.upstream["rate"]) == ("20250101_tiny", 0.25)


def test_a_submission_that_names_no_failure_needs_the_rest_of_its_split(tmp_path):
    alone = logs.submission(tmp_path / "a", predicted=()).parents[1]
    report = imported(alone)
    assert (report["episodes"], "far too high" in report["skipped"][0]["reason"]) == (0, True)
    details = {f"a__b-{n}": {"resolved": n == 2, "cost": 0.5} for n in (1, 2, 3, 4)}
    write(tmp_path / "b/per_instance_details.json", details)
    imported(tmp_path)
    first, second = imported_runs()
    assert sorted(first.episodes.values_list("task__key", "outcome")) == SUBMITTED
    assert list(second.episodes.filter(outcome="passed").values_list("task__key", "cost")) == [
        ("a__b-2", 0.5)
    ]


def test_the_hosted_harness_and_a_gateways_name_for_the_model(tmp_path):
    trajs, patches = tmp_path / "trajs", {"a__b-1": make.PATCH, "a__b-2": make.PATCH}
    for (instance, patch), model in zip(patches.items(), ("lab/m", "@lab/m"), strict=True):
        make.mini_swe_agent(trajs, instance, patch, model)
        report = {"patch_successfully_applied": True, "resolved": model == "lab/m"}
        write(tmp_path / f"logs/{instance}/report.json", report)
    make.predictions(trajs / "preds.json", patches, "lab/m")
    write(trajs / "sb-cli-reports/set__test__m-v1.2.json", {"resolved_ids": ["a__b-1"], "total_instances": 2})
    report = imported(tmp_path)
    assert (stored("step_count"), report["notes"]) == ([("a__b-1", "passed", 1), ("a__b-2", "failed", 1)], [])
    assert imported_runs().get().upstream["rate"] == 0.5


def test_the_hosted_harnesss_reports_of_two_runs_stay_apart(tmp_path):
    for name, verdicts in (("east", "resolved_ids"), ("west", "unresolved_ids")):
        make.predictions(tmp_path / f"{name}.jsonl", {"a__b-1": name}, name)
        write(tmp_path / f"sb-cli-reports/set__test__{name}.json", {"resolved_ids": [], verdicts: ["a__b-1"]})
    imported(tmp_path)
    assert stored("patch") == [("a__b-1", "failed", "west"), ("a__b-1", "passed", "east")]


def test_predictions_may_hold_their_own_verdicts(tmp_path):
    rows = [{"resolved": True, "model_patch": make.PATCH}, {"resolved": False}, {"model_patch": make.PATCH}]
    imported(write(tmp_path / "p.jsonl", [row | {"instance_id": f"a__b-{n}"} for n, row in enumerate(rows)]))
    assert stored() == [("a__b-0", "passed"), ("a__b-1", "failed"), ("a__b-2", "unscored")]
