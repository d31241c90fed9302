"""What an agent waits for: a default step and a reset. And that the frame of a step is the settled one."""

import io
import time
from statistics import median

import pytest
from django.conf import settings
from PIL import Image, ImageChops

from benchmark.models import Episode
from deskcheck.accounts.models import ApiToken
from deskcheck.client import DesktopEnv
from tests.perf.test_api import timed
from tests.perf.test_capacity import BROWSER, TERMINAL
from tests.perf.test_desktop import OPEN_IN_CALC, WORKBOOK, calc_task
from tests.support import make_task, wait_until
from tests.vmcontrol.late import WAYS, set_off, start_late_program
from vmcontrol.actions import Action
from vmcontrol.backends import Blueprint
from vmcontrol.frames import encode_png
from vmcontrol.input.perform import perform
from vmcontrol.models import new_name
from vmcontrol.windows import active_class

pytestmark = pytest.mark.timeout(900)
DESKTOPS = {"empty": [], "terminal": TERMINAL, "Calc": OPEN_IN_CALC, "Chromium": BROWSER}
WAITS = {
    "the default step": lambda sandbox, began: sandbox.settle_after(began, timeout=5),
    "150 ms of stillness": lambda sandbox, began: sandbox.settle(timeout=5),
    "50 ms of stillness": lambda sandbox, began: sandbox.settle(quiet=0.05, timeout=5),
}
SITE = '''
import http.server, time
PAGE = """<body style="margin:0;background:%s"><script>
const other = () => (window.odd = !window.odd) ? "navy" : "gold", style = document.body.style;
onkeydown = ({key}) => {
  const scenes = ["load", "fetch", "timer", "fade"].flatMap(way => [50, 100, 200].map(ms => [way, ms]));
  const [way, delay] = scenes[key.charCodeAt(0) - 97];
  style.transition = way == "fade" ? `background ${4 * delay}ms` : "";
  const paint = () => style.background = other();
  if (way == "load") location = `/${delay}`;
  else if (way == "fetch") fetch(`/${delay}`).then(paint);
  else setTimeout(paint, way == "timer" ? delay : 0);
}</script>"""
class Slow(http.server.BaseHTTPRequestHandler):
    loads = 0
    def do_GET(self):
        time.sleep(int("0" + "".join(filter(str.isdigit, self.path))) / 1000)
        Slow.loads += 1
        self.send_response(200)
        self.end_headers()
        self.wfile.write((PAGE % f"rgb({Slow.loads * 67 % 256},128,128)").encode())
http.server.ThreadingHTTPServer(("127.0.0.1", 8000), Slow).serve_forever()
'''


@pytest.mark.parametrize("desktop", DESKTOPS)
def test_a_default_step_against_one_png_encode(site, users, desktop):
    make_task(config=DESKTOPS[desktop], files={"book.xlsx": WORKBOOK.read_bytes()}, screen=[1920, 1080])
    steps, encodes = [], []
    with DesktopEnv(site.url, ApiToken.issue(user=users.researcher), run="timed") as env:
        env.reset("task")
        for turn in range(21):
            # Or two clicks would be a double click.
            time.sleep(0.5)
            seconds, (seen, *_) = timed(env.step, f"pyautogui.click(900, {400 + 20 * turn})")
            steps.append(seconds)
            encodes.append(timed(encode_png, Image.open(io.BytesIO(seen["screenshot"])).convert("RGB"))[0])
    step, encode = median(steps) * 1000, median(encodes) * 1000
    print(f"\n{desktop}: a step {step:.0f} ms, an encode {encode:.1f} ms, ratio {step / encode:.1f}")
    assert step < 8 * encode


def test_a_reset_within_a_run(site, users):
    tasks, seconds = [calc_task(f"calc-{number}") for number in range(9)], []
    with DesktopEnv(site.url, ApiToken.issue(user=users.researcher), run="timed") as env:
        for task in tasks:
            seconds.append(timed(env.reset, task.key)[0])
            # A model takes longer over an episode than a desktop takes to start.
            wait_until(lambda: not Episode.objects.filter(status__in=("queued", "starting")).exists())
            time.sleep(2)
            env.step("DONE")
            wait_until(lambda: not Episode.objects.listed().live().exists())
    cold, later = min(seconds[:2]), median(seconds[2:])
    print(f"\nreset: {later:.2f} s (worst {max(seconds[2:]):.2f} s), and {cold:.2f} s with nothing prepared")
    assert later < cold * 0.5 / 2.3


def press(sandbox, *keys):
    began = time.monotonic()
    perform(sandbox, Action(kind="hotkey", keys=keys))
    return began


def late_answers(sandbox):
    start_late_program(sandbox)
    for way in WAYS:
        for seconds in (0.06, 0.12):
            yield lambda way=way, seconds=seconds: set_off(sandbox, way, seconds)


def dialogs(sandbox):
    sandbox.write_file("/home/user/book.xlsx", WORKBOOK.read_bytes())
    sandbox.launch(["soffice", "--calc", "--nologo", "/home/user/book.xlsx"])
    wait_until(lambda: "calc" in active_class(sandbox))
    sandbox.settle(quiet=2, timeout=60)
    for _ in range(2):
        for keys in (("ctrl", "1"), ("ctrl", "h"), ("ctrl", "f2"), ("alt", "o"), ("ctrl", "f3")):
            yield lambda keys=keys: press(sandbox, *keys)
            yield lambda: press(sandbox, "esc")


def pages(sandbox):
    sandbox.launch(["python3", "-c", SITE])
    sandbox.launch(["google-chrome", "http://127.0.0.1:8000/"])
    wait_until(lambda: "chrom" in active_class(sandbox))
    sandbox.settle(quiet=2, timeout=60)
    for key in "abcdefghijkl" * 2:
        yield lambda key=key: press(sandbox, key)


def outcome(sandbox, wait, act):
    """Whether the wait ended early, and whether a far longer one gives the same frame but for a caret."""
    ended = wait(sandbox, act())
    returned = sandbox.screenshot().image()
    time.sleep(0.5)
    sandbox.settle(quiet=0.2)
    changed = ImageChops.difference(returned, sandbox.screenshot().image()).convert("L")
    return ended == "asleep", sum(changed.histogram()[1:]) < 500


@pytest.mark.parametrize("scenes", [late_answers, dialogs, pages])
def test_ending_early_loses_no_frame_that_a_fixed_wait_gets(backend, scenes):
    """Where a step does not end early it runs the fixed wait itself, so there the two differ only by chance."""
    early, stale = {}, {}
    for name, wait in WAITS.items():
        sandbox = backend.start(started := new_name(), Blueprint(hidden=[settings.HOME]))
        found = [outcome(sandbox, wait, act) for act in scenes(sandbox)]
        backend.stop(started)
        early[name] = {number for number, (was_early, _) in enumerate(found) if was_early}
        stale[name] = {number for number, (_, is_settled) in enumerate(found) if not is_settled}
        print(f"\n{scenes.__name__}, {name}: of {len(found)}, stale {stale[name]}, early {early[name]}")
    assert early["the default step"] & stale["the default step"] <= stale["150 ms of stillness"]
