"""What the patch renders meets each visual check, against the gold patch's render or a design reference."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from pydantic import ValidationError

from benchmark.checks import EvaluatorError, Finding, Unscorable
from benchmark.core import blobs
from benchmark.families.repair.findings import PatchFinding
from benchmark.families.repair.instance import VisualCheck
from benchmark.families.repair.records import Baselines, PatchTrial
from benchmark.visual.comparison import compare
from benchmark.visual.page import Page
from benchmark.visual.readers import screenshot
from benchmark.visual.reading import Options, read_pair
from benchmark.visual.rules import Rules, VisualFinding, judge
from benchmark.visual.scoring import MEMORY_CACHE
from benchmark.visual.source import Source
from vmcontrol.errors import first_problem

EXPECTED = "a render like the reference"


@dataclass(frozen=True, kw_only=True)
class RenderFinding(VisualFinding):
    """One rule on one render, with what a page needs to draw its `places`."""

    view: str
    # For the `reference` and the `candidate`: the blob of its `picture`, and its `size`
    sides: dict[str, dict[str, Any]]


def check(result: Any, expected: Any, options: dict[str, Any]) -> PatchFinding:
    trial, known = PatchTrial.model_validate(result), Baselines.model_validate(expected)
    scene = trial.scene
    if scene is None:
        raise Unscorable("The scene did not run, as the patch does not apply.")
    if scene.problem:
        return PatchFinding(
            0, EXPECTED, scene.problem, "Visual checks", reason=scene.problem, trouble=scene.status
        )
    return compare_views([*map(VisualCheck.model_validate, options["checks"])], trial, known)


def compare_views(
    checks: list[VisualCheck], trial: PatchTrial, known: Baselines, *, by_ocr: bool = True
) -> PatchFinding:
    """`by_ocr` also reads the text in canvases and pictures, which takes seconds for each."""
    parts: list[Finding] = []
    values: dict[str, dict[tuple[str, str], float]] = defaultdict(dict)
    for visual in checks:
        rules, view = _rules(visual), visual.view
        picture, reference = _reference(visual, known)
        candidate = Page.from_bytes(blobs.read(trial.renders[view].page))
        options = Options(blocks=rules.blocks)
        pair = read_pair(reference, candidate, options, MEMORY_CACHE) if by_ocr else (reference, candidate)
        sides = {
            "reference": {"picture": picture, "size": pair[0].size},
            "candidate": {"picture": trial.renders[view].picture, "size": pair[1].size},
        }
        whole = not all(region.thresholds for region in rules.regions)
        for part in judge(*pair, rules, whole=whole).parts:
            named: dict[str, Any] = vars(part) | {"subject": f"{part.subject} ({view})"}
            parts.append(RenderFinding(**named, view=view, sides={} if part.score else sides))
        for name, value in compare(*pair).values.items():
            values[name][view, visual.against] = value
    measures = {name: fmean(each.values()) for name, each in values.items()}
    missed = [part for part in parts if not part.score]
    reason = _in_words(missed[0]) if missed and trial.patch.status != "empty" else ""
    actual = f"{len(parts) - len(missed)} of {len(parts)} rules met"
    return PatchFinding(
        float(not missed), EXPECTED, actual, "Visual checks", parts, reason=reason, measures=measures
    )


def _in_words(part: Finding) -> str:
    if part.expected.startswith("at "):
        return f"It looks wrong: {part.subject} should be {part.expected}, and is {part.actual.split()[0]}."
    return f"It looks wrong. {part.subject}: {part.actual}."


def _rules(visual: VisualCheck) -> Rules:
    try:
        return Rules.model_validate(visual.model_extra)
    except ValidationError as error:
        raise EvaluatorError(f"visual_checks: {first_problem(error)}") from None


def _reference(visual: VisualCheck, known: Baselines) -> tuple[str, Page]:
    """The blob of its picture, and its page."""
    if visual.against == "design":
        design = known.designs[visual.view]
        return design, screenshot.read(Source(design, blobs.read(design)))
    assert known.gold
    render = known.gold.renders[visual.view]
    return render.picture, Page.from_bytes(blobs.read(render.page))
