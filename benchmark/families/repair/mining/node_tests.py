"""Which of a JavaScript project's test files a change is about."""

import re
from pathlib import PurePosixPath

from benchmark.families.repair import paths
from benchmark.families.repair.mining.changes import Change, Rejected, Tree

MAX_TEST_FILES = 6
_DEFINES_TESTS = r"(^|[^[:alnum:]_.])(describe|it|test|suite)(\.[a-z]+)*\("
_NAMED_AS_A_TEST = re.compile(r"[.-](test|spec)s?\.\w+$|^test\.\w+$", re.IGNORECASE)
# They need a server or a browser of their own, or only check types.
_OTHER_KINDS = re.compile(r"(^|[/.-])(e2e|cypress|ssr|types?|test-d|bench)[/.-]")
_OUTERMOST_SUITE = re.compile(r"""(?m)^describe\(\s*(['"`])((?:(?!\1|\$\{).)+)""")


def files_to_run(change: Change) -> list[str]:
    tree = change.after
    scripts = {path for path in (*tree.paths, *change.tests) if paths.is_test(path) and paths.is_script(path)}
    runnable = {path for path in scripts if _NAMED_AS_A_TEST.search(PurePosixPath(path).name)}
    runnable |= {*tree.mentioning(_DEFINES_TESTS, scripts)}
    runnable = {path for path in runnable if not _OTHER_KINDS.search(path)}
    found = [file for path in change.tests for file in _running(path, runnable, tree)]
    # No test asserts on a style, but those beside the stylesheet draw what it styles.
    found += [file for path in change.code if paths.is_stylesheet(path) for file in _beside(path, runnable)]
    if not found:
        raise Rejected("fix", "No test file could be found that runs what it changes.")
    # A shared snapshot may change in many places. The tests nearest to the fix are the ones about it.
    found.sort(key=lambda file: -max((_in_common(file, path) for path in change.code), default=0))
    return list(dict.fromkeys(found))[:MAX_TEST_FILES]


def _in_common(one: str, other: str) -> int:
    return len({*PurePosixPath(one).parents} & {*PurePosixPath(other).parents})


def _running(path: str, runnable: set[str], tree: Tree) -> list[str]:
    """The test itself, a snapshot's test, or the tests that load a fixture."""
    if (test := path.replace("__snapshots__/", "").removesuffix(".snap")) in runnable:
        return [test]
    if path.endswith(".snap") or _OTHER_KINDS.search(path):
        return []
    folders = [folder for folder in PurePosixPath(path).parents if paths.is_test(str(folder))]
    for folder in folders[:-1]:
        if held := sorted(file for file in runnable if PurePosixPath(file).parent == folder):
            return held
    names = filter(
        None,
        (*(folder.name for folder in reversed(folders[:-1])), PurePosixPath(path).name.partition(".")[0]),
    )
    naming = (tree.mentioning(f"""['"/]{re.escape(name)}['"/.]""", runnable) for name in names)
    # A name that many files have, such as `data`, tells the least.
    return min(filter(None, naming), key=len, default=[])


def _beside(stylesheet: str, runnable: set[str]) -> list[str]:
    folder = PurePosixPath(stylesheet).parent
    folder = folder.parent if folder.name in ("style", "styles") else folder
    return sorted(file for file in runnable if folder in PurePosixPath(file).parents[:2])


def suites_in(files: list[str], tree: Tree) -> list[str]:
    """Karma takes no files, so its tests are chosen by the titles of their outermost suites."""
    return sorted({found[2] for file in files for found in _OUTERMOST_SUITE.finditer(tree.text(file))})
