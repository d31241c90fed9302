"""Who may watch or control an episode's desktop, and where their steps go."""

import logging
import secrets
import time
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from channels.db import database_sync_to_async
from django.contrib.sessions.backends.base import SessionBase
from django.contrib.sessions.models import Session
from django.db.models import Exists

from benchmark.access import Can
from benchmark.core import blobs
from benchmark.core.privacy import seen_by
from benchmark.episodes.lifecycle import sandbox_of
from benchmark.harness.ledger import add_step
from benchmark.models import Episode
from benchmark.runs import solving
from vmcontrol.actions import Action
from vmcontrol.cluster import leases
from vmcontrol.frames import Frame
from vmcontrol.stream.recorder import Recorder
from vmcontrol.stream.relay import Receive, Send, relay

if TYPE_CHECKING:
    from deskcheck.accounts.models import User

logger = logging.getLogger(__name__)

# Tells the page not to reconnect by itself, or two tabs would take the desktop from each other for ever.
OPENED_ELSEWHERE = 4001
ACTIVITY_SECONDS = 2

# Not on the one thread that Channels shares, where a slow call would stall every desktop
on_a_thread = partial(database_sync_to_async, thread_sensitive=False)


class Seat:
    """One connection to a running episode."""

    def __init__(self, episode: Episode, user: "User", session: SessionBase) -> None:
        self.episode, self.user, self.session = episode, user, session
        self.row = Episode.objects.filter(pk=episode.pk)
        self.suite_name = episode.task.suite.name.lower()
        self.name = secrets.token_hex(8)
        self.recorder: Recorder | None = None
        assert episode.lease
        self.route, self.sandbox = leases.route(episode.lease), sandbox_of(episode)
        self.touch = episode.spec.is_touch
        self.close_code = 1000
        self._activity_noted = 0.0
        mine = self.row.filter(status=Episode.Status.RUNNING, controller=user)
        self.in_control = user.can(Can.SOLVE) and bool(mine.update(recorder=self.name))

    @classmethod
    def take(cls, episode_id: int, user: "User", session: SessionBase) -> "Seat | None":
        if not user.is_authenticated:
            return None
        with seen_by(user):
            running = Episode.objects.visible_to(user).listed().filter(status=Episode.Status.RUNNING)
        episode = running.select_related("lease").filter(pk=episode_id, lease__isnull=False).first()
        return cls(episode, user, session) if episode else None

    def still_welcome(self) -> bool:
        """One query, as it is asked several times a second."""
        same_user = type(self.user).objects.filter(pk=self.user.pk, role=self.user.role, is_active=True)
        signed_in = Session.objects.filter(pk=self.session.session_key or "")
        running = self.row.filter(Exists(same_user), Exists(signed_in), status=Episode.Status.RUNNING)
        running = running.exclude(Exists(self.user.closed_suites().filter(name=self.suite_name)))
        if not (row := running.values("controller", "recorder").first()):
            return False
        if (row["controller"] == self.user.pk) != self.in_control:
            return False
        if self.in_control and row["recorder"] != self.name:
            self.close_code = OPENED_ELSEWHERE
            return False
        self._note_activity()
        return True

    def _note_activity(self) -> None:
        if self.recorder and self.recorder.last_input > self._activity_noted + ACTIVITY_SECONDS:
            self._activity_noted = time.monotonic()
            solving.note_activity(self.episode)

    def save(self, action: Action, frame: Frame | None, seconds_ago: float) -> None:
        try:
            before = blobs.put(frame.png, "png") if frame else ""
        except Exception:
            # The person has done it, so the step is worth keeping with no picture.
            logger.exception("A frame of episode %s could not be stored", self.episode.pk)
            before = ""
        seconds = max(self.episode.elapsed() - seconds_ago, 0)
        add_step(self.episode, action, before=before, actor=self.user.username, seconds=seconds)

    def leave(self) -> None:
        self.row.filter(recorder=self.name).update(recorder="")


async def desktop_socket(scope: dict[str, Any], receive: Receive, send: Send) -> None:
    await receive()
    episode_id = scope["url_route"]["kwargs"]["episode_id"]
    seat = await on_a_thread(Seat.take)(episode_id, scope["user"]._wrapped, scope["session"])
    if seat is None:
        await send({"type": "websocket.close"})
        return
    try:
        await send({"type": "websocket.accept"})
        if seat.in_control:
            seat.recorder = Recorder(seat.sandbox, on_a_thread(seat.save), touch=seat.touch)
        await relay(
            receive,
            send,
            route=seat.route,
            recorder=seat.recorder,
            still_welcome=on_a_thread(seat.still_welcome),
        )
    finally:
        try:
            if seat.recorder:
                await seat.recorder.close()
        finally:
            await on_a_thread(seat.leave)()
    # The page may have gone already.
    with suppress(RuntimeError, OSError):
        await send({"type": "websocket.close", "code": seat.close_code})
