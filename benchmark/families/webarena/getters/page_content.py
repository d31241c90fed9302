"""What `locator` picks out of the page at `url`, as WebArena's `program_html` reads it."""

import re
from typing import Any

from benchmark.checks import File
from benchmark.families.webarena.reading import LAST, MAX_PAGE, go_to, locate
from benchmark.getters import GetterType
from benchmark.harness.browser import Browser
from benchmark.harness.context import Context


def get(context: Context, parameters: dict[str, Any]) -> File | float | None:
    browser = Browser(context)
    if not go_to(browser, parameters.get("url", LAST)):
        return None
    value = locate(browser, parameters.get("locator", ""), parameters.get("prep_actions", []))
    if value is None or isinstance(value, int | float):
        return value
    # A file, as a page may be long, or hold characters that a database refuses.
    return File("page.txt", str(value)[:MAX_PAGE].encode(errors="replace"))


def place(parameters: dict[str, Any]) -> str:
    """Such as "shop/cart" for `__SHOP__/cart`. An address that a helper computes says nothing to a reader."""
    url = str(parameters.get("url", LAST))
    if url == LAST:
        return "where the solver ended"
    return "" if url.startswith("func:") else re.sub(r"^__(\w+?)__", lambda site: site[1].lower(), url)


getter = GetterType(get, reads_sandbox=True, runs_in_guest=True, place=place)
