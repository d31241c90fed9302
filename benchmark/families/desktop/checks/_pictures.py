"""Reading an untrusted picture, and telling whether two show the same thing."""

import io
from typing import Any

import numpy as np
from PIL import Image

from benchmark.checks import Finding
from benchmark.checks._reading import Unreadable, read_gold, read_result

MAX_PIXELS = 50_000_000
# The side of the window that structural similarity slides over a picture
WINDOW = 7


def parse_picture(data: bytes) -> Image.Image:
    try:
        image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF"))
        if image.width * image.height > MAX_PIXELS:
            raise Unreadable(f"larger than {MAX_PIXELS:,} pixels")
        image.load()
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise Unreadable("not a readable picture") from error
    return image


def picture(result: Any) -> Image.Image:
    return read_result(result, parse_picture, "a picture")


def pictures(result: Any, expected: Any) -> tuple[Image.Image, Image.Image]:
    """The result and what it is compared with."""
    wanted = read_gold(expected, parse_picture)
    return picture(result), wanted


def size_of(image: Image.Image) -> str:
    return f"{image.width} by {image.height} pixels"


def similarity(first: Image.Image, second: Image.Image) -> float:
    """The structural similarity (SSIM) of two pictures of one size, over their colour channels."""
    from skimage.metrics import structural_similarity

    if min(first.size) < WINDOW:
        return 0
    mode = "L" if first.mode == second.mode == "L" else "RGB"
    arrays = (np.atleast_3d(np.asarray(image.convert(mode))) for image in (first, second))
    return float(structural_similarity(*arrays, win_size=WINDOW, channel_axis=2))


def alike(
    found: Image.Image,
    wanted: Image.Image,
    least: float = 0.9,
    what: str = "Similarity to the expected picture",
) -> Finding:
    if found.size != wanted.size:
        return Finding(0, size_of(wanted), size_of(found), "Size of the picture")
    score = similarity(found, wanted)
    return Finding(float(score >= least), f"at least {least} out of 1", f"{score:.3f}", what)


def above_base(score: float, base: float) -> float:
    """OSWorld's way to give nothing for the likeness that an untouched file has already."""
    return (score - base) / (1 - base) if score >= base + 0.01 else 0
