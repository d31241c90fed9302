"""Spider2-V's step: show Superset's page in a new tab, and sign in."""

from typing import Any

from benchmark.families.desktop.web_tools import show, sign_in
from benchmark.harness.context import Context


def run(context: Context, parameters: dict[str, Any]) -> None:
    show(context, "Superset", parameters.get("url", "http://localhost:8088"))
    sign_in(context, "Superset", "admin", "admin", then_shown='a[href="/superset/welcome/"]')
