"""Reading what the getters produced. A bad result is the solver's zero; a bad gold file is an error."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from benchmark.checks import EvaluatorError, File
from benchmark.checks._findings import NOTHING, Wrong, clip, show
from vmcontrol.plumbing.text import decode

T = TypeVar("T")
MB = 1024 * 1024
MAX_FILE_BYTES = 64 * MB
MAX_LINES = 2_000_000
MAX_NESTING = 100


class Unreadable(Exception):
    """Raised by a parser; its message says what the file is instead, such as "not JSON (line 3)"."""


def read_result(value: Any, parse: Callable[[bytes], T], kind: str) -> T:
    if value is None:
        raise Wrong(kind, "no file")
    try:
        return _parse(value, parse)
    except Unreadable as problem:
        raise Wrong(kind, clip(str(problem)), name_of(value)) from problem


def read_gold(value: Any, parse: Callable[[bytes], T]) -> T:
    if value is None:
        raise EvaluatorError("The gold file is missing.")
    if isinstance(value, File) and value.data.startswith(b"version https://git-lfs"):
        raise EvaluatorError(f"The gold file {value.name} is a Git LFS pointer. Run `git lfs pull`.")
    try:
        return _parse(value, parse)
    except Unreadable as problem:
        raise EvaluatorError(f"The gold file {name_of(value)} cannot be read: {problem}.") from problem


def _parse(value: Any, parse: Callable[[bytes], T]) -> T:
    if not isinstance(value, File | str):
        raise EvaluatorError(f"This check reads a file, but its getter gave {show(value)}.")
    data = value.data if isinstance(value, File) else value.encode(errors="backslashreplace")
    if len(data) > MAX_FILE_BYTES:
        raise Unreadable(f"larger than {MAX_FILE_BYTES // MB} MB")
    return parse(data)


def name_of(value: Any) -> str:
    return clip(value.name) if isinstance(value, File) else ""


def plain(result: Any, wanted: str) -> Any:
    """The result of a check on values. A file stands for its text."""
    if result is None:
        raise Wrong(wanted, NOTHING)
    return read_result(result, parse_text, wanted) if isinstance(result, File) else result


def parse_text(data: bytes) -> str:
    text = data.decode("utf-8-sig", errors="backslashreplace").replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MAX_LINES:
        raise Unreadable(f"longer than {MAX_LINES:,} lines")
    return text


def parse_lines(data: bytes) -> list[str]:
    return parse_text(data).splitlines()


def parse_csv_lines(data: bytes) -> list[str]:
    """A spreadsheet program may save as Latin-1, which OSWorld's checks of CSV files accept."""
    return parse_lines(decode(data, also=["latin-1"], errors="backslashreplace").encode())


def parse_json(data: bytes) -> Any:
    try:
        document = json.loads(data)
    except json.JSONDecodeError as error:
        raise Unreadable(f"not JSON (line {error.lineno}: {error.msg})") from error
    except RecursionError as error:
        raise Unreadable(f"nested deeper than {MAX_NESTING} levels") from error
    except ValueError as error:
        raise Unreadable(f"not JSON ({error})") from error
    level = [document]
    for _ in range(MAX_NESTING):
        containers = (item for item in level if isinstance(item, dict | list))
        level = [
            child for item in containers for child in (item.values() if isinstance(item, dict) else item)
        ]
        if not level:
            return document
    raise Unreadable(f"nested deeper than {MAX_NESTING} levels")


def required(rules: Any, key: str, kind: Any = object) -> Any:
    """One setting of an evaluator, which must be there and of the type `kind`."""
    if not isinstance(rules, Mapping) or key not in rules:
        raise EvaluatorError(f"The check's rules lack '{key}'.")
    if not isinstance(rules[key], kind):
        raise EvaluatorError(f"The check's '{key}' cannot be {show(rules[key])}.")
    return rules[key]


def not_empty(rules: Any, key: str, kind: Any) -> Any:
    """As `required`, for a list or a map of rules. With none, a check could never fail."""
    if not (value := required(rules, key, kind)):
        raise EvaluatorError(f"The check's '{key}' is empty.")
    return value


def either_list(rules: Any, first: str, second: str) -> tuple[list[Any], list[Any]]:
    """Two lists of rules, of which one may be left out. With neither, a check could never fail."""
    if not isinstance(rules, Mapping) or not (rules.get(first) or rules.get(second)):
        raise EvaluatorError(f"The check's rules need '{first}' or '{second}'.")
    given = {key: required(rules, key, list) for key in (first, second) if rules.get(key)}
    return given.get(first, []), given.get(second, [])


def choose(table: Mapping[str, T], name: Any, what: str) -> T:
    if not isinstance(name, str) or name not in table:
        raise EvaluatorError(f"There is no {what} {show(name)}. Choose from: {', '.join(table)}.")
    return table[name]


def pattern(source: Any, flags: int = 0) -> re.Pattern[str]:
    try:
        return re.compile(source, flags)
    except (re.error, TypeError) as error:
        raise EvaluatorError(f"{show(source)} is not a regular expression: {error}.") from error
