from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from benchmark.access import Can, Request, requires
from benchmark.models import Suite
from benchmark.resources.connections import provision
from benchmark.resources.connections.models import Setting
from benchmark.resources.connections.overview import Entry, entries_of
from vmcontrol.errors import DeskcheckError


@requires(Can.RESEARCH)
def suite_settings(request: Request, suite_name: str) -> HttpResponse:
    suite = get_object_or_404(Suite, name=suite_name)
    if request.method == "POST":
        try:
            messages.success(request, _change(request, suite))
        except DeskcheckError as error:
            messages.error(request, str(error))
        return redirect("suite_settings", suite.name)
    entries = entries_of(suite)
    by_kind = {f"{kind}s": [each for each in entries if each.kind == kind] for kind in Setting.Kind.values}
    # Every site may have an image, though none must.
    images = {each.name: each for each in by_kind["images"]}
    images |= {
        site.name: Entry("image", site.name, site.tasks)
        for site in by_kind["sites"]
        if site.name not in images
    }
    by_kind["images"] = [images[name] for name in sorted(images)]
    return render(request, "connections/settings.html", {"suite": suite, **by_kind})


def _change(request: Request, suite: Suite) -> str:
    kind, name, value = (request.POST.get(field, "") for field in ("kind", "name", "value"))
    if kind not in Setting.Kind.values:
        raise DeskcheckError("A setting is a site, an image, a secret or a host.")
    if "remove" in request.POST:
        provision.remove(suite.pk, kind, name)
        return f"Removed the {kind} {name}."
    setting = provision.store(suite.pk, kind, name, value)
    return f"Saved the {kind} {setting.name}."
