"""What preparing and judging keep on this machine's disk. Each part is made again when it is needed."""

import shutil
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from benchmark.families.repair import packages
from benchmark.models import Episode, Task
from vmcontrol.errors import DeskcheckError
from vmcontrol.plumbing.files import file_lock


@dataclass(frozen=True)
class Cache:
    path: Path
    kind: str
    # The projects whose current tasks use it, and how many tasks do. None where that is not known.
    used_by: Counter[str] | None = None

    @property
    def name(self) -> str:
        return f"{self.path.parent.name}/{self.path.name}"

    @property
    def size(self) -> int:
        return (
            packages.size_of_folder(self.path) if self.used_by is None else packages.size_of_tree(self.path)
        )

    @property
    def users(self) -> str:
        return ", ".join(f"{count} of {repo}" for repo, count in (self.used_by or Counter()).most_common())


def caches() -> list[Cache]:
    users: dict[str, Counter[str]] = {}
    prepared = Task.objects.filter(current__document__has_key="packages")
    for key, repo in prepared.values_list("current__document__packages__key", "current__document__repo"):
        users.setdefault(str(key), Counter())[str(repo)] += 1
    # What only a private suite uses must not look unused to others.
    everyones = Task._base_manager.filter(current__document__has_key="packages")
    private = (
        set(map(str, everyones.values_list("current__document__packages__key", flat=True))) - users.keys()
    )
    trees = (
        tree for tree in sorted(packages.trees_home().glob("*")) if not (tree.suffix or tree.name in private)
    )
    found = [
        Cache(
            tree,
            "Python packages" if (tree / "pyvenv.cfg").exists() else "npm packages",
            users.get(tree.name, Counter()),
        )
        for tree in trees
    ]
    others = {
        packages.downloads_folder(): "Downloaded packages",
        settings.HOME / "cache/clones": "Fetched commits",
        settings.HOME / "cache/dependencies": "Other instances' dependencies",
    }
    return [Cache(path, kind) for path, kind in others.items() if path.is_dir()] + found


def prune(chosen: list[Cache]) -> None:
    live = Episode._base_manager.filter(status__in=Episode.LIVE)
    if live.filter(version__document__has_key="instance_id").exists():
        raise DeskcheckError(
            "A repair episode is under way, and may be using these. Try again when it has ended."
        )
    for cache in chosen:
        with file_lock(cache.path.with_suffix(".lock")):
            # It goes at once, so that nobody takes half of a tree for a whole one.
            draft = cache.path.with_suffix(".draft")
            shutil.rmtree(draft, ignore_errors=True)
            cache.path.with_suffix(".size").unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                shutil.rmtree(cache.path.rename(draft))
