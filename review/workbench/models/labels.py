import secrets

from django.conf import settings
from django.db import models
from django.db.models.functions import Lower

from benchmark.core.privacy import Hidden, hides
from benchmark.models import Episode, Outcome, Verdict


class Done(models.TextChoices):
    """Was the task really done?"""

    YES = "yes"
    NO = "no"
    UNSURE = "unsure"


OUTCOME_OF: dict[str, str] = {Done.YES: Outcome.PASSED, Done.NO: Outcome.FAILED}


class Blame(models.TextChoices):
    AGENT = "agent"
    EVALUATOR = "evaluator"
    TASK = "task"
    ENVIRONMENT = "environment"


def new_key() -> str:
    return secrets.token_hex(4)


class FailureKind(models.Model):
    """An entry of the taxonomy. Read them through `labels.taxonomy`, which supplies the first ten."""

    name = models.CharField(max_length=40, unique=True)
    description = models.CharField(max_length=200, blank=True)
    # No longer offered. The labels that have it keep it.
    retired = models.BooleanField(default=False)
    # The same in every Deskcheck that has it, whatever it is renamed to. For the first ten, their first name.
    key = models.CharField(max_length=40, default=new_key)
    changed_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Answers(models.Model):
    done = models.CharField(max_length=6, choices=Done, blank=True)
    fault = models.CharField(max_length=12, choices=Blame, blank=True)
    kind = models.ForeignKey(FailureKind, models.PROTECT, null=True, related_name="+")
    first_wrong_step = models.PositiveIntegerField(null=True)

    class Meta:
        abstract = True


class Label(Answers):
    """One person's judgement of an episode. An edit is a new row, and the old one stops being `current`."""

    episode = models.ForeignKey(Episode, models.CASCADE, related_name="labels")
    reviewer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="labels")
    comment = models.TextField(blank=True)
    # Each is {"step", "side": "before" or "after", "box": [x, y, width, height] in pixels or None, "text"}
    notes = models.JSONField(default=list)
    # How long the page was in sight
    seconds = models.FloatField(default=0)
    # Given without sight of the agent's name or the verdict
    blind = models.BooleanField(default=False)
    # A researcher's final word, which outweighs the other labels
    adjudicates = models.BooleanField(default=False)
    current = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]


class ImportedLabel(models.Model):
    """A label that someone gave elsewhere. It waits here until its episode is imported too."""

    # A hash of whose it is and which episode it is of, as its file says
    key = models.CharField(max_length=64, unique=True)
    credit = models.CharField(max_length=70)
    annotator = models.CharField(max_length=70)
    # A blank suite or run, and no repeat, fit any.
    suite = models.TextField(blank=True)
    run = models.TextField(blank=True)
    task = models.TextField()
    repeat = models.PositiveIntegerField(null=True)
    # `done`, `fault`, the name of the `kind`, `first_wrong_step` and `comment`
    content = models.JSONField()
    label = models.ForeignKey(Label, models.SET_NULL, null=True, related_name="+")

    @property
    def username(self) -> str:
        """No account that can sign in has a space in its name, so a file cannot speak for anyone here."""
        return f"{self.annotator} ({self.credit})"


class Draft(models.Model):
    """A label that is still being written. Only its writer sees it, and it counts nowhere."""

    episode = models.ForeignKey(Episode, models.CASCADE, related_name="+")
    reviewer = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    adjudicates = models.BooleanField(default=False)
    content = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["episode", "reviewer", "adjudicates"], name="one_draft_for_each_reviewer"
            )
        ]


class Conclusion(Answers):
    """What an episode's labels come to. A field is empty where they have no majority.

    Filter with it, as in `episodes.filter(conclusion__kind__name="loop")`.
    """

    episode = models.OneToOneField(Episode, models.CASCADE, related_name="conclusion")
    adjudicated = models.BooleanField(default=False)


class Dispute(models.Model):
    """A claim that a verdict is wrong."""

    class Status(models.TextChoices):
        OPEN = "open"
        # A later verdict says what was claimed.
        FIXED = "fixed"
        # A researcher made the claim the verdict.
        UPHELD = "upheld"
        DISMISSED = "dismissed"
        # The labels that raised it have changed.
        WITHDRAWN = "withdrawn"

    episode = models.ForeignKey(Episode, models.CASCADE, related_name="disputes")
    verdict = models.ForeignKey(Verdict, models.CASCADE, related_name="+")
    claimed = models.CharField(max_length=10, choices=Outcome)
    # None where the labels raised it, by contradicting the verdict
    raised_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    reason = models.TextField(blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN, db_index=True)
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    reply = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)


@hides(ImportedLabel)
def _of_private_suites(hidden: Hidden) -> models.Q:
    private = models.Q(lower__in=hidden.names) | models.Q(label__episode__run__suite__in=hidden.suites)
    return models.Q(
        pk__in=ImportedLabel._base_manager.alias(lower=Lower("suite")).filter(private).values("pk")
    )
