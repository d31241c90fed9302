"""A sandbox's only way out: an HTTP proxy on a unix socket, which reaches the hosts on its list and no others."""

import re
import socket
import socketserver
import threading
from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from vmcontrol.guest.forwarding import CONNECTED, splice
from vmcontrol.jail.routes import Routes

MAX_HEAD = 64 * 1024
MAX_REFUSALS_KEPT = 100
WEB_PORTS = (80, 443)
LOOPBACK = ("localhost", "127.0.0.1")


class AllowList:
    """An entry is `host:port`, or a host on the web's two ports."""

    def __init__(self, entries: Iterable[str], routes: Routes | None = None) -> None:
        self.routes = routes
        self.entries = {entry.lower() for entry in entries}
        self.refused: set[str] = set()

    def connect(self, host: str, port: int) -> socket.socket:
        copy = self.routes.connect(host, port) if self.routes else None
        return copy or socket.create_connection((host, port), timeout=60)

    def admits(self, host: str, port: int) -> bool:
        if f"{host}:{port}" in self.entries or (host in self.entries and port in WEB_PORTS):
            return True
        if len(self.refused) < MAX_REFUSALS_KEPT:
            self.refused.add(host if port in WEB_PORTS else f"{host}:{port}")
        return False


def serve_connection(client: socket.socket, allowed: AllowList) -> None:
    with suppress(OSError, ValueError):
        line, _, rest = _head(client).partition(b"\r\n")
        method, target, version = line.decode("ascii").split()
        tunnel = method == "CONNECT"
        address = urlsplit(f"//{target}" if tunnel else target)
        host, port = address.hostname or "", address.port or 80
        if not allowed.admits(host, port):
            _answer(client, "403 Not on the sandbox's list", f"This sandbox may not reach {host}.")
            return
        # Only tunnels go through this machine's own proxy: a plain connection could then ask it for any host.
        is_a_copy = allowed.routes and allowed.routes.socket_of(f"{host}:{port}")
        is_direct = not tunnel or is_a_copy or host in LOOPBACK or proxy_bypass(host)
        outer = urlsplit("" if is_direct else getproxies().get("https", ""))
        place = (outer.hostname, outer.port or 80) if outer.hostname else (host, port)
        try:
            remote = allowed.connect(*place)
        except OSError as error:
            _answer(client, "502 Unreachable", f"{host}:{port} did not answer: {error}.")
            return
        with remote:
            if outer.hostname:
                remote.sendall(f"CONNECT {host}:{port} HTTP/1.1\r\nHost: {host}:{port}\r\n\r\n".encode())
            elif tunnel:
                client.sendall(CONNECTED)
            else:
                path = address._replace(scheme="", netloc="").geturl() or "/"
                remote.sendall(
                    f"{method} {path} {version}\r\nConnection: close\r\n".encode() + _one_use(rest)
                )
            splice(client, remote)


def _head(client: socket.socket) -> bytes:
    client.settimeout(60)
    head = b""
    while b"\r\n\r\n" not in head:
        if len(head) > MAX_HEAD or not (more := client.recv(4096)):
            raise ValueError("not a request")
        head += more
    return head


def _one_use(request: bytes) -> bytes:
    """Without the headers that would keep it open: the client's next request may be for another host."""
    headers, gap, body = (b"\r\n" + request).partition(b"\r\n\r\n")
    return (re.sub(rb"(?i)\r\n(proxy-)?connection:[^\r]*", b"", headers) + gap + body)[2:]


def _answer(client: socket.socket, status: str, text: str) -> None:
    headers = f"Content-Type: text/plain\r\nContent-Length: {len(text.encode())}\r\nConnection: close"
    client.sendall(f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n{text}".encode())


class Proxy(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, path: Path, allowed: Set[str]) -> None:
        super().__init__(str(path), socketserver.BaseRequestHandler)
        self.allowed = AllowList(allowed)
        self.refused = self.allowed.refused

    def finish_request(self, request: Any, client_address: Any) -> None:
        serve_connection(request, self.allowed)


@contextmanager
def serving(path: Path, allowed: Set[str]) -> Iterator[Proxy]:
    with Proxy(path, allowed) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
            path.unlink()
