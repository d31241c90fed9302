import json

from playwright.sync_api import expect

from tests.benchmark.formats.synthetic import write
from tests.review.triage.support import DONE, click, played, press, typed
from tests.review.workbench.support import person_run
from tests.support import make_episode, make_run, make_task


def test_three_clicks_lead_from_a_file_to_an_example_of_the_largest_causes(users, page_for, tmp_path):
    endings = ["I cannot find it."] * 3 + ["The task is complete."] * 2 + ["The answer is none."]
    rows = [
        {"task_id": number, "reward": 0, "messages": [{"role": "assistant", "content": ending}]}
        for number, ending in enumerate(endings)
    ]
    page = page_for(users.researcher)
    page.get_by_role("link", name="Import", exact=True).click()
    page.locator("input[type=file]").set_input_files(write(tmp_path / "run.json", json.dumps(rows)))

    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_role("link", name="See why episodes failed").click()
    expect(page.locator(".cause-count strong")).to_have_text(["3", "2", "1"])
    for cause, ending in zip(page.locator(".cause").all(), dict.fromkeys(endings), strict=True):
        expect(cause.locator("li").first).to_contain_text(ending[4:-1])
    page.locator(".cause li a").first.click()
    expect(page.locator(".episode")).to_contain_text("It gave up, or said that it cannot be done")


def test_from_a_flag_to_its_step_and_the_first_divergence(users, page_for):
    task = make_task()
    opening, stuck = click(60, 80), [click(400, 300)] * 3
    played(
        task,
        person_run(task, users.annotator),
        "passed",
        [opening, typed("total"), press("enter"), DONE],
        [0, 1, 2, 3, 3],
    )
    actions = [opening, *stuck, typed("total"), DONE]
    failure = played(
        task,
        make_run(task.suite),
        "failed",
        actions,
        [0, 1, 1, 1, 1, 2, 2],
        {5: "Name the column."},
        ending="done",
    )

    # The server's own workers find the flags, and the open page shows them.
    page = page_for(users.researcher)
    page.get_by_role("link", name="Triage", exact=True).click()
    page.locator("#facets").get_by_role("link", name="Loop").click()
    page.get_by_role("searchbox").fill("COLUMN")
    page.keyboard.press("Enter")
    expect(page.locator("tbody mark")).to_have_text(["column"])
    page.get_by_role("button", name="Save view").click()
    page.get_by_label("Name", exact=True).fill("Stuck on columns")
    page.keyboard.press("Enter")
    expect(page.locator(".saved a[aria-current]")).to_have_text("Stuck on columns")

    page.locator("a.flag", has_text="Loop").click()
    expect(page.locator(".episode")).to_have_attribute("data-step", "2")
    page.locator("#flags a", has_text="Said done, but failed").click()
    expect(page.locator(".episode")).to_have_attribute("data-step", "6")

    page.keyboard.press("c")
    expect(page.locator("#difference")).to_have_text("First divergence: only the left has this step")
    expect(page.locator(".half").first).to_contain_text("Click 400, 300, 3 times over.")
    for _ in stuck:
        page.keyboard.press("ArrowRight")
    expect(page.locator(".half figcaption")).to_have_text(["Before step 5 of 6", "Before step 2 of 4"])
    page.keyboard.press("d")
    expect(page.locator("#difference")).to_have_text("Only the right has this step")
    page.reload()
    expect(page.locator(".half").last).to_contain_text("Press Enter")
    page.get_by_role("link", name=f"Replay {failure.pk}").click()
    expect(page.locator(".episode")).to_have_attribute("data-step", "5")


def test_from_two_runs_to_their_patches(users, page_for):
    task = make_task()
    for outcome, line in [("passed", "return a + b"), ("failed", "return a - b")]:
        episode = make_episode(
            task, outcome=outcome, patch=f"--- a/sum.py\n+++ b/sum.py\n@@ -1 +1 @@\n-pass\n+{line}\n"
        )
    page = page_for(users.viewer)
    page.goto(episode.run.get_absolute_url())
    page.get_by_role("link", name="Compare runs").click()
    page.get_by_role("link", name="Broken 1").click()
    page.get_by_role("link", name="Compare", exact=True).click()
    expect(page.locator(".half ins")).to_have_text(["+return a - b", "+return a + b"])
