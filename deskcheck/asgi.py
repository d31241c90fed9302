import os

from django.conf import settings
from django.core.asgi import get_asgi_application

from deskcheck.turns import in_turns

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "deskcheck.settings")
is_pooled = "postgresql" in settings.DATABASES["default"]["ENGINE"]
if is_pooled:
    # Each request has a thread, and so a connection, of its own. A pool cannot cross a fork, so it starts here.
    settings.DATABASES["default"]["OPTIONS"]["pool"] = {"min_size": 2, "max_size": 30, "max_idle": 30}
    settings.DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
pages = get_asgi_application()

from channels.routing import ProtocolTypeRouter  # noqa: E402 - models load only once Django is set up

from deskcheck.sockets import sockets  # noqa: E402

application = ProtocolTypeRouter({"http": in_turns(pages) if is_pooled else pages, "websocket": sockets})
