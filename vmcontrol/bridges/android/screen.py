"""The device's display, fitted to the task's screen. Turned on its side, it lies along the top edge."""

import io
import math
import threading
import time
from collections.abc import Callable

from PIL import Image

from vmcontrol.bridges.android.adb import Adb
from vmcontrol.errors import SandboxError
from vmcontrol.frames import PNG_SIGNATURE
from vmcontrol.plumbing.waiting import poll

MAX_PNG = 64 * 1024 * 1024
# A screenshot can take half a second, so a still screen needs longer than a desktop's to prove itself.
LEAST_QUIET = 0.3
SHOWN_SECONDS = 3


def screencap(adb: Adb) -> Image.Image | None:
    """None while an application forbids screenshots."""
    done = adb.run("screencap -p", limit=MAX_PNG)
    if done.status is None:
        raise SandboxError("The device took no screenshot in time.")
    # A device with two displays prints a warning first.
    if (start := done.stdout.find(PNG_SIGNATURE)) < 0:
        return None
    return Image.open(io.BytesIO(done.stdout[start:]), formats=["PNG"]).convert("RGB")


class PhoneScreen:
    def __init__(self, display: Callable[[], Image.Image | None], size: tuple[int, int]) -> None:
        self._display, self.size = display, size
        # The display's own size, and the screen's pixels for each of its own
        self.native, self.scale = size, 1.0
        self._lock = threading.RLock()
        self._latest = 0.0, Image.new("RGB", size)
        self._changed_at = self._watched_at = -math.inf

    def capture(self) -> Image.Image:
        with self._lock:
            began, picture = time.monotonic(), Image.new("RGB", self.size)
            if display := self._display():
                self.native = display.size
                self.scale = min(ours / its for ours, its in zip(self.size, display.size, strict=True))
                fitted = round(display.width * self.scale), round(display.height * self.scale)
                picture.paste(display.resize(fitted, Image.Resampling.BICUBIC))
            self._latest = began, picture
            return picture

    def capture_to_show(self) -> Image.Image:
        self._watched_at = time.monotonic()
        return self.capture()

    def current(self) -> Image.Image:
        """What a viewer was just sent, if there is one: a person's tap must not wait for a screenshot."""
        taken_at, picture = self._latest
        is_watched = min(taken_at, self._watched_at) > time.monotonic() - SHOWN_SECONDS
        return picture if is_watched and taken_at > self._changed_at else self.capture()

    def outdate(self) -> None:
        self._changed_at = time.monotonic()

    def settle(self, quiet: float, timeout: float) -> bool:
        last: Image.Image | None = None

        def is_unchanged() -> bool:
            nonlocal last
            before, last = last, self.capture()
            return before == last

        return poll(is_unchanged, timeout, pause=max(quiet, LEAST_QUIET))

    def to_device(self, x: float, y: float) -> tuple[int, int]:
        width, height = self.native
        return min(round(x / self.scale), width - 1), min(round(y / self.scale), height - 1)
