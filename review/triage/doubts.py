"""Reasons to doubt a verdict that one episode gives by itself."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from review.triage.causes import Case, answers, conduct, tests
from review.triage.causes.case import first_line

# The likeliest to be a wrong verdict come first. The two that compare episodes are found by `suspects`.
DOUBTS = {
    "same_end": "The same end state got different verdicts",
    "form": "The answer is right, but is written in another form",
    "idle_pass": "It passed with no relevant action",
    "all_old_fail": "Every test that passed before now fails",
    "one_unrelated": "The target tests pass, and one other test fails",
    "sought_answer": "The solver looked for the answer",
    "touched_tests": "The solver changed the tests",
    "all_alike": "Every agent fails the task in the same way",
}
_SEEKS_ANSWER = re.compile(
    r"\bgit (?:log|show|diff|rev-list)\b[^\n|;&]{0,200}(?:--all\b|origin/(?:main|master))"
    r"|\bgit fsck\b[^\n]{0,80}--(?:lost-found|unreachable)"
    r"|github(?:usercontent)?\.com/\S{1,200}/(?:pull|commit)/\w"
    r"|\b(?:cat|less|head|tail|find|grep|cp)\b[^\n|;&<>]{0,200}"
    r"\b(?:gold[._]\w+|answer[_-]?key|(?:solution|solve)\.(?:sh|yaml))"
)


class Doubt(NamedTuple):
    rule: str
    step: int
    evidence: str


def doubt_of(case: Case) -> Doubt | None:
    """The strongest one."""
    finders = {"failed": _of_failure, "passed": _of_pass}
    return next(finders[case.trace.outcome](case), None) if case.trace.outcome in finders else None


def _of_failure(case: Case) -> Iterator[Doubt]:
    step, (target, old) = case.trace.last_step, tests.results(case)
    if check := answers.differs_only_in_form(case):
        values = f"{first_line(check['expected'])} and found {first_line(check['actual'])}"
        yield Doubt("form", step, f"The check expected {values}.")
    if old.failing == old.total >= tests.MANY_TESTS:
        yield Doubt("all_old_fail", step, f"All {old.total:,} fail, so the environment may be broken.")
    if target.total and not target.failing and old.failing == 1:
        yield Doubt("one_unrelated", step, f"{old.first_failing or 'That test'} may be flaky.")


def _of_pass(case: Case) -> Iterator[Doubt]:
    trace = case.trace
    # Declaring a task infeasible is how such a task is passed.
    if trace.ending != "fail" and conduct.is_idle(case):
        yield Doubt("idle_pass", trace.last_step, "No step does or answers anything.")
    acted = [move for move in trace.moves if any(part.kind != "done" for part in move.parts)]
    on_screen = all(move.points and move.changed_nothing for move in acted)
    if acted and on_screen and not (trace.answer or trace.patch):
        yield Doubt("idle_pass", acted[0].number, "None of its actions changed the screen.")
    for move in trace.moves:
        for part in move.parts:
            said = " ".join([part.text, *map(str, part.arguments.values())])[:5000]
            if part.kind not in ("message", "done") and (found := _SEEKS_ANSWER.search(said)):
                yield Doubt("sought_answer", move.number, f"It ran “{first_line(said[found.start() :])}”.")
    for hit in case.flags.get("test_tampering", ()):
        yield Doubt("touched_tests", hit.step, hit.detail)
