"""Replaying a coding assistant's edits on files that are held in memory."""

import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from benchmark.formats import StepRecord
from benchmark.formats._values import objects, text

_PATHS = ("file_path", "path", "filePath", "target_file")
_OLD, _NEW = (
    ("old_string", "old_str", "oldText", "oldString"),
    ("new_string", "new_str", "newText", "newString"),
)
_WHOLE = ("content", "file_text", "contents")
_SECTION = re.compile(r"(?m)^\*\*\* (Add|Update|Delete) File: (.+)\n")
_REFUSED = re.compile(
    r"<tool_use_error>|doesn't want to proceed|was rejected|^Error|verification failed", re.IGNORECASE
)


class CannotReplay(Exception):
    pass


@dataclass(frozen=True)
class Edit:
    # As the assistant spelt it
    path: str
    # From the file's text to its new one. Raises CannotReplay.
    apply: Callable[[str], str]


def edits_of(step: StepRecord) -> Iterator[Edit]:
    """An edit that the tool or the user refused is none."""
    if _REFUSED.search(step.feedback[:300]):
        return
    given = step.action.arguments or {}
    for said in (step.action.text, *map(text, given.values())):
        if "*** Begin Patch" in said:
            yield from _of_patch(_unquoted(said))
            return
    if not (path := _first(given, _PATHS)):
        return
    for each in objects(given.get("edits")) or [given]:
        if (old := _first(each, _OLD)) is not None:
            yield Edit(path, _replacing(old, _first(each, _NEW) or "", every=each.get("replace_all") is True))
    if (whole := _first(given, _WHOLE)) is not None:
        yield Edit(path, lambda _: whole)


def _first(given: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    return next((given[key] for key in keys if isinstance(given.get(key), str)), None)


def _unquoted(command: str) -> str:
    """A patch may be one argument of a command line."""
    if re.match(r"apply_patch '", command):
        with suppress(ValueError):
            return shlex.split(command)[1]
    return command


def _replacing(old: str, new: str, *, every: bool = False) -> Callable[[str], str]:
    def replace(before: str) -> str:
        ending = "\r\n" if "\r\n" in before and "\r" not in old else "\n"
        if old.replace("\n", ending) not in before:
            raise CannotReplay
        return before.replace(
            old.replace("\n", ending), new.replace("\n", ending), -1 if every and old else 1
        )

    return replace


def _of_patch(patch: str) -> Iterator[Edit]:
    """Codex's form, which finds each place by the lines around it."""
    parts = _SECTION.split(patch.partition("*** End Patch")[0])
    for kind, path, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        for hunk in filter(str.strip, re.split(r"(?m)^@@.*\n", body)):
            lines = [
                line or " " for line in hunk.removesuffix("\n").split("\n") if not line.startswith("***")
            ]
            old, new = ("\n".join(line[1:] for line in lines if line[0] != mark) for mark in "+-")
            yield Edit(path.strip(), _replacing(old, f"{new}\n" if kind == "Add" else new))
