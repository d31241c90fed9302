"""The display, through the server. A screenshot takes it seconds, in which it does nothing else."""

import math
import time
from collections.abc import Callable

from PIL import Image, ImageDraw, ImageFont

from vmcontrol.bridges.android.screen import PhoneScreen
from vmcontrol.bridges.androidworld.server import Server

# How long a picture stands while nothing is done
FRESH_SECONDS = 10
STRIP_HEIGHT, STRIP_LETTERS = 64, 44


class ServerScreen(PhoneScreen):
    def __init__(self, server: Server, size: tuple[int, int], held_text: Callable[[], str]) -> None:
        super().__init__(lambda: server.screenshot(at_rest=True), size)
        self._held_text = held_text
        self._arrived_at = -math.inf

    def capture(self) -> Image.Image:
        picture = super().capture()
        self._arrived_at = time.monotonic()
        return picture

    def current(self) -> Image.Image:
        # A capture that is under way may be the one that is wanted.
        with self._lock:
            taken_at, picture = self._latest
            is_fresh = taken_at > self._changed_at and time.monotonic() - self._arrived_at < FRESH_SECONDS
            return picture if is_fresh else self.capture()

    def capture_to_show(self) -> Image.Image:
        """A person sees what they have typed, though the device does not have it yet."""
        if not (text := self._held_text()):
            return self.current()
        picture = self._latest[1].copy()
        pen, top = ImageDraw.Draw(picture), picture.height - STRIP_HEIGHT
        pen.rectangle((0, top, *picture.size), "#202124")
        pen.text((12, top + 8), text[-STRIP_LETTERS:].replace("\n", " "), "white", ImageFont.load_default(20))
        pen.text((12, top + 38), "Press Enter to send this text.", "#c4c7cc", ImageFont.load_default(16))
        return picture

    def settle(self, quiet: float, timeout: float) -> bool:
        """The server itself waits until the screen is at rest."""
        self.current()
        return True
