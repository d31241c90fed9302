"""The work that the mining pages hand to a worker."""

import logging
from typing import Any

from benchmark.core import jobs
from benchmark.families.repair.models import Chore, Mining
from benchmark.models import Suite, Task, events
from vmcontrol import owners
from vmcontrol.errors import DeskcheckError

logger = logging.getLogger(__name__)
TOPIC = "chores"


def ask(suite: Suite, subject: str, **arguments: Any) -> None:
    """Does nothing while the same is under way."""
    Chore.objects.filter(subject=subject).exclude(problem="").delete()
    _enqueue(
        Chore.objects.get_or_create(subject=subject, defaults={"suite": suite, "arguments": arguments})[0]
    )


def look_after(**_: Any) -> None:
    for chore in Chore.objects.filter(problem=""):
        if not chore.claimed_by:
            _enqueue(chore)
        elif not owners.is_alive(chore.claimed_by):
            Chore.objects.filter(pk=chore.pk).update(problem="Its worker stopped.")
            events.publish(TOPIC)


def _enqueue(chore: Chore) -> None:
    # An install takes minutes, for which imports and scores must not wait.
    jobs.enqueue("runs", work, chore.pk, timeout=4 * jobs.HOUR)


def work(pk: int) -> None:
    row = Chore.objects.filter(pk=pk)
    if not row.filter(claimed_by="").update(claimed_by=owners.this_process()):
        return
    try:
        _do(**row.get().arguments)
        row.delete()
    except DeskcheckError as error:
        row.update(problem=str(error))
    except Exception as error:
        logger.exception("Chore %s failed", pk)
        row.update(problem=f"{type(error).__name__}: {error}")
    events.publish(TOPIC)


def _do(**given: Any) -> None:
    # Every server loads this module, and few need the renderer or a model.
    from benchmark.families.repair.mining import digging, drafts, miner, writing

    if "task" in given:
        writing.write_issue(
            drafts.Draft(Task.objects.get(pk=given["task"])), given["endpoint"], given["model"]
        )
    else:
        settings = miner.Settings.model_validate(given["settings"])
        digging.try_again(Mining.objects.get(pk=given["mining"]), given["key"], settings)
