"""Reading an untrusted Word or OpenDocument text."""

import io
from collections.abc import Callable
from typing import Any, TypeVar
from xml.etree.ElementTree import Element

import docx
from docx.document import Document
from docx.exceptions import PythonDocxError
from docx.opc.exceptions import OpcError
from docx.oxml.exceptions import XmlchemyError

from benchmark.checks import Finding
from benchmark.checks._findings import compare_items
from benchmark.checks._reading import Unreadable, name_of, read_gold, read_result
from benchmark.families.desktop.checks._archive import MAX_CELLS, members, parse_xml, reading, vetted

T = TypeVar("T")
DOCX, ODT = "a .docx document", "an .odt document"
TEXT, STYLE, FORMAT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("text", "style", "xsl-fo-compatible")
)


def _parser(facts: Callable[[Document], T]) -> Callable[[bytes], T]:
    def parse(data: bytes) -> T:
        with reading(DOCX, PythonDocxError, OpcError, XmlchemyError):
            document = docx.Document(io.BytesIO(vetted(data, DOCX)))
            # python-docx repeats a merged cell for each column that it spans.
            if sum(abs(int(span)) for span in document.element.xpath("//w:gridSpan/@w:val")) > MAX_CELLS:
                raise Unreadable(f"more than {MAX_CELLS:,} cells")
            return facts(document)

    return parse


def of_result(result: Any, facts: Callable[[Document], T]) -> T:
    return read_result(result, _parser(facts), DOCX)


def of_gold(expected: Any, facts: Callable[[Document], T]) -> T:
    return read_gold(expected, _parser(facts))


def of_both(result: Any, expected: Any, facts: Callable[[Document], T]) -> tuple[T, T]:
    """What the gold has, and then the result."""
    return of_gold(expected, facts), of_result(result, facts)


def texts(document: Document) -> list[str]:
    return [paragraph.text for paragraph in document.paragraphs]


def paragraphs(result: Any, expected: Any) -> tuple[list[str], list[str]]:
    """The text of each paragraph of the gold, and then of the result. Those in a .docx table are left out."""
    if name_of(expected).endswith(".odt"):
        return read_gold(expected, _odt_texts), read_result(result, _odt_texts, ODT)
    return of_both(result, expected, texts)


def words(lines: list[str]) -> str:
    return " ".join(" ".join(lines).split())


def same_words(result: Any, expected: Any) -> Finding:
    wanted, found = paragraphs(result, expected)
    return compare_items(words(wanted).split(), words(found).split(), "word", name_of(result))


def odt_parts(data: bytes) -> list[Element]:
    """The body, and the styles, which hold the headers and footers."""
    parts = members(data, ODT)
    if "content.xml" not in parts:
        raise Unreadable(f"not {ODT}")
    return [parse_xml(parts[name]) for name in ("content.xml", "styles.xml") if name in parts]


def _odt_texts(data: bytes) -> list[str]:
    def own_text(element: Element, with_spans: bool) -> str:
        pieces = [element.text]
        for child in element:
            pieces += [
                own_text(child, False) if with_spans and child.tag == f"{TEXT}span" else "",
                child.tail,
            ]
        return "".join(filter(None, pieces))

    return [own_text(paragraph, True) for part in odt_parts(data) for paragraph in part.iter(f"{TEXT}p")]
