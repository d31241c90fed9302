from django.conf import settings
from django.db import models
from django.urls import reverse

from benchmark.core import blobs
from benchmark.core.privacy import Hidden, hides
from benchmark.models import Episode
from review.triage.flags import RULES


class Digest(models.Model):
    """Says how up to date an episode's flags and diagnosis are. All three can be deleted, and come back."""

    episode = models.OneToOneField(Episode, models.CASCADE, primary_key=True, related_name="digest")
    # The version of the rules that read it; 0 if the episode has changed since
    rules = models.PositiveIntegerField(default=0)
    # Counts the episode's changes, so that a reading which one overtook is dropped
    edition = models.PositiveIntegerField(default=0)
    last_verdict = models.BigIntegerField(default=0)
    # The rules crashed on it. The server's log has the cause.
    failed = models.BooleanField(default=False)


class SearchText(models.Model):
    """It is deleted whenever its episode is read for flags, and then written again.

    Its full-text index is made by the migration `0003_search_index`. On SQLite that needs triggers, which
    Django drops whenever it alters this table.
    """

    episode = models.OneToOneField(Episode, models.CASCADE, primary_key=True, related_name="search_text")
    # Folded by `search.fold`. A line each for the instruction and answer, every step, the patch and the logs.
    text = models.TextField()


class Flag(models.Model):
    episode = models.ForeignKey(Episode, models.CASCADE, related_name="flags")
    name = models.CharField(max_length=20)
    step = models.PositiveIntegerField()
    last_step = models.PositiveIntegerField()
    detail = models.CharField(max_length=300)

    class Meta:
        ordering = ["step", "pk"]
        indexes = [models.Index(fields=["name", "episode"])]

    def get_absolute_url(self) -> str:
        return reverse("episode", args=[self.episode_id], query={"step": self.step} if self.step else None)

    @property
    def title(self) -> str:
        return RULES[self.name].title if self.name in RULES else self.name


class Diagnosis(models.Model):
    """What the rules make of one episode. It is derived, like the flags."""

    episode = models.OneToOneField(Episode, models.CASCADE, primary_key=True, related_name="diagnosis")
    # Why it failed or ended in an error. Blank for a pass, and where the evidence does not tell.
    cause = models.CharField(max_length=200, blank=True, db_index=True)
    step = models.PositiveIntegerField(default=0)
    evidence = models.CharField(max_length=300, blank=True)
    # The pass from whose steps the cause was found
    compared_with = models.ForeignKey(Episode, models.SET_NULL, null=True, related_name="+")
    # A pass of the same task might tell more, but there was none.
    awaits_pass = models.BooleanField(default=False)
    # A key of `doubts.DOUBTS`, if the episode by itself gives a reason to doubt its verdict
    doubt = models.CharField(max_length=20, blank=True)
    doubt_step = models.PositiveIntegerField(default=0)
    doubt_evidence = models.CharField(max_length=300, blank=True)
    # Hashes, by which episodes of a task are compared: of what it left behind, and of how it failed
    end_state = models.CharField(max_length=16, blank=True)
    way = models.CharField(max_length=16, blank=True)
    # For finding failures like it: a few lines on how it went, and their embedding if that extra is installed
    summary = models.TextField(blank=True)
    vector = models.BinaryField(null=True)

    def get_absolute_url(self) -> str:
        return reverse("episode", args=[self.episode_id], query={"step": self.step} if self.step else None)


class ScreenGrid(models.Model):
    """A frame as `screens.Screen`, so that no picture is decoded twice."""

    blob = models.CharField(max_length=blobs.NAME_LENGTH, primary_key=True)
    width = models.PositiveIntegerField(default=0)
    height = models.PositiveIntegerField(default=0)
    # Compressed; empty if the picture could not be read
    cells = models.BinaryField(default=b"")


class SavedView(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    name = models.CharField(max_length=80)
    query = models.TextField()
    shared = models.BooleanField(default=False)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["owner", "name"], name="one_view_for_each_name")]

    def get_absolute_url(self) -> str:
        return f"{reverse('triage:home')}?{self.query}"


@hides(SavedView)
def _of_private_suites(hidden: Hidden) -> models.Q:
    return hidden.named_in("query") & ~models.Q(owner=hidden.user)
