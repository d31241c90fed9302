from collections.abc import Mapping

from django.db import models
from django.urls import reverse

from benchmark.families.repair.instance import Harness
from benchmark.models import Suite
from benchmark.taskfile.spec import digest


class Baseline(models.Model):
    """The trials of an instance's base and gold patch. A cache: each episode's evidence has its own copy."""

    key = models.CharField(max_length=64, unique=True)
    # A hash of the interpreters, the installed dependencies and the renderer
    conditions = models.CharField(max_length=64)
    trials = models.JSONField()

    @staticmethod
    def key_for(harness: Harness, files: Mapping[str, str]) -> str:
        parameters = harness.parameters(Harness)
        return digest([parameters, [files.get(name) for name in parameters["sources"]]])


class Mining(models.Model):
    """One use of `deskcheck mine`."""

    suite = models.ForeignKey(Suite, models.CASCADE, related_name="+")
    repository = models.CharField(max_length=300)
    # For each: commit, subject, and either task (its key) with its counts of tests, or stage and reason.
    # One that was run also has its seconds, its plan, and the blobs of its diff, logs and pictures.
    candidates = models.JSONField(default=list)
    # Where the clone is, and the settings of the `Miner`, so that a candidate can be tried again
    clone = models.TextField(default="")
    settings = models.JSONField(default=dict)
    # How many candidates there are in all, and what is being done to those that are under way
    total = models.PositiveIntegerField(default=0)
    progress = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    def get_absolute_url(self) -> str:
        return reverse("repair:mining", args=[self.pk])


class Chore(models.Model):
    """Work that a page has asked a worker for: to try a candidate again, or to have a model write an issue."""

    suite = models.ForeignKey(Suite, models.CASCADE, related_name="+")
    # "retry:MINING:NUMBER" or "write:TASK"
    subject = models.CharField(max_length=100, unique=True)
    arguments = models.JSONField(default=dict)
    # The process that is doing it
    claimed_by = models.CharField(max_length=200, default="")
    # Why it failed. A chore that succeeds is deleted.
    problem = models.TextField(default="")
