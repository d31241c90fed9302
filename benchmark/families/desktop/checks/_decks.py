"""Reading an untrusted .pptx presentation into plain values."""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import pptx
from pptx.enum.dml import MSO_FILL
from pptx.exc import PythonPptxError

from benchmark.checks._reading import read_gold, read_result
from benchmark.families.desktop.checks._archive import reading, vetted

PPTX = "a .pptx presentation"
PER_CENTIMETRE = 360_000


class Box(NamedTuple):
    """In English metric units. None where neither the shape nor its layout says."""

    left: int | None
    top: int | None
    width: int | None
    height: int | None


@dataclass(frozen=True)
class TextRun:
    text: str
    font: str | None
    size: float | None
    bold: bool
    italic: bool
    # None unless it is given as red, green and blue
    colour: str | None
    underline: Any
    strikethrough: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    alignment: str
    level: int
    runs: list[TextRun]


@dataclass(frozen=True)
class Shape:
    # Such as "PICTURE", "TABLE" or "FREEFORM"
    kind: str
    box: Box
    # None for a shape that cannot hold text
    paragraphs: list[Paragraph] | None
    # A table's rows, each a list of cells
    rows: list[list[list[Paragraph]]]
    # The SHA-1 of a picture's file
    picture: str

    @property
    def text(self) -> str | None:
        return None if self.paragraphs is None else "\n".join(each.text for each in self.paragraphs)


@dataclass(frozen=True)
class Slide:
    # Such as "0000FF". None unless it is one plain colour.
    background: str | None
    notes: str
    shapes: list[Shape]
    # Those that can hold text, within groups too
    text_shapes: list[Shape]
    # The level, bullet and text of each paragraph that has text
    bullets: list[tuple[str, str | None, str]]
    transitions: list[str]


@dataclass(frozen=True)
class Deck:
    width: int
    height: int
    slides: list[Slide]


def deck(result: Any) -> Deck:
    return read_result(result, _parse, PPTX)


def gold_deck(expected: Any) -> Deck:
    return read_gold(expected, _parse)


def _parse(data: bytes) -> Deck:
    with reading(PPTX, PythonPptxError, NotImplementedError):
        file = pptx.Presentation(io.BytesIO(vetted(data, PPTX)))
        return Deck(file.slide_width or 0, file.slide_height or 0, [_slide(slide) for slide in file.slides])


def _slide(slide: Any) -> Slide:
    notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
    return Slide(
        _background(slide),
        notes.text.strip() if notes else "",
        [_shape(shape) for shape in slide.shapes],
        [_shape(shape) for shape in _ungrouped(slide.shapes) if shape.has_text_frame],
        [bullet for paragraph in slide.element.xpath(".//a:p") if (bullet := _bullet(paragraph))[2].strip()],
        [effect.tag.rpartition("}")[2] for effect in slide.element.xpath("(.//p:transition)[1]//p:*")],
    )


def _background(slide: Any) -> str | None:
    fill = slide.background.fill
    if fill.type == MSO_FILL.BACKGROUND:
        fill = slide.slide_layout.slide_master.background.fill
    if fill.type != MSO_FILL.SOLID:
        return None
    return str(getattr(fill.fore_color, "rgb", None) or fill.fore_color.theme_color.name)


def _bullet(paragraph: Any) -> tuple[str, str | None, str]:
    level, sign = (next(iter(paragraph.xpath(f"a:pPr/{path}")), None) for path in ("@lvl", "a:buChar/@char"))
    return str(level or 0), sign and str(sign), "".join(paragraph.xpath(".//a:t/text()"))


def _ungrouped(shapes: Any) -> Iterator[Any]:
    for shape in shapes:
        yield from _ungrouped(shape.shapes) if hasattr(shape, "shapes") else [shape]


def _shape(shape: Any) -> Shape:
    kind = picture = ""
    # python-pptx has no name for some shapes, and no file for a picture that is only linked.
    with suppress(NotImplementedError, AttributeError, ValueError):
        kind = shape.shape_type.name
        picture = shape.image.sha1
    rows = shape.table.rows if kind == "TABLE" else ()
    return Shape(
        kind,
        Box(shape.left, shape.top, shape.width, shape.height),
        _paragraphs(shape) if shape.has_text_frame else None,
        [[_paragraphs(cell) for cell in row.cells] for row in rows],
        picture,
    )


def _paragraphs(holder: Any) -> list[Paragraph]:
    return [
        Paragraph(
            each.text,
            each.alignment.name.lower() if each.alignment else "left",
            each.level,
            [_run(run.text, run.font) for run in each.runs],
        )
        for each in holder.text_frame.paragraphs
    ]


def _run(text: str, font: Any) -> TextRun:
    colour = getattr(font.color, "rgb", None)
    return TextRun(
        text,
        font.name,
        font.size and font.size.pt,
        bool(font.bold),
        bool(font.italic),
        colour and str(colour),
        font.underline or False,
        font._element.get("strike", "noStrike"),
    )
