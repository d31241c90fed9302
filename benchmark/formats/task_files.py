"""Task files, with the files that they name."""

from collections.abc import Iterator
from typing import Any

from benchmark.formats._records import Format, Record, TaskRecord
from benchmark.formats._source import Source
from benchmark.taskfile.files import named_files
from benchmark.taskfile.spec import resolve_spec

_EXAMPLES = ("examples", "examples_windows")


def claims(file: Source) -> bool:
    keys = file.first.keys()
    if "instruction" in keys:
        return file.name == "task.json" or "evaluator" in keys or {"id", "config"} <= keys
    return {"id", "evaluator"} <= keys


def read(file: Source) -> Iterator[Record]:
    for where, document in file.rows():
        with file.guard(where):
            yield task_of(document, file)


def has_own_folder(file: Source) -> bool:
    return file.name == "task.json" or file.folder.path.name == file.path.stem


def group_of(file: Source) -> Source:
    """The folder that holds this task and its like."""
    return file.folder.folder if has_own_folder(file) else file.folder


def task_of(document: dict[str, Any], file: Source) -> TaskRecord:
    spec, folder = resolve_spec(document), file.folder
    has_folder, group = has_own_folder(file), group_of(file)
    if has_folder and not spec.verbose_instruction and (steps := folder.find("verbose_instruction.txt")):
        with steps.guard():
            document = document | {"verbose_instruction": steps.text().strip()}
    if not has_folder and (key := _own_id(spec.id, file)) != spec.id:
        document = document | {"id": key}
    task = TaskRecord(group.path.name, document, group.path.name if group.folder.name in _EXAMPLES else "")
    environment, evaluator = named_files(document)
    files = {}
    for name in sorted((environment | evaluator | {spec.reference_render}) - {""}):
        if found := _find(name, folder):
            with found.guard(), found.open():
                files[name] = found
                found.account_for()
    task.files.update(files)
    return task


def _own_id(stated: str, file: Source) -> str:
    """A file that was made from another may still state the other's id. Runners go by the file's name."""
    stem = file.path.stem
    if stem != stated and (other := file.folder.find(f"{stated}.json")):
        with other.guard():
            if other.first.get("id") == stated and other.first.get("instruction") != file.first.get(
                "instruction"
            ):
                note = (
                    f"{other.label} and {file.label} share an id. The second is imported as the task {stem}."
                )
                file.tree.findings.notes[note] = None
                return stem
    return stated


def _find(name: str, folder: Source) -> Source | None:
    # The last way finds a task's own files when the folders above it have been renamed.
    own = name.replace("\\", "/").partition(f"/{folder.path.name}/")[2]
    ways = [*((base, name) for base in folder.and_above()), *([(folder, own)] if own else [])]
    return next(filter(None, (base.find(path) for base, path in ways)), None)


format = Format("Desktop tasks", (".json",), claims, read)
