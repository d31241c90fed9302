"""What a task lacks in order to run."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from benchmark.checks import CHECKS
from benchmark.family import Lack, families
from benchmark.getters import GETTERS
from benchmark.models import Task, TaskVersion
from benchmark.resources.connections.provision import Provision, provision_for, wanted_by
from benchmark.resources.downloads import wanted as downloads
from benchmark.resources.downloads.cache import cached
from benchmark.setup_steps import SETUP_STEPS
from benchmark.taskfile.spec import TaskSpec
from vmcontrol import extras
from vmcontrol.cluster import hosts
from vmcontrol.containers import archives, engine, images


class Need(NamedTuple):
    kind: Lack
    # Completes "This task needs ..."
    text: str


NO_TASK_FILE = Need(Lack.FILE, "its task file, as only results were imported")
APPROVAL = Need(Lack.APPROVAL, "a researcher's approval, as it is a draft")


def lacks(version: TaskVersion | None, *, as_draft: bool = False, backend: str = "local") -> list[str]:
    """Each item completes "This task needs ...". Empty if it can run, or with `as_draft`, be proved."""
    if version is None:
        return [NO_TASK_FILE.text]
    spec = version.spec()
    # A version that is being edited belongs to no task yet.
    suite_id = version.task.suite_id if wanted_by(spec) and version.task_id else 0
    needs = _Survey([spec], backend).needs(version, spec, suite_id)
    return [need.text for need in needs if not (as_draft and need == APPROVAL)]


def needs_of(tasks: Iterable[Task]) -> dict[int, list[Need]]:
    """For each task's id. Select `current` with the tasks, and the queries do not grow with their number."""
    specs = {task: task.current.spec() if task.current else None for task in tasks}
    survey = _Survey(filter(None, specs.values()), "local")
    return {
        task.pk: survey.needs(task.current, spec, task.suite_id) if task.current and spec else [NO_TASK_FILE]
        for task, spec in specs.items()
    }


class _Survey:
    """Looks once at the download cache, at each choice of kits, and at each choice of a suite's settings."""

    def __init__(self, specs: Iterable[TaskSpec], backend: str) -> None:
        self._backend = backend
        self._place = cache(_place)
        self._downloaded = cached(each.url for spec in specs for each in downloads.wanted_by(spec))
        self._provisions: dict[object, Provision] = {}
        self._site_image = cache(_site_image)

    def needs(self, version: TaskVersion, spec: TaskSpec, suite_id: int) -> list[Need]:
        files = sorted((spec.environment_files() | spec.evaluator_files()) - set(version.files))
        if (settings_key := (suite_id, *wanted_by(spec))) not in self._provisions:
            self._provisions[settings_key] = provision_for(suite_id, spec)
        provision = self._provisions[settings_key]
        absent = (each for each in downloads.wanted_by(spec) if each.url not in self._downloaded)
        backend = spec.backend or self._backend
        missing = [
            *([APPROVAL] if version.document.get("draft") else []),
            *_stated(spec, backend),
            *(Need(Lack(kind), f"the {kind} {name}") for kind, name in provision.missing),
            *(need for image in provision.copies.values() for need in self._site_image(image.name)),
            *_engine_images(spec),
            *_or_another_way(self._place(backend, *spec.host_kits()), version),
            *_unknown_types(spec),
            *_extras(spec),
            *(Need(Lack.FILE, f"the file {name.rpartition('/')[2]}") for name in files),
            *(Need(Lack.DOWNLOAD, downloads.LACK) for _ in absent),
        ]
        return list(dict.fromkeys(missing))


def _place(name: str, *kits: str) -> list[Need]:
    """What the host that comes nearest lacks."""
    missing, of_the_backend = hosts.lacks(name, kits), hosts.lacks(name, ())
    backend_kind = Lack.CONTAINER if name == "docker" else Lack.BACKEND
    return [Need(backend_kind if text in of_the_backend else Lack.KIT, text) for text in missing]


def _site_image(name: str) -> list[Need]:
    """A web process cannot see its workers' engines. There, a start that fails says why."""
    if not hosts.runs_sandboxes():
        return []
    if problem := engine.problem():
        return [Need(Lack.CONTAINER, f"a Docker engine for the copies of its sites ({problem.rstrip('.')})")]
    return [] if images.is_here(name) else [_image(name)]


def _engine_images(spec: TaskSpec) -> list[Need]:
    return [
        _image(name) for name in spec.engine_images if hosts.runs_sandboxes() and not archives.is_saved(name)
    ]


def _image(name: str) -> Need:
    return Need(Lack.DOWNLOAD, f"the image {name} (deskcheck prepare SUITE)")


def _or_another_way(missing: list[Need], version: TaskVersion) -> list[Need]:
    ways = (family.without_its_backend(version.document) for family in families())
    return [Need(Lack.DOWNLOAD, way)] if missing and (way := next(filter(None, ways), "")) else missing


def _stated(spec: TaskSpec, backend: str) -> list[Need]:
    """What the task file itself says that it needs."""
    kinds = {text: kind for family in families() for text, kind in family.needs.items()}
    needs = (
        Need(kinds.get(each, Lack.OTHER), each) if isinstance(each, str) else Need(each.kind, each.text)
        for each in spec.needs
    )
    return [need for need in needs if not any(need.text in each.supplied_by(backend) for each in families())]


def _extras(spec: TaskSpec) -> list[Need]:
    """So that nobody solves a task that could not then be judged."""
    return [
        Need(Lack.OTHER, f"Deskcheck's extra '{name}' ({extras.fix(name)})")
        for family in families()
        for name in family.extras(spec)
        if not (extras.adds_itself() or extras.is_installed(name))
    ]


def _unknown_types(spec: TaskSpec) -> list[Need]:
    calls = spec.evaluator.calls() if spec.evaluator and not spec.is_infeasible else []
    unknown = {
        Lack.SETUP_STEP: [
            step.type for step in (*spec.config, *spec.postconfig()) if step.type not in SETUP_STEPS
        ],
        Lack.GETTER: [getter.type for getter in spec.getters() if getter.type not in GETTERS],
        Lack.CHECK: [call.func for call in calls if call.func not in CHECKS],
    }
    return [Need(kind, f"the {kind} '{name}'") for kind, names in unknown.items() for name in names]
