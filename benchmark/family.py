"""A family is one kind of benchmark: a package that exposes `family`. The core knows families only from here.

The package is also a Django app. Its `urls`, if it has any, are served under the family's name. Its plugins are
the modules of its subpackages `checks`, `contents`, `getters`, `setup_steps`, `tools`, `agents`, `formats`,
`writers` and `commands`. Its templates `NAME/replay_part.html`, `NAME/task_part.html` and `NAME/suite_part.html`
join those pages.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from vmcontrol.plugins import Registry

if TYPE_CHECKING:
    from benchmark.agents import Agent
    from benchmark.models import Episode, Run, Task, TaskVersion
    from benchmark.runs.adapting.process import AgentProcess
    from benchmark.taskfile.spec import TaskSpec

Document = dict[str, Any]
# Given the task, the run for each scripted agent's name, and how often the solution must pass if that was asked
# for, it returns a `Validation.Status`, the reason for it, and the episodes that show it.
Proof = Callable[["Task", Callable[[str], "Run"], int | None], tuple[str, str, list["Episode"]]]


class Lack(StrEnum):
    """The kinds of thing that can keep a task from running."""

    ACCOUNT = auto()
    APPROVAL = auto()
    BACKEND = auto()
    CHECK = auto()
    CONTAINER = auto()
    DEVICE = auto()
    DOWNLOAD = auto()
    FILE = auto()
    GETTER = auto()
    HOST = auto()
    KIT = auto()
    OTHER = auto()
    SECRET = auto()
    SETUP_STEP = "setup step"
    SITE = auto()


class Confinement(StrEnum):
    """Where a solver is kept, because the browser holds what is judged."""

    BROWSER = auto()
    ONE_PAGE = auto()


class Demo(NamedTuple):
    """The scripted agents that fill a new dashboard with a starter suite's episodes."""

    agents: tuple[str, ...]
    # How many of the suite's tasks, evenly spaced; None for all
    tasks: int | None = None
    seeds: tuple[int, ...] = (0,)
    # Lower ones run first.
    order: int = 100


@dataclass(frozen=True)
class StarterSuite:
    """A folder with a `suite.json`, and a `task.json` in each folder below it. A bare name is under `fixtures/`."""

    folder: Path
    demo: Demo | None = None
    # Makes more task files from what the folder holds
    generate: Callable[[Path], list[Document]] = lambda folder: []


class Start(NamedTuple):
    """A place where a task that is written in the browser can begin."""

    name: str
    label: str
    # The part of a task file that sets it up
    document: Document
    # Of the files that it names. A bare name is under `fixtures/`.
    folder: Path = Path()


class Supplies(NamedTuple):
    """Where `prepare` may get things, and how it reports long work."""

    say: Callable[[str], object]
    # Private hosts that may be downloaded from
    allowed_hosts: Collection[str] = ()
    # Git clones, as OWNER/NAME
    clones: Path | None = None
    # The tasks' downloads
    files: Path | None = None


class Family:
    """Every method is asked about every task, and leaves alone those that are not the family's own.

    The package is imported before Django is set up, so a method imports the models that it needs itself.
    """

    starter_suites: Sequence[StarterSuite] = ()
    starts: Sequence[Start] = ()
    # The suites into which its readers put public benchmarks' task files. Results join their tasks by these.
    benchmarks: Sequence[str] = ()
    # The kind of each sentence that the family puts in a task's `needs`
    needs: Mapping[str, Lack] = {}

    def completed(self, document: Document) -> Document:
        """The task file with what its benchmark leaves to be derived, such as the set-up and the evaluator."""
        return document

    def for_storing(self, document: Document, read: Callable[[str], bytes | None]) -> Document:
        """The task file as it is stored. `read` gives the content of a file that it names."""
        return document

    def variant_of(self, document: Document) -> str:
        """Two tasks with one id are twins, and not versions of one task, if this differs."""
        return ""

    def supplied_by(self, backend: str) -> frozenset[str]:
        """Those of the family's `needs` that this backend meets."""
        return frozenset()

    def without_its_backend(self, document: Document) -> str:
        """What the task needs instead, if it can also run without the backend that it asks for."""
        return ""

    def prepares(self, document: Document) -> bool:
        """Whether the family has more to get for this task than its kits and its downloads."""
        return False

    def preparer(self, supplies: Supplies) -> Callable[["Task"], None]:
        """Made once, then called from several threads with each task that the family `prepares`.

        It skips what is done already, and raises DeskcheckError with a cause that a user can act on.
        """
        return lambda task: None

    def extras(self, spec: "TaskSpec") -> list[str]:
        """Those of Deskcheck's extras without which this task cannot be judged."""
        return []

    def only_reads(self, spec: "TaskSpec") -> bool:
        """Whether a task that does not say so itself can be taken to leave its sites unchanged."""
        return False

    def blank_folders(self, spec: "TaskSpec") -> list[str]:
        """Folders of the task's own image that the solver finds empty and writable."""
        return []

    def shown_folders(self, spec: "TaskSpec", files: Mapping[str, str]) -> list[tuple[Path, str]]:
        """Folders of the host that the solver may read, and where it finds each."""
        return []

    def judged_by(self, version: "TaskVersion") -> list[str]:
        """The kinds of evidence that its verdicts rest on, as far as validating it has shown."""
        return []

    def confinement(self, episode: "Episode") -> Confinement | None:
        return None

    def proof(self, document: Document) -> Proof | None:
        """The family's own way to validate this task, which also takes drafts."""
        return None

    def adapter(self, document: Document) -> Callable[["AgentProcess", "TaskVersion"], "Agent"] | None:
        """How a command-line agent works on this task, if not on its screen through MCP."""
        return None


FAMILIES: Registry[Family] = Registry(
    "family", package="benchmark.families", attribute="family", group="families"
)


@cache
def families() -> list[Family]:
    return [FAMILIES[name] for name in FAMILIES.names()]


def family_packages(inner: str = "") -> dict[str, str]:
    """By the family's name: its package, or its module or subpackage `inner` if it has that."""
    packages = {name: ".".join(filter(None, (FAMILIES.module_of(name), inner))) for name in FAMILIES.names()}
    return {name: package for name, package in packages.items() if not inner or find_spec(package)}


def plugins_of_families(kind: str, *others: str) -> Callable[[], list[str]]:
    """For a `Registry`: each family's subpackage of this name, after any other packages."""
    return lambda: [*others, *family_packages(kind).values()]


def benchmark_suites() -> set[str]:
    return {name for family in families() for name in family.benchmarks}


def variant_of(document: Document) -> str:
    """Blank for an original."""
    return next(filter(None, (family.variant_of(document) for family in families())), "")


def confinement_of(episode: "Episode") -> Confinement | None:
    return next(filter(None, (family.confinement(episode) for family in families())), None)
