"""Preparing the desktop that an agent will ask for next, while it works on the present one."""

import io
from collections.abc import Callable
from contextlib import suppress

from django.db import transaction
from django.utils import timezone
from PIL import Image, ImageChops

from benchmark.core import blobs
from benchmark.episodes import lifecycle
from benchmark.harness.ledger import change
from benchmark.models import Episode, Run, Task
from benchmark.resources.connections.provision import wanted_by
from vmcontrol.backends import BACKENDS
from vmcontrol.cluster.hosts import backend_here
from vmcontrol.errors import DeskcheckError
from vmcontrol.models import Lease

Status = Episode.Status
# A task's id and a seed
Start = tuple[int, int]
# Enough for a blinking caret
PIXELS_THAT_MAY_CHANGE = 500


def prepare_next(run: Run) -> None:
    """Only once the run's order is plain, so that an agent which picks at random wastes no desktops."""
    if not (guess := _guess(run)):
        return
    task, seed = Task.objects.select_related("current").get(pk=guess[0]), guess[1]
    # If it cannot be made, the agent is told why when it asks for the task.
    with suppress(DeskcheckError), transaction.atomic():
        Run.objects.select_for_update(no_key=True).get(pk=run.pk)
        if _can_wait(run, task, seed) and not run.episodes.live().filter(ahead=True).exists():
            lifecycle.create(
                run, task, driver=Episode.Driver.API, priority=Lease.Priority.AHEAD, seed=seed, ahead=True
            )
    lifecycle.dispatch()


def discard_unless_it_fits(run: Run, task: Task, seed: int) -> None:
    for episode in run.episodes.live().filter(ahead=True).select_related("lease"):
        if (episode.version_id, episode.seed) != (task.current_id, seed) or _has_moved_on(episode):
            lifecycle.discard_prepared(episode)


def claim(run: Run, task: Task, seed: int, *, repeat: int, source_key: str | None) -> Episode | None:
    """In a transaction. From here on it is as if the episode had been made just now."""
    episode = run.episodes.live().filter(ahead=True, version=task.current, seed=seed).first()
    now, unclaimed = timezone.now(), {"ahead": True, "status__in": Episode.LIVE}
    fields = {"repeat": repeat, "source_key": source_key, "created_at": now, "active_at": now}
    if not (episode and change(episode, unclaimed, ahead=False, **fields)):
        return None
    change(episode, {"status": Status.RUNNING}, started_at=now)
    Lease.objects.filter(pk=episode.lease_id).update(priority=Lease.Priority.AGENT)
    return episode


def _can_wait(run: Run, task: Task, seed: int) -> bool:
    """A set-up that reaches a site or an account could disturb the episode that is under way."""
    backend, _ = lifecycle.wanted(run, task)
    if task.current is None or wanted_by(task.current.spec(seed)):
        return False
    return backend in BACKENDS and backend_here(backend).is_a_jail


def _has_moved_on(episode: Episode) -> bool:
    """Where a video plays or a game runs, a desktop that has waited is not the one that a fresh start gives."""
    if episode.status != Status.RUNNING:
        return False
    try:
        now = lifecycle.sandbox_of(episode).screenshot().image()
        at_first = Image.open(io.BytesIO(blobs.read(episode.first_frame)))
    except (DeskcheckError, OSError):
        return True
    difference = ImageChops.difference(at_first, now)
    changed = difference.crop(difference.getbbox() or (0, 0, 1, 1)).convert("L")
    return sum(changed.histogram()[1:]) > PIXELS_THAT_MAY_CHANGE


def _guess(run: Run) -> Start | None:
    """By the first rule that would have foretold the latest episode from the one before it."""
    played = run.episodes.listed().filter(fork__isnull=True).order_by("-created_at")
    if len(latest := list(played.values_list("task", "seed")[:2])) < 2:
        return None
    rules: list[Callable[[int, int], Start | None]] = [
        lambda task, seed: (task, seed),
        lambda task, seed: (task, seed + 1),
        lambda task, seed: _as_in_an_earlier_run(run, task, seed),
        lambda task, seed: _as_listed(run, task, seed),
    ]
    return next((rule(*latest[0]) for rule in rules if rule(*latest[1]) == latest[0]), None)


def _as_in_an_earlier_run(run: Run, task: int, seed: int) -> Start | None:
    theirs = Episode.objects.listed().filter(run__user=run.user_id, driver=Episode.Driver.API)
    if not (same := theirs.filter(task=task, seed=seed).exclude(run=run).last()):
        return None
    later = theirs.filter(run=same.run_id, created_at__gt=same.created_at).order_by("created_at")
    return later.values_list("task", "seed").first()


def _as_listed(run: Run, task: int, seed: int) -> Start | None:
    key = Task.objects.filter(pk=task).values("key")
    later = Task.objects.filter(suite=run.suite_id, key__gt=key).exclude(current=None).order_by("key")
    following = later.values_list("pk", flat=True).first()
    return (following, seed) if following else None
