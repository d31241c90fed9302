"""Making a proven draft a task of a suite, with what has been shown of it."""

from typing import TYPE_CHECKING

from django.db import transaction

from benchmark.catalog.references import keep_render
from benchmark.catalog.vetting import vet
from benchmark.harness.ledger import change
from benchmark.models import Episode, Outcome, Run, Task, TaskVersion, Validation
from benchmark.runs.solving import run_of
from benchmark.runs.validation.trials import Bench
from benchmark.taskfile.spec import TaskError
from review.authoring.desks import BLIND
from review.authoring.documents import SUITE, is_proven, task_file
from review.authoring.models import Draft
from review.workbench.editing import create_task

if TYPE_CHECKING:
    from deskcheck.accounts.models import User


@transaction.atomic
def publish(draft: Draft, suite_name: str, key: str, researcher: "User") -> Task:
    if not (is_proven(draft) and draft.validation):
        raise TaskError("Validate the task before you publish it.")
    if suite_name.lower() == SUITE:
        raise TaskError(f"The suite {SUITE} holds only drafts. Choose another.")
    document, files = task_file(draft, key)
    vet(document)
    note = f"Written by {draft.author.username}, and published by {researcher.username}"
    task = create_task(suite_name, document, files, draft.author, note)
    assert task.current
    _copy_proof(draft.validation, task.current)
    _move_episodes(draft, task.current)
    draft.report(published=task)
    return task


def _copy_proof(proof: Validation, version: TaskVersion) -> None:
    copy = version.validations.create(status=proof.status, reason=proof.reason)
    copy.episodes.set(proof.episodes.all())
    if misses := proof.version.near_misses.order_by("pk").last():
        misses.pk, misses.version = None, version
        misses.save()
    for accepted in proof.version.task.accepted_misses.all():
        version.task.accepted_misses.get_or_create(
            key=accepted.key, defaults={"researcher": accepted.researcher}
        )


def _move_episodes(draft: Draft, version: TaskVersion) -> None:
    """Those that met this very task: the trials, and the colleagues' tries, whether they passed or not."""
    assert draft.validation
    task, trials = version.task, set(draft.validation.episodes.all())
    same = Episode.objects.finished().filter(
        task=draft.task,
        version__environment_hash=version.environment_hash,
        evaluator_hash=version.evaluator_hash,
    )
    for episode in same.select_related("run__user"):
        run: Run | None = Bench(task, "local").run(episode.run.agent) if episode in trials else None
        if episode.run.agent == BLIND and episode.run.user:
            run = run_of(episode.run.user, task.suite)
        if run:
            change(episode, {}, run=run, task=task, version=version)
            if run.agent == "reference" and episode.outcome == Outcome.PASSED:
                keep_render(episode)
