"""The websockify gateway: how it is started, and how a secret token leads to one sandbox's sockets."""

import hmac
import os
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from vmcontrol.cluster.orphans import die_with

if TYPE_CHECKING:
    # The gateway's own process would load pydantic for it.
    from vmcontrol.runtime import Runtime


def command(runtime: "Runtime", *, on_network: bool = False, tls: bool = False) -> list[str]:
    """On the network, its standard input is the listening socket."""
    return [
        *(sys.executable, "-m", __name__),
        "--inetd" if on_network else f"--unix-listen={runtime.gateway_socket}",
        *(["--ssl-only", f"--cert={runtime.gateway_key}"] if tls else []),
        f"--token-plugin={__name__}.{Tokens.__name__}",
        f"--token-source={runtime.sandboxes}",
    ]


class Tokens:
    """A token is `<sandbox>.<secret>`, and then `.vnc` (the default), `.control` or `.steps`."""

    def __init__(self, source: str) -> None:
        self.sandboxes = Path(source)

    def lookup(self, token: str) -> tuple[str, str] | None:
        name, _, rest = token.partition(".")
        secret, _, target = rest.partition(".")
        if not name.isalnum() or target not in ("", "vnc", "control", "steps"):
            return None
        try:
            expected = (self.sandboxes / name / "token").read_bytes()
        except OSError:
            return None
        if not hmac.compare_digest(expected, f"{name}.{secret}".encode()):
            return None
        folder = self.sandboxes.parent if target == "steps" else self.sandboxes / name
        return "unix_socket", str(folder / f"{target or 'vnc'}.sock")


if __name__ == "__main__":
    if "--inetd" not in sys.argv:
        # Only keys and clicks come in on this machine's socket, and NumPy would double its memory to unmask them.
        sys.modules["numpy"] = None  # type: ignore[assignment]
    from websockify.websocketproxy import websockify_init

    # It forks for each connection. One that outlived a killed worker would keep the port from the next.
    os.register_at_fork(after_in_child=partial(die_with, os.getpid()))
    websockify_init()
