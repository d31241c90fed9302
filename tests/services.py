"""Real PostgreSQL, Redis, S3 and nginx servers, private to a test. Each yields the URL that Deskcheck takes."""

import fcntl
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

PASSWORD = "only-for-tests"


def free_ports(count, host="127.0.0.1"):
    with ExitStack() as held:
        return [held.enter_context(socket.create_server((host, 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def _folder(**owner):
    with tempfile.TemporaryDirectory(prefix="deskcheck-service-", ignore_cleanup_errors=True) as folder:
        if owner:
            shutil.chown(folder, owner["user"])
        yield Path(folder)


@contextmanager
def _running(command, folder, is_ready, stop=signal.SIGKILL, **options):
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, **options)
    try:
        deadline = time.monotonic() + 180
        while not is_ready():
            assert process.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()
            time.sleep(0.1)
        yield process
    finally:
        process.send_signal(stop)
        process.wait()


def _listens(host, port):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


@contextmanager
def postgresql(host="127.0.0.1"):
    programs = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=shutil.which("initdb"))
    assert programs, "PostgreSQL is not installed; ./run test installs it"
    programs = Path(programs).parent
    user = {"user": "nobody"} if os.geteuid() == 0 else {}
    [port] = free_ports(1, host)
    with _folder(**user) as folder:
        (folder / "password").write_text(PASSWORD)
        create = [programs / "initdb", "-D", "data", "-U", "deskcheck", "--pwfile=password", "-A", "password"]
        create += ["--no-sync", "-E", "UTF8", "--locale=C.UTF-8"]
        subprocess.run(create, cwd=folder, check=True, capture_output=True, **user)
        with (folder / "data/pg_hba.conf").open("a") as rules:
            rules.write("host all all all password\n")
        serve = [
            programs / "postgres",
            "-D",
            "data",
            "-h",
            host,
            "-p",
            str(port),
            "-k",
            "",
            "-F",
            "-N",
            "300",
        ]
        ask = [programs / "pg_isready", "-q", "-h", host, "-p", str(port)]
        with _running(serve, folder, lambda: subprocess.call(ask) == 0, signal.SIGQUIT, **user):
            yield f"postgresql://deskcheck:{PASSWORD}@{host}:{port}/postgres"


@contextmanager
def redis(host="127.0.0.1", port=None):
    port = port or free_ports(1, host)[0]
    command = ["redis-server", "--bind", host, "--port", str(port), "--save", "", "--requirepass", PASSWORD]
    with _folder() as folder, _running(command, folder, lambda: _listens(host, port)):
        yield f"redis://:{PASSWORD}@{host}:{port}/0"


@contextmanager
def nginx(server_block, port):
    """With a certificate of its own making, as `certificate.pem` and `key.pem`."""
    with _folder() as folder:
        request = [
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "ec",
            "-pkeyopt",
            "ec_paramgen_curve:P-256",
            "-nodes",
        ]
        request += ["-subj", "/CN=localhost", "-keyout", "key.pem", "-out", "certificate.pem"]
        subprocess.run(request, cwd=folder, check=True, capture_output=True)
        scratch = "".join(
            f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        process = "daemon off; master_process off; pid pid; events {}"
        (folder / "nginx.conf").write_text(f"{process} http {{ access_log off; {scratch} {server_block} }}")
        command = ["/usr/sbin/nginx", "-p", folder, "-e", "stderr", "-c", "nginx.conf"]
        with _running(command, folder, lambda: _listens("127.0.0.1", port)):
            yield f"https://localhost:{port}"


def _seaweedfs():
    """Debian has no small S3 server, so SeaweedFS comes from conda-forge."""
    if found := shutil.which("weed"):
        return found
    prefix = Path(sys.prefix) / "seaweedfs"
    with prefix.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "bin/weed").exists():
            conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
            if not conda:
                pytest.skip("needs SeaweedFS's `weed` on PATH, or conda to install it with")
            install = [conda, "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge"]
            subprocess.run([*install, "seaweedfs"], check=True, capture_output=True)
    return prefix / "bin/weed"


@contextmanager
def s3(host="127.0.0.1"):
    """Deskcheck makes the bucket itself."""
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names), host), strict=True))
    keys = [{"accessKey": "deskcheck", "secretKey": PASSWORD}]
    identity = {"name": "deskcheck", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
    with _folder() as folder:
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        command = [_seaweedfs(), "server", "-dir=.", f"-ip={host}", "-s3", "-s3.config=s3.json"]
        command += ["-master.peers=none", "-master.volumeSizeLimitMB=256", "-master.telemetry=false"]
        command += [
            "-s3.port.iceberg=0",
            f"-s3.localSocket={folder}/s3",
            f"-filer.localSocket={folder}/filer",
        ]
        command += [f"-{name}={port}" for name, port in ports.items()]
        with _running(command, folder, lambda: _listens(host, ports["s3.port"])):
            yield f"s3://deskcheck:{PASSWORD}@blobs/team?endpoint=http://{host}:{ports['s3.port']}"


@contextmanager
def openid_provider(callback):
    """npm's oidc-provider, with one client. Yields its issuer."""
    [port] = free_ports(1)
    command = ["node", Path(__file__).parent / "deskcheck/oidc_provider.mjs", str(port), callback]
    with _folder() as folder, _running(command, folder, lambda: _listens("127.0.0.1", port)):
        yield f"http://127.0.0.1:{port}"
