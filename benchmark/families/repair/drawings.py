"""What the watched tests draw. Those drawings that change with the fix, and are stable, are hidden scenes."""

import json
import re
import shlex
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from pathlib import PurePosixPath

from benchmark.core import blobs
from benchmark.families.repair import paths
from benchmark.families.repair.instance import Harness, Project, ScreenSpec
from benchmark.families.repair.records import PatchTrial, Render, TestRun
from benchmark.families.repair.scene import render_of
from benchmark.families.repair.watchers import ASSETS, DRAWN, WATCHERS
from benchmark.families.repair.workspace import Workspace
from benchmark.taskfile.spec import digest
from benchmark.visual.errors import RenderError
from benchmark.visual.page import Page
from benchmark.visual.sameness import pixel_differences
from benchmark.visual.source import Source
from vmcontrol.sandbox import FileTooLarge

# Of an instance's drawings, this many that differ in their markup are rendered, and this many are kept.
MAX_RENDERED, MAX_SCENES = 8, 4
MAX_DRAWN = 5000
SCREEN = ScreenSpec(name="drawing", width=800, height=200)
_STYLES = "styles.css"
_BASIC_STYLES = re.compile(r"(^|/)(styles?|global|themes?|base|reset|normalize)[/.]")


def collect(workspace: Workspace, harness: Harness, tracked: Collection[str], run: TestRun) -> None:
    """The run gains the blob of each drawing's page, by a name that is the same in every run."""
    wanted: set[str] = set()
    with suppress(FileTooLarge):
        for line in (workspace.sandbox.read_file(DRAWN) or b"").split(b"\n")[:MAX_DRAWN]:
            with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
                row = json.loads(line)
                name = _name(row["test"], row.get("moment"), run.drawn)
                run.drawn[name] = blobs.put(row["page"].encode(errors="replace"), "txt")
                if "moment" in row:
                    run.drawn_by[name] = (
                        row["test"][:1000].encode(errors="replace").decode().replace("\0", "")
                    )
                wanted |= {each for each in (_STYLES, "plotly.js", "bokeh.js") if f'"{each}"' in row["page"]}
        if _STYLES in wanted and (sheets := stylesheets(harness, tracked)):
            workspace.run(f"node {WATCHERS}/styles.js {shlex.join(sheets)} > {ASSETS}/{_STYLES} 2> /dev/null")
        for asset in wanted:
            if content := workspace.sandbox.read_file(f"{ASSETS}/{asset}"):
                run.assets[asset] = blobs.put(content, "txt")


def _name(test: str, moment: int | None, taken: Collection[str]) -> str:
    # Its last words tell it from its neighbours.
    title = f"-{re.sub(r'[^A-Za-z0-9]+', '-', test)}"[-49:].partition("-")[2].strip("-")
    if moment:
        return f"{title}-{digest(test)[:4]}-{int(moment):02}"
    return next(name for n in range(1, MAX_DRAWN + 2) if (name := f"{title}-{n}") not in taken)


def stylesheets(project: Project, tracked: Collection[str]) -> list[str]:
    """Resets and themes first, so that a component's own rules win."""
    found = (
        path
        for path in tracked
        if paths.is_stylesheet(path) and paths.matches(path, project.stylesheets) and paths.is_product(path)
    )
    whole = (path for path in found if not PurePosixPath(path).name.startswith("_"))
    return sorted(whole, key=lambda path: (not _BASIC_STYLES.search(path), path))


def choose(harness: Harness, before: PatchTrial, gold: PatchTrial) -> None:
    """Both trials gain the renders of the drawings that are scenes."""
    if not (gold.tests and before.tests):
        return
    new, again = gold.tests, gold.tests.drawn_again
    for name in _most_telling(before.tests, new)[:MAX_RENDERED]:
        if (
            len(gold.drawings) == MAX_SCENES
            or not (right := render(harness, new, name))
            or _page(right).is_blank
        ):
            continue
        wrong = render(harness, before.tests, name)
        repeated = new.model_copy(update={"drawn": again})
        if (
            wrong
            and not look_alike(wrong, right)
            and (again[name] == new.drawn[name] or look_alike(render(harness, repeated, name), right))
        ):
            before.drawings[name], gold.drawings[name] = wrong, right


def _most_telling(old: TestRun, new: TestRun) -> list[str]:
    """Those that may have changed, with one from each test before a second from any."""
    # A test that stops before it draws shows nothing of the bug.
    names = [name for name in sorted(new.drawn) if name in new.drawn_again and name in old.drawn]
    differing = [name for name in names if old.drawn[name] != new.drawn[name]]
    # A change of style alone is most likely to show on the largest page.
    restyled = [name for name in names if name not in differing and old.assets != new.assets]
    restyled.sort(key=lambda name: -len(blobs.read(new.drawn[name])))
    turns, seen = {}, Counter[str]()
    for name in reversed(differing):
        turns[name] = seen[test := new.drawn_by.get(name, name)]
        seen[test] += 1
    # The drawing of a test that the fix mends is about the bug. Another may only have been caught in motion.
    failing = {_letters(test) for test, result in old.results.items() if result.status == "failed"}
    is_aside = {name: _letters(new.drawn_by.get(name, "")) not in failing for name in differing}
    ordered = [*sorted(differing, key=lambda name: (is_aside[name], turns[name])), *restyled]
    first = {(old.drawn[name], new.drawn[name]): name for name in reversed(ordered)}
    return [name for name in ordered if name in first.values()]


def _letters(title: str) -> str:
    """A runner's report and its watcher join the parts of a title in their own ways."""
    return re.sub(r"\W+", "", title)


def render_scenes(trial: PatchTrial, harness: Harness, gold: PatchTrial) -> None:
    """The trial gains its own renders of the drawings that `gold` has as scenes."""
    run, known = trial.tests, gold.tests
    for name in gold.drawings if run and known else ():
        assert run and known
        is_same = (run.drawn.get(name), run.assets) == (known.drawn[name], known.assets)
        if name in run.drawn and (found := gold.drawings[name] if is_same else render(harness, run, name)):
            trial.drawings[name] = found


def look_alike(one: Render | None, other: Render) -> bool:
    return one is not None and (
        one.picture == other.picture or not pixel_differences(_page(one).image, _page(other).image)
    )


def _page(render: Render) -> Page:
    return Page.from_bytes(blobs.read(render.page))


def render(harness: Harness, run: TestRun, name: str) -> Render | None:
    screen = next((each for each in harness.viewports if each.mobile), SCREEN)
    assets = {asset: blobs.read(blob) for asset, blob in run.assets.items()}
    try:
        return render_of(Source("drawing.html", blobs.read(run.drawn[name]), assets), screen)
    except RenderError:
        return None
