"""The part of every server that beats, says what its host offers, and does the housekeeping."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection

from benchmark.core import jobs
from benchmark.core.activity import Activity
from benchmark.episodes import housekeeping
from benchmark.models import events
from benchmark.runs.demo import continue_demo
from vmcontrol import owners
from vmcontrol.cluster import hosts, leases, presence
from vmcontrol.models import Host, Lease

logger = logging.getLogger(__name__)

TICKS_BETWEEN_REAPS = 5
TICKS_BETWEEN_ANNOUNCEMENTS = 60


def announce(gateway: dict[str, str]) -> None:
    offer = {"places": settings.MAX_SANDBOXES, "backends": hosts.describe_backends()}
    presence.beat(worker=owners.current_owner(), trouble=hosts.trouble_here(), **offer, **gateway)


def keep(gateway: dict[str, str] | None, *, demo: bool) -> None:
    """`gateway` is None where no sandboxes run."""
    beating = threading.Thread(target=presence.keep_beating, daemon=True)
    beating.start()
    events.connect()
    activity, ticks, last_round = Activity(), 0, 0.0
    while beating.is_alive():
        ticks += 1
        is_due = activity.since_last_asked() or time.monotonic() - last_round > _quiet_seconds()
        if is_due:
            last_round = time.monotonic()
        with _going_on():
            if gateway is not None and (ticks % TICKS_BETWEEN_ANNOUNCEMENTS == 0 or _is_out_of_date()):
                announce(gateway)
        with _going_on():
            # A sandbox can die with nothing written.
            if is_due or (gateway is not None and Lease.objects.filter(host=owners.this_host()).exists()):
                housekeeping.sweep()
        with _going_on():
            if gateway is not None and ticks % TICKS_BETWEEN_REAPS == 0:
                leases.reap()
            if is_due:
                demo = demo and continue_demo()
                jobs.tick.send_robust(None)
        time.sleep(1)


def _quiet_seconds() -> float:
    """Between rounds while nothing is written. Time alone still ends some things, such as a dead worker's claims."""
    return min(settings.HOST_SECONDS / 8, 15)


def _is_out_of_date() -> bool:
    current = {"worker": owners.current_owner(), "trouble": hosts.trouble_here()}
    return not Host.objects.filter(pk=owners.this_host(), **current).exists()


@contextmanager
def _going_on() -> Iterator[None]:
    try:
        yield
    except Exception:
        logger.exception("Housekeeping failed")
        connection.close()
