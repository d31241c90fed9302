"""What the near misses of a task version showed, less what researchers have accepted."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from benchmark.models import AcceptedMiss, NearMisses, TaskVersion


@dataclass
class Misses:
    record: NearMisses
    # By the key of an entry
    acceptances: dict[str, AcceptedMiss]

    @property
    def survived(self) -> list[dict[str, Any]]:
        return [each for each in self.record.survived if each["key"] not in self.acceptances]

    @property
    def rejected(self) -> list[dict[str, Any]]:
        return [each for each in self.record.rejected if each["key"] not in self.acceptances]

    @property
    def accepted(self) -> list[dict[str, Any]]:
        entries = (*self.record.survived, *self.record.rejected)
        return [
            each | {"by": self.acceptances[each["key"]]}
            for each in entries
            if each["key"] in self.acceptances
        ]

    @property
    def summary(self) -> str:
        said = f"{len(self.survived)} of {self.record.tried} near misses wrongly passed"
        said += (
            f", and {len(self.rejected)} of {self.record.harmless} harmless changes failed"
            if self.rejected
            else ""
        )
        return said + (f"; {len(self.accepted)} more accepted." if self.accepted else ".")

    def to_json(self) -> dict[str, Any]:
        def public(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
            names = ("change", "where", "before", "after", "tighter", "reason")
            return [{name: each[name] for name in names if name in each} for each in entries]

        return {
            "tried": self.record.tried,
            "survived": public(self.survived),
            "harmless": self.record.harmless,
            "rejected": public(self.rejected),
            "accepted": public(self.accepted),
            "from_gold": self.record.from_gold,
        }


NONE_TRIED = Misses(NearMisses(), {})


def misses_of(versions: Iterable[TaskVersion]) -> dict[int, Misses]:
    """The newest, for the id of each version that has any."""
    tasks = {version.pk: version.task_id for version in versions}
    acceptances: dict[int, dict[str, AcceptedMiss]] = defaultdict(dict)
    for each in AcceptedMiss.objects.filter(task__in=set(tasks.values())).select_related("researcher"):
        acceptances[each.task_id][each.key] = each
    records = NearMisses.objects.filter(version__in=list(tasks)).order_by("pk")
    return {each.version_id: Misses(each, acceptances[tasks[each.version_id]]) for each in records}


def totals(found: Iterable[Misses]) -> dict[str, int]:
    every = list(found)
    return {
        "tasks": len(every),
        "tried": sum(each.record.tried for each in every),
        "survived": sum(len(each.survived) for each in every),
        "weak": sum(bool(each.survived) for each in every),
        "rejected": sum(len(each.rejected) for each in every),
    }
