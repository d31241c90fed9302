"""One thing about an Impress presentation."""

import re
from math import dist
from statistics import fmean
from typing import Any

from benchmark.checks import EvaluatorError, Finding
from benchmark.checks._findings import Wrong, at, catching_wrong, show
from benchmark.checks._reading import Unreadable, choose, name_of, read_result, required
from benchmark.families.desktop.checks._archive import members, parse_xml
from benchmark.families.desktop.checks._decks import PER_CENTIMETRE, PPTX, deck, gold_deck

HALF_AN_INCH = 457_200
# How far one of red, green and blue must stand out for a colour to be called by its name
LEAD = 50
COLOURS = {
    "red": lambda red, green, blue: red - LEAD > max(green, blue),
    "green": lambda red, green, blue: green - LEAD > max(red, blue),
    "blue": lambda red, green, blue: blue - LEAD > max(red, green),
    "black": lambda *levels: max(levels) < LEAD,
}


def _levels(colour: str | None) -> list[int] | None:
    return list(bytes.fromhex(colour)) if colour and re.fullmatch("[0-9a-fA-F]{6}", colour) else None


@catching_wrong
def check_slide_orientation_Portrait(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    found = deck(result)
    size = f"{found.width / PER_CENTIMETRE:.1f} by {found.height / PER_CENTIMETRE:.1f} cm"
    return Finding(float(found.width < found.height), "slides in portrait orientation", size, name_of(result))


@catching_wrong
def evaluate_presentation_fill_to_rgb_distance(
    result: Any, expected: Any, options: dict[str, Any]
) -> Finding:
    """A fraction: how near the slides' backgrounds are to `rules.rgb`. One that is as it was counts nothing."""
    wanted = required(expected, "rgb", list)

    def nearness(colour: str | None) -> float:
        levels = _levels(colour)
        if not levels or levels == expected.get("original_rgb"):
            return 0
        return 1 - dist(levels, wanted) / dist([0] * 3, [255] * 3)

    backgrounds = [slide.background for slide in deck(result).slides] or [None]
    worst = min(backgrounds, key=nearness)
    place = f"Slide {backgrounds.index(worst) + 1}, background"
    return Finding(fmean(map(nearness, backgrounds)), show(bytes(wanted).hex().upper()), show(worst), place)


@catching_wrong
def check_transition(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    index, wanted = required(expected, "slide_idx", int), required(expected, "transition_type", str)
    found = [name for slide in deck(result).slides[index : index + 1] for name in slide.transitions]
    return Finding(
        float(wanted in found), show(wanted), show(", ".join(found) or None), f"Slide {index + 1}, transition"
    )


@catching_wrong
def check_image_stretch_and_center(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """The first picture of the gold's first slide fills that slide, to half an inch."""
    gold = gold_deck(expected)
    wanted = next(
        (shape.picture for slide in gold.slides[:1] for shape in slide.shapes if shape.picture), None
    )
    if wanted is None:
        raise EvaluatorError("The gold file has no picture on its first slide.")
    boxes = [
        shape.box for slide in deck(result).slides[:1] for shape in slide.shapes if shape.picture == wanted
    ]
    if not boxes:
        raise Wrong("the picture", "no such picture", "Slide 1")
    left, top, width, height = (side or 0 for side in boxes[-1])
    spare = gold.width - width, gold.height - height
    gap = max(map(abs, (*spare, left - spare[0] / 2, top - spare[1] / 2)))
    found = f"one that is {gap / PER_CENTIMETRE:.2f} cm off"
    return Finding(float(gap <= HALF_AN_INCH), "a centred picture that fills the slide", found, "Slide 1")


@catching_wrong
def check_page_number_colors(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """OSWorld reads the master's last colour but one, whatever it is of, and one digit out of step."""
    name = required(expected, "color")
    is_right = choose(COLOURS, name, "colour")
    of_number, every = read_result(result, _master_colours, PPTX)
    shifted = "".join(every[-2:-1])[1:]
    published = len(shifted) == 5 and is_right(*(int(shifted[at : at + 2], 16) for at in (0, 2, 4)))
    holds = bool(of_number) and is_right(*bytes.fromhex(of_number[0]))
    place = at(name_of(result), "colour of the master's slide number")
    return Finding(
        float(holds), name, show(next(iter(of_number), None)), place, published_score=float(published)
    )


def _master_colours(data: bytes) -> tuple[list[str], list[str]]:
    """Those of the slide number's text, and all of the first master's."""
    if not (part := members(data, PPTX).get("ppt/slideMasters/slideMaster1.xml")):
        raise Unreadable(f"not {PPTX}")
    master, fills = parse_xml(part), "{*}solidFill//{*}srgbClr"
    number = master.findall(f".//{{*}}fld[@type='slidenum']/{{*}}rPr/{fills}")
    for shape in master.iterfind(".//{*}ph[@type='sldNum']/../../.."):
        number += shape.findall(f".//{{*}}defRPr/{fills}")
    own, every = (
        [each.get("val", "") for each in found] for found in (number, master.findall(f".//{fills}"))
    )
    return list(filter(_levels, own)), list(filter(_levels, every))
