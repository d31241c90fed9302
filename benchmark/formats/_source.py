"""The one way in which readers reach files: inside the import, bounded, and decoded as people save them."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO
from uuid import uuid4

from benchmark.formats._records import Format
from benchmark.formats._text import MAX_ROWS, TOO_MANY_ROWS, BadFile, decode, json_values
from vmcontrol import extras
from vmcontrol.errors import DeskcheckError
from vmcontrol.plumbing.text import START_BYTES, encoding_of

MIB = 1024 * 1024
MAX_TEXT_BYTES = 1024 * MIB
MAX_BAD_LINES = 20
Stamp = tuple[int, int] | None
# What a reader runs into when a file holds something other than its format promises.
_SHAPE_ERRORS = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError)


@dataclass
class Findings:
    """What an import has to tell beside its counts."""

    skipped: dict[tuple[str, str], None] = field(default_factory=dict)
    notes: dict[str, None] = field(default_factory=dict)
    # Shared by the paths that were given together
    token: str = field(default_factory=lambda: uuid4().hex)
    # Kept on request: for each file read, every path that its reader looked at, and how it stood
    consulted: dict[Path, dict[Path, Stamp]] | None = None
    # Files that look like results and that no format claims, with their labels
    unclaimed: dict[Path, str] = field(default_factory=dict)
    # The first files that no format claims, whatever they look like
    unknown: "dict[Path, Tree]" = field(default_factory=dict)
    # Files that a reader asked for by name, and folders that hold one episode alone
    accounted_for: set[Path] = field(default_factory=set)
    _looking: dict[Path, Stamp] | None = None

    def passed_over(self) -> list[str]:
        return [label for path, label in self.unclaimed.items() if not self.is_accounted_for(path)]

    def is_accounted_for(self, path: Path) -> bool:
        return not self.accounted_for.isdisjoint((path, *path.parents))

    @contextmanager
    def reading(self, path: Path | None) -> Iterator[None]:
        """What is looked at inside counts for `path`, or for nothing."""
        outer, self._looking = self._looking, None
        if path and self.consulted is not None:
            self._looking = self.consulted[path] = {}
        try:
            yield
        finally:
            self._looking = outer

    def looked_at(self, path: Path) -> None:
        if self._looking is not None and path not in self._looking:
            self._looking[path] = stamp(path)


@dataclass(frozen=True)
class Tree:
    """A folder that no reader may leave. `label` is for people; `place` holds between imports."""

    root: Path
    label: str
    place: str
    findings: Findings
    # Asked before the formats that Deskcheck knows
    own_formats: "tuple[Format, ...]" = ()
    memo: dict[Any, Any] = field(default_factory=dict)


def stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns


class Source:
    """A file or folder of an import."""

    was_skipped = False
    _problem: BadFile | None = None

    def __init__(self, path: Path, tree: Tree) -> None:
        self.path, self.tree = path, tree
        self.name = path.name.lower()
        tree.findings.looked_at(path)

    @property
    def label(self) -> str:
        return os.path.normpath(Path(self.tree.label, os.path.relpath(self.path, self.tree.root)))

    @property
    def place(self) -> str:
        return os.path.normpath(Path(self.tree.place, os.path.relpath(self.path, self.tree.root)))

    @property
    def was_named(self) -> bool:
        """Someone asked for this very file, and not for a folder above it."""
        return self.tree.memo.get("named") == self.path

    @property
    def folder(self) -> "Source":
        """It may lie above the import, where it has a name but `find` sees nothing."""
        folder = Source.__new__(Source)
        folder.path, folder.tree, folder.name = self.path.parent, self.tree, self.path.parent.name.lower()
        return folder

    @property
    def is_top(self) -> bool:
        """It is the folder or archive that was given, whose name a copy need not keep."""
        return self.path == self.tree.root

    def account_for(self) -> None:
        """Neither it nor anything under it is reported as passed over."""
        self.tree.findings.accounted_for.add(self.path)

    def skip(self, reason: str) -> None:
        self.tree.findings.skipped[self.label, reason] = None
        self.was_skipped = True

    @contextmanager
    def guard(self, where: str = "", let_through: type[Exception] | tuple[()] = ()) -> Iterator[None]:
        """What goes wrong inside skips this file, or the piece of it named by `where`, and nothing else."""
        prefix = f"{where}: " if where else ""
        try:
            yield
        except let_through:
            raise
        except DeskcheckError as error:
            self.skip(f"{prefix}{error}")
        except OSError as error:
            self.skip(f"{prefix}It cannot be read: {error.strerror or error}.")
        except RecursionError:
            self.skip(f"{prefix}It is nested too deeply.")
        except MemoryError:
            self.skip(f"{prefix}Reading it needs more memory than is free. Split it into several files.")
        except _SHAPE_ERRORS as error:
            self.skip(
                f"{prefix}It does not have the structure of its format ({type(error).__name__}: {error!s:.200})."
            )

    def find(self, name: str) -> "Source | None":
        """The file or folder at `name` under this folder. Names come from files, so none may lead outside."""
        if "\0" in name or len(name) > 1024:
            return None
        path = Path(os.path.normpath(self.path / name.replace("\\", "/")))
        if not path.is_relative_to(self.tree.root):
            return None
        found = Source(path, self.tree)
        return found if os.path.lexists(path) else None

    def and_above(self) -> Iterator["Source"]:
        """Tasks name their files from the root of a repository, which may be any of these."""
        folder = self
        for _ in self.path.parts:
            yield folder
            folder = folder.folder

    def companion(self, name: str) -> "Source | None":
        """As `find`, for a name that the format fixes, in any letter case."""
        spellings = (
            name,
            name.upper(),
            name.capitalize(),
            name.title(),
            Path(name).stem + Path(name).suffix.upper(),
        )
        if found := next(filter(None, map(self.find, spellings)), None):
            found.account_for()
        return found

    def settings(self, name: str) -> dict[str, Any]:
        """The JSON object in a companion file, or an empty one."""
        if file := self.companion(name):
            with file.guard():
                if isinstance(file.document, dict):
                    return file.document
                raise BadFile("It should hold a JSON object.")
        return {}

    def companion_text(self, name: str) -> str:
        if file := self.companion(name):
            with file.guard():
                return file.text()
        return ""

    def children(self) -> list["Source"]:
        if not self.path.is_dir() or not self.path.resolve().is_relative_to(self.tree.root):
            return []
        listed = Source(self.path, self.tree)
        return [Source(path, self.tree) for path in sorted(listed.path.iterdir())]

    def check_link(self) -> None:
        folder, memo = self.path.parent, self.tree.memo
        if memo.get("plain folder") == folder and not self.path.is_symlink():
            return
        target = Path(os.path.realpath(self.path))
        if target == self.path and folder.is_relative_to(self.tree.root):
            # No link leads here, which spares resolving the path of each file beside it.
            memo["plain folder"] = folder
        if not target.exists():
            raise BadFile("It is a broken link.")
        if not target.is_relative_to(self.tree.root):
            raise BadFile("It is a link to somewhere outside the import.")

    def open(self) -> BinaryIO:
        self.check_link()
        if not stat.S_ISREG(self.path.stat().st_mode):
            raise BadFile("It is not a regular file.")
        file = self.path.open("rb")
        if file.peek(32).startswith(b"version https://git-lfs"):
            file.close()
            raise BadFile(
                "It is a Git LFS pointer, not the file itself. Run git lfs pull, then import it again."
            )
        return file

    def read_bytes(self, limit: int = MAX_TEXT_BYTES) -> bytes:
        with self.open() as file:
            if os.fstat(file.fileno()).st_size > limit:
                raise BadFile(f"It is larger than {limit // MIB} MiB.")
            return file.read()

    def text(self, *, strict: bool = False) -> str:
        return decode(self.read_bytes(), strict=strict)

    def head(self, size: int = 65536) -> str:
        with self.open() as file:
            return decode(file.read(size), strict=False)

    @cached_property
    def document(self) -> Any:
        """The file as JSON. Several values in a row read as a list."""
        if not (values := json_values(self.text(strict=True))):
            raise BadFile("It is empty.")
        return values[0] if len(values) == 1 else values

    @cached_property
    def first(self) -> dict[str, Any]:
        """The first of the `rows`, by which formats recognise a file."""
        # Every format asks, and a large broken file should be decoded once.
        if self._problem:
            raise self._problem
        try:
            return next(self.rows(), ("", {}))[1]
        except BadFile as problem:
            self._problem = problem
            raise

    def rows(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """The objects of JSON Lines, of a JSON list, or a lone object; each with where it stands."""
        if self.name.endswith(".parquet"):
            yield from self._parquet_rows()
        elif self.name.endswith(".jsonl") and not self._is_one_document():
            yield from self._lines()
        elif isinstance(self.document, dict):
            yield "", self.document
        elif isinstance(self.document, list):
            if len(self.document) > MAX_ROWS:
                raise BadFile(TOO_MANY_ROWS)
            yield from ((f"item {n}", row) for n, row in enumerate(self.document, 1) if isinstance(row, dict))

    def _is_one_document(self) -> bool:
        start = self.head(256).lstrip()
        return start.startswith("[") or start.partition("\n")[0].strip() == "{"

    def _lines(self) -> Iterator[tuple[str, dict[str, Any]]]:
        with self.open() as file:
            wide, bad = not encoding_of(file.read(START_BYTES)).startswith("utf-8"), 0
            if sum(chunk.count(b"\n") for chunk in iter(lambda: file.read(MIB), b"")) > MAX_ROWS:
                raise BadFile(TOO_MANY_ROWS)
            file.seek(0)
            lines = (
                self.text().encode().split(b"\n")
                if wide
                else iter(lambda: file.readline(MAX_TEXT_BYTES), b"")
            )
            for number, line in enumerate(lines, 1):
                rows: list[Any] = []
                bad += 1
                with self.guard(f"line {number}"):
                    values = json_values(decode(line, "utf-8-sig", strict=True), of_a_line=True)
                    if not all(isinstance(value, dict) for value in values):
                        raise BadFile("It should hold a JSON object.")
                    rows, bad = values, 0
                if bad >= MAX_BAD_LINES:
                    raise BadFile(f"Reading stopped at line {number}, after {bad} bad lines in a row.")
                yield from ((f"line {number}", row) for row in rows)

    def _parquet_rows(self) -> Iterator[tuple[str, dict[str, Any]]]:
        extras.need("parquet")
        from pyarrow import ArrowException, parquet

        with self.open() as file:
            try:
                batches = parquet.ParquetFile(file).iter_batches(batch_size=64)
                for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
                    yield f"row {number}", row
            except ArrowException as error:
                raise BadFile(f"It is not valid Parquet: {error}") from None
