"""A step and an accessibility tree through the public API, beside Spider2-V's guest server on the same desktop.

That server is not ours to ship. DESKCHECK_BASELINE names a folder from which the system's Python can run it.
"""

import io
import json
import os
import tarfile
import time
from statistics import median
from xml.etree import ElementTree

import openpyxl
import pytest
from PIL import Image

from benchmark.episodes import lifecycle
from benchmark.models import Episode
from deskcheck.accounts.models import ApiToken
from deskcheck.client import DesktopEnv
from tests.support import make_task, wait_until

BASELINE = os.environ.get("DESKCHECK_BASELINE")
pytestmark = [
    pytest.mark.skipif(not BASELINE, reason="DESKCHECK_BASELINE is not set"),
    pytest.mark.timeout(900),
]

# Runs inside the sandbox, so the baseline pays for no hop from the host.
TIMED_CALLS = """
import json, sys, time, urllib.request
began = time.perf_counter()
for path, body in json.loads(sys.argv[1]):
    data = body and json.dumps(body).encode()
    request = urllib.request.Request("http://127.0.0.1:5000" + path, data, {"Content-Type": "application/json"})
    reply = urllib.request.urlopen(request).read()
    assert not body or json.loads(reply)["returncode"] == 0, reply
print(time.perf_counter() - began)
open("/tmp/reply", "wb").write(reply)
"""
OPEN_IN_CALC = [
    {
        "type": "copyfile_from_host_to_guest",
        "parameters": {"src": "book.xlsx", "dest": "/home/user/book.xlsx"},
    },
    {"type": "open", "parameters": {"path": "/home/user/book.xlsx"}},
]
OLD = "{uri:deskat:%s.at-spi.gnome.org}%s"


@pytest.fixture
def calc(site, users):
    """Starts Calc at 1920 by 1080 with the baseline beside it. Gives the client and the sandbox."""
    book, file, archive = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in range(200):
        book.active.append([f"Item {row}", *(row * column % 977 for column in range(9))])
    book.save(file)
    make_task(config=OPEN_IN_CALC, files={"book.xlsx": file.getvalue()}, screen=[1920, 1080])
    with tarfile.open(fileobj=archive, mode="w") as folder:
        folder.add(BASELINE, "baseline")

    def start(**options):
        env = DesktopEnv(site.url, ApiToken.issue(user=users.researcher), run="timed", **options)
        env.reset("task")
        sandbox = lifecycle.sandbox_of(Episode.objects.get())
        sandbox.run(["tar", "-x", "--no-same-owner", "-C", "/tmp"], stdin=archive.getvalue())
        serve = "import main; main.app.run('127.0.0.1', 5000)"
        sandbox.launch(
            f'cd /tmp/baseline; XDG_SESSION_TYPE=x11 python -c "{serve}" >/tmp/log 2>&1', shell=True
        )
        wait_until(lambda: b"Running on" in (log := sandbox.read_file("/tmp/log") or b"") or _no_crash(log))
        return env, sandbox

    return start


def _no_crash(log):
    assert b"Traceback" not in log, log.decode()


def baseline(sandbox, *calls):
    done = sandbox.run(["python3", "-c", TIMED_CALLS, json.dumps(calls)], timeout=400)
    assert done.returncode == 0, (done.stderr, sandbox.read_file("/tmp/log"))
    return float(done.stdout), sandbox.read_file("/tmp/reply")


def timed(function, *arguments, **options):
    began = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - began, result


def test_a_click_and_its_screenshot(calc):
    env, sandbox = calc()
    theirs, ours, settled, pictures = [], [], [], []
    for turn in range(15):
        y = 300 + 40 * turn
        code = f"import pyautogui; import time; pyautogui.FAILSAFE = False; pyautogui.click(300, {y})"
        seconds, picture = baseline(
            sandbox, ("/execute", {"command": ["python", "-c", code]}), ("/screenshot", None)
        )
        theirs.append(seconds)
        for times, x, pause in ((ours, 600, 0), (settled, 900, 5)):
            sandbox.settle()
            seconds, (seen, _, _, info) = timed(env.step, f"pyautogui.click({x}, {y})", pause=pause)
            times.append(seconds)
            pictures.append(seen["screenshot"])
            assert info["status"] == "success" and sandbox.call("pointer.position") == [x, y]
        assert (
            Image.open(io.BytesIO(seen["screenshot"])).size
            == Image.open(io.BytesIO(picture)).size
            == (1920, 1080)
        )
    assert len(set(pictures[1::2])) == len(settled), "each still frame shows its own click"
    ratio = median(theirs) / median(ours)
    print(
        f"\nClick and 1080p PNG: baseline {median(theirs) * 1000:.0f} ms, ours {median(ours) * 1000:.0f} ms "
        f"({ratio:.1f}x), ours with the wait for stillness {median(settled) * 1000:.0f} ms"
    )
    assert ratio >= 12


def in_sight(tree):
    """Role, name and text of whatever has any, says that it is showing, and has room on the screen."""
    found = set()
    for node in ElementTree.fromstring(tree).iter():
        size = node.get(OLD % ("component", "size"), "(0, 0)").strip("[]()").split(",")
        shown = node.get(OLD % ("state", "showing")) and min(map(int, size)) > 0
        if shown and (node.get("name") or node.text):
            found.add((node.tag, node.get("name"), node.text or ""))
    return found


def without_phantoms(tree):
    """LibreOffice lists its own menu bar, with no height, beside the one that is drawn."""
    root = ElementTree.fromstring(tree)
    for bar in root.iter("menu-bar"):
        if bar.get(OLD % ("component", "size")).endswith((" 0)", " 0]")):
            bar.clear()
    return ElementTree.tostring(root)


def test_calcs_accessibility_tree(calc):
    env, sandbox = calc(observations=["accessibility_tree"])
    theirs, ours = [], []
    for _ in range(3):
        sandbox.settle()
        seconds, reply = baseline(sandbox, ("/accessibility", None))
        theirs.append(seconds)
        for _ in range(3):
            sandbox.settle()
            seconds, seen = timed(env._get_obs)
            ours.append(seconds)
    expected, found = (
        in_sight(without_phantoms(json.loads(reply)["AT"])),
        in_sight(seen["accessibility_tree"]),
    )
    cells = [sum(role == "table-cell" for role, _, _ in nodes) for nodes in (expected, found)]
    ratio = median(theirs) / median(ours)
    print(
        f"\nCalc's tree: baseline {median(theirs):.2f} s, ours {median(ours):.2f} s ({ratio:.1f}x); "
        f"cells {cells[0]} and {cells[1]}, other named nodes {len(expected) - cells[0]} and {len(found) - cells[1]}"
    )
    assert cells[0] > 900 and not expected - found
    assert ratio >= 30
