from typing import Any

from django import template
from django.core.paginator import Page
from django.urls import reverse

from benchmark.exports.selection import Selection, incomplete_without
from benchmark.exports.writers import WRITERS
from benchmark.models import Episode
from benchmark.models.episodes import EpisodeQuerySet
from benchmark.views.episodes import filtered_episodes, withheld_episodes

register = template.Library()

# Past this, every format is offered with no count: finding out what each takes means reading every row.
MAX_EXAMINED = 2000


@register.inclusion_tag("exports/menu.html", takes_context=True)
def export_menu(context: dict[str, Any]) -> dict[str, Any]:
    """The formats that this user can get of the page's episode, run or list."""
    request = context["request"]
    if episode := context.get("episode"):
        episodes, query = Episode.objects.filter(pk=episode.pk), {"episode": episode.pk}
    else:
        episodes, withheld = filtered_episodes(request), withheld_episodes(request)
        query = {name: value for name, value in request.GET.items() if value and name != "page"}
        if run := context.get("run"):
            episodes, withheld, query["run"] = episodes.filter(run=run), withheld.filter(run=run), run.pk
        if hidden := withheld.count():
            return {"refusal": incomplete_without(hidden)}
    selection = Selection(episodes, request.user)
    count = 1 if episode else _count(episodes, context.get("page"))
    choices, counts = [], {}
    for name, writer in sorted(((name, WRITERS[name]) for name in WRITERS.names()), key=lambda e: e[1].order):
        if not selection.can(writer.ability) or writer.reveals_withheld(selection):
            continue
        # Many formats take the same episodes.
        if (alike := (writer.takes, writer.holds_actions)) not in counts:
            counts[alike] = count if count > MAX_EXAMINED else writer.narrowed(selection).episodes.count()
        if taken := counts[alike]:
            part = f"Only {taken:,} of {count:,}: {writer.left_out_because(selection)}" * (taken < count)
            choices.append((writer, reverse("exports:download", args=[name], query=query), part))
    return {"choices": choices, "count": None if episode else count}


def _count(episodes: EpisodeQuerySet, page: "Page[Any] | None") -> int:
    """A page that lists these episodes has counted them already."""
    if page is not None and isinstance(page.paginator.object_list, EpisodeQuerySet):
        return page.paginator.count
    return episodes.count()
