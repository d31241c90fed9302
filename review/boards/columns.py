"""The columns of a board that have something to show, for the page and every export alike."""

from collections.abc import Callable
from typing import Any, NamedTuple

from benchmark.pages.templatetags.display import MISSING, dollars, duration, percent
from review.boards.board import TITLES, Board
from review.boards.entrants import SETTINGS
from review.boards.rows import Row

PARTIAL_MEAN = "Where that is not all of them, brackets say how many"


class Column(NamedTuple):
    title: str
    meaning: str
    text: Callable[[dict[str, Any]], str]
    # For a count, the part of a query string that opens those episodes
    opens: str = ""


def span(low: float | None, high: float | None) -> str:
    return MISSING if low is None else f"{percent(low)[:-1]}–{percent(high)}"


def _errors(row: dict[str, Any]) -> str:
    kinds = (
        ("other_errors", "not caused by the agent"),
        ("agent_errors", "caused by the agent"),
        ("unscored", "unscored"),
    )
    return ", ".join(f"{row[name]:,} {words}" for name, words in kinds if row[name]) or MISSING


def _cases(row: dict[str, Any]) -> str:
    worst = row["passed"] / row["total"]
    return span(worst, row["best_case"]) if row["best_case"] > worst else MISSING


def _audited(row: dict[str, Any]) -> str:
    score = row["audited"]
    return f"{percent(score['value'])} ({span(score['low'], score['high'])})" if score else MISSING


def _seeds(row: dict[str, Any]) -> str:
    if not (seeds := row["seeds"]):
        return MISSING
    rates = span(seeds["low"], seeds["high"]) if seeds["deviation"] else percent(seeds["low"])
    return f"{rates} over {seeds['count']:,}"


def _number(value: float | None, form: str) -> str:
    return MISSING if value is None else form.format(value)


def _measure(name: str) -> Column:
    title = name.replace("_", " ").capitalize() if name not in ("clip", "ssim") else name.upper()
    meaning = f"From 0 to 1: the mean over the episodes in which it could be computed. {PARTIAL_MEAN}"

    def text(row: dict[str, Any]) -> str:
        mean = _number(row["measures"].get(name), "{:.2f}")
        return mean + _coverage(row["measures_over"].get(name, 0), row["total"])

    return Column(title, meaning, text)


def _mean(title: str, name: str, form: Callable[[float | None], str]) -> Column:
    meaning = f"The mean over the episodes that record it. {PARTIAL_MEAN}"
    return Column(
        title, meaning, lambda row: form(row[name]) + _coverage(row["means_over"][name], row["total"])
    )


def _coverage(known: int, total: int) -> str:
    return f" ({known:,} of {total:,})" if 0 < known < total else ""


def _to_settle(row: dict[str, Any]) -> str:
    if not (settling := row["to_settle"]):
        return MISSING
    if settling["tasks"] is None:
        return f"{settling['unscored']:,} unscored"
    if settling["same_score"]:
        return "no gap"
    return f"+{settling['tasks']:,} tasks" + (
        f" or {settling['repeats']}× repeats" if settling["repeats"] else ""
    )


def _setting(name: str) -> Column:
    return Column(TITLES[name], "A setting of the run", lambda row: row["settings"].get(name, MISSING))


PARTIAL_CREDIT = Column(
    "With partial credit",
    "The mean score, in which a task that was done in part counts in part",
    lambda row: percent(row["score"], 1),
)
FIGURES = [
    Column(
        "As published",
        "Its success by the benchmark's original checks, before bugs were corrected and disputes upheld",
        lambda row: percent(row["published_rate"], 1),
    ),
    Column(
        "Data needed",
        "Roughly how many more tasks or repeats would tell this row from the one above, if their gap stays the same",
        _to_settle,
    ),
    Column("Seeds", "Its success on its worst seed and on its best, and the number of seeds", _seeds),
    Column(
        "Audited", "The score corrected by blind reviews of a random sample, with its 95% interval", _audited
    ),
    Column(
        "Passed",
        "How many of its episodes passed. The total includes errors and unscored episodes",
        lambda row: f"{row['passed']:,} of {row['total']:,}",
        "outcome=passed",
    ),
    Column(
        "Left out",
        "Finished episodes that do not count: taken over, forked, hinted, or tried after seeing a verdict",
        lambda row: _number(row["left_out"] or None, "{:,}"),
        "left_out=1",
    ),
    Column("Tasks", "How many tasks it attempted", lambda row: f"{row['tasks']:,}"),
    Column(
        "Errors",
        "An error that the agent caused is a failure. Other errors, and unscored episodes, might have passed or failed",
        _errors,
    ),
    Column(
        "Worst to best",
        "Its success if the episodes with no result had all failed, and if they had all passed",
        _cases,
    ),
    _mean("Steps", "steps", lambda steps: _number(steps, "{:.1f}")),
    Column(
        "Steps compared with people",
        "How many times as many steps it took as people did, on the tasks that both passed",
        lambda row: _number(row["steps_against_people"], "{:.1f}×"),
    ),
    _mean("Time", "seconds", duration),
    _mean("Cost", "cost", dollars),
]


def shared_settings(board: Board) -> dict[str, str]:
    """Those that every agent has alike, which take one line under the table instead of a column."""
    agents = [row.entrant.settings for row in board.rows if row.entrant.run] or [{}]
    return {
        name: value for name, value in agents[0].items() if all(each.get(name) == value for each in agents)
    }


def columns_of(board: Board) -> list[Column]:
    measures = dict.fromkeys(name for row in board.rows for name in row.figures["measures"])
    differing = [name for name in SETTINGS if name not in shared_settings(board)]
    partial = any(
        row.figures["score"] * row.figures["total"] > row.figures["passed"] + 1e-6 for row in board.rows
    )
    candidates = [PARTIAL_CREDIT] if partial else []
    candidates += [*FIGURES, *map(_measure, measures), *map(_setting, differing)]
    return [column for column in candidates if any(column.text(row.figures) != MISSING for row in board.rows)]


def rank_text(row: Row) -> str:
    return f"{'=' if row.tied else ''}{row.rank}" if row.rank else MISSING


def text_table(board: Board) -> tuple[list[str], list[list[str]]]:
    """The header and the rows, as they read."""
    columns = columns_of(board)
    if board.unranked:
        columns.append(Column("Not ranked because it", "", lambda row: row["not_ranked_because"]))
    lines = []
    for row in board.rows:
        figures = row.figures
        opening = [
            rank_text(row),
            figures["name"],
            percent(figures["rate"], 1),
            span(figures["low"], figures["high"]),
        ]
        lines.append([*opening, *(column.text(figures) for column in columns)])
    return ["Rank", "Name", "Success", "95% interval", *(column.title for column in columns)], lines
