"""HTML and SVG, which the browser renders."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmark.visual.errors import RenderError
from benchmark.visual.page import Page, Viewport, decode_png
from benchmark.visual.readers import browser, jail, layout, paint, recolor
from benchmark.visual.readers.markup import Markup
from benchmark.visual.readers.tab import Tab, in_tab
from benchmark.visual.source import Source

MAX_NODES = 100_000
MAX_DOM_CHARACTERS = 10_000_000

_READ_DOM = f"""[
  document.querySelectorAll("*").length, document.documentElement.outerHTML.slice(0, {MAX_DOM_CHARACTERS})
]"""
_MEASURE_SVG = """(() => {
  const root = document.documentElement, error = document.querySelector("parsererror div");
  if (error) return error.textContent.trim();
  if (!(root instanceof SVGSVGElement)) return 'its root is not <svg xmlns="http://www.w3.org/2000/svg">';
  const fixed = ({baseVal}) => baseVal.unitType === SVGLength.SVG_LENGTHTYPE_PERCENTAGE ? 0 : baseVal.value;
  const view = root.viewBox.baseVal, shape = view?.width && view?.height ? view.height / view.width : 0;
  const width = fixed(root.width) || (shape && fixed(root.height) / shape) || innerWidth;
  const height = fixed(root.height) || width * shape || innerHeight;
  return [width, height].map(side => Math.max(1, Math.round(side)));
})()"""


@dataclass
class _Capture:
    picture: bytes
    snapshot: dict[str, Any]
    frame: tuple[float, float, float]
    dom: str
    console: list[dict[str, str]]
    loaded: dict[str, str]
    notes: list[str]
    recolored: list[bytes]


def environment() -> dict[str, str]:
    return {"browser": browser.version(), "fonts": jail.font_record()}


def read(
    source: Source, *, published: bool, clean: bool, viewport: Viewport, served: bool, timeout: float
) -> Page:
    """`published` finds text blocks as Design2Code does, and `clean` adds its clean-up of a candidate."""
    data, notes, recolored = source.data, [], None
    if published:
        markup = Markup(source.name, data)
        if clean:
            notes = markup.clean()
            data = markup.encode(markup.text)
        recolored = recolor.Recolored.of(markup)
    provenance = {"format": source.kind, "blocks": "recolouring" if published else "DOM", "elements": "DOM"}
    provenance |= environment()

    inert = recolored is not None and recolored.second is None
    taken = in_tab(
        source,
        lambda tab: _capture(tab, data, recolored, served),
        inert=inert,
        viewport=viewport,
        served=served,
        timeout=timeout,
    )
    image = decode_png(taken.picture)
    paints, writings = layout.read(taken.snapshot, taken.frame)
    tinted = map(decode_png, taken.recolored)
    blocks = recolored.blocks(image, *tinted) if recolored else paint.blocks(image, writings)
    if source.kind == "svg":
        provenance["blocks"] = "text layer"
    elements = paint.elements(image, paints)
    return Page(
        source.name,
        image,
        blocks,
        elements,
        provenance,
        notes + taken.notes,
        dict(taken.loaded),
        taken.dom,
        taken.console,
    )


async def _capture(tab: Tab, data: bytes, recolored: recolor.Recolored | None, served: bool) -> _Capture:
    name = tab.source.name
    if served:
        await tab.page.add_init_script(path=Path(__file__).with_name("stillness.js"))
    await tab.load(data)
    if served:
        await tab.wait_for_requests()
    if tab.source.kind == "svg":
        size = await tab.evaluate(_MEASURE_SVG)
        if isinstance(size, str):
            raise RenderError(f"{name} is not valid SVG: {size}")
        await tab.resize(*size)
    picture = await tab.picture()
    nodes, dom = await tab.evaluate(_READ_DOM)
    if nodes > MAX_NODES:
        raise RenderError(f"{name} has {nodes:,} elements, past the size limit of {MAX_NODES:,}.")
    snapshot = await tab.devtools.send("DOMSnapshot.captureSnapshot", layout.SNAPSHOT)
    taken = _Capture(picture, snapshot, tab.frame, dom, list(tab.console), tab.loaded, tab.notes(), [])
    if recolored:
        await tab.load(recolored.first)
        taken.recolored.append(await tab.picture())
        await (tab.load(recolored.second) if recolored.second else tab.evaluate(recolor.SHIFT_IN_PLACE))
        taken.recolored.append(await tab.picture())
    return taken
