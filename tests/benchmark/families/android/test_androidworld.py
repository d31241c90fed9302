"""AndroidWorld's tasks: on a few fixed replies in its server's form, and on its real server with no emulator."""

import json
import os
import re
import socket
import subprocess
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from benchmark.catalog.needs import lacks
from benchmark.episodes import evidence, lifecycle, stepping
from benchmark.episodes.judge import judge
from benchmark.families.android.androidworld import parameters_in
from benchmark.models import Episode, Task
from tests.benchmark.imports.support import import_paths
from tests.support import make_run, make_task, wait_until
from tests.vmcontrol.backends.adb_server import AdbServer
from tests.vmcontrol.backends.viewer import viewer_of
from vmcontrol.models import Lease

CHECKOUT, PYTHON = map(os.environ.get, ("ANDROIDWORLD_CHECKOUT", "ANDROIDWORLD_PYTHON"))
REPLIES = {
    "status": "success",
    "task_list": ["Call"],
    "goal": "Call Ann at 5.",
    "template": "Call {name} at {hour}.",
    "score": 0.5,
    "pixels": [[[9, 80, 200]] * 9] * 20,
}
pytestmark = pytest.mark.django_db


class Replies(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = urlsplit(self.path).path
        if path != "/screenshot":
            self.server.asked.append(json.loads(body) if body else self.path)
        self.send_response(500 if path == self.server.broken else 200)
        self.end_headers()
        self.wfile.write(
            json.dumps({"pixels": REPLIES["pixels"]} if path == "/screenshot" else REPLIES).encode()
        )

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture
def start():
    def started(task, seed=0):
        episode = lifecycle.create(
            make_run(task.suite), task, driver="runner", priority=Lease.Priority.AGENT, seed=seed
        )
        lifecycle.dispatch()
        lifecycle.start(episode)
        episode.refresh_from_db()
        return episode

    yield started
    for episode in Episode.objects.live():
        lifecycle.abandon(episode, "The test is over.")


@pytest.fixture
def replies(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Replies) as server:
        server.asked, server.broken = [], ""
        server.task = make_task("Call", task_name="Call", task_template="Call {name}.", screen=[270, 600])
        monkeypatch.setenv("DESKCHECK_ANDROIDWORLD", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    if not (CHECKOUT and PYTHON):
        pytest.skip("needs ANDROIDWORLD_CHECKOUT and ANDROIDWORLD_PYTHON")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [PYTHON, Path(__file__).with_name("emulatorless.py"), str(port), tmp_path, "108", "240"]
    with subprocess.Popen(command, env=os.environ | {"PYTHONPATH": CHECKOUT}) as server:
        try:
            wait_until(lambda: server.poll() is not None or _is_served(port), 120)
            monkeypatch.setenv("DESKCHECK_ANDROIDWORLD", f"http://127.0.0.1:{port}")
            import_paths([Path(CHECKOUT, "android_world/task_metadata.json")])
            yield tmp_path
        finally:
            server.kill()


def _is_served(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def ended(episode, ending="done", answer=""):
    assert lifecycle.finish(episode, ending, answer), episode.reason
    lifecycle.conclude(episode)
    episode.refresh_from_db()
    return episode


def act(episode, action_type, **fields):
    stepping.act(episode, {"action_type": action_type, **fields})


@pytest.mark.parametrize(
    ("goal", "template", "parameters"),
    [
        ("Call Ann at 5.", "Call {name} at {hour}.", {"name": "Ann", "hour": "5"}),
        ("Say: a.\nb.", "Say: {text}", {"text": "a.\nb."}),
        ("Text Ann.", "Call {name}.", {}),
        ("Call Ann.", "", {}),
    ],
)
def test_parameters_are_read_off_the_goal(goal, template, parameters):
    assert parameters_in(goal, template) == parameters


def test_with_no_server_a_task_says_what_it_needs():
    task = make_task("Call", task_name="Call", task_template="Call.", backend="android", needs=["its code"])
    (missing,) = lacks(task.current)
    assert "Set DESKCHECK_ANDROIDWORLD" in missing


def test_an_episode_is_set_up_played_and_scored_by_the_server(replies, start):
    episode = start(replies.task, seed=30)
    assert episode.instruction == "Call Ann at 5.", episode.reason
    assert "/suite/reinitialize?n_task_combinations=1&seed=30" in replies.asked
    replies.asked.clear()
    act(episode, "input_text", text="Ann", x=150, y=300, clear_text=True)
    act(episode, "swipe", direction="left")
    act(episode, "scroll", direction="up")
    assert replies.asked == [
        {"action_type": "click", "x": 5, "y": 10},
        {"action_type": "input_text", "text": "Ann", "clear_text": True},
        {"action_type": "swipe", "direction": "left"},
        {"action_type": "scroll", "direction": "up"},
    ]
    ended(episode, "out_of_steps")
    assert (episode.outcome, episode.score, episode.published_score) == ("failed", 0.5, 0)
    assert replies.asked[-1] == "/task/tear_down?task_type=Call&task_idx=0"
    (saved,) = evidence.saved_values(episode, "androidworld_score")
    assert (saved["seed"], saved["parameters"]) == (30, {"name": "Ann", "hour": "5"})
    assert judge(episode, episode.version).score == 0.5


@pytest.mark.sweep
@pytest.mark.parametrize("broken", ["/task/initialize", "/task/score"])
def test_a_fault_of_the_server_is_an_error_and_its_task_is_torn_down_later(replies, start, broken):
    replies.broken = broken
    episode = start(replies.task)
    if episode.status == "running":
        ended(episode)
    assert (episode.outcome, episode.score) == ("error", None)
    assert f"answered {broken} with status 500" in episode.reason
    replies.asked.clear()
    start(replies.task)
    assert replies.asked[1].startswith("/task/tear_down")


@pytest.mark.sweep
def test_a_persons_text_waits_for_enter(replies, start):
    episode = start(replies.task)
    sandbox = lifecycle.sandbox_of(episode)
    replies.asked.clear()
    with viewer_of(sandbox) as viewer:
        for keysym in (*b"Anx", 0xFF08, *b"n", 0xFF0D):
            viewer.press(keysym)
            sandbox.settle()
        wait_until(lambda: replies.asked)
    assert replies.asked == [{"action_type": "input_text", "text": "Ann", "clear_text": False}]


@pytest.mark.sweep
def test_with_a_serial_the_screen_and_the_input_go_through_adb(replies, start, monkeypatch):
    with closing(AdbServer()) as adb:
        for name, value in adb.environment.items():
            monkeypatch.setenv(name, value)
        address = f"{adb.environment['DESKCHECK_ANDROID']}@{os.environ['DESKCHECK_ANDROIDWORLD']}"
        monkeypatch.setenv("DESKCHECK_ANDROIDWORLD", address)
        episode = start(replies.task)
        act(episode, "click", x=10, y=20)
        assert ["input", "tap", "40", "80"] in adb.commands
        assert ended(episode).score == 0.5
    assert not any(isinstance(each, dict) for each in replies.asked)


@pytest.mark.sweep
def test_upstreams_own_classes_set_up_and_judge(upstream, start):
    assert [lacks(task.current) for task in Task.objects.all()] == [[]] * 116
    wifi = Task.objects.get(key="SystemWifiTurnOn")
    assert ended(start(wifi)).outcome == "failed"
    episode = start(wifi)
    act(episode, "click", x=270, y=600)
    assert ended(episode).outcome == "passed"
    assert "tap 54 120" in (upstream / "input.log").read_text()
    assert episode.first_frame != episode.final_frame

    note = Task.objects.get(key="MarkorCreateNote")
    first, other, again = (ended(start(note, seed)) for seed in (30, 31, 30))
    assert first.instruction == again.instruction != other.instruction
    drawn = evidence.saved_values(first, "androidworld_score")[0]["parameters"]
    episode = start(note, 30)
    (upstream / "sdcard/Documents/Markor" / drawn["file_name"]).write_text(drawn["text"])
    assert (first.outcome, ended(episode).outcome) == ("failed", "passed")


@pytest.mark.sweep
def test_upstream_judges_the_answer_to_a_question(upstream, start):
    questions = Path(CHECKOUT, "android_world/task_evals/information_retrieval/proto/tasks.textproto")
    asking = {task.key for task in Task.objects.all() if task.current.spec().asks_for_answer}
    assert asking == set(re.findall(r'^  name: "(\w+)"', questions.read_text(), re.MULTILINE))
    question = Task.objects.get(key="NotesIsTodo")
    outcomes = {ended(start(question), answer=answer).outcome for answer in ("True", "False")}
    assert outcomes == {"passed", "failed"}
