"""The counts of an import. An episode that several files tell of counts once."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import Any

from django.template.defaultfilters import pluralize

from benchmark.formats import Claim, EpisodeRecord, Findings, LabelRecord
from benchmark.imports import claims
from benchmark.imports.claims import ClaimedResult
from benchmark.imports.values import storable
from benchmark.models import Outcome

# A version is a new form of a task that was there before.
KINDS = ("tasks", "versions", "episodes", "labels")
PASSED_OVER = "These look like results, but are in no format that Deskcheck imports"


class ImportTally:
    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        self.tasks: set[Hashable] = set()
        self.labels: set[Hashable] = set()
        self.steps: dict[Hashable, int] = {}
        self.outcomes: dict[Hashable, str] = {}
        # A bundle adds kinds, such as campaigns.
        self.added: dict[str, set[Hashable]] = defaultdict(set, {kind: set() for kind in KINDS})
        self.changed: dict[str, set[Hashable]] = defaultdict(set, tasks=set(), episodes=set())
        self.formats: dict[str, dict[str, set[Hashable]]] = defaultdict(
            lambda: {"tasks": set(), "episodes": set()}
        )
        self.suites: set[str] = set()
        self.runs: list[dict[str, Any]] = []
        self.claims: dict[tuple[str, str, str], Claim] = {}
        # Tasks that several files hold in different forms
        self.namesakes: dict[Hashable, str] = {}
        # For the claims: each episode's result, and the episodes that each source told of
        self._results: dict[Hashable, ClaimedResult] = {}
        self._told: dict[str, set[Hashable]] = defaultdict(set)
        self._miscounted: dict[Hashable, str] = {}
        self._regraded: dict[Hashable, str] = {}

    def add_task(self, format: str, task: Hashable, suite: str, change: str = "unchanged") -> None:
        self.tasks.add(task)
        self.formats[format]["tasks"].add(task)
        self.suites.add(suite)
        if change == "updated":
            self.changed["tasks"].add(task)
        elif change != "unchanged":
            self.added["tasks" if change == "new" else "versions"].add(task)

    def add_episode(
        self, format: str, episode: Hashable, steps: int, outcome: str, change: str = "unchanged"
    ) -> None:
        self.steps[episode] = max(steps, self.steps.get(episode, 0))
        self.outcomes[episode] = outcome
        self.formats[format]["episodes"].add(episode)
        if change != "unchanged":
            (self.added if change == "new" else self.changed)["episodes"].add(episode)

    def add_record(
        self,
        format: str,
        episode: Hashable,
        record: EpisodeRecord,
        result: ClaimedResult,
        change: str = "unchanged",
    ) -> None:
        self.add_episode(format, episode, len(record.steps), result.outcome, change)
        self._results[episode] = result
        self._told[record.run.key].add(episode)
        if change == "regraded":
            self._regraded[episode] = record.task
        if record.stated_steps not in (None, len(record.steps)):
            self._miscounted[episode] = (
                f"{record.task} ({record.stated_steps} stated, {len(record.steps)} read)"
            )
        elif record.stated_steps is not None:
            self._miscounted.pop(episode, None)

    def add_label(self, format: str, record: LabelRecord) -> None:
        self.labels.add(record.identity)
        self.formats[format].setdefault("labels", set()).add(record.identity)

    def result_of(self, episode: Hashable) -> ClaimedResult | None:
        return self._results.get(episode)

    def add_claim(self, claim: Claim) -> None:
        self.claims[claim.path, claim.about, claim.figure] = claim

    def add(self, other: "ImportTally") -> None:
        self.tasks |= other.tasks
        self.labels |= other.labels
        self.steps |= other.steps
        self.outcomes |= other.outcomes
        self.suites |= other.suites
        self.claims |= other.claims
        self.namesakes |= other.namesakes
        self._results |= other._results
        self._regraded |= other._regraded
        kept = {episode: said for episode, said in self._miscounted.items() if episode not in other.steps}
        self._miscounted = kept | other._miscounted
        self.runs = list({run["id"]: run for run in self.runs + other.runs}.values())
        groups = [(self.added, other.added), (self.changed, other.changed), (self._told, other._told)]
        for ours, theirs in groups + [(self.formats[name], held) for name, held in other.formats.items()]:
            for kind, members in theirs.items():
                ours.setdefault(kind, set()).update(members)

    @property
    def is_empty(self) -> bool:
        return not (self.tasks or self.steps or self.runs or self.labels)

    @property
    def has_changes(self) -> bool:
        return any([*self.added.values(), *self.changed.values()])

    def to_json(self) -> dict[str, Any]:
        outcomes = Counter(self.outcomes.values())
        formats = [
            {"name": name} | {k: len(v) for k, v in held.items()} for name, held in self.formats.items()
        ]
        added = {kind: len(members) for kind, members in self.added.items()}
        added["versions"] = len(self.added["versions"] - self.added["tasks"])
        changed = {kind: len(members - self.added[kind]) for kind, members in self.changed.items()}
        disagreements = self._disagreements()
        return storable(
            {
                "tasks": len(self.tasks),
                "episodes": len(self.steps),
                "labels": len(self.labels),
                "steps": sum(self.steps.values()),
                "new": added["tasks"] + added["versions"] + added["episodes"],
                "updated": sum(changed.values()),
                "added": added,
                "changed": changed,
                "outcomes": {outcome: outcomes[outcome] for outcome in Outcome.values},
                "claims": {"checked": len(self.claims), "differing": len(disagreements)},
                "skipped": [{"path": path, "reason": reason} for path, reason in self.findings.skipped],
                "passed_over": self.findings.passed_over(),
                "notes": [*disagreements, *self._remarks(), *self.findings.notes],
                "formats": formats,
                "suites": sorted(self.suites),
                "runs": self.runs,
            }
        )

    def _disagreements(self) -> list[str]:
        said = []
        for claim in self.claims.values():
            told = {
                each for key, episodes in self._told.items() if claims.covers(claim, key) for each in episodes
            }
            said.append(claims.disagreement(claim, [self._results[episode] for episode in told]))
        return list(filter(None, said))

    def _remarks(self) -> list[str]:
        remarks = {
            "These episodes state a step count that differs from what was read": list(
                self._miscounted.values()
            ),
            "These were scored again, and keep the earlier verdict in their history": list(
                self._regraded.values()
            ),
            "Files that share an id became versions of one task": list(self.namesakes.values()),
            PASSED_OVER: self.findings.passed_over(),
        }
        return [f"{words}: {claims.some_of(names)}." for words, names in remarks.items() if names]


def changes_in_words(report: dict[str, Any]) -> str:
    """Such as "2 new tasks, 1 new episode, 3 updated episodes"."""
    if "added" not in report:
        # An upload of the first release
        return ", ".join(f"{report[word]:,} {word}" for word in ("new", "updated") if report.get(word))
    nouns = {kind: kind.removesuffix("s") for kind in (*KINDS, *report["added"], *report["changed"])}
    nouns["versions"] = "task version"
    return ", ".join(
        f"{count:,} {word} {noun}{pluralize(count)}"
        for word, counts in (("new", report["added"]), ("updated", report["changed"]))
        for kind, noun in nouns.items()
        if (count := counts.get(kind))
    )
