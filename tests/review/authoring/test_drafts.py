"""Drafts, with snapshots in the place of desktops. `tests/e2e/test_authoring.py` has the whole journey."""

import json
from dataclasses import asdict
from hashlib import sha256

import pytest

from benchmark.catalog.needs import lacks
from benchmark.core import blobs
from benchmark.episodes.snapshot import KEY, Snapshot
from benchmark.models import Task
from benchmark.runs import solving
from review.authoring import blind, desks, documents, work
from review.authoring.models import Draft
from review.authoring.proposing import REST, Proposer, weighed_on
from tests.support import make_episode

KEYFILE = ".config/glib-2.0/settings/keyfile"
START = {"list.txt": "Milk\n", "other.txt": "Keep\n"}
END = START | {"list.txt": "Milk\nBread\n"}


def home(files):
    data = {name: text.encode() for name, text in files.items()}
    fingerprints = {name: sha256(each).hexdigest() for name, each in data.items()}
    return Snapshot(fingerprints, {name: blobs.put(each, "txt") for name, each in data.items()})


def proposed(start, end, again=None):
    proposer = Proposer(home(start), home(end), home(again or end), is_site=False)
    proposer.run()
    return proposer


def test_a_time_is_left_out_and_what_is_steady_beside_it_is_kept(db):
    end, again = (END | {"run.log": f"Done\nat 10:0{n}\n", "stamp": str(n)} for n in (1, 2))
    found = proposed(START, end, again)
    assert {each.subject: each.levels[0].words for each in found.proposals} == {
        "list.txt": "has these lines, and the rest is as it was",
        "run.log": "has these lines, whatever else",
        "stamp": "exists",
        REST: "no other file is changed, removed or added",
    }
    assert found.noise == ["part of run.log", "part of stamp"]


def test_a_setting_is_proposed_and_a_windows_size_is_not(db):
    def keyfile(wrap, width):
        return {KEYFILE: f"[mousepad/view]\nword-wrap={wrap}\n\n[mousepad/state/window]\nwidth={width}\n"}

    setting, _ = proposed(keyfile("false", 640), keyfile("true", 1280)).proposals
    assert [level.shown for level in setting.levels] == ["word-wrap=true\n(gone) word-wrap=false"]
    assert not proposed(keyfile("false", 640), keyfile("false", 1280)).proposals


def test_nothing_else_changed_reads_untouched_data_by_its_values(db):
    data = {"data.json": json.dumps({"a": 1})}
    strict, loose = proposed(START | data, END | data).proposals[-1].levels
    for files, passes in (
        ({"data.json": '{ "a" : 1 }'}, [True, True]),
        ({"data.json": '{"a": 2}'}, [False, False]),
        ({"other.txt": "Lost\n"}, [False, False]),
        ({"scratch.txt": ""}, [False, True]),
    ):
        assert [weighed_on(home(END | data | files), level).passes for level in (strict, loose)] == passes


def played(draft, errand, user, files, **fields):
    task = documents.stored(draft, desks.STAGES[errand])
    episode = make_episode(
        task, desks.run_for(task.suite, errand, user), "failed", [{"kind": "done"}], **fields
    )
    episode.evidence.create(getter_hash=KEY, getter={"type": KEY}, content={"value": asdict(home(files))})
    return episode


@pytest.fixture
def draft(users):
    """As its proof leaves it."""
    task = documents.suite_of_drafts().tasks.create(key="draft-1", family="draft-1")
    draft = Draft(
        author=users.annotator, task=task, pending=False, applications=["editor"], instruction="Add bread."
    )
    draft.arranged = draft.fresh = played(draft, desks.ARRANGING, users.annotator, START)
    draft.solved = played(draft, desks.SOLVING, users.annotator, END)
    draft.proposals = [asdict(each) for each in proposed(START, END).proposals]
    draft.choices = [[True, 0], [True, 0]]
    draft.validation = documents.stored(draft).current.validations.create(status="valid")
    draft.save()
    return draft


@pytest.mark.parametrize(
    ("text", "ending", "passed", "blames_check"),
    [
        ("Milk\nBread", "done", True, True),
        ("milk\nbread\n", "done", False, True),
        ("Milk\nJam\n", "done", False, False),
        ("Milk\n", "give_up", False, False),
    ],
)
def test_a_failure_points_at_the_check_only_if_a_looser_one_passes(
    draft, users, text, ending, passed, blames_check
):
    assert blind.may_try(draft, users.other) and not blind.may_try(draft, users.annotator)
    played(draft, desks.BLIND, users.other, START | {"list.txt": text}, ending=ending)
    (attempt,) = blind.attempts(draft)
    assert (attempt.passed, attempt.blames_check) == (passed, blames_check)
    assert not blind.may_try(draft, users.other)
    draft.instruction = "Add Bread as the last line."
    assert blind.may_try(draft, users.other)


def test_a_draft_is_its_authors_and_no_task_to_solve(draft, users, client_for):
    assert lacks(draft.task.current) and solving.next_task(users.other, None) is None
    other = client_for(users.other)
    for address in (draft.get_absolute_url(), f"/drafts/{draft.pk}/download/"):
        assert other.get(address).status_code == 403
    assert other.post(f"/drafts/{draft.pk}/save/", {"instruction": "Mine."}).status_code == 403
    assert "Try to solve it" in other.get("/drafts/").text


def test_only_a_researcher_publishes_and_only_what_is_proved_and_tried(draft, users, client_for):
    address, asked = draft.get_absolute_url(), {"do": "publish", "suite": "written"}
    assert client_for(users.annotator).post(address, asked | {"untried": "on"}).status_code == 403
    researcher = client_for(users.researcher)
    assert "No colleague has passed it" in researcher.post(address, asked, follow=True).text
    played(draft, desks.BLIND, users.other, END, ending="done")
    draft.report(choices=[[True, 1], [True, 0]])
    assert "Validate the task before" in researcher.post(address, asked, follow=True).text
    draft.report(choices=draft.choices)
    researcher.post(address, asked)
    task = Task.objects.get(suite__name="written", key="add-bread")
    assert not lacks(task.current) and task.episodes.get().run.kind == "person"


def test_a_desktop_that_ended_while_no_server_ran_is_taken_in(draft, users):
    draft.report(desk=played(draft, desks.SOLVING, users.annotator, END))
    work.enqueue_waiting()
    draft.refresh_from_db()
    assert (draft.desk, draft.job, draft.pending, draft.proposals) == (None, "propose", True, [])


def test_discarding_takes_the_episodes_too(draft, users, client_for):
    client_for(users.annotator).post(draft.get_absolute_url(), {"do": "discard"})
    assert not (Draft.objects.exists() or Task.objects.filter(suite__name=documents.SUITE).exists())
