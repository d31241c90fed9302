"""The two halves of a server. `deskcheck web` is one, `deskcheck worker` the other, and `serve` is both."""

import os
import shutil
import socket
from contextlib import suppress
from functools import partial
from http.client import HTTPConnection, HTTPException
from importlib import import_module

import click
from django.conf import settings
from django.db import Error
from django.template import engines
from django.urls import reverse

from benchmark.episodes import any_host, housekeeping
from deskcheck import static_files
from deskcheck.accounts.models import SignInLink, first_admin
from deskcheck.server import address, health, keeper, parts
from deskcheck.server.network import Gateway, answers, url_of
from deskcheck.server.reserve import Reserve
from deskcheck.server.supervisor import Supervisor
from vmcontrol import owners
from vmcontrol.cluster import leases, site_pool
from vmcontrol.cluster.certificates import make_certificate
from vmcontrol.errors import DeskcheckError
from vmcontrol.models import Host, Lease
from vmcontrol.plumbing.environment import environment
from vmcontrol.plumbing.files import process_lock
from vmcontrol.sandbox import is_listening


class Web:
    def __init__(self, listener: socket.socket, processes: int = 1) -> None:
        self.listener, self.processes = listener, processes

    def start(self, supervisor: Supervisor) -> None:
        address.remember(url_of(self.listener))
        for _ in range(self.processes):
            supervisor.spawn(partial(parts.run_web, self.listener))

    def is_up(self) -> bool:
        web = HTTPConnection(url_of(self.listener).removeprefix("http://"), timeout=5)
        try:
            web.request("GET", "/healthz", headers={"Host": "localhost"})
            return web.getresponse().status == 200
        except (OSError, HTTPException):
            return False
        finally:
            web.close()

    def banner(self) -> list[str]:
        url = url_of(self.listener)
        data = "" if owners.is_shared() else f" with its data in {settings.HOME}"
        lines = [f"Deskcheck is running at {url}/{data}"]
        if admin := first_admin():
            link = SignInLink.path_for(admin)
            lines.append(
                f"Sign in as {admin} with this one-time link:\n\n  {settings.PUBLIC_URL or url}{link}\n"
            )
        return lines


def _import_pages() -> None:
    """Before the fork, so that the processes share the memory and no first request waits for it."""
    import_module(settings.ROOT_URLCONF)
    for part in ("protocols.http", "protocols.websockets"):
        import_module(f"uvicorn.{part}.auto")
    static_files.version()
    for module in (*(path.rpartition(".")[0] for path in settings.MIDDLEWARE), "deskcheck.sockets"):
        import_module(module)
    # Each loads its modules, or builds its tables, when it is first used.
    engines.all()
    reverse("home")


class Worker:
    """With no `gateway`, only this machine's pages reach its desktops."""

    def __init__(self, gateway: Gateway | None = None) -> None:
        self.gateway = gateway
        self.announced = {"address": gateway.address if gateway else "", "certificate": ""}

    def claim_host(self) -> None:
        self.lock = process_lock(settings.HOME / f"serve-{owners.this_host()}.lock")
        if self.lock is None:
            raise DeskcheckError(f"Deskcheck is already serving {settings.HOME}.")
        twin = Host.objects.filter(pk=owners.this_host(), lost=False).exclude(worker="").first()
        if twin and twin.address not in ("", self.announced["address"]) and answers(twin.address):
            raise DeskcheckError(
                f"A worker at {twin.address} is also named {twin.name}. Set DESKCHECK_HOST_NAME to another name."
            )
        if self.gateway and self.gateway.tls:
            self.announced["certificate"] = make_certificate(settings.RUNTIME.gateway_key)

    def start(self, supervisor: Supervisor) -> None:
        # What an earlier worker left here
        for lease in leases.orphaned():
            housekeeping.interrupt(lease)
        leases.reap()
        supervisor.spawn(partial(parts.run_gateway, self.gateway))
        if self.gateway:
            settings.RUNTIME.steps_socket.unlink(missing_ok=True)
            supervisor.spawn(any_host.serve_other_hosts)
        ours = settings.RUNTIME.steps_socket if self.gateway else settings.RUNTIME.gateway_socket
        supervisor.wait_for("The gateway", lambda: is_listening(ours))
        keeper.announce(self.announced)
        for queue, count in settings.WORKERS.items():
            start = partial(supervisor.spawn, partial(parts.run_job_worker, queue))
            start()
            supervisor.reserves.append(Reserve(parts.duty_file(queue), count - 1, start))

    def banner(self) -> list[str]:
        if not self.gateway:
            return []
        reached = f"{self.gateway.address}, {'with' if self.gateway.tls else 'without'} TLS"
        return [
            f"The worker {owners.host_name()} has {settings.MAX_SANDBOXES} places. Its gateway is {reached}."
        ]

    def stop(self) -> None:
        settings.RUNTIME.gateway_socket.unlink(missing_ok=True)
        try:
            Host.objects.filter(pk=owners.this_host()).update(worker="")
            # Or else each desktop that is given back would go to the next in line.
            settings.MAX_SANDBOXES = 0
            for lease in [*Lease.objects.filter(owner=owners.this_process()), *leases.orphaned()]:
                housekeeping.interrupt(lease)
            leases.reap()
        except Error:
            # Others will end the episodes, but nobody else can end the sandboxes.
            leases.stop_all()
            raise
        finally:
            site_pool.discard_unused()


def run(*, web: Web | None = None, worker: Worker | None = None, demo: bool = False) -> None:
    """Until Ctrl-C."""
    # Blank first, so that naming this process starts no heartbeat of a command's.
    os.environ[owners.SERVER] = ""
    if worker:
        os.environ[owners.SERVER] = owners.this_process()
        worker.claim_host()
    supervisor = Supervisor()
    # The worker first, so that what it loads is shared with the web processes too.
    halves: list[Web | Worker] = [half for half in (worker, web) if half]
    try:
        with suppress(KeyboardInterrupt):
            _reach_redis(supervisor)
            if web:
                _import_pages()
            for half in halves:
                half.start(supervisor)
            supervisor.spawn(partial(keeper.keep, worker.announced if worker else None, demo=demo))
            if web:
                supervisor.wait_for("The web server", web.is_up)
            for half in reversed(halves):
                for line in half.banner():
                    click.echo(line)
            click.echo("Press Ctrl-C to stop.")
            supervisor.watch()
    finally:
        supervisor.stop()
        if not settings.SHARED_REDIS:
            settings.RUNTIME.redis_socket.unlink(missing_ok=True)
        if worker:
            worker.stop()


def _reach_redis(supervisor: Supervisor) -> None:
    if settings.SHARED_REDIS:
        if problem := health.redis_problem():
            raise DeskcheckError(f"Cannot use the Redis of REDIS_URL: {problem}")
    elif shutil.which("redis-server"):
        supervisor.spawn(parts.run_redis)
        supervisor.wait_for("Redis", lambda: is_listening(settings.RUNTIME.redis_socket))
    else:
        raise DeskcheckError("Redis is not installed. Fix: sudo apt-get install redis-server")


def require_shared_services(command: str) -> None:
    given = {
        "DATABASE_URL": owners.is_shared(),
        "REDIS_URL": settings.SHARED_REDIS,
        "DESKCHECK_SECRET_KEY": bool(environment().secret_key),
    }
    if missing := [name for name, is_set in given.items() if not is_set]:
        raise DeskcheckError(
            f"`deskcheck {command}` needs {' and '.join(missing)}. On one machine, use `deskcheck serve`."
        )
    if not environment().s3_url:
        folder = settings.HOME / "blobs"
        click.echo(f"deskcheck: DESKCHECK_S3_URL is not set, so every host must share {folder}.", err=True)
