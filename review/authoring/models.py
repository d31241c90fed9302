from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse

from benchmark.core.privacy import Hidden, hides
from benchmark.models import Episode, Task, Validation
from review.workbench.models.work import Work


def _episode() -> Any:
    return models.ForeignKey(Episode, models.SET_NULL, null=True, related_name="+")


class Draft(Work):
    """A task that is being written. While it is `pending`, a worker does its `job`."""

    class Job(models.TextChoices):
        REPRODUCE = "reproduce", "Setting up a fresh desktop, to compare it with yours"
        PROPOSE = "propose", "Playing your solution again, to tell results from noise"
        PROVE = "prove", "Playing the trials and the near misses"

    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    # In the suite of drafts, where its episodes run
    task = models.OneToOneField(Task, models.CASCADE, related_name="+")
    job = models.CharField(max_length=12, choices=Job, blank=True)
    # The author's desktop, until its end has been taken in
    desk = _episode()

    # Part of a task file, and its files: a phone or a site. Empty for a plain desktop.
    base = models.JSONField(default=dict)
    base_files = models.JSONField(default=dict)
    applications = models.JSONField(default=list)
    uploads = models.JSONField(default=dict)
    arranged = _episode()
    # The start is made by repeating the steps of `arranged`, and not from its files.
    repeats_steps = models.BooleanField(default=False)
    # A desktop that was set up from the saved start, and how it differed from `arranged`
    fresh = _episode()
    differences = models.JSONField(default=list)

    instruction = models.TextField(blank=True)
    wording = models.TextField(blank=True)
    solved = _episode()

    # Each is a `benchmark.contents.Proposal`.
    proposals = models.JSONField(default=list)
    # For each proposal, whether it is ticked, and its level
    choices = models.JSONField(default=list)
    noise = models.JSONField(default=list)

    validation = models.ForeignKey(Validation, models.SET_NULL, null=True, related_name="+")
    suite_name = models.CharField(max_length=100, blank=True)
    published = models.ForeignKey(Task, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return reverse("authoring:draft", args=[self.pk])

    @property
    def topic(self) -> str:
        return f"draft.{self.pk}"


@hides(Task)
def _drafts_of_private_tasks(hidden: Hidden) -> models.Q:
    return models.Q(pk__in=Draft._base_manager.filter(published__suite__in=hidden.suites).values("task"))
