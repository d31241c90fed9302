"""How to install and test a JavaScript project, from its own files."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from benchmark.families.repair import paths, recipes
from benchmark.families.repair.mining import node_locks, node_tests
from benchmark.families.repair.mining.changes import Change, Rejected, Tree
from benchmark.formats._values import items, obj

# Linters, manuals and release tools are most of an install, and no test needs them.
_TOOLS = re.compile(
    r"(^|[/@-])(es|style|commit|html|markdown|ts|rs|ox)lint|(^|[/@])(prettier|biome|husky|lint-staged|nano-staged|"
    r"semantic-release|release-it|changesets|standard-version|conventional|commitizen|cz-|np$|lerna|danger|"
    r"dumi|umijs|docusaurus|vuepress|vitepress|storybook|typedoc|jsdoc|docsearch|gh-pages|marked-man|size-limit|"
    r"statoscope|arethetypeswrong|dts-bundle|codecov|coveralls|cypress|puppeteer|playwright|recheck|"
    r"webpack-bundle-analyzer|simple-git-hooks)|^@vitest/(coverage|ui)|/tools$"
)
_FOR_PHONES = re.compile(r"\b(mobile|phones?|touch)\b", re.IGNORECASE)
_SKIPPED_BUILDS = re.compile(r"type|decl|dts|man\b|doc|site|lint|clean|reset|\bmin")
_BUILT = r"""['"](\.\./)+(build|dist|lib)['"/]|['"]\.\.(/\.\.)*/?['"]"""
_RUNNERS = {
    "karma": 'RESULTS="$REPORT" karma start {options} --single-run',
    "vitest": (
        'vitest run --config "$WATCHERS/vitest_config.mjs" --root . --reporter=default --reporter=json '
        '--outputFile="$REPORT" "$@"'
    ),
    "jest": (
        "jest {options} --ci --runInBand --coverage=false --testTimeout=60000 --forceExit "
        '--json --outputFile="$REPORT" ${{1:+--runTestsByPath}} "$@"'
    ),
    "mocha": 'RESULTS="$REPORT" mocha {options} --exit "$@"',
    "node --test": (
        "node {options} --test --test-reporter=dot --test-reporter-destination=stdout "
        '--test-reporter=junit --test-reporter-destination="$REPORT" "$@"'
    ),
}
_WITH_A_VALUE = ("--require", "-r", "--config", "-c", "--ui", "--loader", "--import", "--env", "--file")
_SWITCHES = re.compile(r"--auto-watch|--experimental-[\w-]+|\S*karma\S*\.[cm]?[jt]s")


@dataclass
class _Package:
    tree: Tree
    folder: str

    @cached_property
    def manifest(self) -> dict[str, Any]:
        file = posixpath.join(self.folder, "package.json")
        try:
            return obj(json.loads(self.tree.text(file).removeprefix("\ufeff") or "{}"))
        except (ValueError, RecursionError) as error:
            raise Rejected("runs", f"Its {file} cannot be read: {error}.") from error

    @property
    def needs(self) -> dict[str, str]:
        kinds = ("peerDependencies", "devDependencies", "dependencies")
        return {name: str(version) for kind in kinds for name, version in obj(self.manifest, kind).items()}

    @property
    def scripts(self) -> dict[str, str]:
        return {name: str(script) for name, script in obj(self.manifest, "scripts").items()}

    def has(self, path: str) -> bool:
        return posixpath.normpath(posixpath.join(self.folder, path)) in self.tree.paths


def fields(change: Change, as_of: date, *, exact: bool) -> dict[str, Any]:
    """Those of an instance. With `exact`, the project's own packages are at the versions of its lock file."""
    tree = change.after
    files = node_tests.files_to_run(change)
    root = _Package(tree, "")
    above = (_Package(tree, str(folder)) for folder in list(PurePosixPath(files[0]).parents)[:-1])
    package = next((each for each in above if _runner(each)), root)
    if not (runner := _runner(package)):
        raise Rejected("runs", "Its package.json names none of Jest, Vitest, Mocha, Karma and node --test.")
    own = [posixpath.relpath(file, package.folder) for file in files if file.startswith(package.folder)]
    ranges, sources = _wanted(root, package)
    wanted = {name: _any_of_its_major(version) for name, version in ranges.items()}
    wanted |= (node_locks.locked_versions(tree, ranges) if exact else {}) | node_locks.published_twins(tree)
    sheets = [path for path in tree.paths if paths.is_stylesheet(path) and paths.is_product(path)]
    compilers = {"less": ".less", "sass": ".scss"}
    wanted = {
        name: "*" for name, end in compilers.items() if any(path.endswith(end) for path in sheets)
    } | wanted
    about = [package.manifest.get("name"), package.manifest.get("description")]
    about += items(package.manifest.get("keywords"))
    enter = f"cd {shlex.quote(package.folder)}\n" if package.folder else ""
    needs_building = runner != "karma" and package.has("package.json") and tree.mentioning(_BUILT, files)
    sources_folder = posixpath.join(package.folder, "src")
    has_sources = any(path.startswith(f"{sources_folder}/") for path in tree.paths)
    is_compiled_by_runner = runner in ("jest", "vitest")
    return {
        "packages": {
            "node": recipes.node_of(as_of),
            "wanted": sorted(f"{name}@{version}" for name, version in wanted.items()),
            "install": recipes.INSTALL,
        },
        "package_sources": sources,
        "build": enter + " && ".join(_build(package)) if needs_building and not is_compiled_by_runner else "",
        "test_command": enter + _command(runner, package),
        "test_arguments": own,
        "selected": node_tests.suites_in(files, tree) if runner == "karma" else [],
        "watched": [""],
        "stylesheets": [sources_folder if has_sources else package.folder or "*"] if sheets else [],
        "viewports": ["phone" if _FOR_PHONES.search(" ".join(map(str, about))) else "desktop"],
    }


def _runner(package: _Package) -> str:
    """One that its scripts call, or else one that it depends on."""
    tests = " ".join(script for name, script in package.scripts.items() if "test" in name)
    called = [name for name in _RUNNERS if re.search(name.replace(" ", r"\b[^&]* ") + r"\b", tests)]
    return next(iter(called or [name for name in _RUNNERS if name in package.needs]), "")


def _command(runner: str, package: _Package) -> str:
    """With the variables, and the options that load something, of the project's own call of that runner."""
    program, variables, options = runner.split()[0], ["CI=true", "NO_COLOR=1"], list[str]()
    scripts = sorted(package.scripts.items(), key=lambda each: each[0] != "test")
    calls = (call for name, script in scripts if "test" in name for call in re.split(r"&&|;|\|\|", script))
    with suppress(ValueError):
        words = shlex.split(next((call for call in calls if re.search(rf"\b{program}\b", call)), ""))
        for word, following in zip(words, [*words[1:], ""], strict=False):
            if found := re.fullmatch(r"([A-Z_]+)=(.*)", word):
                kept = '"$NODE_OPTIONS "' if found[1] == "NODE_OPTIONS" else ""
                variables.append(f"{found[1]}={kept}{shlex.quote(found[2])}")
            elif word.partition("=")[0] in _WITH_A_VALUE:
                options += [word] if "=" in word else [word, following]
            elif _SWITCHES.fullmatch(word):
                options.append(word)
    if runner == "node --test" or not (
        flags := [each for each in options if each.startswith("--experimental")]
    ):
        flags = []
    variables += [f'NODE_OPTIONS="$NODE_OPTIONS {" ".join(flags)}"'] * bool(flags)
    given = shlex.join(each for each in options if each not in flags)
    return " ".join([*variables, _RUNNERS[runner].format(options=given)])


def _build(package: _Package, name: str = "build", depth: int = 0) -> Iterator[str]:
    """The steps of its build that tests need."""
    for step in filter(None, map(str.strip, package.scripts.get(name, "true").split("&&"))):
        inner = re.fullmatch(r"(?:npm run|(?:pnpm|yarn)(?: run)?) +([\w:-]+)", step)
        if not inner or depth > 5:
            yield step
        elif not _SKIPPED_BUILDS.search(inner[1]):
            yield from _build(package, inner[1], depth + 1)


def _wanted(root: _Package, package: _Package) -> tuple[dict[str, str], dict[str, str]]:
    """The versions to install, and the source files of those of the repository's packages that are not built."""
    tree = root.tree
    folders = (path.rpartition("/")[0] for path in sorted(tree.paths) if path.endswith("/package.json"))
    beside = (
        _Package(tree, folder) for folder in folders if folder.count("/") < 3 and not paths.is_test(folder)
    )
    own = (
        {each.manifest.get("name"): each for each in beside}
        if package.folder or _has_workspaces(root)
        else {}
    )
    wanted, sources, waiting = dict[str, str](), dict[str, str](), [package, root]
    for each in waiting:
        for name, version in each.needs.items():
            if name in wanted or _TOOLS.search(name):
                continue
            if inner := own.get(name):
                wanted[name] = f"file:{inner.folder}"
                entries = (f"src/index.{end}" for end in ("ts", "tsx", "js", "jsx"))
                entry = next(filter(inner.has, entries), "")
                # A tool of the repository's own would need building, with much that no test uses.
                if "bin" not in inner.manifest:
                    waiting.append(inner)
                    if entry and not inner.has(str(inner.manifest.get("main", "index.js"))):
                        sources[name] = f"{inner.folder}/{entry}"
            else:
                wanted[name] = version
    return wanted, sources


def _has_workspaces(root: _Package) -> bool:
    return "workspaces" in root.manifest or root.has("pnpm-workspace.yaml")


def _any_of_its_major(version: str) -> str:
    """The date settles the version, so that raising a minimum does not call for another install."""
    if version.startswith(("catalog:", "workspace:")):
        return "*"
    if early := re.fullmatch(r"\^0\.([1-9]\d*)\.[\dx]+", version):
        return f"<0.{int(early[1]) + 1}.0"
    found = re.fullmatch(r"\^([1-9]\d*)\.[\d.x]+", version)
    return found[1] if found else version
