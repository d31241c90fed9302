"""What this machine lacks, each thing with its fix."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from vmcontrol import extras
from vmcontrol.jail import isolation
from vmcontrol.kits import KITS, kit_fix

PROGRAMS = {"bwrap": "bubblewrap", "redis-server": "redis-server", "tesseract": "tesseract-ocr"}
# Each kernel setting that can turn user namespaces off: the value that does, and one that allows them
SWITCHES = {
    "kernel.unprivileged_userns_clone": ("0", "1"),
    "user.max_user_namespaces": ("0", "15000"),
    "kernel.apparmor_restrict_unprivileged_userns": ("1", "0"),
}


@dataclass(frozen=True)
class Diagnosis:
    name: str
    ok: bool
    # Empty if all is well
    fix: str


def _check(name: str, ok: object, fix: str) -> Diagnosis:
    return Diagnosis(name, bool(ok), "" if ok else fix)


def _install(*packages: str) -> str:
    return f"sudo apt-get install {' '.join(packages)}"


def diagnose() -> list[Diagnosis]:
    no_chromium = f"{_install('chromium')}, or set DESKCHECK_CHROMIUM to a Chromium that is not a snap"
    novnc = settings.ASSETS / "static/vendor/novnc/core/rfb.js"
    return [
        *(_check(program, shutil.which(program), _install(package)) for program, package in PROGRAMS.items()),
        _user_namespaces(),
        _check("chromium", isolation.find_chromium(), no_chromium),
        *(_kit(name) for name, kit in KITS.items() if not (kit.has_folder or kit.by_prepare)),
        _check("CJK fonts", _output(["fc-list", ":lang=zh"]), _install("fontconfig", "fonts-noto-cjk")),
        _check(
            "accessibility trees", Path("/usr/libexec/at-spi2-registryd").exists(), _install("at-spi2-core")
        ),
        _check("noVNC", novnc.exists(), "./run, in the checkout"),
        _check(
            "free disk space",
            shutil.disk_usage(settings.HOME).free > 2**30,
            f"Free 1 GiB for {settings.HOME}",
        ),
    ]


def diagnose_optional() -> list[Diagnosis]:
    """What only some tasks need, and `./run` leaves out."""
    return [
        *(_kit(name) for name, kit in KITS.items() if kit.has_folder and not kit.by_prepare),
        *(_check(f"extra {name}", extras.is_installed(name), extras.fix(name)) for name in extras.EXTRAS),
    ]


def _kit(name: str) -> Diagnosis:
    fix = kit_fix(name)
    return Diagnosis(f"kit {name}", not fix, fix)


def _user_namespaces() -> Diagnosis:
    name = "user namespaces"
    if not shutil.which("bwrap"):
        return _check(name, False, f"They cannot be tried without bubblewrap: {_install('bubblewrap')}")
    trial = isolation.try_jail()
    for switch, (off, on) in SWITCHES.items():
        file = Path("/proc/sys", switch.replace(".", "/"))
        if trial.returncode and file.exists() and file.read_text().strip() == off:
            return _check(
                name, False, f"sudo sysctl -w {switch}={on} (and add it to /etc/sysctl.d to keep it)"
            )
    advice = "Allow unprivileged user namespaces; in a container, its seccomp and AppArmor profiles must too."
    return _check(name, trial.returncode == 0, f"{advice} bubblewrap said: {trial.stderr.strip()}")


def _output(command: list[str]) -> str:
    if not shutil.which(command[0]):
        return ""
    return subprocess.run(command, capture_output=True, text=True, timeout=60).stdout.strip()
