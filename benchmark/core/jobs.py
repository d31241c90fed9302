"""Work for the RQ workers. Redis may be down or emptied, so a job's state lives in the database."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from django.conf import settings
from django.db import transaction
from django.dispatch import Signal
from redis import Redis, RedisError
from rq import Queue, get_current_job
from rq.serializers import JSONSerializer

# Sent by each server about once a second, and every 15 s while nothing is written to the database.
# Receivers enqueue, again, whatever their rows say is waiting.
tick = Signal()

HOUR = 3600
REMINDER_SECONDS = 20
FAILURES_KEPT = 24 * HOUR


@cache
def redis() -> Redis:
    """With time limits, so that no page waits long for a Redis that is cut off."""
    return Redis.from_url(settings.REDIS_URL, socket_connect_timeout=5, socket_timeout=10)


def queue_of(name: str, host: str = "", connection: Redis | None = None) -> Queue:
    """Any host's workers serve a plain queue. Each host also has queues of its own."""
    return Queue(f"{name}@{host}" if host else name, connection or redis(), serializer=JSONSerializer)


def enqueue(
    queue: str,
    function: Callable[..., Any],
    *arguments: Any,
    host: str = "",
    first: bool = False,
    timeout: int = HOUR,
) -> None:
    """Ask a worker to call `function` with JSON arguments, once the current transaction commits.

    With no server this does nothing, and a repeat within 20 s is dropped. A job can still run twice,
    so it claims its row with a conditional update.
    """

    def send() -> None:
        # A worker's own connection is idle during its job, and a second would stay open for good.
        running = get_current_job()
        jobs = queue_of(queue, host, running.connection if running else None)
        marker = f"enqueued:{function.__module__}.{function.__name__}:{arguments}"
        with suppress(RedisError):
            if jobs.connection.set(marker, 1, nx=True, ex=REMINDER_SECONDS):
                lifetimes = {"job_timeout": timeout, "result_ttl": 0, "failure_ttl": FAILURES_KEPT}
                jobs.enqueue(function, args=arguments, at_front=first, **lifetimes)

    transaction.on_commit(send)
