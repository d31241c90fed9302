"""A lease's sandbox: starting, reaching and stopping it, and the reaper of sandboxes that nobody holds."""

from dataclasses import replace

from django.conf import settings

from vmcontrol import owners
from vmcontrol.backends import BACKENDS, Blueprint
from vmcontrol.cluster import site_pool
from vmcontrol.cluster.hosts import backend_here
from vmcontrol.cluster.remote import RemoteSandbox, Route
from vmcontrol.containers.site_copy import socket_in
from vmcontrol.jail import egress
from vmcontrol.jail.routes import Routes
from vmcontrol.models import Host, Lease
from vmcontrol.sandbox import Sandbox


def start(lease: Lease, blueprint: Blueprint) -> Sandbox:
    """On the lease's own host."""
    background = lease.priority == Lease.Priority.BACKGROUND
    blueprint = replace(blueprint, low_priority=background, hidden=[settings.HOME])
    copies = {site: site_pool.lend(site, lease.name) for site in blueprint.sites}
    sandbox = backend_here(lease.backend).start(lease.name, blueprint)
    (settings.RUNTIME.sandboxes / lease.name / "token").write_text(lease.gateway_token)
    for site, copy in copies.items():
        site_pool.await_ready(site, copy)
    if copies:
        Routes(sandbox.control.parent).store({site.host: socket_in(copy) for site, copy in copies.items()})
    if blueprint.hosts:
        egress.start(sandbox, blueprint.hosts)
    return sandbox


def route(lease: Lease) -> Route:
    """The way to its host's gateway."""
    host = Host.objects.filter(pk=lease.host).first() or Host(name="the sandbox's host")
    socket = settings.RUNTIME.gateway_socket if lease.is_here else None
    return Route(
        host.name, lease.gateway_token, host.address, host.certificate, socket, settings.HOST_SECONDS
    )


def attach(lease: Lease) -> Sandbox:
    return backend_here(lease.backend).attach(lease.name) if lease.is_here else RemoteSandbox(route(lease))


def why_ended(lease: Lease) -> str | None:
    """Known only on its host, and only until it is released."""
    if not lease.is_here or lease.backend not in BACKENDS:
        return None
    return backend_here(lease.backend).why_ended(lease.name)


def release(lease: Lease) -> bool:
    """False if that is left to its host, so that the slot stays taken for as long as the sandbox runs."""
    if lease.is_here:
        if lease.backend in BACKENDS:
            backend_here(lease.backend).stop(lease.name)
        site_pool.take_back(lease.name)
    elif lease.slot is not None and Host.objects.filter(pk=lease.host, lost=False).exists():
        return False
    Lease.objects.filter(pk=lease.pk).delete()
    return True


def orphaned() -> list[Lease]:
    """Those whose owner has died, or whose host is lost."""
    # Listed before the hosts are: a host is there before its first lease.
    found = list(Lease.objects.all())
    present = {"", owners.this_host(), *Host.objects.filter(lost=False).values_list("pk", flat=True)}
    dead = {owner for owner in {lease.owner for lease in found} if owner and not owners.is_alive(owner)}
    return [lease for lease in found if lease.owner in dead or lease.host not in present]


def reap() -> None:
    """Stop every sandbox of this host that has no lease."""
    for backend in map(backend_here, BACKENDS.names()):
        # Listed before the leases are: whatever ran then had its lease by then.
        found = backend.names()
        for name in found - set(Lease.objects.filter(name__in=found).values_list("name", flat=True)):
            backend.stop(name)
    site_pool.reap(lambda: set(Lease.objects.values_list("name", flat=True)))


def stop_all() -> None:
    """For a worker that stops while the database is out of reach."""
    for backend in map(backend_here, BACKENDS.names()):
        for name in backend.names():
            backend.stop(name)
            site_pool.take_back(name)
