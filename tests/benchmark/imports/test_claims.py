"""An import is checked against what its files say of themselves."""

import pytest

from tests.benchmark.formats import synthetic as make
from tests.benchmark.formats.synthetic import write
from tests.benchmark.imports.support import imported

pytestmark = pytest.mark.django_db


def notes(path):
    return [note.replace(f"{path}/", "") for note in imported(path)["notes"]]


def test_osworlds_totals(tmp_path):
    model = make.osworld(tmp_path, "a").parents[1]
    write(model / "all_result.json", "{'os': {'a': 1.0, 'b': 0.0}}")
    rows = [
        {"application": "os", "task_id": key, "score": score} for key, score in (("a", 0), ("a", 1), ("b", 0))
    ]
    write(tmp_path / "summary/results.json", rows)
    assert notes(tmp_path)[2:] == [
        "summary/results.json states 2 episodes, but 1 was read.",
        "summary/results.json states a mean score of 0.5, but the episodes read give 1.",
    ]
    make.osworld(tmp_path, "b", score="0")
    assert imported(tmp_path)["claims"] == {"checked": 4, "differing": 0}


def test_a_harbor_jobs_totals(tmp_path):
    make.harbor_trial(tmp_path, "a", reward=1)
    make.harbor_trial(tmp_path, "b", exception="AgentError")
    write(
        tmp_path / "result.json",
        {"n_total_trials": 3, "stats": {"evals": {"x": {"metrics": [{"mean": 0.5}]}}}},
    )
    assert notes(tmp_path) == ["result.json states 3 episodes, but 2 were read."]


def test_a_list_of_resolved_ids_that_a_report_contradicts(tmp_path):
    make.harness_report(tmp_path, resolved=False)
    write(tmp_path / "lab__synthetic-1.5.eval1.json", {"resolved_ids": ["org__repo-1", "org__repo-2"]})
    assert notes(tmp_path) == [
        "lab__synthetic-1.5.eval1.json lists 2 as resolved, and 1 passed here. Resolved only in that file: org__repo-1."
    ]


def test_a_logs_average_and_an_episodes_count_of_steps(tmp_path):
    log = make.webarena_log(tmp_path / "log_1.log", [(3, "PASS"), (4, "FAIL")])
    write(log, log.read_text() + "Average score: 0.25\n")
    (make.agentlab(tmp_path) / "step_1.pkl.gz").unlink()
    assert notes(tmp_path) == [
        "log_1.log states a mean score of 0.25, but the episodes read give 0.5.",
        "These episodes state a step count that differs from what was read: enter-text (2 stated, 1 read).",
    ]


def test_files_that_look_like_results_are_named_and_others_are_not(tmp_path):
    write(make.osworld(tmp_path) / "response_1.json", {"text": "Part of an episode"})
    write(tmp_path / "package.json", {"name": "tool"})
    write(tmp_path / "notes.txt", "Nothing")
    unread = {"a.jsonl": [{"task": "a", "Reward": 1}], "b.csv": "task;success\na;1\n", "my_scores.txt": "a 1"}
    for name, content in unread.items():
        write(tmp_path / name, content)
    assert imported(tmp_path)["passed_over"] == [str(tmp_path / name) for name in unread]
    assert notes(tmp_path)[0].endswith("imports: a.jsonl, b.csv, my_scores.txt.")
