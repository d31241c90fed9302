"""The two workbooks of a check, and the sheets that its rules name."""

import datetime
import io
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

import openpyxl
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.datetime import to_excel

from benchmark.checks import EvaluatorError, File, Finding
from benchmark.checks._findings import Wrong, at, clip, counted, first_difference, same, show
from benchmark.checks._reading import Unreadable, name_of, read_gold, read_result, required
from benchmark.families.desktop.checks._archive import MAX_CELLS, vetted

Rule = dict[str, Any]
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


class Book:
    def __init__(self, files: Any, *, is_gold: bool) -> None:
        """`files` is the workbook, with the CSV files printed from its sheets beside it or after it in a list."""
        file, *others = files if isinstance(files, list) and files else [files]
        self.companions: list[File] = [*filter(None, others), *getattr(file, "beside", ())]
        self.name = name_of(file)
        self.is_gold = is_gold
        self.reader = read_gold(file, self._open) if is_gold else read_result(file, self._open, "a workbook")
        self.sheets: dict[str, Any] = {sheet.title: sheet for sheet in self.reader.wb.worksheets}

    def _open(self, data: bytes) -> Any:
        self.data = vetted(data)
        try:
            reader = ExcelReader(io.BytesIO(self.data))
            reader.read()
        except Exception as error:  # openpyxl raises anything at all on a damaged file
            raise Unreadable(f"a damaged workbook ({error})") from error
        return reader

    @cached_property
    def computed(self) -> Any:
        """The workbook with each formula replaced by the value saved with it."""
        try:
            return openpyxl.load_workbook(io.BytesIO(self.data), data_only=True)
        except (ValueError, LookupError, TypeError) as error:
            self.reject("a workbook", f"a damaged workbook ({error})")

    def reject(self, expected: str, actual: str) -> NoReturn:
        if self.is_gold:
            raise EvaluatorError(
                f"In the gold file {self.name}, the rules need {expected} but find {actual}."
            )
        raise Wrong(clip(expected), clip(actual), self.name)


@dataclass(frozen=True)
class Sheet:
    book: Book
    # Its name, or "sheet 3" for a position that the workbook does not have
    name: str
    exists: bool

    @property
    def cells(self) -> Any:
        """The openpyxl worksheet."""
        if not self.exists:
            self.book.reject(
                f"sheet {self.name.removeprefix('sheet ')}", "only " + ", ".join(self.book.sheets)
            )
        return self.book.sheets[self.name]

    @property
    def grid(self) -> Any:
        """The worksheet, for rules that visit every cell of its used range."""
        if self.cells.max_row * self.cells.max_column > MAX_CELLS:
            self.book.reject(f"at most {MAX_CELLS:,} cells in {self.name}", self.cells.dimensions)
        return self.cells

    def value(self, row: int, column: int) -> Any:
        """The value as the file stores it: every number, dates too, is a float."""
        cell = self.book.computed[self.cells.title]._cells.get((row, column))
        value = cell.value if cell else None
        if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
            value = to_excel(value, self.book.computed.epoch)
        return float(value) if type(value) is int and abs(value) < 1e308 else value


class Books:
    def __init__(self, result: Any, expected: Any) -> None:
        self._gold = None if expected is None else Book(expected, is_gold=True)
        self.result = Book(result, is_gold=False)

    @property
    def gold(self) -> Book:
        if self._gold is None:
            raise EvaluatorError("The gold file is missing.")
        return self._gold

    def sheet(self, rule: Rule, key: str = "sheet_idx") -> Sheet:
        index = required(rule, key, int | str)
        parsed = re.fullmatch(r"([RE])(?:I(-?\d+)|N(.*))", f"RI{index}" if isinstance(index, int) else index)
        if not parsed:
            raise EvaluatorError(f"{show(index)} names no sheet. Write 0, RI0, EI0, RNSheet1 or ENSheet1.")
        side, position, name = parsed.groups()
        book = self.result if side == "R" else self.gold
        if position:
            try:
                name = list(book.sheets)[int(position)]
            except IndexError:
                return Sheet(book, f"sheet {int(position) + 1}", exists=False)
        return Sheet(book, name, exists=name in book.sheets)

    def pair(self, rule: Rule) -> tuple[Sheet, Sheet]:
        """The expected sheet, then the actual one."""
        first, second = self.sheet(rule, "sheet_idx0"), self.sheet(rule, "sheet_idx1")
        return (first, second) if first.book.is_gold and not second.book.is_gold else (second, first)

    def compare_objects(self, rule: Rule, noun: str, read: Callable[[Sheet], dict[str, Any]]) -> Finding:
        """Compares charts and the like, which `read` keys by their source. A missing sheet has none."""
        gold, sheet = self.pair(rule)
        wanted, found = (read(side) if side.exists else {} for side in (gold, sheet))
        missing = [key for key in wanted if key not in found]
        extra = [key for key in found if key not in wanted]
        if missing or extra:
            none = f"no other {noun}" if wanted.keys() & found.keys() else f"no {noun}"
            words = [clip(f"a {noun} of {keys[0]}") if keys else none for keys in (missing, extra)]
            return Finding(0, words[0], words[1] if sheet.exists else "no such sheet", at(sheet.name))
        for key in wanted:
            if difference := first_difference(wanted[key], found[key], at(sheet.name, f"{noun} of {key}")):
                return difference
        return same(counted(len(wanted), noun), at(sheet.name))
