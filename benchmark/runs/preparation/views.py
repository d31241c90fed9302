from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from benchmark.access import Can, Request, requires
from benchmark.models import Suite
from benchmark.runs.preparation import background
from benchmark.runs.preparation.models import Preparation
from benchmark.runs.preparation.plan import plan_for


@requires(Can.ADMINISTER)
def prepare_suite(request: Request, suite_name: str) -> HttpResponse:
    suite = get_object_or_404(Suite, name=suite_name)
    if request.method == "POST":
        if "stop" in request.POST:
            background.stop(suite)
        else:
            background.begin(suite, request.POST.get("hosts", "").replace(",", " ").split())
        return redirect("prepare_suite", suite.name)
    last = Preparation.objects.filter(suite=suite).first()
    context: dict[str, Any] = {"suite": suite, "last": last}
    # The page is read again every second while the work goes on, so it is kept cheap then.
    if last is None or last.finished_at:
        context["plan"] = plan = plan_for(list(suite.tasks.select_related("current")))
        context["for_root"] = sorted({package for kit in plan.kits for package in kit.left_to_root})
        context["left"] = sorted(last.left.items(), key=lambda each: -len(each[1])) if last else []
    return render(request, "preparation/prepare.html", context)
