"""People's episodes: taking a task, the next one prepared ahead, and hints."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from django.contrib.auth import get_user_model
from django.db import transaction
from django.db.models import Q, prefetch_related_objects
from django.utils import timezone

from benchmark.catalog.needs import lacks
from benchmark.episodes import lifecycle
from benchmark.harness.ledger import change
from benchmark.models import SCORED, Episode, Run, Suite, Task
from benchmark.models.episodes import EpisodeQuerySet
from vmcontrol.errors import DeskcheckError
from vmcontrol.models import Lease

if TYPE_CHECKING:
    from deskcheck.accounts.models import User

UNDER_WAY = (Episode.Status.QUEUED, Episode.Status.STARTING, Episode.Status.RUNNING)
READ_AT_ONCE = 10


class AlreadySolving(DeskcheckError):
    def __init__(self, episode: Episode) -> None:
        super().__init__("You are still solving this task. Submit it or leave it before you take another.")
        self.episode = episode


def episodes_of(user: "User") -> EpisodeQuerySet:
    return Episode.objects.filter(run__kind=Run.Kind.PERSON, run__user=user)


def current_episode(user: "User") -> Episode | None:
    return episodes_of(user).listed().filter(status__in=UNDER_WAY).last()


def take(user: "User", task: Task, seed: int | None = None) -> Episode:
    """The user's episode of this task: the one under way, the one prepared ahead, or a new one."""
    if current := current_episode(user):
        if current.task_id == task.pk:
            return current
        if current.step_count or current.recorder:
            raise AlreadySolving(current)
        lifecycle.abandon(current, "Left for another task.")
    seed = _usual_seed(task) if seed is None else seed
    with one_at_a_time(user):
        # A second click may have come first.
        if (current := current_episode(user)) and current.task_id == task.pk:
            return current
        episode = _claim_prepared(user, task, seed) or _create(user, task, seed, Lease.Priority.PERSON)
        change(episode, {}, hints=_hints_so_far(user, task))
    lifecycle.dispatch()
    return episode


@contextmanager
def one_at_a_time(user: "User") -> Iterator[None]:
    """A transaction that locks the user, so that a double click makes one episode on every database."""
    with transaction.atomic():
        get_user_model().objects.select_for_update(no_key=True).get(pk=user.pk)
        yield


def _claim_prepared(user: "User", task: Task, seed: int) -> Episode | None:
    episode = (
        episodes_of(user).filter(ahead=True, version=task.current, seed=seed, status__in=UNDER_WAY).first()
    )
    if episode:
        now = timezone.now()
        change(episode, {}, ahead=False, created_at=now, active_at=now, started_at=episode.started_at and now)
        Lease.objects.filter(episode=episode).update(priority=Lease.Priority.PERSON)
    return episode


def run_of(user: "User", suite: Suite) -> Run:
    return Run.objects.get_or_create(
        source_key=f"person:{suite.pk}:{user.pk}",
        defaults={"suite": suite, "kind": Run.Kind.PERSON, "user": user, "name": user.username},
    )[0]


def _create(user: "User", task: Task, seed: int, priority: int) -> Episode:
    run = run_of(user, task.suite)
    ahead = priority == Lease.Priority.AHEAD
    return lifecycle.create(
        run, task, driver=Episode.Driver.PERSON, priority=priority, seed=seed, controller=user, ahead=ahead
    )


def _usual_seed(task: Task) -> int:
    return (task.current.document.get("reference_seed") or 0) if task.current else 0


def _hints_so_far(user: "User", task: Task) -> list[str]:
    """What was seen in an earlier try cannot be unseen."""
    of_task = Episode.objects.filter(task__suite=task.suite_id, task__family=task.family)
    earlier = of_task.filter(run__user=user)
    hints = {hint for each in earlier.values_list("hints", flat=True) for hint in each}
    # A fork starts from the page of another episode's verdict, and a take-over ends on one.
    forked = Q(run__kind=Run.Kind.PERSON, assisted=True)
    took_over = of_task.filter(assisted=True, outcome__in=SCORED, steps__actor=user.username)
    saw_verdict = earlier.filter(Q(outcome__in=SCORED) | forked).exists() or took_over.exists()
    return sorted(hints | ({"verdict"} if saw_verdict else set()))


def next_task(user: "User", suite: Suite | None) -> Task | None:
    """Of this suite; or with none, of each suite in turn, however many tasks they have."""
    if suite:
        return _next_in(user, suite)
    mine = episodes_of(user)
    prepared = set(mine.live().filter(ahead=True).values_list("task__suite", flat=True))
    turns = Counter(mine.listed().values_list("task__suite", flat=True))
    suites = sorted(Suite.objects.all(), key=lambda each: (each.pk not in prepared, turns[each.pk], each.pk))
    return next(filter(None, (_next_in(user, each) for each in suites)), None)


def _next_in(user: "User", suite: Suite) -> Task | None:
    """The one prepared ahead; else one that fewest people have done, in the application the user has met least."""
    mine = episodes_of(user).filter(task__suite=suite)
    met = Counter(mine.listed().values_list("task__app", flat=True))
    done = set(mine.listed().exclude(status=Episode.Status.ABANDONED).values_list("task__family", flat=True))
    prepared = set(mine.live().filter(ahead=True).values_list("task", flat=True))
    by_people = Episode.objects.filter(run__suite=suite, run__kind=Run.Kind.PERSON).listed()
    tries = Counter(by_people.values_list("task", flat=True))
    # Whole imported suites are ruled out here, without reading their tasks.
    candidates = suite.tasks.exclude(current=None).exclude(current__document__needs__0__isnull=False)
    tasks = [task for task in candidates if task.family not in done]
    tasks.sort(
        key=lambda task: (
            task.pk not in prepared,
            tries[task.pk],
            "verbose" in task.tags,
            met[task.app],
            task.key,
        )
    )
    # The first is usually the one, so task files are read a few at a time.
    for start in range(0, len(tasks), READ_AT_ONCE):
        prefetch_related_objects(few := tasks[start : start + READ_AT_ONCE], "current")
        if found := next((task for task in few if not lacks(task.current)), None):
            return found
    return None


def prepare_next(user: "User", suite: Suite | None) -> None:
    task = next_task(user, suite)
    for stale in episodes_of(user).live().filter(ahead=True).exclude(task=task):
        lifecycle.abandon(stale, "Another task was prepared instead.")
    with one_at_a_time(user):
        if task and not episodes_of(user).live().filter(ahead=True).exists():
            _create(user, task, _usual_seed(task), Lease.Priority.AHEAD)
    lifecycle.dispatch()


def step_by_step(episode: Episode) -> str:
    """The task's own verbose wording, or its twin's."""
    spec = episode.spec
    if spec.verbose_instruction or not spec.counterpart or "verbose" in spec.tags:
        return spec.verbose_instruction
    twin = Task.objects.filter(suite=episode.task.suite_id, key=spec.counterpart).first()
    return twin.instruction if twin else ""


def note_activity(episode: Episode) -> None:
    """Also keeps the desktop that was prepared for the same person."""
    theirs = Q(pk=episode.pk) | Q(run=episode.run_id, ahead=True)
    Episode.objects.filter(theirs, status=Episode.Status.RUNNING).update(active_at=timezone.now())
