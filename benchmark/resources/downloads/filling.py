"""Filling the cache for some tasks, from the web or from a folder."""

import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from benchmark.models import Task
from benchmark.resources.downloads import cache, folders
from benchmark.resources.downloads.wanted import Wanted, named_by_getters, wanted_by
from benchmark.taskfile.files import specs_of
from benchmark.taskfile.spec import TaskSpec

# After so many failures to connect in a row, a site's other files are not waited for.
MAX_SILENCES = 3
# For each URL, every place where a task names it
Needed = dict[str, dict[Wanted, TaskSpec]]
# Stores one URL's file, or raises Unusable
Obtain = Callable[[str], None]


def needed_by(tasks: Iterable[Task]) -> Needed:
    needed: Needed = {}
    for task in tasks:
        for spec in specs_of(task.current.document) if task.current else ():
            for wanted in wanted_by(spec):
                needed.setdefault(wanted.url, {})[wanted] = spec
    return needed


def from_the_web(needed: Needed, allowed: Collection[str]) -> Obtain:
    # Imported late, so that a server does not carry an HTTP client.
    from benchmark.resources.downloads import fetching

    silences: dict[str, list[fetching.DownloadUnreachable]] = {}

    def obtain(url: str) -> None:
        failures = silences.setdefault("/".join(url.split("/")[:3]), [])
        if len(failures) >= MAX_SILENCES:
            raise failures[-1]
        name = next(iter(needed[url])).name
        with tempfile.NamedTemporaryFile(prefix="deskcheck-download-") as draft:
            try:
                fetching.fetch(url, draft, [host.lower() for host in allowed])
            except fetching.DownloadUnreachable as error:
                failures.append(error)
                raise
            failures.clear()
            draft.flush()
            cache.store(url, name, Path(draft.name))

    return obtain


def from_a_folder(needed: Needed, folder: Path) -> Obtain:
    def obtain(url: str) -> None:
        for wanted, spec in needed[url].items():
            results = [name for _, name in named_by_getters(spec, "vm_file")]
            if file := folders.find(folder, wanted, results):
                return cache.store(url, wanted.name, file)
        raise cache.Unusable("It is not in the folder.")

    return obtain


def fill(urls: Iterable[str], obtain: Obtain) -> Iterator[tuple[str, str]]:
    """Each URL as it is dealt with, and why it could not be had, if so."""
    for url in urls:
        try:
            obtain(url)
        except (cache.Unusable, OSError) as error:
            yield url, str(error)
        else:
            yield url, ""
