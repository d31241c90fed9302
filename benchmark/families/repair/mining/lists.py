"""Which of a mined instance's tests must start passing, and which must keep passing."""

from typing import Any

from benchmark.families.repair.instance import instance_of
from benchmark.families.repair.mining.changes import Rejected
from benchmark.families.repair.records import PatchTrial
from benchmark.families.repair.reports import result_of, succeeded

# Where a runner can be told which tests to run, so that judging a patch takes seconds
MAX_KEPT_PASSING = 30


def lists_of_tests(
    document: dict[str, Any], befores: list[PatchTrial], golds: list[PatchTrial]
) -> dict[str, list[str]]:
    """A test that is not the same in every repeat is on neither list. An instance's own lists are kept."""

    def passes(test: str, tried: list[PatchTrial], kind: str = "FAIL_TO_PASS") -> set[bool]:
        return {succeeded(result_of(test, each.tests.results if each.tests else {}), kind) for each in tried}

    instance = instance_of(document)
    if instance.has_tests:
        own = instance.model_dump(include={"FAIL_TO_PASS", "PASS_TO_PASS"})
        if failing := [test for kind in own for test in own[kind] if passes(test, golds, kind) != {True}]:
            raise Rejected("stable", f"The gold patch does not always pass its own test {failing[0]}.")
        return own
    sound = [
        test for test in (golds[0].tests.results if golds[0].tests else ()) if passes(test, golds) == {True}
    ]
    lists = {
        "FAIL_TO_PASS": [test for test in sound if passes(test, befores) == {False}],
        "PASS_TO_PASS": [test for test in sound if passes(test, befores) == {True}],
    }
    return narrowed(lists, sound, instance.watched) if instance.selected else lists


def narrowed(lists: dict[str, list[str]], in_order: list[str], watched: list[str]) -> dict[str, list[str]]:
    """Only the passing tests that lie nearest to those which show the bug."""
    places = {test: place for place, test in enumerate(in_order)}
    telling = [places[test] for test in (*lists["FAIL_TO_PASS"], *watched) if test in places] or [0]
    nearest = sorted(
        lists["PASS_TO_PASS"], key=lambda test: min(abs(places[test] - each) for each in telling)
    )
    kept = sorted(nearest[:MAX_KEPT_PASSING], key=places.__getitem__)
    return lists | {"PASS_TO_PASS": kept, "selected": sorted({*lists["FAIL_TO_PASS"], *kept, *watched})}
