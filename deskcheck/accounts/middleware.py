"""Hides from each request the private suites that its user may not see."""

from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import get_resolver

from benchmark.core.privacy import Hidden, hiding
from deskcheck.accounts.models import PrivateSuite, User
from deskcheck.middleware import View


def hide_private_suites(get_response: View) -> View:
    # A query that a module builds as it is imported must not be built for the first visitor.
    get_resolver().url_patterns  # noqa: B018

    def middleware(request: HttpRequest) -> HttpResponse:
        known: dict[int | None, Hidden] = {}

        def hidden() -> Hidden:
            user = request.user
            if user.pk not in known:
                person = user if isinstance(user, User) else None
                known[user.pk] = Hidden(person.hidden_suites if person else PrivateSuite.names(), person)
            return known[user.pk]

        with hiding(hidden):
            response: Any = get_response(request)
        # An export is written after its view has returned.
        if response.streaming:
            wrap: Any = _later if response.is_async else _now
            response.streaming_content = wrap(response.streaming_content, hidden)
        return response

    return middleware


async def _later(chunks: AsyncIterator[bytes], hidden: Callable[[], Hidden]) -> AsyncIterator[bytes]:
    while True:
        with hiding(hidden):
            chunk = await anext(chunks, None)
        if chunk is None:
            return
        yield chunk


def _now(chunks: Iterator[bytes], hidden: Callable[[], Hidden]) -> Iterator[bytes]:
    while True:
        with hiding(hidden):
            chunk = next(chunks, None)
        if chunk is None:
            return
        yield chunk
