"""Where people reach the pages, for commands that print links."""

from django.conf import settings

DEFAULT = "http://127.0.0.1:8000"


def remember(url: str) -> None:
    (settings.HOME / "address").write_text(url)


def site_address() -> str:
    """The public address, or else where the server of this data folder last listened."""
    file = settings.HOME / "address"
    return settings.PUBLIC_URL or (file.read_text() if file.exists() else DEFAULT)
