"""Which entrants can be ranked together, and why the others cannot."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from django.template.defaultfilters import pluralize

from review.boards.entrants import Entrant

UNKNOWN, MIXED = 0, -1
HASHES = {"environment": "in another version", "evaluator": "judged by different checks"}


@dataclass
class Terms:
    """What an entrant was measured on. What was not recorded agrees with anything."""

    covered: np.ndarray
    # For each of HASHES, each task's hash
    hashes: dict[str, np.ndarray]
    budget: str

    @classmethod
    def of(cls, entrant: Entrant) -> "Terms":
        return cls(
            entrant.covered,
            {name: _hashes(entrant, name) for name in HASHES},
            entrant.settings.get("budget", ""),
        )

    def signature(self) -> tuple[bytes, ...]:
        return (
            self.covered.tobytes(),
            *(each.tobytes() for each in self.hashes.values()),
            self.budget.encode(),
        )

    def clashes(self, other: "Terms", name: str) -> np.ndarray:
        ours, theirs = self.hashes[name], other.hashes[name]
        return (theirs == MIXED) | ((ours != theirs) & (ours != UNKNOWN) & (theirs != UNKNOWN))

    def objections(self, other: "Terms") -> list[str]:
        found = []
        shared, wanted = int((self.covered & other.covered).sum()), int(self.covered.sum())
        if shared < wanted:
            found.append(f"covers {shared:,} of the {wanted:,} ranked tasks")
        for name, words in HASHES.items():
            if count := int(self.clashes(other, name).sum()):
                found.append(f"has {count:,} task{pluralize(count)} {words}")
        if self.budget and other.budget and self.budget != other.budget:
            found.append(f"had a budget of {other.budget} steps, not {self.budget}")
        return found

    def absorb(self, other: "Terms") -> None:
        """So that two entrants that differ cannot both pass as agreeing with an unknown."""
        self.budget = self.budget or other.budget
        for name, ours in self.hashes.items():
            self.hashes[name] = np.where(ours == UNKNOWN, other.hashes[name], ours)


def _hashes(entrant: Entrant, name: str) -> np.ndarray:
    known = entrant.episodes[name] != UNKNOWN
    tasks, values = entrant.tasks[known], entrant.episodes[name][known]
    by_task = np.zeros(entrant.catalogue.size, dtype=np.int64)
    by_task[tasks] = values
    by_task[tasks[by_task[tasks] != values]] = MIXED
    return by_task


def objections(entrants: list[Entrant]) -> dict[str, list[str]]:
    """For each entrant's key. Those with none are the largest like group among those that cover the most."""
    terms = {entrant.key: Terms.of(entrant) for entrant in entrants}
    signatures = {key: each.signature() for key, each in terms.items()}
    popularity = Counter(signatures.values())
    decided = {entrant.key: (~entrant.undecided).mean() for entrant in entrants}
    standing = sorted(
        terms, key=lambda key: (terms[key].covered.sum(), popularity[signatures[key]], decided[key])
    )
    found: dict[str, list[str]] = {}
    standard = None
    # From the end, so that of equals the newest sets the standard.
    for key in reversed(standing):
        found[key] = (standard or terms[key]).objections(terms[key])
        if not found[key]:
            standard = standard or terms[key]
            standard.absorb(terms[key])
    return found


def common_tasks(entrants: list[Entrant]) -> np.ndarray:
    """For each task, whether all of them have it, in one version and under one evaluator."""
    standard = Terms.of(entrants[0])
    common = standard.covered.copy()
    for terms in map(Terms.of, entrants):
        common &= terms.covered
        for name in HASHES:
            common &= ~standard.clashes(terms, name)
        standard.absorb(terms)
    return common
