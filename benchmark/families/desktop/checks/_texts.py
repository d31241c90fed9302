"""Plain texts and books, each read in the way of one OSWorld task."""

import re
from dataclasses import replace
from itertools import dropwhile
from statistics import fmean
from typing import Any

import lxml.html
from lxml.etree import ParserError

from benchmark.checks import File, Finding
from benchmark.checks._findings import Wrong, all_hold, at, catching_wrong, compare_items, show
from benchmark.checks._reading import (
    Unreadable,
    name_of,
    parse_lines,
    parse_text,
    plain,
    read_gold,
    read_result,
    required,
)
from benchmark.checks.diff_text_file import check as diff_text_file
from benchmark.families.desktop.checks._archive import members

TIME = re.compile(r"([01]\d|2[0-3]):[0-5]\d:([0-5]\d|60)")
HEADER = ("#!", "# -*- coding:", "# coding:", "# coding=")
EPUB = "an EPUB book"
# The files that describe a book, and the lines in them that differ each time that it is made
UNSTABLE = {"toc.ncx": "navPoint", "content.opf": "dc:identifier"}


@catching_wrong
def check_line_number(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    wanted = int(required(expected, "expected"))
    found = sum(bool(TIME.search(line)) for line in read_result(result, parse_lines, "a text file"))
    return Finding(
        float(found == wanted), str(wanted), str(found), at(name_of(result), "lines with a time of day")
    )


@catching_wrong
def is_in_vm_clickboard(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """OSWorld gives this check its rules as the result, and the clipboard as what is expected."""
    wanted, found = required(result, "expected", str | list), plain(expected, "the clipboard's text")
    pieces = wanted if isinstance(wanted, list) else [wanted]
    return all_hold(
        [Finding(float(each in found), f"contains {show(each)}", show(found), "Clipboard") for each in pieces]
    )


@catching_wrong
def compare_python_pure_text(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """Empty lines, blanks at a line's end, and the first lines that name an interpreter or encoding do not count."""

    def code(data: bytes) -> list[str]:
        lines = dropwhile(lambda line: line.strip().startswith(HEADER), parse_lines(data))
        return [line.expandtabs(4).rstrip() for line in lines if line.strip()]

    return compare_items(
        read_gold(expected, code), read_result(result, code, "a text file"), "line", name_of(result)
    )


@catching_wrong
def compare_epub(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """A fraction: how alike the books' files are, in order. OSWorld overlooks those that the result lacks."""
    wanted, found = read_gold(expected, _book), read_result(result, _book, EPUB)
    if not (parts := [diff_text_file(ours, gold, {}) for ours, gold in zip(found, wanted, strict=False)]):
        raise Wrong("a book with chapters", "none", name_of(result))
    scores = [part.score for part in parts]
    if len(found) != len(wanted):
        parts.append(Finding(0, f"{len(wanted)} files", f"{len(found)} files", name_of(result)))
    score = fmean(scores + [0] * abs(len(found) - len(wanted)))
    return replace(
        min(parts, key=lambda part: part.score), score=score, published_score=sum(scores) / len(found)
    )


def _book(data: bytes) -> list[File]:
    files = []
    for name, content in sorted(members(data, EPUB).items()):
        if name in UNSTABLE:
            files.append(
                File(
                    name,
                    "\n".join(line for line in parse_lines(content) if UNSTABLE[name] not in line).encode(),
                )
            )
        elif name.endswith(".html"):
            try:
                page = lxml.html.fromstring(parse_text(content).replace("\n", "").encode())
            except ParserError as error:
                raise Unreadable(f"a book whose {name} is not HTML") from error
            files.append(File(name, lxml.html.tostring(page, pretty_print=True, encoding="unicode").encode()))
    return files
