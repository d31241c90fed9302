import asyncio
import os
import signal
import time

import psutil
import pytest
from channels.layers import get_channel_layer
from redis import Redis

from benchmark.models import events
from tests import services
from tests.support import wait_until


@pytest.fixture
def redis_process(settings):
    with services.redis() as url:
        settings.SHARED_REDIS = True
        settings.CHANNEL_LAYERS = {
            "default": settings.CHANNEL_LAYERS["default"] | {"CONFIG": {"hosts": [url]}}
        }
        with Redis.from_url(url) as client:
            pid = client.info()["process_id"]
        yield pid


async def hint_arrives(topic):
    layer = get_channel_layer()
    channel = await layer.new_channel()
    await layer.group_add(topic, channel)
    await asyncio.to_thread(events.publish, topic)
    return await asyncio.wait_for(layer.receive(channel), 30) == {
        "type": "changed",
        "topic": topic,
        "run": None,
    }


def test_hints_do_not_pile_up_while_redis_is_silent(redis_process, transactional_db):
    assert asyncio.run(hint_arrives("episode.1"))
    before = psutil.Process().num_fds()
    os.kill(redis_process, signal.SIGSTOP)
    for number in range(200):
        events.publish(f"episode.{number}")
    time.sleep(0.5)
    held = psutil.Process().num_fds() - before
    os.kill(redis_process, signal.SIGCONT)
    assert held < 10
    assert asyncio.run(hint_arrives("episode.2"))


def test_a_hint_that_cannot_be_sent_does_not_stop_later_ones(redis_process, transactional_db, caplog):
    events.publish("not a topic")
    wait_until(lambda: "Hints could not be sent" in caplog.text)
    assert asyncio.run(hint_arrives("episode.1"))
