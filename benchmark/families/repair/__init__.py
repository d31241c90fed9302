"""Visual code repair: a patch is judged by its tests and by what it renders. See docs/repair.md."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from benchmark.families.repair.as_task import as_task, for_storing
from benchmark.families.repair.instance import TESTBED, Project, instance_of, is_instance
from benchmark.families.repair.mining import shipped
from benchmark.families.repair.mining.shipped import NEEDS_PREPARING, is_only_facts
from benchmark.families.repair.swebench import can_be_prepared
from benchmark.family import Demo, Document, Family, Lack, Proof, StarterSuite, Supplies

if TYPE_CHECKING:
    from benchmark.families.repair.adapter import RepairAgent
    from benchmark.models import Task, TaskVersion
    from benchmark.taskfile.spec import TaskSpec

NEEDS_AN_IMAGE = "a container image and an eval_script, which SWE-bench's newer files give"


class Repair(Family):
    starter_suites = (
        StarterSuite(Path("repair"), Demo(("reference", "wrong_patch", "noop"), order=40)),
        StarterSuite(Path(shipped.NAME), generate=shipped.task_documents),
    )
    benchmarks = ("swe-bench",)
    needs = {NEEDS_AN_IMAGE: Lack.CONTAINER, NEEDS_PREPARING: Lack.DOWNLOAD}

    def completed(self, document: Document) -> Document:
        return as_task(document) if is_instance(document) else document

    def for_storing(self, document: Document, read: Callable[[str], bytes | None]) -> Document:
        return for_storing(document, read) if is_instance(document) else document

    def without_its_backend(self, document: Document) -> str:
        return NEEDS_PREPARING if document.get("container_image") and can_be_prepared(document) else ""

    def prepares(self, document: Document) -> bool:
        return can_be_prepared(document) or is_only_facts(document) or is_instance(document)

    def preparer(self, supplies: Supplies) -> Callable[["Task"], None]:
        from benchmark.catalog.needs import lacks
        from benchmark.families.repair import dependencies
        from benchmark.families.repair.preparing import Preparer

        preparer = Preparer(supplies.clones, supplies.allowed_hosts, supplies.say)

        def prepare(task: "Task") -> None:
            if task.current and can_be_prepared(task.current.document):
                preparer.prepare(task)
            elif task.current and is_only_facts(task.current.document):
                preparer.rebuild(task)
            if task.current and is_instance(task.current.document) and not lacks(task.current, as_draft=True):
                dependencies.installed(instance_of(task.current.document), task.current.files)

        return prepare

    def blank_folders(self, spec: "TaskSpec") -> list[str]:
        return [TESTBED] if any(step.type == "open_repository" for step in spec.config) else []

    def shown_folders(self, spec: "TaskSpec", files: Mapping[str, str]) -> list[tuple[Path, str]]:
        from benchmark.families.repair import packages

        opened = (
            Project.model_validate(step.parameters) for step in spec.config if step.type == "open_repository"
        )
        return [
            each
            for project in opened
            for each in packages.mounts(project.packages, packages.tree_of(project, files))
        ]

    def judged_by(self, version: "TaskVersion") -> list[str]:
        if not is_instance(version.document):
            return []
        from benchmark.families.repair.proving import kinds_of_evidence

        return kinds_of_evidence(version)

    def proof(self, document: Document) -> Proof | None:
        if not is_instance(document):
            return None
        from benchmark.families.repair.proving import prove

        return prove

    def adapter(self, document: Document) -> "type[RepairAgent] | None":
        if not is_instance(document):
            return None
        from benchmark.families.repair.adapter import RepairAgent

        return RepairAgent


family = Repair()
