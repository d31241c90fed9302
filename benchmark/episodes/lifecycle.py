"""queued -> starting -> running -> judging -> finished. From any of the first four it can be cut short."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.db import transaction
from django.utils import timezone

from benchmark.catalog.needs import lacks
from benchmark.core import blobs, jobs
from benchmark.episodes import evidence, snapshot
from benchmark.episodes.judge import judge
from benchmark.episodes.setup import blueprint_for, context_for, set_up
from benchmark.harness.ledger import add_step, add_verdict, change
from benchmark.models import Episode, Fault, Outcome, Run, Task, Verdict, events
from benchmark.taskfile.spec import TaskError
from vmcontrol import owners
from vmcontrol.actions import Action
from vmcontrol.cluster import hosts, leases, placement
from vmcontrol.errors import DeskcheckError, SandboxError
from vmcontrol.models import Lease
from vmcontrol.plumbing.waiting import wait_while
from vmcontrol.sandbox import Sandbox

logger = logging.getLogger(__name__)
Status = Episode.Status
RECORDER_SECONDS = 15


def create(run: Run, task: Task, *, driver: str, priority: int, seed: int = 0, **fields: Any) -> Episode:
    """A new episode, in line for the next `dispatch`. Raises TaskError if the task cannot run here."""
    backend, kits = wanted(run, task)
    # A runner or a command starts the sandbox itself. A person's fork is only a runner's once it has a host.
    here = not owners.in_server() or (driver == Episode.Driver.RUNNER and priority != Lease.Priority.PERSON)
    is_trial = run.kind == Run.Kind.VALIDATION
    if missing := lacks(task.current, as_draft=is_trial, backend=backend) or (
        hosts.lacks_here(backend, kits) if here else []
    ):
        raise TaskError(f"The task {task.key} cannot run here. It needs {'; '.join(missing)}.")
    assert task.current
    spec = task.current.spec(seed)
    verbose = run.settings.get("wording") == "verbose" and spec.verbose_instruction
    lease = Lease(priority=priority, backend=backend, kits=kits, host=owners.this_host() if here else "")
    with transaction.atomic():
        lease.save(force_insert=True)
        fields |= {"instruction": verbose or spec.instruction, "driver": driver, "seed": seed}
        return run.episodes.create(task=task, version=task.current, lease=lease, **fields)


def wanted(run: Run | None, task: Task) -> tuple[str, list[str]]:
    """The backend and the kits that a host must have."""
    backend = run.settings.get("backend", "local") if run else "local"
    if task.current is None:
        return backend, []
    spec = task.current.spec()
    return spec.backend or backend, spec.host_kits()


def dispatch() -> None:
    """Hand out the free desktops, and have workers start them."""
    if placement.grant_waiting():
        events.publish("queue")
    # A prepared desktop may have been claimed since it was found to be in the way.
    spare = Episode.objects.live().filter(lease__priority__gte=Lease.Priority.AHEAD)
    for episode in spare.filter(lease__in=placement.in_the_way()):
        if not episode.ahead:
            abandon(episode, "Its desktop went to a person who was waiting.")
        elif not discard_prepared(episode):
            continue
        return  # Abandoning dispatches again.
    granted = Episode.objects.filter(status=Status.QUEUED, lease__slot__isnull=False)
    for episode in granted.exclude(driver=Episode.Driver.RUNNER):
        ask_host(episode, start_job)


def ask_host(episode: Episode, job: Callable[[int], None]) -> None:
    """Have a worker beside its sandbox do the job."""
    host = Lease.objects.filter(episode=episode).values_list("host", flat=True).first()
    jobs.enqueue("desktops", job, episode.pk, host=host or "", first=not episode.ahead)


def start_job(episode_id: int) -> None:
    if episode := Episode.objects.filter(pk=episode_id).first():
        start(episode)


def start(episode: Episode, replaced_files: dict[str, str] | None = None) -> bool:
    """Start the sandbox of an episode whose lease has a slot, and set the task up. True if it is now running."""
    claim = {
        "status": Status.STARTING,
        "claimed_by": owners.this_process(),
        "progress": "Starting the desktop",
    }
    # Read apart from the claim: with a join in it, PostgreSQL would let two racing updates both win.
    lease = Lease.objects.filter(episode=episode, host=owners.this_host()).exclude(slot=None).first()
    if not (lease and change(episode, {"status": Status.QUEUED}, **claim)):
        return False
    episode.lease = lease
    with _ending_on_error(episode, "Set-up failed"):
        sandbox = leases.start(lease, blueprint_for(episode))
        set_up(episode, sandbox, replaced_files)
        # A person can watch the application finish drawing. An agent gets one look, so it must wait.
        if episode.driver == Episode.Driver.PERSON and not episode.ahead:
            running = _run(episode)
            with suppress(SandboxError):
                change(episode, {"step_count": 0}, first_frame=_frame_at_rest(sandbox))
            return running
        return _run(episode, first_frame=_frame_at_rest(sandbox))
    return False


def _run(episode: Episode, **fields: Any) -> bool:
    now = timezone.now()
    fields |= {
        "status": Status.RUNNING,
        "claimed_by": "",
        "progress": "",
        "started_at": now,
        "active_at": now,
    }
    return change(episode, {"status": Status.STARTING}, **fields)


def _frame_at_rest(sandbox: Sandbox) -> str:
    sandbox.settle(timeout=30)
    return save_frame(sandbox)


def sandbox_of(episode: Episode) -> Sandbox:
    if episode.lease is None:
        raise SandboxError("The sandbox has stopped.")
    return leases.attach(episode.lease)


def save_frame(sandbox: Sandbox) -> str:
    return blobs.put(sandbox.screenshot().png, "png")


def finish(episode: Episode, ending: str, answer: str = "") -> bool:
    """End the solver's turn. False if it was not running. A worker concludes it, unless a runner drives it."""
    fields = {"status": Status.JUDGING, "ending": ending, "answer": answer, "seconds": episode.elapsed()}
    if not change(episode, {"status": Status.RUNNING}, progress="Saving the evidence", **fields):
        return False
    if episode.driver != Episode.Driver.RUNNER:
        ask_host(episode, conclude_job)
    return True


def conclude_job(episode_id: int) -> None:
    if episode := Episode.objects.filter(pk=episode_id).first():
        conclude(episode)


def conclude(episode: Episode) -> None:
    """Save the evidence of an episode that was finished, judge it, and give its desktop back."""
    if not change(episode, {"status": Status.JUDGING, "claimed_by": ""}, claimed_by=owners.this_process()):
        return
    with _ending_on_error(episode, "Judging failed"):
        assert episode.version
        _wait_for_recorder(episode)
        sandbox = sandbox_of(episode)
        sandbox.release_input()
        sandbox.settle()
        frame = save_frame(sandbox)
        # An agent's ending is a step already.
        if episode.controller:
            ending = Action.model_validate({"kind": episode.ending, "text": episode.answer})
            actor = episode.controller.username
            add_step(episode, ending, before=frame, after=frame, actor=actor, seconds=episode.seconds)
        change(episode, {}, final_frame=frame)
        context = context_for(episode, episode.version, sandbox, judging=True)
        evidence.collect(episode, context)
        if episode.run.settings.get(snapshot.WANTED):
            snapshot.keep(episode, context)
        change(episode, {}, progress="Checking the result")
        close(episode, judge(episode, episode.version))


def _wait_for_recorder(episode: Episode) -> None:
    """The relay notices the end, stops the input, and writes the last step it was holding."""
    recording = Episode.objects.filter(pk=episode.pk).exclude(recorder="")
    wait_while(recording.exists, RECORDER_SECONDS, pause=0.03)


def close(episode: Episode, verdict: Verdict) -> None:
    """Store the episode's one verdict, unless it has already ended, and release its desktop."""
    with transaction.atomic():
        if _end(episode, Status.FINISHED):
            add_verdict(verdict)
    _release(episode)


def close_with_error(episode: Episode, fault: Fault, reason: str) -> None:
    if episode.ahead and discard_prepared(episode):
        return
    lease = Lease.objects.filter(episode=episode).first()
    if lease and (cause := leases.why_ended(lease)):
        fault, reason = Fault.ENVIRONMENT, cause
    close(episode, Verdict(episode=episode, outcome=Outcome.ERROR, error_source=fault, reason=reason))


def abandon(episode: Episode, reason: str) -> None:
    _end(episode, Status.ABANDONED, reason=reason)
    _release(episode)


def discard_prepared(episode: Episode) -> bool:
    """False, and nothing is done, if someone has claimed it meanwhile or it has ended."""
    unclaimed = {"ahead": True, "status__in": Episode.LIVE}
    if discarded := change(episode, unclaimed, status=Status.ABANDONED, finished_at=timezone.now()):
        _release(episode)
    return discarded


def _end(episode: Episode, status: str, **fields: Any) -> bool:
    fields |= {"finished_at": timezone.now(), "progress": "", "claimed_by": ""}
    return change(episode, {"status__in": Episode.LIVE}, status=status, **fields)


def _release(episode: Episode) -> None:
    if lease := Lease.objects.filter(pk=episode.lease_id or "").first():
        if leases.release(lease):
            events.publish("queue")
        else:
            ask_host(episode, release_job)
    episode.lease = None
    dispatch()


def release_job(episode_id: int) -> None:
    if episode := Episode.objects.filter(pk=episode_id).exclude(status__in=Episode.LIVE).first():
        _release(episode)


@contextmanager
def _ending_on_error(episode: Episode, what: str) -> Iterator[None]:
    """A crash of ours ends the episode as an error, never as a zero."""
    try:
        yield
    except DeskcheckError as error:
        evaluators_fault = episode.status == Status.JUDGING and not isinstance(error, SandboxError)
        close_with_error(
            episode, Fault.EVALUATOR if evaluators_fault else Fault.ENVIRONMENT, f"{what}. {error}"
        )
    except Exception as error:
        logger.exception("%s in episode %s", what, episode.pk)
        close_with_error(episode, Fault.ENVIRONMENT, f"{what}. {type(error).__name__}: {error}")
