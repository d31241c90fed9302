"""Whether a tab shows Superset's home page, known by its `url` and `title`."""

from typing import Any

from benchmark.getters import GetterType
from benchmark.harness.context import Context


def get(context: Context, parameters: dict[str, Any]) -> str:
    url = parameters.get("url", "http://localhost:8088/superset/welcome").replace("127.0.0.1", "localhost")
    title = parameters.get("title", "superset").lower()
    is_open = any(
        str(tab["url"]).replace("127.0.0.1", "localhost").startswith(url)
        and title in str(tab["title"]).lower()
        # A page that did not load is titled with its address.
        and "localhost" not in str(tab["title"])
        for tab in context.sandbox.call("browser.tabs")
    )
    # Checks look for these very words.
    return f"Find superset home page {'succeed' if is_open else 'failed'}"


getter = GetterType(get, reads_sandbox=True)
