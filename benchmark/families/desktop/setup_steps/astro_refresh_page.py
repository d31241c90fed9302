"""Spider2-V's step: load the front tab again."""

from typing import Any

from benchmark.harness.browser import Browser
from benchmark.harness.context import Context
from benchmark.harness.tabs import replace_tabs


def run(context: Context, parameters: dict[str, Any]) -> None:
    replace_tabs(context, [Browser(context).url() or "about:blank"])
