"""Which tasks of a suite are proven, and proving the others."""

from collections import Counter

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from benchmark.access import Can, Request, requires
from benchmark.catalog.needs import lacks
from benchmark.core.glossary import TRUST_WORDS, choices
from benchmark.models import Suite, Task
from benchmark.views.lists import choice, page_of, search
from review.workbench import proving
from review.workbench.models import Proof
from review.workbench.validity import STATUSES, suite_validity

WORST_FIRST = ("broken", "flaky", "unproven", "proven")


@requires(Can.BROWSE)
def suite_page(request: Request, suite_name: str) -> HttpResponse:
    suite = get_object_or_404(Suite, name=suite_name)
    records = suite_validity(suite, request.user)
    statuses = {task: record.status for task, record in records.items()}
    status = choice(request, "validity", "Trust", choices(STATUSES, TRUST_WORDS))
    tasks = search(request, suite.tasks.order_by("key"), "key", "instruction", "tags")
    chosen = [task for task in tasks if status.chosen in ("", statuses[task.pk])]
    page = page_of(request, sorted(chosen, key=lambda task: WORST_FIRST.index(statuses[task.pk])))
    counts = Counter(statuses.values())
    proofs = {proof.task_id: proof for proof in Proof.objects.filter(task__suite=suite)}
    context = {
        "suite": suite,
        "counts": [(name, counts[name]) for name in STATUSES],
        "page": page,
        "rows": [(task, records[task.pk], proofs.get(task.pk)) for task in page],
        "filters": [status],
        "proving": sum(proof.pending for proof in proofs.values()),
    }
    return render(request, "workbench/suite.html", context)


@requires(Can.RESEARCH)
@require_POST
def prove_suite(request: Request, suite_name: str) -> HttpResponse:
    suite = get_object_or_404(Suite, name=suite_name)
    if "stop" in request.POST:
        Proof.objects.filter(task__suite=suite, pending=True, claimed_by="").delete()
        return redirect("workbench:suite", suite.name)
    records = suite_validity(suite)
    tasks = suite.tasks.select_related("current").order_by("key")
    untried = [task for task in tasks if records[task.pk].needs_trials and not lacks(task.current)]
    proving.request_proofs(untried)
    if not untried:
        messages.success(request, "Every task that can run here has already been through validation.")
    return redirect("workbench:suite", suite.name)


@requires(Can.RESEARCH)
@require_POST
def prove_task(request: Request, task_id: int) -> HttpResponse:
    task = get_object_or_404(Task, pk=task_id, current__isnull=False)
    proving.request_proofs([task])
    return redirect(task)
