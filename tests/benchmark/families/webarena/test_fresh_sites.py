"""A copy of a site for each episode, and the tasks that upload a file or set a location."""

import time

import pytest
from django.conf import settings

from benchmark.catalog.needs import lacks
from benchmark.episodes import lifecycle, stepping
from benchmark.episodes.setup import blueprint_for, context_for
from benchmark.families.webarena.translation import translated
from benchmark.harness.browser import Browser
from benchmark.models import Episode
from benchmark.resources.connections.provision import store
from tests.benchmark.families.webarena import wordpress
from tests.benchmark.families.webarena.test_deployment import ended, started
from tests.docker_engine import needs_engine, private_engine
from tests.support import make_episode, make_task, wait_until
from vmcontrol.cluster import leases, site_pool
from vmcontrol.containers import site_copy
from vmcontrol.errors import DeskcheckError
from vmcontrol.input.locating import locate
from vmcontrol.jail.routes import Routes

pytestmark = pytest.mark.django_db
POST = "__BLOG__/?p=1"
READS = {"eval_types": ["string_match"], "reference_answers": {"must_include": ["Hello"]}}
PAGE = b"""<input type=file aria-label=Photo onchange="files[0].text().then(text => document.title = text)">
<script>navigator.geolocation.getCurrentPosition(
({coords}) => window.place = [coords.latitude, coords.longitude])</script>"""


def web_task(key, checks, **row):
    row = {"intent": key, "sites": ["blog"], "start_url": POST, "eval": checks, **row}
    document = row | translated(row, "webarena", [])
    document["config"][-1]["parameters"]["sign_in"] = ["BLOG"]
    return make_task(key, **document | {"secrets": ["BLOG_LOGIN"]})


def commenting(word, other):
    rules = {"must_include": [word], "must_exclude": [other]}
    target = {"url": POST, "locator": "document.body.outerText", "required_contents": rules}
    return web_task(word, {"eval_types": ["program_html"], "program_html": [target]})


def browser_of(episode):
    assert episode.status == "running", episode.reason
    return Browser(context_for(episode, episode.version, lifecycle.sandbox_of(episode)))


def comment(episode, text):
    browser = browser_of(episode)
    browser.value(f"comment.value = {text!r}, setTimeout(() => document.querySelector('#submit').click())")
    wait_until(lambda: "#comment-" in browser.url())


def copy_of(episode):
    return Routes(lifecycle.sandbox_of(episode).control.parent).socket_of("blog.example.org:7770")


def test_an_image_gives_a_site_its_address_and_only_readers_share(monkeypatch, tmp_path, users, client_for):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")
    writer, reader = commenting("a", "b"), web_task("read", READS)
    store(writer.suite_id, "secret", "BLOG_LOGIN", wordpress.LOGIN)
    client = client_for(users.researcher)
    saved = {"kind": "image", "name": "BLOG", "value": "blog:1 8080 serve --all"}
    assert "http://blog.test" in client.post("/suites/suite/settings/", saved, follow=True).text
    tasks = (
        writer,
        reader,
        web_task("reset", READS, require_reset=True),
        web_task("own", READS, read_only=False),
    )
    wanted = [blueprint_for(make_episode(task)).sites[0] for task in tasks]
    assert [site.is_shared for site in wanted] == [False, True, False, False]
    assert (wanted[0].host, wanted[0].image) == (
        "blog.test:80",
        site_copy.SiteImage("blog:1", 8080, ("serve", "--all")),
    )
    (missing,) = lacks(writer.current)
    assert missing.startswith("a Docker engine for the copies of its sites")
    for kind, value in (("site", "https://blog.example.org"), ("image", "http://blog:1"), ("image", "")):
        with pytest.raises(DeskcheckError):
            store(writer.suite_id, kind, "BLOG", value)


@pytest.mark.sweep
@pytest.mark.timeout(1800)
@needs_engine
def test_two_episodes_at_once_do_not_see_each_others_writes(backend):
    apples, pears, reading = (
        commenting("apples", "pears"),
        commenting("pears", "apples"),
        web_task("read", READS),
    )
    for setting in (("site", "BLOG", wordpress.ADDRESS), ("image", "BLOG", wordpress.IMAGE)):
        store(apples.suite_id, *setting)
    store(apples.suite_id, "secret", "BLOG_LOGIN", wordpress.LOGIN)
    with private_engine() as client:
        assert lacks(apples.current) == ["the image blog:1 (deskcheck prepare SUITE)"]
        wordpress.build(client)
        episodes = []
        for task in (apples, pears):
            began = time.monotonic()
            episodes.append(started(task))
            print(f"{task.key} started in {time.monotonic() - began:.1f} s")
        for episode in episodes:
            assert "Logged in as editor" in browser_of(episode).value("document.body.outerText")
            comment(episode, episode.task.key)
        assert [ended(episode).outcome for episode in episodes] == ["passed", "passed"]

        first, second = started(reading), started(reading)
        assert copy_of(first) == copy_of(second) is not None
        assert "apples" not in browser_of(first).value("document.body.outerText")
        comment(first, "plums")
        assert ended(first, "Hello").outcome == "passed"
        third = started(reading)
        assert copy_of(third) != copy_of(second)
        assert "plums" not in browser_of(third).value("document.body.outerText")

        for episode in Episode.objects.live():
            lifecycle.abandon(episode, "The test is over.")
        leases.reap()
        # The readers' copy and a spare, each with its door
        assert len(site_copy.listed(client, settings.RUNTIME)) == 4
        site_pool.discard_unused()
        assert client.containers.list(all=True) == []


@pytest.mark.sweep
def test_a_page_gets_the_tasks_location_in_every_tab_and_its_file(backend, serve):
    server = serve(page=(200, {"Content-Type": "text/html"}, PAGE))
    row = {"intent": "Upload.", "sites": ["blog"], "start_url": "__BLOG__/page", "eval": READS}
    row["geolocation"] = {"latitude": 40.5, "longitude": -79.9}
    task = make_task(
        files={"in/photo.txt": b"A photo"}, **translated(row, "visualwebarena", ["in/photo.txt"])
    )
    store(task.suite_id, "site", "BLOG", server.url)
    browser = browser_of(episode := started(task))
    assert wait_until(lambda: browser.value("window.place")) == [40.5, -79.9]
    browser.visit("__BLOG__/page")
    assert wait_until(lambda: browser.value("window.place")) == [40.5, -79.9]
    x, y = locate(browser.sandbox, "Photo") or locate(browser.sandbox, "Photo: No file chosen")
    stepping.act(episode, f'mouse_upload_file({x}, {y}, "/etc/passwd")')
    assert "It has: photo.txt" in episode.steps.last().feedback
    stepping.act(episode, f'mouse_upload_file({x}, {y}, "elsewhere/photo.txt")')
    wait_until(lambda: browser.value("document.title") == "A photo")
