"""The browser's open tabs, and its shortcuts on the desktop."""

import re
from typing import Any

from benchmark.getters import GetterType
from benchmark.harness.context import Context

MAX_SHORTCUTS = 100


def _open_tabs(context: Context, parameters: dict[str, Any]) -> list[dict[str, str]]:
    return [{"title": tab["title"], "url": tab["url"]} for tab in context.sandbox.call("browser.tabs")]


def _active_url(context: Context, parameters: dict[str, Any]) -> str | None:
    """OSWorld reads the address bar, which hides `https://www.`, and puts `goto_prefix` before what it shows."""
    url = next((tab["url"] for tab in context.sandbox.call("browser.tabs") if tab["active"]), None)
    return url and parameters.get("goto_prefix", "https://") + re.sub(r"^https?://(www\.)?", "", url)


def _shortcuts(context: Context, parameters: dict[str, Any]) -> dict[str, str]:
    names = context.sandbox.run("cd ~/Desktop && ls -d -- *.desktop", shell=True).stdout.splitlines()
    files = {name: context.sandbox.read_file(f"Desktop/{name}") for name in names[:MAX_SHORTCUTS]}
    return {
        name: data[:10_000].decode(errors="replace").replace("\0", "") for name, data in files.items() if data
    }


open_tabs_info = GetterType(_open_tabs, reads_sandbox=True)
active_url_from_accessTree = GetterType(_active_url, reads_sandbox=True)
shortcuts_on_desktop = GetterType(_shortcuts, reads_sandbox=True)
