"""Putting right whatever a crash, a lost host, an emptied queue or an absent person left behind."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from benchmark.episodes import lifecycle
from benchmark.models import Episode, Fault
from vmcontrol import owners
from vmcontrol.cluster import leases, placement
from vmcontrol.models import Host, Lease

Status = Episode.Status
# How long a prepared desktop waits for an agent that has no episode under way
BETWEEN_EPISODES = timedelta(seconds=20)


def sweep() -> None:
    """Each host looks after its own episodes, and every one after those of lost hosts."""
    for lease in leases.orphaned():
        interrupt(lease)
    for lease, reason in placement.hopeless():
        interrupt(lease, reason)
    ours = ("", owners.this_host())
    for episode in (
        Episode.objects.live().filter(Q(lease=None) | Q(lease__host__in=ours)).select_related("lease")
    ):
        _look_after(episode)
    for lease in Lease.objects.filter(host__in=ours).exclude(episode__status__in=Episode.LIVE):
        leases.release(lease)
    Episode.objects.filter(ahead=True).exclude(status__in=Episode.LIVE).delete()
    lifecycle.dispatch()


def interrupt(lease: Lease, reason: str = "") -> None:
    """End what runs under a lease that cannot go on, by default because its owner or its host has stopped."""
    if not reason:
        lost = None if lease.is_here else Host.objects.filter(pk=lease.host, lost=True).first()
        reason = f"The host {lost} was lost" if lost else "Deskcheck was stopped"
        reason += " during this episode."
    episode = Episode.objects.filter(lease=lease).first()
    if episode is None:
        leases.release(lease)
    elif lease.priority == Lease.Priority.AGENT:
        lifecycle.close_with_error(episode, Fault.ENVIRONMENT, reason)
    else:
        lifecycle.abandon(episode, reason)


def _look_after(episode: Episode) -> None:
    lease = episode.lease
    idle = timezone.now() - episode.active_at > timedelta(seconds=settings.IDLE_SECONDS)
    by_workers = episode.driver != Episode.Driver.RUNNER
    if episode.claimed_by and not owners.is_alive(episode.claimed_by):
        lifecycle.close_with_error(episode, Fault.ENVIRONMENT, "The worker stopped during this episode.")
    elif episode.status == Status.JUDGING and not episode.claimed_by and by_workers:
        lifecycle.ask_host(episode, lifecycle.conclude_job)
    elif episode.status == Status.RUNNING and lease and leases.attach(lease).is_gone():
        lifecycle.close_with_error(episode, Fault.ENVIRONMENT, "The sandbox stopped during this episode.")
    elif episode.ahead:
        if (episode.status == Status.RUNNING and idle) or _its_agent_has_left(episode):
            lifecycle.discard_prepared(episode)
    elif episode.status == Status.RUNNING and idle and by_workers:
        lifecycle.abandon(episode, "The desktop was left idle, and was reclaimed.")


def _its_agent_has_left(prepared: Episode) -> bool:
    if prepared.driver != Episode.Driver.API:
        return False
    lately = Q(status__in=Episode.LIVE) | Q(finished_at__gt=timezone.now() - BETWEEN_EPISODES)
    return not Episode.objects.listed().filter(lately, run=prepared.run_id).exists()
