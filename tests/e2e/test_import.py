import json
import shutil

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from benchmark.models import Episode
from tests.benchmark.formats import synthetic as make
from tests.benchmark.imports.support import import_paths
from tests.e2e.inspection import flaws


def test_a_zip_is_previewed_imported_and_replayed(page_for, users, tmp_path):
    make.osworld(tmp_path / "results", actions=["WAIT", "pyautogui.click(80, 45)", "DONE"], score="1")
    make.write(
        make.osworld(tmp_path / "results", "crashed", score=None) / "traj.jsonl", [{"Error": "<b>died</b>"}]
    )
    make.write(tmp_path / "results/<img src=x>.json", make.LFS_POINTER)
    page = page_for(users.researcher)
    page.get_by_role("link", name="Import", exact=True).click()
    page.locator("input[type=file]").set_input_files(
        shutil.make_archive(tmp_path / "run", "zip", tmp_path / "results")
    )

    expect(page.get_by_role("row", name="OSWorld results")).to_contain_text("2")
    expect(page.get_by_role("row", name="run.zip/<img src=x>.json")).to_contain_text("Git LFS pointer")
    assert not Episode.objects.exists()
    page.get_by_label("Suite").fill("mine")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("2 new episodes.")).to_be_visible()

    page.get_by_role("link", name="Open the run").click()
    expect(page.locator("#summary")).to_contain_text("50.0%")
    expect(page.locator("#summary")).to_contain_text("As OSWorld reports it100.0%")
    episode = Episode.objects.get(outcome="passed", run__suite__name="mine")
    page.goto(f"{episode.get_absolute_url()}?step=2")
    expect(page.locator(f"img[src*='{episode.steps.get(number=1).after}']").first).to_be_visible()
    expect(page.get_by_text("pyautogui.click(80, 45)")).to_be_attached()


@pytest.mark.sweep
def test_a_recording_plays_and_seeks_and_a_patch_is_coloured(page_for, users, tmp_path):
    video = cv2.VideoWriter(
        make.osworld(tmp_path) / "recording.mp4", cv2.VideoWriter.fourcc(*"vp09"), 2, (64, 48)
    )
    for shade in range(40):
        video.write(np.full((48, 64, 3), shade, np.uint8))
    video.release()
    make.mini_swe_agent(tmp_path / "mini")
    import_paths([tmp_path])
    page = page_for(users.researcher)
    page.goto(Episode.objects.exclude(recording="").get().get_absolute_url())
    page.get_by_role("button", name="Recording").click()
    reached = page.locator("video").evaluate(
        """async (video) => {
            video.muted = true;
            await video.play();
            video.pause();
            video.currentTime = 15;
            await new Promise((done) => (video.onseeked = done));
            return video.currentTime;
        }"""
    )
    assert reached == 15

    page.goto(Episode.objects.get(patch=make.PATCH).get_absolute_url())
    for text in ("Look.", "$ ls", "a.py"):
        expect(page.get_by_text(text, exact=True).first).to_be_visible()
    page.get_by_role("button", name="Patch").click()
    expect(page.locator("ins")).to_have_text("+new")


def test_a_dropped_file_that_is_no_result_says_why(page_for, users):
    page = page_for(users.researcher)
    page.goto("/import/")
    dropped = page.evaluate_handle(
        """() => {
            const data = new DataTransfer();
            data.items.add(new File(['{"trajectory": ['], "a.traj"));
            return data;
        }"""
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": dropped})
    expect(page.get_by_text("No tasks or results were recognised.")).to_be_visible()
    expect(page.get_by_role("row", name="a.traj")).to_contain_text("cut off")


def test_a_run_is_renamed_deleted_and_restored_and_its_import_undone(page_for, users, tmp_path):
    make.write(make.osworld(tmp_path).parents[1] / "all_result.json", "{'os': {'a': 1.0, 'b': 0.0}}")
    make.write(tmp_path / "scores.csv", "task,score\na,1\n")
    import_paths([tmp_path])
    page = page_for(users.researcher)
    page.goto("/import/")
    page.get_by_role("link", name="Past imports").click()
    page.get_by_role("link", name=tmp_path.name).click()
    expect(page.get_by_text("states 2 episodes, but 1 was read")).to_be_visible()
    expect(page.get_by_role("row", name="scores.csv")).to_contain_text("looks like results")
    report = page.url

    page.get_by_role("link", name="synthetic", exact=True).click()
    page.get_by_text("Manage").click()
    page.get_by_role("button", name="Rename…").click()
    page.get_by_label("Name", exact=True).fill("Baseline")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Baseline")
    page.get_by_text("Manage").click()
    page.get_by_role("link", name="Delete…").click()
    page.get_by_role("button", name="Move to the trash").click()
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_text("The run Baseline is restored.")).to_be_visible()

    page.goto(report)
    page.get_by_role("link", name="Undo…").click()
    page.get_by_role("button", name="Undo the import").click()
    expect(page.get_by_text("This import was undone.")).to_be_visible()
    assert not Episode.objects.exists()


@pytest.mark.sweep
def test_a_file_in_no_known_format_is_mapped_by_pointing_at_its_fields(page_for, users, tmp_path):
    steps = [{"action": "pyautogui.click(80, 45)", "screenshot": "1.png"}, {"action": "DONE"}]
    results = [
        {"id": name, "goal": "Press OK.", "mark": mark, "log": steps} for name, mark in (("a", 10), ("b", 3))
    ]
    (file := tmp_path / "mine.json").write_text(json.dumps(results))
    page = page_for(users.researcher)
    page.goto("/import/")
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("link", name="Choose the fields").wait_for()
    page.get_by_role("link", name="Choose the fields").click()
    page.get_by_label("Score", exact=True).select_option("mark")
    expect(page.locator("#preview")).to_contain_text("above the full score")
    page.get_by_label("Full score").fill("10")
    page.get_by_label("Full score").blur()
    expect(page.get_by_role("row", name="passed")).to_contain_text("Click")
    assert flaws(page) == []
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the mapping").click()
    assert json.loads(download.value.path().read_text())["action"] == "log[].action"
    page.get_by_role("button", name="Read all the files this way").click()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("2 new episodes.")).to_be_visible()
    assert sorted(Episode.objects.values_list("score", "step_count")) == [(0.3, 2), (1, 2)]
