import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from benchmark.catalog.store import store_task
from benchmark.models import Task
from review.workbench import foreseeing, revisions
from review.workbench.models import Revision
from tests.review.workbench.support import NOTE, buggy_task, wrote
from tests.support import make_episode, make_run

UK = {"type": "local_file", "path": "uk.txt"}


@pytest.fixture
def task(db):
    return buggy_task()


@pytest.fixture
def episode(task):
    return wrote(task, make_run(task.suite), "colour")


@pytest.fixture
def client(users, client_for):
    return client_for(users.researcher)


def edited(task, **evaluator):
    document = task.current.document
    return document | {"evaluator": document["evaluator"] | evaluator}


def preview(client, task, document, **fields):
    fields = {"document": json.dumps(document), "base": task.current.number} | fields
    address = client.post(f"/review/tasks/{task.pk}/edit/", fields).json()["next"]
    revisions.work(Revision.objects.last().pk)
    return client.get(address)


def commit(client, page):
    revision = page.context["revision"]
    response = client.post(f"/review/revisions/{revision.pk}/commit/", follow=True)
    revisions.work(revision.pk)
    return response


def outcomes(episode):
    return [verdict.outcome for verdict in episode.verdicts.all()]


def test_a_preview_changes_nothing_and_a_commit_adds_each_verdict_once(client, task, episode):
    page = preview(client, task, edited(task, expected=UK))
    assert (page.context["flips"], outcomes(episode), task.versions.count()) == (1, ["failed"], 1)
    for _ in range(2):
        commit(client, page)
    assert (outcomes(episode), task.versions.count()) == (["failed", "passed"], 2)
    assert "+      &quot;path&quot;: &quot;uk.txt" in client.get(f"/review/tasks/{task.pk}/versions/").text


def test_the_work_of_a_dead_worker_is_taken_up_again(users, task, episode):
    revision = revisions.preview(task.current, users.admin, edited(task, expected=UK), task.current.files)
    assert Revision.claim(revision.pk) and not Revision.claim(revision.pk)
    revision.report(claimed_by="1:gone")
    revisions.work(revision.pk)
    assert Revision.objects.get().effects[0]["new"] == "passed"


def test_an_uploaded_gold_file_replaces_the_old_one(client, task, episode):
    page = preview(client, task, task.current.document, files=SimpleUploadedFile("us.txt", b"colour\n"))
    assert page.context["flips"] == 1
    assert "-color\n+colour" in page.context["diff"]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (
            {"result": NOTE | {"path": "/home/user/other.txt"}},
            "evidence that was not saved: /home/user/other.txt",
        ),
        (
            {"expected": UK, "postconfig": [{"type": "sleep", "parameters": {"seconds": 1}}]},
            "evidence that was not saved: its script or its preparatory",
        ),
    ],
)
def test_missing_evidence_is_named_and_the_verdict_kept(client, task, episode, change, said):
    page = preview(client, task, edited(task, **change))
    assert said in page.text
    commit(client, page)
    assert outcomes(episode) == ["failed"]


def test_episodes_of_another_environment_or_with_no_evidence_keep_their_verdicts(client, task, episode):
    crashed = make_episode(task, outcome="error")
    imported = make_episode(task, make_run(task.suite, kind="imported"), "passed", version=None)
    assert preview(client, task, edited(task, expected=UK)).context["kept"] == 2
    page = preview(client, task, edited(task, expected=UK) | {"instruction": "Write something else."})
    commit(client, page)
    assert [outcomes(each) for each in (episode, crashed, imported)] == [["failed"], ["error"], ["passed"]]


@pytest.mark.parametrize("kind", ["validation", "agent"])
@pytest.mark.parametrize(
    ("agent", "text", "said"),
    [
        ("noop", "colour", "Doing nothing now ends as passed"),
        ("reference", "color", "solution now ends as failed"),
    ],
)
def test_the_preview_warns_of_a_broken_trial_in_any_run(client, task, kind, agent, text, said):
    wrote(task, make_run(task.suite, agent, kind), text)
    gold = SimpleUploadedFile("us.txt", b"colour\n")
    assert said in preview(client, task, task.current.document, files=gold).text


def test_the_preview_warns_of_a_bad_gold_file_with_no_episode_to_show_it(client, task):
    start = {"type": "write_file", "parameters": {"path": "~/note.txt", "text": "colr\n"}}
    document = task.current.document | {"config": [start], "reference": [{"kind": "done"}]}
    task = store_task(task.suite, document, task.current.files)[0].task
    page = preview(client, task, document, files=SimpleUploadedFile("us.txt", b"colr\n"))
    assert page.context["warnings"] == [foreseeing.NOTHING_PASSES, foreseeing.OLD_GOLD_FAILS]
    assert preview(client, task, document | {"tags": ["new"]}).context["warnings"] == []


def test_an_edit_cannot_overwrite_a_newer_version(client, users, task, episode):
    page = preview(client, task, edited(task, expected=UK))
    store_task(task.suite, task.current.document | {"tags": ["new"]}, task.current.files, author=users.admin)
    assert "The task has changed" in commit(client, page).text
    assert outcomes(episode) == ["failed"]


def test_an_edit_that_began_on_an_older_version_is_refused_kept_and_carried_over(client, users, task):
    began, mine = task.current, edited(task, expected=UK) | {"tags": ["mine"]}
    theirs = began.document | {"instruction": "Theirs.", "tags": ["theirs"]}
    store_task(task.suite, theirs, began.files | {"new.txt": began.files["uk.txt"]}, author=users.admin)
    editor, sent = f"/review/tasks/{task.pk}/edit/", {"document": json.dumps(mine), "base": began.number}
    assert client.post(editor, sent | {"action": "check"}).json()["stale"]
    page = preview(client, task, mine, base=began.number)
    for shown in (page, commit(client, page)):
        assert "admin has committed version 2" in shown.text and ">Commit<" not in shown.text
    assert task.versions.count() == 2

    editor += f"?revision={page.context['revision'].pk}"
    carried = client.get(editor)
    assert carried.context["conflicts"] == ["tags"]
    address = client.post(editor, {"document": carried.context["document"], "base": 2}).json()["next"]
    revisions.work(Revision.objects.last().pk)
    commit(client, client.get(address))
    task.refresh_from_db()
    assert task.current.document == mine | {"instruction": "Theirs."} and "new.txt" in task.current.files


def test_episodes_can_be_judged_again_after_the_task_file_was_imported_anew(client, task, episode):
    task.current, _ = store_task(task.suite, edited(task, expected=UK), task.current.files)
    commit(client, preview(client, task, task.current.document))
    assert (outcomes(episode), task.versions.count()) == (["failed", "passed"], 2)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{\n"id": "spelling",,}', "Line 2, column 18"),
        ("[]", "one JSON object"),
        ("[" * 100_000, "nested too deeply"),
        ('{"id": "spelling"}', "instruction"),
        ('{"id": "spelling", "instruction": "", "x": NaN}', "cannot be stored"),
        ('{"id": "spelling", "instruction": "\\ud800"}', "cannot be stored"),
        ('{"id": "spelling", "instruction": "", "parameters": [1]}', "not valid"),
        ('{"id": "other", "instruction": ""}', "must stay spelling"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_task_file_is_refused_with_its_cause(client, task, text, said):
    assert said in client.post(f"/review/tasks/{task.pk}/edit/", {"document": text}).json()["error"]


def test_creating_a_task_never_replaces_one(client, users, task):
    def create(key, suite):
        document = "\ufeff" + json.dumps({"id": key, "instruction": "New."})
        return client.post("/review/tasks/new/", {"document": document, "suite": suite}).json()

    assert "already has a task" in create(task.key, "Suite")["error"]
    assert "Name its suite" in create("new", "a/b")["error"]
    assert create("new", "Suite")["next"] == task.suite.tasks.get(key="new").get_absolute_url()
    assert Task.objects.get(key="new").current.author == users.researcher


def test_annotators_reach_no_evaluator(users, client_for, client, task):
    revision = preview(client, task, edited(task, expected=UK)).context["revision"]
    for path in (f"tasks/{task.pk}/edit", f"tasks/{task.pk}/versions", f"revisions/{revision.pk}"):
        assert client_for(users.annotator).get(f"/review/{path}/").status_code == 403
