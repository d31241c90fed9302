"""The comparison view, with real workers scoring behind it."""

import pytest
from playwright.sync_api import expect

from benchmark.core import blobs
from benchmark.harness.ledger import add_step
from tests.benchmark.visual import scenes
from tests.support import make_episode, make_task
from vmcontrol.actions import Action

TAG = "<img src=x onerror=alert(1)>"


def upload(page, reference, candidate):
    page.get_by_role("link", name="Visual score").click()
    for side, files in (("Reference", reference), ("Candidate", candidate)):
        chosen = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
        page.get_by_label(side).set_input_files(chosen)
    page.get_by_role("button", name="Score").click()


def views(page):
    return [world.get_attribute("transform") for world in page.locator(".visual-world").all()]


@pytest.mark.sweep
def test_an_uploaded_pair_is_scored_and_explained(page_for, users):
    scene = scenes.without("credit") | {
        "note": scenes.edited("note", text="Growth was shaky", color="#d00000")["note"],
        "marker": scenes.edited("marker", box=scenes.Box(500, 250, 14, 14))["marker"],
        "tag": scenes.Item(scenes.Box(260, 160, 370, 28), "#000000", TAG.replace("<", "&lt;")),
    }
    page = page_for(users.researcher)
    upload(page, {"wanted.svg": scenes.svg(scenes.CHART)}, {"got.svg": scenes.svg(scene)})
    losses, reference, candidate = (
        page.locator(each) for each in (".visual-loss", "[data-pane=reference]", "[data-pane=candidate]")
    )

    expect(losses).to_have_count(2)
    expect(losses.filter(has_text="extra")).to_contain_text(TAG)
    expect(losses.filter(has_text="missing")).to_contain_text("source: finance team")
    expect(reference.locator(".is-missing .visual-box")).to_be_visible()
    expect(candidate.locator(".is-missing .visual-ghost")).to_be_visible()
    expect(candidate.locator(".visual-matched")).to_have_count(2)
    points = [float(each) for each in page.locator(".visual-points").all_text_contents()]
    assert points == sorted(points, reverse=True)
    assert 1 - sum(points) == pytest.approx(
        float(page.locator("[data-metric=block_match] b").text_content()), abs=0.002
    )

    page.keyboard.press(">")
    expect(losses.locator("del")).to_have_text("steady")
    expect(losses.locator("ins")).to_have_text("shaky")
    page.locator("[data-metric=color]").click()
    expect(candidate.locator(".visual-swatch")).to_have_attribute("fill", "#d00000")
    page.locator("[data-metric=element_position]").click()
    expect(losses).to_contain_text("100 px right, 30 px down")
    expect(reference.locator(".visual-arrow")).to_be_visible()
    candidate.locator(".visual-box").click()
    expect(losses).to_have_attribute("aria-pressed", "true")

    fitted = views(page)
    for _ in range(4):
        page.get_by_label("Zoom in").click()
    zoomed = views(page)
    reference.drag_to(reference, source_position={"x": 100, "y": 100}, target_position={"x": 200, "y": 160})
    panned = views(page)
    assert len({fitted[0], zoomed[0], panned[0]}) == 3
    assert zoomed[0] == zoomed[1]
    assert panned[0] == panned[1]

    page.get_by_role("button", name="Slider").click()
    assert reference.bounding_box() == candidate.bounding_box()
    page.locator(".visual-divider").drag_to(
        page.locator(".visual-stage"), target_position={"x": reference.bounding_box()["width"] / 4, "y": 200}
    )
    assert float(page.locator(".visual-divider").get_attribute("aria-valuenow")) == pytest.approx(25, abs=0.5)
    page.get_by_role("button", name="Onion skin").click()
    page.get_by_label("How much of the candidate shows").fill("20")
    expect(candidate.locator("image").first).to_have_css("opacity", "0.2")
    page.get_by_role("button", name="Heat map").click()

    page.reload()
    expect(page.locator(".visual-heat")).to_be_visible()
    expect(page.locator("[data-metric=element_position]")).to_have_attribute("aria-pressed", "true")
    page.get_by_text("How these scores were made").click()
    expect(page.locator(".visual-why dl")).to_contain_text("Chromium")


def test_a_page_that_cannot_be_rendered_shows_its_cause(page_for, users):
    page = page_for(users.researcher)
    upload(page, {"wanted.pdf": scenes.pdf(scenes.CHART)}, {"got.pdf": b"%PDF-1.7 cut short"})
    expect(page.locator(".visual-status")).to_contain_text("Candidate: got.pdf cannot be read as a PDF")


@pytest.mark.sweep
def test_the_replay_compares_each_step_and_charts_them(page_for, users):
    stages = [{"title": scenes.CHART["title"]}, scenes.without("west"), scenes.CHART]
    task = make_task(files={"goal.png": scenes.png(scenes.CHART)}, reference_render="goal.png")
    episode = make_episode(task, outcome="failed")
    for scene in stages:
        add_step(
            episode, Action(kind="click", x=5, y=5), before="", after=blobs.put(scenes.png(scene), "png")
        )
    page = page_for(users.viewer)
    page.goto(episode.get_absolute_url())
    page.get_by_role("button", name="Reference", exact=True).click()

    page.locator("[data-metric=element_match]").click()
    expect(page.locator(".visual-loss")).to_have_count(4)
    dots = page.locator(".visual-trend .point")
    expect(dots).to_have_count(3)
    heights = [dot.bounding_box()["y"] for dot in dots.all()]
    assert heights[0] > heights[1] > heights[2]

    dots.nth(1).click(force=True)
    expect(page.locator(".position")).to_have_text("2 / 3")
    expect(page.locator(".visual-loss")).to_have_count(1)
    page.keyboard.press("End")
    expect(page.locator("[data-metric=element_match] b")).to_have_text("1.000")
    expect(page.locator("[data-pane=candidate] figcaption")).to_have_text("Step 3")
    page.reload()
    expect(page.locator(".visual-losses")).to_contain_text("No difference lowered this score")
