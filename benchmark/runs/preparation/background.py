"""Preparing a suite in a worker, for its page."""

import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from benchmark.core import jobs
from benchmark.family import Supplies
from benchmark.models import Suite, events
from benchmark.runs.preparation.models import Preparation
from benchmark.runs.preparation.plan import plan_for
from benchmark.runs.preparation.preparing import carry_out
from vmcontrol import owners
from vmcontrol.errors import DeskcheckError

logger = logging.getLogger(__name__)
MAX_SECONDS = 24 * jobs.HOUR
REPORT_SECONDS = 1
ACTIVITIES = {
    "kit": "Installing kits",
    "image": "Getting images",
    "download": "Fetching downloads",
    "task": "Checking the tasks",
}


def unfinished() -> QuerySet[Preparation]:
    return Preparation.objects.filter(finished_at=None)


@transaction.atomic
def begin(suite: Suite, allowed_hosts: Sequence[str]) -> None:
    """Does nothing while one is under way."""
    Preparation.objects.filter(suite=suite).exclude(finished_at=None).delete()
    preparation, _ = Preparation.objects.get_or_create(suite=suite, defaults={"allowed_hosts": allowed_hosts})
    _enqueue(preparation)


def stop(suite: Suite) -> None:
    """The worker notices once the step in hand has ended."""
    _end(unfinished().filter(suite=suite), error="It was stopped. Whatever it had fetched is kept.")


def look_after(**_: Any) -> None:
    for preparation in unfinished():
        if not preparation.claimed_by:
            _enqueue(preparation)
        elif not owners.is_alive(preparation.claimed_by):
            _end(
                unfinished().filter(pk=preparation.pk),
                error="Its worker stopped. Whatever it had fetched is kept.",
            )


def _enqueue(preparation: Preparation) -> None:
    # It can take hours, for which imports and scores must not wait.
    jobs.enqueue("runs", work, preparation.pk, timeout=MAX_SECONDS)


def work(pk: int) -> None:
    row = unfinished().filter(pk=pk)
    if not row.filter(claimed_by="").update(claimed_by=owners.this_process()):
        return
    try:
        _prepare(row)
    except DeskcheckError as error:
        _end(row, error=str(error))
    except Exception as error:
        logger.exception("Preparation %s failed", pk)
        _end(row, error=f"{type(error).__name__}: {error}")


def _prepare(row: QuerySet[Preparation]) -> None:
    preparation = row.get()
    plan = plan_for(list(preparation.suite.tasks.select_related("current")))
    supplies = Supplies(lambda words: _report(row, activity=words), preparation.allowed_hosts)
    _report(row, steps=plan.steps)
    left, reported_at = defaultdict(list), 0.0
    for number, step in enumerate(carry_out(plan, supplies, jobs=1), 1):
        if step.kind == "task" and step.problem:
            left[step.problem].append(step.name)
        if time.monotonic() - reported_at > REPORT_SECONDS:
            reported_at = time.monotonic()
            if not _report(row, done=number, activity=ACTIVITIES[step.kind]):
                return
    _end(row, left=left, ready=len(plan.tasks) - sum(map(len, left.values())))


def _report(row: QuerySet[Preparation], **fields: Any) -> bool:
    """False once it has been stopped."""
    is_wanted = bool(row.update(**fields))
    events.publish("preparation")
    return is_wanted


def _end(row: QuerySet[Preparation], **fields: Any) -> None:
    _report(row, finished_at=timezone.now(), **fields)
