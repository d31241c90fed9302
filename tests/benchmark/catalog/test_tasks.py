import json

import pytest
from django.urls import reverse
from jsonschema.validators import validator_for

from benchmark.catalog.needs import lacks
from benchmark.taskfile.files import find_files
from benchmark.taskfile.spec import TaskError, resolve_spec
from tests.support import ROOT, make_task


def copies(*sources):
    return [
        {"type": "copyfile_from_host_to_guest", "parameters": {"src": src, "dest": "~/a"}} for src in sources
    ]


def test_a_seed_always_gives_the_same_task_and_seeds_differ():
    parameters = {"n": {"range": [1, 1000]}, "city": {"choice": [{"name": "Łódź", "x": 7}]}}
    reference = [{"kind": "click", "x": "{{city.x}}", "y": 1}]
    document = {"id": "a", "instruction": "{{n}} in {{city.name}} {{ref}}", "parameters": parameters}
    specs = [resolve_spec(document | {"reference": reference}, seed) for seed in (1, 1, 2)]
    assert specs[0] == specs[1] != specs[2]
    assert specs[0].instruction.endswith(" in Łódź {{ref}}")
    assert specs[0].reference[0].x == 7


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"instruction": None}, "instruction"),
        ({"screen": [0, 0]}, "screen"),
        ({"parameters": {"n": {"range": [2, 1]}}}, "low to high"),
        ({"reference": [{"kind": "dance"}]}, "reference.0.kind"),
        ({"evaluator": {"func": ["a", "b"], "result": [{"type": "answer"}]}}, "result has 1 entries"),
    ],
)
def test_a_bad_task_is_refused_with_the_place_of_the_fault(change, cause):
    with pytest.raises(TaskError, match=cause):
        resolve_spec({"id": "a", "instruction": "Do it."} | change)


def test_the_published_schema_names_the_formats_version_and_checks_task_files(users, client_for):
    schema = client_for(users.viewer).get(reverse("task_schema")).json()
    assert (schema["$id"], schema["title"]) == ("urn:deskcheck:task:1", "Deskcheck task, format version 1")
    validator = validator_for(schema, default=None)
    validator.check_schema(schema)
    task = json.loads((ROOT / "fixtures/desktop/fix-typo/task.json").read_bytes())
    validator(schema).validate(task)
    assert not validator(schema).is_valid(task | {"config": [{"parameters": {}}]})


def test_a_tasks_files_resolve_only_inside_its_suite(tmp_path):
    folder = tmp_path / "suite/examples/a"
    folder.mkdir(parents=True)
    (folder / "data.csv").write_text("inside")
    (outside := tmp_path / "outside.txt").write_text("outside")
    (folder / "link").symlink_to(outside)
    names = [
        "data.csv",
        "suite/examples/a/data.csv",
        "../../../outside.txt",
        "outside.txt",
        str(outside),
        "link",
    ]
    found = find_files({"id": "a", "instruction": "", "config": copies(*names)}, folder, tmp_path / "suite")
    assert found == dict.fromkeys(names[:2], folder / "data.csv")


def test_each_hash_follows_only_its_own_part(db):
    def version(start=b"1", gold=b"2", **more):
        evaluator = {"func": "compare_csv", "expected": {"type": "local_file", "path": "gold"}}
        files = {"start": start, "gold": gold}
        return make_task(config=copies("start"), evaluator=evaluator, files=files, **more).current

    def moved(other):
        return other.environment_hash != first.environment_hash, other.evaluator_hash != first.evaluator_hash

    first = version()
    assert version().pk == first.pk
    assert moved(version(start=b"9")) == (True, False)
    assert moved(version(gold=b"9")) == (False, True)
    assert moved(version(tags=["new"])) == (False, False)


def test_a_task_names_everything_that_it_lacks(db):
    evaluator = {"func": "compare_smells", "result": {"type": "nose"}}
    task = make_task(
        kits=["krita"], config=[{"type": "teleport"}, *copies("a/data.csv")], evaluator=evaluator
    )
    said = "; ".join(lacks(task.current))
    assert all(name in said for name in ("krita", "teleport", "nose", "compare_smells", "data.csv"))
    assert lacks(make_task("plain").current) == []
