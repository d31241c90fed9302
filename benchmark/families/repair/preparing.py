"""Making a published instance runnable with no image: its source, its Node.js or Python, and its packages."""

import io
import re
from collections.abc import Callable, Collection
from datetime import date
from pathlib import Path
from typing import Any

from django.conf import settings

from benchmark.core import blobs
from benchmark.families.repair import packages, swebench
from benchmark.families.repair.history import Clone, Commit, GitError, fetched
from benchmark.families.repair.instance import Packages
from benchmark.families.repair.mining import shipped
from benchmark.families.repair.mining.miner import SOURCE
from benchmark.families.repair.mining.plans import Planner
from benchmark.families.repair.recipes import Recipe, recipe_for, users_recipes
from benchmark.families.repair.versions import make_current
from benchmark.formats._pictures import extension
from benchmark.formats._values import items, obj
from benchmark.models import Task
from benchmark.resources.downloads.cache import Unusable
from benchmark.resources.downloads.fetching import fetch
from vmcontrol.containers import engine, images
from vmcontrol.errors import DeskcheckError
from vmcontrol.kits.install import install_kit


class Preparer:
    def __init__(
        self, clones: Path | None, allowed_hosts: Collection[str], say: Callable[[str], object]
    ) -> None:
        self._clones, self._allowed, self._say = clones, allowed_hosts, say
        self._recipes, self._planner = users_recipes(), Planner(say, {})
        # An install that has failed is not tried again for the next instance that shares it.
        self._failures: dict[str, DeskcheckError] = {}
        self._last_trees: dict[str, Path] = {}

    def prepare(self, task: Task) -> None:
        """What is done already is not done again. Raises DeskcheckError with a cause that a user can act on."""
        assert task.current
        document = task.current.document
        files = task.current.files | _downloaded(document, task.current.files, self._allowed)
        if document.get("container_image") and _is_here(document["container_image"]):
            make_current(task, document, files, "Prepared")
            return
        if SOURCE in files and document.get("committed"):
            source, committed = files[SOURCE], date.fromisoformat(document["committed"])
        else:
            source, committed = self._source(document["repo"], document["base_commit"])
        published = document.get("published_script") or document["eval_script"]
        recipe = recipe_for(document | {"eval_script": published}, committed, self._recipes)
        chosen = self._packages(source, recipe, committed)
        prepared = {
            key: value
            for key, value in document.items()
            if key not in ("container_image", "activate", "needs")
        }
        prepared |= {
            "source": SOURCE,
            "committed": committed.isoformat(),
            "packages": chosen.model_dump(mode="json"),
            "published_script": published,
            "eval_script": swebench.script_of(recipe.test),
            "test_command": "npm test",
        }
        make_current(task, prepared, files | {SOURCE: source}, "Prepared")

    def rebuild(self, task: Task) -> None:
        """A mined instance, from its facts."""
        assert task.current
        facts = task.current.document
        clone, _ = self._clone(facts["repo"], facts["fix_commit"])
        make_current(task, *shipped.rebuilt(facts, clone, self._planner), "Prepared")

    def _source(self, repo: str, commit: str) -> tuple[str, date]:
        clone, base = self._clone(repo, commit)
        return clone.snapshot(commit), date.fromisoformat(base.date[:10])

    def _clone(self, repo: str, commit: str) -> tuple[Clone, Commit]:
        if not (re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", repo) and re.fullmatch(r"[0-9a-f]{7,64}", commit)):
            raise DeskcheckError("Its repo is not OWNER/NAME, or its base_commit is not a commit's hash.")
        if self._clones is None:
            self._say(f"Fetching {repo}")
            clone = fetched(f"https://github.com/{repo}", commit, settings.HOME / "cache/clones" / repo)
        elif (self._clones / repo).is_dir():
            clone = Clone(self._clones / repo)
        else:
            raise DeskcheckError(f"There is no clone of {repo}. Clone it into {self._clones / repo}.")
        try:
            return clone, clone.commits(commit)[0]
        except GitError as error:
            raise GitError(f"The clone of {repo} lacks the commit {commit[:12]}. Fetch it there.") from error

    def _packages(self, source: str, recipe: Recipe, committed: date) -> Packages:
        # The end of the commit's quarter, so that commits with no lock file can share their packages too
        year, month = divmod(committed.year * 12 + (committed.month + 2) // 3 * 3, 12)
        chosen = Packages(
            node=recipe.node,
            install=recipe.install,
            browser=recipe.browser,
            as_of=f"{year}-{month + 1:02}-01",
        )
        wanted = packages.of_source(source)
        chosen.key = packages.key_of(wanted, chosen)
        install_kit(chosen.kit, self._say)
        if chosen.key in self._failures:
            raise self._failures[chosen.key]
        try:
            if not (packages.trees_home() / chosen.key).is_dir():
                self._say(f"Installing the packages of {recipe.repo} at {committed}")
            self._last_trees[recipe.repo] = packages.installed(
                wanted, chosen, self._last_trees.get(recipe.repo)
            )
        except DeskcheckError as error:
            self._failures[chosen.key] = DeskcheckError(
                f"{error} A recipe can change how they are installed."
            )
            raise self._failures[chosen.key] from error
        return chosen


def _downloaded(document: dict[str, Any], files: dict[str, str], allowed: Collection[str]) -> dict[str, str]:
    """The published rows give only addresses for the issue's pictures and the hidden tests' binary files."""
    assets = {
        obj(each).get("path"): obj(each).get("url")
        for each in items(obj(document, "image_assets").get("test_patch"))
    }
    addresses = {name: name for name in document.get("images") or ()}
    addresses |= {name: assets.get(path) for path, name in obj(document, "test_files").items()}
    return {
        name: _download(str(address), allowed)
        for name, address in addresses.items()
        if address and name not in files
    }


def _download(address: str, allowed: Collection[str]) -> str:
    try:
        fetch(address, held := io.BytesIO(), allowed)
    except Unusable as error:
        raise DeskcheckError(
            f"{address} could not be downloaded. {error} A checkout of the benchmark's tasks holds these files."
        ) from error
    return blobs.put(held.getvalue(), extension(held.getvalue()))


def _is_here(image: str) -> bool:
    try:
        with engine.connected() as client:
            return images.find(client, image) is not None
    except DeskcheckError:
        return False
