"""The only writers of a live episode's status, steps and verdicts."""

from itertools import takewhile
from typing import Any

from django.db import transaction
from django.db.models import BigIntegerField, F, FloatField
from django.db.models.functions import Coalesce
from django.dispatch import Signal
from django.utils import timezone

from benchmark.models import Episode, Step, Verdict, events
from benchmark.resources.connections.scrubbing import scrubber_of, typing_in
from benchmark.resources.connections.secrets import secrets_of
from vmcontrol.actions import Action

# Sent with `episode` once a new verdict is committed.
episode_judged = Signal()
# A secret is looked for across this many steps that type in a row.
TYPING_STEPS = 200


def announce(episode: Episode) -> None:
    events.publish(f"episode.{episode.pk}", f"run.{episode.run_id}", "episodes", run=episode.run_id)


def change(episode: Episode, where: dict[str, Any], **fields: Any) -> bool:
    """Update the row only if it matches `where`, so that of two racing processes one wins.

    `where` must name the row's own columns: PostgreSQL does not check a join again after it has waited.
    """
    # Checks read these two, so they lose nothing but the task's own secrets until they are exported.
    if fields.get("answer"):
        fields["answer"] = secrets_of(episode).seal(fields["answer"])
    if fields.get("patch"):
        fields["patch"] = secrets_of(episode).conceal(fields["patch"])
    if fields.get("reason"):
        fields["reason"] = scrubber_of(episode)(fields["reason"])
    if not Episode.objects.filter(pk=episode.pk, **where).update(**fields):
        return False
    for name, value in fields.items():
        setattr(episode, name, value)
    announce(episode)
    return True


def add_step(episode: Episode, action: Action, *, before: str, **fields: Any) -> Step:
    """Also gives the previous step this one's `before` as its `after`, where it has none."""
    fields.setdefault("seconds", episode.elapsed())
    step = _scrubbed(Step(episode=episode, action=action.to_json(), before=before, **fields))
    with transaction.atomic():
        row = Episode.objects.filter(pk=episode.pk)
        row.update(step_count=F("step_count") + 1, active_at=timezone.now())
        episode.step_count = step.number = row.values_list("step_count", flat=True).get()
        # A person may act before the desktop has come to rest.
        row.filter(step_count=1, first_frame="").update(first_frame=before)
        episode.steps.filter(number=step.number - 1, after="").update(after=before)
        step.save()
        add_usage(episode, step.tokens_in, step.tokens_out, step.cost)
    events.publish(f"episode.{episode.pk}")
    return step


def _scrubbed(step: Step) -> Step:
    scrubber, action = scrubber_of(step.episode), step.action
    if typing_in(action) and scrubber.secrets.values:
        latest = step.episode.steps.reverse()[:TYPING_STEPS].iterator(20)
        earlier = list(takewhile(lambda each: typing_in(each.action), latest))[::-1]
        for changed in scrubber.join_typing([*earlier, step]):
            if changed.pk:
                changed.save(update_fields=["action", "raw"])
    scrubber.step(step, typing_may_go_on=True)
    if action["kind"] == "message":
        # It may become the answer.
        step.action = action | {"text": secrets_of(step.episode).seal(action.get("text", ""))}
    return step


def add_usage(episode: Episode, tokens_in: int | None, tokens_out: int | None, cost: float | None) -> None:
    """Added as it is spent, so that it is on record however the episode ends."""
    usage = {"tokens_in": tokens_in, "tokens_out": tokens_out, "cost": cost}
    sums = {
        name: Coalesce(
            F(name) + used, used, output_field=FloatField() if name == "cost" else BigIntegerField()
        )
        for name, used in usage.items()
        if used is not None
    }
    if sums:
        Episode.objects.filter(pk=episode.pk).update(**sums)


def add_verdict(verdict: Verdict, *, restored: bool = False) -> None:
    """One that is `restored` from a bundle has had its consequences, which the bundle also holds."""
    episode = verdict.episode
    scrubber_of(episode).verdict(verdict)
    copied = {name: getattr(verdict, name) for name in Verdict.COPIED}
    with transaction.atomic():
        verdict.save()
        change(episode, {}, **copied)
        transaction.on_commit(lambda: episode_judged.send_robust(Episode, episode=episode, restored=restored))
