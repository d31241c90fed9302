import json

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.crypto import constant_time_compare

from benchmark.access import Can, Request, requires
from benchmark.core import blobs
from benchmark.core.glossary import without_commands
from benchmark.views import lists
from benchmark.views.episodes import visible_episode
from benchmark.visual import store
from benchmark.visual.forms import UploadForm
from benchmark.visual.frames import EpisodeFrames
from benchmark.visual.metrics.names import METRICS
from benchmark.visual.models import StoredComparison, Upload

LISTED_METRICS = ("clip", "block_match", "text", "position", "color", "ssim")


@requires(Can.RESEARCH)
def upload(request: Request) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        reference, candidate = (
            store.stored_source(form.cleaned_data[side]) for side in ("reference", "candidate")
        )
        stored = store.request(reference, candidate, form.options())
        if stored.status == StoredComparison.Status.ERROR:
            store.request_again(stored)
        return redirect(Upload.objects.get_or_create(comparison=stored, user=request.user)[0])

    uploads = Upload.objects.select_related("comparison", "user").order_by("-pk")
    uploads = lists.search(
        request, uploads, "comparison__reference__name", "comparison__candidate__name", "user__username"
    )
    status = lists.choice(request, "status", "Status", StoredComparison.Status.values)
    if status.chosen:
        uploads = uploads.filter(comparison__status=status.chosen)
    context = {
        "form": form,
        "page": lists.page_of(request, uploads),
        "filters": [status],
        "columns": [METRICS[name] for name in LISTED_METRICS],
    }
    return render(request, "visual/upload.html", context, status=400 if form.errors else 200)


@requires(Can.SEE_ALL_EPISODES)
def uploaded(request: Request, upload_id: int) -> HttpResponse:
    found = get_object_or_404(Upload, pk=upload_id)
    context = {"upload": found, "comparison_url": found.comparison.url_for(request.user)}
    return render(request, "visual/uploaded.html", context)


@requires(Can.BROWSE)
def comparison(request: Request, comparison_id: int) -> JsonResponse:
    """What the comparison view shows. A POST scores the pair again."""
    stored = get_object_or_404(StoredComparison, pk=comparison_id)
    _check_key(request, stored.key_for(request.user))
    may_repeat = request.user.can(Can.RESEARCH)
    if request.method == "POST":
        if not may_repeat:
            raise PermissionDenied
        store.request_again(stored)
        stored.refresh_from_db()
    state = {
        "status": stored.status,
        "pending": stored.is_pending,
        "error": without_commands(stored.error),
        "may_repeat": may_repeat,
    }
    if stored.status != StoredComparison.Status.DONE:
        return JsonResponse(state)
    shown = {
        "metrics": [{"name": name, **metric._asdict()} for name, metric in METRICS.items()],
        "report": json.loads(blobs.read(stored.results["report"])),
        "pictures": {
            name: blobs.url(request.user, stored.results[name]) for name in ("reference", "candidate", "heat")
        },
    }
    return JsonResponse(state | shown)


@requires(Can.BROWSE)
def episode_scores(request: Request, episode_id: int) -> JsonResponse:
    """A POST asks for the scores, those of `?step=` first. The key shows that the user was given this reference."""
    episode, reference = visible_episode(request, episode_id), lists.text(request, "reference")
    _check_key(request, blobs.key(request.user, reference))
    frames = EpisodeFrames(episode, reference)
    if request.method == "POST":
        frames.request(lists.number(request, "step"))
    return JsonResponse({"steps": frames.scores(request.user)})


def _check_key(request: Request, expected: str) -> None:
    if not constant_time_compare(request.GET.get("key", ""), expected):
        raise PermissionDenied
