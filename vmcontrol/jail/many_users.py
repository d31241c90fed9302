"""A jail with a range of user ids, which a container engine inside it needs. None of them is anyone on the host."""

import json
import os
import pwd
import shutil
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

from vmcontrol.errors import SandboxError
from vmcontrol.guest.engine import DATA, HOST_SYS, IDS
from vmcontrol.jail.isolation import MIB, NOBODY

# Root's range lies above those that useradd and systemd hand out.
ROOTS_RANGE = 2_000_000_000
# The engine's networks need the packet filter.
SYSTEM_CALLS = frozenset({"socket"})
_BINDS = ("--bind", "--ro-bind", "--ro-bind-try")


def problem() -> str | None:
    """Completes "This task needs ..."."""
    if os.geteuid() == 0 or (shutil.which("newuidmap") and _range_in("subuid") and _range_in("subgid")):
        return None
    return f"{IDS:,} subordinate ids in /etc/subuid and /etc/subgid, and the package uidmap, for its container engine"


def _range_in(table: str) -> int:
    """The first id of this user's range, or 0."""
    with suppress(OSError, KeyError, ValueError):
        names = (pwd.getpwuid(os.geteuid()).pw_name, str(os.geteuid()))
        for name, first, count in (line.split(":") for line in Path("/etc", table).read_text().split()):
            if name in names and int(count) >= IDS:
                return int(first)
    return 0


class Handshake:
    """bubblewrap names the jail's first process on one pipe, and waits on another until its ids are mapped."""

    def __init__(self, stack: ExitStack) -> None:
        (told, tell), (wait, go) = os.pipe(), os.pipe()
        self.descriptors = (tell, wait)
        self._theirs = [
            stack.enter_context(os.fdopen(tell, "wb")),
            stack.enter_context(os.fdopen(wait, "rb")),
        ]
        self._told, self._go = (
            stack.enter_context(os.fdopen(told)),
            stack.enter_context(os.fdopen(go, "wb", 0)),
        )

    def arguments(self, data_mib: int) -> list[str]:
        """They follow the ordinary jail's. `guest/engine.py` takes it from there."""
        tell, wait = map(str, self.descriptors)
        arguments = ["--unshare-user", "--info-fd", tell, "--userns-block-fd", wait]
        arguments += ["--uid", "0", "--gid", "0", "--cap-add", "ALL"]
        arguments += ["--size", str(64 * MIB), "--tmpfs", "/run", "--symlink", "/run", "/var/run"]
        arguments += ["--size", str(data_mib * MIB), "--tmpfs", DATA, "--symlink", "/run", "/etc/docker"]
        return [*arguments, "--dir", "/sys", "--bind", "/sys", HOST_SYS]

    def complete(self) -> None:
        """Call it once bubblewrap is started. If that failed, its output says why."""
        for end in self._theirs:
            end.close()
        if said := self._told.read():
            _map_ids(json.loads(said)["child-pid"])
            self._go.write(b".")


def open_to_all(arguments: list[str]) -> list[str]:
    """More arguments. bubblewrap makes the folders above a mount for the jail's first user alone."""
    targets = [Path(arguments[place + 2]) for place, word in enumerate(arguments) if word in _BINDS]
    above = {folder for target in targets for folder in target.parents}
    made = sorted(str(folder) for folder in above if not any(map(folder.is_relative_to, targets)))
    return [word for folder in made for word in ("--dir", folder, "--chmod", "0755", folder)]


def _map_ids(pid: int) -> None:
    """The jail's root is the user who would run any other jail, and the range follows it."""
    for kind, own in (("uid", os.geteuid()), ("gid", os.getegid())):
        if os.geteuid() == 0:
            Path(f"/proc/{pid}/{kind}_map").write_text(f"0 {NOBODY} 1\n1 {ROOTS_RANGE} {IDS}\n")
            continue
        numbers = (pid, 0, own, 1, 1, _range_in(f"sub{kind}"), IDS)
        done = subprocess.run([f"new{kind}map", *map(str, numbers)], capture_output=True, text=True)
        if done.returncode:
            raise SandboxError(f"The sandbox could not be given its user ids: {done.stderr.strip()}")
