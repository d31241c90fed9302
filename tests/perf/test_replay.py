"""How soon the next step paints, and whether a long episode opens as fast as a short one."""

import io
from random import Random
from statistics import median, quantiles

import pytest
from PIL import Image, ImageDraw

from benchmark.core import blobs
from benchmark.models import Episode, Step
from review.triage import indexing
from tests.support import make_episode, make_task, wait_until

FRAMES = 60
# From the key press, through the player's drawing, to the first task after the browser's next frame
TIME_A_STEP = """selector => new Promise((done) => {
  const began = performance.now();
  new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)));
  }).observe(document.querySelector(selector), { attributeFilter: ["data-step", "data-row"] });
  document.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
})"""
# From the start of the navigation, likewise
TIME_THE_OPENING = """window.opened = new Promise((done) => document.addEventListener("replay:step", () => {
  requestAnimationFrame(() => setTimeout(() => done(performance.now())));
}))"""


@pytest.fixture(scope="module")
def frames():
    """Full HD spreadsheets, no two alike."""
    random, names = Random(0), []
    for _ in range(FRAMES):
        image = Image.new("RGB", (1920, 1080), "white")
        draw = ImageDraw.Draw(image)
        for y in range(0, 1080, 24):
            draw.line((0, y, 1920, y), "#ccc")
            draw.text((8, y + 6), "      ".join(f"{random.random():.5f}" for _ in range(30)), "black")
        output = io.BytesIO()
        image.save(output, "PNG", compress_level=1)
        names.append(blobs.put(output.getvalue(), "png"))
    return names


def episode_of(task, length, frames, outcome="failed"):
    episode = make_episode(task, outcome=outcome, status="judging", step_count=length)
    Step.objects.bulk_create(
        Step(
            episode=episode,
            number=index + 1,
            action={"kind": "click", "x": index % 1900, "y": index % 1000},
            before=frames[index % len(frames)],
            after=frames[(index + 1) % len(frames)],
            reasoning="The total belongs in the next cell. " * 10,
        )
        for index in range(length)
    )
    Episode.objects.filter(pk=episode.pk).update(status="finished")
    wait_until(lambda: not indexing.behind(Episode.objects.all()).exists(), timeout=600)
    return episode


@pytest.mark.parametrize("view", ["replay", "comparison"])
def test_the_next_step_paints_in_under_50_ms(users, page_for, frames, view):
    task = make_task()
    episode = episode_of(task, 10_000 if view == "replay" else 100, frames)
    page = page_for(users.researcher)
    if view == "replay":
        page.goto(f"/episodes/{episode.pk}/?step=5030")
    else:
        episode_of(task, 100, frames[::-1], "passed")
        page.goto(f"/triage/compare/{episode.pk}/?row=30")
    page.wait_for_selector(".frames img")
    times = []
    # Across the end of a batch of steps, at the pace of someone skimming
    for _ in range(40):
        page.wait_for_timeout(250)
        times.append(page.evaluate(TIME_A_STEP, "main"))
    print(
        f"\nNext step in a {view}: median {median(times):.0f} ms, 90th percentile {quantiles(times, n=10)[-1]:.0f} ms"
    )
    assert median(times) < 50


@pytest.mark.timeout(900)
def test_a_long_episode_opens_within_twice_the_time_of_a_short_one(users, page_for, frames):
    task = make_task()
    episodes = [episode_of(task, length, frames) for length in (20, 100_000)]
    times = {episode: [] for episode in episodes}
    for _ in range(7):
        for episode in episodes:
            # A browser that has seen none of its frames
            page = page_for(users.researcher)
            page.add_init_script(TIME_THE_OPENING)
            page.goto(episode.get_absolute_url())
            times[episode].append(page.evaluate("window.opened"))
            assert page.locator(".position").inner_text() == f"1 / {episode.step_count}"
            page.close()
    short, long = map(median, times.values())
    print(f"\nOpening: 20 steps {short:.0f} ms, 100,000 steps {long:.0f} ms, ratio {long / short:.2f}")
    assert long < 2 * short
