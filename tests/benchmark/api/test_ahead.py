from datetime import timedelta

import pytest
from django.utils import timezone

from benchmark.api import ahead
from benchmark.episodes import housekeeping, lifecycle
from benchmark.models import Episode, Fault, Run
from tests.benchmark.api.test_api import Caller
from tests.support import make_task


@pytest.fixture
def call(users):
    for key in "abcde":
        make_task(key)
    return Caller(users.researcher)


def prepared():
    return Episode.objects.live().filter(ahead=True).first()


def play(call, *starts, run="mine"):
    """Each is a task's id, and perhaps a seed. No sandbox starts."""
    for start in starts:
        made = call("episodes", {"task": start[0], "seed": int(start[1:] or 0), "run": run})
        ahead.prepare_next(Run.objects.get(name=run))
        call(f"episodes/{made['id']}/cancel", {})
    return made


@pytest.mark.parametrize(
    ("played", "guess"),
    [
        ("a", None),
        ("a b", "c0"),
        ("b b", "b0"),
        ("b1 b2", "b3"),
        ("c a", None),
        ("d e", None),
        ("a b a", None),
    ],
)
def test_a_desktop_is_prepared_once_the_order_is_plain(call, played, guess):
    play(call, *played.split())
    assert (prepared() and f"{prepared().task.key}{prepared().seed}") == guess


def test_an_earlier_run_shows_the_order(call):
    play(call, *"dbea", run="earlier")
    play(call, *"db")
    assert prepared().task.key == "e"


def test_a_task_that_reaches_outside_is_not_prepared(call):
    make_task("c", hosts=["example.org"])
    play(call, *"ab")
    assert not ahead._can_wait(Run.objects.get(), make_task("c", hosts=["example.org"]), 0) and not prepared()


def test_a_prepared_episode_is_nobodys_until_it_is_asked_for(call):
    last = play(call, *"ab")
    waiting = prepared()
    call(f"episodes/{waiting.pk}", status=404)
    assert len(call(f"runs/{waiting.run_id}/episodes")) == 2
    wanted = {"task": "c", "run": "mine", "key": "once"}
    assert call("episodes", wanted)["id"] == call("episodes", wanted)["id"] == waiting.pk != last["id"]
    # As housekeeping would, had it read the row a moment too early
    assert not lifecycle.discard_prepared(waiting)
    waiting.refresh_from_db()
    assert (waiting.is_live, waiting.repeat, waiting.lease.priority) == (
        True,
        0,
        waiting.lease.Priority.AGENT,
    )


def test_a_prepared_desktop_that_fails_or_is_never_asked_for_leaves_no_trace(call):
    play(call, *"ab")
    lifecycle.close_with_error(prepared(), Fault.ENVIRONMENT, "Set-up failed.")
    assert not Episode.objects.finished().exists()
    play(call, "c")
    housekeeping.sweep()
    assert prepared().task.key == "d"
    Episode.objects.listed().update(finished_at=timezone.now() - timedelta(minutes=1))
    housekeeping.sweep()
    assert not Episode.objects.filter(ahead=True).exists()


@pytest.mark.parametrize("moves_on", [False, True])
def test_a_desktop_that_changed_while_it_waited_is_not_handed_out(call, backend, moves_on):
    play(call, *"ab")
    waiting = prepared()
    assert lifecycle.start(waiting)
    if moves_on:
        lifecycle.sandbox_of(waiting).call("screen.paint_background", colour=0)
    asked = timezone.now()
    given = Episode.objects.get(pk=call("episodes", {"task": "c", "run": "mine"})["id"])
    assert (given == waiting) != moves_on
    assert moves_on or given.started_at >= asked
