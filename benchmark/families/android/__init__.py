"""Phone tasks: those on Deskcheck's own phone, and AndroidWorld's. See docs/phone.md."""

from pathlib import Path
from typing import TYPE_CHECKING

from benchmark.families.android import androidworld
from benchmark.family import Confinement, Demo, Document, Family, Start, StarterSuite

if TYPE_CHECKING:
    from benchmark.models import Episode

PHONE = {"related_apps": ["phone"], "screen": [540, 1140], "touch": True, "config": [{"type": "start_phone"}]}


class Android(Family):
    starter_suites = (
        StarterSuite(Path("phone"), Demo(("reference", "slips"), tasks=3, seeds=(0, 1, 2), order=20)),
    )
    starts = (Start("phone", "A phone", PHONE),)
    benchmarks = ("androidworld",)

    def completed(self, document: Document) -> Document:
        return androidworld.completed(document)

    def confinement(self, episode: "Episode") -> Confinement | None:
        return (
            Confinement.ONE_PAGE if any(step.type == "start_phone" for step in episode.spec.config) else None
        )


family = Android()
