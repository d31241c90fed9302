"""Hints to open pages that something changed. They carry no data, and may be lost."""

import asyncio
import logging
import os
import threading
from contextlib import suppress
from functools import cache

from channels.layers import get_channel_layer
from django.conf import settings
from django.db import transaction
from redis import RedisError

logger = logging.getLogger(__name__)

SEND_SECONDS = 5
# The topic on which every page is told that who may see what has changed
ACCESS = "access"
# A topic, and the run that it is about, if any
Hint = tuple[str, int | None]


def publish(*topics: str, run: int | None = None) -> None:
    """Topics look like `episode.12`, `run.3` or `episodes`. Sent once the current transaction commits.

    Those who may not see the `run` are not told.
    """
    if settings.SHARED_REDIS or settings.RUNTIME.redis_socket.exists():
        transaction.on_commit(lambda: _sender(os.getpid()).add([(topic, run) for topic in topics]))


def connect() -> None:
    """For a process whose first hint may be hours away: what it holds open then does not change later."""
    _sender(os.getpid()).add([("started", None)])


class _Sender:
    """One thread with one connection, so that nobody waits for Redis and nothing piles up while it is silent."""

    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self.waiting: asyncio.Queue[list[Hint]] = asyncio.Queue()
        threading.Thread(
            target=self.loop.run_until_complete, args=[self._keep_sending()], daemon=True
        ).start()

    def add(self, hints: list[Hint]) -> None:
        self.loop.call_soon_threadsafe(self.waiting.put_nowait, hints)

    async def _keep_sending(self) -> None:
        while True:
            hints = set(await self.waiting.get())
            while not self.waiting.empty():
                hints.update(self.waiting.get_nowait())
            try:
                await _send(hints)
            except Exception:
                logger.exception("Hints could not be sent")


@cache
def _sender(pid: int) -> _Sender:
    """A forked child needs its own."""
    return _Sender()


async def _send(hints: set[Hint]) -> None:
    with suppress(RedisError, OSError):
        for topic, run in hints:
            async with asyncio.timeout(SEND_SECONDS):
                await get_channel_layer().group_send(topic, {"type": "changed", "topic": topic, "run": run})
