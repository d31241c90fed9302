"""Pass or fail for a pair of pages: the same picture, or thresholds on the whole and on key regions."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from benchmark.checks import EvaluatorError, Finding, Unscorable
from benchmark.visual import sameness
from benchmark.visual.comparison import Comparison, add_clip, compare
from benchmark.visual.metrics.names import METRICS, TEXT_METRICS
from benchmark.visual.page import Box, Page, Viewport
from benchmark.visual.reading import Options
from vmcontrol.errors import UnknownName

MAX_PLACES = 20


@dataclass(frozen=True)
class VisualFinding(Finding):
    # Where it fails, worst first. Each has a `summary`, and a box in the `reference` and in the `candidate`.
    places: list[dict[str, Any]] = field(default_factory=list)


def _known_metric(name: str) -> str:
    if name not in METRICS:
        raise ValueError(str(UnknownName("metric", name, METRICS)))
    return name


def _with_area(box: Box) -> Box:
    if min(box.x, box.y) < 0 or min(box.w, box.h) < 1:
        raise ValueError("a region is [x, y, width, height] in pixels, at least 1 wide and high")
    return box


Thresholds = dict[Annotated[str, AfterValidator(_known_metric)], Annotated[float, Field(ge=0, le=1)]]
Area = Annotated[Box, AfterValidator(_with_area)]


class _StrictAndFinite(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Region(_StrictAndFinite):
    box: Area
    name: str = ""
    # Empty takes the whole page's rule
    thresholds: Thresholds = {}


class Rules(_StrictAndFinite):
    # Empty asks for the same picture
    thresholds: Thresholds = {}
    # With thresholds, the visible text must still be the same.
    same_text: bool = False
    regions: list[Region] = Field([], max_length=100)
    ignore: list[Area] = Field([], max_length=100)
    blocks: Literal["auto", "dom", "ocr"] = "auto"
    viewport: Viewport | None = None

    @property
    def options(self) -> Options:
        return Options(blocks=self.blocks, viewport=self.viewport)


def loosening(options: dict[str, Any]) -> str:
    """How these options of a check ask for less than the same picture, in words."""
    try:
        rules = Rules.model_validate(options)
    except ValidationError:
        return "its options are not valid"

    def limits(thresholds: dict[str, float]) -> str:
        return ", ".join(
            f"{METRICS[name].title} {METRICS[name].limit(limit)}" for name, limit in thresholds.items()
        )

    said = [limits(rules.thresholds)] if rules.thresholds else []
    if rules.regions and not rules.thresholds and all(region.thresholds for region in rules.regions):
        said += [
            f"{limits(region.thresholds)} in {region.name or 'a key region'}" for region in rules.regions
        ]
    if rules.ignore:
        said.append(f"{len(rules.ignore)} area{'s are' if len(rules.ignore) > 1 else ' is'} ignored")
    return "; ".join(said)


def judge(reference: Page, candidate: Page, rules: Rules, *, whole: bool = False) -> Finding:
    """The pages come from `read_pair`. The finding has one part for each rule.

    Key regions replace the whole page, unless that has thresholds or `whole` is set.
    """
    reference, candidate = (_without(page, rules.ignore) for page in (reference, candidate))
    page = Box(0, 0, *reference.size)
    scopes = [("", page, rules.thresholds)] if whole or rules.thresholds or not rules.regions else []
    for number, region in enumerate(rules.regions, 1):
        name = region.name or f"region {number}"
        if region.box.share_in(page) < 0.999:
            raise EvaluatorError(
                "{} reaches outside the reference, which is {} × {} pixels.".format(name, *reference.size)
            )
        scopes.append((name, region.box, region.thresholds or rules.thresholds))

    parts: list[Finding] = []
    unavailable: list[str] = []
    for name, area, thresholds in scopes:
        wanted, got = (_within(each, area) if name else each for each in (reference, candidate))
        found = []
        if (rules.same_text or not thresholds) and all(map(sameness.has_text_layer, (wanted, got))):
            found.append(
                _same("Visible text", "the reference's text", sameness.text_differences(wanted, got))
            )
        if thresholds:
            found += _by_thresholds(wanted, got, thresholds, name, unavailable)
        else:
            differences = sameness.pixel_differences(wanted.image, got.image)
            found.append(_same("Pixels", "the reference's pixels (ignoring anti-aliasing)", differences))
        parts += [_placed(part, name, area) for part in found]

    # A missed rule decides the check, whatever an unavailable metric would have said.
    if failed := next((part for part in parts if not part.score), None):
        return replace(failed, parts=parts)
    if unavailable:
        raise Unscorable(unavailable[0])
    return Finding(1, "every rule is met", "every rule is met", candidate.name, parts)


def _same(subject: str, expected: str, differences: list[sameness.Difference]) -> VisualFinding:
    if not differences:
        return VisualFinding(1, expected, "the same", subject)
    others = len(differences) - 1
    more = f", and {others:,} more place{'s differ' if others > 1 else ' differs'}" if others else ""
    places = [vars(each) for each in differences[:MAX_PLACES]]
    return VisualFinding(0, expected, differences[0].summary + more, subject, places=places)


def _by_thresholds(
    wanted: Page, got: Page, thresholds: dict[str, float], region: str, unavailable: list[str]
) -> list[VisualFinding]:
    """Adds to `unavailable` the reason for each threshold that cannot be checked."""
    found, parts = compare(wanted, got), []
    if thresholds.keys() & {"clip", "overall"}:
        add_clip([found])
    for metric, threshold in thresholds.items():
        if metric in TEXT_METRICS and found.text_was_sought and not wanted.blocks:
            place = f"{region} of the reference" if region else "The reference"
            raise EvaluatorError(f"{place} has no text, so nothing can pass {METRICS[metric].title}.")
        if metric in found.values:
            parts.append(_finding(found, metric, threshold))
        else:
            why = found.unavailable.get("clip") if metric == "overall" else None
            unavailable.append(f"{METRICS[metric].title} is unavailable. {why or found.unavailable[metric]}")
    return parts


def _finding(found: Comparison, metric: str, threshold: float) -> VisualFinding:
    value, about = found.values[metric], METRICS[metric]
    passed = value <= threshold + 1e-9 if about.lower_is_better else value >= threshold - 1e-9
    actual = f"{value:.2%}" if metric == "pixel_diff" else f"{value:.4f}"
    losses = [] if passed else found.losses[metric]
    if losses:
        worst = losses[0]
        cause = worst.subject if worst.kind == "rest" else f"{worst.kind}: {worst.subject}"
        actual += f" ({cause}, {worst.summary})" if worst.summary else f" ({cause})"
    places = [
        {
            "summary": f"{loss.kind}: {loss.subject}",
            "reference": loss.reference or loss.candidate,
            "candidate": loss.candidate or loss.reference,
        }
        for loss in losses[:MAX_PLACES]
        if loss.reference or loss.candidate
    ]
    return VisualFinding(float(passed), about.limit(threshold), actual, about.title, places=places)


def _placed(part: VisualFinding, region: str, area: Box) -> VisualFinding:
    """With its region's name, and its boxes in whole pixels of the page."""
    places = [
        place
        | {side: [round(n) for n in place[side].moved(area.x, area.y)] for side in ("reference", "candidate")}
        for place in part.places
    ]
    return replace(part, subject=f"{part.subject} in {region}" if region else part.subject, places=places)


def _without(page: Page, areas: list[Box]) -> Page:
    def kept(box: Box) -> bool:
        return all(box.share_in(area) < 0.5 for area in areas)

    image = page.image.copy()
    for area in areas:
        image[area.window] = 255
    blocks = [block for block in page.blocks if kept(block.box.scaled(*page.size))]
    return replace(
        page, image=image, blocks=blocks, elements=[each for each in page.elements if kept(each.box)]
    )


def _within(page: Page, area: Box) -> Page:
    def local(box: Box) -> Box:
        return box.overlap(area).moved(-area.x, -area.y)

    # A candidate that ends before the region keeps one pixel, and the rest counts as different.
    image = page.image[area.window] if page.image[area.window].size else page.image[-1:, -1:]
    placed = [(block, block.box.scaled(*page.size)) for block in page.blocks]
    blocks = [
        replace(block, box=local(box).scaled(1 / image.shape[1], 1 / image.shape[0]))
        for block, box in placed
        if box.share_in(area) >= 0.5
    ]
    elements = [replace(each, box=local(each.box)) for each in page.elements if local(each.box).area]
    return replace(page, image=image.copy(), blocks=blocks, elements=elements)
