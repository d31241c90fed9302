import secrets

from django.conf import settings
from django.db import models
from django.urls import reverse

from benchmark.core.privacy import Hidden, hides
from benchmark.models import Episode
from review.workbench.models import FailureKind

DONE_QUESTION = "Was the task really done?"


def new_key() -> str:
    return secrets.token_hex(16)


class Question(models.Model):
    """A yes-or-no question for one model. It is never edited, so that all its answers mean the same."""

    # The same in every Deskcheck that has it
    key = models.CharField(max_length=32, unique=True, default=new_key)
    text = models.TextField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    model = models.CharField(max_length=200)
    # Blank if a program outside asks the model, and submits its answers
    endpoint = models.CharField(max_length=200, blank=True)
    with_picture = models.BooleanField(default=False)
    # US dollars for a million tokens
    price_in = models.FloatField(null=True)
    price_out = models.FloatField(null=True)
    # What a yes says in the terms of people's labels: that the task was done, or that it failed in this way
    means_done = models.BooleanField(default=False)
    means_kind = models.ForeignKey(FailureKind, models.SET_NULL, null=True, related_name="+")
    # Triage's query string for the episodes that it is about
    selection = models.TextField(blank=True)
    # Why the asking stopped early
    problem = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.text

    def get_absolute_url(self) -> str:
        return reverse("questions:question", args=[self.pk])

    def cost(self, tokens_in: float, tokens_out: float) -> float | None:
        if self.price_in is None or self.price_out is None:
            return None
        return (tokens_in * self.price_in + tokens_out * self.price_out) / 1e6


class ModelLabel(models.Model):
    """A model's answer. It has a table of its own so that nothing can count it as a person's label."""

    class State(models.TextChoices):
        WAITING = "waiting"
        ANSWERED = "answered"
        FAILED = "failed"

    question = models.ForeignKey(Question, models.CASCADE, related_name="labels")
    episode = models.ForeignKey(Episode, models.CASCADE, related_name="model_labels")
    state = models.CharField(max_length=8, choices=State, default=State.WAITING, db_index=True)
    yes = models.BooleanField(null=True)
    # How sure the model says it is of its answer, from 0.5 to 1
    confidence = models.FloatField(null=True)
    # The numbers of the steps that it cites
    steps = models.JSONField(default=list)
    # Its reasons, or why there is no answer
    reason = models.TextField(blank=True)
    tokens_in = models.BigIntegerField(default=0)
    tokens_out = models.BigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["question", "episode"], name="one_answer_for_each_episode")
        ]

    @property
    def chance_of_yes(self) -> float:
        sure = 1.0 if self.confidence is None else self.confidence
        return sure if self.yes else 1 - sure


@hides(Question)
def _only_about_private_suites(hidden: Hidden) -> models.Q:
    private, labels = models.Q(episode__run__suite__in=hidden.suites), ModelLabel._base_manager
    about_some, about_others = (
        models.Q(models.Exists(labels.filter(which, question=models.OuterRef("pk"))))
        for which in (private, ~private)
    )
    return (about_some & ~about_others) | (hidden.named_in("selection") & ~models.Q(author=hidden.user))
