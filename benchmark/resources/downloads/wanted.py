"""The downloads that a task names."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from benchmark.taskfile.files import named_paths
from benchmark.taskfile.spec import TaskError, TaskSpec

LACK = "its downloads in the cache (deskcheck prepare SUITE)"


@dataclass(frozen=True)
class Wanted:
    url: str
    task: str
    # Where a `download` step puts it, or a `cloud_file` getter's `dest`
    path: str
    is_gold: bool

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name


def wanted_by(spec: TaskSpec) -> list[Wanted]:
    """A malformed step or getter names none, and is reported when it runs."""
    lists = (
        step.parameters.get("files") for step in (*spec.config, *spec.postconfig()) if step.type == "download"
    )
    files = (file for files in lists if isinstance(files, list) for file in files if isinstance(file, dict))
    starts = [
        Wanted(str(file["url"]), spec.id, str(file.get("path")), False) for file in files if "url" in file
    ]
    return starts + [Wanted(url, spec.id, name, True) for url, name in named_by_getters(spec, "cloud_file")]


def named_by_getters(spec: TaskSpec, getter_type: str) -> list[tuple[str, str]]:
    named = []
    for getter in spec.getters():
        if getter.type == getter_type:
            with suppress(KeyError, TaskError):
                named += named_paths(getter.parameters)
    return named
