"""Running OSWorld's own functions beside ours."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from benchmark.checks import CHECKS, File
from benchmark.families.desktop.osworld import adapted

REFEREE = Path(__file__).with_name("referee.py")


@pytest.fixture
def upstream(tmp_path):
    written = {}

    def on_disk(value):
        if isinstance(value, list):
            return [on_disk(item) for item in value]
        if not isinstance(value, File):
            return value
        if value not in written:
            folder = tmp_path / str(len(written))
            folder.mkdir()
            for file in (value, *value.beside):
                (folder / file.name).write_bytes(file.data)
            written[value] = str(folder / value.name)
        return written[value]

    def answers(cases):
        listed = [[func, on_disk(list(arguments)), options] for func, arguments, options in cases]
        (tmp_path / "cases.json").write_text(json.dumps(listed))
        command = [
            os.environ["OSWORLD_PYTHON"],
            "-B",
            "-P",
            REFEREE,
            os.environ["OSWORLD_CHECKOUT"],
            "cases.json",
        ]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
        assert done.returncode == 0, done.stderr[-2000:]
        return json.loads(done.stdout.splitlines()[-1])

    return answers


@pytest.fixture
def disagreements(upstream):
    """Each case is a label, a func, a result, what is expected, and options."""

    def compare(cases, tolerance=1e-9):
        theirs = upstream(
            (func, [result] if expected is None else [result, expected], options)
            for _, func, result, expected, options in cases
        )
        differing, crashes = {}, []
        for (label, func, result, expected, options), score in zip(cases, theirs, strict=True):
            as_imported = adapted({"snapshot": "", "evaluator": options})["evaluator"]
            ours = CHECKS[func](result, expected, as_imported).as_published
            if score is None:
                crashes.append((label, ours))
            elif abs(ours - score) > tolerance or (ours >= 1) != (score >= 1):
                differing[label] = (score, ours)
        passes = sum(score == 1 for score in theirs)
        print(
            f"\n{len(cases)} cases: {passes} pass upstream, {len(crashes)} crash it, {len(differing)} differ"
        )
        print("Of those that crash it, these pass here:", [label for label, ours in crashes if ours >= 1])
        assert 0 < passes < len(cases)
        return differing

    return compare
