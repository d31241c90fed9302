"""Scenes as a browser would see them, several of them, and those that the solver is not shown."""

import json
import re

import pytest
from django.urls import reverse

from benchmark.core import blobs
from benchmark.families.repair import drawings
from benchmark.families.repair.scene import render_of
from benchmark.runs.validation import validate
from benchmark.visual.page import Page
from benchmark.visual.source import Source
from tests.benchmark.families.repair.support import (
    BADGE,
    BLUE,
    FILES,
    GOLD,
    SCENE,
    diff,
    judged,
    make_instance,
)

pytestmark = pytest.mark.django_db
NO_TESTS = {"test_command": "", "test_patch": "", "FAIL_TO_PASS": [], "PASS_TO_PASS": []}
SERVER = """
const { colour } = require("./badge.js"), { createServer } = require("http");
const pages = {
  "/": () => [302, { Location: "/shop?theme=dark", "Set-Cookie": "seen=1" }, ""],
  "/shop?theme=dark": () => [200, { "Content-Type": "text/html" }, `<link rel=stylesheet href="/style.css?theme=dark">
    <p></p><script>fetch("http://localhost:3001/price", { method: "POST", body: "tea" })
      .then((reply) => reply.text()).then((text) => document.querySelector("p").append(text))</script>`],
  "/style.css?theme=dark": (request) =>
    [200, { "Content-Type": "text/css" }, request.headers.cookie ? `p { background: ${colour} }` : ""],
};
createServer((request, response) => {
  const [status, headers, body] = pages[request.url]?.(request) ?? [404, {}, ""];
  response.writeHead(status, headers).end(body);
}).listen(3000, "127.0.0.1");
"""
API = """
require("http").createServer((request, response) => request.on("data", (item) => {
  response.writeHead(200, { "Access-Control-Allow-Origin": "*" }).end(`${item}: ${require("./badge.js").label}`);
})).listen(3001, "127.0.0.1");
"""


def test_a_served_scene_has_its_queries_posts_cookies_and_other_services():
    task = make_instance(
        repo=FILES | {"server.js": SERVER, "api.js": API},
        services=[{"command": "node server.js", "port": 3000}, {"command": "node api.js", "port": 3001}],
        scene={"page": "http://localhost:3000/"},
        **NO_TESTS,
    )
    episode = judged(task, diff("badge.js", BADGE.replace("red", "blue").replace("Paid", "Due")))
    text, pixels = episode.checks["scene_matches"]["parts"]
    assert text["actual"] == "“tea: Due” should read “tea: Paid”"
    # The whole paragraph has the wrong background, which only the style sheet's query and cookie bring.
    assert pixels["places"][0]["reference"][2] == 184


def two_scenes():
    label = {"command": """node -p '`<p>${require("./badge.js").label}`' > $OUT/a.html""", "page": "a.html"}
    hidden = {
        "name": "colour",
        "hidden": True,
        "command": 'sh "$SCENE/draw.sh"',
        "page": "a.html",
        "files": ["draw.sh"],
    }
    files = {"draw.sh": blobs.put(SCENE["command"].encode(), "sh")}
    return make_instance(files=files, scene=label, scenes=[hidden], **NO_TESTS)


def test_a_hidden_scene_fails_a_patch_and_the_review_opens_on_its_place(users, client_for):
    episode = judged(two_scenes(), BLUE)
    assert (
        episode.reason
        == "It looks wrong. Pixels (colour:200x80): an area of 184 × 26 pixels differs, at x 8 and y 8."
    )
    page = client_for(users.researcher).get(reverse("repair:review", args=[episode.pk]))
    assert page.context["viewport"] == "colour:200x80"
    assert page.text.count('<rect x="5" y="5" width="190" height="32"') == 4
    assert "Mean of 2 renders: " in page.text


def test_the_solvers_setup_holds_nothing_of_a_hidden_scene(users, client_for):
    task = two_scenes()
    assert "draw.sh" not in json.dumps([step.model_dump() for step in task.current.spec().config])
    assert "draw.sh" not in client_for(users.annotator).get(task.get_absolute_url()).text
    assert "draw.sh" in client_for(users.researcher).get(task.get_absolute_url()).text


def test_a_task_says_on_its_page_that_it_loosens_the_rule(users, client_for):
    def page(**fields):
        return client_for(users.viewer).get(make_instance(scene=SCENE, **fields).get_absolute_url()).text

    assert "loosens" not in page()
    assert "loosens the default visual rule:</strong> Pixel difference at most 1" in page(
        visual_checks=[{"thresholds": {"pixel_diff": 0.01}}]
    )


@pytest.mark.sweep
def test_a_scene_that_is_blank_for_the_solver_is_invalid():
    scene = {
        "command": f"echo > $OUT/a.html; [ ! -e test/example.txt ] || {SCENE['command']}",
        "page": "a.html",
    }
    task = make_instance(scene=scene, **NO_TESTS | {"test_patch": diff("test/example.txt", "A badge\n")})
    assert judged(task, GOLD).outcome == "passed"
    validation = validate(task, repeats=1)
    assert validation.status == "invalid"
    assert validation.reason.startswith("The scene is blank for the solver (200x80).")


def test_a_scene_is_drawn_at_the_end_of_its_animation_with_the_same_numbers_and_day():
    page = b"""<p id="out"></p><script>
    const start = Date.now(), drawn = `${Math.random()} ${new Date().toDateString()}`;
    (function step() {
      const done = Math.min(1, (Date.now() - start) / 5000);
      out.textContent = `${done} ${drawn}`;
      if (done < 1) requestAnimationFrame(step);
    })();
    </script>"""
    one, other = (render_of(Source("a.html", page), drawings.SCREEN) for _ in range(2))
    assert one.picture == other.picture
    assert re.search(r">1 0\.\d+ Wed Jun 12 2024<", Page.from_bytes(blobs.read(one.page)).dom)
