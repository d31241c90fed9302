from collections import Counter
from itertools import permutations

import pytest

from benchmark.catalog.needs import lacks
from benchmark.imports.importer import Importer, open_inputs
from benchmark.models import Episode, Suite, Task
from tests.benchmark.formats import synthetic as make
from tests.benchmark.formats.synthetic import write
from tests.benchmark.imports.support import imported, imported_runs, rows
from tests.support import SAMPLES, needs_samples

pytestmark = pytest.mark.django_db
ORDERS = pytest.mark.parametrize("order", [1, -1], ids=["forward", "backward"])


@ORDERS
@pytest.mark.parametrize("suite", [None, "mine"])
def test_results_join_their_tasks(tmp_path, order, suite):
    imports = [(make.osworld_task(tmp_path / "tasks"), suite), (make.osworld(tmp_path / "results"), None)]
    for path, named in imports[::order]:
        imported(path, suite=named)
    episode = Episode.objects.get()
    assert (episode.instruction, episode.task.current.number) == ("Rename the file.", 1)
    assert episode.run.suite.name == episode.task.suite.name == (suite or "osworld")
    assert Suite.objects.filter(name="osworld").exists() == (suite is None)


def test_results_may_be_imported_into_two_suites(tmp_path):
    make.osworld(tmp_path)
    assert [imported(tmp_path, suite=name)["new"] for name in ("one", "two", "ONE", None)] == [1, 1, 0, 0]


@pytest.mark.parametrize("order", list(permutations(range(4))), ids=lambda order: "".join(map(str, order)))
@pytest.mark.sweep
def test_trajectory_prediction_summary_and_report_make_one_episode(tmp_path, order):
    summary = {"total_instances": 4, "unresolved_ids": ["org__repo-1"], "resolved_ids": ["org__repo-2"]}
    paths = [
        make.mini_swe_agent(tmp_path / "run"),
        make.predictions(tmp_path / "elsewhere/p.jsonl", {"org__repo-1": make.PATCH, "org__repo-2": "diff"}),
        write(tmp_path / "lab__synthetic-1.5.eval1.json", summary),
        make.harness_report(tmp_path, resolved=False, patch=make.PATCH),
    ]
    for index in order:
        imported(paths[index])
    stored, run = rows(), imported_runs().get()
    assert (run.name, run.upstream["rate"], run.episodes.count()) == ("lab/synthetic-1.5", 0.25, 2)
    episode = run.episodes.get(task__key="org__repo-1")
    assert (episode.step_count, episode.patch, episode.outcome) == (1, make.PATCH, "failed")
    assert episode.reason == "1 of 1 FAIL_TO_PASS tests fail."
    assert (imported(*paths)["updated"], rows()) == (0, stored)


def test_verdicts_go_to_the_run_whose_patches_they_judged(tmp_path):
    for name in ("one", "two"):
        make.mini_swe_agent(tmp_path / name, patch=f"{make.PATCH}+{name}\n")
    make.harness_report(tmp_path / "harness", patch=f"{make.PATCH}+two\n")
    make.harness_report(tmp_path / "harness", run_id="eval2", resolved=False, patch="of a third run")
    imported(tmp_path)
    assert [(e.step_count, e.outcome) for e in Episode.objects.order_by("pk")] == [
        (1, "unscored"),
        (1, "passed"),
        (0, "failed"),
    ]


@pytest.mark.parametrize(("name", "runs"), [("other-model.eval1.json", 2), ("report.json", 1)])
def test_a_summary_joins_the_predictions_beside_it_unless_it_names_another_model(tmp_path, name, runs):
    make.predictions(tmp_path / "p.jsonl", {"org__repo-1": make.PATCH})
    write(tmp_path / name, {"resolved_ids": ["org__repo-1"]})
    assert len(imported(tmp_path)["runs"]) == runs


def test_verdicts_that_fit_two_runs_join_neither_and_say_so(tmp_path):
    for name in ("one", "two"):
        make.mini_swe_agent(tmp_path / name, patch=f"{make.PATCH}+{name}\n")
    make.harness_report(tmp_path / "harness")
    report = imported(tmp_path)
    assert (report["outcomes"]["unscored"], len(report["runs"])) == (2, 3)
    assert "fits several runs" in report["notes"][0]


@pytest.mark.parametrize("order", list(permutations(range(3))), ids=lambda order: "".join(map(str, order)))
def test_renders_join_their_logs_and_the_later_log_holds(tmp_path, order):
    for task in (3, 4):
        make.webarena(tmp_path / "run", task, logs=["log_1.log", "log_2.log"])
    paths = [
        tmp_path / "run",
        make.webarena_log(tmp_path / "log_files/log_1.log", [(3, None), (4, "FAIL")]),
        make.webarena_log(tmp_path / "log_files/log_2.log", [(3, "PASS")]),
    ]
    for index in order:
        imported(paths[index])
    run = imported_runs().get()
    assert sorted(run.episodes.values_list("task__key", "outcome", "step_count")) == [
        ("3", "passed", 2),
        ("4", "failed", 2),
    ]
    assert (run.name, run.upstream["rate"]) == ("synthetic", 0.5)


@pytest.mark.parametrize("where", ["inside", "named with it", "elsewhere"])
def test_a_log_that_no_run_names_joins_only_if_it_is_put_with_the_run(tmp_path, where):
    make.webarena(tmp_path / "run", logs=[])
    log = make.webarena_log(tmp_path / ("run" if where == "inside" else "other") / "a.log", [(3, "PASS")])
    imported(*([tmp_path / "run", log] if where == "named with it" else [tmp_path]))
    assert Episode.objects.get(step_count=2).outcome == ("unscored" if where == "elsewhere" else "passed")


@needs_samples
@ORDERS
@pytest.mark.sweep
def test_the_real_trajectories_join_the_real_harness_run(order):
    for path in ["mini-swe-agent/devstral_run", "swebench/harness_run"][::order]:
        assert imported(SAMPLES / path)["episodes"] == 101
    run = imported_runs().get()
    assert Counter(run.episodes.values_list("outcome", flat=True)) == {"passed": 52, "failed": 40, "error": 9}
    assert dict(run.episodes.exclude(step_count=0).values_list("task__key", "outcome")) == {
        "astropy__astropy-7336": "passed",
        "pytest-dev__pytest-5809": "passed",
        "matplotlib__matplotlib-20859": "passed",
        "astropy__astropy-14365": "failed",
        "pydata__xarray-3993": "failed",
        "pydata__xarray-6992": "failed",
        "pydata__xarray-7393": "failed",
        "scikit-learn__scikit-learn-26194": "error",
    }
    assert run.episodes.get(task__key="pydata__xarray-7393").reason == "The patch is empty."
    assert (run.upstream["passed"], run.upstream["total"]) == (52, 101)
    assert "local-devstral" not in str(run.settings)


@needs_samples
def test_a_real_args_file_gives_the_runs_settings(tmp_path):
    arguments = SAMPLES / "osworld/v3yu_run/results/pyautogui/screenshot/gpt-4o/args.json"
    write(make.osworld(tmp_path).parents[1] / "args.json", arguments.read_bytes())
    imported(tmp_path)
    settings = imported_runs().get().settings
    assert [settings[name] for name in ("max_steps", "screen_width", "screen_height", "client_password")] == [
        15,
        1920,
        1080,
        "[removed]",
    ]


def test_a_formats_own_backend_outweighs_the_one_that_was_asked_for(tmp_path, monkeypatch):
    (tmp_path / "task_metadata.json").write_text('[{"task_name": "Draw", "task_template": "Draw {it}."}]')
    with open_inputs([tmp_path]) as inputs:
        Importer(inputs, "mine", "vm").run()
    draw = Task.objects.get(key="Draw").current
    monkeypatch.setenv("DESKCHECK_ANDROID", "never-asked")
    [missing] = lacks(draw)
    assert draw.spec().backend == "androidworld" and "DESKCHECK_ANDROIDWORLD" in missing
