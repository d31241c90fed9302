"""The browser's DevTools port, with just enough WebSocket to send it commands."""

import json
import re
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from .protocol import receive

TEXT_FRAME, MASKED, LONG = 0x81, 0x80, 127
SHORTEST_LONG = 2**16
# A tab can close, crash or hang at any moment, and none of that is a failure of the sandbox.
UNREADABLE = (OSError, HTTPException, KeyError, ValueError)

Message = dict[str, Any]


class DevToolsConnection:
    """To the browser or to one of its pages. Raises TimeoutError once `timeout` has passed in all."""

    def __init__(self, address: str, timeout: float) -> None:
        self.deadline = time.monotonic() + timeout
        self.events: list[Message] = []
        self.sent = 0
        host, _, path = address.removeprefix("ws://").partition("/")
        self.peer = socket.create_connection(("127.0.0.1", int(host.rpartition(":")[2])), timeout)
        headers = "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
        self.peer.sendall(
            f"GET /{path} HTTP/1.1\r\nHost: {host}\r\n{headers}Sec-WebSocket-Key: {'A' * 22}==\r\n\r\n".encode()
        )
        greeting = b""
        while not greeting.endswith(b"\r\n\r\n"):
            greeting += receive(self.peer, 1, self.deadline)

    def __enter__(self) -> "DevToolsConnection":
        return self

    def __exit__(self, *details: object) -> None:
        self.peer.close()

    def ask(self, method: str, **parameters: Any) -> Message:
        """The reply, which has a `result` or an `error`. What comes before it is kept in `events`."""
        self._send({"method": method, "params": parameters})
        while (message := self._receive()).get("id") != self.sent:
            self.events.append(message)
        return message

    def tell(self, session: str, method: str, **parameters: Any) -> None:
        """To a tab that this connection is attached to, without waiting for the reply."""
        self._send({"sessionId": session, "method": method, "params": parameters})

    def next_event(self) -> Message:
        return self.events.pop(0) if self.events else self._receive()

    def _send(self, message: Message) -> None:
        self.sent += 1
        body = json.dumps({"id": self.sent, **message}).encode().ljust(LONG)
        # Padded past the one-byte length, and masked with zeros.
        size, width = (LONG, 8) if len(body) >= SHORTEST_LONG else (LONG - 1, 2)
        self.peer.sendall(
            bytes([TEXT_FRAME, MASKED | size]) + len(body).to_bytes(width, "big") + bytes(4) + body
        )

    def wait_for(self, wanted: Callable[[Message], bool]) -> None:
        if not any(map(wanted, self.events)):
            self.events.append(self._receive())
            while not wanted(self.events[-1]):
                self.events.append(self._receive())

    def _receive(self) -> Message:
        length = receive(self.peer, 2, self.deadline)[1]
        if length >= LONG - 1:
            length = int.from_bytes(receive(self.peer, 8 if length == LONG else 2, self.deadline), "big")
        return json.loads(receive(self.peer, length, self.deadline))


def to_browser(timeout: float) -> DevToolsConnection:
    return DevToolsConnection(_list("version")["webSocketDebuggerUrl"], timeout)


def pages() -> list[Message]:
    """The one last used comes first."""
    return [
        page for page in _list("list") if page["type"] == "page" and not page["url"].startswith("devtools:")
    ]


def _port() -> int:
    """A task may have named a port of its own, and the last one named counts."""
    for arguments in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            line = arguments.read_bytes()
            if b"--type=" not in line and (ports := re.findall(rb"--remote-debugging-port=(\d+)", line)):
                return int(ports[-1])
    raise OSError("no browser is open")


def _list(what: str) -> Any:
    web = HTTPConnection("127.0.0.1", _port(), timeout=30)
    try:
        web.request("GET", f"/json/{what}")
        return json.loads(web.getresponse().read())
    finally:
        web.close()
