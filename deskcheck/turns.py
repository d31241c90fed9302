"""Pages take turns, since each holds a database connection while it is made, and one hint can wake hundreds."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

Application = Callable[[Any, Any, Any], Awaitable[None]]

# Python runs one thread at a time, so more would finish no sooner.
AT_ONCE = 4
# A page that waits for something, such as a silent host, must not hold up the others for longer.
TURN_SECONDS = 3
# Agents wait inside their calls, and the others need no connection or must never queue.
EXEMPT = ("/api/", "/static/", "/healthz", "/metrics")
# A wall of desktops on a silent host would take every turn.
WAITS_FOR_A_HOST = "/thumbnail/"


def in_turns(application: Application) -> Application:
    turns = asyncio.Semaphore(AT_ONCE)

    async def taking_turns(scope: Any, receive: Any, send: Any) -> None:
        path = scope["path"]
        if scope["method"] != "GET" or path.startswith(EXEMPT) or path.endswith(WAITS_FOR_A_HOST):
            await application(scope, receive, send)
            return
        async with turns:
            answer = asyncio.ensure_future(application(scope, receive, send))
            await asyncio.wait([answer], timeout=TURN_SECONDS)
        await answer

    return taking_turns
