"""Reading an untrusted video."""

import tempfile
from pathlib import Path

from benchmark.checks._isolated import run_reader
from benchmark.checks._reading import Unreadable
from benchmark.families.desktop.checks._video import reader


def frame_hashes(data: bytes, frames: int) -> list[int]:
    """A perceptual hash of each of the first frames."""
    with tempfile.TemporaryDirectory(prefix="deskcheck-video-") as folder:
        Path(folder, reader.FILE).write_bytes(data)
        if not (hashes := run_reader("video", [reader.__file__, str(frames)], b"", folder)):
            raise Unreadable("not a readable video")
    return list(hashes)
