"""How a Writer document looks."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from docx.document import Document
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from benchmark.checks import Finding
from benchmark.checks._findings import Wrong, all_hold, at, catching_wrong, compare_items, counted, same, show
from benchmark.checks._reading import name_of, read_result, required
from benchmark.families.desktop.checks._documents import (
    FORMAT,
    ODT,
    STYLE,
    TEXT,
    odt_parts,
    of_both,
    of_gold,
    of_result,
    same_words,
)

RED, BLUE = (255, 0, 0), (0, 0, 255)


def _runs(paragraphs: Iterable[Paragraph]) -> list[Run]:
    return [run for paragraph in paragraphs for run in paragraph.runs]


def _each(
    result: Any, values: Callable[[Document], list[tuple[str, Any]]], wanted: Any, what: str
) -> Finding:
    """`values` gives pieces of text, each with its value of one property."""
    for text, value in of_result(result, values):
        if value != wanted:
            return Finding(0, show(wanted), show(value), at(name_of(result), f"{what} of {show(text[:40])}"))
    return same(show(wanted), at(name_of(result), what))


@catching_wrong
def compare_font_names(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    def fonts(document: Document) -> list[tuple[str, Any]]:
        return [(run.text, run.font.name) for run in _runs(document.paragraphs)]

    return _each(result, fonts, required(expected, "font_name", str), "font")


@catching_wrong
def check_italic_font_size_14(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    def sizes(document: Document) -> list[tuple[str, Any]]:
        return [
            (run.text, run.font.size and run.font.size.pt) for run in _runs(document.paragraphs) if run.italic
        ]

    return all_hold([same_words(result, expected), _each(result, sizes, 14, "size")])


@catching_wrong
def evaluate_strike_through_last_paragraph(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    def strikes(document: Document) -> list[tuple[str, Any]]:
        return [(run.text, bool(run.font.strike)) for run in _runs(document.paragraphs[-1:])]

    return all_hold([same_words(result, expected), _each(result, strikes, True, "strikethrough")])


@catching_wrong
def is_first_line_centered(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    def alignment(document: Document) -> list[tuple[str, Any]]:
        first = document.paragraphs[0]
        return [(first.text, next(iter(first._p.xpath("w:pPr/w:jc/@w:val")), None))]

    return _each(result, alignment, "center", "alignment")


@catching_wrong
def evaluate_colored_words_in_tables(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """In tables, what starts with a vowel is red and all else is blue."""
    from skimage.color import deltaE_ciede2000, rgb2lab

    def colours(document: Document) -> list[tuple[str, Any]]:
        cells = (cell for table in document.tables for row in table.rows for cell in row.cells)
        return [
            (run.text, run.font.color.rgb) for cell in cells for run in _runs(cell.paragraphs) if run.text
        ]

    text = same_words(result, expected)
    for word, colour in of_result(result, colours):
        name, wanted = ("red", RED) if word[0].lower() in "aeiou" else ("blue", BLUE)
        gap = colour and deltaE_ciede2000(*rgb2lab(np.array([tuple(colour), wanted]) / 255))
        if colour is None or gap > options.get("threshold", 3.5):
            raise Wrong(name, f"#{colour}" if colour else "no colour", at(name_of(result), show(word)))
    return text


@catching_wrong
def compare_line_spacing(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    spacings = of_both(
        result,
        expected,
        lambda document: [each.paragraph_format.line_spacing for each in document.paragraphs],
    )
    spacing = compare_items(*spacings, "paragraph", at(name_of(result), "line spacing"))
    return all_hold([same_words(result, expected), spacing])


@catching_wrong
def compare_subscript_contains(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """One subscript, at least, is where the gold has one."""

    def places(document: Document) -> set[tuple[int, int]]:
        numbered = enumerate(document.paragraphs)
        return {
            (row, place)
            for row, each in numbered
            for place, run in enumerate(each.runs)
            if run.font.subscript
        }

    shared = set.intersection(*of_both(result, expected, places))
    return Finding(
        float(bool(shared)),
        "a subscript where the gold file has one",
        str(len(shared) or "none"),
        name_of(result),
    )


@catching_wrong
def has_page_numbers_in_footers(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    def first_lines(document: Document) -> list[str]:
        return ["".join(line.text for line in section.footer.paragraphs[:1]) for section in document.sections]

    for number, line in enumerate(of_result(result, first_lines), 1):
        if not any(map(str.isdigit, line)):
            raise Wrong(
                "a page number", show(line or None), at(name_of(result), f"footer of section {number}")
            )
    return same("a page number in each footer", name_of(result))


@catching_wrong
def contains_page_break(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    found = of_result(
        result, lambda document: len(document.element.xpath("w:body/w:p/w:r//w:br[@w:type='page']"))
    )
    wanted = (expected or {}).get("page_break_count")
    words = "a page break" if wanted is None else counted(wanted, "page break")
    return Finding(
        float(found > 0 and wanted in (None, found)), words, counted(found, "page break"), name_of(result)
    )


@catching_wrong
def check_highlighted_words(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """An .odt document has the gold's words, and none is highlighted in yellow."""
    text, body = same_words(result, expected), read_result(result, odt_parts, ODT)[0]
    yellow = {
        style.get(f"{STYLE}name")
        for style in body.iter(f"{STYLE}style")
        if any(each.get(f"{FORMAT}background-color") == "#ffff00" for each in style)
    }
    for span in body.iter(f"{TEXT}span"):
        if span.get(f"{TEXT}style-name") in yellow:
            raise Wrong("no highlighted words", show("".join(span.itertext())), name_of(result))
    return text


def _tab_stops(document: Document) -> list[tuple[str, list[tuple[str, int]]]]:
    """For each paragraph with text: the text, and the alignment and place of each tab stop that has an effect."""

    def stops(paragraph: Paragraph) -> list[tuple[str, int]]:
        every = ((stop.alignment, stop.position) for stop in paragraph.paragraph_format.tab_stops)
        idle = (WD_TAB_ALIGNMENT.LEFT, 0)
        return [(way.name, at) for way, at in every if way != WD_TAB_ALIGNMENT.CLEAR and (way, at) != idle]

    return [(paragraph.text, stops(paragraph)) for paragraph in document.paragraphs if paragraph.text.strip()]


def _line_width(document: Document) -> int:
    page = document.sections[0]
    return int(page.page_width or 0) - int(page.left_margin or 0) - int(page.right_margin or 0)


@catching_wrong
def check_tabstops(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """A fraction: 1, less how far a paragraph's tab stops lie from the gold's, as a share of the line."""
    wanted, found = of_both(result, expected, _tab_stops)
    ways = ([[way for way, _ in stops] for _, stops in side] for side in (wanted, found))
    if not (
        kinds := compare_items(next(ways), next(ways), "paragraph", at(name_of(result), "tab stops"))
    ).score:
        return kinds
    count, index = options.get("word_number_split_by_tabstop"), options.get("index", 0)
    for text, _ in found if count is not None else ():
        if len("".join(text.split("\t")[index:][:1]).split()) != count:
            raise Wrong(f"{count} words in part {index + 1}, between tabs", show(text), name_of(result))
    gold, ours = ([place for _, stops in side for _, place in stops] for side in (wanted, found))
    gap = float(np.abs(np.subtract(gold, ours)).sum()) / of_gold(expected, _line_width) / max(len(found), 1)
    return Finding(
        max(1 - gap, 0), "the gold's places", f"{gap:.1%} of a line away", at(name_of(result), "tab stops")
    )
