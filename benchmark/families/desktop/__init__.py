"""Desktop tasks, OSWorld's and Spider2-V's among them."""

from pathlib import Path
from typing import TYPE_CHECKING

from benchmark.families.desktop.osworld import GOOGLE_ACCOUNT, IN_ITS_OWN_MACHINE, adapted
from benchmark.families.desktop.spider2v import (
    ACCOUNTS,
    ANY_ACCOUNT,
    SERVERS,
    WEB_FROM_CONTAINERS,
    with_dialect,
)
from benchmark.families.desktop.windows import WINDOWS_ARENA, is_windows_twin
from benchmark.family import Demo, Document, Family, Lack, StarterSuite

if TYPE_CHECKING:
    from benchmark.taskfile.spec import TaskSpec


class Desktop(Family):
    starter_suites = (StarterSuite(Path("desktop"), Demo(("reference", "slips", "noop"), order=10)),)
    benchmarks = ("osworld", "osworld-windows", "spider2v", WINDOWS_ARENA)
    needs = {
        **dict.fromkeys((GOOGLE_ACCOUNT, ANY_ACCOUNT, *ACCOUNTS.values()), Lack.ACCOUNT),
        **dict.fromkeys((SERVERS["airbyte"], WEB_FROM_CONTAINERS), Lack.CONTAINER),
    }

    def completed(self, document: Document) -> Document:
        return with_dialect(adapted(document))

    def variant_of(self, document: Document) -> str:
        return "windows" if is_windows_twin(document) else ""

    def supplied_by(self, backend: str) -> frozenset[str]:
        return IN_ITS_OWN_MACHINE if backend == "vm" else frozenset()

    def extras(self, spec: "TaskSpec") -> list[str]:
        calls = spec.evaluator.calls() if spec.evaluator else []
        engines = [
            call.options.get("db_type", "duckdb") for call in calls if call.func == "check_local_database"
        ]
        return ["duckdb"] if "duckdb" in engines else []


family = Desktop()
