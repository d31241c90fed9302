"""The places where a picture differs from its reference: in visible text, or in pixels beyond anti-aliasing."""

from collections import Counter
from dataclasses import dataclass

import cv2
import numpy as np

from benchmark.visual.metrics.pixels import on_one_canvas, strongest
from benchmark.visual.page import Box, Page

# Of 255. Blending and gradients round a colour by this much.
ROUNDING = 2
# Of the contrast around a pixel. An edge that moves by a fifth of a pixel stays below it.
EDGE_SHIFT = 0.3
# Where this share of a patch's change goes one way, ink was added or taken away, and not moved.
ONE_SIDED = 0.6
# Differences this close together, in pixels, are shown as one place.
NEARBY = 9


@dataclass(frozen=True)
class Difference:
    """Its boxes are in each picture's pixels."""

    summary: str
    reference: Box
    candidate: Box


def pixel_differences(reference: np.ndarray, candidate: np.ndarray) -> list[Difference]:
    """Largest first. The size of the page plays no part."""
    first, second = on_one_canvas(reference, candidate)
    differs = np.zeros(first.shape[:2], bool)
    changed = (strongest(cv2.absdiff(first, second)) > ROUNDING).astype(np.uint8)
    if changed.any():
        x, y, w, h = cv2.boundingRect(changed)
        window = Box(x - 3, y - 3, w + 6, h + 6).window
        differs[window] = _beyond_anti_aliasing(first[window], second[window], changed[window])
    shared = np.minimum(reference.shape[:2], candidate.shape[:2])
    differs[shared[0] :] = differs[:, shared[1] :] = True
    return _places(differs) if differs.any() else []


def _beyond_anti_aliasing(first: np.ndarray, second: np.ndarray, changed: np.ndarray) -> np.ndarray:
    """Anti-aliasing moves an edge by part of a pixel, and brings neither a new colour nor more ink."""
    (low, high), (other_low, other_high) = _range_around(first, 3), _range_around(second, 3)
    contrast = cv2.max(cv2.subtract(high, low), cv2.subtract(other_high, other_low))
    allowed = cv2.convertScaleAbs(contrast, alpha=EDGE_SHIFT, beta=ROUNDING)
    reshaped = (cv2.absdiff(first, second) > allowed).any(axis=2)

    # A thin stroke in another colour is all edge, so it shows only in the sum over its whole patch.
    count, labels = cv2.connectedComponents(cv2.dilate(changed, np.ones((3, 3), np.uint8)))
    where = changed.astype(bool)
    patch, change = labels[where], first[where].astype(np.int16) - second[where]
    net = sum(np.abs(np.bincount(patch, channel, count)) for channel in change.T)
    one_sided = net > ONE_SIDED * np.bincount(patch, np.abs(change).sum(axis=1), count)
    (low, high), (other_low, other_high) = _range_around(first, 5), _range_around(second, 5)
    new_colour = strongest(cv2.max(cv2.absdiff(low, other_low), cv2.absdiff(high, other_high))) > 2 * ROUNDING
    return reshaped | (where & new_colour & one_sided[labels])


def _range_around(image: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
    around = np.ones((side, side), np.uint8)
    return cv2.erode(image, around), cv2.dilate(image, around)


def _places(differs: np.ndarray) -> list[Difference]:
    joined = cv2.dilate(differs.astype(np.uint8), np.ones((NEARBY, NEARBY), np.uint8))
    count, labels, stats, _ = cv2.connectedComponentsWithStats(joined)
    sizes = np.bincount(labels[differs], minlength=count)
    places = []
    for label in 1 + np.argsort(-sizes[1:], kind="stable"):
        around = Box(*stats[label, :4].tolist())
        own = differs[around.window] & (labels[around.window] == label)
        box = Box(*cv2.boundingRect(own.astype(np.uint8))).moved(around.x, around.y)
        places.append(
            Difference(f"an area of {box.w} × {box.h} pixels differs, at x {box.x} and y {box.y}", box, box)
        )
    return places


def has_text_layer(page: Page) -> bool:
    """What OCR reads is a guess, so a plain picture's text is held by its pixels alone."""
    return page.provenance.get("blocks") in ("DOM", "recolouring", "text layer")


def text_differences(reference: Page, candidate: Page) -> list[Difference]:
    """In reading order. Markup that splits the same words differently, or hides some, changes nothing."""
    if _letters(reference) == _letters(candidate):
        return []
    changed = strongest(cv2.absdiff(*on_one_canvas(reference.image, candidate.image))) > ROUNDING
    missing, extra = (
        [(text, box) for text, box in _not_in(other, page) if changed[box.window].any()]
        for page, other in ((reference, candidate), (candidate, reference))
    )
    found = []
    for wanted, box in missing:
        if instead := max(
            (each for each in extra if each[1].overlap(box).area),
            key=lambda each: each[1].overlap(box).area,
            default=None,
        ):
            extra.remove(instead)
            found.append(
                Difference(f"“{_short(instead[0])}” should read “{_short(wanted)}”", box, instead[1])
            )
        else:
            found.append(Difference(f"“{_short(wanted)}” is missing", box, box))
    return found + [Difference(f"“{_short(text)}” should not be there", box, box) for text, box in extra]


def _texts(page: Page) -> list[tuple[str, Box]]:
    return [(block.written or block.text, block.box.scaled(*page.size)) for block in page.blocks]


def _letters(page: Page) -> str:
    return "".join(word for text, _ in _texts(page) for word in text.split())


def _not_in(other: Page, page: Page) -> list[tuple[str, Box]]:
    """Where a text occurs several times, those that have not moved are matched first."""
    in_place = set(_texts(page)) & set(_texts(other))
    left = Counter(text for text, box in _texts(other) if (text, box) not in in_place)
    found = []
    for text, box in _texts(page):
        if (text, box) not in in_place:
            left[text] -= 1
            if left[text] < 0:
                found.append((text, box))
    return found


def _short(text: str) -> str:
    return text if len(text) <= 80 else text[:79] + "…"
