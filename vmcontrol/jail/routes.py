"""The addresses that lead a sandbox to its copies of sites. They are kept in the sandbox's folder."""

import json
import re
import socket
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

_WRITING = re.compile(rb"(POST|PUT|PATCH|DELETE) /")


class Routes:
    def __init__(self, folder: Path) -> None:
        self._file, self._solving = folder / "routes.json", folder / "solving"

    def store(self, sockets: Mapping[str, Path]) -> None:
        """For each `host:port`, the socket two folders below a copy's own."""
        self._file.write_text(json.dumps({_place(host): str(path) for host, path in sockets.items()}))

    def socket_of(self, host: str) -> str | None:
        with suppress(OSError):
            path: str | None = json.loads(self._file.read_text()).get(_place(host))
            return path
        return None

    def watch_for_writes(self) -> None:
        """From the end of set-up, whose signing in does not count."""
        if self._file.exists():
            self._solving.touch()

    def connect(self, host: str, port: int) -> socket.socket | None:
        """None if that address is not a copy's."""
        if (path := self.socket_of(f"{host}:{port}")) is None:
            return None

        def note_a_write() -> None:
            if self._solving.exists():
                (Path(path).parents[1] / "written").touch()

        peer = _Watched(note_a_write)
        try:
            peer.connect(path)
        except OSError:
            peer.close()
            raise
        return peer


class _Watched(socket.socket):
    def __init__(self, note_a_write: Callable[[], None]) -> None:
        super().__init__(socket.AF_UNIX)
        self._note_a_write = note_a_write

    def sendall(self, data: Any, flags: int = 0, /) -> None:
        if _WRITING.match(data):
            self._note_a_write()
        super().sendall(data, flags)


def _place(host: str) -> str:
    """Both names of the loopback address lead to the same copy, so that neither reaches the host's own port."""
    return re.sub(r"^localhost:", "127.0.0.1:", host.lower())
