from django.db import models

from benchmark.models import Suite
from benchmark.resources.connections import vault


class Setting(models.Model):
    """A task only names what it needs. Nothing reaches it until someone has set it for the suite."""

    class Kind(models.TextChoices):
        # Its value is an address, whose host the task may then reach.
        SITE = "site"
        SECRET = "secret"
        # Its name is a host that tasks may reach; it has no value.
        HOST = "host"
        # Its name is a site's, and its value the image that episodes get copies of.
        IMAGE = "image"

    suite = models.ForeignKey(Suite, models.CASCADE, related_name="settings")
    kind = models.CharField(max_length=6, choices=Kind)
    name = models.CharField(max_length=260)
    stored = models.TextField(blank=True)
    changed_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["kind", "name"]
        constraints = [
            models.UniqueConstraint(fields=["suite", "kind", "name"], name="one_setting_for_each_name")
        ]

    @property
    def value(self) -> str | None:
        """None for a secret that was stored under another secret key."""
        return vault.decrypt(self.stored) if self.kind == self.Kind.SECRET else self.stored
