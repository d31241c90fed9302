"""Waiting on conditions."""

import os
import time
from collections.abc import Callable
from contextlib import suppress

POLL = 0.01


def until(condition: Callable[[], object], timeout: float, poll: float = POLL) -> bool:
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        if condition():
            return True
        time.sleep(poll)
    return False


def idle(quiet: float, timeout: float, sooner: "Callable[[], bool] | None" = None) -> bool:
    """Wait until no thread has wanted the CPU for `quiet` seconds, or until none does and `sooner` is true.

    A program that a loaded host keeps waiting still counts as working, which no fixed sleep can tell.
    """
    last_busy = time.monotonic()

    def rested() -> bool:
        nonlocal last_busy
        if _busy():
            last_busy = time.monotonic()
            return False
        if sooner:
            if sooner():
                return True
            # Asking took time, in which a short burst of work must not go unseen.
            if _busy():
                last_busy = time.monotonic()
        return time.monotonic() - last_busy >= quiet

    return until(rested, timeout)


def programs() -> list[str]:
    """The folder of each process but our own two. These are read 100 times a second, so they are plain text."""
    ourselves = ("1", str(os.getpid()))
    return [f"/proc/{name}" for name in os.listdir("/proc") if name.isdigit() and name not in ourselves]  # noqa: PTH208


def threads(process: str) -> list[str]:
    return [f"{process}/task/{name}" for name in os.listdir(f"{process}/task")]  # noqa: PTH208


def state(thread: str) -> bytes:
    with open(f"{thread}/stat", "rb", buffering=0) as stat:  # noqa: PTH123
        return stat.read(128).rpartition(b") ")[2][:1]


def _busy() -> bool:
    for process in programs():
        with suppress(OSError):
            if any(state(thread) in (b"R", b"D") for thread in threads(process)):
                return True
    return False
