"""Suites, tasks and the results of one's own runs."""

from typing import Annotated

from django.db import transaction
from django.db.models import Q, QuerySet
from ninja import Router
from pydantic import Field

from benchmark.access import Can, Request
from benchmark.api.core import Refusal, require
from benchmark.api.schemas import EpisodeOut, NewTask, RunOut, SuiteOut, TaskOut, TaskPage
from benchmark.catalog.store import find_suite, store_task
from benchmark.catalog.vetting import vet
from benchmark.core.privacy import count_of_visible
from benchmark.models import Run, Suite, Task
from benchmark.scores.counting import READ_ANSWERS
from benchmark.scores.tallies import Tally, tallies_of_runs
from benchmark.taskfile.files import named_files
from benchmark.taskfile.spec import TaskError, resolve_spec

router = Router()
RUN_PREFIX = "api:"
Limit = Annotated[int, Field(ge=1, le=1000)]
Offset = Annotated[int, Field(ge=0, le=2**31)]


@router.get("/suites", response=list[SuiteOut], tags=["Tasks"])
def list_suites(request: Request) -> list[SuiteOut]:
    suites = Suite.objects.annotate(size=count_of_visible("tasks", Task)).order_by("name")
    return [SuiteOut(name=suite.name, description=suite.description, tasks=suite.size) for suite in suites]


@router.get("/tasks", response=TaskPage, tags=["Tasks"])
def list_tasks(
    request: Request, suite: str = "", search: str = "", limit: Limit = 100, offset: Offset = 0
) -> TaskPage:
    tasks = Task.objects.select_related("suite", "current").order_by("suite__name", "key")
    if suite:
        tasks = tasks.filter(suite=find_suite(suite))
    if search := search[:300]:
        tasks = tasks.filter(Q(key__icontains=search) | Q(instruction__icontains=search))
    return TaskPage(total=tasks.count(), tasks=[TaskOut.of(task) for task in tasks[offset : offset + limit]])


@router.post("/tasks", response=TaskOut, tags=["Tasks"])
def add_task(request: Request, body: NewTask) -> TaskOut:
    """Needs a researcher's token. A task that is already stored is never changed."""
    require(request, Can.RESEARCH, "add a task. Ask a researcher to import it")
    key = resolve_spec(body.task).id
    if files := sorted(set().union(*named_files(body.task))):
        raise TaskError(f"The task {key} names the file {files[0]}. Add both with `deskcheck import`.")
    with transaction.atomic():
        suite = Suite.objects.filter(name__iexact=body.suite).first() or Suite.objects.create(name=body.suite)
        known = suite.tasks.filter(key=key).first()
        if known and known.current and known.current.document != body.task:
            raise Refusal(409, "conflict", f"The suite {suite.name} already has another task named {key}.")
        vet(body.task)
        version, _ = store_task(suite, body.task, {}, author=request.user, note="Added through the API")
    return TaskOut.of(version.task)


@router.get("/runs", response=list[RunOut], tags=["Results"])
def list_runs(request: Request, limit: Limit = 100, offset: Offset = 0) -> list[RunOut]:
    """Those that you made through the API, newest first."""
    runs = list(own_runs(request).order_by("-pk")[offset : offset + limit])
    tallies = tallies_of_runs(runs, request.user)
    return [_summary(run, tallies[run.pk]) for run in runs]


@router.get("/runs/{int:run_id}/episodes", response=list[EpisodeOut], tags=["Results"])
def list_episodes(request: Request, run_id: int, limit: Limit = 100, offset: Offset = 0) -> list[EpisodeOut]:
    if (run := own_runs(request).filter(pk=run_id).first()) is None:
        raise Refusal(404, "not_found", f"You have no run {run_id}.")
    if count := run.episodes.withheld_from(request.user).count():
        raise Refusal(403, "withheld", f"{count} of this run's episodes wait for your blind review.")
    episodes = run.episodes.listed().select_related("task").order_by("pk")
    return [EpisodeOut.of(episode) for episode in episodes[offset : offset + limit]]


def own_runs(request: Request) -> QuerySet[Run]:
    """Whatever its user's role, a token reads no other: they would show how a task is solved."""
    return Run.objects.filter(user=request.user, source_key__startswith=RUN_PREFIX).select_related("suite")


def _summary(run: Run, tally: Tally) -> RunOut:
    return RunOut(
        id=run.pk,
        name=run.name,
        suite=run.suite.name,
        settings=run.settings,
        outcomes=tally.counted.by_outcome,
        success=tally.counted.rate,
        published_success=tally.published_rate,
        not_ranked_because=READ_ANSWERS if run.could_read_answers else "",
        left_out={reason.value: group.total for reason, group in tally.left_out.items()},
        withheld=tally.withheld,
    )
