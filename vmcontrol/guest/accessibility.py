"""What the programs say is on the screen. Each level of the tree is read in one batch of calls."""

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from . import atspi, stack
from .bus import BusConnection

MAX_NODES, MAX_DEPTH, MAX_TEXT = 20_000, 100, 20_000
# With more children than this, as a sheet's two billion, only those at points of the screen are read.
MAX_CHILDREN = 2000
SMALLEST_CELL = 6
# Their contents are drawn in a popup, outside the window and over it.
POPUP_ROLES = ("menu", "popup menu", "combo box", "list box")
VALUED_ROLES = ("slider", "spin button", "scroll bar", "progress bar")


@dataclass
class FoundNode:
    path: str
    states: int = 0
    role: str = ""
    name: str = ""
    text: str = ""
    value: float | None = None
    box: list[int] = field(default_factory=lambda: [0, 0, 0, 0])
    children: list["FoundNode"] = field(default_factory=list)

    def has(self, bit: int) -> bool:
        return bool(self.states >> bit & 1)


def read(timeout: float) -> dict[str, Any]:
    """`nodes` are rows in tree order. `unread` has the title of each window whose program gave no answer.

    Whatever state a solver has left a program in, that is something to see, and no failure of the sandbox.
    """
    layers, deadline = stack.layers(), time.monotonic() + 3 * timeout
    titles = {layer.pid: layer.title for layer in layers if layer.title and not layer.popup}
    rows: list[list[Any]] = []
    try:
        programs, unread = atspi.programs(timeout, deadline)
    except OSError:
        programs, unread = [], list(titles)
    for pid, address in programs:
        try:
            with closing(
                BusConnection(address, min(time.monotonic() + timeout, deadline + timeout))
            ) as program:
                rows += _program_rows(program, pid, layers)
        except (OSError, LookupError, TypeError, ValueError):
            unread.append(pid)
    return {"nodes": rows[:MAX_NODES], "unread": [titles[pid] for pid in unread if pid in titles]}


def _program_rows(program: BusConnection, pid: int, layers: list[stack.Layer]) -> list[list[Any]]:
    root = FoundNode(atspi.ROOT)
    _describe(program, [root])
    _find_children(program, [root])
    _describe(program, root.children)
    rows: list[list[Any]] = []
    for window in root.children:
        over = stack.above(layers, pid, window.name, window.box)
        if over is None or window.has(atspi.ICONIFIED_BIT):
            continue
        x, y, width, height = window.box
        corners = ((x + 1, y + 1), (x + width - 2, y + height - 2))
        if not any(all(stack.contains(layer.box, *corner) for corner in corners) for layer in over):
            _descend(program, [window])
            _correct_libreoffice(window, 0)
            rows += _rows(window, 1, over)
    return [[0, root.role, root.name, "", None, root.box, 0, False], *rows] if rows else []


def _descend(program: BusConnection, level: list[FoundNode]) -> None:
    reached: set[str] = set()
    pages: list[FoundNode] = []
    for _ in range(MAX_DEPTH):
        reached.update(node.path for node in level)
        pages += [node for node in level if node.role == "document web"]
        _find_children(program, level)
        for node in level:
            node.children = [child for child in node.children if child.path not in reached]
        level = [child for node in level for child in node.children]
        if not level and pages:
            level = _adopt_strays(program, pages.pop(), reached)
        if not (level or pages) or len(reached) > MAX_NODES:
            return
        _describe(program, level)


def _adopt_strays(program: BusConnection, page: FoundNode, reached: set[str]) -> list[FoundNode]:
    """A page's fixed header stays in sight when the element around it has scrolled away."""
    found = program.call(page.path, atspi.SHOWING_DESCENDANTS) or []
    strays = _showing(program, [FoundNode(path) for _, path in found if path not in reached])
    page.children += strays
    return strays


def _find_children(program: BusConnection, parents: list[FoundNode]) -> None:
    counts = program.call_all([(node.path, atspi.CHILD_COUNT) for node in parents])
    listed = []
    for node, count in zip(parents, counts, strict=True):
        if (count or 0) > MAX_CHILDREN and node.has(atspi.MANAGES_DESCENDANTS_BIT):
            node.children = _cells(program, node)
        elif count:
            listed.append(node)
    replies = program.call_all([(node.path, atspi.CHILDREN) for node in listed])
    for node, children in zip(listed, replies, strict=True):
        node.children = [FoundNode(path) for _, path in children or []]
    _showing(program, [child for node in parents for child in node.children])
    _reveal_drawn_controls(program, parents)
    for node in parents:
        node.children = [child for child in node.children if child.has(atspi.SHOWING_BIT)]


def _reveal_drawn_controls(program: BusConnection, parents: list[FoundNode]) -> None:
    """Calc denies showing its formula line, or one frozen row. What is really hidden has no place in its parent."""
    hidden = [
        (parent, child)
        for parent in parents
        for child in parent.children
        if not child.has(atspi.SHOWING_BIT)
        and (parent.role == "filler" or (parent.role == "scroll pane" and child.has(atspi.VISIBLE_BIT)))
    ]
    boxes = program.call_all([(child.path, atspi.BOX) for _, child in hidden])
    for (parent, child), box in zip(hidden, boxes, strict=True):
        if box and min(box[2:]) > 1 and stack.contains(parent.box, *box[:2]):
            child.states |= 1 << atspi.SHOWING_BIT


def _showing(program: BusConnection, nodes: list[FoundNode]) -> list[FoundNode]:
    for node, words in zip(
        nodes, program.call_all([(node.path, atspi.STATES) for node in nodes]), strict=True
    ):
        node.states = words[0] | words[1] << 32 if words else 0
    return [node for node in nodes if node.has(atspi.SHOWING_BIT)]


def _cells(program: BusConnection, table: FoundNode) -> list[FoundNode]:
    """Asking by point skips hidden rows, and works however far the table is scrolled."""
    left, top, width, height = table.box
    right, bottom = left + width - 1, top + height - 1
    # Along both edges, since a merged cell on one of them would hide where rows or columns start.
    columns = {x for y in (top, bottom) for x in _starts(program, table, [left, y], 0, right)}
    rows = {y for x in (left, right) for y in _starts(program, table, [x, top], 1, bottom)}
    probes = [(table.path, atspi.child_at(x, y)) for y in sorted(rows) for x in sorted(columns)]
    paths = dict.fromkeys(found[1] for found in program.call_all(probes[:MAX_NODES]) if found)
    return [FoundNode(path) for path in paths if path != atspi.NULL]


def _starts(program: BusConnection, table: FoundNode, point: list[int], axis: int, end: int) -> Iterator[int]:
    while point[axis] <= end:
        found = program.call(table.path, atspi.child_at(*point))
        box = program.call(found[1], atspi.BOX) if found else None
        if box and box[axis] + box[axis + 2] > point[axis]:
            yield point[axis]
            point[axis] = box[axis] + box[axis + 2]
        else:
            point[axis] += SMALLEST_CELL


def _describe(program: BusConnection, nodes: list[FoundNode]) -> None:
    asked = (atspi.ROLE, atspi.NAME, atspi.BOX)
    replies = iter(program.call_all([(node.path, what) for node in nodes for what in asked]))
    for node in nodes:
        node.role, node.name, node.box = (
            next(replies) or "unknown",
            next(replies) or "",
            next(replies) or node.box,
        )
    # A sheet's thousand cells are all alike, so they are asked for their text alone.
    others = [node for node in nodes if not _is_cell(node)]
    offers = program.call_all([(node.path, atspi.INTERFACES) for node in others])
    wanted = [(node, "text", atspi.TEXT) for node in nodes if _is_cell(node)]
    for node, interfaces in zip(others, offers, strict=True):
        if atspi.PREFIX + "Text" in (interfaces or ()):
            wanted.append((node, "text", atspi.TEXT))
        if node.role in VALUED_ROLES:
            wanted.append((node, "value", atspi.VALUE))
        if not node.name and node.role.endswith("button"):
            wanted.append((node, "name", atspi.DESCRIPTION))
    answers = program.call_all([(node.path, what) for node, _, what in wanted])
    for (node, attribute, _), answer in zip(wanted, answers, strict=True):
        if answer is not None:
            setattr(node, attribute, answer)


def _is_cell(node: FoundNode) -> bool:
    return node.role == "table cell"


def _correct_libreoffice(parent: FoundNode, drop: int) -> None:
    """With GTK's menu bar, LibreOffice reports the controls that it draws itself too high by that bar.

    Its own menu bar is still listed, with no height. `drop` is how far `parent` has been moved down.
    """
    parent.children = [child for child in parent.children if child.role != "menu bar" or child.box[3] > 0]
    for child in parent.children:
        same_size = child.box[2] == parent.box[2] and abs(child.box[3] - parent.box[3]) <= 2
        if child.role == "root pane" and same_size:
            needed = parent.box[1] - child.box[1]
        else:
            # A GTK control inside one of LibreOffice's is in the right place already.
            needed = 0 if same_size and child.box[:2] == parent.box[:2] else drop
        child.box[1] += needed
        if (parent.role, child.role, len(parent.children)) == ("panel", "paragraph", 1) and parent.name:
            # The formula line reports only as much room as its text takes.
            child.box = list(parent.box)
        _correct_libreoffice(child, needed)


def _rows(node: FoundNode, depth: int, over: list[stack.Layer]) -> Iterator[list[Any]]:
    x, y, width, height = node.box
    covered = any(stack.contains(layer.box, x + width // 2, y + height // 2) for layer in over)
    yield [
        depth,
        node.role,
        node.name[:MAX_TEXT],
        node.text[:MAX_TEXT],
        node.value,
        node.box,
        node.states,
        covered,
    ]
    if node.role in POPUP_ROLES:
        over = [layer for layer in over if not layer.popup]
    for child in node.children:
        yield from _rows(child, depth + 1, over)
