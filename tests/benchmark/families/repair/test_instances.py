import json

import pytest

from benchmark.catalog.needs import lacks
from benchmark.catalog.starter import load_starter_suite
from benchmark.families.repair.instance import instance_of
from benchmark.imports.importer import Importer, open_inputs
from benchmark.models import Task
from benchmark.runs.validation import validate
from benchmark.taskfile.spec import TaskError
from tests.benchmark.families.repair.support import BLUE, SCENE, STARTERS, make_instance

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"test_command": ""}, r"writes their results to \$REPORT"),
        ({"viewports": ["tablet"]}, "desktop, phone"),
        ({"scene": SCENE, "visual_checks": [{"viewport": "phone"}]}, "no viewport named 'phone'"),
        ({"scene": SCENE, "patch": ""}, "needs a gold patch or a design reference"),
        ({"FAIL_TO_PASS": [], "PASS_TO_PASS": ""}, "needs tests, a scene or diff_checks"),
        ({"diff_checks": {"required": ["("]}}, "not a regular expression"),
    ],
)
def test_a_bad_instance_is_refused_with_its_cause(fields, cause):
    with pytest.raises(TaskError, match=cause):
        make_instance(**fields)


def test_a_patch_file_that_was_not_supplied_is_named():
    assert lacks(make_instance(patch="fix.diff").current) == ["the file fix.diff"]


def test_an_instance_with_no_scene_says_so(users, client_for):
    page = client_for(users.annotator).get(make_instance().get_absolute_url()).text
    assert "It has no scene, so it is judged by its tests alone." in page
    assert "exports.colour" not in page


def test_changing_a_check_keeps_the_environment():
    first = make_instance(scene=SCENE).current
    second = make_instance(scene=SCENE, visual_checks=[{"thresholds": {"ssim": 0.9}}]).current
    assert first.environment_hash == second.environment_hash
    assert first.evaluator_hash != second.evaluator_hash


def test_the_suite_holds_what_it_promises_and_imports_as_it_loads():
    suite = load_starter_suite(STARTERS)
    instances = [instance_of(task.current.document) for task in suite.tasks.all()]
    tags = {tag for task in suite.tasks.all() for tag in task.tags}
    assert tags == {"component", "phone", "matplotlib", "plotly", "svg", "pdf"}
    assert len(instances) >= 8
    assert sum(each.patch.count("diff --git") > 1 for each in instances) >= 2
    assert sum(each.wrong_patches[0].fails == "visual" for each in instances) >= 4

    with open_inputs([STARTERS]) as inputs:
        assert Importer(inputs, "copy").run().to_json()["tasks"] == len(instances)
    for task in suite.tasks.all():
        copy = Task.objects.get(suite__name="copy", key=task.key).current
        assert (copy.document, copy.files) == (task.current.document, task.current.files)
        assert not lacks(copy)


def test_validation_finds_a_blind_half_and_a_wrong_blame():
    blind = make_instance(FAIL_TO_PASS=["has a label"], diff_checks={"required": ["green"]})
    assert validate(blind, repeats=1).reason == "The unpatched repository passes the tests."
    misblamed = validate(make_instance(wrong_patches=[{"patch": BLUE, "fails": "tests"}]), repeats=1)
    assert misblamed.status == "invalid"
    assert misblamed.reason == "The wrong patch should fail the tests, but fails no check."


@pytest.mark.sweep
@pytest.mark.timeout(1800)
def test_every_starter_instance_is_valid(cli):
    tasks = cli.json("validate", "repair")["tasks"]
    assert len(tasks) == len(list(STARTERS.glob("*/task.json")))
    assert {task["status"] for task in tasks} == {"valid"}, json.dumps(tasks, indent=1)
    assert all("resolved 3 of 3 times" in task["reason"] for task in tasks)
