"""Content-addressed files. A blob is named `<sha256>.<extension>`, and written before any row names it."""

import hashlib
import re
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.signing import Signer
from django.urls import reverse
from django.utils import timezone

from benchmark.locks import locked

if TYPE_CHECKING:
    from deskcheck.accounts.models import User

NAME_LENGTH = 80
NAME = re.compile(r"[0-9a-f]{64}\.[a-z0-9]{1,8}")
# The clean-up spares a blob this young, since the row that names it may still be on its way.
GRACE = timedelta(days=2)
PICTURE_TYPES = {
    "png": "image/png",
    "jpg": "image/jpeg",
    "jpeg": "image/jpeg",
    "gif": "image/gif",
    "webp": "image/webp",
}
MEDIA_TYPES = PICTURE_TYPES | {"mp4": "video/mp4"}


def put(data: bytes, extension: str) -> str:
    return _store(hashlib.sha256(data).hexdigest(), extension, ContentFile(data))


def put_file(path: Path) -> str:
    """Streams the file, so its size does not matter."""
    with path.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
        stream.seek(0)
        return _store(digest, path.suffix, File(stream))


def _store(digest: str, extension: str, content: "File[Any]") -> str:
    extension = extension.lstrip(".").lower()
    is_plain = extension.isascii() and extension.isalnum() and len(extension) < 9
    name = f"{digest}.{extension if is_plain else 'bin'}"
    try:
        age = timezone.now() - default_storage.get_modified_time(path_of(name))
    except FileNotFoundError:
        default_storage.save(path_of(name), content)
        return name
    if age > GRACE / 2:
        with locked("old-blobs"):
            default_storage.save(path_of(name), content)
    return name


def open_blob(name: str) -> "File[bytes]":
    return default_storage.open(path_of(name))


def read(name: str) -> bytes:
    with open_blob(name) as blob:
        return blob.read()


def url(user: "User", name: str) -> str:
    """An address that works for this user alone. Call it only for a blob that they may see."""
    return f"{reverse('blob', args=[name])}?key={key(user, name)}" if name else ""


def key(user: "User", name: str) -> str:
    # What they may see is signed too, so that a change of role or of groups ends every address given out before.
    signed = [str(user.pk), user.role, name, *sorted(user.hidden_suites)]
    return Signer(salt="blob").signature(":".join(signed))[:24]


def path_of(name: str) -> str:
    return f"{name[:2]}/{name}"
