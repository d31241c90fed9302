"""The labelling page: for an item of a campaign, for an adjudication, and for any episode."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from benchmark.access import Can, Request, requires
from benchmark.models import Episode
from benchmark.views.episodes import visible_episode
from benchmark.views.lists import number
from review.workbench import labels, queue
from review.workbench.blindness import is_withheld
from review.workbench.models import Assignment, Campaign, Item
from review.workbench.views.selection import chosen_episodes
from review.workbench.views.sitting import Sitting, first_frames

LATE = "Your label is saved, but it is not a vote: the item had gone to someone else or been closed."
# Parts of the page's address that are not filters
OWN_PARAMETERS = ("step", "view", "page")


@requires(Can.SOLVE)
@never_cache
def item_page(request: Request, item_id: int) -> HttpResponse:
    assignment, sitting = _assigned(request, item_id)
    campaign = assignment.item.campaign

    def submit(content: labels.Content | None) -> str:
        if content is None:
            queue.skip(assignment)
        elif not queue.vote(assignment, content) and not assignment.vote:
            messages.warning(request, LATE)
        if following := queue.claim(campaign, request.user):
            return reverse("workbench:item", args=[following.item_id])
        messages.success(request, "Nothing is left for you in this campaign. Thank you.")
        return campaign.get_absolute_url()

    if request.method == "POST":
        if request.POST.get("action") == "draft":
            queue.renew(assignment)
        return _receive(request, sitting, submit)
    waiting = queue.available(campaign, request.user).exclude(pk=item_id)
    own = request.user.assignments.filter(item__campaign=campaign)
    previous, following = own.filter(pk__lt=assignment.pk).last(), waiting.first()
    return _page(
        request,
        sitting,
        following.episode if following else None,
        standing=f"{own.exclude(vote='').count():,} reviewed, {waiting.count():,} more waiting",
        previous=previous and reverse("workbench:item", args=[previous.item_id]),
        voted=bool(assignment.vote),
        voted_blind=bool(assignment.label and assignment.label.blind),
    )


@requires(Can.SOLVE)
def item_steps(request: Request, item_id: int) -> JsonResponse:
    return JsonResponse({"steps": _assigned(request, item_id)[1].steps(number(request, "batch"))})


def _assigned(request: Request, item_id: int) -> tuple[Assignment, Sitting]:
    assignment = get_object_or_404(request.user.assignments, item=item_id, item__episode__isnull=False)
    item = assignment.item
    assert item.episode
    # Another campaign may be keeping the same episode from them.
    blind = (item.campaign.blind and not assignment.vote) or is_withheld(item.episode, request.user)
    return assignment, Sitting(request.user, item.episode, item.campaign, item, blind)


@requires(Can.RESEARCH)
def next_disagreement(request: Request, campaign_id: int) -> HttpResponse:
    return redirect(_disagreement_url(request, get_object_or_404(Campaign, pk=campaign_id)))


@requires(Can.RESEARCH)
@never_cache
def adjudicate(request: Request, item_id: int) -> HttpResponse:
    item, sitting = _to_adjudicate(request, item_id)

    def submit(content: labels.Content | None) -> str:
        if content:
            queue.adjudicate(sitting.episode, request.user, content, item)
        return _disagreement_url(request, item.campaign, after=item_id)

    if request.method == "POST":
        return _receive(request, sitting, submit)
    waiting = _disagreements(request, item.campaign).filter(pk__gt=item_id)
    following = waiting.first()
    return _page(
        request,
        sitting,
        following.episode if following else None,
        standing=f"{waiting.count():,} more waiting",
    )


@requires(Can.RESEARCH)
def adjudicate_steps(request: Request, item_id: int) -> JsonResponse:
    return JsonResponse({"steps": _to_adjudicate(request, item_id)[1].steps(number(request, "batch"))})


def _to_adjudicate(request: Request, item_id: int) -> tuple[Item, Sitting]:
    item = get_object_or_404(Item, pk=item_id, episode__in=Episode.objects.visible_to(request.user))
    assert item.episode
    return item, Sitting(
        request.user, item.episode, item.campaign, item, item.campaign.blind, adjudicates=True
    )


def _disagreements(request: Request, campaign: Campaign) -> QuerySet[Item]:
    in_sight = campaign.items.filter(episode__in=Episode.objects.visible_to(request.user))
    return in_sight.filter(state=Item.State.SPLIT).order_by("pk")


def _disagreement_url(request: Request, campaign: Campaign, after: int = 0) -> str:
    item = _disagreements(request, campaign).filter(pk__gt=after).first()
    return reverse("workbench:adjudicate", args=[item.pk]) if item else campaign.get_absolute_url()


@requires(Can.RESEARCH)
@never_cache
def label_page(request: Request, episode_id: int) -> HttpResponse:
    """With the filters of a list in its address, it goes on through that list."""
    episode = visible_episode(request, episode_id)
    if episode.status != Episode.Status.FINISHED:
        raise Http404
    sitting = Sitting(request.user, episode, adjudicates="adjudicate" in request.GET)
    filters = request.GET.copy()
    for name in (*OWN_PARAMETERS, "adjudicate"):
        filters.pop(name, None)
    waiting = chosen_episodes(request) if filters else Episode.objects.none()
    waiting = waiting.exclude(pk=episode_id).exclude(labels__reviewer=request.user)
    following = waiting.filter(pk__lt=episode_id).first() or waiting.first()

    def submit(content: labels.Content | None) -> str:
        if content and sitting.adjudicates:
            queue.adjudicate(episode, request.user, content)
        elif content:
            with transaction.atomic():
                labels.submit(episode, request.user, content)
                labels.conclude(episode)
        if following:
            return f"{reverse('workbench:label', args=[following.pk])}?{filters.urlencode()}"
        if content:
            messages.success(request, f"Your {'adjudication' if sitting.adjudicates else 'label'} is saved.")
        return episode.get_absolute_url()

    if request.method == "POST":
        return _receive(request, sitting, submit)
    return _page(
        request, sitting, following, standing=f"{waiting.count():,} more to label" if filters else ""
    )


def _page(request: Request, sitting: Sitting, following: Episode | None, **more: Any) -> HttpResponse:
    context = sitting.context(number(request, "step", 1)) | more
    context["label"]["preload"] = first_frames(request.user, following)
    return render(request, "workbench/label.html", context)


def _receive(
    request: Request, sitting: Sitting, submit: Callable[[labels.Content | None], str]
) -> JsonResponse:
    """`submit` gets None for a skip, and returns where to go next."""
    action = request.POST.get("action")
    try:
        content = None if action == "skip" else labels.parse(request.POST.get("label", ""))
        if content and action == "draft":
            labels.save_draft(sitting.episode, sitting.user, content, adjudicates=sitting.adjudicates)
            return JsonResponse({})
        return JsonResponse({"next": submit(content)})
    except labels.LabelError as error:
        return JsonResponse({"error": str(error)})
