"""500 open pages on PostgreSQL and Redis, with two web processes and two workers. One of each is killed."""

import json
import re
import secrets
import shutil
import signal
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import psycopg
import pytest

from tests import services
from tests.benchmark.formats import synthetic
from tests.cluster.machines import Machine, kill
from tests.support import sign_in_over_http, wait_until

PAGES = 500
MAX_CONNECTIONS, MAX_QUERIES_A_SECOND = 30, 50
QUIET_SECONDS = 30
# PostgreSQL reports a write up to 10 s late, and a page may then take 15 s to look again.
SETTLING_SECONDS = 28
# The pages' refresh when nothing at all happens, from static/js/server.js. It is too rare to wait for.
STALE_SECONDS = 15 * 60
MARK = "renamed-with-no-hint"
OTHERS = (
    "select count(*) from pg_stat_activity where backend_type = 'client backend' and pid <> pg_backend_pid()"
)
NODE = ["node", "--experimental-websocket", "--no-warnings"]


class Database:
    """Counts on the server's side: each statement that it logs, and its connections twenty times a second."""

    def __init__(self, url, stack):
        self.own = stack.enter_context(psycopg.connect(url, autocommit=True))
        self.own.execute("set log_statement = 'none'")
        self.own.execute("alter system set log_statement = 'all'")
        self.own.execute("select pg_reload_conf()")
        self.log = Path(self.own.execute("show data_directory").fetchone()[0]).with_name("log")
        self.most_connections, self.done = 0, threading.Event()
        watcher = threading.Thread(target=self.watch)
        watcher.start()
        stack.callback(watcher.join)
        stack.callback(self.done.set)

    def connections(self):
        return self.own.execute(OTHERS).fetchone()[0]

    def watch(self):
        while not self.done.wait(0.05):
            self.most_connections = max(self.most_connections, self.connections())

    def queries(self):
        return len(re.findall(rb"LOG:  (?:statement|execute)", self.log.read_bytes()))

    def quiet_rate(self):
        time.sleep(SETTLING_SECONDS)
        before = self.queries()
        time.sleep(QUIET_SECONDS)
        return (self.queries() - before) / QUIET_SECONDS


@contextmanager
def open_pages(**plan):
    """Yields a function that gives their counts."""
    command = [*NODE, Path(__file__).with_name("open_pages.mjs"), json.dumps(plan)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as node:

        def counts():
            time.sleep(0.5)
            print(file=node.stdin, flush=True)
            return json.loads(node.stdout.readline())

        yield counts


def wait_until_all_follow(counts):
    def all_follow():
        now = counts()
        return now["pages"] == PAGES and now["sockets"] == now["wanted"] and not now["fetching"]

    wait_until(all_follow, 300)


def deploy(folder, stack):
    shared = {
        "DATABASE_URL": stack.enter_context(services.postgresql()),
        "REDIS_URL": stack.enter_context(services.redis()),
        "DESKCHECK_SECRET_KEY": secrets.token_hex(32),
    }
    web = Machine("web", folder / "web", ["web", "--port", 0, "--processes", 2], shared)
    stack.callback(web.clean_up)
    web.start()
    workers = [Machine(name, folder / name, ["worker", "--port", 0], shared) for name in ("north", "south")]
    for worker in workers:
        worker.home.mkdir()
        (worker.home / "blobs").symlink_to(web.home / "blobs")
        for stamp in web.home.glob("*.stamp"):
            shutil.copy(stamp, worker.home)
        stack.callback(worker.clean_up)
        worker.start()
    return web, workers, shared["DATABASE_URL"]


@pytest.mark.timeout(1200)
def test_500_open_pages(tmp_path):
    if subprocess.run([*NODE, "-e", "WebSocket"], capture_output=True).returncode:
        pytest.skip("needs Node 20.10 or newer, for its WebSocket")
    with ExitStack() as stack:
        web, workers, url = deploy(tmp_path, stack)
        for number in range(20):
            synthetic.mini_swe_agent(tmp_path / "results", f"org__repo-{number}")
        run = web.cli.json("import", tmp_path / "results")["runs"][0]["id"]
        origin = re.search(r"http://127.0.0.1:\d+", web.banner)[0]
        with httpx.Client(base_url=origin, follow_redirects=True) as browser:
            sign_in_over_http(browser, web.cli.json("link")["link"])
            cookie = f"deskcheck_session={browser.cookies['deskcheck_session']}"
        database = Database(url, stack)
        task = database.own.execute("select task_id from benchmark_episode").fetchone()[0]
        paths = ["/", "/runs/", f"/runs/{run}/", "/episodes/", f"/tasks/{task}/"] * (PAGES // 5)
        counts = stack.enter_context(open_pages(origin=origin, pages=paths, cookies=[cookie], mark=MARK))
        wait_until_all_follow(counts)
        before = database.quiet_rate(), database.connections()

        serving = max(web.parts(), key=lambda part: part.num_fds())
        kill([serving])
        workers[0].stop(signal.SIGKILL)
        wait_until(lambda: counts()["closed"])
        wait_until_all_follow(counts)
        after = database.quiet_rate(), database.connections()

        # Behind the server's back, so that no hint is sent
        queries, fetched, started = database.queries(), counts()["fetched"], time.monotonic()
        with psycopg.connect(url) as writer:
            writer.execute("update benchmark_run set name = %s", [MARK])
        wait_until(lambda: counts()["marked"] == PAGES, 120)
        seconds, last = time.monotonic() - started, counts()
        for_each_page = (database.queries() - queries) / (last["fetched"] - fetched)
        ageing = for_each_page * PAGES / STALE_SECONDS
        print(
            f"\nQueries a second and connections at rest: {before} before the kills, {after} after. "
            f"The refresh of ageing pages adds {ageing:.1f} a second. At most {database.most_connections} connections. "
            f"A change with no hint reached every page in {seconds:.0f} s. {last}"
        )
        assert database.most_connections <= MAX_CONNECTIONS
        assert max(before[0], after[0]) + ageing <= MAX_QUERIES_A_SECOND
