"""Pictures against gold pictures, and what one weighs or says."""

from typing import Any

import numpy as np
from PIL import Image, ImageChops

from benchmark.checks import EvaluatorError, Finding, Unscorable
from benchmark.checks._findings import all_hold, at, catching_wrong, show
from benchmark.checks._reading import name_of, read_result, required
from benchmark.families.desktop.checks._pictures import above_base, picture, pictures, similarity

OCR_SECONDS = 120


@catching_wrong
def compare_images(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """A fraction: the structural similarity in grey, at the size of the narrower picture."""
    both = pictures(result, expected)
    size = min(image.size for image in both)
    score = similarity(*(image.convert("L").resize(size, Image.Resampling.LANCZOS) for image in both))
    base = options.get("reference_base_result")
    scaled = max(score, 0) if base is None else above_base(score, base)
    return Finding(scaled, "1", f"{score:.3f}", at(name_of(result), "similarity"))


def compare_image_list(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    found, wanted = (each if isinstance(each, list) else [each] for each in (result, expected))
    if len(found) != len(wanted):
        raise EvaluatorError("compare_image_list needs as many results as gold files.")
    return all_hold([_same_pixels(*pair) for pair in zip(found, wanted, strict=True)])


@catching_wrong
def _same_pixels(result: Any, gold: Any) -> Finding:
    found, wanted = pictures(result, gold)
    gaps = ImageChops.difference(
        found.resize(wanted.size, Image.Resampling.LANCZOS).convert(wanted.mode), wanted
    )
    changed = int(np.atleast_3d(np.asarray(gaps)).any(axis=2).sum())
    # Of pictures with an alpha channel, OSWorld compares that channel alone.
    published = float(gaps.getbbox() is None)
    actual = f"{changed:,} pixels that differ"
    return Finding(
        float(not changed),
        "the same pixels as the gold file",
        actual,
        name_of(result),
        published_score=published,
    )


@catching_wrong
def check_image_file_size(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    limit, size = required(expected, "max_size", int), read_result(result, len, "a picture")
    return Finding(float(size < limit), f"fewer than {limit:,} bytes", f"{size:,} bytes", name_of(result))


@catching_wrong
def compare_image_text(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    from benchmark.visual.readers import ocr

    wanted, image = required(expected, "text", str), picture(result)
    if not ocr.installed():
        raise Unscorable(f"Reading a picture's text needs Tesseract. {ocr.FIX}")
    lines = ocr.read(name_of(result), np.asarray(image.convert("RGB")), OCR_SECONDS)
    found = " ".join(line.text for line in lines)
    return Finding(float(wanted in found), f"contains {show(wanted)}", show(found), name_of(result))
