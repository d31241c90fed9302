"""The socket on which an open page follows one topic.

It says `changed` for a hint on the topic. Hints can be lost, so it also says `active` every few seconds while anything
is being written to the database. A page that hears neither has no reason to ask again.
"""

import asyncio
from contextlib import suppress
from functools import lru_cache
from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.apps import apps

from benchmark.core.activity import Activity
from benchmark.core.privacy import seen_by
from benchmark.models import Episode, Run
from benchmark.models.events import ACCESS

WATCH_SECONDS = 2
# The row that a topic's number names
SUBJECTS = {
    "run": "benchmark.Run",
    "campaign": "workbench.Campaign",
    "revision": "workbench.Revision",
    "draft": "authoring.Draft",
    "upload": "imports.Upload",
    "mining": "repair.Mining",
}


class Subscriber(AsyncWebsocketConsumer):
    listening: set["Subscriber"] = set()
    watcher: "asyncio.Task[None] | None" = None

    async def connect(self) -> None:
        topic = self.scope["url_route"]["kwargs"]["topic"]
        if not await self.may_follow(topic):
            await self.close()
            return
        self.groups = [topic, ACCESS]
        for group in self.groups:
            await self.channel_layer.group_add(group, self.channel_name)
        await self.accept()
        self.listening.add(self)
        if Subscriber.watcher is None or Subscriber.watcher.done():
            Subscriber.watcher = asyncio.create_task(_tell_of_activity(self.listening))

    async def __call__(self, *arguments: Any) -> None:
        # `disconnect` is not called when Redis fails.
        try:
            await super().__call__(*arguments)
        finally:
            self.listening.discard(self)

    @database_sync_to_async
    def may_follow(self, topic: str) -> bool:
        user = self.scope["user"]
        if not user.is_authenticated:
            return False
        self.hidden = user.hidden_suites
        kind, _, number = topic.partition(".")
        with seen_by(user):
            if kind in ("episode", "thought"):
                rows = Episode.objects.visible_to(user)
            elif kind in SUBJECTS:
                rows = apps.get_model(SUBJECTS[kind]).objects
            else:
                return True
            return rows.filter(pk=int(number or 0)).exists()

    async def changed(self, event: dict[str, Any]) -> None:
        if event.get("topic") == ACCESS:
            # The page connects again, and is checked again.
            await self.close()
        elif not (self.hidden and event.get("run") and await _suite_of(event["run"]) in self.hidden):
            await self.send("changed")


@database_sync_to_async
@lru_cache(maxsize=1024)
def _suite_of(run_id: int) -> str:
    return (Run.objects.filter(pk=run_id).values_list("suite__name", flat=True).first() or "").lower()


async def _tell_of_activity(listening: set[Subscriber]) -> None:
    """One query for all of this process's pages."""
    is_active = database_sync_to_async(Activity().since_last_asked)
    while listening:
        await asyncio.sleep(WATCH_SECONDS)
        if await is_active():
            for subscriber in list(listening):
                # Its page may just have gone.
                with suppress(RuntimeError, OSError):
                    await subscriber.send("active")
