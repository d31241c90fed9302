"""Finding the task and the run that a request names, and putting an episode in line."""

from typing import TYPE_CHECKING

from django.db import transaction

from benchmark.access import Can
from benchmark.api import ahead
from benchmark.api.catalogue import RUN_PREFIX
from benchmark.api.core import Refusal
from benchmark.api.schemas import ForkPoint, NewEpisode, Settings
from benchmark.catalog.store import find_suite
from benchmark.episodes import lifecycle
from benchmark.harness.ledger import change
from benchmark.models import Episode, Run, Task
from benchmark.runs.live import forks
from vmcontrol.errors import UnknownName
from vmcontrol.models import Lease

if TYPE_CHECKING:
    from deskcheck.accounts.models import User

MAX_LIVE = 200


def start(user: "User", wanted: NewEpisode) -> Episode:
    if wanted.fork and not wanted.task:
        source, steps = _find_source(user, wanted.fork), wanted.fork.steps
        task, wanted.seed = forks.task_as_it_was(source), source.seed
    elif wanted.task and not wanted.fork:
        source, steps, task = None, 0, _find_task(wanted.task, wanted.suite)
    else:
        raise Refusal(422, "invalid", "Give either a task or a fork.")
    if not source and (begun := Run.objects.filter(source_key=_run_key(user, task, wanted)).first()):
        # Not in the transaction, since it looks at a desktop and may stop one.
        ahead.discard_unless_it_fits(begun, task, wanted.seed)
    with transaction.atomic():
        run = _find_run(user, task, wanted)
        # Locked, so that a repeated request finds the episode of the first on every database.
        Run.objects.select_for_update(no_key=True).get(pk=run.pk)
        if wanted.key and (known := run.episodes.filter(source_key=wanted.key).first()):
            if (known.task_id, known.seed) != (task.pk, wanted.seed):
                raise Refusal(409, "conflict", "That key has already started another task or seed.")
            return known
        under_way = Episode.objects.listed().live().filter(run__user=user, driver=Episode.Driver.API)
        if under_way.count() >= MAX_LIVE:
            raise Refusal(429, "too_many", f"You have {MAX_LIVE} episodes under way. Finish or cancel one.")
        if wanted.could_read_answers:
            Run.objects.filter(pk=run.pk).update(could_read_answers=True)
        earlier = run.episodes.listed().filter(task=task, seed=wanted.seed, fork__isnull=True)
        repeat = earlier.exclude(status=Episode.Status.ABANDONED).count()
        prepared = not source and ahead.claim(run, task, wanted.seed, repeat=repeat, source_key=wanted.key)
        episode = prepared or lifecycle.create(
            run,
            task,
            driver=Episode.Driver.API,
            priority=Lease.Priority.AGENT,
            seed=wanted.seed,
            repeat=repeat,
            source_key=wanted.key,
        )
        if source:
            forks.require_steps_left(steps, run.settings)
            forks.mark(episode, source, steps)
            change(episode, {}, driver=Episode.Driver.RUNNER)
    lifecycle.dispatch()
    if source:
        forks.look_after()
    return episode


def _find_source(user: "User", wanted: ForkPoint) -> Episode:
    """The screen after another's steps shows how a task is solved, which is for researchers alone."""
    episodes = Episode.objects.visible_to(user).listed()
    if not user.can(Can.RESEARCH):
        episodes = episodes.filter(run__user=user)
    if (source := episodes.filter(pk=wanted.episode).first()) is None:
        raise Refusal(404, "not_found", f"There is no episode {wanted.episode} that you may fork.")
    forks.check(source, wanted.steps)
    return source


def _find_task(key: str, suite: str | None) -> Task:
    tasks = Task.objects.exclude(current=None).select_related("suite", "current")
    if suite:
        tasks = tasks.filter(suite=find_suite(suite))
    found = list(tasks.filter(key=key))
    if not found:
        raise UnknownName("task", key, tasks.values_list("key", flat=True))
    if len(found) > 1:
        names = ", ".join(task.suite.name for task in found)
        raise Refusal(422, "invalid", f"Several suites have a task {key}. Name one of them: {names}.")
    return found[0]


def _run_key(user: "User", task: Task, wanted: NewEpisode) -> str:
    return f"{RUN_PREFIX}{task.suite_id}:{user.pk}:{wanted.run}"


def _find_run(user: "User", task: Task, wanted: NewEpisode) -> Run:
    settings = (wanted.settings or Settings()).model_dump(mode="json")
    labels = {"name": wanted.run, "agent": wanted.run, "kind": Run.Kind.AGENT}
    run, _ = Run.objects.get_or_create(
        source_key=_run_key(user, task, wanted),
        defaults={"suite": task.suite, "user": user, "settings": settings, **labels},
    )
    for name, value in settings.items() if wanted.settings else ():
        if run.settings.get(name, value) != value:
            was = f"The run {run.name} has {name} = {run.settings[name]}, not {value}."
            raise Refusal(409, "conflict", f"{was} Give a run with other settings another name.")
    return run
