from types import SimpleNamespace

import pytest

from benchmark.runs.validation.gold import Gold, gold_for
from benchmark.taskfile.spec import resolve_spec


@pytest.mark.parametrize(
    ("conj", "gold"), [("or", Gold(results={"~/out": "blob"})), ("and", None), ("mean", None)]
)
def test_a_gold_file_proves_a_task_only_if_it_alone_can_pass(conj, gold):
    evaluator = {
        "func": ["compare_text_file", "exact_match"],
        "result": [{"type": "vm_file", "path": "~/out"}, {"type": "answer"}],
        "expected": [{"type": "local_file", "path": "gold"}, {"type": "rule", "rules": {"expected": "7"}}],
        "conj": conj,
    }
    spec = resolve_spec({"id": "a", "instruction": "Do it.", "evaluator": evaluator})
    assert gold_for(spec, {"gold": "blob"}) == gold


def test_a_downloaded_gold_replaces_its_start_file_or_is_written_where_the_check_looks(monkeypatch):
    monkeypatch.setattr(
        "benchmark.runs.validation.gold.cached",
        lambda urls: {url: SimpleNamespace(blob=url[-1]) for url in urls},
    )
    evaluator = {
        "func": ["compare_text_file"] * 2,
        "result": [{"type": "vm_file", "path": path} for path in ("/home/user/old", "new")],
        "expected": [{"type": "cloud_file", "path": f"https://a.test/{name}", "dest": name} for name in "bc"],
    }
    config = [{"type": "download", "parameters": {"files": [{"url": "https://a.test/a", "path": "old"}]}}]
    spec = resolve_spec({"id": "a", "instruction": "Do it.", "config": config, "evaluator": evaluator})
    assert gold_for(spec, {}) == Gold({"https://a.test/a": "b"}, {"new": "c"})
