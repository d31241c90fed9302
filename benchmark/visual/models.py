from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models
from django.urls import reverse

from benchmark.core import blobs
from benchmark.visual.source import SUFFIXES

if TYPE_CHECKING:
    from deskcheck.accounts.models import User


class StoredComparison(models.Model):
    """One pair of inputs, scored once for everyone who asks. Make one with `store.request`."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        ERROR = "error"

    # A hash of the inputs, the options and the metrics' version
    key = models.CharField(max_length=64, unique=True)
    # Each is {"name", "blob"}, with "assets" ({path: blob}), or with "page" if the blob holds a Page
    reference = models.JSONField()
    candidate = models.JSONField()
    options = models.JSONField(default=dict)

    status = models.CharField(max_length=8, choices=Status, default=Status.WAITING, db_index=True)
    # When someone last waited on it, as a timestamp. The latest goes first.
    urgency = models.FloatField(default=0)
    claimed_by = models.CharField(max_length=40, blank=True)
    error = models.TextField(blank=True)

    summary = models.JSONField(default=dict)
    # The blobs of "report", and of the pictures "reference", "candidate" and "heat"
    results = models.JSONField(default=dict)

    @property
    def is_pending(self) -> bool:
        return self.status in (self.Status.WAITING, self.Status.RUNNING)

    @property
    def viewport(self) -> str:
        """The size of the window in which HTML is rendered. Empty if neither side is HTML."""
        suffixes = (PurePosixPath(side["name"]).suffix.lower() for side in (self.reference, self.candidate))
        if "html" not in map(SUFFIXES.get, suffixes):
            return ""
        return "{width} × {height}".format_map(self.options.get("viewport") or {"width": 1280, "height": 720})

    def key_for(self, user: "User") -> str:
        return blobs.key(user, f"visual:{self.key}")

    def url_for(self, user: "User") -> str:
        """What the comparison view shows. It works for this user alone: give it only to one who may see both inputs."""
        return f"{reverse('visual:comparison', args=[self.pk])}?key={self.key_for(user)}"


class Upload(models.Model):
    comparison = models.ForeignKey(StoredComparison, models.CASCADE, related_name="uploads")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["comparison", "user"], name="one_upload_for_each_user")
        ]

    def get_absolute_url(self) -> str:
        return reverse("visual:uploaded", args=[self.pk])
