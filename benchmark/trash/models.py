from django.db import models

from benchmark.core.privacy import Hidden, hides


class Deletion(models.Model):
    """One thing in the trash, with all that belonged to it."""

    # Such as "run" or "import", and the id that it had
    kind = models.CharField(max_length=20)
    subject = models.BigIntegerField()
    name = models.CharField(max_length=300)
    # Such as {"episode": 40, "label": 3}
    counts = models.JSONField(default=dict)
    by = models.CharField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]


class Batch(models.Model):
    """Rows of one table, as JSON. The blobs that they name are kept, like those of any other column."""

    class Role(models.TextChoices):
        DELETED = "deleted"
        # Copies of the suites, tasks and versions that deleted rows need, in case those go later
        NEEDED = "needed"
        # References that the deletion emptied, as {"row", "column", "target"}
        LINKS = "links"

    # None for what was restored, but belongs to something else that is still in the trash
    deletion = models.ForeignKey(Deletion, models.CASCADE, null=True, related_name="batches")
    role = models.CharField(max_length=8, choices=Role)
    table = models.CharField(max_length=100)
    rows = models.JSONField()
    highest_id = models.BigIntegerField(default=0)


@hides(Deletion)
def _of_private_suites(hidden: Hidden) -> models.Q:
    """Each deletion holds its suites, or copies of them."""
    held = Batch._base_manager.filter(table="benchmark.Suite", deletion__isnull=False)
    ids = [
        deletion
        for deletion, rows in held.values_list("deletion", "rows")
        if any(row.get("name", "").lower() in hidden.names for row in rows)
    ]
    return models.Q(pk__in=ids)
