"""The WebSocket routes. Each checks its own user; all check the page that opened them."""

from typing import Any

from channels.auth import AuthMiddlewareStack
from channels.routing import URLRouter
from django.conf import settings
from django.http.request import split_domain_port, validate_host
from django.urls import path, re_path

from benchmark.pages.desktop_socket import desktop_socket
from deskcheck.event_socket import Subscriber
from vmcontrol.stream.relay import Receive, Send


async def refuse(scope: dict[str, Any], receive: Receive, send: Send) -> None:
    await receive()
    await send({"type": "websocket.close"})


routes: list[Any] = [
    path("ws/desktop/<int:episode_id>", desktop_socket),  # type: ignore[arg-type]
    re_path(r"^ws/events/(?P<topic>[a-z_]{1,30}(?:\.[0-9]{1,18})?)$", Subscriber.as_asgi()),
    re_path("", refuse),  # type: ignore[arg-type]
]
_routed = AuthMiddlewareStack(URLRouter(routes))


async def sockets(scope: dict[str, Any], receive: Receive, send: Send) -> None:
    """Only our own pages may connect. The port counts too: another one on this host is another site."""
    headers = dict(scope["headers"])
    host, origin = (headers.get(name, b"").decode("latin-1") for name in (b"host", b"origin"))
    ours = validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
    if ours and origin in (f"http://{host}", f"https://{host}"):
        await _routed(scope, receive, send)
    else:
        await refuse(scope, receive, send)
