from django.conf import settings
from django.db import models
from django.urls import reverse

from benchmark.core.privacy import Hidden, hides
from benchmark.models import Episode, Task
from review.workbench.models.labels import Done, Label


class Campaign(models.Model):
    class Kind(models.TextChoices):
        REVIEW = "review", "Review episodes"
        SOLVE = "solve", "Solve tasks"

    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=6, choices=Kind)
    guidelines = models.TextField(blank=True)
    lead = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    # In a campaign that is open to all, those who have taken an item
    members = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="campaigns")
    open_to_all = models.BooleanField(default=True)
    people_per_item = models.PositiveSmallIntegerField(default=2)
    lease_minutes = models.PositiveIntegerField(default=30)
    blind = models.BooleanField(default=True)
    # Only a blind campaign hides it, as an agent's style and its claims of success sway a vote.
    shows_reasoning = models.BooleanField(default=False)
    # Its episodes were drawn at random, so its answers may correct a score. Hand-picked ones may not.
    random_sample = models.BooleanField(default=False)
    closed = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    # When its settings last changed. Of two copies in different Deskchecks, the later one holds.
    changed_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("workbench:campaign", args=[self.pk])


class Item(models.Model):
    class State(models.TextChoices):
        OPEN = "open"
        AGREED = "agreed"
        # The votes differ, or are unsure.
        SPLIT = "split"
        ADJUDICATED = "adjudicated"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="items")
    task = models.ForeignKey(Task, models.CASCADE, related_name="+")
    # None for a task to solve
    episode = models.ForeignKey(Episode, models.CASCADE, null=True, related_name="review_items")
    state = models.CharField(max_length=12, choices=State, default=State.OPEN)
    # Empty until all votes agree on it or it is adjudicated
    answer = models.CharField(max_length=6, choices=Done, blank=True)

    class Meta:
        ordering = ["pk"]

    @property
    def votes(self) -> list["Assignment"]:
        return [each for each in self.assignments.all() if each.vote]

    @property
    def disagreement(self) -> str:
        """What keeps its votes from agreeing, if anything does."""
        votes = self.votes
        if len({each.vote for each in votes} - {Done.UNSURE}) > 1:
            return "whether it was done"
        if any(each.vote == Done.UNSURE for each in votes):
            return "an unsure vote"
        labels = [each.label for each in votes if each.label]
        questions = {"whose fault it is": "fault", "the kind of failure": "kind_id"}
        return " and ".join(
            question
            for question, name in questions.items()
            if len({answer for label in labels if (answer := getattr(label, name))}) > 1
        )


class Assignment(models.Model):
    """A person's lease on an item, and then their vote."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="assignments")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="assignments")
    expires_at = models.DateTimeField()
    skipped = models.BooleanField(default=False)
    # Empty until the vote is in. For a task, whether their episode passed.
    vote = models.CharField(max_length=6, choices=Done, blank=True)
    # The label as it was cast. Later edits, made with the verdict in sight, do not change a vote.
    label = models.ForeignKey(Label, models.SET_NULL, null=True, related_name="+")
    solution = models.ForeignKey(Episode, models.SET_NULL, null=True, related_name="+")
    seconds = models.FloatField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["item", "user"], name="one_assignment_for_each_person")
        ]


@hides(Campaign)
def _with_private_items(hidden: Hidden) -> models.Q:
    """One such item is enough, since the campaign's name and guidelines may speak of it."""
    return models.Q(pk__in=Item._base_manager.filter(task__suite__in=hidden.suites).values("campaign"))
