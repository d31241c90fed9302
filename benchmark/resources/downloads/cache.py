"""Reading and writing the cache."""

from collections.abc import Iterable
from pathlib import Path

from benchmark.core import blobs
from benchmark.resources.downloads.models import Download
from benchmark.taskfile.spec import digest
from vmcontrol.errors import DeskcheckError, SandboxError
from vmcontrol.guest.protocol import MAX_BODY

# As much as a desktop takes in one file
MAX_BYTES = MAX_BODY
TOO_LARGE = f"It is larger than {MAX_BYTES // 2**20} MiB."


class Unusable(DeskcheckError):
    """One file cannot be had, or is not what the task means. The others are not affected."""


def cached(urls: Iterable[str]) -> dict[str, Download]:
    return {found.url: found for found in Download.objects.in_bulk([digest(url) for url in urls]).values()}


def read(url: str) -> bytes:
    if found := Download.objects.filter(pk=digest(url)).first():
        return blobs.read(found.blob)
    raise SandboxError(f"The download cache lacks {url}. An admin can fetch it by preparing the suite.")


def store(url: str, name: str, file: Path) -> None:
    """Raises Unusable for what often stands in a file's place, which would fail every episode."""
    size = file.stat().st_size
    if size > MAX_BYTES:
        raise Unusable(TOO_LARGE)
    with file.open("rb") as stream:
        start = stream.read(200).lstrip().lower()
    if start.startswith(b"version https://git-lfs"):
        raise Unusable("It is a Git LFS pointer. Run `git lfs pull` in the clone.")
    if start.startswith((b"<!doctype html", b"<html")) and not _may_be_a_page(name):
        raise Unusable("It is a web page, such as a sign-in form or a warning, and not the file.")
    Download.objects.update_or_create(
        pk=digest(url), defaults={"url": url, "blob": blobs.put_file(file), "size": size}
    )


def _may_be_a_page(name: str) -> bool:
    return Path(name).suffix.lower() in ("", ".html", ".htm", ".xhtml", ".txt", ".php", ".bin")
