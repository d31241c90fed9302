"""The parts of kits that are the system's own packages."""

import os
import shutil
import subprocess
from collections.abc import Sequence

from vmcontrol.errors import DeskcheckError

INSTALL_SECONDS = 3600


def can_install() -> bool:
    """Deskcheck never asks for a password, so only root can."""
    return os.geteuid() == 0 and bool(shutil.which("apt-get"))


def install_packages(packages: Sequence[str]) -> None:
    # The lists may be missing or stale. If they cannot be refreshed, the install says what that costs.
    _apt_get("update")
    done = _apt_get("install", "--yes", "--no-remove", "--no-install-recommends", *packages)
    if done.returncode:
        last_words = done.stderr.strip().rpartition("\n")[2]
        raise DeskcheckError(f"apt-get could not install {', '.join(packages)}. {last_words}")


def _apt_get(*words: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            ["apt-get", "-o", "DPkg::Lock::Timeout=600", *words],
            env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=INSTALL_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise DeskcheckError(f"apt-get did not finish in {INSTALL_SECONDS // 60} minutes.") from error
