"""How to install and test a Python project, from its own files."""

import ast
import configparser
import re
import shlex
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any

from benchmark.families.repair import paths, python_packages
from benchmark.families.repair.instance import instance_of
from benchmark.families.repair.mining.changes import Change, FileChange, Rejected, Tree
from benchmark.formats._values import items, obj
from vmcontrol.kits.catalog import PYTHON_MINORS

# Beside the changed tests, this many of their neighbours must keep passing.
NEIGHBOURS = 15
MAX_WATCHED = 40
_NOT_FOR_TESTS = re.compile(r"doc|lint|typ|build|releas|publish|bench|example|notebook|format|style|^ci$|all")
_TOOLS = re.compile(
    r"(flake8|ruff|black|isort|mypy|pylint|pyright|ty$|types-|pre-commit|flit|twine|tox|nox|hatch|build$|wheel$|"
    r"sphinx|numpydoc|mkdocs|jupyter|ipykernel|notebook|nb|codecov|coveralls|bump|taskipy|pytest-randomly|kaleido)"
    r"|.*-stubs$"
)
_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(\[[\w,\s-]*\])?\s*([<>=!~;(][^#@]*)?(#.*)?")
_REQUIREMENTS_FILE = re.compile(r"(requirements[/_.-]?(test\w*|dev)?|(test|dev)[_-]requirements)\.txt")
_VERSION_FILE = (
    "__version__ = version = '99.0.0'; __version_tuple__ = version_tuple = (99, 0, 0); "
    "__commit_id__ = commit_id = None"
)


def fields(change: Change, as_of: date) -> dict[str, Any]:
    """Those of an instance."""
    tree = change.after
    project = _toml(tree)
    name = _name(project, tree)
    wanted = {"pytest": "pytest"}
    for line in _requirements(project, tree):
        found = _REQUIREMENT.fullmatch(str(line))
        if found and (package := _normal(found[1])) != _normal(name) and not _TOOLS.match(package):
            wanted[package] = "".join(filter(None, found.groups()[:3])).strip()
    # The first stops the clock, and the second draws Altair's charts.
    helpers = ["time-machine"] * (as_of.year > 2021) + ["vl-convert-python"] * ("altair" in {*wanted, name})
    wanted = {each: each for each in helpers} | wanted
    # Coverage and parallel workers only slow a few tests down.
    quick = [
        option for plugin, option in (("pytest-cov", "--no-cov"), ("pytest-xdist", "-n0")) if plugin in wanted
    ]
    root = (
        "src"
        if any(path.startswith("src/") and path.endswith("/__init__.py") for path in tree.paths)
        else "."
    )
    command = ["python -m pytest -p no:cacheprovider --continue-on-collection-errors -q", *quick]
    return {
        "packages": {
            "python": _version(project, as_of),
            "wanted": [*sorted(wanted.values()), f"{name} @ file:{root}"],
            "install": python_packages.INSTALL,
        },
        "build": "\n".join(_version_files(project, tree)),
        "test_command": " ".join([*command, '--junitxml="$REPORT" "$@"']),
        **_tests(change),
    }


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _toml(tree: Tree) -> dict[str, Any]:
    try:
        return tomllib.loads(tree.text("pyproject.toml"))
    except tomllib.TOMLDecodeError as error:
        raise Rejected("runs", f"Its pyproject.toml cannot be read: {error}.") from error


def _setup_cfg(tree: Tree) -> configparser.ConfigParser:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(configparser.Error):
        parser.read_string(tree.text("setup.cfg"))
    return parser


def _parsed(source: str) -> ast.Module:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def _setup_py(tree: Tree) -> dict[str, Any]:
    """The literal values of its names and keywords. It is read, and never run."""
    values: dict[str, Any] = {}
    for node in ast.walk(_parsed(tree.text("setup.py"))):
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.keyword(str(name), value):
                with suppress(ValueError, TypeError, KeyError):
                    values[name] = (
                        values[value.id] if isinstance(value, ast.Name) else ast.literal_eval(value)
                    )
    return values


def _name(project: dict[str, Any], tree: Tree) -> str:
    stated = (
        obj(project, "project").get("name")
        or obj(project, "tool", "poetry").get("name")
        or _setup_cfg(tree).get("metadata", "name", fallback="")
        or _setup_py(tree).get("name")
    )
    return re.sub(r"[^\w.-]", "", str(stated or tree.clone.name)) or "project"


def _requirements(project: dict[str, Any], tree: Tree) -> Iterator[Any]:
    """Where a package is named twice, the later holds."""
    setup, cfg, poetry = _setup_py(tree), _setup_cfg(tree), obj(project, "tool", "poetry")
    groups = obj(setup, "extras_require") | obj(project, "project", "optional-dependencies")
    groups |= obj(project, "dependency-groups") | {"dev-dependencies": list(obj(poetry, "dev-dependencies"))}
    groups |= {name: list(obj(group, "dependencies")) for name, group in obj(poetry, "group").items()}
    if cfg.has_section("options.extras_require"):
        groups |= {name: lines.splitlines() for name, lines in cfg.items("options.extras_require")}
    for file in sorted(filter(_REQUIREMENTS_FILE.fullmatch, tree.paths)):
        yield from tree.text(file).splitlines()
    for name, group in groups.items():
        # A project that names what its tests need keeps the rest of its tools under `dev`.
        is_spare = name == "dev" and any(other.startswith("test") for other in groups)
        yield from () if is_spare or _NOT_FOR_TESTS.search(name) else items(group)
    yield from (name for name in obj(poetry, "dependencies") if name != "python")
    yield from cfg.get("options", "install_requires", fallback="").splitlines()
    yield from (*items(setup.get("tests_require")), *items(setup.get("install_requires")))
    yield from items(obj(project, "project").get("dependencies"))


def _version(project: dict[str, Any], as_of: date) -> str:
    """The newest that was nine months old, by when the large packages have builds for it."""
    minor = as_of.year - 2013 + (as_of.month >= 7)
    least = re.search(r">=? *3\.(\d+)", str(obj(project, "project").get("requires-python")))
    return f"3.{min(max(minor, int(least[1]) if least else 0, min(PYTHON_MINORS)), max(PYTHON_MINORS))}"


def _version_files(project: dict[str, Any], tree: Tree) -> Iterator[str]:
    """Installing would write these from the history, which a sandbox does not have."""
    scm, hatch = (
        obj(project, "tool", "setuptools_scm"),
        obj(project, "tool", "hatch", "build", "hooks", "vcs"),
    )
    for file in (scm.get("write_to"), scm.get("version_file"), hatch.get("version-file")):
        if isinstance(file, str) and file not in tree.paths:
            yield f'echo "{_VERSION_FILE}" > {shlex.quote(file)}'


def _tests(change: Change) -> dict[str, list[str]]:
    if "FAIL_TO_PASS" in change.document:
        own = instance_of(change.document | {"source": "any", "test_command": "any"})
        files = {test.partition("::")[0] for test in (*own.FAIL_TO_PASS, *own.PASS_TO_PASS)}
        return {
            "test_arguments": sorted(files),
            "watched": [each.partition("[")[0] for each in own.FAIL_TO_PASS],
        }
    tree, changed, selected = change.after, list[str](), list[str]()
    for path, edit in change.tests.items():
        files_and_edits = [(path, edit)] if path.endswith(".py") else _users_of(path, tree)
        for file, lines in files_and_edits:
            spans = _functions(file, tree) if paths.is_test_code(file) else {}
            touched = _touched(spans, lines, tree.text(file), path)
            changed += touched
            selected += [*touched, *_neighbours(list(spans), touched)]
    if not changed:
        raise Rejected("fix", "It changes no test function, and no picture that one of them names.")
    watched = list(dict.fromkeys(changed))[:MAX_WATCHED]
    others = [test for test in dict.fromkeys(selected) if test not in changed][: 2 * NEIGHBOURS]
    files = {test.partition("::")[0] for test in (*watched, *others)}
    return {"test_arguments": sorted(files), "selected": sorted([*watched, *others]), "watched": watched}


def _functions(file: str, tree: Tree) -> dict[str, range]:
    """The lines of each test, by pytest's id. A class inherits the tests of its bases in the same file."""

    def tests_in(body: list[ast.stmt]) -> dict[str, range]:
        functions = (each for each in body if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef))
        return {
            each.name: range(
                min(part.lineno for part in (each, *each.decorator_list)), (each.end_lineno or 0) + 1
            )
            for each in functions
            if each.name.startswith("test")
        }

    module, classes = _parsed(tree.text(file)), dict[str, dict[str, range]]()
    for node in module.body:
        if isinstance(node, ast.ClassDef):
            bases = (classes.get(ast.unparse(base), {}) for base in node.bases)
            classes[node.name] = {name: span for base in bases for name, span in base.items()} | tests_in(
                node.body
            )
    found = {f"{file}::{name}": span for name, span in tests_in(module.body).items()}
    return found | {
        f"{file}::{owner}::{name}": span
        for owner, tests in classes.items()
        if "test" in owner.lower() and not owner.startswith(("Shared", "Base", "_"))
        for name, span in tests.items()
    }


def _stem(picture: str) -> str:
    return picture.rpartition("/")[2].partition(".")[0]


def _users_of(picture: str, tree: Tree) -> list[tuple[str, FileChange | None]]:
    """The test files that name a baseline picture, or another file of the tests' data."""
    code = (path for path in tree.paths if path.endswith(".py") and paths.is_test(path))
    return (
        [(file, None) for file in tree.mentioning(re.escape(_stem(picture)), code)] if _stem(picture) else []
    )


def _touched(spans: dict[str, range], edit: FileChange | None, source: str, changed: str) -> list[str]:
    if edit:
        lines = {number for number, line in edit.added.items() if line.strip()} | set(edit.removed)
    else:
        name = re.compile(rf"(?<![A-Za-z0-9]){re.escape(_stem(changed))}(?!\w)")
        lines = {number for number, line in enumerate(source.split("\n"), 1) if name.search(line)}
    return [test for test, span in spans.items() if any(number in span for number in lines)]


def _neighbours(tests: list[str], touched: list[str]) -> list[str]:
    places = [place for place, test in enumerate(tests) if test in touched]
    others = [place for place in range(len(tests)) if places and place not in places]
    others.sort(key=lambda place: min(abs(place - each) for each in places))
    return [tests[place] for place in others[:NEIGHBOURS]]
