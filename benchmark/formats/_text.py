"""Decoding text and JSON as people really save them, and naming the cause where that fails."""

import json
import re
from itertools import islice
from typing import Any

from vmcontrol.errors import DeskcheckError
from vmcontrol.plumbing.text import encoding_of

_SPACE = re.compile(r"\s*")
MAX_ROWS = 1_000_000
TOO_MANY_ROWS = f"It holds more than {MAX_ROWS:,} records. Split it into several files."
# Decoded, a value takes up to 100 bytes of memory, however few it takes in the file.
MAX_VALUES = 10_000_000
_VALUE_START = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[{,]', re.DOTALL)


class BadFile(DeskcheckError):
    """Its message is the reason for which a file is skipped."""


def decode(data: bytes, encoding: str = "", *, strict: bool) -> str:
    try:
        text = data.decode(encoding or encoding_of(data), "strict" if strict else "replace")
    except UnicodeDecodeError as error:
        if error.end >= len(error.object):
            raise BadFile("It is cut off in the middle of a character.") from None
        raise BadFile(f"It is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from None
    return text.replace("\r\n" if "\n" in text else "\r", "\n")


def json_values(source: str, *, of_a_line: bool = False) -> list[Any]:
    """All the JSON values that follow one another in `source`."""
    if len(source) > MAX_VALUES and next(islice(_VALUE_START.finditer(source), MAX_VALUES, None), None):
        raise BadFile(
            f"It holds more than {MAX_VALUES:,} JSON names and values, which would not fit in memory. "
            "Split it, or save it as JSON Lines."
        )
    values, source, decoder = [], source.rstrip(), json.JSONDecoder()
    position = 0
    while position < len(source):
        space = _SPACE.match(source, position)
        try:
            value, position = decoder.raw_decode(source, space.end() if space else position)
        except json.JSONDecodeError as error:
            raise BadFile(_problem(error, "" if of_a_line else f" at line {error.lineno}")) from None
        values.append(value)
        if len(values) > MAX_ROWS:
            raise BadFile(TOO_MANY_ROWS)
    return values


def _problem(error: json.JSONDecodeError, where: str) -> str:
    rest = error.doc[error.pos : error.pos + 6]
    if not rest or error.msg.startswith("Unterminated") or (len(rest) < 6 and rest.lstrip("\\").isalnum()):
        return f"It is cut off: the JSON ends early{where}."
    if rest[0] in "]}" and error.doc[: error.pos].rstrip().endswith(","):
        cause = "a comma stands before a closing bracket"
    elif rest.startswith(("//", "/*", "#", "```")):
        cause = "comments and Markdown fences are not JSON"
    else:
        cause = error.msg.removesuffix(" at")
    return f"It is not valid JSON{where}, column {error.colno}: {cause}."
