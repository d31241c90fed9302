from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from benchmark.access import Can, Request, requires
from benchmark.core import blobs
from benchmark.episodes.playback import step_json
from benchmark.families.repair import caches
from benchmark.families.repair.forgery import PROBES
from benchmark.families.repair.instance import instance_of, is_instance
from benchmark.families.repair.places import failing_places
from benchmark.families.repair.review import MAX_TEST_ROWS, PAIRS, SIDES, Review
from benchmark.models import Episode
from benchmark.views import lists
from benchmark.views.episodes import visible_episode
from benchmark.visual import store
from vmcontrol.errors import DeskcheckError

MAX_STEPS = 200
MAX_FILES = 50


def _reviewed(request: Request, episode_id: int) -> tuple[Episode, Review]:
    episode = visible_episode(request, episode_id)
    if not (episode.version and is_instance(episode.version.document)):
        raise Http404
    document = episode.version.document
    # After an edit to the checks, the verdict is that of a later version.
    if episode.evaluator_hash != episode.version.evaluator_hash:
        later = episode.task.versions.filter(evaluator_hash=episode.evaluator_hash).last()
        if later and is_instance(later.document):
            document = later.document
    return episode, Review(episode, instance_of(document))


@requires(Can.BROWSE)
def review_page(request: Request, episode_id: int) -> HttpResponse:
    episode, review = _reviewed(request, episode_id)
    verdict = episode.verdicts.last()
    if verdict is None:
        return redirect(episode)
    assert episode.version
    tests = review.test_rows() if review.trial and review.trial.tests else []
    listed = max(MAX_TEST_ROWS, sum(not row["ok"] for row in tests))
    generated = review.trial.scene.files if review.trial and review.trial.scene else {}
    checks = {check["name"]: check for check in verdict.checks}
    tested = checks["tests_pass"]["parts"] if "tests_pass" in checks else []
    places = failing_places(verdict.checks)
    comparison = _comparison(request, review, [place.view for place in places])
    context = {
        "episode": episode,
        "verdict": verdict,
        "instance": review.instance,
        "trial": review.trial,
        "checks": checks,
        "drawings": review.known and review.known.drawings,
        "images": episode.version.pictures(episode.spec),
        "tests": tests[:listed],
        "more_tests": max(0, len(tests) - listed),
        "generated": list(generated.items())[:MAX_FILES],
        "console": review.console(),
        "steps": [
            step_json(step, lambda blob: blobs.url(request.user, blob))
            for step in episode.steps.all()[:MAX_STEPS]
        ],
        "places": places,
        "shown": next((each for each in places if each.view == comparison.get("viewport")), None),
        "probes": next((part for part in tested if part["subject"] == PROBES), None),
        **comparison,
    }
    return render(request, "repair/review.html", context)


def _comparison(request: Request, review: Review, failing: list[str]) -> dict[str, Any]:
    names = review.views
    if not names:
        return {}
    pictures = {name: review.pictures(name) for name in names}
    # By default, the first view that fails, or else the first in which the candidate differs
    differing = [name for name, shown in pictures.items() if shown.get("candidate") != shown.get("reference")]
    first_view = next(name for name in (*failing, *differing, *names) if name in names)
    viewport = asked if (asked := lists.text(request, "viewport")) in names else first_view
    sides = review.comparable(viewport)
    pairs = {"-".join(pair): pair for pair in PAIRS if set(pair) <= set(sides)}
    if not pairs:
        return {}
    chosen = asked if (asked := lists.text(request, "pair")) in pairs else next(iter(pairs))
    first, second = pairs[chosen]
    return {
        "viewports": names,
        "viewport": viewport,
        "pictures": [(SIDES[side], blob) for side, blob in pictures[viewport].items()],
        "pairs": [(key, f"{SIDES[pair[1]]} against {pair[0]}") for key, pair in pairs.items()],
        "pair": chosen,
        "comparison_url": store.request(sides[first], sides[second]).url_for(request.user),
        "reference_title": SIDES[first],
        "candidate_title": SIDES[second],
    }


@requires(Can.RESEARCH)
def dom(request: Request, episode_id: int, viewport: str) -> HttpResponse:
    """The candidate's DOM or text layer, as plain text."""
    from benchmark.visual.page import Page

    candidate = _reviewed(request, episode_id)[1].renders(viewport).get("candidate")
    if candidate is None:
        raise Http404
    page = Page.from_bytes(blobs.read(candidate.page))
    text = page.dom or "\n".join(block.text for block in page.blocks) or "A plain picture has no text layer."
    return HttpResponse(text.encode(errors="replace"), content_type="text/plain; charset=utf-8")


@requires(Can.ADMINISTER)
def caches_page(request: Request) -> HttpResponse:
    held = caches.caches()
    if request.method == "POST":
        try:
            caches.prune([cache for cache in held if cache.name in request.POST.getlist("cache")])
        except DeskcheckError as error:
            messages.error(request, str(error))
        return redirect("repair:caches")
    rows = sorted(((cache, cache.size) for cache in held), key=lambda row: -row[1])
    unused = [cache for cache in held if cache.used_by is not None and not cache.used_by]
    context = {"rows": rows, "total": sum(size for _, size in rows), "unused": unused}
    return render(request, "repair/caches.html", context)


caches_page.change = "Deleted repair caches"  # type: ignore[attr-defined]
