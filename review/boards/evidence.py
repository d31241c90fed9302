"""From any number or mark on a board to the episodes behind it."""

from typing import Any
from urllib.parse import urlencode

import numpy as np
from django.http import QueryDict

from benchmark.models import Outcome
from benchmark.scores.results import State
from review.boards.board import Board
from review.boards.catalogue import DIMENSIONS
from review.boards.entrants import Entrant
from review.workbench.models import Conclusion

STATES = {
    "passed": [State.PASSED],
    "failed": [State.FAILED, State.AGENT_ERROR],
    "undecided": [State.OTHER_ERROR, State.UNSCORED],
}
OUTCOMES = {
    State.PASSED: Outcome.PASSED,
    State.FAILED: Outcome.FAILED,
    State.AGENT_ERROR: Outcome.ERROR,
    State.OTHER_ERROR: Outcome.ERROR,
    State.UNSCORED: Outcome.UNSCORED,
}
UNLABELLED = "not labelled"


def address(entrant: Entrant, **narrowing: Any) -> str:
    """The part of a query string that `select` reads."""
    return urlencode({"of": entrant.key, **narrowing})


def select(board: Board, query: QueryDict) -> Entrant | None:
    row = board.row(query.get("of", ""))
    entrant = (row.left_out if "left_out" in query else row.entrant) if row else None
    if entrant is None:
        return None
    if query.get("by") in DIMENSIONS:
        entrant = entrant.having(str(query["by"]), query.get("value", ""))
    if query.get("outcome") in STATES:
        entrant = entrant.where(np.isin(entrant.episodes["state"], STATES[str(query["outcome"])]))
    for column in ("task", "seed"):
        if column in query:
            entrant = entrant.where(entrant.episodes[column].astype(str) == query[column])
    if "cause" in query:
        entrant = entrant.where(causes(entrant, labelled_causes(board)) == query["cause"])
    return entrant


def labelled_causes(board: Board) -> dict[int, str]:
    concluded = Conclusion.objects.filter(episode__run__suite=board.suite, kind__isnull=False)
    return dict(concluded.values_list("episode", "kind__name"))


def causes(entrant: Entrant, labelled: dict[int, str]) -> np.ndarray:
    """For each episode, the kind of failure that people put it down to; empty if it did not fail."""
    failed = np.isin(entrant.episodes["state"], STATES["failed"])
    return np.where(
        failed, np.array([labelled.get(pk, UNLABELLED) for pk in entrant.episodes["id"].tolist()], str), ""
    )


def meetings(first: Entrant, second: Entrant) -> np.ndarray:
    """For each task, how the first did against the second in their scored episodes; empty where either lacks it."""
    ours, theirs = (each.by_task(np.where(each.undecided, np.nan, each.passed)) for each in (first, second))
    cases = {"better": ours > theirs, "worse": ours < theirs, "both pass": ours + theirs == 2}
    cases |= {"both fail": ours + theirs == 0, "level": ours == theirs}
    cases |= {"unscored": first.covered & second.covered}
    return np.select(list(cases.values()), list(cases), "")


def meeting_titles(first: Entrant, second: Entrant) -> dict[str, str]:
    return {
        "better": f"{first.name} did better",
        "worse": f"{second.name} did better",
        "both pass": "Both passed",
        "both fail": "Both failed",
        "level": "Tied, each passing sometimes",
        "unscored": "Not scored for both",
    }


def tries(entrant: Entrant, task_id: int) -> list[tuple[int, str]]:
    """The id and the outcome of each of its episodes of a task."""
    episodes = entrant.episodes[entrant.episodes["task"] == task_id]
    return sorted((pk, OUTCOMES[state].value) for pk, state in episodes[["id", "state"]].tolist())
