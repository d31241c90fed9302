"""Comparing what was read with the figures that the files themselves state."""

from dataclasses import dataclass

from django.template.defaultfilters import pluralize

from benchmark.formats import Claim

NAMES_SHOWN = 10
# Files round their means, at the coarsest to three places.
_ROUNDING = 0.00051


@dataclass(frozen=True, slots=True)
class ClaimedResult:
    task: str
    outcome: str
    score: float | None


def covers(claim: Claim, run_key: str) -> bool:
    place = run_key.partition(":")[2]
    return place == claim.about or place.startswith((f"{claim.about}/", f"{claim.about}:"))


def disagreement(claim: Claim, results: list[ClaimedResult]) -> str:
    """A sentence with both figures, or nothing if they agree."""
    counted = [result for result in results if result.outcome in claim.over]
    passed = [result.task for result in counted if result.outcome == "passed"]
    if isinstance(claim.value, frozenset):
        return _other_tasks(claim.path, claim.value, set(passed))
    if claim.figure == "mean":
        mean = sum(result.score or 0 for result in counted) / len(counted) if counted else None
        if mean is not None and abs(mean - claim.value) <= _ROUNDING:
            return ""
        ours = "no scored episode was read" if mean is None else f"the episodes read give {mean:.4g}"
        return f"{claim.path} states a mean score of {claim.value:.4g}, but {ours}."
    noun, count = {
        "episodes": ("episode", len(counted)),
        "tasks": ("task", len({result.task for result in counted})),
        "passed": ("passed episode", len(passed)),
    }[claim.figure]
    if count == claim.value:
        return ""
    stated = f"{claim.value:,.0f} {noun}{pluralize(claim.value)}"
    return f"{claim.path} states {stated}, but {count:,} {pluralize(count, 'was,were')} read."


def _other_tasks(path: str, theirs: frozenset[str], ours: set[str]) -> str:
    if theirs == ours:
        return ""
    sides = (("Resolved only in that file", theirs - ours), ("Passed only in Deskcheck", ours - theirs))
    details = "".join(f" {words}: {some_of(sorted(tasks))}." for words, tasks in sides if tasks)
    return f"{path} lists {len(theirs):,} as resolved, and {len(ours):,} passed here.{details}"


def some_of(names: list[str]) -> str:
    more = len(names) - NAMES_SHOWN
    return ", ".join(names[:NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
