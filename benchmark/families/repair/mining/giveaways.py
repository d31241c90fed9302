"""What an issue must not tell its solver: the fix, and the input of a hidden test."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from benchmark.core import blobs
from benchmark.families.repair import paths
from benchmark.families.repair.instance import Instance, instance_of
from benchmark.families.repair.mining.changes import files_of
from benchmark.families.repair.records import Baselines
from benchmark.visual.errors import RenderError
from benchmark.visual.page import Page, decode_png
from benchmark.visual.sameness import pixel_differences

# A line with fewer letters and digits than this, such as `return None`, tells nothing.
TELLING_LINE, TELLING_MESSAGE = 14, 20
_BOILERPLATE = re.compile(r"\s*(import |from \S+ import |export |const .* = require\(|(it|test|describe)\()")


def _bare(text: str) -> str:
    """So that spacing, quotes and capitals hide nothing."""
    return re.sub(r"[\W_]+", "", text).casefold()


def _new_lines(patch: str, *, of_code: bool) -> Iterator[str]:
    """Those that the solver cannot already see near the change."""
    for path, change in files_of(patch).items():
        known = set(map(_bare, change.known_before))
        for line in change.added.values() if paths.is_product(path) or not of_code else ():
            # One name, or one option with its value, is the project's public interface.
            is_telling = (
                len(_bare(line)) >= TELLING_LINE and len(re.findall(r"(?a)\w+|[^\x00-\x7f]", line)) > 2
            )
            if is_telling and _bare(line) not in known and not _BOILERPLATE.match(line):
                yield line.strip()


def in_text(text: str, document: dict[str, Any]) -> str:
    """What it gives away, as a sentence. Empty if nothing."""
    instance, said = instance_of(document), _bare(text)
    # A message's first line may end in the number of its pull request.
    message = [re.sub(r"\(#\d+\)", "", line) for line in str(document.get("commit_message", "")).splitlines()]
    if message and (said == _bare(document["commit_message"]) or _first_in(said, message, TELLING_MESSAGE)):
        return "The text repeats the commit's message, which describes the fix. Describe what a user sees instead."
    if str(document.get("fix_commit") or "\0")[:7] in text:
        return "The text names the commit that fixed the bug."
    if line := _first_in(said, list(_new_lines(instance.patch, of_code=True))):
        return f"The text holds a line of the fix: {line[:200]}"
    for path in filter(paths.is_product, files_of(instance.patch)):
        if re.search(rf"(?<![\w-]){re.escape(PurePosixPath(path).name)}(?![\w-])", text):
            return f"The text names {PurePosixPath(path).name}, a file that the fix changes."
    if line := _first_in(said, list(_new_lines(instance.test_patch, of_code=False))):
        return f"The text holds a line of a hidden test. Use an example of your own in place of: {line[:200]}"
    names = [test.rpartition("::")[2].partition("[")[0] for test in instance.FAIL_TO_PASS]
    if name := next((each for each in names if len(_bare(each)) >= TELLING_LINE and each in text), ""):
        return f"The text names the hidden test {name[:200]}."
    return ""


def _first_in(said: str, lines: list[str], least: int = TELLING_LINE) -> str:
    return next((line for line in lines if len(_bare(line)) >= least and _bare(line) in said), "")


def in_picture(picture: str, instance: Instance, known: Baselines | None) -> str:
    """The same for a picture's blob. Text is known only in the pictures that the tests drew."""
    if not (known and known.gold):
        return ""
    try:
        image = decode_png(blobs.read(picture))
    except RenderError:
        return ""
    for name, gold in known.gold.renders.items():
        before = known.before.renders.get(name)
        is_the_bug = before and not pixel_differences(decode_png(blobs.read(before.picture)), image)
        if not is_the_bug and not pixel_differences(decode_png(blobs.read(gold.picture)), image):
            return "The picture shows the result of the fix. Use one that shows the bug."
        if before and is_the_bug and name not in instance.for_solver().views:
            shown = _bare(" ".join(block.text for block in Page.from_bytes(blobs.read(before.page)).blocks))
            if line := _first_in(shown, list(_new_lines(instance.test_patch, of_code=False))):
                return f"The picture shows a hidden test's input. Use one without: {line[:200]}"
    return ""
