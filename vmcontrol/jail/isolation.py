"""The bubblewrap jail that every untrusted program runs in: desktops, page renders and repositories."""

import os
import re
import resource
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from vmcontrol.errors import SandboxError
from vmcontrol.jail import seccomp
from vmcontrol.jail.limits import Limits
from vmcontrol.plumbing.environment import environment

NOBODY = 65534
HOME = "/home/user"
MIB = 1024 * 1024

# /usr/local and /usr/src stay out: Deskcheck itself, gold files included, may be installed there.
PROGRAMS = ("/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share")
_TOP_LEVEL = ("/bin", "/sbin", "/lib", "/lib64")
_SETTINGS = (
    "/etc/alternatives",
    "/etc/chromium",
    "/etc/chromium.d",
    "/etc/fonts",
    "/etc/gimp",
    "/etc/gtk-3.0",
    "/etc/inputrc",
    "/etc/ld.so.cache",
    "/etc/libreoffice",
    "/etc/mime.types",
    "/etc/os-release",
    "/etc/ssl/certs",
    "/etc/thunderbird",
    "/etc/xdg",
    "/var/cache/fontconfig",
    "/var/lib/libreoffice",
)


def jail_arguments(
    *, hidden: Iterable[Path] = (), disk_mib: int = 1024, also_allowed: frozenset[str] = frozenset()
) -> list[str]:
    """A command line to which the caller adds its own mounts, then `--` and the program.

    The jail has the system's programs read-only, an empty home and /tmp in memory, no network and no
    environment. Started by root it runs as `nobody`, so what the caller mounts must be readable by others.
    `hidden` folders are covered even where they lie among the system's programs. `also_allowed` names system
    calls that the seccomp filter would otherwise refuse.
    """
    bwrap = shutil.which("bwrap")
    if bwrap is None:
        raise SandboxError("bubblewrap is not installed. Fix: sudo apt-get install bubblewrap")
    arguments = [*_drop_root(), *seccomp.filtered(bwrap, also_allowed)]
    arguments += ["--unshare-all", "--new-session", "--clearenv"]
    arguments += ["--uid", "1000", "--gid", "1000", "--hostname", "sandbox"]
    arguments += ["--proc", "/proc", "--dev", "/dev"]
    for folder in (*PROGRAMS, *_SETTINGS):
        arguments += ["--ro-bind-try", folder, folder]
    for folder in _TOP_LEVEL:
        if Path(folder).is_symlink():
            arguments += ["--symlink", str(Path(folder).readlink()), folder]
        else:
            arguments += ["--ro-bind-try", folder, folder]
    for secret in (Path(__file__).parents[2], *hidden):
        if secret.exists() and any(secret.resolve().is_relative_to(shown) for shown in PROGRAMS):
            arguments += ["--tmpfs", str(secret.resolve())]
    for folder in (HOME, "/tmp", "/dev/shm"):
        arguments += ["--size", str(disk_mib * MIB), "--tmpfs", folder]
    # It is in memory too, and has no size limit.
    arguments += ["--remount-ro", "/dev"]
    for name, value in {"HOME": HOME, "PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8"}.items():
        arguments += ["--setenv", name, value]
    return [*arguments, "--chdir", HOME]


def as_first_process(command: list[str], limits: Limits) -> list[str]:
    """The end of a jail's command line, for a program that calls `warden.stand_guard`."""
    # Before Linux 5.14 the kernel counts a user's processes over the whole host, and not for each jail.
    if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) >= (5, 14):
        allowed = resource.getrlimit(resource.RLIMIT_NPROC)[1]
        if allowed == resource.RLIM_INFINITY or allowed > limits.process_cap:
            command = ["prlimit", f"--nproc={limits.process_cap}", *command]
    # The root is in memory, and has no size limit, so nothing may be written to it.
    return ["--remount-ro", "/", "--as-pid-1", "--", *command]


def try_jail() -> subprocess.CompletedProcess[str]:
    """Only a real try tells, since a container or a security module can forbid user namespaces."""
    command = [*jail_arguments(), "--", "true"]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, env={"PATH": os.defpath})


def jail_problem() -> str | None:
    try:
        trial = try_jail()
    except subprocess.TimeoutExpired as error:
        return f"bubblewrap did not start in {error.timeout:g} s."
    except (SandboxError, OSError) as error:
        return str(error)
    if trial.returncode:
        return f"bubblewrap cannot run: {trial.stderr.strip()}. Run `deskcheck doctor`."
    return None


def _drop_root() -> list[str]:
    if os.geteuid() != 0:
        return []
    return ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]


def hand_to_jail(folder: Path) -> None:
    """Let the jail's user write to `folder`."""
    if os.geteuid() == 0:
        os.chown(folder, NOBODY, NOBODY)


def find_chromium() -> Path | None:
    """A Chromium that can run in the jail, which a snap cannot. `./run` fetches one where none is packaged."""
    named = [environment().chromium, "chromium", "google-chrome"]
    found = [Path(path) for name in named if name and (path := shutil.which(name))]
    found += sorted(Path(sys.prefix).glob("browsers/chromium-*/chrome-linux*/chrome"))
    return next((path.resolve() for path in found if "snap" not in (*path.parts, path.resolve().name)), None)


def chromium_mounts(chromium: Path) -> list[str]:
    """The mounts that show a Chromium installed outside the system's folders."""
    if any(chromium.is_relative_to(shown) for shown in PROGRAMS):
        return []
    return ["--ro-bind", str(chromium.parent), str(chromium.parent)]
