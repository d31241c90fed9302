"""Preparing a suite, by the command and from its page."""

import os

import pytest

from benchmark.core import jobs
from benchmark.episodes import lifecycle
from benchmark.models import Episode
from benchmark.runs.preparation import background
from benchmark.runs.preparation.models import Preparation
from benchmark.taskfile.spec import TaskError
from deskcheck.commands import prepare
from tests.benchmark.families.repair.support import command_json
from tests.support import make_run, make_task
from vmcontrol.kits import KITS, catalog, system
from vmcontrol.kits.catalog import Kit

pytestmark = pytest.mark.django_db
PAGE = "/suites/suite/prepare/"


@pytest.fixture
def site(serve, tmp_path, monkeypatch):
    """Serves the files of four tasks. The only kit that is missing comes from a stand-in for apt-get."""
    server = serve(sheet=b"a,b\n")
    apt_get = tmp_path / "apt-get"
    apt_get.write_text(f'#!/bin/sh\ncase "$*" in *install*paint-package*) cp "$0" {tmp_path}/paint;; esac\n')
    apt_get.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr(catalog, "SYSTEM_PATH", f"{catalog.SYSTEM_PATH}:{tmp_path}")
    monkeypatch.setattr(system, "can_install", lambda: True)
    monkeypatch.setitem(KITS, "paint", Kit("A paint program", {"paint": "paint-package"}, megabytes=70))
    for name in ("sheet", "gone"):
        files = [{"url": f"{server.url}/{name}", "path": "/home/user/a.csv"}]
        make_task(name, config=[{"type": "download", "parameters": {"files": files}}])
    make_task("paint", kits=["paint"])
    make_task("mail", needs=["a mailbox"])
    return server


def reasons(*options):
    return {task["id"]: task["reason"] for task in command_json(prepare, "suite", *options)["tasks"]}


def test_it_gets_what_can_be_had_and_says_why_the_rest_is_left(site):
    said = reasons("--allow-host", site.host)
    assert (said["sheet"], said["paint"], said["mail"]) == ("", "", "It needs a mailbox.")
    assert said["gone"].endswith(f"{site.url}/gone could not be fetched. 127.0.0.1 answered 404 Not Found.")
    assert reasons("--allow-host", site.host) == said
    assert site.asked.count("/sheet") == 1


def test_a_task_that_is_left_never_starts(site, monkeypatch):
    monkeypatch.setattr(system, "can_install", lambda: False)
    assert "root must install: paint-package" in reasons("--task", "paint")["paint"]
    task = make_task("paint", kits=["paint"])
    with pytest.raises(TaskError, match="cannot run here"):
        lifecycle.create(make_run(task.suite), task, driver="runner", priority=0)
    assert not Episode.objects.exists()


def test_an_admin_prepares_from_the_page(site, users, client_for):
    assert client_for(users.researcher).post(PAGE).status_code == 403
    admin = client_for(users.admin)
    assert PAGE in admin.get("/suites/suite/").text
    assert "About 70 MB" in admin.get(PAGE).text
    assert "Waiting to start" in admin.post(PAGE, follow=True).text
    background.work(Preparation.objects.get().pk)
    page = admin.get(PAGE).text
    assert ("1 of 4 tasks are ready" in page, "--allow-host" in page, site.asked) == (True, False, [])
    admin.post(PAGE, {"hosts": site.host})
    background.work(Preparation.objects.get().pk)
    assert "2 of 4 tasks are ready" in admin.get(PAGE).text


def test_a_preparation_ends_when_it_is_stopped_or_its_worker_dies(site, users, client_for):
    admin = client_for(users.admin)
    admin.post(PAGE, {"hosts": site.host})
    assert "It was stopped" in admin.post(PAGE, {"stop": ""}, follow=True).text
    background.work(Preparation.objects.get().pk)
    assert site.asked == []
    admin.post(PAGE)
    Preparation.objects.update(claimed_by="0:0")
    jobs.tick.send(None)
    assert "Its worker stopped" in admin.get(PAGE).text
