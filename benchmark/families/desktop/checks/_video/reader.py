"""A script: `reader.py FRAMES` prints a JSON list of perceptual hashes, one for each first frame of `FILE`."""

import json
import os
import resource
import sys

FILE = "video"
CPU_SECONDS = 60
MEMORY_BYTES = 4 * 1024**3
# A playlist would have FFmpeg open other files and addresses.
CONTAINERS = "format_whitelist;mov,matroska,avi,ogg,mpeg,mpegts,flv,asf|protocol_whitelist;file"


def hashes(frames: int) -> list[int]:
    import cv2
    import numpy as np
    from PIL import Image
    from scipy.fft import dctn

    video, found = cv2.VideoCapture(FILE, cv2.CAP_FFMPEG), list[int]()
    while len(found) < frames and (frame := video.read()[1]) is not None:
        small = Image.fromarray(frame[..., ::-1]).convert("L").resize((32, 32), Image.Resampling.LANCZOS)
        slowest = dctn(np.asarray(small, float))[:8, :8]
        found.append(int.from_bytes(np.packbits(slowest > np.median(slowest)).tobytes()))
    return found


if __name__ == "__main__":
    os.environ |= {"OPENCV_FFMPEG_CAPTURE_OPTIONS": CONTAINERS, "OPENBLAS_NUM_THREADS": "1"}
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    json.dump(hashes(int(sys.argv[1])), sys.stdout)
