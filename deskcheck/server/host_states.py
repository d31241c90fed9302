"""Each host's state, for the operations page and the metrics."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from django.conf import settings

from deskcheck.server.network import answers
from vmcontrol.cluster import hosts
from vmcontrol.models import Host, Lease

# Each state, and the state of an episode whose colour and shape it borrows
STATES = {
    "ready": "passed",
    "draining": "queued",
    "drained": "abandoned",
    "paused": "error",
    "unreachable": "failed",
    "silent": "error",
    "lost": "failed",
    "stopped": "abandoned",
    "command": "running",
}


@dataclass(frozen=True)
class HostRow:
    host: Host
    taken: int
    state: str
    note: str

    @property
    def look(self) -> str:
        return STATES[self.state]

    @property
    def free(self) -> int:
        return max(self.host.places - self.taken, 0) if self.state == "ready" else 0

    @property
    def offers(self) -> list[tuple[str, list[str]]]:
        """Each backend that works, with its kits."""
        return [
            (name, sorted(kit for kit, problem in offer["kits"].items() if not problem))
            for name, offer in sorted(self.host.backends.items())
            if not offer["problem"]
        ]


def host_rows() -> list[HostRow]:
    taken = Counter(Lease.objects.exclude(slot=None).values_list("host", flat=True))
    answering = set(hosts.answering().values_list("pk", flat=True))
    found = [host for host in Host.objects.all() if host.places or taken[host.pk]]
    for host in found:
        if host.is_here and host.worker:
            # A full disk may be what keeps it from writing that down.
            host.trouble = hosts.trouble_here()
    dialled = [host.address for host in found if host.worker and host.address and host.pk in answering]
    with ThreadPoolExecutor(32) as pool:
        deaf = {address for address, ok in zip(dialled, pool.map(answers, dialled), strict=True) if not ok}
    rows = []
    for host in found:
        state, note = _state(host, taken[host.pk], answering=host.pk in answering, deaf=host.address in deaf)
        rows.append(HostRow(host, taken[host.pk], state, note))
    # Each new container is a new host, so those that have stopped soon outnumber the rest.
    return sorted(rows, key=lambda row: row.state == "stopped")


def _state(host: Host, taken: int, *, answering: bool, deaf: bool) -> tuple[str, str]:
    if not host.worker:
        return ("command", "No worker runs here.") if taken else ("stopped", "")
    if host.lost:
        return "lost", "Its episodes were ended. It rejoins by itself."
    if host.trouble:
        return "paused", host.trouble
    if not answering:
        return "silent", f"It is given up after {settings.HOST_SECONDS} s of silence."
    if deaf:
        return (
            "unreachable",
            "This web host cannot reach its gateway. Check the worker's address and the firewall.",
        )
    if host.draining:
        return ("draining", "") if taken else ("drained", "It is safe to stop.")
    return "ready", ""
