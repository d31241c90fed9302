"""Shows the host's proxy socket as a port, which is what programs can be told to use."""

import os
import socket
import threading
from contextlib import suppress

CONNECTED = b"HTTP/1.1 200 Connected\r\n\r\n"


def splice(one: socket.socket, other: socket.socket) -> None:
    """Copy both ways until both have ended."""

    def copy(source: socket.socket, target: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_WR)

    for end in (one, other):
        end.settimeout(600)
    back = threading.Thread(target=copy, args=(other, one), daemon=True)
    back.start()
    copy(one, other)
    back.join()


def show(path: str, port: str) -> None:
    """The other way round, and for good: a port as a socket. It is the door to a copy of a site."""

    def carry(client: socket.socket) -> None:
        with client, suppress(OSError), socket.create_connection(("127.0.0.1", int(port)), 60) as site:
            splice(client, site)

    listener = socket.create_server(path, family=socket.AF_UNIX, backlog=256)
    while True:
        threading.Thread(target=carry, args=(listener.accept()[0],), daemon=True).start()


def start(path: str, loopback_ports: list[int]) -> None:
    """Many programs never send a loopback address to a proxy, so each such port is shown as itself too."""
    address = f"http://127.0.0.1:{_listen(path, 0)}"
    for name in ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"):
        os.environ[name] = address
    os.environ["NODE_USE_ENV_PROXY"] = "1"
    for port in loopback_ports:
        # A port below 1024 stays reachable through the proxy.
        with suppress(PermissionError):
            _listen(path, port)


def _listen(path: str, port: int) -> int:
    """Port 0 is a free one that speaks for the proxy. Any other leads to the same port of the host."""
    listener = socket.create_server(("127.0.0.1", port))

    def carry(client: socket.socket) -> None:
        with client, socket.socket(socket.AF_UNIX) as proxy:
            proxy.connect(path)
            if port:
                proxy.sendall(f"CONNECT 127.0.0.1:{port} HTTP/1.1\r\n\r\n".encode())
                if proxy.recv(len(CONNECTED), socket.MSG_WAITALL) != CONNECTED:
                    return
            splice(client, proxy)

    def accept() -> None:
        while True:
            threading.Thread(target=carry, args=(listener.accept()[0],), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    return int(listener.getsockname()[1])
