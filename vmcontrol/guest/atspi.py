"""The AT-SPI calls that the guest makes, and the way to each program."""

import os
import time
from contextlib import closing
from functools import lru_cache

from .bus import BusConnection, Method, method

PREFIX = "org.a11y.atspi."
ROOT, NULL = "/org/a11y/atspi/accessible/root", "/org/a11y/atspi/null"
ON_SCREEN = 0
MATCH_ALL, IN_TREE_ORDER = 1, 1
ICONIFIED_BIT, SHOWING_BIT, VISIBLE_BIT, MANAGES_DESCENDANTS_BIT = 15, 25, 30, 31


def _property(interface: str, name: str) -> Method:
    return method("org.freedesktop.DBus.Properties", "Get", "ss", PREFIX + interface, name)


NAME = _property("Accessible", "Name")
DESCRIPTION = _property("Accessible", "Description")
CHILD_COUNT = _property("Accessible", "ChildCount")
VALUE = _property("Value", "CurrentValue")
STATES = method(PREFIX + "Accessible", "GetState")
ROLE = method(PREFIX + "Accessible", "GetRoleName")
INTERFACES = method(PREFIX + "Accessible", "GetInterfaces")
ATTRIBUTES = method(PREFIX + "Accessible", "GetAttributes")
CHILDREN = method(PREFIX + "Accessible", "GetChildren")
BOX = method(PREFIX + "Component", "GetExtents", "u", ON_SCREEN)
TEXT = method(PREFIX + "Text", "GetText", "ii", 0, -1)
DIRECT_ADDRESS = method(PREFIX + "Application", "GetApplicationBusAddress")
_showing: tuple[object, ...] = (
    [1 << SHOWING_BIT, 0],
    MATCH_ALL,
    [],
    MATCH_ALL,
    [],
    MATCH_ALL,
    [],
    MATCH_ALL,
    False,
)
SHOWING_DESCENDANTS = method(
    PREFIX + "Collection", "GetMatches", "(aiia{ss}iaiiasib)uib", _showing, IN_TREE_ORDER, 5000, True
)


@lru_cache(maxsize=8192)
def child_at(x: int, y: int) -> Method:
    return method(PREFIX + "Component", "GetAccessibleAtPoint", "iiu", x, y, ON_SCREEN)


def programs(timeout: float, deadline: float) -> tuple[list[tuple[int, str]], list[int]]:
    """Each program's process id, with the address at which it answers directly; and those that are silent."""
    daemon = "org.freedesktop.DBus"
    found, silent = [], []
    with closing(BusConnection(os.environ["AT_SPI_BUS_ADDRESS"], deadline)) as bus:
        bus.call("/", method(daemon, "Hello"), daemon)
        for name, _ in bus.call(ROOT, CHILDREN, PREFIX + "Registry") or []:
            bus.deadline = min(time.monotonic() + timeout, deadline)
            pid = bus.call("/", method(daemon, "GetConnectionUnixProcessID", "s", name), daemon)
            try:
                if address := bus.call(ROOT, DIRECT_ADDRESS, name):
                    found.append((pid, address))
            except TimeoutError:
                silent.append(pid)
    return found, silent
