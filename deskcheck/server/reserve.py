"""A queue gets another worker only when all that it has are busy, since each takes memory even while it waits."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


class Duty:
    """The free workers of a queue share a lock on one file. A lock ends with its process."""

    def __init__(self, path: Path) -> None:
        self._lock = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        fcntl.flock(self._lock, fcntl.LOCK_SH)

    @contextmanager
    def busy(self) -> Iterator[None]:
        fcntl.flock(self._lock, fcntl.LOCK_UN)
        try:
            yield
        finally:
            fcntl.flock(self._lock, fcntl.LOCK_SH)


class Reserve:
    """The workers of one queue that have not been started yet."""

    def __init__(self, path: Path, count: int, start: Callable[[], None]) -> None:
        self.path, self.count, self.start = path, count, start

    def call_up_if_needed(self) -> None:
        if self.count and not self._is_anyone_free():
            self.count -= 1
            self.start()

    def _is_anyone_free(self) -> bool:
        with self.path.open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False
