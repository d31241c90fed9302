"""Starts the desktop, says `ready`, then answers the host."""

import os
import socket
import socketserver
import sys
import time
from importlib import import_module
from pathlib import Path

from . import desktop, engine, forwarding, protocol, warden


class CallHandler(socketserver.BaseRequestHandler):
    """A request names a function of this package. A body arrives as its `data`, and leaves as bytes or a socket."""

    request: socket.socket

    def handle(self) -> None:
        deadline = time.monotonic() + 120
        try:
            head, length = protocol.receive_head(self.request, deadline)
            module, function = head["call"].split(".")
            if length:
                head["arguments"]["data"] = protocol.receive(self.request, length, deadline)
            result = getattr(import_module(f".{module}", __package__), function)(**head["arguments"])
        except Exception as error:  # noqa: BLE001 - the host reports it
            protocol.send(self.request, {"error": str(error) or type(error).__name__})
            return
        value, body = result if isinstance(result, tuple) else (result, b"")
        if isinstance(body, socket.socket):
            with body:
                protocol.send(self.request, {"value": value})
                forwarding.splice(self.request, body)
        else:
            protocol.send(self.request, {"value": value}, body)


class CallServer(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 64

    def handle_error(self, request: object, client_address: object) -> None:
        """With no thread to be had, a hog is at work. The warden should name it before the host hears."""
        time.sleep(20 * warden.POLL)


def main(sockets: str, geometry: str, limits: str) -> None:
    if engine.is_wanted():
        engine.start(sockets)
    desktop.start(f"{sockets}/vnc.sock", geometry)
    warden.require_room(limits)
    with CallServer(f"{sockets}/control.sock", CallHandler) as server:
        # In a container we are not the host's user. Its folder keeps all others out.
        for socket_file in Path(sockets).glob("*.sock"):
            socket_file.chmod(0o666)
        print("ready", flush=True)
        silence = os.open(os.devnull, os.O_WRONLY)
        os.dup2(silence, 1)
        os.dup2(silence, 2)
        server.serve_forever()


if __name__ == "__main__":
    sockets, geometry, limits = sys.argv[1:4]
    with Path(sockets, "ended").open("wb") as note:
        warden.stand_guard(limits, note.fileno())
    try:
        main(sockets, geometry, limits)
    except Exception as failure:  # noqa: BLE001 - the host shows this line
        # If a limit killed what failed, the warden names it meanwhile.
        time.sleep(4 * warden.POLL)
        print(failure, flush=True)
