from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse

from benchmark.core.privacy import Hidden, hides
from benchmark.models import Episode, Run
from vmcontrol import owners


class RunSource(models.Model):
    """A folder or file from which a run's episodes came."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="sources")
    # A hash of where it lies
    key = models.CharField(max_length=64, db_index=True)
    format = models.CharField(max_length=100)
    name = models.CharField(max_length=300)
    role = models.CharField(max_length=12)
    links = models.JSONField(default=list)
    # Whether someone chose the run's suite, or it is the format's default
    suite_named = models.BooleanField(default=False)
    # The model and agent that its files name. None if the first release imported it, which did not note them.
    maker = models.JSONField(null=True)


class EpisodePart(models.Model):
    """What one file told of an episode."""

    episode = models.ForeignKey(Episode, models.CASCADE, related_name="parts")
    part = models.CharField(max_length=12)
    edition = models.CharField(max_length=255, blank=True)
    # Hashes: of the copy that was read last, and of the patch (blank if the file does not tell)
    digest = models.CharField(max_length=64)
    patch = models.CharField(max_length=64, blank=True)
    verdict = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["episode", "part", "edition"], name="one_of_each_part")
        ]


class Import(models.Model):
    """An import that stored something."""

    name = models.CharField(max_length=300)
    by = models.CharField(max_length=200)
    # As `Tally.to_json` gives it. Empty until the import has ended.
    report = models.JSONField(default=dict)
    # The process that is at it
    claimed_by = models.CharField(max_length=40, blank=True)
    undone = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("imports:past", args=[self.pk])

    @property
    def is_running(self) -> bool:
        return bool(self.claimed_by) and owners.is_alive(self.claimed_by)


class Edit(models.Model):
    """A row that an import made or changed."""

    # In the place of a table: a run went to another suite, and `columns` holds the suites' names.
    MOVE = "move"

    made_by = models.ForeignKey(Import, models.CASCADE, related_name="edits")
    table = models.CharField(max_length=100)
    row = models.BigIntegerField()
    # {column: [before, after]}. None for a new row.
    columns = models.JSONField(null=True)


class Upload(models.Model):
    class Status(models.TextChoices):
        SCANNING = "scanning", "reading"
        READY = "ready", "to confirm"
        UNKNOWN = "unknown", "to map"
        IMPORTING = "importing", "importing"
        DONE = "done", "imported"
        FAILED = "failed", "failed"

    BUSY = (Status.SCANNING, Status.IMPORTING)
    # Its files are kept for a person's decision.
    WAITING = (Status.READY, Status.UNKNOWN)

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    name = models.CharField(max_length=300)
    size = models.BigIntegerField()
    # The name of the folder that holds its files until they are imported
    token = models.CharField(max_length=32)
    suite = models.CharField(max_length=100, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.SCANNING, db_index=True)
    # The worker that is at it, and how often one has been
    claimed_by = models.CharField(max_length=40, blank=True)
    attempts = models.PositiveIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    # The preview, and later the result, as `Tally.to_json` gives them
    report = models.JSONField(default=dict)
    # The first records of files in no known format, and the mapping by which a person has them read
    samples = models.JSONField(default=list)
    mapping = models.JSONField(default=dict)
    result = models.ForeignKey(Import, models.SET_NULL, null=True, related_name="+")
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return reverse("imports:detail", args=[self.pk])

    @property
    def is_busy(self) -> bool:
        return self.status in self.BUSY

    @property
    def can_be_mapped(self) -> bool:
        return bool(self.samples) and self.status in self.WAITING

    @property
    def place(self) -> str:
        return f"uploads/{self.token}"


def _reports_on(hidden: Hidden) -> Q:
    return Q(*(Q(report__suites__icontains=f'"{name}"') for name in hidden.names), _connector=Q.OR)


@hides(Import)
def _into_private_suites(hidden: Hidden) -> Q:
    """Until an import has ended, nothing says which suites it is of."""
    unended = Q(report={}) & ~Q(by=hidden.user.username if hidden.user else "")
    # A run may have moved to a private suite since.
    edits = Edit._base_manager.filter(table=Run._meta.label, row__in=hidden.runs)
    told = Import._base_manager.filter(_reports_on(hidden) | unended)
    return Q(pk__in=told.values("pk")) | Q(pk__in=edits.values("made_by"))


@hides(Upload)
def _for_private_suites(hidden: Hidden) -> Q:
    """Until an upload is imported, it could be meant for any suite."""
    done = Q(status=Upload.Status.DONE)
    private = _reports_on(hidden) | Q(result__in=Import._base_manager.filter(hidden.rows_of(Import)))
    return Q(
        pk__in=Upload._base_manager.filter((done & private) | (~done & ~Q(user=hidden.user))).values("pk")
    )
