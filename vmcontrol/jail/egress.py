"""A desktop's network: one process for each sandbox that may reach some hosts, which ends when the sandbox does.

It fetches the guest's connections through the control socket, so it needs nothing of the backend.
"""

import socket
import subprocess
import sys
import threading
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from vmcontrol.errors import SandboxError
from vmcontrol.guest.forwarding import splice
from vmcontrol.guest.network import PROXY_PORT
from vmcontrol.jail.proxy import LOOPBACK, AllowList, serve_connection
from vmcontrol.jail.routes import Routes
from vmcontrol.sandbox import Sandbox

MAX_CONNECTIONS = 256
FOREVER = 365 * 24 * 3600


def start(sandbox: Sandbox, hosts: Collection[str]) -> None:
    sandbox.call("network.open_exits", loopback_ports=sorted(_loopback_ports(hosts)))
    command = ["setsid", "--fork", sys.executable, "-m", __name__, str(sandbox.control), *hosts]
    silent = subprocess.DEVNULL
    subprocess.run(
        command, stdin=silent, stdout=silent, stderr=silent, cwd=Path(__file__).parents[2], check=True
    )


def _loopback_ports(hosts: Collection[str]) -> set[int]:
    places = (entry.lower().partition(":") for entry in hosts)
    return {int(port) for host, _, port in places if host in LOOPBACK and port.isdecimal()} - {PROXY_PORT}


def _serve(sandbox: Sandbox, hosts: Collection[str]) -> None:
    allowed, ports = AllowList(hosts, Routes(sandbox.control.parent)), _loopback_ports(hosts)
    room = threading.Semaphore(MAX_CONNECTIONS)

    def carry(port: object, client: socket.socket) -> None:
        with client, suppress(OSError):
            if isinstance(port, int) and port in ports:
                with allowed.connect("127.0.0.1", port) as remote:
                    splice(client, remote)
            else:
                serve_connection(client, allowed)
        room.release()

    with suppress(SandboxError):
        while room.acquire():
            leaving = sandbox.stream("network.next_exit", {}, timeout=FOREVER)
            threading.Thread(target=carry, args=leaving, daemon=True).start()


if __name__ == "__main__":
    _serve(Sandbox(Path(sys.argv[1])), sys.argv[2:])
