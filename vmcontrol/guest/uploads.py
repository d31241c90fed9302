"""Answering a page's file chooser without its dialog."""

from . import processes
from .browser import front_page
from .devtools import DevToolsConnection

CHOOSER_SECONDS = 10


def choose(x: int, y: int, paths: list[str]) -> str:
    """Clicks there, and gives these files to the chooser that opens. Returns why not, or nothing."""
    if (page := front_page()) is None:
        return "No browser is open."
    with DevToolsConnection(page["webSocketDebuggerUrl"], CHOOSER_SECONDS) as connection:
        try:
            connection.ask("Page.enable")
            connection.ask("Page.setInterceptFileChooserDialog", enabled=True)
            processes.run(["xdotool", "mousemove", str(x), str(y), "click", "1"])
            while (event := connection.next_event()).get("method") != "Page.fileChooserOpened":
                pass
            field = event["params"].get("backendNodeId")
            reply = connection.ask("DOM.setFileInputFiles", files=paths, backendNodeId=field)
        except TimeoutError:
            return "The click there did not ask for a file."
    return str(reply.get("error", {}).get("message", ""))
