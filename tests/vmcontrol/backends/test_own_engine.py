"""A desktop's own container engine, with an image that is built here, beside a host's engine that the test starts."""

import shutil
import subprocess
from dataclasses import replace

import pytest
from django.conf import settings

from tests.docker_engine import hollow_image, needs_engine, private_engine
from tests.support import wait_until
from vmcontrol.backends import BACKENDS, Blueprint
from vmcontrol.containers import archives
from vmcontrol.jail.many_users import ROOTS_RANGE
from vmcontrol.kits.install import install_kit
from vmcontrol.models import new_name

pytestmark = [pytest.mark.sweep, needs_engine, pytest.mark.timeout(900)]
IMAGE = "deskcheck-test-busybox:1"
BLUEPRINT = Blueprint(kits=["base", "docker"], engine_images=[IMAGE])
COMPOSE = f"""
services:
  back:
    image: {IMAGE}
    user: "999"
    command: busybox httpd -f -p 8000 -h /pages
    volumes: ["./pages:/pages"]
  front:
    image: {IMAGE}
    command: busybox nc -ll -p 80 -e busybox nc back 8000
    ports: ["8088:80"]
"""


@pytest.fixture(scope="module")
def hosts_engine(tmp_path_factory):
    if not shutil.which("busybox"):
        pytest.skip("needs busybox-static")
    install_kit("docker")
    root = tmp_path_factory.mktemp("image")
    (root / "usr/bin").mkdir(parents=True)
    shutil.copy(shutil.which("busybox"), root / "usr/bin")
    with private_engine() as client:
        hollow_image(client, IMAGE, contents=root)
        archives.save(IMAGE)
        client.containers.run(
            IMAGE, "busybox sleep 900", name="of-the-host", detach=True, network_mode="none"
        )
        yield client
        client.containers.get("of-the-host").remove(force=True)
    archives.archive_of(IMAGE).unlink()


@pytest.fixture(scope="module")
def desktops(hosts_engine):
    backend, names = BACKENDS["local"](settings.RUNTIME), (new_name(), new_name())
    try:
        yield [backend.start(name, BLUEPRINT) for name in names]
    finally:
        for name in names:
            backend.stop(name)


def said(sandbox, script):
    done = sandbox.run(script, shell=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_compose_runs_unchanged_and_no_other_desktop_sees_it(desktops, hosts_engine):
    first, second = desktops
    first.write_file("/home/user/shop/compose.yml", COMPOSE.encode())
    first.write_file("/home/user/shop/pages/index.html", b"Open")
    said(first, "cd shop && docker compose up --detach")
    wait_until(lambda: first.run(["curl", "-m5", "localhost:8088"]).stdout == "Open")
    assert said(first, "docker exec shop-back-1 busybox id -u") == "999"
    names = "docker ps -a --format '{{.Names}}' | sort"
    assert (said(first, names), said(second, names)) == ("shop-back-1\nshop-front-1", "")
    assert second.run(["curl", "localhost:8088"]).returncode == 7
    assert [each.name for each in hosts_engine.containers.list(all=True)] == ["of-the-host"]


def test_an_image_can_be_built(desktops):
    said(
        desktops[1],
        f"""echo -e 'FROM {IMAGE}\\nRUN ["busybox", "touch", "/made"]' | docker build -t mine -""",
    )
    assert said(desktops[1], "docker run --rm mine busybox ls /made") == "/made"
    assert "mine" not in said(desktops[0], "docker images")


def test_the_most_privileged_container_sees_only_its_desktop(desktops, hosts_engine, tmp_path):
    first, second = desktops
    (secret := tmp_path / "gold").write_text("42")
    second.write_file("/tmp/of-the-second", b"")
    first.write_file("/tmp/of-the-first", b"")
    run = f"docker run --rm --privileged --network host -v /:/outside {IMAGE} busybox"
    socket = hosts_engine.api._custom_adapter.socket_path
    paths = " ".join(
        f"/outside{path}" for path in (secret, socket, "/tmp/of-the-second", "/tmp/of-the-first")
    )
    listing = first.run(f"{run} ls {paths}", shell=True)
    assert listing.stdout.split() == ["/outside/tmp/of-the-first"], listing.stderr
    processes = said(first, f"{run} sh -c 'busybox cat /outside/proc/[0-9]*/cmdline'").replace("\0", " ")
    assert ("Xvnc" in processes, "sleep 900" in processes) == (True, False)
    assert "default" not in said(first, f"{run} ip route")
    for forbidden in ("touch /outside/opt/kits/docker/new", "cat /outside/proc/1/environ"):
        assert first.run(f"{run} {forbidden}", shell=True).returncode == 1, forbidden
    # It cannot get beside the warden, which holds the desktop to its limits.
    assert "not permitted" in first.run(f"docker run --privileged --pid host {IMAGE} busybox true").stderr


def test_its_root_is_nobody_on_the_host_and_all_of_it_ends_with_the_desktop(hosts_engine, backend, settings):
    def owners():
        listing = subprocess.check_output(["ps", "-eo", "uid:12,args"], text=True)
        return {int(line.split()[0]) for line in listing.splitlines() if line.endswith(" busybox sleep 7654")}

    settings.SANDBOX_LIMITS = replace(settings.SANDBOX_LIMITS, memory_mib=700)
    sandbox = backend.start(name := new_name(), BLUEPRINT)
    said(sandbox, f"docker run -d {IMAGE} busybox sleep 7654")
    assert owners() == {ROOTS_RANGE}
    sandbox.launch(f"docker run {IMAGE} busybox dd if=/dev/zero of=/large bs=1M count=690")
    wait_until(lambda: backend.why_ended(name))
    assert "memory" in backend.why_ended(name)
    backend.stop(name)
    wait_until(lambda: not owners())
    assert not backend.folder(name).exists()
