"""An emulator behind AndroidWorld's own server."""

import re

from vmcontrol import extras
from vmcontrol.backends._bridged import BridgedBackend
from vmcontrol.errors import DeskcheckError
from vmcontrol.plumbing.environment import environment

MACHINE = re.compile(r"([\w.:-]+@)?(?P<address>https?://[^@/]+(/[^@]*)?)")
EXAMPLE = "such as http://127.0.0.1:5000 or emulator-5554@http://127.0.0.1:5000"


class Backend(BridgedBackend):
    bridge = "vmcontrol.bridges.androidworld"

    def machines(self) -> list[str]:
        by_address = {}
        for entry in environment().androidworld:
            if not (found := MACHINE.fullmatch(entry.rstrip("/"))):
                raise DeskcheckError(
                    f"DESKCHECK_ANDROIDWORLD holds '{entry}', but takes addresses {EXAMPLE}."
                )
            by_address[found["address"]] = found[0]
        if not by_address:
            raise DeskcheckError(
                f"No AndroidWorld server is set up. Set DESKCHECK_ANDROIDWORLD to its address, {EXAMPLE}."
            )
        extras.need("android")
        return list(by_address.values())
