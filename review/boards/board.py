"""A suite's leaderboard, for the slice that a query string asks for."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from django.http import QueryDict

from benchmark.models import Suite
from benchmark.scores.results import State
from review.boards import audits, facts, likeness
from review.boards.catalogue import DIMENSIONS
from review.boards.entrants import PEOPLE, SETTINGS, Entrant, entrants_of
from review.boards.leads import Leads
from review.boards.rows import Row
from review.workbench.validity import suite_validity

# The parts of a query string that choose what a board holds
CHOICES = (*DIMENSIONS, *SETTINGS, "row", "proven", "common", "published")
TITLES = DIMENSIONS | {name: title for name, (title, _) in SETTINGS.items()}
ALONE = "has no other row with the same tasks and limits to be compared with"


def board_query(given: QueryDict | None) -> QueryDict:
    query = QueryDict(mutable=True)
    for name in CHOICES:
        if values := [value for value in (given.getlist(name) if given else ()) if value]:
            query.setlist(name, values)
    return query


class Board:
    def __init__(
        self, suite: Suite, query: QueryDict | None = None, only: Collection[str] | None = None
    ) -> None:
        """With `only`, the keys of some entrants, it is as if the suite had no others."""
        self.suite, self.query = suite, board_query(query)
        self.catalogue, self.everyone, left_out = entrants_of(suite, only)
        self.in_slice = self._tasks_in_slice()
        entrants = self._sliced(filter(self._chosen, self.everyone))
        if entrants and "common" in self.query:
            self.in_slice = _common_tasks(entrants)
            entrants = self._sliced(entrants)
        rows = _rows(entrants, {each.key: each for each in self._sliced(left_out)})
        self.leads = Leads([row.entrant for row in rows if not row.objections])
        self.rows = _in_order(rows, self.leads)
        self.ranked = [row for row in self.rows if row.rank]
        self.unranked = [row for row in self.rows if not row.rank]

    def _chosen(self, entrant: Entrant) -> bool:
        if "row" in self.query and entrant.key not in self.query.getlist("row"):
            return False
        # People have no settings, and stay as the yardstick.
        wanted = {name: self.query[name] for name in SETTINGS if name in self.query}
        return entrant.run is None or wanted.items() <= entrant.settings.items()

    def _tasks_in_slice(self) -> np.ndarray:
        chosen = np.ones(self.catalogue.size, dtype=bool)
        for name, labels in self.catalogue.labels.items():
            if name in self.query:
                chosen &= labels == self.query[name]
        if "proven" in self.query:
            proven = [
                task for task, record in suite_validity(self.suite).items() if record.status == "proven"
            ]
            chosen &= np.isin(self.catalogue.ids, proven)
        return chosen

    def _sliced(self, entrants: Iterable[Entrant]) -> list[Entrant]:
        found = []
        for entrant in entrants:
            part = entrant.where(self.in_slice[entrant.tasks])
            if "wording" in self.query:
                part = part.having("wording", str(self.query["wording"]))
            if "published" in self.query:
                part = replace(part, episodes=facts.as_published(part.episodes))
            if len(part.episodes):
                found.append(part)
        return found

    @cached_property
    def rivals(self) -> list[Row]:
        """The ranked rows that the first is not ahead of. Its lead is real only if there are none."""
        return [
            row for row in self.ranked[1:] if not self.leads.is_ahead(self.ranked[0].entrant, row.entrant)
        ]

    @property
    def task_count(self) -> int:
        return int(self.in_slice.sum())

    @cached_property
    def common_count(self) -> int:
        """How many tasks every row shares."""
        return int(_common_tasks([row.entrant for row in self.rows]).sum()) if self.rows else 0

    @property
    def has_unknown_terms(self) -> bool:
        """Whether some ranked rows were taken to be alike only because nothing says otherwise."""
        columns = (row.entrant.episodes[name] for row in self.ranked for name in likeness.HASHES)
        return len(self.ranked) > 1 and any(not column.any() for column in columns)

    @cached_property
    def differs_as_published(self) -> bool:
        """Whether the benchmark's own evaluator scores any of the suite's episodes differently."""
        return any(
            (each.episodes[name] != each.episodes[f"published_{name}"]).any()
            for each in self.everyone
            for name in ("state", "score")
        )

    @property
    def passed_only_as_published(self) -> list[int]:
        """The ids of the episodes, newest first. The view as published has none."""
        found = (row.entrant.episodes for row in self.rows)
        passed = (
            each[(each["published_state"] == State.PASSED) & (each["state"] != State.PASSED)]
            for each in found
        )
        return sorted((int(pk) for each in passed for pk in each["id"]), reverse=True)

    @property
    def unlabelled(self) -> dict[str, int]:
        """For each label that the slice is by, how many tasks lack it, and so are in no such slice."""
        labels = {name: each for name, each in self.catalogue.labels.items() if name in self.query}
        return {TITLES[name]: count for name, each in labels.items() if (count := int((each == "").sum()))}

    def row(self, key: str) -> Row | None:
        return next((row for row in self.rows if row.entrant.key == key), None)

    def entrant(self, key: str) -> Entrant | None:
        return row.entrant if (row := self.row(key)) else None


def _common_tasks(entrants: list[Entrant]) -> np.ndarray:
    """A row that can have no rank does not narrow the tasks on which others are compared."""
    eligible = [each for each in entrants if not each.barred]
    return likeness.common_tasks(eligible if len(eligible) > 1 else entrants)


def _rows(entrants: list[Entrant], left_out: dict[str, Entrant]) -> list[Row]:
    objections = likeness.objections([each for each in entrants if each.success and not each.barred])
    alike = [key for key, found in objections.items() if not found]
    if len(alike) == 1 and len(objections) > 1:
        objections[alike[0]] = [ALONE]
    audited = audits.audited(entrants)
    people = next((_steps_to_pass(entrant) for entrant in entrants if entrant.key == PEOPLE), None)
    return [
        Row(
            each,
            left_out.get(each.key),
            objections.get(each.key, [each.barred or "has no scored episode"]),
            audited.get(each.key),
            _ratio(each, people),
        )
        for each in entrants
    ]


def _in_order(rows: list[Row], leads: Leads) -> list[Row]:
    sharing = Counter(leads.ranks.values())
    for row in rows:
        row.rank = leads.ranks.get(row.entrant.key)
        row.tied = sharing[row.rank or 0] > 1
    rows = sorted(
        rows,
        key=lambda row: (
            row.rank or len(rows) + 1,
            row.objections != [ALONE],
            bool(row.entrant.barred),
            -(row.success.value if row.success else -1),
            row.entrant.name,
        ),
    )
    for above, row in pairwise(row for row in rows if row.rank):
        if not leads.separates(above.entrant, row.entrant):
            row.settling = leads.settling(above.entrant, row.entrant)
    return rows


def _steps_to_pass(entrant: Entrant) -> np.ndarray:
    return entrant.by_task(np.where(entrant.passed, entrant.episodes["steps"], np.nan))


def _ratio(entrant: Entrant, people: np.ndarray | None) -> float | None:
    """Over the tasks that both passed, since a failure can be as short as it likes."""
    if people is None or entrant.run is None:
        return None
    theirs = _steps_to_pass(entrant)
    both = ~np.isnan(theirs + people)
    return float(theirs[both].sum() / people[both].sum()) if both.any() else None
