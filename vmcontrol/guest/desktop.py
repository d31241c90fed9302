"""The fresh home, the X server, the session bus, the window manager and the panel."""

import os
import subprocess
from pathlib import Path

from . import kits, processes, waiting

BACKGROUND = 0x3B4A5E
ENVIRONMENT = {
    "USER": "user",
    "LOGNAME": "user",
    "SHELL": "/bin/bash",
    "DISPLAY": ":0",
    "XDG_RUNTIME_DIR": "/tmp/runtime",
    "DBUS_SESSION_BUS_ADDRESS": "unix:path=/tmp/runtime/bus",
    # Accessibility shares the session bus, which spares starting a second one. Its registry starts on demand.
    "AT_SPI_BUS_ADDRESS": "unix:path=/tmp/runtime/bus",
    "ACCESSIBILITY_ENABLED": "1",
    "GTK2_MODULES": "gail:atk-bridge",
    "SAL_USE_VCLPLUGIN": "gtk3",
    "GTK_OVERLAY_SCROLLING": "0",
    "GSETTINGS_BACKEND": "keyfile",
    "GIO_USE_VFS": "local",
}

_panel: "subprocess.Popen[bytes] | None" = None


def start(vnc_socket: str, geometry: str) -> None:
    os.environ.update(ENVIRONMENT)
    _furnish_home()
    bus = ["dbus-daemon", "--session", "--nopidfile", f"--address={ENVIRONMENT['DBUS_SESSION_BUS_ADDRESS']}"]
    processes.launch(bus)
    _start_x(vnc_socket, geometry)

    from . import keyboard, screen  # noqa: F401 - they connect to the X server on import

    processes.launch(["openbox", "--sm-disable", "--startup", "touch /tmp/runtime/managed"])
    for needed in ("managed", "bus"):
        if not waiting.until(Path("/tmp/runtime", needed).exists, 60):
            raise OSError("The window manager or the session bus did not start.")
    screen.paint_background(BACKGROUND)
    _start_panel()


def restart_panel() -> None:
    """So that it reads its settings again."""
    assert _panel
    _panel.kill()
    _panel.wait()
    waiting.until(lambda: not _has_panel(), 60)
    _start_panel()


def _start_panel() -> None:
    global _panel
    silent = subprocess.DEVNULL
    _panel = subprocess.Popen(["tint2"], stdin=silent, stdout=silent, stderr=silent, start_new_session=True)
    # Windows are laid out around the panel, so it must claim its strip before the first one opens.
    waiting.until(_has_panel, 60)


def _has_panel() -> bool:
    return "tint2" in processes.run(["wmctrl", "-l"])["stdout"]


def _furnish_home() -> None:
    home = Path.home()
    kits.copy_dotfiles(Path(__file__).parent / "home", home)
    kits.furnish(home)
    for folder in ("Desktop", "Documents", "Downloads", "projects"):
        (home / folder).mkdir(exist_ok=True)
    # One empty entry. With none, pyautogui prints a warning into the output that checks read.
    (home / ".Xauthority").write_bytes(bytes(10))
    Path(ENVIRONMENT["XDG_RUNTIME_DIR"]).mkdir(mode=0o700)
    Path("/tmp/.X11-unix").mkdir()


def _start_x(vnc_socket: str, geometry: str) -> None:
    announcements, announce = os.pipe()
    command = ["Xvnc", ":0", "-displayfd", str(announce), "-geometry", geometry, "-depth", "24", "-dpi", "96"]
    command += ["-rfbunixpath", vnc_socket, "-rfbport", "-1", "-SecurityTypes", "None", "-AlwaysShared"]
    command += ["-nolisten", "tcp", "-noreset", "-s", "0", "-AcceptSetDesktopSize=0", "-FrameRate", "60"]
    log = Path("/tmp/runtime/xvnc.log")
    with log.open("wb") as output:
        subprocess.Popen(command, pass_fds=[announce], stdout=output, stderr=output)
    os.close(announce)
    with os.fdopen(announcements) as pipe:
        if not pipe.readline():
            raise OSError(f"Xvnc did not start: {' '.join(log.read_text().split())[-300:]}")
