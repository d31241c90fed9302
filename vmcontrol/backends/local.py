"""Sandboxes on this machine, in bubblewrap."""

import os
import select
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO

import psutil
from django.conf import settings

from vmcontrol.backends import Blueprint, SandboxBackend
from vmcontrol.backends._handoff import GUEST_FOLDER, START_TIMEOUT, guest_command, last_words, take_over
from vmcontrol.containers import archives
from vmcontrol.errors import SandboxError
from vmcontrol.guest.engine import DATA
from vmcontrol.jail import isolation, many_users
from vmcontrol.jail.staging import staged_guest
from vmcontrol.kits import ENGINE, GUEST_KITS, KITS, kit_mounts, kit_problem
from vmcontrol.plumbing.waiting import wait_while
from vmcontrol.runtime import Runtime
from vmcontrol.sandbox import Sandbox

REMEMBER_SECONDS = 60
LOAD_SECONDS = 900


class Backend(SandboxBackend):
    is_a_jail = True

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._handoff_prefix = str(runtime.root / "handoff-")

    def problem(self) -> str | None:
        return _problem(os.environ.get("PATH"), time.monotonic() // REMEMBER_SECONDS)

    def kit_problem(self, kit: str) -> str | None:
        return kit_problem(kit) or (many_users.problem() if kit == ENGINE else None)

    def start(self, name: str, blueprint: Blueprint) -> Sandbox:
        if blueprint.image:
            raise SandboxError("The task names its own image, which needs the docker backend.")
        handoff = Path(self._handoff_prefix + name)
        with self.stopped_on_failure(name), ExitStack() as stack:
            handshake = many_users.Handshake(stack) if ENGINE in blueprint.kits else None
            folder = self.make_folder(name)
            handoff.mkdir(mode=0o700)
            isolation.hand_to_jail(handoff)
            # The jail's first process shows its environment to the guest, so it gets none of ours.
            with subprocess.Popen(
                self._command(handoff, blueprint, handshake),
                pass_fds=handshake.descriptors if handshake else (),
                env={"PATH": os.defpath},
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            ) as launcher:
                assert launcher.stdout
                if handshake:
                    handshake.complete()
                _await_ready(launcher.stdout, handoff)
            take_over(handoff, folder)
            if handshake:
                self.attach(name).call("engine.load_images", timeout=LOAD_SECONDS)
        return self.attach(name)

    def _command(
        self, handoff: Path, blueprint: Blueprint, handshake: many_users.Handshake | None
    ) -> list[str]:
        staged, limits = staged_guest(self.runtime.root), settings.SANDBOX_LIMITS
        command = ["setsid", "--fork", *(["nice", "-n", "10"] if blueprint.low_priority else [])]
        calls = many_users.SYSTEM_CALLS if handshake else frozenset()
        command += isolation.jail_arguments(
            hidden=blueprint.hidden, disk_mib=limits.disk_mib, also_allowed=calls
        )
        command += handshake.arguments(limits.memory_mib) if handshake else []
        command += ["--bind", str(handoff), GUEST_FOLDER, "--ro-bind", str(staged), "/opt/deskcheck"]
        command += ["--ro-bind", str(staged / "guest/bin"), "/usr/local/bin"]
        for file in sorted((staged / "guest/etc").iterdir()):
            command += ["--ro-bind", str(file), f"/etc/{file.name}"]
        for source, target in dict.fromkeys(
            [*kit_mounts(blueprint.kits), *archives.mounts(blueprint.engine_images), *blueprint.shown]
        ):
            command += ["--ro-bind", str(source), target]
        for kit in blueprint.kits:
            if kit in KITS and KITS[kit].is_application:
                command += ["--dir", f"{GUEST_KITS}/{kit}"]
        if chromium := isolation.find_chromium():
            command += [*isolation.chromium_mounts(chromium), "--setenv", "SANDBOX_CHROMIUM", str(chromium)]
        command += many_users.open_to_all(command) if handshake else []
        # The last argument marks the first process as ours, as the mount does bubblewrap's.
        return command + isolation.as_first_process(
            [*guest_command(blueprint.screen, limits.for_warden([DATA] if handshake else [])), str(handoff)],
            limits,
        )

    def stop(self, name: str) -> None:
        # One of them is process 1 of the sandbox, and takes all the others with it.
        jails = [process for found, process in self._jails() if found == name]
        for process in jails:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        wait_while(lambda: any(map(_is_running, jails)), 30, pause=0.01)
        shutil.rmtree(self._handoff_prefix + name, ignore_errors=True)
        self.remove_folder(name)

    def names(self) -> set[str]:
        return {name for name, _ in self._jails()} | self.folder_names()

    def _jails(self) -> Iterator[tuple[str, psutil.Process]]:
        """Found by their command line, which a crash at any moment cannot have left unwritten."""
        for pid in psutil.pids():
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                if process.name() not in ("bwrap", "prlimit", "python3"):
                    continue
                for argument in process.cmdline():
                    name = argument.removeprefix(self._handoff_prefix)
                    if name != argument and name.isalnum():
                        yield name, process


@lru_cache(maxsize=1)
def _problem(*cache_key: object) -> str | None:
    if missing := kit_problem("base"):
        return f"It needs {missing}."
    return isolation.jail_problem()


def _is_running(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _await_ready(output: IO[bytes], handoff: Path) -> None:
    said = b""
    deadline = time.monotonic() + START_TIMEOUT
    while not said.endswith(b"ready\n"):
        if not select.select([output], [], [], max(deadline - time.monotonic(), 0))[0]:
            raise SandboxError(f"The sandbox did not start in {START_TIMEOUT} s: {last_words(said, handoff)}")
        if not (more := os.read(output.fileno(), 4096)):
            raise SandboxError(
                f"The sandbox did not start: {last_words(said, handoff)} Run `deskcheck doctor`."
            )
        said += more
