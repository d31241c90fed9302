"""Telling tests and their runner's configuration from the code that they test."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

# Each is matched against every part of a path, so a folder's name covers all that is in it.
_TESTS = (
    *("test", "tests", "__tests__", "__snapshots__", "__mocks__", "spec", "specs", "e2e", "cypress"),
    *("test_*.py", "*_test.py", "tests.py", "*.test.*", "*.spec.*", "*_test.js", "*-test.js", "test.js"),
)
_RUNNER = (
    *("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "noxfile.py"),
    *("setup.cfg", "pyproject.toml", "__pycache__", "*.pyc"),
    # Python loads these by itself, or in the runner's place.
    *("sitecustomize*", "usercustomize*", "*.pth", "*.dist-info", "*.egg-info"),
    *("pytest", "pytest.py", "_pytest", "_pytest.py", "pluggy", "pluggy.py", "unittest", "unittest.py"),
    *("package.json", "node_modules", ".npmrc", "jest.config.*", "jest.setup.*", "vitest.config.*"),
    *(".mocharc*", "mocha.opts", "karma.conf.*", "babel.config.*", ".babelrc*", "playwright.config.*"),
)
_BESIDE_THE_PRODUCT = (
    *(
        "doc",
        "docs",
        "demo",
        "demos",
        "example",
        "examples",
        "samples",
        "site",
        "website",
        "stories",
        "*.stories.*",
    ),
    *("benchmark", "benchmarks", "scripts", "ci", ".*", "*.config.*", "*.d.ts", "*.min.*", "setup.py"),
)
_SCRIPTS = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx")
_STYLES = (".css", ".less", ".scss")
_CODE = (*_SCRIPTS, *_STYLES, ".py", ".vue", ".svelte", ".html", ".svg", ".mplstyle", ".jinja", ".hbs")


def _has_part(path: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(part, pattern) for pattern in patterns for part in path.lower().split("/"))


def is_test(path: str) -> bool:
    return _has_part(path, _TESTS)


def is_test_code(path: str) -> bool:
    """Of a test's files, one that a runner can be given, and so not data or a helper."""
    name = path.rpartition("/")[2].lower()
    return "test" in name.replace("conftest", "") if name.endswith(".py") else name.endswith(_SCRIPTS)


def is_script(path: str) -> bool:
    return path.lower().endswith(_SCRIPTS)


def is_stylesheet(path: str) -> bool:
    return path.lower().endswith(_STYLES)


def is_beside_the_product(path: str) -> bool:
    return _has_part(path, _BESIDE_THE_PRODUCT) and not is_test(path)


def is_product(path: str) -> bool:
    """Code that the project's users get, and so not its tests, its manual, its examples or its settings."""
    is_beside = is_test(path) or is_runner_config(path) or is_beside_the_product(path)
    return path.lower().endswith(_CODE) and not is_beside


def is_runner_config(path: str) -> bool:
    return _has_part(path, _RUNNER)


def matches(path: str, globs: Iterable[str]) -> bool:
    """A glob that matches a folder covers what is in it."""
    return any(fnmatchcase(path, glob) or fnmatchcase(path, f"{glob.rstrip('/')}/*") for glob in globs)
