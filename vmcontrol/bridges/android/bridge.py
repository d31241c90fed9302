"""Answers the guest protocol with adb."""

import shlex
import socket
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from vmcontrol.actions import Action
from vmcontrol.actions.keys import name_of
from vmcontrol.bridges.android import tree
from vmcontrol.bridges.android.actions import Performer
from vmcontrol.bridges.android.adb import Adb
from vmcontrol.bridges.android.files import Files
from vmcontrol.bridges.android.fingers import Fingers
from vmcontrol.bridges.android.reset import reset
from vmcontrol.bridges.android.screen import PhoneScreen, screencap
from vmcontrol.bridges.android.view import View
from vmcontrol.bridges.process import Bridge, reply
from vmcontrol.bridges.viewer import Viewer
from vmcontrol.errors import ActionError, SandboxError


class Hands(Protocol):
    position: tuple[int, int]

    def perform(self, action: Action) -> None: ...
    def lift(self) -> None: ...
    def can_type_unicode(self) -> bool: ...


class AndroidBridge(Bridge):
    def boot(self) -> None:
        adb = Adb(self.machine)
        reset(adb)
        self.drive(adb)

    def drive(self, adb: Adb) -> None:
        self.adb, files = adb, Files(adb)
        display = PhoneScreen(partial(screencap, adb), self.screen)
        display.capture()
        self.equip(display, Performer(adb, display))
        self.calls |= {
            "accessibility.read": lambda timeout: tree.read(adb, display.scale, 3 * timeout),
            "processes.run": self._run,
            "processes.launch": self._launch,
            "files.read": files.read,
            "files.write": files.write,
        }

    def equip(self, display: PhoneScreen, performer: Hands) -> None:
        self.display, self.performer = display, performer
        self.fingers = Fingers(self._deliver)
        self.calls: dict[str, Callable[..., Any]] = {
            "screen.size": lambda: list(self.screen),
            "screen.grab": lambda: (list(self.screen), self.display.current().tobytes("raw", "BGRX")),
            "screen.settle": self._settle,
            "device.perform": self._perform,
            "pointer.position": lambda: list(self.performer.position),
            "pointer.release_all": self._release,
            "keyboard.release_all": self.fingers.let_go,
            "keyboard.prepare": self._typable,
            # The device keeps its own network, and its browser is not read.
            "network.open_exits": lambda **_: None,
            "browser.tabs": list,
            "browser.dom": lambda timeout: "",
            "browser.console": lambda timeout: "",
        }

    def check(self) -> None:
        self.adb.say("true")

    def answer(self, peer: socket.socket, call: str, arguments: dict[str, Any], data: bytes) -> None:
        if call not in self.calls:
            raise SandboxError(f"An Android device has no {call}.")
        reply(peer, self.calls[call](**arguments, **({"data": data} if data else {})))

    def show(self, viewer: Viewer) -> None:
        View(viewer, self.display).serve(self.fingers.take_in)

    def _settle(self, quiet: float, timeout: float) -> bool:
        self.fingers.wait()
        return self.display.settle(quiet, timeout)

    def _perform(self, action: dict[str, Any], timeout: float) -> bool | str:
        self.fingers.wait()
        try:
            self._deliver(Action.model_validate(action))
        except ActionError as refusal:
            return str(refusal)
        return True

    def _deliver(self, action: Action) -> None:
        try:
            self.performer.perform(action)
        finally:
            self.display.outdate()

    def _release(self) -> None:
        self.fingers.wait()
        self.performer.lift()
        self.display.outdate()

    def _typable(self, keysym: int) -> int:
        """0 for what cannot be typed, so that the recorder does not save it."""
        return keysym if name_of(keysym) and self.performer.can_type_unicode() else 0

    def _run(self, command: list[str], timeout: float = 30, data: bytes = b"") -> dict[str, Any]:
        done = self.adb.run(_script(command), timeout=timeout, stdin=data)
        self.display.outdate()
        return {
            "returncode": done.status,
            "stdout": done.stdout.decode(errors="replace"),
            "stderr": done.stderr,
        }

    def _launch(self, command: list[str]) -> None:
        self.adb.run(f"trap '' HUP; {_script(command)} </dev/null >/dev/null 2>&1 &")


def _script(command: list[str]) -> str:
    """Android has no bash."""
    return shlex.join(["sh", *command[1:]] if command[:1] == ["bash"] else command)
