"""The processes of a server. Each function runs in a forked child, and never returns."""

import asyncio
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NoReturn

import django_rq
import uvicorn
from django.conf import settings
from django.db import close_old_connections, connections
from rq import Queue, SimpleWorker
from rq.job import Job
from rq.serializers import JSONSerializer

from benchmark.core import jobs
from deskcheck.server.network import Gateway
from deskcheck.server.reserve import Duty
from vmcontrol import owners
from vmcontrol.models import Lease
from vmcontrol.stream import gateway


def run_redis() -> None:
    private = ["--port", "0", "--unixsocket", str(settings.RUNTIME.redis_socket), "--unixsocketperm", "600"]
    _become(["redis-server", *private, "--save", ""])


def run_gateway(public: Gateway | None) -> None:
    if public:
        os.dup2(public.listener.fileno(), 0)
        _become(gateway.command(settings.RUNTIME, on_network=True, tls=public.tls))
    settings.RUNTIME.gateway_socket.unlink(missing_ok=True)
    _become(gateway.command(settings.RUNTIME))


def _become(command: list[str]) -> NoReturn:
    # Both are talkative, and websockify would log each secret token.
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)
    os.dup2(silence, 2)
    os.execvp(command[0], command)


class WebServer(uvicorn.Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        # The default is a handful of threads, which one silent host's desktops would take from everyone's.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(256))
        await super().startup(sockets)


def run_web(listener: socket.socket) -> None:
    config = uvicorn.Config(
        settings.ASGI_APPLICATION.replace(".application", ":application"),
        lifespan="off",
        log_config=None,
        access_log=False,
        # VNC data is compressed already.
        ws_per_message_deflate=False,
        ws_max_size=1024 * 1024,
        timeout_graceful_shutdown=2,
    )
    WebServer(config).run([listener])


class JobWorker(SimpleWorker):
    """Does not fork for each job, so a browser or a model that a job loaded stays warm."""

    duty: Duty

    def execute_job(self, job: Job, queue: Queue) -> None:
        close_old_connections()
        with self.duty.busy():
            super().execute_job(job, queue)
        if Lease.objects.filter(owner=owners.this_process()).exists():
            # The job could not end its episode. Others will, once this process is gone.
            self._stop_requested = True
        # Most workers wait most of the time, and need no connection for that.
        connections.close_all()

    def handle_job_failure(self, *arguments: Any, **options: Any) -> None:
        """A job that failed may have left a row claimed. A claim ends with its process, so this one ends."""
        self._stop_requested = True
        super().handle_job_failure(*arguments, **options)


def duty_file(queue_name: str) -> Path:
    return settings.RUNTIME.private / f"{queue_name}-{owners.this_host()}.lock"


def run_job_worker(queue_name: str) -> None:
    duty = Duty(duty_file(queue_name))
    redis = django_rq.get_connection(queue_name)
    queues = [jobs.queue_of(queue_name, host, redis) for host in (owners.this_host(), "")]
    # RQ's own wait for a job is 7 minutes, and a connection that died silently would go unnoticed that long.
    worker = JobWorker(queues, connection=redis, serializer=JSONSerializer, worker_ttl=45)
    worker.duty = duty
    worker.work(logging_level="WARNING")
