"""A pytest plugin that notes the figures which the watched tests make. It must run on Python 3.7.

Run as a script, it shows the figures of the file that it is given in $OUT/index.html.
"""

from __future__ import annotations

import base64
import contextlib
import functools
import html
import importlib
import io
import itertools
import json
import os
import random
import runpy
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

PLAN = json.loads(Path(__file__).with_name("plan.json").read_text())
PER_TEST = 6
HEAD = '<!doctype html><meta charset="utf-8"><body style="margin:12px">'
# By its id, each figure of the running test: the figure, how to draw it, and its page if it was saved
_figures: dict[int, list[Any]] = {}
_seeds = itertools.count()
_followed: set[str] = set()
_is_drawing = False
_running = ""


def _matplotlib_page(figure: Any) -> str:
    if not figure.get_children()[1:]:
        return ""
    saved = io.BytesIO()
    dpi = min(100, 1200 / max(figure.get_size_inches()))
    figure.savefig(saved, format="png", dpi=dpi, bbox_inches="tight", metadata={"Software": None})
    return f'<img src="data:image/png;base64,{base64.b64encode(saved.getvalue()).decode()}">'


def _script(asset: str, library: Callable[[], str], call: str) -> str:
    """The library's own JavaScript is large, so every page of the run shares one copy."""
    file = Path(PLAN["assets"], asset)
    if not file.exists():
        file.write_text(library(), "utf-8")
    code = call.replace("</", "<\\/")
    return f'<div id="figure"></div><script src="{asset}"></script><script>{code}</script>'


def _plotly_page(figure: Any) -> str:
    library = importlib.import_module("plotly.offline").get_plotlyjs
    call = f"Plotly.newPlot('figure', {{...{figure.to_json()}, config: {{staticPlot: true}}}})"
    return _script("plotly.js", library, call)


def _altair_page(chart: Any) -> str:
    return str(importlib.import_module("vl_convert").vegalite_to_svg(chart.to_json(validate=False)))


def _bokeh_page(plot: Any) -> str:
    item = json.dumps(importlib.import_module("bokeh.embed").json_item(plot))
    inline = importlib.import_module("bokeh.resources").INLINE
    return _script("bokeh.js", lambda: "\n".join(inline.js_raw), f"Bokeh.embed.embed_item({item}, 'figure')")


# Each library's module and class, the method that shows a figure to be in use, and how to draw one
LIBRARIES = (
    ("matplotlib.figure", "Figure", "__init__", _matplotlib_page),
    ("plotly.basedatatypes", "BaseFigure", "__init__", _plotly_page),
    ("altair", "TopLevelMixin", "to_dict", _altair_page),
    ("bokeh.models", "Plot", "__init__", _bokeh_page),
)


def _page(draw: Callable[[Any], str], figure: Any) -> str:
    global _is_drawing
    _is_drawing = True
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return draw(figure)
    # Many tests make a broken figure on purpose, and a library may raise anything for one.
    except Exception:  # noqa: BLE001
        return ""
    finally:
        _is_drawing = False


def _after(owner: type, method: str, act: Callable[[Any], object]) -> None:
    original = getattr(owner, method)

    @functools.wraps(original)
    def followed(self: Any, *arguments: Any, **options: Any) -> Any:
        result = original(self, *arguments, **options)
        if not _is_drawing:
            act(self)
        return result

    setattr(owner, method, followed)


def _note(draw: Callable[[Any], str], figure: Any) -> None:
    _figures.setdefault(id(figure), [figure, draw, ""])


def _note_saved(figure: Any) -> None:
    """A test that compares pictures saves its figure, and may then clear it."""
    if id(figure) in _figures and _is_among(_running, PLAN["watched"]):
        _figures[id(figure)][2] = _page(_matplotlib_page, figure)


def _follow_libraries() -> None:
    for module, name, method, draw in LIBRARIES:
        if module not in _followed and module.partition(".")[0] in sys.modules:
            _followed.add(module)
            owner = getattr(importlib.import_module(module), name)
            _after(owner, method, functools.partial(_note, draw))
            if draw is _matplotlib_page:
                _after(owner, "savefig", _note_saved)


def _seed() -> None:
    global _seeds
    _seeds = itertools.count()
    random.seed(0)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(0)


def _is_among(test: str, names: list[str]) -> bool:
    return any(not name or name in (test, test.partition("[")[0]) for name in names)


def pytest_sessionstart() -> None:
    with contextlib.suppress(ImportError, AttributeError):
        generators = importlib.import_module("numpy.random")
        unseeded = generators.default_rng
        vars(generators)["default_rng"] = lambda seed=None: unseeded(next(_seeds) if seed is None else seed)
    with contextlib.suppress(ImportError):
        importlib.import_module("matplotlib")
    with contextlib.suppress(ImportError):
        importlib.import_module("time_machine").travel(f"{PLAN['day']} 12:00 +0000").start()
    _seed()


def pytest_collection_modifyitems(items: list[Any]) -> None:
    if PLAN["within"]:
        items[:] = [
            item
            for item in items
            if _is_among(item.nodeid, PLAN["within"]) or any(token in item.name for token in PLAN["probes"])
        ]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: Any) -> None:
    global _running
    _running = item.nodeid
    _follow_libraries()
    _figures.clear()
    _seed()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item: Any) -> Iterator[None]:
    yield
    if _is_among(item.nodeid, PLAN["watched"]):
        for moment, (figure, draw, saved) in enumerate(list(_figures.values())[:PER_TEST], 1):
            page = saved or _page(draw, figure)
            if page:
                with Path(PLAN["file"]).open("a") as file:
                    file.write(
                        json.dumps({"test": item.nodeid, "moment": moment, "page": HEAD + page}) + "\n"
                    )


def _show(example: str) -> None:
    PLAN["assets"] = os.environ["OUT"]
    for module, *_ in LIBRARIES:
        with contextlib.suppress(ImportError):
            importlib.import_module(module)
    _follow_libraries()
    said = io.StringIO()
    try:
        with contextlib.redirect_stdout(said):
            names = runpy.run_path(example, run_name="__main__")
            # Altair's charts, and those of seaborn.objects and plotnine, are drawn only when something asks.
            for value, method in itertools.product(names.values(), ("_repr_mimebundle_", "_repr_png_")):
                if not isinstance(value, type) and hasattr(value, method):
                    getattr(value, method)()
    except Exception:  # noqa: BLE001
        traceback.print_exc(file=said)
    pages = [_page(draw, figure) for figure, draw, _ in list(_figures.values())]
    page = f"{HEAD}<pre>{html.escape(said.getvalue())}</pre>{''.join(pages)}"
    Path(PLAN["assets"], "index.html").write_text(page, "utf-8")


if __name__ == "__main__":
    _show(sys.argv[1])
