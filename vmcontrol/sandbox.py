"""The host's handle on a running sandbox. Any process can make one; every reply is untrusted."""

import errno
import shlex
import socket
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from vmcontrol.errors import SandboxError
from vmcontrol.frames import Frame
from vmcontrol.guest import protocol

MAX_FILE = 64 * 1024 * 1024
CALL_TIMEOUT = 60
QUIET = 0.15

Command = str | Sequence[str]


class FileTooLarge(SandboxError):
    pass


@dataclass(frozen=True)
class Completed:
    """`returncode` is None if the command timed out. Each stream is cut at 2 MiB."""

    returncode: int | None
    stdout: str
    stderr: str


_completed = TypeAdapter(Completed)


class Sandbox:
    """Every method raises SandboxError if the sandbox is gone or does not answer in time."""

    def __init__(self, control: Path) -> None:
        self.control = control

    def begin(
        self, call: str, arguments: dict[str, Any], data: bytes = b"", timeout: float = CALL_TIMEOUT
    ) -> tuple[Any, Callable[[], bytearray]]:
        """Call `module.function` of the guest. Returns its value, and a function that fetches its bytes."""
        deadline = time.monotonic() + timeout
        peer, value, length = self._request(call, arguments, data, deadline)

        def body() -> bytearray:
            with peer:
                try:
                    return protocol.receive(peer, length, deadline)
                except OSError as error:
                    raise _lost(error) from error

        return value, body

    def stream(
        self, call: str, arguments: dict[str, Any], timeout: float = CALL_TIMEOUT
    ) -> tuple[Any, socket.socket]:
        """Call a function that returns a connection, such as `network.connect`. The caller closes it."""
        peer, value, _ = self._request(call, arguments, b"", time.monotonic() + timeout)
        return value, peer

    def _connect(self, timeout: float) -> socket.socket:
        peer = socket.socket(socket.AF_UNIX)
        try:
            peer.settimeout(timeout)
            peer.connect(str(self.control))
        except OSError:
            peer.close()
            raise
        return peer

    def _request(
        self, call: str, arguments: dict[str, Any], data: bytes, deadline: float
    ) -> tuple[socket.socket, Any, int]:
        with ExitStack() as unless_answered:
            try:
                peer = unless_answered.enter_context(self._connect(deadline - time.monotonic()))
                protocol.send(peer, {"call": call, "arguments": arguments}, data)
                head, length = protocol.receive_head(peer, deadline)
            except (OSError, ValueError) as error:
                raise _lost(error) from error
            if "value" not in head:
                raise SandboxError(f"In the sandbox: {str(head.get('error'))[:500]}")
            unless_answered.pop_all()
        return peer, head["value"], length

    def call(self, call: str, /, *, data: bytes = b"", **arguments: Any) -> Any:
        """A function with a `timeout` of its own gets that much longer to answer."""
        value, body = self.begin(call, arguments, data, CALL_TIMEOUT + arguments.get("timeout", 0))
        body()
        return value

    @cached_property
    def size(self) -> tuple[int, int]:
        width, height = self.call("screen.size")
        return int(width), int(height)

    def is_gone(self) -> bool:
        """True only if nothing listens any more; a sandbox that is merely slow is not gone."""
        return not is_listening(self.control)

    def run(
        self, command: Command, *, shell: bool = False, timeout: float = 120, stdin: bytes = b""
    ) -> Completed:
        reply = self.call("processes.run", command=_arguments(command, shell), timeout=timeout, data=stdin)
        try:
            return _completed.validate_python(reply)
        except ValidationError as error:
            raise _lost(error) from error

    def launch(self, command: Command, *, shell: bool = False) -> None:
        self.call("processes.launch", command=_arguments(command, shell))

    def write_file(self, path: str, data: bytes) -> None:
        self.call("files.write", path=path, data=data)

    def read_file(self, path: str) -> bytes | None:
        """None if there is no such regular file. Raises FileTooLarge beyond 64 MiB."""
        state, body = self.begin("files.read", {"path": path, "limit": MAX_FILE})
        data = bytes(body())
        if state == "too large":
            raise FileTooLarge(f"{path} is larger than {MAX_FILE // 2**20} MiB.")
        return data if state == "found" else None

    def begin_screenshot(self) -> Callable[[], Frame]:
        """Returns as soon as the picture is taken, with a function that fetches it."""
        width, height = self.size
        _, body = self.begin("screen.grab", {})

        def fetch() -> Frame:
            if len(pixels := body()) != width * height * 4:
                raise SandboxError("The sandbox sent a broken screenshot.")
            return Frame(width, height, pixels)

        return fetch

    def screenshot(self) -> Frame:
        return self.begin_screenshot()()

    def settle(self, *, quiet: float = QUIET, timeout: float = 10) -> bool:
        """Wait until the screen is still and no program is working. False if that never happened."""
        return bool(self.call("screen.settle", quiet=quiet, timeout=timeout))

    def settle_after(self, began: float, *, timeout: float) -> str:
        """As `settle`, but done once all programs sleep with nothing due. For a backend that `is_a_jail`.

        `began` is the `time.monotonic()` from before the action. Returns "asleep", "still" or nothing.
        """
        since = time.monotonic() - began
        return str(self.call("screen.settle", quiet=QUIET, timeout=timeout, since_action=since))

    def release_input(self) -> None:
        self.call("keyboard.release_all")
        self.call("pointer.release_all")


def is_listening(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        return probe.connect_ex(str(path)) not in (errno.ENOENT, errno.ECONNREFUSED)


def _arguments(command: Command, shell: bool) -> list[str]:
    if shell:
        return ["bash", "-c", *([command] if isinstance(command, str) else command)]
    try:
        words = shlex.split(command) if isinstance(command, str) else list(command)
    except ValueError as error:
        raise SandboxError(f"Cannot read the command {command!r}: {error}.") from error
    return ["/home/user" + word[1:] if word.startswith("~/") else word for word in words]


def _lost(error: Exception) -> SandboxError:
    if isinstance(error, TimeoutError):
        return SandboxError("The sandbox did not answer in time.")
    if isinstance(error, OSError):
        return SandboxError("The sandbox has stopped.")
    return SandboxError("The sandbox sent a reply that cannot be read.")
