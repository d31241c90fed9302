"""Kits: the named sets of applications that tasks need."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

import platformdirs

from vmcontrol.kits.catalog import KITS, RELEASED_BEFORE
from vmcontrol.plumbing.environment import environment

__all__ = ["ENGINE", "GUEST_KITS", "KITS", "kit_fix", "kit_folder", "kit_mounts", "kit_problem", "kits_home"]

GUEST_KITS = "/opt/kits"
# The kit that gives a desktop a container engine of its own
ENGINE = "docker"


def kits_home() -> Path:
    """Shared by every data folder. Root's lies outside /root, which its sandboxes' user cannot enter."""
    if named := environment().kits:
        return Path(named).expanduser().resolve()
    if os.geteuid() == 0:
        return Path("/var/lib/deskcheck-kits")
    return platformdirs.user_data_path("deskcheck-kits")


def kit_folder(name: str) -> Path:
    """Named after its contents, so that two versions of Deskcheck never take each other's."""
    kit = KITS[name]
    contents = repr((kit.pypi, kit.conda_forge, RELEASED_BEFORE, *kit.edits))
    return kits_home() / f"{name}-{hashlib.sha256(contents.encode()).hexdigest()[:8]}"


def kit_mounts(names: Sequence[str]) -> list[tuple[Path, str]]:
    """The host's folders that these kits bring, and where the guest sees each, read-only."""
    return [
        (kit_folder(name), f"{GUEST_KITS}/{name}") for name in names if name in KITS and KITS[name].has_folder
    ]


def kit_fix(name: str) -> str:
    """The command that makes the kit usable here. Empty if it is."""
    kit, commands = KITS[name], []
    if packages := kit.missing_packages():
        commands.append(f"sudo apt-get install {' '.join(packages)}")
    if kit.has_folder and not os.path.isdir(kit_folder(name)):  # noqa: PTH112 - false, too, if out of reach
        commands.append(f"deskcheck kit install {name}")
    return " && ".join(commands)


def kit_problem(name: str) -> str | None:
    """Why the kit cannot be used here, with the fix."""
    if name not in KITS:
        return f"the kit '{name}', which Deskcheck does not provide"
    return f"the kit '{name}' ({fix})" if (fix := kit_fix(name)) else None
