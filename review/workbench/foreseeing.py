"""Warning that an edit lets doing nothing pass, or fails the reference."""

from typing import Any

from benchmark.harness.context import Context
from benchmark.models import Episode, Outcome, Run
from benchmark.runs.validation.states import Judge
from benchmark.taskfile.spec import resolve_spec
from review.workbench.validity import GOLD_TRIAL
from vmcontrol.actions import ENDINGS

NOTHING_PASSES = "Doing nothing would pass: the starting state already satisfies these checks."
OLD_GOLD_FAILS = (
    "The reference solution will probably fail: it was written for the old gold file, which fails now."
)


def from_the_files(document: dict[str, Any], files: dict[str, str], old: Judge | None = None) -> list[str]:
    """What shows with no episode. `old` judges by the version before the edit."""
    judge = Judge(resolve_spec(document), Context(files))
    if not judge.spec.evaluator or judge.spec.is_infeasible:
        return []
    warnings = [NOTHING_PASSES] if judge.weigh(judge.at_the_start()).passes else []
    if old and old.spec.reference and judge.spec.reference == old.spec.reference:
        gold = old.with_gold()
        if gold and old.weigh(gold).passes and judge.weigh(gold).fails:
            warnings.append(OLD_GOLD_FAILS)
    return warnings


def from_a_flip(episode: Episode, outcome: str) -> str:
    """The warning for an episode of any run that now ends in this way, or ""."""
    if outcome == Outcome.PASSED:
        is_gold = (episode.run.source_key or "").endswith(GOLD_TRIAL)
        broken, what = not is_gold and _did_nothing(episode), "Doing nothing"
    else:
        broken, what = _is_reference(episode), "The reference solution"
    said = f"{what} now ends as {outcome}, in episode {episode.pk} of {episode.run.name}."
    return f"With these checks, the task would fail validation. {said}" if broken else ""


def _did_nothing(episode: Episode) -> bool:
    if episode.spec.is_infeasible:
        return False
    if episode.run.agent in ("noop", "giveup"):
        return True
    return not (episode.answer or episode.steps.exclude(action__kind__in=ENDINGS).exists())


def _is_reference(episode: Episode) -> bool:
    if episode.run.agent == "reference" or (episode.run.source_key or "").endswith(GOLD_TRIAL):
        return True
    is_worked_solution = (episode.run.kind, episode.run.agent) == (Run.Kind.VALIDATION, "solution")
    return is_worked_solution or episode.task.renders.filter(episode=episode).exists()
