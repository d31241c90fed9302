"""Boots the machine, has its guest server start Deskcheck's guest, and passes calls and pictures on.

That server alone would not do: it has no standard input, no time limit of the caller's choosing, no way to
wait for a still screen, and it types only ASCII.
"""

import io
import socket
import threading
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from vmcontrol import guest
from vmcontrol.bridges.process import Bridge, Lost, patiently, reply, run
from vmcontrol.bridges.viewer import Viewer
from vmcontrol.bridges.vm import guest_server, tree, vnc
from vmcontrol.bridges.vm.hands import Hands
from vmcontrol.bridges.vm.machines import machine_named
from vmcontrol.errors import SandboxError
from vmcontrol.guest import protocol
from vmcontrol.guest.network import PROXY_PORT
from vmcontrol.rfb import Key, Pointer
from vmcontrol.sandbox import Sandbox

GUEST_PORT = 5057
# Where no task lists or clears files
GUEST_ARCHIVE = "/dev/shm/deskcheck-guest.zip"
BOOT_SECONDS, DESKTOP_SECONDS, VNC_SECONDS = 600, 120, 20
# The guest server reads a whole sheet cell by cell.
TREE_SECONDS = 60
# Under GNOME, Chrome ignores the proxy that its environment names.
GNOME_PROXY = f"""
for scheme in http https; do
  gsettings set org.gnome.system.proxy.$scheme host 127.0.0.1
  gsettings set org.gnome.system.proxy.$scheme port {PROXY_PORT}
done
gsettings set org.gnome.system.proxy mode manual
"""


class VmBridge(Bridge):
    def boot(self) -> None:
        self.vm = machine_named(self.machine)
        self.guest = Sandbox(self.folder / "control.sock")
        self.address = self.vm.switch_on(self.folder, self.screen, (guest_server.PORT, GUEST_PORT))
        self.server = guest_server.GuestServer(self.address)
        if patiently(self._screen_size, BOOT_SECONDS) != self.screen:
            self._resize()
        patiently(self._start_guest, DESKTOP_SECONDS)
        self.check()
        patiently(self._open_vnc, VNC_SECONDS).close()

    def _screen_size(self) -> tuple[int, int]:
        self.vm.check()
        return self.server.screen_size()

    def _resize(self) -> None:
        wanted = "{}x{}".format(*self.screen)
        self.server.execute("sh", "-c", f"xrandr -s {wanted}")
        if (size := self._screen_size()) != self.screen:
            raise Lost(
                f"The task needs a screen of {wanted}, but the machine's stays at {size[0]}x{size[1]}. "
                "Change the machine's display, or the task's `screen`."
            )

    def _start_guest(self) -> None:
        self.vm.check()
        self.server.upload(GUEST_ARCHIVE, _guest_archive())
        entry = f"import sys; sys.path.insert(0, '{GUEST_ARCHIVE}'); from guest.visitor import main"
        done = self.server.execute("python3", "-c", f"{entry}; main({GUEST_PORT})")
        if done.returncode != 0:
            cause = done.stderr.strip().rpartition("\n")[2]
            raise SandboxError(f"Deskcheck's guest cannot run in the machine. {cause[:300]}")

    def _open_vnc(self) -> socket.socket:
        server, password = self.vm.connect_vnc()
        try:
            vnc.log_in(server, password)
        except BaseException:
            server.close()
            raise
        return server

    def check(self) -> None:
        self.vm.check()
        try:
            self.guest.call("screen.size")
        except SandboxError as error:
            raise SandboxError(f"The virtual machine does not answer on port {GUEST_PORT}.") from error

    def answer(self, peer: socket.socket, call: str, arguments: dict[str, Any], data: bytes) -> None:
        if call == "accessibility.read":
            reply(peer, self._tree())
            return
        if call == "outline.read":
            reply(peer, self.server.accessibility(TREE_SECONDS))
            return
        if call == "network.open_exits":
            self.server.execute("sh", "-c", GNOME_PROXY)
        # If the machine is gone the connection just closes, as any lost sandbox's does.
        with suppress(OSError), socket.create_connection((self.address, GUEST_PORT), timeout=60) as inside:
            inside.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            protocol.send(inside, {"call": call, "arguments": arguments}, data)
            # Some calls wait for as long as the sandbox lives.
            inside.settimeout(None)
            peer.settimeout(None)
            threading.Thread(target=_copy, args=(peer, inside), daemon=True).start()
            _copy(inside, peer)

    def _tree(self) -> dict[str, Any]:
        try:
            return {"nodes": tree.nodes(self.server.accessibility(TREE_SECONDS)), "unread": []}
        except (SandboxError, ParseError, ValueError):
            # It fails whenever a window closes while it is being read.
            return {"nodes": [], "unread": ["Desktop"]}

    def show(self, viewer: Viewer) -> None:
        hands = Hands(self.guest)
        with self._open_vnc() as server:
            threading.Thread(target=_copy, args=(server, viewer.peer), daemon=True).start()
            try:
                for message in viewer.messages():
                    if isinstance(message, Pointer):
                        hands.point(message)
                    elif isinstance(message, Key):
                        hands.key(message)
                    else:
                        server.sendall(message)
            finally:
                server.shutdown(socket.SHUT_RDWR)


def _copy(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(1024 * 1024):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)


def _guest_archive() -> bytes:
    source, archive = Path(guest.__file__).parent, io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        for module in source.rglob("*.py"):
            files.write(module, module.relative_to(source.parent))
    return archive.getvalue()


if __name__ == "__main__":
    run(VmBridge)
