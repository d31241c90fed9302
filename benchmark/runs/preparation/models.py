from django.db import models

from benchmark.models import Suite


class Preparation(models.Model):
    """The latest preparation that an admin started from a suite's page."""

    suite = models.OneToOneField(Suite, models.CASCADE, related_name="+")
    allowed_hosts = models.JSONField(default=list)
    claimed_by = models.CharField(max_length=100, blank=True)
    done = models.PositiveIntegerField(default=0)
    steps = models.PositiveIntegerField(default=0)
    activity = models.TextField(blank=True)
    ready = models.PositiveIntegerField(default=0)
    # Each reason why tasks are not ready, with their keys
    left = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    finished_at = models.DateTimeField(null=True, db_index=True)
