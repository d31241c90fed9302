"""Results in a layout that no format knows."""

import base64
import csv
import io
import json
import random

import pytest

from benchmark.core import blobs
from benchmark.formats._mapping.fields import fields_of
from benchmark.formats._mapping.mapping import checked, guessed
from benchmark.formats._mapping.reading import format_of
from benchmark.formats._walk import Inputs
from benchmark.imports.importer import Importer, open_inputs
from benchmark.models import Episode
from tests.benchmark.imports.test_uploads import send, worked
from tests.support import png

CLICK, TYPE = "pyautogui.click(1, 2)", "pyautogui.write('a, b')"
EXPECTED = [("t1", "passed", ["click", "type"]), ("t2", "failed", ["click"])]
STEPS = [{"action": CLICK}, {"action": TYPE}]
ROWS = [("t1", 2, TYPE, 1), ("t2", 1, CLICK, 0.5), ("t1", 1, CLICK, 0)]
COLUMNS = {"task": "task_id", "step": "step", "action": "action", "score": "score"}


def read(path, **mapping):
    with Inputs([path], own_formats=(format_of(checked(mapping)),)) as inputs:
        records = [record for _, record in inputs.records()]
    episodes = [
        (each.task, each.verdict.outcome, [step.action.kind for step in each.steps]) for each in records
    ]
    return episodes, " ".join(reason for _, reason in inputs.findings.skipped)


@pytest.mark.parametrize(
    "document",
    [
        [{"id": "t1", "success": True, "steps": STEPS}, {"id": "t2", "success": False, "steps": STEPS[:1]}],
        {"t1": {"reward": 1, "actions": [CLICK, TYPE]}, "t2": {"reward": 0, "actions": [CLICK]}},
        {
            "name": "a run",
            "all": [
                {"Task ID": "t1", "info": {"score": "PASS"}, "log": STEPS},
                {"Task ID": "t2", "info": {"score": "50%"}, "log": STEPS[:1]},
            ],
        },
        [dict(zip(COLUMNS.values(), row, strict=True)) for row in ROWS],
    ],
)
def test_the_guess_reads_the_usual_shapes_of_json(tmp_path, document):
    (file := tmp_path / "mine.json").write_text(json.dumps(document))
    records = document if isinstance(document, list) else [document]
    assert read(file, **guessed(list(fields_of(records)), records)) == (EXPECTED, "")


def test_a_table_reads_alike_however_it_was_saved(tmp_path):
    chance = random.Random(5)
    for _ in range(150):
        separator, spelled = chance.choice(",;\t|"), chance.choice([str, str.upper, str.title, " {} ".format])
        rows = [[*row[:3], str(row[3]).replace(".", chance.choice(".,"))] for row in ROWS]
        rows += [["Average", "", "", "0.75"]] * chance.randrange(2)
        rows.insert(chance.randrange(3), chance.choice([[], ["", "", "", ""]]))
        title = chance.choice([[], [["Results of March"], []], [["Results", "March", "", ""]]])
        quoting = chance.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
        writer = csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting)
        writer.writerows([*title, map(spelled, COLUMNS.values()), *rows])
        (file := tmp_path / "mine.csv").write_bytes(
            text.getvalue().encode(chance.choice(["utf-8-sig", "utf-16"]))
        )
        assert read(file, **COLUMNS) == (EXPECTED, ""), text.getvalue()


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("task,score\na,1\nb,70", "above the full score of 1"),
        ("task;score\na;1,000", "neither a plain number nor a word"),
        ("task,score\na,1\n,0", "Line 3 has no value in 'task'"),
        ("task,mark\na,1", "no field 'score'"),
        ("task,score,score\na,1,0", "names the column 'score' twice"),
        ('task,score\na,1\n"b,0', "not valid CSV"),
    ],
)
def test_a_doubtful_table_is_refused_whole_with_its_cause(tmp_path, table, cause):
    (file := tmp_path / "mine.csv").write_text(table)
    episodes, said = read(file, task="task", score="score")
    assert episodes == [] and cause in said


def test_equal_attempts_stay_apart_and_are_not_doubled_by_a_second_import(db, tmp_path):
    (file := tmp_path / "mine.csv").write_text(
        "model,task,score\nA,t,100\na,t,100\nA,t,1\nB,t,100\nMade in March\n"
    )
    for _ in range(2):
        with open_inputs(
            [file], mapping=checked({"task": "task", "score": "score", "run": "model", "full_score": 100})
        ) as inputs:
            Importer(inputs).run()
        stored = Episode.objects.order_by("pk").values_list("run__name", "repeat", "score")
        assert list(stored) == [("A", 0, 1), ("A", 1, 1), ("A", 2, 0.01), ("B", 0, 1)]


def test_pictures_come_from_paths_of_another_machine_and_from_base64(db, tmp_path):
    (folder := tmp_path / "t1").mkdir()
    (folder / "0.png").write_bytes(png("red"))
    shots = ["C:\\runs\\t1\\0.png", base64.b64encode(png("blue")).decode(), "gone.png"]
    (folder / "log.json").write_text(json.dumps({"did": [CLICK, TYPE, "DONE"], "saw": shots}))
    mapping = checked({"task": "(folder name)", "action": "did[]", "picture": "saw[]", "picture_is": "after"})
    with open_inputs([tmp_path], mapping=mapping) as inputs:
        report = Importer(inputs).run().to_json()
    frames = [
        blobs.read(step.after) if step.after else None
        for step in Episode.objects.get(task__key="t1").steps.all()
    ]
    assert frames == [png("red"), png("blue"), None]
    assert "are not among the files" in report["notes"][0]


def test_an_upload_is_mapped_previewed_saved_and_imported(client_for, users, tmp_path):
    client = client_for(users.researcher)
    (file := tmp_path / "mine.csv").write_text("name,mark\n<b>a</b>,10\nb,3\n")
    upload = worked(send(client, file))
    assert "Choose the fields" in client.get(upload.get_absolute_url()).text
    page, chosen = f"/import/{upload.pk}/fields/", {"task": "name", "score": "mark"}
    assert "above the full score" in client.post(page, chosen).text
    chosen["full_score"] = 10
    assert "&lt;b&gt;a&lt;/b&gt;" in client.get(page, chosen).text
    assert client.get(page, chosen | {"save": ""}).json() == chosen
    client.post(page, chosen)
    assert (worked(upload).report["outcomes"]["passed"], Episode.objects.count()) == (1, 0)
    client.post(f"/import/{upload.pk}/confirm/")
    assert (worked(upload).samples, Episode.objects.count()) == ([], 2)
    assert client.get(f"/import/{upload.pk}/mapping.json").json() == chosen


@pytest.mark.sweep
def test_the_command_takes_a_saved_mapping(cli, tmp_path):
    (tmp_path / "mine.csv").write_text("name,mark\na,yes\nb,no\n")
    (tmp_path / "mapping.json").write_text('{"task": "name", "score": "mark"}')
    assert "--mapping" in cli("import", tmp_path / "mine.csv").stderr
    assert cli.json("import", tmp_path / "mine.csv", "--mapping", tmp_path / "mapping.json")["episodes"] == 2
