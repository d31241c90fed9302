"""The validity record of a task version: the grounds for trusting its verdicts."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from django.db.models import Q

from benchmark.models import Episode, Outcome, Run, Suite, TaskVersion, Verdict
from benchmark.runs.validation.near_misses.records import Misses, misses_of
from benchmark.runs.validation.trials import EARLY_AGENT, GOLD_RUN
from review.workbench.blindness import withheld_from
from review.workbench.models import Dispute

if TYPE_CHECKING:
    from deskcheck.accounts.models import User

REFERENCE_PASSES = 3
# Ends the key of the run whose do-nothing episodes start from the gold file, and so are meant to pass
GOLD_TRIAL = f":{GOLD_RUN}"
STATUSES = ("proven", "flaky", "broken", "unproven")
PASSED, FAILED = Outcome.PASSED.value, Outcome.FAILED.value


class Criterion(NamedTuple):
    name: str
    # passed, failed, or unscored where it has not been shown either way
    state: str
    detail: str


@dataclass
class Record:
    # For "person", "reference", "noop" and "giveup", how many episodes had each outcome
    tallies: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    open_disputes: int = 0
    # An earlier version had grounds that this one lacks.
    stale: bool = False
    near_misses: Misses | None = None

    @property
    def status(self) -> str:
        """One of STATUSES."""
        reference = self.tallies["reference"]
        if self.tallies["noop"][PASSED] or self.tallies["giveup"][PASSED]:
            return "broken"
        if reference[FAILED]:
            return "flaky" if reference[PASSED] else "broken"
        return "proven" if all(criterion.state == PASSED for criterion in self.criteria) else "unproven"

    @property
    def needs_trials(self) -> bool:
        tries = {who: self.tallies[who].total() for who in ("reference", "noop", "giveup")}
        return tries["reference"] < REFERENCE_PASSES or not all(tries.values())

    @property
    def tightness(self) -> Criterion:
        """It stands beside the five conditions, as a survivor may be no fault."""
        if not (misses := self.near_misses):
            return Criterion("Near misses that wrongly pass", "unscored", "not tried")
        detail = f"{len(misses.survived)} of {misses.record.tried}"
        return Criterion("Near misses that wrongly pass", "error" if misses.survived else PASSED, detail)

    @property
    def shown(self) -> list[Criterion]:
        return [*self.criteria, self.tightness]

    @property
    def criteria(self) -> list[Criterion]:
        person, reference, noop, giveup = (
            self.tallies[who] for who in ("person", "reference", "noop", "giveup")
        )
        disputed = f"{self.open_disputes} open" if self.open_disputes else "none"
        return [
            _criterion("A person passed it", person, PASSED, against=False),
            _criterion(
                f"The reference passes {REFERENCE_PASSES} times", reference, PASSED, needed=REFERENCE_PASSES
            ),
            _criterion("Doing nothing fails", noop, FAILED),
            _criterion("Giving up fails", giveup, FAILED),
            Criterion("No open dispute", FAILED if self.open_disputes else PASSED, disputed),
        ]


def _criterion(
    name: str, tally: Counter[str], sound: str, needed: int = 1, against: bool = True
) -> Criterion:
    good, tries = tally[sound], tally[PASSED] + tally[FAILED]
    state = FAILED if against and good < tries else PASSED if good >= needed else "unscored"
    return Criterion(name, state, f"{good} of {tries}" if tries else "not tried")


def suite_validity(suite: Suite, viewer: "User | None" = None) -> dict[int, Record]:
    """For each task id, the record of its current version. Read `.status` for "proven" and the rest."""
    current = dict(suite.tasks.values_list("pk", "current"))
    by_version = records(TaskVersion.objects.filter(task__suite=suite), viewer)
    return {task: by_version.get(version) or Record() for task, version in current.items()}


def records(versions: Iterable[TaskVersion], viewer: "User | None" = None) -> dict[int, Record]:
    """For each version id. Pass all versions of a task. Episodes withheld from `viewer` are left out."""
    by_task = defaultdict(list)
    for version in sorted(versions, key=lambda version: version.number):
        by_task[version.task_id].append(version)
    episodes = Episode.objects.filter(task__in=list(by_task), assisted=False)
    if viewer:
        episodes = episodes.exclude(withheld_from(viewer))
    every = [version for history in by_task.values() for version in history]
    misses = misses_of(every)
    found = {version.pk: Record(near_misses=misses.get(version.pk)) for version in every}
    for who, task, pinned, environment, evaluator, outcome in _outcomes(episodes):
        for version in by_task[task]:
            # A person's pass holds while the task and its check are the same. Scripts are cheap to run again.
            same = version.environment_hash == environment if who == "person" else version.pk == pinned
            if same and version.evaluator_hash == evaluator:
                found[version.pk].tallies[who][outcome] += 1
    disputes = Dispute.objects.filter(episode__in=episodes, status=Dispute.Status.OPEN)
    disputed = Counter(disputes.values_list("episode__task", flat=True))
    for task, history in by_task.items():
        found[history[-1].pk].open_disputes = disputed[task]
        tried_before: set[str] = set()
        for version in history:
            tried = set(found[version.pk].tallies)
            found[version.pk].stale = bool(tried_before - tried)
            tried_before |= tried
    return found


def _outcomes(episodes: Iterable[Episode]) -> list[tuple[str, int, int, str, str, str]]:
    """The newest outcome of each person's episode and each trial, under each evaluator that judged it."""
    trials = Q(episode__run__kind=Run.Kind.VALIDATION) & ~Q(episode__run__source_key__endswith=GOLD_TRIAL)
    trials &= ~Q(episode__run__agent=EARLY_AGENT)
    verdicts = Verdict.objects.filter(trials | Q(episode__run__kind=Run.Kind.PERSON), episode__in=episodes)
    # An upheld dispute says that the evaluator was wrong, which is no ground for trusting it.
    verdicts = verdicts.exclude(
        source=Verdict.Source.REVIEW,
        episode__in=Dispute.objects.filter(status=Dispute.Status.UPHELD).values("episode"),
    )
    columns = ("run__kind", "run__agent", "task", "version", "version__environment_hash")
    rows = verdicts.values_list(
        "episode", *(f"episode__{name}" for name in columns), "evaluator_hash", "outcome"
    )
    newest = {
        (episode, evaluator): (
            "person" if kind == Run.Kind.PERSON else agent,
            task,
            version,
            environment,
            evaluator,
            outcome,
        )
        for episode, kind, agent, task, version, environment, evaluator, outcome in rows
    }
    return [row for row in newest.values() if row[-1] in (PASSED, FAILED)]
