"""Where the browser tells pages that it is."""

import threading
from contextlib import suppress

from .devtools import UNREADABLE, DevToolsConnection, to_browser

# As long as a socket can wait
FOREVER = 24 * 24 * 3600


def pretend(latitude: float, longitude: float, accuracy: float) -> None:
    """In every tab, open or to come. The browser forgets it when this connection closes."""
    browser = to_browser(FOREVER)
    replies = (
        browser.ask("Browser.grantPermissions", permissions=["geolocation"]),
        browser.ask("Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=True, flatten=True),
    )
    if errors := [reply["error"] for reply in replies if "error" in reply]:
        raise OSError(f"The browser did not take the location: {errors[0].get('message')}")
    place = {"latitude": latitude, "longitude": longitude, "accuracy": accuracy}
    threading.Thread(target=_tell_each_tab, args=(browser, place), daemon=True).start()


def _tell_each_tab(browser: DevToolsConnection, place: dict[str, float]) -> None:
    with browser, suppress(*UNREADABLE):
        while True:
            event = browser.next_event()
            if event.get("method") == "Target.attachedToTarget":
                browser.tell(event["params"]["sessionId"], "Emulation.setGeolocationOverride", **place)
                browser.tell(event["params"]["sessionId"], "Runtime.runIfWaitingForDebugger")
