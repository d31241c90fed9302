"""The ways to filter and group episodes. Each is a parameter of the query string."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.db.models import Count, Q

from benchmark.access import Request
from benchmark.core.glossary import FAULT_WORDS
from benchmark.models import Outcome, Run, Task
from benchmark.models.episodes import EpisodeQuerySet
from benchmark.views.lists import text
from review.triage import explaining, search
from review.triage.flags import RULES
from review.triage.models import Flag

# Selects the episodes that have no value. No taxonomy or task is likely to use it as a name.
NONE = "(none)"


@dataclass(frozen=True)
class Facet:
    label: str
    lookup: str
    # What to call the episodes that have no value
    nothing: str = ""
    titles: dict[str, str] = field(default_factory=dict)

    def title(self, value: str) -> str:
        return self.nothing if value == NONE and self.nothing else self.titles.get(value, value)


FACETS = {
    "outcome": Facet("Outcome", "outcome"),
    "why": Facet("Cause", "diagnosis__cause", "No cause found"),
    "flag": Facet("Flag", "flags__name", "No flag", {name: rule.title for name, rule in RULES.items()}),
    "cause": Facet("Kind of failure", "conclusion__kind__name", "No kind given"),
    "fault": Facet("Whose fault", "conclusion__fault", "No fault given", titles=FAULT_WORDS),
    "done": Facet("Really done", "conclusion__done", "No agreed label"),
    "agent": Facet("Agent", "run__agent", "People and unnamed"),
    "tag": Facet("Tag", "task__tags", "No tag"),
    "suite": Facet("Suite", "task__suite__name"),
    "run": Facet("Run", "run"),
    "task": Facet("Task", "task"),
}


def narrow(request: Request, episodes: EpisodeQuerySet) -> EpisodeQuerySet:
    """Adds to `filtered_episodes` what it lacks, so that labelling, campaigns and exports take a triage view."""
    if text(request, "scope") == "triage":
        episodes = episodes.finished()
        # These fail on purpose.
        if not text(request, "run") and not text(request, "kind"):
            episodes = episodes.exclude(run__kind=Run.Kind.VALIDATION)
    if flag := text(request, "flag"):
        flags = Flag.objects.all() if flag == NONE else Flag.objects.filter(name=flag)
        flagged = Q(pk__in=flags.values("episode"))
        episodes = episodes.filter(~flagged if flag == NONE else flagged)
    if (why := text(request, "why")) == NONE:
        explained = explaining.with_known_cause(episodes, request.user)
        episodes = episodes.exclude(pk__in=explained.values("pk"))
    elif why:
        episodes = explaining.with_known_cause(episodes, request.user, why)
    if tag := text(request, "tag"):
        # SQLite cannot ask whether a JSON list has an item.
        tasks = Task.objects.values_list("pk", "tags")
        episodes = episodes.filter(task__in=[pk for pk, tags in tasks if tag in (tags or [NONE])])
    for name in ("cause", "fault", "done", "agent"):
        lookup, value = FACETS[name].lookup, text(request, name)
        if value == NONE:
            episodes = episodes.filter(Q(**{lookup: ""}) | Q(**{f"{lookup}__isnull": True}))
        elif value:
            episodes = episodes.filter(**{lookup: value})
    return search.matching(episodes, text(request, "text"))


@dataclass(frozen=True)
class Group:
    value: str
    title: str
    total: int
    passed: int
    failed: int
    error: int
    unscored: int


def groups(episodes: EpisodeQuerySet, names: Sequence[str]) -> dict[str, list[Group]]:
    """Of each facet, largest first. An episode with two flags or tags is in two groups."""
    counts = {name: defaultdict[str, Counter[str]](Counter) for name in names}
    # One pass over the episodes counts all the facets but flags, of which an episode has several rows.
    for together in ([name for name in names if name != "flag"], ["flag"] * ("flag" in names)):
        if not together:
            continue
        rows = episodes.order_by().values_list(*(FACETS[name].lookup for name in together), "outcome")
        for *values, outcome, count in rows.annotate(Count("pk", distinct=True)):
            for name, found in zip(together, values, strict=True):
                for value in set(found or [NONE]) if isinstance(found, list) else [found or NONE]:
                    counts[name][str(value)][outcome] += count
    return {name: _ranked(name, counts[name]) for name in names}


def _ranked(name: str, counts: dict[str, Counter[str]]) -> list[Group]:
    titles = titles_of(name, counts)
    made = [
        Group(value, titles[value], each.total(), **{outcome: each[outcome] for outcome in Outcome.values})
        for value, each in counts.items()
    ]
    return sorted(made, key=lambda group: (group.value == NONE, -group.total, group.title))


def titles_of(name: str, values: Iterable[str]) -> dict[str, str]:
    titles = {value: FACETS[name].title(value) for value in values}
    ids = [int(value) for value in titles if value.isdecimal() and len(value) < 19]
    if name == "run":
        runs = Run.objects.select_related("suite").in_bulk(ids)
        titles |= {str(pk): f"{run.name} on {run.suite}" for pk, run in runs.items()}
    elif name == "task":
        titles |= {str(pk): task.key for pk, task in Task.objects.only("key").in_bulk(ids).items()}
    return titles
