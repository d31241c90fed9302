"""Scripts and styles at addresses that change when they do, so that a browser need never ask for one twice."""

import hashlib
import re
from functools import cache
from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest, HttpResponseBase
from servestatic.middleware import ServeStaticMiddleware

# In the folder's name and not the file's, so that the scripts which a script imports have it too.
VERSIONED = re.compile(r"/static/v-([0-9a-f]{12})(/.+)")
FOR_GOOD = "public, max-age=31536000, immutable"


@cache
def version() -> str:
    """Of the contents, so that all web processes of one release agree."""
    files = {storage.path(name) for finder in finders.get_finders() for name, storage in finder.list([])}
    digests = sorted(hashlib.sha256(Path(file).read_bytes()).digest() for file in files)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:12]


class VersionedStorage(StaticFilesStorage):
    def url(self, name: str | None) -> str:
        return super().url(name if settings.DEBUG else f"v-{version()}/{name}")


class VersionedFiles(ServeStaticMiddleware):
    """A page from before an upgrade still gets its files, though not to keep."""

    async def __call__(self, request: HttpRequest) -> HttpResponseBase:
        asked = VERSIONED.fullmatch(request.path_info)
        if asked:
            request.path_info = f"/static{asked[2]}"
        response = await super().__call__(request)
        if asked and asked[1] == version() and response.status_code in (200, 304):
            response["Cache-Control"] = FOR_GOOD
        return response
