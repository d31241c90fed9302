"""For someone outside its groups, every route answers as it would if a private suite did not exist."""

import re
import shutil
from itertools import product
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import Group
from django.db import connection, transaction
from django.test import Client

from benchmark.core import blobs
from benchmark.core.privacy import seen_by
from benchmark.exports.writers import WRITERS
from benchmark.families.repair.models import Chore, Mining
from benchmark.imports import uploads
from benchmark.imports.models import Import, Upload
from benchmark.models import Episode, Run, Suite
from benchmark.runs.live import plans
from benchmark.trash import deleting, restoring
from benchmark.trash.models import Deletion
from deskcheck.accounts.models import ApiToken, PrivateSuite, User
from deskcheck.changes.models import Change
from deskcheck.upkeep.references import all_tables
from review.authoring.documents import suite_of_drafts
from review.authoring.models import Draft
from review.boards.models import PublicBoard
from review.questions.models import Question
from review.triage import indexing
from review.triage.models import SavedView
from review.workbench import queue, revisions
from review.workbench.campaigns import review_campaign, solve_campaign
from review.workbench.models import Dispute, ImportedLabel
from tests.benchmark.exports.support import body, unzipped
from tests.benchmark.formats import synthetic
from tests.benchmark.imports.support import import_paths
from tests.review.boards.building import play
from tests.review.workbench.support import CLICKS, label, person_run
from tests.routes import routes
from tests.support import make_episode, make_run, make_task

SECRET = "zebra"
# Shared by all suites
COMMON = ("accounts.", "auth.", "sessions.", "workbench.FailureKind")
# They do not depend on suites, and would end the session or report the time.
UNRELATED = ("sign-", "healthz", "account/", "^blobs")
PASSING = r'name="csrf[^>]*>|(?:\d+|an?)\s(?:second|minute)s?\s(?:ago|from now)|\bnow\b|"(?:idle|elapsed)": [\d.e-]+'
PASSING += r"|(?m:^(?:python|process|deskcheck_(?:http|request)).*\n)"


def close(name, *members):
    group = Group.objects.create(name=f"may see {name}")
    group.user_set.set(members)
    PrivateSuite.objects.create(name=name).groups.add(group)


def fill(name, users, folder):
    """One of everything that can belong to a suite, with the suite's name in each of its texts."""
    tasks = [
        make_task(f"{name}-{number}", name, tags=[f"{name}-tag"], related_apps=[f"{name}-app"])
        for number in range(2)
    ]
    suite, admin = tasks[0].suite, users.admin
    play(tasks, f"{name}-strong", "PP", actions=CLICKS)
    weak = play(tasks, f"{name}-weak", "FF", actions=[{"kind": "type", "text": name}], answer=name)
    failed = weak.episodes.earliest("pk")
    # Made before they lost access
    for user in (users.researcher, users.annotator):
        make_episode(tasks[0], person_run(tasks[0], user), "failed", CLICKS)
        make_episode(tasks[1], make_run(suite, f"{name}-api", user=user, source_key=f"api:{name}{user}"))
    make_episode(tasks[1], weak, None, status="queued")
    plans.make_plan(tasks, "noop", {}, user=admin, name=f"{name}-planned")
    label(failed, admin, "yes", comment=name)
    Dispute.objects.create(
        episode=failed, verdict=failed.verdicts.last(), raised_by=admin, claimed="passed", reason=name
    )
    queue.claim(
        review_campaign(f"{name} review", admin, weak.episodes.finished(), blind=False), users.annotator
    )
    solve_campaign(f"{name} solving", admin, tasks)
    revisions.preview(tasks[0].current, admin, tasks[0].current.document | {"instruction": name}, {})
    question = Question.objects.create(text=f"{name}?", author=admin, model="stand-in", endpoint="x")
    question.labels.create(episode=failed, state="answered", yes=True, confidence=0.8)
    SavedView.objects.create(owner=admin, name=f"{name} view", query=f"run={weak.pk}", shared=True)
    PublicBoard.objects.create(suite=suite).runs.add(weak)
    rejected = {"key": "1", "commit": "1", "subject": name, "stage": "fix", "reason": "It changes nothing."}
    Mining.objects.create(suite=suite, repository=name, candidates=[rejected])
    Chore.objects.create(suite=suite, subject=name, problem="It stopped.")
    ImportedLabel.objects.create(
        key=name, credit=name, annotator="a", suite=name, task="t", content={"done": "yes"}
    )
    draft = suite_of_drafts().tasks.create(key=f"{name}-draft", instruction=name)
    Draft.objects.create(author=admin, task=draft, pending=False, published=tasks[1])
    import_paths([synthetic.mini_swe_agent(folder / name, model=name)], name)
    entry = Import.objects.first()
    Upload.objects.create(
        user=admin, name=f"{name}.zip", size=1, status="done", report=entry.report, result=entry
    )
    deleting.delete(play(tasks, f"{name}-deleted", "P"), "admin")
    Change.objects.create(who="admin", action="Imported", subject=name)
    indexing.bring_up_to_date(Episode.objects.finished())
    return weak


def stored():
    tables = (table for table in all_tables() if not table._meta.label.startswith(COMMON))
    return {
        table: {row[table._meta.pk.attname]: row for row in table._base_manager.values()} for table in tables
    }


@pytest.fixture
def world(users, tmp_path):
    fill("open", users, tmp_path)
    before = stored()
    run = fill(SECRET, users, tmp_path)
    # Found by what was added, and not by the rules that are under test
    rows = {table: sorted(found.keys() - before[table].keys()) for table, found in stored().items()}
    member = User.objects.create(username="member", role="researcher")
    close(SECRET, member)
    return SimpleNamespace(rows=rows, run=run, member=member, board=PublicBoard.objects.get(suite=run.suite))


def addresses(world):
    """Each route, aimed at the private suite's rows."""

    def values(route, name):
        if name == "pk":
            return {ids[-1] for table, ids in world.rows.items() if table in (Deletion, Import, Upload)}
        if name == "episode_id":
            return [world.run.episodes.earliest("pk").pk]
        if name.endswith("_id"):
            named = [ids for table, ids in world.rows.items() if table._meta.model_name.endswith(name[:-3])]
            return {ids[0] for ids in named if ids} or [0]
        if route.startswith("export/"):
            return WRITERS.names()
        return [{"suite_name": SECRET, "secret": world.board.secret, "extension": "csv"}.get(name, "1")]

    for route in dict.fromkeys(route for route, _ in routes() if not route.startswith(UNRELATED)):
        template = "/" + re.sub(r"<[^>]+>", "{}", route)
        names = re.findall(r"<(?:\w+:)?(\w+)>", route)
        yield from (template.format(*each) for each in product(*(values(route, name) for name in names)))


def text_of(response):
    if not response.streaming:
        return response.content.decode(errors="replace")
    data = body(response) if response.is_async else b"".join(response.streaming_content)
    files = unzipped(data) if data.startswith(b"PK") else {"": data}
    text = "".join(name + content.decode(errors="replace") for name, content in files.items())
    return re.sub(r"\d{4}-\d\d-\d\d[T ][\d:.]+", "", text)


def signed_in(user):
    client = Client(
        headers={"Authorization": f"Bearer {ApiToken.issue(user=user, reviews=True)}"} if user else {}
    )
    if user:
        client.force_login(user)
    return client


def answers(user, paths, query):
    client, found = signed_in(user), {}
    for path in paths:
        response = client.get(path, query)
        client.cookies.pop("messages", None)
        found[path] = response.status_code, re.sub(PASSING, "", text_of(response))
    return found


def erase(rows):
    with connection.cursor() as cursor:
        for table, ids in rows.items():
            where = f'"{table._meta.db_table}" WHERE "{table._meta.pk.column}"'
            cursor.executemany(f"DELETE FROM {where} = %s", [[pk] for pk in ids])


@pytest.mark.parametrize(
    ("role", "aimed"),
    [
        ("researcher", False),
        *(
            pytest.param(*case, marks=pytest.mark.sweep)
            for case in [
                ("researcher", True),
                *product(["viewer", "annotator"], [False, True]),
                ("stranger", False),
            ]
        ),
    ],
)
def test_no_route_tells_that_it_exists(world, users, role, aimed):
    user, paths = getattr(users, role, None), list(addresses(world))
    episode = world.run.episodes.earliest("pk").pk
    query = {"q": SECRET, "words": SECRET, "suite": SECRET, "episode": episode, "with": episode}
    query |= dict.fromkeys(("run", "after", "before"), world.run.pk)
    query = query if aimed else {}
    with_it = answers(user, paths, query)
    erase(world.rows)
    without = answers(user, paths, query)
    assert len(paths) > 150 and [path for path in paths if with_it[path] != without[path]] == []


@pytest.mark.sweep
def test_a_member_sees_it_on_those_routes(world):
    seen = answers(world.member, [path for path in addresses(world) if SECRET not in path], {})
    assert sum(SECRET in text for _, text in seen.values()) > 50
    assert all(
        SECRET in seen[path][1] for path in ("/trash/", "/import/", "/review/", "/export/csv/", "/triage/")
    )


@pytest.mark.sweep
def test_no_route_lets_an_outsider_change_it(world, users):
    def private():
        return {table: [found.get(pk) for pk in world.rows[table]] for table, found in stored().items()}

    before, client = private(), signed_in(users.researcher)
    fields = {"suite": SECRET, "name": "new", "do": "cancel", "agent": "noop", "run": world.run.pk}
    for path in addresses(world):
        with transaction.atomic():
            assert client.post(path, fields).status_code < 500, path
    assert private() == before


def test_its_name_cannot_be_written_to(users, tmp_path):
    close(SECRET)
    client = signed_in(users.researcher)
    task = {"suite": SECRET.upper(), "task": {"id": "a", "instruction": "Do."}}
    assert "is not available" in client.post("/api/v1/tasks", task, "application/json").json()["detail"]
    synthetic.osworld(tmp_path / "results")
    with open(shutil.make_archive(tmp_path / "run", "zip", tmp_path / "results"), "rb") as archive:  # noqa: PTH123
        client.post("/import/", {"files": [archive]})
    upload = Upload.objects.get()
    uploads.work(upload.pk, "scanning")
    uploads.confirm(upload, SECRET)
    uploads.work(upload.pk, "importing")
    assert "is not available" in str(Upload.objects.values().get()) and not Suite.objects.exists()


def test_an_admin_makes_it_private_and_opens_it_again(users, client_for):
    episode, admin, viewer = (
        make_episode(make_task(suite="Held-out"), actions=CLICKS),
        client_for(users.admin),
        client_for(users.viewer),
    )
    picture = blobs.url(users.viewer, episode.steps.first().before)
    public = PublicBoard.objects.create(suite=episode.task.suite).get_absolute_url()

    def statuses():
        return [viewer.get(episode.get_absolute_url()).status_code, viewer.get(picture).status_code]

    admin.post("/groups/", {"name": "evals"})
    group = Group.objects.get()
    admin.post("/groups/suite/", {"suite": "Held-out", "groups": [group.pk]})
    assert (statuses(), Client().get(public).status_code) == ([404, 403], 404)
    admin.post(f"/groups/{group.pk}/", {"members": [users.viewer.pk]})
    assert statuses() == [200, 200]
    admin.post(f"/groups/{group.pk}/delete/")
    assert (statuses(), admin.get(episode.get_absolute_url()).status_code) == ([404, 403], 200)
    admin.post("/groups/suite/", {"suite": "Held-out", "open": ""})
    assert (statuses(), Client().get(public).status_code) == ([200, 200], 200)
    details = set(Change.objects.values_list("details", flat=True))
    assert {"suite: Held-out, groups: evals", "members: viewer", "suite: Held-out, open"} <= details


def test_it_stays_private_in_the_trash_and_after(users):
    close(SECRET)
    task = make_episode(make_task(suite=SECRET)).task
    Draft.objects.create(author=users.admin, task=suite_of_drafts().tasks.create(key="draft"), published=task)
    deletion = deleting.delete(task.suite, "admin")
    with seen_by(users.researcher):
        assert not Deletion.objects.exists() and not Draft.objects.exists()
    restoring.restore(deletion)
    with seen_by(User.objects.get(username="researcher")):
        assert [(each.objects.count(), each._base_manager.count()) for each in (Run, Draft)] == [(0, 1)] * 2


@pytest.mark.sweep
def test_the_managers_hide_its_rows_and_no_others(world, users):
    # The change log is for admins, and the others hold only ids or what is derived from a picture.
    open_tables = ("changes.Change", "triage.ScreenGrid")
    for table, rows in stored().items():
        if not table._meta.auto_created and table._meta.label not in open_tables:
            with seen_by(users.researcher):
                visible = set(table._default_manager.values_list("pk", flat=True))
            assert visible == rows.keys() - set(world.rows[table]), table
