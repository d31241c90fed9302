"""The board and the episode list over 100,000 made-up episodes: 100 runs of 1,000 tasks."""

import time
from random import Random
from statistics import median

import httpx
import pytest
from django.conf import settings
from django.core.cache import cache

from benchmark.harness.ledger import add_verdict
from benchmark.models import Episode, Verdict
from tests.support import make_run, make_task


def fill():
    random = Random(0)
    tasks = [make_task(f"task-{number}", related_apps=[f"app-{number % 8}"]) for number in range(1000)]
    for number in range(100):
        run = make_run(tasks[0].suite, f"made-up {number}", settings={"max_steps": 50})
        episodes = Episode.objects.bulk_create(
            Episode(
                run=run,
                task=task,
                version=task.current,
                instruction=task.instruction * 20,
                status="finished",
                outcome="passed" if random.random() < number / 120 else "failed",
                evaluator_hash=task.current.evaluator_hash,
                **{
                    "step_count": random.randint(1, 50),
                    "seconds": random.random() * 99,
                    "cost": random.random(),
                },
            )
            for task in tasks
        )
        Verdict.objects.bulk_create(Verdict(episode=each, outcome=each.outcome) for each in episodes)


@pytest.mark.timeout(900)
def test_100_000_episodes(site, users, client_for):
    fill()
    session = client_for(users.researcher).cookies[settings.SESSION_COOKIE_NAME]
    web = httpx.Client(base_url=site.url, cookies={session.key: session.value}, timeout=60)

    def milliseconds(address):
        began = time.perf_counter()
        web.get(address).raise_for_status()
        return (time.perf_counter() - began) * 1000

    def after_a_verdict(address):
        add_verdict(Verdict(episode=Episode.objects.last(), outcome="passed", score=1))
        return milliseconds(address)

    board = "/leaderboards/suite/"
    web.get("/tasks/")
    # The server reads each run within a few seconds of its verdicts.
    time.sleep(5)
    print(f"\nthe board's first view: {(first := milliseconds(board)):.0f} ms")
    addresses = (board, f"{board}?app=app-1", "/episodes/", "/episodes/?suite=suite&outcome=failed&page=40")
    found = {address: median(milliseconds(address) for _ in range(7)) for address in addresses}
    found["the board after a new verdict"] = median(after_a_verdict(board) for _ in range(7))
    for address, taken in found.items():
        print(f"{address}: {taken:.0f} ms")
    cache.clear()
    print(f"the board, with its cache deleted: {milliseconds(board):.0f} ms")
    assert max(found.values()) < 300 and first < 500
