"""Screenshots through shared memory, and waiting for the desktop to come to rest."""

import ctypes
import threading
import time

from . import sleepers, waiting
from .x11 import Segment, connect, libc, xext, xlib

Z_PIXMAP = 2
ALL_PLANES = 0xFFFFFFFF

_lock = threading.Lock()
_display = connect()
_root = xlib.XDefaultRootWindow(_display)
WIDTH, HEIGHT = xlib.XDisplayWidth(_display, 0), xlib.XDisplayHeight(_display, 0)

_segment = Segment(shmid=libc.shmget(0, WIDTH * HEIGHT * 4, 0o600))
_segment.shmaddr = libc.shmat(_segment.shmid, None, 0)
_visual = xlib.XDefaultVisual(_display, 0)
_image = xext.XShmCreateImage(
    _display, _visual, 24, Z_PIXMAP, _segment.shmaddr, ctypes.byref(_segment), WIDTH, HEIGHT
)
xext.XShmAttach(_display, ctypes.byref(_segment))


def size() -> list[int]:
    return [WIDTH, HEIGHT]


def paint_background(colour: int) -> None:
    xlib.XSetWindowBackground(_display, _root, colour)
    xlib.XClearWindow(_display, _root)
    xlib.XSync(_display, 0)


def grab() -> tuple[list[int], bytes]:
    """The size, and the pixels as BGRX."""
    with _lock:
        xext.XShmGetImage(_display, _root, _image, 0, 0, ALL_PLANES)
        return size(), ctypes.string_at(_segment.shmaddr, WIDTH * HEIGHT * 4)


def settle(quiet: float, timeout: float, since_action: float | None = None) -> str:
    """Wait until no program has worked and no pixel has changed for `quiet` seconds.

    Told how long ago an action began, it returns as soon as waiting could show nothing more of that action.
    It returns "still" or "asleep" for these two endings, and nothing if time ran out.
    """
    deadline, last_try, asleep = time.monotonic() + timeout, time.monotonic() + quiet, False
    # A changed pixel starts the wait again, so the wait can see twice as far as `quiet`.
    watch = None if since_action is None else sleepers.Watch(time.monotonic() - since_action, 2 * quiet)

    def falls_asleep() -> bool:
        nonlocal asleep
        # An action that keeps a program at work for longer gets the plain wait, with nothing to disturb it.
        asleep = watch is not None and time.monotonic() < last_try and watch.all_asleep()
        return asleep

    while waiting.idle(0, deadline - time.monotonic()):
        before = grab()
        rested = waiting.idle(quiet, deadline - time.monotonic(), falls_asleep if watch else None)
        if rested and (asleep or grab() == before):
            return "asleep" if asleep else "still"
    return ""
