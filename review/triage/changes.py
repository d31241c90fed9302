"""What changed from one run to another, task by task."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from benchmark.models import Episode, Outcome, Task
from benchmark.scores.results import result_of

CHANGES = {
    "fixed": "Fixed",
    "broken": "Broken",
    "both_fail": "Both fail",
    "both_pass": "Both pass",
    "mixed": "Mixed results",
    "unmatched": "Not scored in both",
}
_BY_RESULTS = {
    (False, True): "fixed",
    (True, False): "broken",
    (False, False): "both_fail",
    (True, True): "both_pass",
}


@dataclass
class Attempts:
    """One run's episodes of one task."""

    episodes: list[Episode] = field(default_factory=list)

    @cached_property
    def scored(self) -> list[Episode]:
        """An error of the environment or the evaluator says nothing of the agent."""
        return [each for each in self.episodes if result_of(each).state.decided]

    @property
    def passed(self) -> int:
        return sum(each.outcome == Outcome.PASSED for each in self.scored)


@dataclass
class TaskChange:
    task: Task
    before: Attempts
    after: Attempts

    @cached_property
    def change(self) -> str:
        sides = self.before, self.after
        if not all(side.scored for side in sides):
            return "unmatched"
        if any(0 < side.passed < len(side.scored) for side in sides):
            return "mixed"
        return _BY_RESULTS[bool(self.before.passed), bool(self.after.passed)]

    @cached_property
    def pair(self) -> tuple[Episode, Episode] | None:
        """Two episodes to set side by side, any failure first."""
        pairs = list(product(self.after.episodes[:50], self.before.episodes[:50]))
        pairs = [(one, other) for one, other in pairs if one != other and _has_work(one) and _has_work(other)]
        if not pairs:
            return None
        one, other = max(
            pairs, key=lambda pair: (pair[0].outcome != pair[1].outcome, pair[0].seed == pair[1].seed)
        )
        only_one_passed = one.outcome == Outcome.PASSED and other.outcome != Outcome.PASSED
        return (other, one) if only_one_passed else (one, other)

    @property
    def task_differs(self) -> bool:
        """Then the change may be the task's or the evaluator's, and not the agent's."""
        before, after = (
            {(each.version.environment_hash, each.evaluator_hash) for each in side.scored if each.version}
            for side in (self.before, self.after)
        )
        return bool(before and after and before != after)


def _has_work(episode: Episode) -> bool:
    return bool(episode.step_count or episode.patch)


def task_changes(before: Iterable[Episode], after: Iterable[Episode]) -> list[TaskChange]:
    sides: dict[Task, tuple[Attempts, Attempts]] = defaultdict(lambda: (Attempts(), Attempts()))
    for side, episodes in enumerate((before, after)):
        for episode in episodes:
            sides[episode.task][side].episodes.append(episode)
    order = list(CHANGES)
    changes = [TaskChange(task, *attempts) for task, attempts in sides.items()]
    return sorted(changes, key=lambda each: (order.index(each.change), each.task.key))
