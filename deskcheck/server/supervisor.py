"""Forks the parts of a server, restarts any that dies, and leaves none behind."""

import logging
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress

from django.conf import settings
from django.db import connections

from deskcheck.monitoring import logs
from deskcheck.server import memory
from deskcheck.server.reserve import Reserve
from vmcontrol.cluster.orphans import die_with
from vmcontrol.errors import DeskcheckError
from vmcontrol.plumbing.waiting import poll

logger = logging.getLogger(__name__)

START_SECONDS = 300
LOOKS_A_SECOND = 10
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

Part = Callable[[], None]


class Supervisor:
    """It does no work of its own, so no outage of the database or of Redis can hold it up."""

    def __init__(self) -> None:
        self.children: dict[int, Part] = {}
        self.reserves: list[Reserve] = []

    def spawn(self, part: Part) -> None:
        # Forked, because the parts then share the imports that this process has paid for.
        connections.close_all()
        memory.prepare_to_fork()
        parent = os.getpid()
        # Python would drop an interruption that arrives while it runs the hooks of a fork.
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        if pid := os.fork():
            self.children[pid] = part
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
            return
        try:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
            os.setsid()
            die_with(parent)
            part()
        except BaseException:
            logger.exception("A part of the server crashed")
        finally:
            os._exit(1)

    def wait_for(self, what: str, ready: Callable[[], bool]) -> None:
        def outcome() -> str | None:
            return "ready" if ready() else "dead" if self._collect_dead() else None

        if poll(outcome, START_SECONDS, pause=0.05) != "ready":
            raise DeskcheckError(f"{what} did not start. See {logs.destination(settings.HOME)}.")

    def watch(self) -> None:
        """Until Ctrl-C."""
        connections.close_all()
        while True:
            for _ in range(LOOKS_A_SECOND):
                time.sleep(1 / LOOKS_A_SECOND)
                for reserve in self.reserves:
                    reserve.call_up_if_needed()
            for part in self._collect_dead():
                logger.warning("Restarting %s", part)
                self.spawn(part)

    def stop(self) -> None:
        for stop in STOP_SIGNALS:
            signal.signal(stop, signal.SIG_IGN)
        # Nothing in them needs saving: all state is in the database.
        for pid in reversed(self.children):
            _kill_group(pid)
            os.kill(pid, signal.SIGKILL)
        for pid in self.children:
            os.waitpid(pid, 0)
        connections.close_all()

    def _collect_dead(self) -> list[Part]:
        dead = [pid for pid in self.children if os.waitpid(pid, os.WNOHANG)[0]]
        for pid in dead:
            _kill_group(pid)
        return [self.children.pop(pid) for pid in dead]


def _kill_group(pid: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
