"""The first frames of the video look like those of the gold."""

from functools import partial
from typing import Any

from benchmark.checks import Finding
from benchmark.checks._findings import Wrong, at, catching_wrong, counted
from benchmark.checks._reading import name_of, read_gold, read_result
from benchmark.families.desktop.checks._video import frame_hashes


@catching_wrong
def check(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """`threshold` is both how many bits of a frame's hash may differ, and how many frames may differ by more."""
    parse, limit = (
        partial(frame_hashes, frames=options.get("max_frames_to_check", 100)),
        options.get("threshold", 5),
    )
    wanted, found = read_gold(expected, parse), read_result(result, parse, "a video")
    if len(found) != len(wanted):
        raise Wrong(counted(len(wanted), "frame"), counted(len(found), "frame"), name_of(result))
    unlike = sum((ours ^ theirs).bit_count() > limit for ours, theirs in zip(found, wanted, strict=True))
    return Finding(
        float(unlike <= limit), f"at most {limit}", str(unlike), at(name_of(result), "frames that differ")
    )
