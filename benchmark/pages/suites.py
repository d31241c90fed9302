"""Which tasks of a suite can run here, what the others lack, and what validation found."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from benchmark.access import Can, Request, requires
from benchmark.core.glossary import MEANINGS, without_commands
from benchmark.models import Suite, Task
from benchmark.runs.validation.near_misses import records as near_misses
from benchmark.runs.validation.standing import STATES, Standing, standings, totals
from benchmark.views.lists import choice, page_of, search, text

# Each is a total on the page, and a filter
GROUPS: dict[str, tuple[str, Callable[[Standing], bool]]] = {
    "ready": ("Can run here", lambda row: not row.needs),
    "runnable": ("Starts correctly", lambda row: row.is_runnable),
    "proven": ("Validated", lambda row: row.state == "proven"),
    "unproven": ("Can run here, but not validated", lambda row: row.state not in ("lacking", "proven")),
    "broken": ("Broken", lambda row: row.state == "broken"),
    "untried": ("Not validated yet", lambda row: row.state == "untried"),
    "lacking": ("Cannot run here", lambda row: bool(row.needs)),
}
# The suite's settings supply these.
SETTABLE = ("site", "secret", "host")
# Preparing the suite gets these.
PREPARED = ("kit", "download")
MAX_NAMED = 100


@requires(Can.BROWSE)
def suite_page(request: Request, suite_name: str) -> HttpResponse:
    suite = get_object_or_404(Suite, name=suite_name)
    everything = standings(suite)
    by_app = defaultdict(list)
    for row in everything:
        by_app[row.task.app].append(row)
    missing = _missing(everything)
    app = choice(request, "app", "Application", by_app)
    state = choice(request, "state", "State", [(name, label) for name, (label, _) in GROUPS.items()])
    need = text(request, "need")
    kinds = [(kind["name"], kind["name"].capitalize()) for kind in missing]
    is_kind = need in dict(kinds)
    lacking = choice(
        request, "need", "Needs", kinds if is_kind else [*kinds, (need, without_commands(need)[:40])]
    )
    found = set(search(request, suite.tasks.all(), "key", "instruction", "tags").values_list("pk", flat=True))
    rows = [
        row
        for row in everything
        if row.task.pk in found
        and app.chosen in ("", row.task.app)
        and (state.chosen not in GROUPS or GROUPS[state.chosen][1](row))
        and (not need or any(need in each for each in row.needs))
    ]
    misses = near_misses.misses_of(row.task.current for row in everything if row.task.current)
    context = {
        "near_misses": near_misses.totals(misses.values()),
        "weak": [
            (row.task, tried)
            for row in everything
            if (tried := misses.get(row.task.current_id or 0)) and tried.survived
        ],
        "suite": suite,
        "totals": totals(everything),
        "apps": [{"name": name, **totals(group)} for name, group in by_app.items()],
        "missing": missing,
        "findings": _findings(everything, with_causes=request.user.can(Can.RESEARCH)),
        "page": page_of(request, sorted(rows, key=lambda row: STATES.index(row.state))),
        "filters": [app, state, lacking],
    }
    return render(request, "tasks/suite.html", context)


def _missing(rows: list[Standing]) -> list[dict[str, Any]]:
    """Each kind of need, with how many tasks lack any of it, and each need of that kind."""
    needs = Counter(need for row in rows for need in row.needs)
    kinds = Counter(kind for row in rows for kind in sorted({need.kind for need in row.needs}))
    missing = []
    for kind, count in kinds.most_common():
        named = [(need.text, tasks) for need, tasks in needs.most_common() if need.kind == kind]
        missing.append(
            {
                "name": kind,
                "meaning": MEANINGS.get(kind) if kind in ("kit", "getter") else "",
                "tasks": count,
                "needs": named[:MAX_NAMED],
                "more": max(len(named) - MAX_NAMED, 0),
                "settable": kind in SETTABLE,
                "is_prepared": kind in PREPARED,
            }
        )
    return missing


def _findings(rows: list[Standing], *, with_causes: bool) -> list[tuple[str, bool, list[Task]]]:
    """What was found, whether it breaks the task, and the tasks. A cause may quote an expected value."""
    tasks = defaultdict(list)
    for row in rows:
        broken = row.state == "broken"
        cause = row.validation.reason if broken and row.validation and with_causes else ""
        if row.finding or broken:
            tasks[row.finding or cause or "It failed validation.", broken].append(row.task)
    return sorted(((*found, named) for found, named in tasks.items()), key=lambda each: not each[1])
