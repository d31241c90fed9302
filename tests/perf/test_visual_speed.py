"""Visual scores beside Design2Code's own code, which is not ours to ship.

DESKCHECK_DESIGN2CODE names a checkout that the tests' Python can import, in which CLIP is left out.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from benchmark.visual.cache import PageCache
from benchmark.visual.readers import browser
from benchmark.visual.scoring import score, score_many
from tests.support import SAMPLES, needs_samples

PAIRS = SAMPLES / "design2code"
OFFICIAL = os.environ.get("DESKCHECK_DESIGN2CODE")
TIME_THE_OFFICIAL_CODE = """
import sys, time
from Design2Code.metrics.visual_score import visual_eval_v3_multi
began = time.perf_counter()
for pair in sys.argv[1:]:
    [(_, _, scores)] = visual_eval_v3_multi([[f"{pair}/candidate.html"], f"{pair}/reference.html"])
    assert scores[1] > 0.8, scores
print(time.perf_counter() - began)
"""


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def official_seconds(names, folder):
    for name in names:
        # It writes beside the pages, and over the candidate.
        shutil.copytree(PAIRS / name, folder / name)
    command = [sys.executable, "-c", TIME_THE_OFFICIAL_CODE, *(folder / name for name in names)]
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    given = {"cwd": f"{OFFICIAL}/Design2Code", "env": os.environ | {"PYTHONPATH": OFFICIAL, "PATH": path}}
    return float(subprocess.check_output(command, **given).splitlines()[-1])


@needs_samples
@pytest.mark.skipif(not OFFICIAL, reason="DESKCHECK_DESIGN2CODE is not set")
@pytest.mark.timeout(1800)
def test_ten_real_pairs_against_the_official_code(tmp_path):
    pairs = json.loads((PAIRS / "expected.json").read_text())["pairs"]
    official = official_seconds(pairs, tmp_path)
    files = [(PAIRS / name / "reference.html", PAIRS / name / "candidate.html") for name in pairs]
    cache = PageCache()
    browser.close()

    def run():
        assert all(found.values["text"] > 0.8 for found in score_many(files, clip=False, cache=cache))

    cold, cached = timed(run), timed(run)
    single = timed(lambda: [score(*pair, clip=False, cache=PageCache()) for pair in files])
    print(f"\nofficial: {official / len(files):.2f} s a pair")
    for name, seconds in {
        "cold cache and browser": cold,
        "one pair at a time": single,
        "references cached": cached,
    }.items():
        print(f"{name}: {seconds / len(files):.2f} s a pair, {official / seconds:.1f}x")
    assert cached < 0.85 * cold
    assert official / cold >= 20


def write_pair(folder, count):
    """A page of `count` blocks, and a candidate that drops, rewords or splits one in ten each."""
    chance = random.Random(count)
    words = ["".join(chance.choices("etaoinshrdlucmfwypvbgk", k=chance.randint(2, 9))) for _ in range(2000)]
    wanted = [chance.choices(words, k=chance.choice([2, 2, 3, 4, 6, 12])) for _ in range(count)]
    got = []
    for place, line in enumerate(wanted):
        got += {0: [], 3: [[*line[:-1], "other"]], 6: [line[:1], line[1:]]}.get(place % 10, [line])
    for name, lines in (("wanted.html", wanted), ("got.html", got)):
        body = "\n".join(f"<div>{' '.join(line)}</div>" for line in lines)
        (folder / name).write_text(f"<!doctype html><html><body style='columns:2'>\n{body}\n</body></html>")
    return folder / "wanted.html", folder / "got.html"


def measure(cli, files):
    """Seconds, and the peak megabytes of the command and of all it started."""
    start, own, everything = time.perf_counter(), 0, 0
    command = cli.popen("score", *files, "--no-clip", stdout=subprocess.DEVNULL)
    while command.poll() is None:
        with suppress(psutil.Error):
            process = psutil.Process(command.pid)
            own = max(own, process.memory_info().rss)
            family = [process, *process.children(recursive=True)]
            everything = max(everything, sum(each.memory_full_info().pss for each in family))
        time.sleep(0.5)
    assert command.returncode == 0
    return time.perf_counter() - start, own >> 20, everything >> 20


def test_a_page_with_ten_times_the_blocks(cli, tmp_path):
    small, large = (measure(cli, write_pair(tmp_path, count)) for count in (50, 500))
    for count, (seconds, own, everything) in ((50, small), (500, large)):
        print(f"\n{count} blocks: {seconds:.1f} s, {own} MB in Python, {everything} MB with the browser")
    assert large[0] < 20 * small[0]
    assert large[2] < 3 * small[2]
