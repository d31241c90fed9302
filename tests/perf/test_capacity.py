"""What one small machine carries: desktops and readers at once, a long day of episodes, and idle sandboxes."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from statistics import median, quantiles

import httpx
import psutil
import pytest
from django.conf import settings
from django.db import connection

from benchmark.episodes import lifecycle
from benchmark.models import Episode, Step
from benchmark.runs import solving
from deskcheck.accounts.models import ApiToken, User
from deskcheck.client import DesktopEnv
from tests.perf.test_desktop import calc_task
from tests.support import Server, make_episode, make_run, make_task, wait_for_rest, wait_until
from tests.vnc import Viewer, open_as

DESKTOPS, READERS, SECONDS = 8, 50, 60
TERMINAL = [{"type": "launch", "parameters": {"command": ["gnome-terminal"]}}]
TERMINAL += [{"type": "activate_window", "parameters": {"window_name": "lxterminal", "by_class": True}}]
BROWSER = [{"type": "launch", "parameters": {"command": ["google-chrome", "about:blank"]}}]
BROWSER += [{"type": "activate_window", "parameters": {"window_name": "Chromium"}}]
MB = 10**6


def server_processes(site):
    root = psutil.Process(site.process.pid)
    inside = {each.pid for each in sandbox_processes()}
    return [each for each in (root, *root.children(recursive=True)) if each.pid not in inside]


def sandbox_processes():
    found = {}
    for process in psutil.process_iter(["name", "cmdline"]):
        if process.info["name"] == "bwrap" and str(settings.RUNTIME.root) in " ".join(
            process.info["cmdline"] or ()
        ):
            with suppress(psutil.Error):
                found |= {each.pid: each for each in (process, *process.children(recursive=True))}
    return list(found.values())


def total(processes, measure):
    amount = 0
    for process in processes:
        with suppress(psutil.Error):
            amount += measure(process)
    return amount


def memory(process):
    """Its share of what it maps, so that shared libraries count once."""
    return process.memory_full_info().pss


def held_files(process):
    """Housekeeping opens a file for a moment every second. One that has leaked is there at every look."""
    counts = []
    for _ in range(3):
        counts.append(process.num_fds())
        time.sleep(0.03)
    return min(counts)


def cpu(process):
    return sum(process.cpu_times()[:2])


def seat(task, count):
    people = [User.objects.create_user(f"{task.key}-{number}", role="annotator") for number in range(count)]
    return [(person, wait_for_rest(solving.take(person, task))) for person in people]


def type_on(site, client, episode, until):
    """Four keys a second, with a new step every eighth key. Returns each key's time to the screen."""
    seconds, screen = [], (0, 0, *episode.spec.screen)
    with open_as(site, client, f"/ws/desktop/{episode.pk}") as socket:
        viewer = Viewer(socket)
        viewer.ask(screen)
        viewer.receive_update()
        while time.monotonic() < until:
            viewer.ask(screen, changes_only=True)
            began = time.perf_counter()
            viewer.press(0xFF08 if len(seconds) % 16 == 15 else ord("a"))
            while not viewer.receive_update():
                viewer.ask(screen, changes_only=True)
            seconds.append(time.perf_counter() - began)
            time.sleep(max(0.25 - seconds[-1], 0))
    return seconds


def browse(site, client, addresses, until, seed):
    """A page every five seconds or so. Returns each page's time."""
    session, chance, seconds = client.cookies[settings.SESSION_COOKIE_NAME], random.Random(seed), []
    fresh = httpx.Limits(keepalive_expiry=2)
    with httpx.Client(
        base_url=site.url, cookies={session.key: session.value}, timeout=60, limits=fresh
    ) as web:
        while time.monotonic() < until:
            time.sleep(chance.uniform(1, 9))
            seconds.append(web.get(chance.choice(addresses)).raise_for_status().elapsed.total_seconds())
    return seconds


def wait_for_typed(episode, text):
    wait_until(lambda: "".join(step.action.get("text", "") for step in episode.steps.all()) == text)


def spread(lists):
    flat = [seconds * 1000 for each in lists for seconds in each]
    return f"{len(flat)}, median {median(flat):.0f} ms, 95th percentile {quantiles(flat, n=20)[-1]:.0f} ms"


def test_the_memory_of_an_idle_server(cli):
    server = Server(cli, "--no-demo")
    try:
        time.sleep(10)
        root = psutil.Process(server.process.pid)
        megabytes = total([root, *root.children(recursive=True)], memory) / MB
    finally:
        server.stop()
    print(f"\nidle server: {megabytes:.0f} MB")
    assert megabytes < 250


@pytest.mark.timeout(900)
def test_8_desktops_and_50_readers(site, client_for):
    tasks = [make_task(f"task-{number}") for number in range(50)]
    for number in range(6):
        run = make_run(tasks[0].suite, f"made-up {number}")
        for index, task in enumerate(tasks):
            made = make_episode(
                task, run, "passed" if index % 7 < number else "failed", [{"kind": "wait"}] * 10
            )
    addresses = ["/", "/tasks/", "/runs/", "/episodes/", "/triage/", "/leaderboards/suite/"]
    addresses += [each.get_absolute_url() for each in (made, run, tasks[0])]
    seated = seat(make_task("typing", config=TERMINAL, screen=[1920, 1080]), DESKTOPS)
    solvers = [(client_for(person), episode) for person, episode in seated]
    readers = [client_for(User.objects.create_user(f"reader-{n}", role="researcher")) for n in range(READERS)]
    parts = {"server": server_processes(site), "sandboxes": sandbox_processes()}
    used = {name: total(processes, cpu) for name, processes in parts.items()}
    began = time.monotonic()
    with ThreadPoolExecutor(DESKTOPS + READERS) as pool:
        keys = [pool.submit(type_on, site, *solver, began + SECONDS) for solver in solvers]
        pages = [
            pool.submit(browse, site, each, addresses, began + SECONDS, n) for n, each in enumerate(readers)
        ]
        keys, pages = [[each.result() for each in futures] for futures in (keys, pages)]
    print(f"\nkeys to pixels: {spread(keys)}\npages: {spread(pages)}")
    for name, processes in parts.items():
        cores = (total(processes, cpu) - used[name]) / (time.monotonic() - began)
        print(f"{name}: {cores:.2f} cores, {total(processes, memory) / MB:.0f} MB")
    print("the server's processes, in MB:", [total([each], memory) // MB for each in server_processes(site)])

    for (_, episode), pressed in zip(seated, keys, strict=True):
        wait_for_typed(episode, "a" * (len(pressed) - len(pressed) // 16))
    assert Episode.objects.filter(status="running", ahead=False).count() == DESKTOPS
    assert '"ERROR"' not in (settings.HOME / "deskcheck.log").read_text()
    assert total(server_processes(site), memory) < 500 * MB
    assert quantiles([seconds for each in pages for seconds in each], n=20)[-1] < 0.5


@pytest.mark.timeout(900)
def test_what_desktops_alone_cost_the_server(site, client_for):
    seated = seat(make_task("typing", config=TERMINAL, screen=[1920, 1080]), DESKTOPS)
    solvers = [(client_for(person), episode) for person, episode in seated]
    processes, seconds = server_processes(site), 30
    used = total(processes, cpu)
    time.sleep(10)
    at_rest, used = (total(processes, cpu) - used) / 10, total(processes, cpu)
    with ThreadPoolExecutor(DESKTOPS) as pool:
        keys = list(pool.map(lambda solver: type_on(site, *solver, time.monotonic() + seconds), solvers))
    each = ((total(processes, cpu) - used) / seconds - at_rest) / DESKTOPS
    print(f"\nkeys to pixels: {spread(keys)}")
    print(f"server: {at_rest:.3f} cores with nobody connected, and {each:.3f} more for each typist")
    print(f"steps: {Step.objects.count() / seconds / DESKTOPS:.2f} a second each, on {connection.vendor}")
    assert each < 0.1


@pytest.mark.timeout(3600)
def test_200_episodes_in_a_row(site, users):
    check = {"func": "exact_match", "result": {"type": "vm_command_line", "command": ["echo", "-n", "ok"]}}
    make_task(config=TERMINAL, evaluator=check | {"expected": {"type": "rule", "rules": {"expected": "ok"}}})
    readings, token, began = {}, ApiToken.issue(user=users.researcher), time.monotonic()
    for number in range(1, 201):
        # A new connection each time, or one web process would get all the work and the other none.
        with DesktopEnv(site.url, token, run="scripted") as env:
            env.reset("task")
            env.step("pyautogui.write('hello')")
            assert env.evaluate() == 1
        # By 50, each process has had work, and has imported all that it will.
        if number in (1, 50, 100, 150, 200):
            wait_until(lambda: not sandbox_processes())
            # Idle connections close after five seconds.
            time.sleep(8)
            parts = server_processes(site)
            held = [held_files(each) for each in parts]
            print(number, held)
            readings[number] = (total(parts, memory) / MB, len(parts), sum(held))
    print(f"\n{(time.monotonic() - began - 8 * len(readings)) / 200:.2f} s an episode")
    for number, (megabytes, processes, files) in readings.items():
        print(f"after {number}: {megabytes:.0f} MB, {processes} processes, {files} open files")
    first, last = readings[50], readings[200]
    assert last[0] < first[0] * 1.03 and last[1] <= first[1] and last[2] <= first[2]
    assert not list(settings.RUNTIME.sandboxes.iterdir())


@pytest.mark.timeout(900)
def test_the_memory_of_an_idle_sandbox(site):
    tasks = [
        make_task("empty", screen=[1920, 1080]),
        make_task("browser", config=BROWSER, screen=[1920, 1080]),
    ]
    each = {}
    for task in (*tasks, calc_task()):
        seated = seat(task, DESKTOPS)
        time.sleep(5)
        each[task.key] = total(sandbox_processes(), memory) / MB / DESKTOPS
        print(f"\n{task.key}: {each[task.key]:.0f} MB each, of {DESKTOPS}")
        for _, episode in seated:
            lifecycle.abandon(episode, "Measured.")
        wait_until(lambda: not sandbox_processes())
    assert 0 < each["empty"] < 150
