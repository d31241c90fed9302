"""The presentation has the gold's slides, shapes, text and formats. Options turn each comparison on or off."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import isclose
from typing import Any, TypeVar

from benchmark.checks import Finding
from benchmark.checks._findings import Wrong, at, catching_wrong, counted, differs, first_difference, same
from benchmark.checks._reading import name_of
from benchmark.families.desktop.checks._application_forms import Slides
from benchmark.families.desktop.checks._decks import (
    PER_CENTIMETRE,
    Box,
    Paragraph,
    Shape,
    Slide,
    deck,
    gold_deck,
)

T = TypeVar("T")
Differences = Iterator[Finding | None]
# Each property of a run of text, and the option that has it compared
RUN_OPTIONS = {
    "font": "examine_font_name",
    "size": "examine_font_size",
    "bold": "examine_font_bold",
    "italic": "examine_font_italic",
    "colour": "examine_color_rgb",
    "underline": "examine_font_underline",
    "strikethrough": "examine_strike_through",
}
# The options for moved shapes were each written for one task of OSWorld's, whose texts and slides they name.
MOVED_TITLE, RESIZED_TEXT = "Product Comparison", "Elaborate on what you want to discuss."
# LibreOffice moves a shape by a hundredth of a millimetre or two each time that it saves.
DRIFT = PER_CENTIMETRE / 100


@catching_wrong
def check(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    wanted, found, rules = gold_deck(expected).slides, deck(result).slides, Slides.model_validate(options)
    if rules.examine_number_of_slides and len(wanted) != len(found):
        raise Wrong(counted(len(wanted), "slide"), counted(len(found), "slide"), name_of(result))

    @catching_wrong
    def compare(*, as_published: bool) -> Finding:
        for number, pair in enumerate(zip(wanted, found, strict=False), 1):
            if difference := next(filter(None, _Comparison(rules, number, as_published).slide(*pair)), None):
                return difference
        return same(counted(len(wanted), "slide"), name_of(result))

    return replace(compare(as_published=False), published_score=compare(as_published=True).score)


def _pairs(wanted: Sequence[T], found: Sequence[T], noun: str, place: str) -> Iterator[tuple[T, T, str]]:
    if len(wanted) != len(found):
        raise Wrong(counted(len(wanted), noun), counted(len(found), noun), place)
    for number, (gold, ours) in enumerate(zip(wanted, found, strict=True), 1):
        yield gold, ours, f"{place}, {noun} {number}"


def _length(value: int | None) -> str:
    return "nothing" if value is None else f"{value / PER_CENTIMETRE:.2f} cm"


@dataclass(frozen=True)
class _Comparison:
    rules: Slides
    number: int
    as_published: bool

    def slide(self, wanted: Slide, found: Slide) -> Differences:
        rules, place = self.rules, f"Slide {self.number}"
        if rules.examine_background_color:
            yield first_difference(wanted.background, found.background, at(place, "background"))
        if rules.examine_note:
            yield first_difference(wanted.notes, found.notes, at(place, "notes"))
        for gold, ours, where in _pairs(wanted.shapes, found.shapes, "shape", place):
            yield from self._geometry(gold, ours, where)
            yield from self._table(gold, ours, where)
            yield from self._text(gold, ours, where, with_formats=True)
        has_text = any(line.runs for shape in found.shapes for line in shape.paragraphs or ())
        if rules.examine_bullets and has_text:
            for gold_line, line, where in _pairs(wanted.bullets, found.bullets, "line", place):
                for name, first, second in zip(("level", "bullet", "text"), gold_line, line, strict=True):
                    yield first_difference(first, second, at(where, name))
        for gold, ours, where in _pairs(wanted.text_shapes, found.text_shapes, "text shape", place):
            if rules.examine_alignment:
                yield from self._text(gold, ours, where, with_formats=False)

    def _geometry(self, wanted: Shape, found: Shape, place: str) -> Differences:
        rules, drift = self.rules, 0 if self.as_published else DRIFT

        def near(*sides: str) -> Differences:
            for side in sides or Box._fields:
                gold, ours = getattr(wanted.box, side), getattr(found.box, side)
                if gold != ours and (
                    None in (gold, ours)
                    or not isclose(gold, ours, rel_tol=rules.approximately_tolerance, abs_tol=drift)
                ):
                    yield Finding(0, _length(gold), _length(ours), at(place, side))

        def moved(side: str, sign: int, centimetres: float) -> Differences:
            """Here the gold is the start file. The shape must lie beyond its place there, and past a line."""
            start, ours = getattr(wanted.box, side) or 0, getattr(found.box, side) or 0
            line = centimetres * PER_CENTIMETRE
            if sign * (ours - start) <= 0 or sign * (ours - line) < 0:
                bound = _length(round(sign * max(sign * start, sign * line)))
                yield Finding(
                    0, f"{'more' if sign > 0 else 'less'} than {bound}", _length(ours), at(place, side)
                )

        kind = wanted.kind if wanted.kind == found.kind else ""
        shared_text = wanted.text if wanted.text == found.text else None
        is_wordless = wanted.text is None and found.text is None
        if rules.examine_title_bottom_position:
            yield from (
                near() if shared_text is None else moved("top", 1, 10) if shared_text == MOVED_TITLE else ()
            )
        if rules.examine_table_bottom_position:
            yield from moved("top", 1, 10) if (self.number, kind) == (3, "TABLE") else near()
        if rules.examine_right_position and self.number == 2 and is_wordless:
            yield from moved("left", 1, 12)
        if rules.examine_top_position and (self.number, kind) == (2, "PICTURE"):
            yield from moved("top", -1, 5.5)
        if rules.examine_shape or (rules.examine_shape_for_shift_size and shared_text != RESIZED_TEXT):
            yield from near()
        if rules.examine_image_size:
            yield from near("width", "height") if kind == "PICTURE" else near()
        if rules.examine_modify_height:
            yield from near("height") if is_wordless or kind == "FREEFORM" else near()

    def _table(self, wanted: Shape, found: Shape, place: str) -> Differences:
        names = ["bold", "italic", "underline", *["colour"] * self.rules.examine_color_rgb]
        for row in _pairs(wanted.rows, found.rows, "row", place):
            for gold, ours, where in _pairs(row[0], row[1], "cell", row[2]):
                for paragraphs in _pairs(gold, ours, "paragraph", where):
                    yield from self._runs(*paragraphs, names)

    def _text(self, wanted: Shape, found: Shape, place: str, *, with_formats: bool) -> Differences:
        if wanted.paragraphs is None or found.paragraphs is None:
            return
        rules = self.rules
        if rules.examine_text and str(wanted.text).strip() != str(found.text).strip():
            yield differs(wanted.text, found.text, place)
        for gold, ours, where in _pairs(wanted.paragraphs, found.paragraphs, "paragraph", place):
            if rules.examine_alignment:
                yield first_difference(gold.alignment, ours.alignment, at(where, "alignment"))
            if with_formats:
                yield first_difference(gold.text, ours.text, where) if rules.examine_text else None
                yield (
                    first_difference(gold.level, ours.level, at(where, "level"))
                    if rules.examine_indent
                    else None
                )
                yield from self._runs(
                    gold, ours, where, [name for name, on in RUN_OPTIONS.items() if getattr(rules, on)]
                )

    def _runs(self, wanted: Paragraph, found: Paragraph, place: str, names: list[str]) -> Differences:
        runs, noun = [wanted.runs, found.runs], "run"
        # LibreOffice can split a run where nothing about it changes, which OSWorld takes for a difference.
        if not self.as_published and len(wanted.runs) != len(found.runs) and wanted.text == found.text:
            runs, noun = [[run for run in side for _ in run.text] for side in runs], "character"
        for gold, ours, where in _pairs(runs[0], runs[1], noun, place):
            for name in names:
                values = getattr(gold, name), getattr(ours, name)
                # A colour that is inherited, or the theme's, may be any.
                if name != "colour" or all(values):
                    yield first_difference(*values, at(where, name))
