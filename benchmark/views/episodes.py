from collections.abc import Callable

from django.db.models import Q
from django.shortcuts import get_object_or_404

from benchmark.access import Can, Request
from benchmark.models import Episode, Outcome, Run, Suite
from benchmark.models.episodes import EpisodeQuerySet
from benchmark.scores.counting import CONDITIONS, Counting
from benchmark.views.lists import Filter, choice, number, search, text

# Other apps add filters that read the query string, so that every page that takes a selection obeys them.
NARROWERS: list[Callable[[Request, EpisodeQuerySet], EpisodeQuerySet]] = []


def visible_episode(request: Request, episode_id: int) -> Episode:
    """The one lookup of an episode that pages share."""
    episodes = Episode.objects.visible_to(request.user).listed()
    return get_object_or_404(episodes.select_related("run", "task__suite", "version", "lease"), pk=episode_id)


def filtered_episodes(request: Request) -> EpisodeQuerySet:
    """Those that the user may see and that the query string selects, newest first."""
    episodes = _whatever_the_verdict(request, Episode.objects.visible_to(request.user))
    if outcome := text(request, "outcome"):
        episodes = (
            episodes.live() if outcome == "live" else episodes.filter(Q(outcome=outcome) | Q(status=outcome))
        )
    if counting := text(request, "counting"):
        episodes = episodes.filter(CONDITIONS.get(counting, Q(pk=None)))
    for narrow in NARROWERS:
        episodes = narrow(request, episodes)
    return episodes.select_related("run", "task__suite").order_by("-pk")


def withheld_episodes(request: Request) -> EpisodeQuerySet:
    """Those that `filtered_episodes` may lack because of the user's blind reviews.

    Filters on outcomes, flags and labels are not applied: the number left would give the verdicts away.
    """
    episodes = Episode.objects.withheld_from(request.user)
    if not request.user.can(Can.SEE_ALL_EPISODES):
        episodes = episodes.filter(run__user=request.user)
    return _whatever_the_verdict(request, episodes)


def _whatever_the_verdict(request: Request, episodes: EpisodeQuerySet) -> EpisodeQuerySet:
    for name, lookup in {"suite": "task__suite__name", "kind": "run__kind", "app": "task__app"}.items():
        if value := text(request, name):
            episodes = episodes.filter(**{lookup: value})
    for name in ("run", "task"):
        if text(request, name):
            episodes = episodes.filter(**{name: number(request, name)})
    return search(request, episodes.listed(), "task__key", "instruction", "run__name")


def episode_filters(request: Request) -> list[Filter]:
    return [
        choice(request, "suite", "Suite", Suite.objects.values_list("name", flat=True)),
        choice(
            request, "outcome", "Outcome", [*Outcome.choices, ("live", "Live"), ("abandoned", "Abandoned")]
        ),
        choice(request, "kind", "Kind of run", Run.Kind.choices),
        choice(request, "counting", "Counted in scores", reversed(Counting.choices)),
    ]
