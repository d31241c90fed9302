"""How soon a desktop is ready, and what the relay adds to a key press."""

import os
import shutil
import subprocess
import time
from statistics import median

import pytest
from django.conf import settings
from websockets.sync.client import unix_connect

from benchmark.episodes import lifecycle
from benchmark.models import Episode
from benchmark.runs import solving
from tests.e2e.desktop import PAINTED, connected, start_solving, submit
from tests.support import ROOT, make_task, wait_for_rest, wait_for_status, wait_until
from tests.vnc import Viewer, open_as

WORKBOOK = min((ROOT / "fixtures/desktop").glob("*/*.xlsx"))
OPEN_IN_CALC = [
    {
        "type": "copyfile_from_host_to_guest",
        "parameters": {"src": "book.xlsx", "dest": "/home/user/book.xlsx"},
    },
    {"type": "open", "parameters": {"path": "/home/user/book.xlsx"}},
]


def calc_task(key="calc"):
    return make_task(key, config=OPEN_IN_CALC, files={"book.xlsx": WORKBOOK.read_bytes()}, screen=[1280, 800])


def bare_calc(home):
    """From starting Xvnc until the workbook's window has its title, with a fresh profile as in a sandbox."""
    shutil.copytree(ROOT / "vmcontrol/guest/home/config/libreoffice", home / ".config/libreoffice")
    shutil.copy(WORKBOOK, home / "book.xlsx")
    quiet = {"stderr": subprocess.DEVNULL, "start_new_session": True, "text": True}
    began = time.perf_counter()
    options = ["-displayfd", "1", "-geometry", "1280x800", "-rfbport", "-1", "-rfbunixpath", home / "vnc"]
    server = subprocess.Popen(["Xvnc", *options, "-noreset"], stdout=subprocess.PIPE, **quiet)
    environment = {"PATH": os.defpath, "HOME": home, "SAL_USE_VCLPLUGIN": "gtk3"}
    environment["DISPLAY"] = f":{server.stdout.readline().strip()}"
    calc = subprocess.Popen(["soffice", "--calc", "--nologo", home / "book.xlsx"], env=environment, **quiet)
    search = ["xdotool", "search", "--onlyvisible", "--name", "book.xlsx"]
    try:
        wait_until(lambda: subprocess.run(search, env=environment, capture_output=True).stdout)
        return time.perf_counter() - began
    finally:
        os.killpg(calc.pid, 9)
        server.terminate()
        calc.wait()
        server.communicate()


def test_a_cold_task_against_its_application_on_a_bare_xvnc(site, users, tmp_path):
    task, bare, ours, at_rest = calc_task(), [], [], []
    for round_ in range(7):
        bare.append(bare_calc(tmp_path / str(round_)))
        began = time.perf_counter()
        episode = wait_for_status(solving.take(users.annotator, task), "running")
        ours.append(time.perf_counter() - began)
        wait_for_rest(episode)
        at_rest.append(time.perf_counter() - began)
        lifecycle.abandon(episode, "Measured.")
    ratio = median(ours) / median(bare)
    print(f"\ncold Calc task {median(ours):.2f} s, bare {median(bare):.2f} s, ratio {ratio:.2f}")
    print(f"at rest, which an agent waits for: {median(at_rest):.2f} s")
    assert ratio < 1.5


def test_the_first_frame_of_the_next_task(page_for, users):
    tasks = [calc_task(f"calc-{number}") for number in range(6)]
    page, seconds = page_for(users.annotator), []
    start_solving(page, tasks[0])
    for _ in tasks[1:]:
        wait_until(Episode.objects.filter(ahead=True, status="running").exists)
        submit(page)
        began = time.perf_counter()
        page.get_by_role("button", name="Next task").click()
        page.wait_for_function(PAINTED)
        seconds.append(time.perf_counter() - began)
        connected(page)
    print(f"\nnext task: median {median(seconds):.2f} s, worst {max(seconds):.2f} s")
    assert median(seconds) < 0.3


def key_to_pixel(socket, keysyms):
    viewer, box, seconds = Viewer(socket), (0, 40, 1920, 100), []
    viewer.ask(box)
    viewer.receive_update()
    for keysym in keysyms:
        time.sleep(0.15)
        viewer.ask(box)
        viewer.receive_update()
        viewer.ask(box, changes_only=True)
        began = time.perf_counter()
        viewer.press(keysym)
        while not viewer.receive_update():
            viewer.ask(box, changes_only=True)
        seconds.append(time.perf_counter() - began)
    return median(seconds) * 1000


@pytest.mark.parametrize(
    ("what", "keysyms"),
    [("running text", [ord("a")] * 60), ("every key a new step with a frame", [ord("a"), 0xFF08] * 30)],
)
def test_the_relay_against_plain_websockify(site, users, client_for, what, keysyms):
    config = [
        {"type": "launch", "parameters": {"command": ["gnome-terminal"]}},
        {"type": "activate_window", "parameters": {"window_name": "lxterminal", "by_class": True}},
    ]
    episode = solving.take(users.annotator, make_task(config=config, screen=[1920, 1080]))
    wait_for_rest(episode)
    address = f"ws://gateway/?token={episode.lease.gateway_token}"
    with unix_connect(str(settings.RUNTIME.gateway_socket), address, max_size=None) as socket:
        plain = key_to_pixel(socket, keysyms)
    with open_as(site, client_for(users.annotator), f"/ws/desktop/{episode.pk}") as socket:
        relayed = key_to_pixel(socket, keysyms)
    wait_until(episode.steps.exists)
    print(f"\n{what}: websockify {plain:.1f} ms, relay {relayed:.1f} ms, added {relayed - plain:.1f} ms")
    assert relayed - plain < 10
