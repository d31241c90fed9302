"""What a board comes to, in plain words."""

from itertools import permutations

from django.http import QueryDict
from django.template.defaultfilters import pluralize

from benchmark.pages.templatetags.display import dollars, percent
from review.boards.board import ALONE, TITLES, Board
from review.boards.catalogue import value_in_words
from review.boards.leads import Settling
from review.boards.rows import Row
from review.statistics.intervals import Estimate
from review.statistics.power import SMALL_GAP

MAX_NAMED = 3
SWITCHES = {
    "proven": "Trusted tasks only",
    "common": "Only tasks that every row attempted",
    "row": "Only the rows that were chosen",
    "published": "Scored as published",
}


def terms(query: QueryDict) -> list[str]:
    """What a query string narrows a board to."""
    named = [
        f"{title}: {value_in_words(name, str(query[name]))}"
        for name, title in TITLES.items()
        if name in query
    ]
    return named + [words for name, words in SWITCHES.items() if name in query]


def slice_name(query: QueryDict) -> str:
    return "; ".join(terms(query)) or "All tasks"


def title(board: Board) -> str:
    return f"Leaderboard of {board.suite} ({slice_name(board.query)})"


def in_words(board: Board) -> str:
    return " ".join(filter(None, [headline(board), settling_the_lead(board), audit_verdict(board)]))


def headline(board: Board) -> str:
    if not board.ranked:
        if alone := next((row for row in board.rows if row.objections == [ALONE]), None):
            return (
                f"No ranking: no two rows were run on the same tasks with the same limits. {_scores(alone)}"
            )
        return "No row here can be ranked." if board.rows else "Nothing has been scored here yet."
    first, *rest = board.ranked
    if not rest:
        return _scores(first)
    tasks = count_of(first.figures["tasks"], "task")
    if board.rivals:
        best = max(board.ranked, key=lambda row: row.figures["rate"])
        joint = "and" if len(board.rivals) == 1 else "from"
        unsure = f"a paired test cannot separate {first.entrant.name} {joint} {_names(board.rivals)}"
        return f"No clear leader: on {tasks}, {unsure}. The best score is {_score(best)}."
    second = f"{rest[0].entrant.name} ({percent(rest[0].figures['rate'])})"
    beaten = second if len(rest) == 1 else f"{second} and of every other ranked row"
    proof = f"on {tasks}, a paired test puts it ahead of {beaten}"
    return f"{first.entrant.name} leads with {_score(first)}. The lead is real: {proof}."


def settling_the_lead(board: Board) -> str:
    if not board.rivals:
        return ""
    first, rival = board.ranked[0].entrant, board.rivals[0].entrant
    between = f" between {first.name} and {rival.name}" if len(board.rivals) > 1 else ""
    return what_would_settle(board.leads.settling(first, rival), between)


def what_would_settle(settling: Settling, between: str = "") -> str:
    if settling.tasks is None:
        return f"A result for the {count_of(settling.unscored, 'unscored episode')} could settle it{between}."
    tasks = count_of(settling.tasks, "more task")
    if not settling.tasks:
        return f"There is no gap{between}, on enough tasks to have shown one of {SMALL_GAP * 100:.0f} points."
    if settling.same_score:
        return f"There is no gap{between}. Detecting one of {SMALL_GAP * 100:.0f} points would take about {tasks}."
    repeats = f", or {settling.repeats} times as many repeats," if settling.repeats else ""
    return f"If the gap{between} holds, about {tasks}{repeats} would settle it."


def audit_verdict(board: Board) -> str:
    """Whether the ranking survives the finished audits. Empty if there are none."""
    raw = sum(not row.correction for row in board.ranked)
    if len(board.ranked) < 2 or raw == len(board.ranked):
        return ""
    caveat = f" {raw} of the {len(board.ranked)} ranked rows {pluralize(raw, 'is,are')} not audited."
    return _after_the_audit(board) + (caveat if raw else "")


def _after_the_audit(board: Board) -> str:
    pairs = [(a, b) for a, b in permutations(board.ranked, 2) if a.correction or b.correction]
    ordered = [(a, b) for a, b in pairs if board.leads.is_ahead(a.entrant, b.entrant)]
    for above, below in ordered:
        if _in_this_run(below).low > _in_this_run(above).high:
            return f"The ranking does not hold after the audit: {below.entrant.name} passes {above.entrant.name}."
    for one, other in pairs:
        if _corrected(one).low > _corrected(other).high and not board.leads.separates(
            one.entrant, other.entrant
        ):
            ahead = f"{one.entrant.name} ahead of {other.entrant.name}"
            return f"A tie does not hold after the audit, which puts {ahead}."
    for above, below in ordered:
        if _in_this_run(below).high >= _in_this_run(above).low:
            return (
                f"The audit cannot tell whether {above.entrant.name} is still ahead of {below.entrant.name}."
            )
    if any(_corrected(below).high >= _corrected(above).low for above, below in ordered):
        return "The order holds after the audit, though some corrected intervals overlap."
    return "The ranking holds after the audit." if ordered else "The audit does not break the tie."


def _corrected(row: Row) -> Estimate:
    assert row.success
    return row.correction.score if row.correction else row.success


def _in_this_run(row: Row) -> Estimate:
    """Uncertain only by the sample of reviews, so that a raw score is exact."""
    rate = row.figures["rate"]
    return row.correction.in_this_run if row.correction else Estimate(rate, rate, rate)


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{pluralize(count)}"


def _score(row: Row) -> str:
    cost = f", at {dollars(row.figures['cost'])} an episode" if row.figures["cost"] else ""
    return f"{percent(row.figures['rate'])}{cost}"


def _scores(row: Row) -> str:
    return f"{row.entrant.name} scores {_score(row)}, on {count_of(row.figures['tasks'], 'task')}."


def _names(rows: list[Row]) -> str:
    names = [row.entrant.name for row in rows]
    if len(names) > MAX_NAMED:
        names[MAX_NAMED - 1 :] = [f"{len(names) - MAX_NAMED + 1} others"]
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
