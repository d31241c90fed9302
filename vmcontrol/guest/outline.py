"""Every accessible object with its attributes, shown or not, for checks that search them."""

import time
from contextlib import closing
from typing import Any

from . import atspi
from .accessibility import MAX_CHILDREN, MAX_DEPTH, MAX_NODES, MAX_TEXT
from .bus import BusConnection

ASKED = (atspi.ROLE, atspi.NAME, atspi.ATTRIBUTES, atspi.STATES, atspi.INTERFACES, atspi.CHILD_COUNT)


def read(timeout: float) -> list[list[Any]]:
    """Rows of the parent's row number (-1 for a program), role, name, attributes, states and text."""
    deadline = time.monotonic() + timeout
    programs, silent = atspi.programs(timeout, deadline)
    if silent:
        raise OSError("A program did not say what it shows.")
    rows: list[list[Any]] = []
    for _, address in programs:
        with closing(BusConnection(address, deadline)) as program:
            level, limit = [(-1, atspi.ROOT)], len(rows) + MAX_NODES
            for _ in range(MAX_DEPTH):
                level = _add(program, level[: limit - len(rows)], rows)
    return rows


def _add(
    program: BusConnection, level: list[tuple[int, str]], rows: list[list[Any]]
) -> list[tuple[int, str]]:
    """Adds a row for each object of one level, and returns the next level."""
    replies = iter(program.call_all([(path, what) for _, path in level for what in ASKED]))
    written, parents = {}, {}
    for parent, path in level:
        role, name, attributes, states, interfaces, children = (next(replies) for _ in ASKED)
        if atspi.PREFIX + "Text" in (interfaces or ()):
            written[len(rows)] = path
        if 0 < (children or 0) <= MAX_CHILDREN:
            parents[len(rows)] = path
        bits = states[0] | states[1] << 32 if states else 0
        rows.append([parent, role or "unknown", (name or "")[:MAX_TEXT], dict(attributes or ()), bits, ""])
    texts = program.call_all([(path, atspi.TEXT) for path in written.values()])
    for number, text in zip(written, texts, strict=True):
        rows[number][-1] = (text or "")[:MAX_TEXT]
    listed = program.call_all([(path, atspi.CHILDREN) for path in parents.values()])
    return [(number, path) for number, found in zip(parents, listed, strict=True) for _, path in found or ()]
