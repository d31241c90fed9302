"""Keeping a server's processes small."""

import ctypes
import gc

M_ARENA_MAX = -8


def prepare_to_fork() -> None:
    """What is loaded by now stays shared between the processes, as long as none of them writes to it."""
    # The collector would write to every page that it looks at, which copies it. Collecting first would
    # leave holes, and filling those copies pages too.
    gc.freeze()
    libc = ctypes.CDLL(None)
    # Only glibc has these two.
    if hasattr(libc, "malloc_trim"):
        # Or else each thread keeps a heap as large as the largest screenshot or page that it has handled.
        libc.mallopt(M_ARENA_MAX, 1)
        libc.malloc_trim(0)
