"""Judging a finished episode once more, where its saved evidence allows it."""

from benchmark.episodes.evidence import MissingEvidence, value_of
from benchmark.episodes.judge import judge
from benchmark.getters import GETTERS
from benchmark.harness.context import Context
from benchmark.models import Episode, Fault, Outcome, Run, TaskVersion, Verdict
from benchmark.taskfile.spec import TaskSpec


class CannotJudge(Exception):
    """The episode keeps its verdict, for this reason."""


def judge_again(episode: Episode, version: TaskVersion) -> Verdict:
    """This version's verdict from the saved evidence, not yet stored."""
    if episode.version is None:
        raise CannotJudge("It was imported with no task version, and no evidence was saved.")
    if episode.version.environment_hash != version.environment_hash:
        raise CannotJudge("It ran with another instruction or setup.")
    if episode.outcome == Outcome.ERROR and episode.error_source != Fault.EVALUATOR:
        raise CannotJudge("It ended in an error before any evidence was saved.")
    if _gathered_otherwise(episode.spec, episode.version.files, version.spec(episode.seed), version.files):
        raise CannotJudge(
            "This check needs evidence that was not saved: its script or its preparatory steps have changed."
        )
    verdict = judge(episode, version)
    if verdict.outcome == Outcome.UNSCORED:
        _require_evidence(episode, version)
        if episode.run.kind == Run.Kind.IMPORTED:
            raise CannotJudge(verdict.reason)
    return verdict


def _gathered_otherwise(
    old: TaskSpec, old_files: dict[str, str], new: TaskSpec, files: dict[str, str]
) -> bool:
    """Whether the same getter would now read something else."""
    readers = [
        getter for getter in new.getters() if getter.type in GETTERS and GETTERS[getter.type].reads_sandbox
    ]
    sources = [str(each.parameters.get("src")) for each in new.postconfig()]
    sources += [str(getter.parameters.get("src")) for getter in readers]
    changed = old.postconfig() != new.postconfig() or any(
        old_files.get(name) != files.get(name) for name in sources
    )
    return bool(readers) and changed


def _require_evidence(episode: Episode, version: TaskVersion) -> None:
    for getter in version.spec(episode.seed).getters():
        if GETTERS[getter.type].reads_sandbox:
            try:
                value_of(getter, episode, Context(version.files))
            except MissingEvidence as missing:
                raise CannotJudge(str(missing)) from missing
