import json
import shutil

import pytest
from django.conf import settings
from django.db import models

from benchmark.catalog.store import store_task
from benchmark.core import blobs
from benchmark.exports.extras import EXTRAS, Extra
from benchmark.harness.ledger import add_step, add_verdict
from benchmark.imports.importer import open_inputs, preview
from benchmark.imports.models import EpisodePart, RunSource
from benchmark.models import (
    Episode,
    Evidence,
    ReferenceRender,
    Run,
    Step,
    Suite,
    Task,
    TaskVersion,
    Validation,
    Verdict,
)
from deskcheck.accounts.models import User
from tests.benchmark.exports.support import PATCH, export, full_episode, secretive_task
from tests.benchmark.imports.support import import_paths
from tests.support import SAMPLES, make_episode, make_run, needs_samples
from vmcontrol.actions import Action

pytestmark = pytest.mark.django_db

TABLES = (Suite, Task, TaskVersion, ReferenceRender, Validation, Validation.episodes.through, Run, RunSource)
TABLES += (Episode, EpisodePart, Step, Evidence, Verdict)


def named(value):
    """What stands for a row when its id has changed."""
    if isinstance(value, User):
        return value.username
    return (
        value.created_at
        if hasattr(value, "created_at")
        else str(value)
        if isinstance(value, models.Model)
        else value
    )


def everything():
    def columns(row):
        values = {field.name: named(getattr(row, field.name)) for field in row._meta.fields[1:]}
        if isinstance(row, Run) and row.kind == "person":
            assert values.pop("source_key") == f"person:{row.suite_id}:{row.user_id}"
        return repr(values)

    return {table.__name__: sorted(map(columns, table.objects.all())) for table in TABLES}


def stored_blobs():
    return {file.name for file in (settings.HOME / "blobs").rglob("*.*")}


def start_afresh():
    for table in (Episode, Suite, User):
        table.objects.all().delete()
    shutil.rmtree(settings.HOME / "blobs", ignore_errors=True)


def load(path, suite=None):
    return import_paths([path], suite).to_json()


@pytest.fixture
def episode(db):
    start_afresh()
    ann = User.objects.create_user("ann", role="annotator")
    task = secretive_task()
    first = task.current
    run = make_run(task.suite, "ann", "person", user=ann, source_key=f"person:{task.suite_id}:{ann.pk}")
    made = full_episode(task, run, "passed", hints=["wording"], recording=blobs.put(b"a film", "mp4"), seed=7)
    store_task(
        task.suite, first.document | {"instruction": "Edited."}, first.files, author=ann, note="Clearer"
    )
    store_task(task.suite, first.document, first.files, author=ann)
    task.refresh_from_db()
    agent = make_run(task.suite, settings={"model": "é"}, upstream={"rate": 0.5})
    full_episode(task, agent, "error", patch=PATCH, extra={"test_log": blobs.put(b"log", "txt")})
    make_episode(task, agent, None, status="abandoned", reason="Reset.")
    task.renders.create(environment_hash=first.environment_hash, seed=0, frame=made.final_frame, episode=made)
    first.validations.create(status="valid", reason="It passes.").episodes.add(made)
    return made


@pytest.mark.parametrize("target", ["folder", "bundle.zip"])
def test_every_column_and_blob_comes_back(target, episode, tmp_path):
    before, files = everything(), stored_blobs()
    path = export("bundle", tmp_path / target)
    assert load(path)["new"] == 0
    assert everything() == before
    start_afresh()
    with open_inputs([path]) as inputs:
        seen = preview(inputs).to_json()
    assert not Suite.objects.exists()
    report = load(path)
    assert (everything(), stored_blobs()) == (before, files)
    for counts in (seen, report):
        assert [counts[name] for name in ("tasks", "episodes", "steps", "skipped")] == [1, 3, 12, []]
    assert (report["new"], load(path)["new"]) == (4, 0)
    assert everything() == before
    assert not User.objects.get(username="ann").is_active


@needs_samples
@pytest.mark.sweep
def test_the_real_samples_come_back_and_are_still_known(tmp_path):
    start_afresh()
    load(SAMPLES)
    Task.objects.filter(episodes=None).delete()
    Run.objects.filter(episodes=None).delete()
    Suite.objects.filter(tasks=None).delete()
    before, count = everything(), Episode.objects.count()
    path = export("bundle", tmp_path / "bundle.zip")
    start_afresh()
    assert load(path)["skipped"] == []
    assert everything() == before
    load(SAMPLES)
    assert Episode.objects.count() == count


def test_a_later_bundle_adds_what_is_new_and_an_earlier_one_undoes_nothing(episode, tmp_path):
    earlier = export("bundle", tmp_path / "earlier")
    add_step(episode, Action(kind="wait"), before="")
    add_verdict(Verdict(episode=episode, outcome="failed", score=0))
    current = episode.task.current
    store_task(episode.task.suite, current.document | {"instruction": "Later."}, current.files)
    later, expected = export("bundle", tmp_path / "later"), everything()
    start_afresh()
    load(earlier)
    assert load(later)["updated"] == 1
    assert everything() == expected
    load(earlier)
    assert everything() == expected


def test_a_bundle_can_go_into_another_suite(episode, tmp_path):
    assert load(export("bundle", tmp_path / "out"), "copy")["new"] == 4
    assert Episode.objects.filter(task__suite__name="copy", run__suite__name="copy").count() == 3


def test_other_apps_data_travels_with_its_blobs(episode, tmp_path, monkeypatch):
    restored = {}
    note = {"by": "ann", "sketch": blobs.put(b"a sketch", "txt")}
    extra = Extra(
        dump=lambda each: note if each.seed == 7 else None,
        restore=lambda each, dumped: restored.update({each.seed: blobs.read(dumped["sketch"])}),
    )
    with monkeypatch.context() as patch:
        patch.setitem(EXTRAS, "notes", extra)
        path = export("bundle", tmp_path / "out")
        start_afresh()
        load(path)
    assert restored == {7: b"a sketch"}
    assert "'notes' data was left out" in load(path)["notes"][0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda record: record.update(status="running"), "has ended"),
        (lambda record: record.update(seed="many"), "seed is wrong"),
        (lambda record: record.update(blobs=["../../secret.png"]), "not the name of a blob"),
        (lambda record: record.update(blobs=[f"{'0' * 64}.png"]), "The bundle lacks"),
        (lambda record: record["steps"][3].update(action={"kind": "fly"}), "action of step 4"),
        (lambda record: record["verdicts"][1].update(outcome="great"), "outcome is wrong"),
        (lambda record: record["steps"][0].update(before="../a.png"), "before is wrong"),
        (lambda record: record.pop("evidence"), "structure of its format"),
    ],
)
def test_a_bad_episode_is_skipped_whole_and_the_rest_load(change, cause, episode, tmp_path):
    file = export("bundle", tmp_path / "out") / "episodes/1.json"
    document = json.loads(file.read_text())
    change(document["deskcheck_episode"])
    file.write_text(json.dumps(document))
    start_afresh()
    (skipped,) = load(tmp_path / "out")["skipped"]
    assert cause in skipped["reason"]
    assert "episodes/1.json" in skipped["path"] + skipped["reason"]
    assert sorted(Episode.objects.values_list("step_count", flat=True)) == [0, 6]


def test_a_damaged_blob_and_a_newer_version_are_refused_by_cause(episode, tmp_path):
    folder = export("bundle", tmp_path / "out")
    next(folder.rglob(episode.recording)).write_bytes(b"another film")
    start_afresh()
    assert "is damaged" in load(folder)["skipped"][0]["reason"]
    (folder / "deskcheck-bundle.json").write_text('{"version": 2}')
    assert "Upgrade Deskcheck" in load(folder)["skipped"][0]["reason"]


def test_records_saved_on_windows_read_the_same(episode, tmp_path):
    before, folder = everything(), export("bundle", tmp_path / "out")
    for file in folder.rglob("*.json"):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    start_afresh()
    load(folder)
    assert everything() == before
