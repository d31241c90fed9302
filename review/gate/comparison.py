"""A candidate against a baseline, by the test that the leaderboards use."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
from django.http import QueryDict

from benchmark.models import Episode, Run, Task
from benchmark.runs.live.models import Trial
from benchmark.scores.counting import READ_ANSWERS
from benchmark.scores.results import State
from review.boards import evidence
from review.boards.board import ALONE, Board
from review.boards.entrants import Entrant
from review.boards.leads import Leads, scored_for_both
from review.boards.sentences import count_of
from review.statistics import paired
from review.statistics.intervals import Estimate
from review.triage import indexing
from review.triage.explaining import diagnoses_for
from vmcontrol.errors import DeskcheckError


class Result(StrEnum):
    PASSED = "passed"
    REGRESSION = "regression"
    # Some of the candidate's tasks have no result, through no fault of the agent.
    ERRORS = "environment_errors"


@dataclass
class Case:
    """One task that both runs have."""

    task: str
    # A key of `evidence.meeting_titles`, for the candidate against the baseline
    meeting: str
    # Passes, and scored episodes
    candidate: tuple[int, int]
    baseline: tuple[int, int]
    # The candidate's episodes
    failed: list[int]
    errors: list[int]


@dataclass
class Comparison:
    candidate: Run
    baseline: Run
    result: Result
    cases: list[Case]
    # Over the tasks that were scored for both. None if there are none.
    difference: Estimate | None
    p: float | None
    is_better: bool
    # The baseline's tasks that the candidate lacks, or has in another version or with other checks
    left_out: int
    notes: list[str]
    # For the episodes of `newly_failed` and `with_errors`
    causes: dict[int, str] = field(default_factory=dict)

    @property
    def newly_failed(self) -> list[Case]:
        return [case for case in self.cases if case.meeting == "worse"]

    @property
    def with_errors(self) -> list[Case]:
        return [case for case in self.cases if case.errors]


def compare(candidate: Run, baseline: Run, max_errors: int = 0) -> Comparison:
    """Up to `max_errors` errors of the environment pass, unless they could hide a regression."""
    if candidate == baseline:
        raise DeskcheckError(f"The candidate and the baseline are the same run, {candidate.pk}.")
    if candidate.suite_id != baseline.suite_id:
        raise DeskcheckError(
            f"The candidate is of {candidate.suite}, but the baseline is of {baseline.suite}."
        )
    keys = [str(run.pk) for run in (candidate, baseline)]
    board = Board(baseline.suite, QueryDict("common=1"), keys)
    whole = {entrant.key: entrant for entrant in board.everyone}
    if empty := [key for key in keys if key not in whole]:
        raise DeskcheckError(
            f"Run {empty[0]} has no finished episode of an agent that counts towards a score."
        )
    ours, theirs = map(board.entrant, keys)
    if ours is None or theirs is None:
        raise DeskcheckError("The two runs share no task in the same version and with the same checks.")
    scored = scored_for_both(ours, theirs)
    differences = scored[0].differences(scored[1])
    if theirs.undecided.all():
        raise DeskcheckError(f"The baseline, run {baseline.pk}, has no scored episode of these tasks.")
    leads, result = Leads([ours, theirs]), _result(ours, theirs, is_scored=bool(len(differences)))
    skipped = Trial.objects.filter(
        plan__run=candidate, state=Trial.State.SKIPPED, task__in=baseline.episodes.values("task")
    )
    errors = int((ours.episodes["state"] == State.OTHER_ERROR).sum()) + skipped.count()
    notes = _notes(board, theirs, len(differences))
    if first := skipped.select_related("task").first():
        notes.append(
            f"{count_of(skipped.count(), 'episode')} could not start, such as {first.task}: {first.reason}"
        )
    comparison = Comparison(
        candidate,
        baseline,
        Result.ERRORS if result == Result.PASSED and errors > max_errors else result,
        _cases(ours, theirs),
        paired.difference(differences) if len(differences) else None,
        paired.p_value(differences) if len(differences) else None,
        is_better=leads.is_ahead(ours, theirs) and not candidate.could_read_answers,
        left_out=int(whole[theirs.key].covered.sum()) - board.task_count,
        notes=notes,
    )
    comparison.causes = _causes(comparison)
    return comparison


def _result(ours: Entrant, theirs: Entrant, *, is_scored: bool) -> Result:
    """A lead on a board holds even if every error of the follower had been a pass."""
    # The baseline's own errors say nothing of either run, and the candidate cannot mend them.
    theirs = theirs.where(~theirs.undecided)
    ours = ours.where(theirs.covered[ours.tasks])
    if Leads([ours, theirs]).is_ahead(theirs, ours):
        return Result.REGRESSION
    at_worst = ours.differences(theirs)
    could_be_worse = at_worst.sum() < 0 and paired.p_value(at_worst) < paired.LEVEL
    return Result.ERRORS if not is_scored or (ours.undecided.any() and could_be_worse) else Result.PASSED


def _cases(ours: Entrant, theirs: Entrant) -> list[Case]:
    keys = dict(Task.objects.filter(suite=ours.run.suite_id if ours.run else None).values_list("pk", "key"))
    meetings, cases = evidence.meetings(ours, theirs), []
    for number in np.flatnonzero(ours.covered & theirs.covered):
        new, old = (each.where(each.tasks == number) for each in (ours, theirs))
        failed, errors = (
            new.episodes["id"][which].tolist() for which in (~new.passed & ~new.undecided, new.undecided)
        )
        key = keys[int(new.episodes["task"][0])]
        cases.append(Case(key, str(meetings[number]), _tally(new), _tally(old), failed, errors))
    return sorted(cases, key=lambda case: case.task)


def _tally(entrant: Entrant) -> tuple[int, int]:
    return int(entrant.passed.sum()), int((~entrant.undecided).sum())


def _notes(board: Board, baseline: Entrant, compared: int) -> list[str]:
    notes = [
        f"{row.entrant.name} {objection}."
        for row in board.unranked
        for objection in row.objections
        if objection != ALONE and (objection == READ_ANSWERS or row.success)
    ]
    if undecided := int(baseline.undecided.sum()):
        notes.append(f"The test leaves out {count_of(undecided, 'episode')} of the baseline with no score.")
    if compared and paired.p_value(np.ones(compared)) >= paired.LEVEL:
        notes.append(
            f"On only {count_of(compared, 'task')}, the test cannot show any regression. Add more tasks."
        )
    return notes


def _causes(comparison: Comparison) -> dict[int, str]:
    wanted = {pk for case in comparison.newly_failed for pk in case.failed}
    wanted |= {pk for case in comparison.with_errors for pk in case.errors}
    troubled = Episode.objects.finished().filter(pk__in=wanted)
    # A cause may be found by comparing with the baseline's pass.
    indexing.bring_up_to_date(
        troubled
        | Episode.objects.finished().filter(run=comparison.baseline, task__in=troubled.values("task"))
    )
    found = diagnoses_for(None).filter(episode__in=troubled).exclude(cause="")
    causes = dict(troubled.values_list("pk", "reason"))
    for pk, cause, shown in found.values_list("pk", "cause", "evidence"):
        causes[pk] = f"{cause}: {shown}" if shown and shown != cause else cause
    return {pk: cause[:500] or "No cause was found." for pk, cause in causes.items()}
