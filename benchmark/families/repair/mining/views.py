"""The pages of a mining, of one of its candidates, and of a suite's queue of drafts."""

from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from benchmark.access import Can, Request, requires
from benchmark.agents.model.endpoints import endpoints
from benchmark.core import blobs
from benchmark.families.repair.mining import chores
from benchmark.families.repair.mining.forms import RetryForm
from benchmark.families.repair.mining.funnel import STAGES, funnel
from benchmark.families.repair.models import Chore, Mining
from benchmark.models import Suite, Task
from benchmark.views import lists
from vmcontrol.errors import DeskcheckError

if TYPE_CHECKING:
    from benchmark.families.repair.mining.drafts import Draft

MAX_PICTURE = 20 * 1024 * 1024
MAX_LISTED = 200


@requires(Can.RESEARCH)
def mining_page(request: Request, mining_id: int) -> HttpResponse:
    mining = get_object_or_404(Mining, pk=mining_id)
    tasks = {task.key: task for task in mining.suite.tasks.select_related("current")}
    rows = [
        each | {"number": number, "task": tasks.get(each.get("task"))}
        for number, each in enumerate(mining.candidates, 1)
    ]
    # Those that came nearest to being drafts are the ones worth a second look.
    rows.sort(key=lambda row: -[*STAGES, None].index(row.get("stage")))
    context = {"mining": mining, "funnel": funnel(mining.candidates), "page": lists.page_of(request, rows)}
    return render(request, "repair/mining.html", context)


@requires(Can.RESEARCH)
def candidate_page(request: Request, mining_id: int, number: int) -> HttpResponse:
    mining = get_object_or_404(Mining, pk=mining_id)
    if not 0 < number <= len(mining.candidates):
        raise Http404
    row, subject = mining.candidates[number - 1], f"retry:{mining.pk}:{number}"
    can_retry = bool(mining.clone and row.get("plan") and not row.get("chat"))
    initial = RetryForm.initial_for(row.get("plan", {}), row.get("settings", mining.settings))
    form = RetryForm(request.POST or None, initial=initial)
    if can_retry and form.is_valid():
        settings = form.settings_after(mining.settings)
        chores.ask(mining.suite, subject, mining=mining.pk, key=row["key"], settings=settings)
        return redirect(request.path)
    context = {
        "mining": mining,
        "row": row,
        "task": mining.suite.tasks.filter(key=row.get("task")).select_related("current").first(),
        "diff": _text(row.get("diff", "")),
        "logs": {title: _text(blob) for title, blob in row.get("logs", {}).items()},
        "form": form if can_retry else None,
        "chore": Chore.objects.filter(subject=subject).first(),
        "doing": mining.progress.get(row.get("key"), ""),
    }
    return render(request, "repair/candidate.html", context)


candidate_page.change = "Tried a mined commit again"  # type: ignore[attr-defined]


def _text(blob: str) -> str:
    return blobs.read(blob).decode(errors="replace") if blob else ""


@requires(Can.RESEARCH)
def queue_page(request: Request, suite_name: str) -> HttpResponse:
    # It brings in the renderer, which the other pages do not need.
    from benchmark.families.repair.mining.drafts import Draft, drafts_of

    suite, rejected = get_object_or_404(Suite, name=suite_name), "rejected" in request.GET
    listed = list(drafts_of(suite, rejected=rejected).values_list("key", "instruction"))
    keys = [key for key, _ in listed]
    place = keys.index(asked) if (asked := lists.text(request, "draft")) in keys else 0
    start = max(0, place - MAX_LISTED // 2)
    context: dict[str, Any] = {
        "suite": suite,
        "rejected": rejected,
        "counts": {"waiting": drafts_of(suite).count(), "rejected": drafts_of(suite, rejected=True).count()},
        "listed": listed[start : start + MAX_LISTED],
        "endpoints": list(endpoints()),
    }
    if keys:
        draft = Draft(task := suite.tasks.get(key=keys[place]))
        context |= {
            "task": task,
            "draft": draft,
            "instance": draft.instance,
            "own_pictures": [
                blob for blob in draft.issue_pictures if all(blob != view["before"] for view in draft.views)
            ],
            "objections": draft.objections(),
            "previous": keys[place - 1] if place else "",
            "next": keys[place + 1] if place + 1 < len(keys) else "",
            "chore": Chore.objects.filter(subject=f"write:{task.pk}").first(),
            "model": request.session.get("issue_model", ""),
        }
    return render(request, "repair/drafts.html", context)


@requires(Can.RESEARCH)
@require_POST
def decide(request: Request, task_id: int) -> HttpResponse:
    """What was typed is saved first, so that a refusal loses nothing."""
    from benchmark.families.repair.mining.drafts import Draft

    task, action = get_object_or_404(Task, pk=task_id), request.POST.get("action", "approve")
    queue, shown = reverse("repair:drafts", args=[task.suite.name]), task.key
    try:
        draft = Draft(task, request.user)
        _edit(request, draft)
        if action == "approve":
            draft.approve()
            messages.success(request, f"{task.key} is approved, and can now be run.")
        elif action == "reject":
            draft.reject(request.POST.get("reason", ""))
            messages.success(request, f"{task.key} is rejected. You can put it back from the Rejected list.")
        elif action == "restore":
            draft.restore()
        elif action == "write":
            _ask_the_model(request, task)
        shown = request.POST.get("next", "") if action in ("approve", "reject") else shown
    except DeskcheckError as error:
        messages.error(
            request, f"{task.key} was not approved. {error}" if action == "approve" else str(error)
        )
    return redirect(f"{queue}?{urlencode({'draft': shown})}" if shown else queue)


decide.change = "Edited, approved or rejected a mined draft"  # type: ignore[attr-defined]


def _edit(request: Request, draft: "Draft") -> None:
    if "problem_statement" in request.POST:
        draft.write(request.POST["problem_statement"])
    try:
        if upload := request.FILES.get("upload"):
            if len(data := upload.read(MAX_PICTURE + 1)) > MAX_PICTURE:
                raise DeskcheckError(f"The picture is larger than {MAX_PICTURE >> 20} MB.")
            draft.show_file(data)
        elif view := request.POST.get("view"):
            draft.show_view(view)
    finally:
        draft.save()


def _ask_the_model(request: Request, task: Task) -> None:
    if not (model := request.POST.get("model", "").strip()[:200]):
        raise DeskcheckError("Name the model that should write the issue.")
    request.session["issue_model"] = model
    chores.ask(
        task.suite, f"write:{task.pk}", task=task.pk, endpoint=request.POST.get("endpoint", ""), model=model
    )
