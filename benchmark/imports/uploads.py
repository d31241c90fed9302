"""An upload's way: saved, scanned for a preview by a worker, confirmed, and imported by a worker."""

import logging
import secrets
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db.models import F
from django.utils import timezone

from benchmark.core import jobs, privacy
from benchmark.formats._mapping.mapping import Mapping, checked
from benchmark.imports.importer import Importer, open_inputs, preview
from benchmark.imports.journal import Journal
from benchmark.imports.models import Upload
from benchmark.imports.samples import samples_of
from benchmark.imports.values import storable
from benchmark.models import events
from vmcontrol import owners
from vmcontrol.errors import DeskcheckError

if TYPE_CHECKING:
    from deskcheck.accounts.models import User

MAX_GIB = 20
KEPT_FOR = timedelta(days=2)
_MAX_ATTEMPTS = 3
_PROGRESS_SECONDS = 0.5
Status = Upload.Status
logger = logging.getLogger(__name__)
# The blobs' storage, because the worker may be on another host than the web process
_storage: Any = default_storage


def receive(user: "User", files: list[UploadedFile]) -> Upload:
    names = [storable(file.name or "") for file in files]
    size = sum(file.size or 0 for file in files)
    if not files:
        raise DeskcheckError("Choose a file to import.")
    if size > MAX_GIB * 1024**3:
        raise DeskcheckError(
            f"An upload may be up to {MAX_GIB} GiB. Split it up, or ask an admin to import it on the server."
        )
    if len(set(names)) < len(names):
        raise DeskcheckError("Two of the files have the same name. Zip their folders instead.")
    title = names[0][:250] + (f" and {len(names) - 1} more" if names[1:] else "")
    upload = Upload(user=user, name=title, size=size, token=secrets.token_hex(16))
    # Runs and tasks may be named after the folders above their files, so those bear no random name.
    stem = Path(names[0]).stem.strip(". ")[:60] or "upload"
    try:
        for name, file in zip(names, files, strict=True):
            _storage.save(f"{upload.place}/upload/{stem}/{name}", file)
    except OSError as error:
        with suppress(OSError):
            _storage.remove_folder(upload.place)
        raise DeskcheckError(f"The upload could not be saved: {error.strerror or error}.") from error
    upload.save()
    _enqueue(upload)
    return upload


def confirm(upload: Upload, suite: str) -> None:
    ready = Upload.objects.filter(pk=upload.pk, status=Status.READY)
    if ready.update(status=Status.IMPORTING, suite=suite, done=0, total=0, attempts=0):
        upload.status = Status.IMPORTING
        _enqueue(upload)


def read_again(upload: Upload, mapping: Mapping) -> None:
    fields = {
        "mapping": mapping.model_dump(),
        "report": {},
        "error": "",
        "done": 0,
        "total": 0,
        "attempts": 0,
    }
    if Upload.objects.filter(pk=upload.pk, status__in=Upload.WAITING).update(
        status=Status.SCANNING, **fields
    ):
        upload.status = Status.SCANNING
        _enqueue(upload)


def discard(upload: Upload) -> None:
    if Upload.objects.filter(pk=upload.pk).exclude(status__in=Upload.BUSY).delete()[0]:
        _storage.remove_folder(upload.place)


def _enqueue(upload: Upload) -> None:
    jobs.enqueue("default", work, upload.pk, str(upload.status), timeout=24 * jobs.HOUR)


def work(pk: int, status: str) -> None:
    waiting = Upload.objects.filter(pk=pk, status=status, claimed_by="")
    if not waiting.update(claimed_by=owners.this_process(), attempts=F("attempts") + 1):
        return
    upload = Upload.objects.get(pk=pk)
    _announce(upload)
    try:
        _end(upload, **_scan_or_import(upload))
    except (DeskcheckError, OSError) as error:
        _end(upload, status=Status.FAILED, error=storable(str(error)))
    except Exception:
        logger.exception("Upload %s failed", pk)
        _end(
            upload,
            status=Status.FAILED,
            error="The import failed unexpectedly. The cause is in the server's log.",
        )


def _scan_or_import(upload: Upload) -> dict[str, Any]:
    told = 0.0

    def progress(done: int, total: int) -> None:
        nonlocal told
        if time.monotonic() - told > _PROGRESS_SECONDS:
            told = time.monotonic()
            _change(upload, done=done, total=total)

    mapping = checked(upload.mapping) if upload.mapping else None
    with (
        privacy.seen_by(upload.user),
        _storage.on_disk(upload.place) as folder,
        open_inputs(sorted(folder.glob("upload/*/*")), label="", mapping=mapping) as inputs,
    ):
        if upload.status == Status.IMPORTING:
            importer = Importer(
                inputs, upload.suite or None, journal=Journal(upload.name, upload.user.username)
            )
            try:
                tally = importer.run(progress=progress)
            finally:
                importer.journal.close(importer.tally.to_json())
                _change(upload, result=importer.journal.entry)
        else:
            tally = preview(inputs, progress)
            upload.samples = upload.samples or samples_of(inputs)
            _change(upload, samples=upload.samples)
            if tally.is_empty and upload.samples:
                return {"status": Status.UNKNOWN, "report": tally.to_json()}
    if tally.is_empty:
        return {
            "status": Status.FAILED,
            "report": tally.to_json(),
            "error": "No tasks or results were recognised.",
        }
    return {
        "status": Status.DONE if upload.status == Status.IMPORTING else Status.READY,
        "report": tally.to_json(),
    }


def _change(upload: Upload, **fields: Any) -> None:
    Upload.objects.filter(pk=upload.pk).update(**fields)
    _announce(upload)


def _announce(upload: Upload) -> None:
    events.publish(f"upload.{upload.pk}", "uploads")


def _end(upload: Upload, **fields: Any) -> None:
    if fields["status"] in Upload.WAITING:
        _change(upload, claimed_by="", **fields)
    else:
        _change(upload, claimed_by="", samples=[], **fields)
        _storage.remove_folder(upload.place)


def look_after(**_: Any) -> None:
    """Take up what a stopped worker or an emptied queue left. An import goes on from where it was."""
    for upload in Upload.objects.filter(status__in=Upload.BUSY).defer("report", "samples"):
        if upload.claimed_by and owners.is_alive(upload.claimed_by):
            continue
        if upload.claimed_by and upload.attempts >= _MAX_ATTEMPTS:
            _end(
                upload,
                status=Status.FAILED,
                error="The worker stopped each time. It may have run out of memory.",
            )
            continue
        if upload.claimed_by:
            Upload.objects.filter(pk=upload.pk, claimed_by=upload.claimed_by).update(claimed_by="")
        _enqueue(upload)
    for upload in Upload.objects.filter(status__in=Upload.WAITING, created_at__lt=timezone.now() - KEPT_FOR):
        discard(upload)
