import json

import pytest

from benchmark.catalog.needs import lacks
from benchmark.families.repair.commands import mine
from benchmark.imports.importer import Importer, open_inputs
from benchmark.models import Task
from tests.benchmark.families.repair.mining.projects import repository
from tests.benchmark.families.repair.support import (
    BADGE,
    BLUE,
    FILES,
    GOLD,
    HIDDEN_TESTS,
    TEST_COMMAND,
    command_json,
    diff,
    judged,
)

pytestmark = pytest.mark.django_db
GREEN = BADGE.replace("red", "green")
HISTORY = {
    "Start": FILES,
    "Make the badge green": {"badge.js": GREEN, "test/badge.js": HIDDEN_TESTS},
    "Test more": {"test/more.js": "// none yet\n"},
    "Reword the notes": {"notes.txt": "shorter\n"},
    "Stamp it": {"badge.js": GREEN + "exports.label += Math.random();\n"},
    "Break it": {"badge.js": "(\n"},
}
# The command never spells the variable as a shell would.
WRITE = 'import os, sys; open(os.environ["REP" + "ORT"], "w").write(sys.stdin.read())'
SCENE = """node -p 'b = require("./badge.js"), `<svg xmlns="http://www.w3.org/2000/svg" width="200" height="40">
<text y="30" fill="${b.colour}">${b.label}</text></svg>`' > $OUT/a.svg"""


@pytest.fixture
def clone(tmp_path):
    return repository(tmp_path / "badges", HISTORY)


@pytest.fixture
def run_mine(clone):
    usual = ["--scene", SCENE, "--page", "a.svg", "--test", TEST_COMMAND, "--repeats", "2"]
    return lambda *words: command_json(mine, clone, *usual, *words)


@pytest.mark.sweep
def test_a_range_gives_a_funnel_and_a_draft_that_a_researcher_approves(run_mine, users, client_for):
    mined = run_mine("v0..v5")
    assert [row["left"] for row in mined["funnel"]] == [5, 4, 3, 2, 1]
    reasons = [candidate.get("reason", "kept") for candidate in mined["candidates"]]
    starts = [
        "kept",
        "It changes only tests",
        "The picture is the same",
        "Two renders after",
        "After the fix: The scene",
    ]
    assert [reason[: len(start)] for reason, start in zip(reasons, starts, strict=True)] == starts

    task = Task.objects.get(suite__name="mined")
    document = task.current.document
    assert (document["FAIL_TO_PASS"], document["PASS_TO_PASS"]) == (["is not red"], ["has a label"])
    assert "test/badge.js" in document["test_patch"]
    assert "test/badge.js" not in document["patch"]
    assert lacks(task.current) == ["a researcher's approval, as it is a draft"]

    researcher, approve = client_for(users.researcher), f"/repair/tasks/{task.pk}/approve"
    assert "The picture is the same before and after." in researcher.get(mined["page"]).text
    assert approve in researcher.get("/repair/suites/mined/drafts/").text
    assert client_for(users.annotator).post(approve, {"problem_statement": "Mine"}).status_code == 403
    researcher.post(approve, {"problem_statement": "Paid looks like an error."})
    task.refresh_from_db()
    assert (lacks(task.current), task.instruction) == ([], "Paid looks like an error.")
    assert judged(task, BLUE).reason.startswith("It looks wrong")


def test_a_runner_that_passes_nothing_is_a_rejection_and_not_an_instance_with_no_tests(run_mine):
    broken = (
        "echo '<testcase name=\"a\"><error>No module named old</error></testcase>' | python3 -c '"
        + WRITE
        + "'"
    )
    reason = run_mine("v1", "--test", broken)["candidates"][0]["reason"]
    assert reason == "After the fix, no test passes. No module named old"


@pytest.mark.sweep
def test_a_text_only_instance_is_upgraded_with_a_scene(run_mine, tmp_path):
    row = {"instance_id": "badges-1", "problem_statement": "Red.", "base_commit": "v0", "patch": GOLD}
    row |= {
        "test_patch": diff("test/badge.js", HIDDEN_TESTS),
        "FAIL_TO_PASS": '["is not red"]',
        "PASS_TO_PASS": "[]",
    }
    (file := tmp_path / "instances.jsonl").write_text(json.dumps(row))
    with open_inputs([file]) as inputs:
        Importer(inputs, "public").run()

    assert run_mine("--suite", "public", "--upgrade", "badges-1")["candidates"][0]["task"] == "badges-1"
    version = Task.objects.get(key="badges-1").current
    assert (version.number, version.document["PASS_TO_PASS"], lacks(version, as_draft=True)) == (2, [], [])
    assert judged(version.task, GOLD).outcome == "passed"
