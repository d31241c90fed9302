"""Running a task's scripted trials in the background."""

import logging
from collections.abc import Iterable
from typing import Any

from benchmark.core import jobs
from benchmark.episodes.lifecycle import wanted
from benchmark.models import Task, events
from benchmark.runs.runner import run_episode
from benchmark.runs.validation import validate
from benchmark.runs.validation.near_misses import try_near_misses
from review.workbench.models import Proof
from review.workbench.validity import REFERENCE_PASSES
from vmcontrol.cluster.hosts import Spread

logger = logging.getLogger(__name__)


def request_proofs(tasks: Iterable[Task]) -> None:
    for task in tasks:
        Proof.objects.filter(task=task, pending=False).delete()
        Proof.objects.get_or_create(task=task)
    enqueue_waiting()


def enqueue_waiting(**signal: Any) -> None:
    # One at a time, so that a whole suite neither takes every worker nor holds up a run for long.
    first = Proof.objects.filter(pending=True).order_by("pk").first()
    if first and first.is_waiting and (host := Spread().choose(*wanted(None, first.task))):
        jobs.enqueue("runs", prove, first.pk, host=host)


def prove(proof_id: int) -> None:
    if (proof := Proof.claim(proof_id)) is None:
        return
    error = ""
    try:
        validation = validate(proof.task)
        if validation.status in (validation.Status.UNRUNNABLE, validation.Status.UNPROVEN):
            error = validation.reason
        try_near_misses(proof.task, validation)
        for first in validation.episodes.filter(run__agent="reference"):
            for _ in range(REFERENCE_PASSES - 1):
                run_episode(first.run, proof.task, seed=first.seed)
    except Exception as crash:
        logger.exception("The trials of task %s crashed", proof.task_id)
        error = f"The validation stopped: {crash}"
    proof.report(pending=False, error=error)
    events.publish("episodes")
