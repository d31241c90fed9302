"""A picture that was edited, beside its original; and GIMP's settings."""

from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from benchmark.checks import Finding
from benchmark.checks._findings import Wrong, all_hold, at, catching_wrong, clip
from benchmark.checks._reading import name_of, parse_lines, read_result, required
from benchmark.families.desktop.checks._pictures import alike, picture, pictures, size_of

# The share of a picture's side within which a thing counts as at its edge or middle
MARGIN = 0.05


def _changed(found: float, before: float, way: str, subject: str) -> Finding:
    holds = found > before if way == "above" else found < before
    return Finding(float(holds), f"{way} the original's {before:.2f}", f"{found:.2f}", subject)


def _brightness(image: Image.Image) -> float:
    return float(np.asarray(image.convert("L")).mean())


def _at_middle_brightness(image: Image.Image) -> Image.Image:
    gain = 128 / (_brightness(image) or 1)
    return image.convert("RGB").point(lambda level: min(255, int(level * gain)))


@catching_wrong
def check_brightness_decrease_and_structure_sim(
    result: Any, expected: Any, options: dict[str, Any]
) -> Finding:
    found, original = pictures(result, expected)
    levelled = _at_middle_brightness(found).resize(original.size, Image.Resampling.LANCZOS)
    gaps = (np.asarray(levelled, np.float32) - np.asarray(_at_middle_brightness(original))) / 255
    error, limit = float(np.mean(gaps**2)), options.get("threshold", 0.03)
    return all_hold(
        [
            _changed(_brightness(found), _brightness(original), "below", "Brightness"),
            Finding(float(error < limit), f"below {limit}", f"{error:.3f}", "Change apart from brightness"),
        ]
    )


@catching_wrong
def check_saturation_increase_and_structure_sim(
    result: Any, expected: Any, options: dict[str, Any]
) -> Finding:
    found, original = (image.convert("RGB").convert("HSV").split() for image in pictures(result, expected))
    return all_hold(
        [
            _changed(_brightness(found[1]), _brightness(original[1]), "above", "Saturation"),
            alike(found[0], original[0], what="Similarity of the hues to the original's"),
            alike(found[2], original[2], what="Similarity of the brightness to the original's"),
        ]
    )


@catching_wrong
def check_contrast_increase_and_structure_sim(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """OSWorld counts an alpha channel as contrast, so that adding one alone can pass."""
    found, original = pictures(result, expected)
    contrast = _changed(_spread(found.convert("RGB")), _spread(original.convert("RGB")), "above", "Contrast")
    published = float(_spread(found) > _spread(original))
    return all_hold([replace(contrast, published_score=published), alike(found, original, 0.65)])


def _spread(image: Image.Image) -> float:
    return float(np.asarray(image, np.float32).std())


@catching_wrong
def check_structure_sim(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    return alike(*pictures(result, expected))


check_file_exists_and_structure_sim = check_structure_sim


@catching_wrong
def check_structure_sim_resized(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    found, original = pictures(result, expected)
    return alike(_opaque_part(found).convert("RGB").resize(original.size), original)


def _opaque_part(image: Image.Image) -> Image.Image:
    if (box := image.convert("RGBA").getchannel("A").getbbox()) is None:
        raise Wrong("a picture", "only transparent pixels")
    return image.crop(box)


@catching_wrong
def check_image_size(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    image = picture(result)
    image = _opaque_part(image) if expected.get("ignore_transparent") else image
    sides = {"width": image.width, "height": image.height}
    return all_hold(
        [
            Finding(float(found == wanted), f"{wanted} pixels", f"{found} pixels", at(name_of(result), side))
            for side, found in sides.items()
            if (wanted := expected.get(side)) is not None
        ]
    )


@catching_wrong
def check_palette_and_structure_sim(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    found, original = pictures(result, expected)
    if found.mode != "P":
        raise Wrong("indexed colours", f"the colour mode {found.mode}", name_of(result))
    return alike(found, original)


@catching_wrong
def check_image_mirror(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    found, original = pictures(result, expected)
    return alike(ImageOps.mirror(found), original, 0.99, "Similarity to the mirrored original")


@catching_wrong
def check_green_background(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """Whatever is not black in the original is its background."""
    found, original = pictures(result, expected)
    if found.size != original.size:
        raise Wrong(size_of(original), size_of(found), "Size of the picture")
    red, green, blue = np.asarray(found.convert("RGB"))[np.asarray(original.convert("RGB")).any(axis=2)].T
    others = int(np.count_nonzero((green <= red) | (green <= blue)))
    return Finding(float(not others), "only green", f"{others:,} pixels of other colours", "Background")


@catching_wrong
def check_textbox_on_leftside(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    image = picture(result)
    dark = np.flatnonzero((np.asarray(image.convert("L")) < 128).any(axis=0))
    edge = image.width * MARGIN
    found = f"{dark[0]} pixels from it" if dark.size else "no dark text"
    wanted = f"less than {edge:g} pixels from the left edge"
    return Finding(float(dark.size and dark[0] < edge), wanted, found, "Start of the text")


@catching_wrong
def check_triangle_position(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """The triangle has the commonest colour after the background's. OSWorld takes the second rarest."""
    pixels = np.asarray(picture(result).convert("RGBA"), np.uint8).view(">u4")[..., 0]
    colours, counts = np.unique(pixels, return_counts=True)
    if colours.size < 2:
        raise Wrong("a triangle", "a picture of one colour")
    size, by_count = np.array(pixels.shape), colours[np.argsort(counts)]
    centres = [np.argwhere(pixels == by_count[rank]).mean(axis=0) for rank in (-2, 1)]
    ours, published = (float((np.abs(centre - size / 2) < MARGIN * size).all()) for centre in centres)
    wanted, found = (f"({x:.0f}, {y:.0f})" for y, x in (size / 2, centres[0]))
    return Finding(ours, f"near {wanted}", found, "Centre of the triangle", published_score=published)


@catching_wrong
def check_config_status(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """A line `(key value)` of one of GIMP's files of settings. The key may be two words."""
    key, wanted = required(expected, "key", str | list), required(expected, "value", str)
    words = [key] if isinstance(key, str) else key
    lines = read_result(result, parse_lines, "GIMP's settings")
    settings = (line.strip().lstrip("(").rstrip(")").split() for line in lines)
    values = [setting[-1] for setting in settings if setting[: len(words)] == words]
    found = wanted if wanted in values else next(iter(values), "no such setting")
    return Finding(float(wanted in values), wanted, clip(found), at(name_of(result), " ".join(words)))
