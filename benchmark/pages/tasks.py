import json

from django.db.models import OuterRef, Subquery
from django.http import FileResponse, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render

from benchmark.access import Can, Request, requires
from benchmark.catalog.download import task_download
from benchmark.catalog.needs import lacks, needs_of
from benchmark.catalog.vetting import vet_spec
from benchmark.core.glossary import VALIDATION_WORDS, choices
from benchmark.models import Episode, Suite, Task, Validation
from benchmark.runs.validation.solutions import Solutions
from benchmark.runs.validation.standing import finding
from benchmark.scores.tallies import tallies
from benchmark.taskfile.spec import TaskError, TaskSpec, published_schema
from benchmark.views.lists import choice, page_of, search
from vmcontrol.actions.describe import describe


@requires(Can.BROWSE)
def task_list(request: Request) -> HttpResponse:
    newest = Validation.objects.filter(version=OuterRef("current")).order_by("-pk")
    tasks = Task.objects.select_related("suite", "current").annotate(
        validity=Subquery(newest.values("status")[:1])
    )
    suite = choice(request, "suite", "Suite", Suite.objects.values_list("name", flat=True))
    if suite.chosen:
        tasks = tasks.filter(suite__name=suite.chosen)
    app = choice(
        request, "app", "Application", tasks.order_by("app").values_list("app", flat=True).distinct()
    )
    validity = choice(request, "validity", "Validation", choices(Validation.Status.values, VALIDATION_WORDS))
    runs_here = choice(request, "runs", "Can run here", [("yes", "Can run here"), ("no", "Cannot run here")])
    chosen = {each.name: each.chosen for each in (app, validity) if each.chosen}
    tasks = search(request, tasks.filter(**chosen), "key", "instruction", "tags").order_by(
        "suite_id", "app", "key"
    )
    if runs_here.chosen:
        needs = needs_of(tasks)
        page = page_of(
            request, [task for task in tasks if bool(needs[task.pk]) == (runs_here.chosen == "no")]
        )
    else:
        page = page_of(request, tasks)
        needs = needs_of(page)
    episodes = Episode.objects.filter(task__in=list(page))
    if not request.user.can(Can.SEE_ALL_EPISODES):
        episodes = episodes.filter(run__user=request.user)
    results = tallies(episodes, "task", request.user)
    context = {
        "page": page,
        "rows": [
            {"task": task, "lacks": [need.text for need in needs[task.pk]], "tally": results[task.pk]}
            for task in page
        ],
        "suite": suite.chosen if suite.chosen in dict(suite.options) else "",
        "filters": [suite, app, validity, runs_here],
    }
    return render(request, "tasks/list.html", context)


@requires(Can.BROWSE)
def task_page(request: Request, task_id: int) -> HttpResponse:
    task = get_object_or_404(Task.objects.select_related("suite", "current"), pk=task_id)
    episodes = Episode.objects.visible_to(request.user).listed().filter(task=task)
    context = {
        "task": task,
        "lacks": lacks(task.current),
        "page": page_of(request, episodes.select_related("run", "task__suite").order_by("-pk")),
        "finding": finding(task, Solutions()),
        "twins": task.suite.tasks.filter(family=task.family).exclude(pk=task.pk),
    }
    if version := task.current:
        spec = version.spec()
        context |= {
            "spec": spec,
            "images": version.pictures(spec),
            "validation": version.validations.last(),
            "versions": task.versions.select_related("author").order_by("-number"),
        }
        if request.user.can(Can.RESEARCH):
            context["private"] = {
                **_vetted(spec),
                "checks": spec.evaluator.calls() if spec.evaluator else [],
                "reference": [describe(step) for step in spec.reference],
                "render": task.renders.filter(environment_hash=version.environment_hash)
                .order_by("seed")
                .first(),
                "document": json.dumps(version.document, indent=2, ensure_ascii=False),
            }
    return render(request, "tasks/task.html", context)


@requires(Can.RESEARCH)
def download(request: Request, task_id: int) -> FileResponse:
    task = get_object_or_404(Task, pk=task_id, current__isnull=False)
    assert task.current
    return task_download(task.current.document, task.current.files)


def _vetted(spec: TaskSpec) -> dict[str, object]:
    try:
        return {"ignored": vet_spec(spec)}
    except TaskError as mistake:
        return {"mistake": str(mistake)}


@requires(Can.BROWSE)
def task_schema(request: Request) -> JsonResponse:
    return JsonResponse(published_schema(), json_dumps_params={"indent": 2})
