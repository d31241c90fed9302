"""This host's copies of sites: spare ones that are kept warm, one for each sandbox, and one that readers share.

A copy is a folder, which is made before its containers and removed after them. It holds `kind`, `owner`, a file in
`users` for each sandbox, and perhaps `shared` and `written`. A copy that was lent alone is never lent again.
"""

import atexit
import hashlib
import json
import shutil
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from django.conf import settings

from vmcontrol import owners
from vmcontrol.backends import WantedSite
from vmcontrol.containers import site_copy
from vmcontrol.errors import SandboxError
from vmcontrol.models import new_name
from vmcontrol.plumbing.environment import environment
from vmcontrol.plumbing.files import folder_lock

IDLE_SECONDS = 30 * 60


def lend(wanted: WantedSite, sandbox: str) -> Path:
    """The folder of a copy for this sandbox, which may still be starting. Spares are started for the next ones."""
    _discard_at_exit()
    recipe = [site_copy.image_id(wanted.image), wanted.image.port, wanted.image.command]
    kind = hashlib.sha256(json.dumps(recipe).encode()).hexdigest()
    with _locked():
        alike = [copy for copy in _copies() if _read(copy / "kind") == kind and not _is_spent(copy)]
        shared = [copy for copy in alike if (copy / "shared").exists()] if wanted.is_shared else []
        spares = [copy for copy in alike if not (copy / "shared").exists()]
        copy = shared[0] if shared else spares.pop(0) if spares else _start(wanted, kind)
        (copy / "users" / sandbox).touch()
        (copy / ("shared" if wanted.is_shared else "written")).touch()
        # The next episode can still start a copy for itself, and say what went wrong.
        with suppress(SandboxError):
            for _ in range(environment().spare_sites - len(spares)):
                _start(wanted, kind)
    return copy


def await_ready(wanted: WantedSite, copy: Path) -> None:
    try:
        site_copy.await_ready(wanted.image, copy, settings.RUNTIME, wanted.host)
    except SandboxError:
        with suppress(OSError):
            (copy / "written").touch()
        raise


def take_back(sandbox: str) -> None:
    if any((copy / "users" / sandbox).exists() for copy in _copies()):
        with _locked():
            for copy in _copies():
                (copy / "users" / sandbox).unlink(missing_ok=True)
        _discard(_is_spent)


def reap(leased: Callable[[], Collection[str]]) -> None:
    """Takes copies back from sandboxes that have no lease, and discards those that nobody will use."""
    if not _copies():
        return
    # Listed before the leases are: whoever had a copy then had a lease by then.
    users = {user.name for copy in _copies() for user in _users(copy)}
    for sandbox in users - set(leased()):
        take_back(sandbox)
    _discard(lambda copy: _is_spent(copy) or _is_forsaken(copy))


def discard_unused() -> None:
    """Those that this server or command started, as it ends."""
    if _copies():
        owner = owners.current_owner()
        _discard(lambda copy: _read(copy / "owner") == owner)


@cache
def _discard_at_exit() -> None:
    if not owners.in_server():
        atexit.register(discard_unused)


def _start(wanted: WantedSite, kind: str) -> Path:
    copy = _home() / new_name()
    (copy / "users").mkdir(parents=True)
    (copy / "owner").write_text(owners.current_owner())
    try:
        site_copy.start(wanted.image, copy, settings.RUNTIME)
    except SandboxError:
        _remove(copy)
        raise
    (copy / "kind").write_text(kind)
    return copy


def _discard(is_unwanted: Callable[[Path], bool]) -> None:
    with _locked():
        unwanted = [copy for copy in _copies() if not _users(copy) and is_unwanted(copy)]
        for copy in unwanted:
            (copy / "kind").unlink(missing_ok=True)
    for copy in unwanted:
        _remove(copy)


def _remove(copy: Path) -> None:
    # If the engine is away, the folder stays, and the reaper tries again.
    with suppress(SandboxError):
        site_copy.remove(copy.name, settings.RUNTIME)
        shutil.rmtree(copy, ignore_errors=True)


def _is_spent(copy: Path) -> bool:
    return (copy / "written").exists() or not (copy / "kind").exists()


def _is_forsaken(copy: Path) -> bool:
    owner = _read(copy / "owner")
    return time.time() - _last_used(copy) > IDLE_SECONDS or not (owner and owners.is_alive(owner))


def _last_used(copy: Path) -> float:
    try:
        return (copy / "users").stat().st_mtime
    except OSError:
        return 0


def _users(copy: Path) -> list[Path]:
    return list(copy.glob("users/*"))


def _copies() -> list[Path]:
    """The one that has waited longest comes first, as it is the likeliest to be ready."""
    return sorted(_home().glob("*"), key=_last_used)


def _read(file: Path) -> str:
    try:
        return file.read_text()
    except OSError:
        return ""


def _home() -> Path:
    home: Path = settings.RUNTIME.private / "sites"
    return home


@contextmanager
def _locked() -> Iterator[None]:
    settings.RUNTIME.create()
    _home().mkdir(exist_ok=True)
    with folder_lock(_home()):
        yield
