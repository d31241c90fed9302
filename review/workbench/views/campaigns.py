from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from benchmark.access import Can, Request, requires
from benchmark.catalog.needs import lacks
from benchmark.core.glossary import TRUST_WORDS, choices
from benchmark.models import Episode, Outcome, Run, Suite, Task
from benchmark.runs import solving
from benchmark.taskfile.spec import TaskError
from benchmark.trash.views import ask_and_delete
from benchmark.views.lists import Filter, choice, page_of, search, text
from review.workbench import campaigns, progress, queue
from review.workbench.blindness import awaited_items, withheld_from
from review.workbench.eligibility import REFERENCE
from review.workbench.forms import CampaignForm
from review.workbench.models import Campaign, Dispute, Item
from review.workbench.validity import STATUSES, suite_validity
from review.workbench.views.selection import offered_episodes
from vmcontrol.errors import DeskcheckError

OWN_DISPUTES = 20


@requires(Can.SOLVE)
def home(request: Request) -> HttpResponse:
    user = request.user
    status = choice(request, "status", "Status", [("open", "Open"), ("closed", "Closed")])
    kind = choice(request, "kind", "Kind", Campaign.Kind.choices)
    listed = search(request, _readable(request), "name").order_by("closed", "-pk")
    if status.chosen:
        listed = listed.filter(closed=status.chosen == "closed")
    if kind.chosen:
        listed = listed.filter(kind=kind.chosen)
    page = page_of(request, listed)
    context = {
        "page": page,
        "rows": [
            {"campaign": each, "progress": progress.progress(each), "waiting": _waiting(each, request)}
            for each in page
        ],
        "filters": [status, kind],
        "suites": Suite.objects.all(),
        "own_disputes": _own_disputes(request),
        "open_disputes": Dispute.objects.filter(
            status=Dispute.Status.OPEN, episode__in=Episode.objects.visible_to(user)
        ).count(),
    }
    return render(request, "workbench/home.html", context)


def _own_disputes(request: Request) -> list[tuple[Dispute, str]]:
    """Their newest, each with the address at which they can see its episode."""
    user = request.user
    theirs = Dispute.objects.filter(raised_by=user).exclude(
        episode__in=Episode.objects.filter(withheld_from(user))
    )
    found = list(theirs.select_related("episode__task", "decided_by").order_by("-created_at")[:OWN_DISPUTES])
    episodes = [each.episode_id for each in found]
    given = user.assignments.filter(item__episode__in=episodes).values_list("item__episode", "item")
    addresses = {episode: reverse("workbench:item", args=[item]) for episode, item in given}
    addresses |= {
        each.pk: each.get_absolute_url() for each in Episode.objects.visible_to(user).filter(pk__in=episodes)
    }
    return [(each, addresses.get(each.episode_id, "")) for each in found]


def _readable(request: Request) -> QuerySet[Campaign]:
    if request.user.can(Can.RESEARCH):
        return Campaign.objects.all()
    return Campaign.objects.filter(Q(pk__in=request.user.campaigns.all()) | Q(open_to_all=True, closed=False))


def _waiting(campaign: Campaign, request: Request) -> int:
    may_work = queue.campaigns_of(request.user).filter(pk=campaign.pk).exists()
    return queue.available(campaign, request.user).count() if may_work else 0


@requires(Can.RESEARCH)
def new_campaign(request: Request) -> HttpResponse:
    to_solve = text(request, "of") == "tasks"
    chosen, filters = _tasks(request) if to_solve else _episodes(request)
    form = CampaignForm(request.POST or None, solving=to_solve, initial={"open_to_all": False})
    if form.is_valid():
        make: Any = campaigns.solve_campaign if to_solve else campaigns.review_campaign
        settings = dict(form.cleaned_data)
        try:
            return redirect(make(settings.pop("name"), request.user, chosen, **settings))
        except DeskcheckError as error:
            form.add_error(None, str(error))
    shown = {"q", "page", *(each.name for each in filters)}
    context: dict[str, Any] = {
        "form": form,
        "to_solve": to_solve,
        "filters": filters,
        "carried": [(name, value) for name, value in request.GET.items() if name not in shown],
        "page": page_of(request, chosen),
    }
    if not to_solve:
        context["empty"] = offered_episodes(request).exclude(campaigns.SHOWS_WORK).count()
        context["references"] = chosen.filter(run__in=Run.objects.filter(REFERENCE)).count()
    return render(request, "workbench/new_campaign.html", context)


def _suite_filter(request: Request) -> Filter:
    return choice(request, "suite", "Suite", Suite.objects.values_list("name", flat=True))


def _episodes(request: Request) -> tuple[Any, list[Filter]]:
    runs = Run.objects.exclude(kind=Run.Kind.VALIDATION).select_related("suite").order_by("-pk")
    return offered_episodes(request).filter(campaigns.SHOWS_WORK), [
        _suite_filter(request),
        choice(request, "run", "Run", [(run.pk, f"{run.name} on {run.suite}") for run in runs]),
        choice(request, "outcome", "Outcome", Outcome.choices),
    ]


def _tasks(request: Request) -> tuple[Any, list[Filter]]:
    suite, validity = (
        _suite_filter(request),
        choice(request, "validity", "Trust", choices(STATUSES, TRUST_WORDS)),
    )
    suites = Suite.objects.filter(name=suite.chosen) if suite.chosen else Suite.objects.all()
    found = search(request, Task.objects.filter(suite__in=suites), "key", "instruction", "tags")
    tasks = [
        task for task in found.select_related("current").order_by("suite", "key") if not lacks(task.current)
    ]
    if validity.chosen:
        records = {pk: record for each in suites for pk, record in suite_validity(each, request.user).items()}
        tasks = [task for task in tasks if records[task.pk].status == validity.chosen]
    return tasks, [suite, validity]


@requires(Can.SOLVE)
def campaign_page(request: Request, campaign_id: int) -> HttpResponse:
    campaign, user = get_object_or_404(_readable(request), pk=campaign_id), request.user
    own = user.assignments.filter(item__campaign=campaign).select_related("item__task")
    context = {
        "campaign": campaign,
        "progress": progress.progress(campaign),
        "waiting": _waiting(campaign, request),
        "skipped": queue.skipped_but_free(campaign, user).exclude(episode=None),
        "held": own.filter(pk__in=queue.leased()).first(),
    }
    if not user.can(Can.RESEARCH):
        context["page"] = page_of(request, own.exclude(vote="").order_by("-pk"))
        return render(request, "workbench/campaign.html", context)
    in_sight = campaign.items.filter(Q(episode=None) | Q(episode__in=Episode.objects.visible_to(user)))
    in_sight = in_sight.exclude(
        episode=None, task__in=awaited_items(user).filter(episode=None).values("task")
    )
    state = choice(request, "state", "State", Item.State.choices)
    items = search(
        request,
        in_sight.filter(state=state.chosen) if state.chosen else in_sight,
        "task__key",
        "task__instruction",
    )
    items = items.select_related("task", "episode__run")
    context |= {
        "page": page_of(request, items.prefetch_related("assignments__user", "assignments__label__kind")),
        "filters": [state],
        "hidden": campaign.items.count() - in_sight.count(),
        "stranded": progress.stranded(campaign),
        "people": progress.people(campaign),
        "agreement": progress.agreement(in_sight),
    }
    return render(request, "workbench/campaign.html", context)


@requires(Can.RESEARCH)
def campaign_settings(request: Request, campaign_id: int) -> HttpResponse:
    campaign = get_object_or_404(Campaign, pk=campaign_id)
    form = CampaignForm(request.POST or None, instance=campaign, solving=campaign.kind == Campaign.Kind.SOLVE)
    if form.is_valid():
        with transaction.atomic():
            campaign.members.set(form.cleaned_data["members"])
            campaigns.change(campaign)
        return redirect(campaign)
    return render(request, "workbench/campaign_settings.html", {"campaign": campaign, "form": form})


@requires(Can.RESEARCH)
@require_POST
def close(request: Request, campaign_id: int) -> HttpResponse:
    campaign = get_object_or_404(Campaign, pk=campaign_id)
    campaign.closed = "reopen" not in request.POST
    campaigns.change(campaign)
    return redirect(campaign)


@requires(Can.RESEARCH)
def delete(request: Request, campaign_id: int) -> HttpResponse:
    stays = "Its votes go with it, but the episodes and their labels stay."
    return ask_and_delete(request, get_object_or_404(Campaign, pk=campaign_id), stays)


@requires(Can.SOLVE)
@require_POST
def take_next(request: Request, campaign_id: int) -> HttpResponse:
    campaign = get_object_or_404(_readable(request), pk=campaign_id)
    if "skip" in request.POST:
        for held in queue.leased().filter(item__campaign=campaign, user=request.user):
            queue.skip(held)
        return redirect(campaign)
    assignment = queue.claim(campaign, request.user)
    if assignment is None:
        messages.success(request, "Nothing is left for you in this campaign.")
        return redirect(campaign)
    if assignment.item.episode_id:
        return redirect("workbench:item", assignment.item_id)
    try:
        return redirect("live", solving.take(request.user, assignment.item.task).pk)
    except solving.AlreadySolving as busy:
        messages.warning(request, str(busy))
        return redirect("live", busy.episode.pk)
    except TaskError as error:
        messages.error(request, str(error))
        return redirect(campaign)
