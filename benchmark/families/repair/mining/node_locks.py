"""What a JavaScript project's lock file says of the packages that the project names itself."""

import json
import re
from contextlib import suppress
from typing import Any

import yaml

from benchmark.families.repair.mining.changes import Tree
from benchmark.formats._values import obj

_VERSION = re.compile(r"\d+\.\d+\.\d+(-[A-Za-z0-9.-]+)?")


def _of_npm(tree: Tree) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        lock = json.loads(tree.text("package-lock.json") or "{}")
        listed = obj(lock, "packages").items()
        return obj(lock, "dependencies") | {path.removeprefix("node_modules/"): held for path, held in listed}
    return {}


def _of_pnpm(tree: Tree) -> dict[str, Any]:
    with suppress(yaml.YAMLError, RecursionError):
        # The rest of it lists every package of the tree, and takes seconds to parse.
        lock = obj(yaml.safe_load(tree.text("pnpm-lock.yaml").partition("\npackages:")[0]))
        importers = [*reversed(obj(lock, "importers").values()), lock]
        kinds = ("devDependencies", "dependencies")
        return {name: held for each in importers for kind in kinds for name, held in obj(each, kind).items()}
    return {}


def locked_versions(tree: Tree, ranges: dict[str, str]) -> dict[str, str]:
    """For those of these packages that a lock file of npm, pnpm or Yarn takes from the registry."""
    locked, yarn, found = _of_npm(tree) | _of_pnpm(tree), tree.text("yarn.lock"), {}
    for name, wanted in ranges.items():
        entry = rf'(?m)(?:^|[" ]){re.escape(name)}@(?:npm:)?{re.escape(wanted)}[",:].*\n +version:? "?(\S+)'
        held = in_yarn[1] if (in_yarn := re.search(entry, yarn)) else locked.get(name)
        version = _VERSION.match(str(obj(held).get("version", held)))
        if version and ":" not in wanted and "/" not in wanted:
            found[name] = version[0]
    return found


def published_twins(tree: Tree) -> dict[str, str]:
    """A package that the lock file takes from a git host is taken from the registry, at the same version."""
    return {
        (alias := path.rpartition("node_modules/")[2]): f"npm:{held.get('name', alias)}@{held.get('version')}"
        for path, held in _of_npm(tree).items()
        if re.match(r"git|https://(\w+\.)?github\.com/", str(obj(held).get("resolved")))
    }
