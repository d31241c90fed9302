"""Vetting an office file before a library, which trusts what it reads, opens it."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from xml.etree.ElementTree import Element, ParseError
from xml.parsers import expat

from defusedxml.ElementTree import fromstring
from openpyxl.utils import range_boundaries

from benchmark.checks._reading import MB, Unreadable

MAX_UNPACKED_BYTES = 128 * MB
MAX_PARTS = 5_000
MAX_ELEMENTS = 5_000_000
MAX_CELLS = 2_000_000
# Where a range of whole rows or columns ends
LAST_COLUMN, LAST_ROW = 16_384, 2**20
MALFORMED = (LookupError, ValueError, TypeError, AttributeError, SyntaxError, RecursionError)


def vetted(data: bytes, kind: str = "an .xlsx workbook") -> bytes:
    """Returns the same archive uncompressed, so that no later read can inflate beyond the limits."""
    copy = io.BytesIO()
    census = _Census()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(copy, "w") as target:
            parts = {part.filename: part for part in source.infolist()}.values()
            if len(parts) > MAX_PARTS:
                raise Unreadable(f"an archive of more than {MAX_PARTS:,} files")
            if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
                raise Unreadable(f"larger than {MAX_UNPACKED_BYTES // MB} MB once unpacked")
            for part in parts:
                if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise Unreadable("compressed in a way that office files are not")
                with source.open(part) as stream:
                    content = stream.read(part.file_size)
                census.take(content)
                target.writestr(part.filename, content)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, IndexError) as error:
        raise Unreadable(f"not {kind}" if data else "an empty file") from error
    return copy.getvalue()


def members(data: bytes, kind: str) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(vetted(data, kind))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def parse_xml(data: bytes) -> Element:
    try:
        return fromstring(data)
    except (ParseError, ValueError, LookupError) as error:
        raise Unreadable("not XML") from error


@contextmanager
def reading(kind: str, *own_errors: type[Exception]) -> Iterator[None]:
    """python-docx and python-pptx read a part only when asked, and a broken one raises nearly anything."""
    errors: tuple[type[Exception], ...] = (*MALFORMED, *own_errors)
    try:
        yield
    except errors as error:
        raise Unreadable(f"not {kind}") from error


class _Census:
    def __init__(self) -> None:
        self.elements = 0
        self.cells = 0

    def take(self, content: bytes) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._count
        parser.EntityDeclHandler = self._refuse_entity
        # Pictures are not XML, and openpyxl reports a broken sheet itself.
        with suppress(expat.ExpatError, LookupError):
            parser.Parse(content, True)

    def _count(self, tag: str, attributes: dict[str, str]) -> None:
        self.elements += 1
        name = tag.rpartition(":")[2]
        if name == "c":
            self.cells += 1
        elif name in ("mergeCell", "hyperlink", "comment") and "ref" in attributes:
            # openpyxl makes an object of every cell in these ranges.
            left, top, right, bottom = range_boundaries(attributes["ref"])
            columns = abs((right or LAST_COLUMN) - (left or 1)) + 1
            rows = abs((bottom or LAST_ROW) - (top or 1)) + 1
            self.cells += columns * rows
        if self.cells > MAX_CELLS or self.elements > MAX_ELEMENTS:
            raise Unreadable(f"more than {MAX_CELLS:,} cells or {MAX_ELEMENTS:,} XML elements")

    def _refuse_entity(self, *declaration: object) -> None:
        raise Unreadable("XML that declares entities")
