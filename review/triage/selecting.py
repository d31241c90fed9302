"""The episodes that a command or an API call names."""

from django.db.models import Q, QuerySet

from benchmark.models import Episode, Run, Suite
from benchmark.models.episodes import EpisodeQuerySet
from vmcontrol.errors import DeskcheckError


def episodes_of(suite: Suite | None, run: str | None = None) -> EpisodeQuerySet:
    """Validation trials fail on purpose, so they are left out unless `run` names them."""
    episodes = Episode.objects.finished().listed()
    runs = suite.runs.all() if suite else Run.objects.all()
    if run:
        return episodes.filter(run=find_run(runs.only("name"), run))
    return episodes.filter(run__in=runs.filter(~Q(kind=Run.Kind.VALIDATION)))


def find_run(runs: QuerySet[Run], asked: str) -> Run:
    runs = runs.order_by("pk")
    found = [run for run in runs if str(run.pk) == asked] or [run for run in runs if run.name == asked]
    if len(found) == 1:
        return found[0]
    listed = ", ".join(f"{run.pk} ({run.name})" for run in (found or list(runs))[:20]) or "none"
    problem = f"Several runs are named '{asked}'" if found else f"There is no run '{asked}'"
    raise DeskcheckError(f"{problem}. Give one of these numbers: {listed}.")
