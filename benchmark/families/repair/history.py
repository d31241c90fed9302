"""Reading a researcher's own clone. Nothing of it is checked out or run on the host."""

import gzip
import io
import os
import re
import subprocess
import tarfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from benchmark.core import blobs
from benchmark.families.repair import paths
from vmcontrol.errors import DeskcheckError
from vmcontrol.plumbing.files import file_lock

_LINK, _PROGRAM = b"120000", b"100755"
_DIFF = ("diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv")


class GitError(DeskcheckError):
    pass


@dataclass(frozen=True)
class Commit:
    sha: str
    parents: list[str]
    date: str
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


class Clone:
    def __init__(self, path: Path) -> None:
        folder = Path(os.fsdecode(_git(path, "rev-parse", "--absolute-git-dir").rstrip(b"\n")))
        self.folder = folder
        # A link to a clone may be better named than the folder that it leads to.
        is_whole = path.resolve() in (folder, folder.parent) and path.absolute().name not in (".git", "..")
        named = path.absolute() if is_whole else folder.parent if folder.name == ".git" else folder
        self.name = named.name.removesuffix(".git")

    @cached_property
    def project(self) -> str:
        """OWNER/NAME, if its origin tells."""
        with suppress(GitError):
            origin = _git(self.folder, "config", "remote.origin.url").decode(errors="replace").strip()
            if found := re.fullmatch(r"(?:\w+://[^/]+/|[^/]+:)([\w.-]+/[\w.-]+?)(?:\.git)?/?", origin):
                return found[1]
        return self.name

    def paths(self, revision: str) -> list[str]:
        listed = _git(self.folder, "ls-tree", "-rz", "--name-only", "--end-of-options", revision)
        return os.fsdecode(listed).split("\0")[:-1]

    def read(self, revision: str, path: str) -> bytes:
        return _git(self.folder, "cat-file", "blob", f"{revision}:{path}")

    def grep(self, revision: str, pattern: str) -> list[str]:
        """The text files that match an extended regular expression."""
        with suppress(GitError):
            found = os.fsdecode(_git(self.folder, "grep", "-lzIE", "-e", pattern, revision, "--"))
            return [each.partition(":")[2] for each in found.split("\0")[:-1]]
        return []

    def commit_before(self, moment: datetime) -> Commit:
        """The last of the current branch."""
        sha = _git(self.folder, "rev-list", "-1", f"--before={moment.isoformat()}", "HEAD").decode().strip()
        return self.commits(sha or "HEAD")[0]

    def commits(self, revisions: str, paths: Sequence[str] = ()) -> list[Commit]:
        """One commit, or those of a range such as v1..v2 that touch `paths`, oldest first."""
        walk = ["--reverse", "--no-merges"] if ".." in revisions else ["--no-walk"]
        shown = _git(
            self.folder,
            "log",
            "-z",
            "--format=%H%n%P%n%cI%n%B",
            *walk,
            "--end-of-options",
            revisions,
            "--",
            *paths,
        )
        entries = (entry.split("\n", 3) for entry in shown.decode(errors="replace").split("\0") if entry)
        return [
            Commit(sha, parents.split(), date, message.strip()) for sha, parents, date, message in entries
        ]

    def changed(self, commit: Commit, kinds: str = "AMDT") -> list[str]:
        names = _git(
            self.folder, *_DIFF, "--name-only", "-z", f"--diff-filter={kinds}", commit.parents[0], commit.sha
        )
        return os.fsdecode(names).split("\0")[:-1]

    def diff(self, commit: Commit, paths: Sequence[str]) -> str:
        if not paths:
            return ""
        try:
            return _git(self.folder, *_DIFF, "--binary", commit.parents[0], commit.sha, "--", *paths).decode()
        except UnicodeDecodeError:
            raise GitError("It changes a text file that is not UTF-8.") from None

    def snapshot(self, revision: str, edits: Mapping[str, bytes] | None = None) -> str:
        """The blob of its files as a tar archive. `git archive` would leave out or rewrite some of them."""
        listing = _git(self.folder, "ls-tree", "-rz", "--end-of-options", revision).split(b"\0")[:-1]
        entries = [(*head.split(), name) for head, _, name in (line.partition(b"\t") for line in listing)]
        entries = [
            entry for entry in entries if entry[1] == b"blob" and os.fsdecode(entry[3]) not in (edits or {})
        ]
        contents = io.BytesIO(
            _git(self.folder, "cat-file", "--batch", stdin=b"\n".join(e[2] for e in entries))
        )
        packed = io.BytesIO()
        with (
            gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=3, mtime=0) as stream,
            tarfile.open(fileobj=stream, mode="w") as archive,
        ):
            for mode, _, _, name in entries:
                size = contents.readline().split()[-1]
                # A partial clone leaves out large files. No test misses those of the manual.
                if not size.isdigit() and paths.is_beside_the_product(os.fsdecode(name)):
                    continue
                if not size.isdigit():
                    raise GitError(f"The clone lacks the content of {os.fsdecode(name)}.")
                data = contents.read(int(size) + 1)[:-1]
                member = tarfile.TarInfo(os.fsdecode(name))
                member.mode = 0o755 if mode == _PROGRAM else 0o644
                if mode == _LINK:
                    member.type, member.linkname = tarfile.SYMTYPE, os.fsdecode(data)
                else:
                    member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
            for path, data in (edits or {}).items():
                member = tarfile.TarInfo(path)
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
        return blobs.put(packed.getvalue(), "tgz")


def fetched(address: str, commit: str, folder: Path) -> Clone:
    """A bare repository in `folder` that has this commit and its parent, with no more of its history."""
    folder.mkdir(parents=True, exist_ok=True)
    with file_lock(folder / "fetching.lock"):
        _git(folder, "init", "--bare", "--quiet")
        patience = ("-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60", "-c", "core.askPass=true")
        _git(folder, *patience, "fetch", "--quiet", "--depth=2", "--end-of-options", address, commit)
    return Clone(folder)


def _git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    command = [
        "git",
        "--literal-pathspecs",
        "-c",
        "log.showSignature=false",
        "-c",
        "core.quotePath=false",
        "-C",
        str(folder),
        *arguments,
    ]
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, check=False)
    except OSError as error:
        raise GitError(f"git could not be run: {error.strerror}.") from error
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
        raise GitError(f"git says: {said}")
    return done.stdout
