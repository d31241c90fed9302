"""Answers the guest protocol with AndroidWorld's server, and with adb too where the setting names a serial."""

from typing import Any
from urllib.parse import quote

from vmcontrol.bridges.android.adb import Adb
from vmcontrol.bridges.android.bridge import AndroidBridge
from vmcontrol.bridges.androidworld.hands import ServerHands
from vmcontrol.bridges.androidworld.screen import ServerScreen
from vmcontrol.bridges.androidworld.server import Server
from vmcontrol.bridges.androidworld.tasks import Tasks
from vmcontrol.bridges.process import run
from vmcontrol.errors import SandboxError


class AndroidWorldBridge(AndroidBridge):
    def boot(self) -> None:
        self.serial, _, address = self.machine.rpartition("@")
        self.server = Server(address)
        self.server.get("/health", "status")
        self.tasks = Tasks(self.server, self.folder.parents[1] / f"androidworld-{quote(address, safe='')}")
        # No snapshot is loaded: the server restores what each task uses, and would lose its connection.
        if self.serial:
            self.drive(Adb(self.serial))
        else:
            self._drive_through_the_server()
        self.calls |= {"androidworld.begin": self._begin, "androidworld.score": self._score}

    def _drive_through_the_server(self) -> None:
        display = ServerScreen(self.server, self.screen, lambda: hands.held)
        hands: ServerHands = ServerHands(self.server, display)
        self.equip(display, hands)
        self.calls["accessibility.read"] = _no_tree

    def _perform(self, action: dict[str, Any], timeout: float) -> bool | str:
        outcome = super()._perform(action, timeout)
        # An agent's text is whole, while a person may only have paused in a word.
        if not self.serial:
            self.performer.lift()
            self.display.outdate()
        return outcome

    def check(self) -> None:
        self.server.check()
        if self.serial:
            super().check()

    def _begin(self, task: str, seed: int, timeout: float) -> dict[str, Any]:
        drawn = self.tasks.begin(task, seed)
        if self.serial:
            # AndroidWorld's runner hides this overlay too, but its server has no call for that.
            self.adb.say("settings", "put", "system", "pointer_location", 0)
        self.display.outdate()
        return drawn

    def _score(self, answer: str, timeout: float) -> dict[str, Any]:
        return self.tasks.score(answer)


def _no_tree(timeout: float) -> None:
    raise SandboxError(
        "AndroidWorld's server gives only screenshots. Name the emulator's serial in DESKCHECK_ANDROIDWORLD."
    )


if __name__ == "__main__":
    run(AndroidWorldBridge)
