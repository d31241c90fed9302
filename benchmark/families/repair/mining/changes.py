"""A change that may become an instance: a commit, a text-only instance, or the edits in a chat log."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from datetime import date
from functools import cached_property
from typing import Any

from benchmark.families.repair import paths
from benchmark.families.repair.history import Clone, Commit

MAX_FILES, MAX_LINES = 50, 2000
# SWE-bench Multimodal's fixes are often no larger than this.
SMALL_FILES, SMALL_LINES = 2, 20
_LANGUAGES = {
    "Python": ("py", "mplstyle"),
    "TypeScript": ("ts", "tsx"),
    "CSS, Less or Sass": ("css", "less", "scss"),
    "HTML or SVG": ("html", "svg", "jinja", "hbs"),
}
_HEADER = re.compile(r'(?m)^diff --git "?a/.*?"? "?b/(.*?)"?\r?$')
_HUNK = re.compile(r"@@ -\S+ \+(\d+)")


class Rejected(Exception):
    """`stage` is a key of the funnel's."""

    def __init__(self, stage: str, reason: str) -> None:
        self.stage, self.reason = stage, reason


@dataclass
class FileChange:
    # By its number in the new file, each added line
    added: dict[int, str] = field(default_factory=dict)
    # For each removed line, the number of the line that now follows its place
    removed: list[int] = field(default_factory=list)
    # The lines around them, and the removed ones
    known_before: list[str] = field(default_factory=list)
    is_deleted: bool = False


def files_of(patch: str) -> dict[str, FileChange]:
    parts = _HEADER.split(patch)
    return {path: _file_change(section) for path, section in zip(parts[1::2], parts[2::2], strict=True)}


def _file_change(section: str) -> FileChange:
    change, number = FileChange(is_deleted="\ndeleted file mode" in section[:100]), None
    for line in section.split("\n"):
        if hunk := _HUNK.match(line):
            number = int(hunk[1][:9])
        elif number is not None and line.startswith("+"):
            change.added[number] = line[1:]
            number += 1
        elif number is not None and line.startswith(("-", " ")):
            change.known_before.append(line[1:])
            change.removed += [number] * (line[0] == "-")
            number += line[0] == " "
    return change


@dataclass(frozen=True)
class Size:
    files: int
    lines: int

    @classmethod
    def of(cls, patch: str) -> "Size":
        """Of the product's own code."""
        code = [change for path, change in files_of(patch).items() if paths.is_product(path)]
        return cls(len(code), sum(len(each.added) + len(each.removed) for each in code))

    @property
    def is_small(self) -> bool:
        return self.files <= SMALL_FILES and self.lines <= SMALL_LINES


@dataclass
class Tree:
    """The files of a commit, with any `edits` laid over them."""

    clone: Clone
    revision: str
    edits: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def paths(self) -> set[str]:
        return {*self.clone.paths(self.revision), *self.edits}

    def text(self, path: str) -> str:
        """Empty if there is no such file."""
        if path in self.edits or path not in self.paths:
            return self.edits.get(path, "")
        return self.clone.read(self.revision, path).decode(errors="replace")

    def mentioning(self, pattern: str, among: Iterable[str]) -> list[str]:
        return sorted(set(self.clone.grep(self.revision, pattern)) & set(among))

    def snapshot(self) -> str:
        return self.clone.snapshot(self.revision, {path: text.encode() for path, text in self.edits.items()})


@dataclass
class Change:
    # The draft's fields so far, with at least its id, its issue and its patches
    document: dict[str, Any]
    day: date
    before: Tree
    after: Tree
    # The blobs of the task's files
    files: dict[str, str] = field(default_factory=dict)

    @cached_property
    def code(self) -> list[str]:
        return [path for path in files_of(self.document["patch"]) if paths.is_product(path)]

    @cached_property
    def tests(self) -> dict[str, FileChange]:
        found = files_of(self.document.get("test_patch") or "")
        return {path: change for path, change in found.items() if not change.is_deleted}


def described(patch: str) -> dict[str, Any]:
    """The `size` of a fix, and the `language` of most of its lines."""
    lines = Counter[str]()
    for path, change in files_of(patch).items():
        if paths.is_product(path):
            ending = path.rpartition(".")[2].lower()
            name = next((name for name, endings in _LANGUAGES.items() if ending in endings), "JavaScript")
            lines[name] += len(change.added) + len(change.removed)
    return {"size": asdict(Size.of(patch)), "language": max(lines, key=lines.__getitem__, default="Other")}


def key_of(clone: Clone, sha: str) -> str:
    return f"{clone.name}-{sha[:10]}"


def of_commit(clone: Clone, commit: Commit) -> Change:
    if not commit.parents:
        raise Rejected("fix", "It has no parent.")
    changed = clone.changed(commit)
    tests = [path for path in changed if paths.is_test(path) or path.endswith("conftest.py")]
    if not (fix := [path for path in changed if path not in tests]):
        raise Rejected("fix", "It changes only tests." if tests else "It changes nothing.")
    if len(changed) > 20 * MAX_FILES:
        raise Rejected("fix", f"It changes {len(changed):,} files, which is too many for one bug.")
    document = {
        "instance_id": key_of(clone, commit.sha),
        "repo": clone.project,
        "base_commit": commit.parents[0],
        "fix_commit": commit.sha,
        "created_at": commit.date,
        "problem_statement": commit.message,
        "commit_message": commit.message,
        "issue_author": {"kind": "commit"},
        "patch": clone.diff(commit, fix),
        "test_patch": clone.diff(commit, tests),
    }
    day = date.fromisoformat(commit.date[:10])
    return Change(document, day, Tree(clone, commit.parents[0]), Tree(clone, commit.sha))


def of_instance(clone: Clone, document: dict[str, Any], files: dict[str, str]) -> Change:
    """One that was imported with no source. It keeps its own issue and its lists of tests."""
    if lacking := [key for key in ("instance_id", "base_commit", "patch") if not document.get(key)]:
        raise Rejected("fix", f"It has no {lacking[0]}.")
    dropped = (
        "needs",
        "visual_checks",
        "container_image",
        "activate",
        "eval_script",
        "log_parser",
        "eval_type",
    )
    kept = {key: value for key, value in document.items() if key not in dropped and value is not None}
    kept["images"] = [name for name in document.get("images") or [] if name in files]
    (base,) = clone.commits(document["base_commit"])
    tree = Tree(clone, base.sha)
    return Change(kept, date.fromisoformat(base.date[:10]), tree, tree, dict(files))


def check_worth_trying(change: Change) -> None:
    """What can be told with nothing installed, where the tests must supply the pictures."""
    size = Size.of(change.document["patch"])
    if not size.files:
        raise Rejected("fix", "It changes only documents, examples or settings.")
    if size.files > MAX_FILES or size.lines > MAX_LINES:
        raise Rejected("fix", f"It changes {size.lines:,} lines in {size.files} files, too many for one bug.")
    if not (change.tests or any(map(paths.is_stylesheet, change.code))):
        raise Rejected("fix", "It changes no test and no stylesheet, so nothing shows what it is about.")
