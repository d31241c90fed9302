"""CSV as spreadsheets save it: with any usual separator, a title above the header, and empty rows."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from typing import Any

from benchmark.formats._source import BadFile, Source
from benchmark.formats._text import MAX_ROWS, TOO_MANY_ROWS

SEPARATORS = ",;\t|"
ROWS_SURVEYED = 30
# A cell may hold a picture in base64.
csv.field_size_limit(2**30)


def records_of(file: Source) -> Iterator[tuple[str, dict[str, Any]]]:
    """The records of a table or of JSON, each with where it stands."""
    return _table(file.text(strict=True)) if file.name.endswith((".csv", ".tsv")) else file.rows()


def _table(text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    start = {each: list(islice(_rows(text[:1_000_000], each), ROWS_SURVEYED)) for each in SEPARATORS}
    separator = max(SEPARATORS, key=lambda each: _regularity([cells for _, cells in start[each]]))
    if not start[separator]:
        raise BadFile("It is empty.")
    # A table's first column may have no name, as pandas writes it.
    header_line, header = max(start[separator], key=lambda row: _width(row[1]))
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise BadFile(f"Line {header_line} names the column '{twice[0]:.60}' twice. Rename one of them.")
    for count, (line, cells) in enumerate(_rows(text, separator, strict=True)):
        if count > MAX_ROWS:
            raise BadFile(TOO_MANY_ROWS)
        # A line with no separator in it is a note beside the table.
        if line > header_line and cells != header and len(cells) >= min(2, len(header)):
            if any(cells[len(header) :]):
                raise BadFile(
                    f"Line {line} has more cells than the header. Put quotes around cells that hold '{separator}'."
                )
            yield (
                f"line {line}",
                {name: cell for name, cell in zip(header, cells + [""] * len(header), strict=False) if name},
            )


def _rows(text: str, separator: str, *, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield reader.line_num, cells
    except csv.Error as error:
        raise BadFile(f"It is not valid CSV at line {reader.line_num}: {error}.") from None


def _regularity(rows: list[list[str]]) -> tuple[int, int]:
    """How many rows have the commonest number of cells above one, and that number."""
    widths = [len(cells) for cells in rows if len(cells) > 1]
    return max(((widths.count(width), width) for width in widths), default=(0, 0))


def _width(cells: list[str]) -> int:
    """Up to the first empty cell after the first."""
    return next((place for place, cell in enumerate(cells) if place and not cell), len(cells))
