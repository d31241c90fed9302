"""A board as a file. Names stay text in each format."""

import codecs
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils import timezone

from benchmark.core.spreadsheet import csv_line
from review.boards.board import Board
from review.boards.charts import CHARTS, chart
from review.boards.columns import text_table
from review.boards.page import summary
from review.boards.sentences import in_words, slice_name, title

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "×": r"$\times$"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--", "[": "{[}", "]": "{]}"}
_LATEX |= {character: f"\\{character}" for character in "&%$#_{}"}


def _csv(board: Board) -> bytes:
    subject = {"suite": board.suite.name, "slice": slice_name(board.query)}
    rows = [_flat(row.figures) for row in board.rows]
    names = [*dict.fromkeys(name for row in rows for name in row), *subject]
    rows = [row | subject for row in rows]
    return codecs.BOM_UTF8 + csv_line(names) + b"".join(csv_line(map(row.get, names)) for row in rows)


def _flat(figures: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in figures.items():
        if isinstance(value, dict):
            flat |= {f"{name}.{part}": each for part, each in value.items()}
        elif name not in ("audited", "seeds", "to_settle"):
            flat[name] = value
    return flat


def _markdown(board: Board) -> bytes:
    def escape(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$#])", r"\\\1", " ".join(text.split()))

    header, rows = text_table(board)
    lines = [f"| {' | '.join(map(escape, cells))} |" for cells in (header, ["---"] * len(header), *rows)]
    return "\n".join([f"**{escape(title(board))}**", "", escape(in_words(board)), "", *lines, ""]).encode()


def _latex(board: Board) -> bytes:
    def escape(text: str) -> str:
        return " ".join(text.split()).translate(str.maketrans(_LATEX))

    header, rows = text_table(board)
    head, *body = [" & ".join(map(escape, cells)) + r" \\" for cells in (header, *rows)]
    table = [
        rf"\begin{{tabular}}{{rl{'r' * (len(header) - 2)}}}",
        r"\hline",
        head,
        r"\hline",
        *body,
        r"\hline",
    ]
    caption = rf"\caption{{{escape(title(board))}. {escape(in_words(board))}}}"
    return "\n".join(
        [r"\begin{table}", r"\centering", *table, r"\end{tabular}", caption, r"\end{table}", ""]
    ).encode()


def _asset(name: str) -> str:
    return Path(str(finders.find(name))).read_text()


def _html(board: Board) -> bytes:
    """Needs no server, and like a public board names no task."""
    charts = [chart(board, name) for name in CHARTS if name != "tasks"]
    context = summary(board) | {
        "made": timezone.now(),
        "charts": [each for each in charts if each["data"]],
        "styles": _asset("css/deskcheck.css") + _asset("css/boards.css"),
        "plotly": _asset("plotly/plotly.min.js").replace("</script", r"<\/script"),
        "drawing": _asset("js/terms.js") + _asset("js/boards/draw.js"),
    }
    return render_to_string("boards/report.html", context).encode()


class DownloadFormat(NamedTuple):
    title: str
    media_type: str
    write: Callable[[Board], bytes]


# By the file's extension
FORMATS = {
    "csv": DownloadFormat("CSV", "text/csv", _csv),
    "md": DownloadFormat("Markdown", "text/markdown", _markdown),
    "tex": DownloadFormat("LaTeX", "application/x-tex", _latex),
    "html": DownloadFormat("Offline HTML report", "text/html", _html),
}
