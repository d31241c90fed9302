"""From saved evidence to a verdict, by OSWorld's rules of combination."""

import logging
from collections.abc import Callable
from dataclasses import asdict, replace
from statistics import fmean
from typing import Any, NamedTuple

from benchmark.catalog.vetting import vet_call
from benchmark.checks import CHECKS, Finding, Unscorable
from benchmark.checks._findings import clip
from benchmark.episodes.evidence import RefusedEvidence, value_of
from benchmark.episodes.setup import context_for
from benchmark.getters import GETTERS
from benchmark.models import Episode, Fault, Outcome, TaskVersion, Verdict
from benchmark.taskfile.spec import CheckCall, Evaluator, Getter
from vmcontrol.errors import DeskcheckError, SandboxError

logger = logging.getLogger(__name__)

NEVER_PASS = {
    "fail": "The solver reported the task as impossible, but it can be done.",
    "give_up": "The solver gave up.",
}
# What a check that gave no score makes of the episode, and whose fault that is
Trouble = tuple[str, str]
UNSCORED: Trouble = (Outcome.UNSCORED, "")
ENDING_WORDS = {
    "fail": "reported as impossible",
    "give_up": "gave up",
    "stopped": "stopped by its runner",
} | {ending: f"reached the limit on {what}" for ending, what in Episode.LIMITS.items()}

Read = Callable[[Getter | None], Any]


class Weighed(NamedTuple):
    # None if it could not be computed
    score: float | None
    reason: str

    @property
    def passes(self) -> bool:
        return self.score is not None and self.score >= 1

    @property
    def fails(self) -> bool:
        return self.score is not None and self.score < 1


def weigh(evaluator: Evaluator, read: Read) -> Weighed:
    """What the checks make of values that need belong to no episode."""
    checks = [_run_check(call, read)[0] for call in evaluator.calls()]
    troubles = (check["actual"] for check in checks if check["score"] is None)
    score = _combined([check["score"] for check in checks], evaluator.conj)
    return Weighed(score, _first_difference(checks) or next(troubles, ""))


def judge(episode: Episode, version: TaskVersion) -> Verdict:
    """The verdict of this version's evaluator, not yet stored. Needs no sandbox."""
    verdict = Verdict(episode=episode, evaluator_hash=version.evaluator_hash, rules=Verdict.RULES)
    spec = version.spec(episode.seed)
    # Where it asks for an answer, the answer can say so too, which the check `infeasible` reads.
    if spec.is_infeasible and not (spec.asks_for_answer and episode.ending == "done"):
        actual = ENDING_WORDS.get(episode.ending, "submitted as done")
        finding = Finding(
            float(episode.ending == "fail"), ENDING_WORDS["fail"], actual, "How the episode ended"
        )
        verdict.checks = [_stored("infeasible", finding)]
        return _scored(verdict, finding.score, "The task is impossible, and the solver did not say so.")
    if spec.evaluator is None:
        verdict.outcome, verdict.reason = Outcome.UNSCORED, "This task has no checks."
    else:
        _apply_checks(verdict, spec.evaluator, episode, version)
    if episode.ending in NEVER_PASS:
        verdict.published_score = None
        return _scored(verdict, 0, NEVER_PASS[episode.ending])
    return verdict


def _apply_checks(verdict: Verdict, evaluator: Evaluator, episode: Episode, version: TaskVersion) -> None:
    context = context_for(episode, version, judging=True)
    results = [
        _run_check(call, lambda getter: value_of(getter, episode, context)) for call in evaluator.calls()
    ]
    verdict.checks = [check for check, _ in results]
    verdict.judged_in_guest = any(
        getter.type in GETTERS and GETTERS[getter.type].runs_in_guest for getter in evaluator.getters()
    )
    troubles = [(trouble, check["actual"]) for check, trouble in results if trouble]
    score = _combined([check["score"] for check in verdict.checks], evaluator.conj)
    if score is None:
        errors = [found for found in troubles if found[0] != UNSCORED]
        (verdict.outcome, verdict.error_source), verdict.reason = (errors or troubles)[-1]
    else:
        _scored(verdict, score, _first_difference(verdict.checks))
    published = _combined(
        [check.get("published_score", check["score"]) for check in verdict.checks], evaluator.conj
    )
    verdict.published_score = None if published == score else published


def _combined(scores: list[float | None], conj: str) -> float | None:
    """None stands for a check, and for a result, that could not be computed."""
    known = [score for score in scores if score is not None]
    # One zero decides an `and`, and one pass an `or`, whatever became of the other checks.
    if (deciding := {"and": 0.0, "or": 1.0}.get(conj)) in known:
        return deciding
    if len(known) < len(scores):
        return None
    return max(known) if conj == "or" else fmean(known)


def _run_check(call: CheckCall, read: Read) -> tuple[dict[str, Any], Trouble | None]:
    published, parts = None, list[Finding]()
    try:
        result, expected = read(call.result), read(call.expected)
        finding = CHECKS[call.func](result, expected, call.options)
        # A task that was stored with a misspelt rule opens, but must not give a score that ignores it.
        vet_call(call)
        return _stored(call.func, _placed(finding, _place_of(call.result))), None
    except RefusedEvidence as refusal:
        return _stored(call.func, Finding(0, "a result within the size limit", str(refusal))), None
    except Unscorable as error:
        trouble, said, published, parts = UNSCORED, str(error), error.published_score, [*error.parts]
    except DeskcheckError as error:
        fault = Fault.ENVIRONMENT if isinstance(error, SandboxError) else Fault.EVALUATOR
        trouble, said = (Outcome.ERROR, fault), str(error)
    except Exception as error:
        logger.exception("The check %s crashed", call.func)
        trouble = Outcome.ERROR, Fault.EVALUATOR
        said = f"The check {call.func} crashed: {type(error).__name__}: {error}"
    stored = _stored(call.func, Finding(0, "", said, parts=parts)) | {"score": None}
    return stored | ({} if published is None else {"published_score": published}), trouble


def _place_of(getter: Getter | None) -> str:
    place = GETTERS[getter.type].place if getter and getter.type in GETTERS else None
    return clip(place(getter.model_dump())) if getter and place else ""


def _placed(finding: Finding, place: str) -> Finding:
    if not place:
        return finding
    parts = [_placed(part, place) for part in finding.parts]
    return replace(finding, subject=f"{finding.subject} ({place})".strip(), parts=parts)


def _stored(name: str, finding: Finding) -> dict[str, Any]:
    stored = {"name": name, **asdict(finding), "parts": [_stored("", part) for part in finding.parts]}
    if finding.as_published == finding.score:
        del stored["published_score"]
    return stored


def _scored(verdict: Verdict, score: float, why_not: str) -> Verdict:
    verdict.score, verdict.error_source = float(score), ""
    verdict.outcome, verdict.reason = (Outcome.PASSED, "") if score >= 1 else (Outcome.FAILED, why_not)
    return verdict


def _first_difference(checks: list[dict[str, Any]]) -> str:
    # Checks that word their own failure are all heard, so that a verdict can blame more than one.
    if reasons := [check["reason"] for check in checks if check.get("reason")]:
        return " ".join(reasons)
    for check in checks:
        if check["score"] is not None and check["score"] < 1:
            subject = f"{check['subject']}: expected" if check["subject"] else "Expected"
            return (
                _first_difference(check["parts"]) or f"{subject} {check['expected']}, found {check['actual']}"
            )
    return ""
