"""Judging a task's stored episodes by an edited evaluator: as a preview, then for real."""

import logging
from typing import TYPE_CHECKING, Any

from django.db import transaction

from benchmark.catalog.store import store_task
from benchmark.core import jobs
from benchmark.episodes.judge_again import CannotJudge, judge_again
from benchmark.harness.ledger import add_verdict
from benchmark.models import Episode, Task, TaskVersion, Verdict, events
from benchmark.taskfile.spec import TaskError
from review.workbench.disputes import upheld
from review.workbench.editing import trial_version
from review.workbench.models import Revision

if TYPE_CHECKING:
    from deskcheck.accounts.models import User

logger = logging.getLogger(__name__)


def preview(base: TaskVersion, author: "User", document: dict[str, Any], files: dict[str, str]) -> Revision:
    revision = Revision.objects.create(base=base, author=author, document=document, files=files)
    enqueue_waiting()
    return revision


@transaction.atomic
def commit(revision: Revision, author: "User", note: str) -> None:
    revision = Revision.objects.select_for_update().get(pk=revision.pk)
    if revision.committed:
        return
    if revision.pending:
        raise TaskError("Wait for the preview before you commit.")
    task = Task.objects.select_for_update().get(pk=revision.base.task_id)
    if task.current_id != revision.base_id:
        raise TaskError("The task has changed since this edit began, so nothing was committed.")
    version, _ = store_task(task.suite, revision.document, revision.files, author=author, note=note)
    again = {"pending": True, "claimed_by": "", "judged": 0, "error": ""}
    Revision.objects.filter(pk=revision.pk).update(committed=version, **again)
    enqueue_waiting()


def enqueue_waiting(**signal: Any) -> None:
    for revision in Revision.objects.filter(pending=True):
        if revision.is_waiting:
            jobs.enqueue("default", work, revision.pk, revision.committed_id)


def work(revision_id: int, committed: int | None = None) -> None:
    """`committed` only tells the commit's job from the preview's, or it would be dropped as a repeat."""
    if (revision := Revision.claim(revision_id)) is None:
        return
    try:
        revision.report(effects=_effects(revision), pending=False)
    except Exception as error:
        logger.exception("Judging again for revision %s crashed", revision_id)
        revision.report(error=f"Judging stopped: {type(error).__name__}: {error}", pending=False)
    events.publish(f"revision.{revision_id}")


def _effects(revision: Revision) -> list[dict[str, Any]]:
    task = revision.base.task
    version = revision.committed or trial_version(task.suite, revision.document, revision.files)
    episodes = [
        episode
        for episode in Episode.objects.finished().filter(task=task).select_related("run", "version")
        if (episode.evaluator_hash or (episode.version or revision.base).evaluator_hash)
        != version.evaluator_hash
    ]
    effects: list[dict[str, Any]] = []
    for episode in episodes:
        revision.report(judged=len(effects), total=len(episodes))
        events.publish(f"revision.{revision.pk}")
        effect = {"episode": episode.pk, "old": episode.outcome}
        try:
            verdict = judge_again(episode, version)
        except CannotJudge as why:
            effects.append(effect | {"new": "", "reason": str(why)})
            continue
        if (decision := upheld(episode)) and verdict.outcome != decision.claimed:
            why_kept = f"An upheld dispute decides it. The edited checks give: {verdict.outcome}."
            effects.append(effect | {"new": "", "reason": why_kept})
            continue
        if revision.committed:
            _add_unless_superseded(verdict, version)
        effects.append(effect | {"new": verdict.outcome, "reason": verdict.reason})
    return effects


@transaction.atomic
def _add_unless_superseded(verdict: Verdict, version: TaskVersion) -> None:
    """A slow job must not put its verdict over that of a later edit."""
    if Task.objects.filter(pk=version.task_id, current__evaluator_hash=version.evaluator_hash).exists():
        add_verdict(verdict)
