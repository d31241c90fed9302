from typing import TYPE_CHECKING, Any

from django.apps import apps
from django.conf import settings
from django.db import models
from django.urls import reverse

from benchmark.core import blobs
from benchmark.core.privacy import Hidden, hides, is_hidden
from benchmark.taskfile.spec import TaskError, TaskSpec, resolve_spec

if TYPE_CHECKING:
    from benchmark.models.episodes import Episode


class Suite(models.Model):
    name = models.SlugField(max_length=100, unique=True)
    description = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        if is_hidden(self.name):
            raise TaskError(f"The name {self.name} is not available for a suite. Choose another.")
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("suite", args=[self.name])

    @property
    def is_private(self) -> bool:
        return self.name.lower() in apps.get_model("accounts.PrivateSuite").names()


@hides(Suite)
def _private(hidden: Hidden) -> models.Q:
    return models.Q(pk__in=hidden.suites)


class Task(models.Model):
    suite = models.ForeignKey(Suite, models.CASCADE, related_name="tasks")
    key = models.CharField(max_length=300)
    # None for a task known only from imported results
    current = models.ForeignKey("TaskVersion", models.SET_NULL, null=True, related_name="+")
    # Copied from the current version, for lists and filters
    instruction = models.TextField(blank=True)
    app = models.CharField(max_length=100, blank=True)
    tags = models.JSONField(default=list)
    # Shared by twin wordings of one task; otherwise the key
    family = models.CharField(max_length=300)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["suite", "key"], name="one_task_for_each_key")]

    def __str__(self) -> str:
        return self.key

    def get_absolute_url(self) -> str:
        return reverse("task", args=[self.pk])


class TaskVersion(models.Model):
    """Never changed once stored."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    # The task file, as it was written
    document = models.JSONField()
    # Each path that the document names, and its blob. A file that was not supplied is absent.
    files = models.JSONField(default=dict)
    content_hash = models.CharField(max_length=64)
    environment_hash = models.CharField(max_length=64)
    evaluator_hash = models.CharField(max_length=64)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    note = models.CharField(max_length=300, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "number"], name="one_version_for_each_number")]

    def spec(self, seed: int = 0) -> TaskSpec:
        return resolve_spec(self.document, seed)

    def render_seed(self, seed: int) -> int:
        """Without parameters, every seed is the same task."""
        return seed if self.document.get("parameters") else 0

    def pictures(self, spec: TaskSpec) -> dict[str, str]:
        """The blobs of those that come with the instruction, by their names."""
        return {name: self.files[name] for name in spec.images if name in self.files}


class ReferenceRender(models.Model):
    """The final frame of a passing reference episode."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="renders")
    environment_hash = models.CharField(max_length=64)
    seed = models.BigIntegerField()
    frame = models.CharField(max_length=blobs.NAME_LENGTH)
    episode = models.ForeignKey("Episode", models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["task", "environment_hash", "seed"], name="one_render_for_each_seed"
            )
        ]


class Validation(models.Model):
    class Status(models.TextChoices):
        VALID = "valid"
        INVALID = "invalid"
        UNPROVEN = "unproven"
        UNRUNNABLE = "unrunnable"

    version = models.ForeignKey(TaskVersion, models.CASCADE, related_name="validations")
    status = models.CharField(max_length=12, choices=Status)
    reason = models.TextField(blank=True)
    # Of the worked solution that it tried, if any
    solution_hash = models.CharField(max_length=64, blank=True, default="", db_default="")
    episodes: "models.ManyToManyField[Episode, Any]" = models.ManyToManyField("Episode", related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)


class NearMisses(models.Model):
    """One try of a version's checks against small changes to a passing state."""

    version = models.ForeignKey(TaskVersion, models.CASCADE, related_name="near_misses")
    # The passing state was the gold files, and not an episode's.
    from_gold = models.BooleanField(default=False)
    tried = models.PositiveIntegerField(default=0)
    # Wrong states that passed: {"key", "change", "where", "before", "after", "tighter"}, and maybe "calls" and "files"
    survived = models.JSONField(default=list)
    harmless = models.PositiveIntegerField(default=0)
    # Harmless changes that failed, with a "reason" in the place of "tighter"
    rejected = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)


class AcceptedMiss(models.Model):
    """A researcher's word that one entry of `NearMisses` is no fault. It holds for later versions too."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="accepted_misses")
    key = models.CharField(max_length=64)
    researcher = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "key"], name="one_acceptance_for_each_miss")]
