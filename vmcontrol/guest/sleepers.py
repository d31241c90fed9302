"""Whether the desktop's programs will stay asleep, as the kernel tells what each thread is waiting for.

Whatever cannot be read or is not known here counts as a program that may wake.
"""

import os
import platform
import struct
import time
from contextlib import suppress

from . import waiting

FOREVER = float("inf")
# The system calls in which a thread may sleep, by their numbers. The untimed are read, accept and wait.
_NUMBERS = {
    "x86_64": {
        **dict.fromkeys((0, 43, 61, 247, 288), "untimed"),
        **{7: "poll", 23: "select", 202: "futex", 232: "epoll", 281: "epoll", 270: "pselect", 271: "ppoll"},
        230: "sleep",
    },
    "aarch64": {
        **dict.fromkeys((63, 95, 202, 242, 260), "untimed"),
        **{22: "epoll", 72: "pselect", 73: "ppoll", 98: "futex", 115: "sleep"},
    },
}
CALLS = _NUMBERS.get(platform.machine(), {})
FUTEX_WAIT, FUTEX_WAIT_UNTIL, FUTEX_FLAGS, FUTEX_BY_THE_DATE = 0, 9, 0x180, 0x100
# A terminal's bytes pass through the kernel's own threads, which cannot be seen from here.
LEAST_SECONDS = 0.025


class Watch:
    """Finds the moment from which nothing that an action set off can happen for `horizon` seconds."""

    def __init__(self, acted_at: float, horizon: float) -> None:
        self.acted_at, self.horizon = acted_at, horizon
        self._seen: dict[str, bytes] | None = None
        self._since = 0.0

    def all_asleep(self) -> bool:
        """One look could miss a thread that wakes another meanwhile, so none may have run since an earlier one."""
        now = time.monotonic()
        try:
            seen = self._look(now + self.horizon)
            if seen != self._seen:
                self._seen, self._since = seen, now
            if seen is None or now - self._since < LEAST_SECONDS:
                return False
            return not any(_has_timer(process, self.horizon) for process in waiting.programs())
        except (OSError, ValueError, LookupError, struct.error):
            self._seen = None
            return False

    def _look(self, until: float) -> dict[str, bytes] | None:
        """How much each thread has run so far. None if one may wake before `until`."""
        if _has_connections():
            return None
        seen = {}
        for process in waiting.programs():
            for thread in waiting.threads(process):
                seen[thread] = _read(f"{thread}/schedstat")
                if (
                    not (_has_ended(thread) or _is_the_panel(thread))
                    and self._earliest_waking(thread) < until
                ):
                    return None
        return seen

    def _earliest_waking(self, thread: str) -> float:
        """A timeout counts from when its thread fell asleep, which is after the action if the action set it."""
        number, *words = _read(f"{thread}/syscall").split()
        call, given = CALLS.get(int(number)), [int(word, 16) for word in words]
        if call == "untimed":
            return FOREVER
        if call in ("poll", "epoll"):
            milliseconds = given[2 if call == "poll" else 3] & 0xFFFFFFFF
            return FOREVER if milliseconds >> 31 else self.acted_at + milliseconds / 1000
        if call in ("select", "pselect"):
            return self.acted_at + _seconds_at(thread, given[4], 1e-6 if call == "select" else 1e-9)
        if call == "ppoll" or (call == "sleep" and not given[1]):
            return self.acted_at + _seconds_at(thread, given[2])
        if call == "futex" and given[1] & ~FUTEX_FLAGS == FUTEX_WAIT:
            return self.acted_at + _seconds_at(thread, given[3])
        if call == "futex" and given[1] & ~FUTEX_FLAGS == FUTEX_WAIT_UNTIL:
            ahead = time.time() - time.monotonic() if given[1] & FUTEX_BY_THE_DATE else 0
            return _seconds_at(thread, given[3]) - ahead
        return 0


def _seconds_at(thread: str, address: int, fraction: float = 1e-9) -> float:
    if not address:
        return FOREVER
    whole, part = struct.unpack("qq", _read(f"{thread}/mem", 16, address))
    return float(whole + part * fraction)


def _is_the_panel(thread: str) -> bool:
    """It wakes twice a second for good, and draws only when something else has happened."""
    return _read(f"{thread}/comm") == b"tint2\n"


def _has_ended(thread: str) -> bool:
    return waiting.state(thread) == b"Z"


def _has_connections() -> bool:
    """An answer from the network can come at any time."""
    names, counts = (line.split() for line in _read("/proc/net/snmp").splitlines() if line[:4] == b"Tcp:")
    return counts[names.index(b"CurrEstab")] != b"0"


def _has_timer(process: str, seconds: float) -> bool:
    """The kinds that are no argument of the call in which a thread sleeps."""
    if all(map(_has_ended, waiting.threads(process))):
        return False
    with suppress(FileNotFoundError):
        if _read(f"{process}/timers"):
            return True
    for file in os.listdir(f"{process}/fd"):  # noqa: PTH208 - needs only the names
        if os.readlink(f"{process}/fd/{file}") == "anon_inode:[timerfd]":  # noqa: PTH115
            left = _read(f"{process}/fdinfo/{file}").partition(b"it_value: (")[2].partition(b")")[0]
            whole, nanoseconds = map(int, left.split(b","))
            if 0 < whole + nanoseconds / 1e9 < seconds:
                return True
    return False


def _read(path: str, length: int = 8192, offset: int = 0) -> bytes:
    file = os.open(path, os.O_RDONLY)
    try:
        return os.pread(file, length, offset)
    finally:
        os.close(file)
