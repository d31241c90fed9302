import io
import json
import os
from collections import Counter
from pathlib import Path

import pytest
from PIL import Image

from benchmark.catalog.needs import lacks
from benchmark.catalog.starter import load_starter_suite
from benchmark.core import blobs
from benchmark.families.repair.mining import giveaways, shipped
from benchmark.families.repair.mining.changes import Size
from benchmark.families.repair.preparing import Preparer
from tests.benchmark.families.repair.support import judged
from tests.benchmark.families.repair.test_debugging import started, submit
from tests.support import ROOT

FOLDER = ROOT / "fixtures/visual-repair"
DOCUMENTS = shipped.task_documents(FOLDER)
CLONES = os.environ.get("VISUAL_REPAIR_CLONES")


def test_the_suite_has_the_breadth_that_it_promises():
    kinds = Counter(tag for each in DOCUMENTS for tag in each["tags"])
    assert len(DOCUMENTS) >= 50 and len({each["repo"] for each in DOCUMENTS}) >= 4
    assert kinds["plotting"] >= 20 and kinds["phone"] >= 10
    assert 3 * sum(not Size(**each["size"]).is_small for each in DOCUMENTS) >= len(DOCUMENTS)
    assert all(each["issue_author"] == {"kind": "model"} and "patch" not in each for each in DOCUMENTS)
    assert json.loads((FOLDER / "funnel.json").read_bytes())[-1]["left"] == len(DOCUMENTS)


@pytest.mark.django_db
def test_its_page_says_how_it_was_made_before_it_is_prepared(users, client_for):
    suite = load_starter_suite(FOLDER)
    assert lacks(suite.tasks.first().current) == [shipped.NEEDS_PREPARING]
    page = client_for(users.annotator).get(suite.get_absolute_url()).text
    assert all(
        part in page
        for part in ("How many commits became tasks", "21 to 100 lines", "TypeScript", "youzan/vant")
    )


@pytest.mark.sweep
@pytest.mark.django_db
@pytest.mark.skipif(not CLONES, reason="VISUAL_REPAIR_CLONES names no folder of clones")
@pytest.mark.parametrize("key", [each["id"] for each in DOCUMENTS])
def test_an_instance_is_rebuilt_from_its_facts_and_its_picture_shows_its_bug(key):
    task = load_starter_suite(FOLDER).tasks.get(key=key)
    Preparer(Path(CLONES), (), print).rebuild(task)
    document = task.current.document
    assert giveaways.in_text(task.instruction, document) == ""
    assert judged(task, document["patch"]).outcome == "passed"
    assert judged(task, "").checks["drawings_match"]["score"] == 0


EXAMPLES = {
    "seaborn-ba786bc14e": (
        "example.py",
        "import seaborn\nseaborn.histplot([1, 2, 2], color='#ff0000', alpha=1)\n",
    ),
    "vant-4d1e1b5871": (
        "example.tsx",
        """import { mount } from '../test'; import { Button } from './button';
        test('playground', () => { mount(Button, { props: { color: '#ff0000', block: true } }); });""",
    ),
}


@pytest.mark.sweep
@pytest.mark.django_db
@pytest.mark.skipif(not CLONES, reason="VISUAL_REPAIR_CLONES names no folder of clones")
@pytest.mark.parametrize("key", EXAMPLES)
def test_the_solver_draws_an_example_of_its_own_and_changes_no_file(key, backend):
    task = load_starter_suite(FOLDER).tasks.get(key=key)
    Preparer(Path(CLONES), (), print).rebuild(task)
    episode, call = started(task)
    name, example = EXAMPLES[key]
    call("write_file", path=f"~/playground/{name}", content=example)
    drawn = call("render_scene")
    assert red_pixels(drawn.observation.pictures["tool_picture"]) > 2000, drawn.step.feedback
    assert call("shell", command="git status --short").step.feedback.strip() == "Exit status 0."
    call("apply_patch", patch=task.current.document["patch"])
    assert submit(episode) == "passed"


def red_pixels(picture):
    counts = Image.open(io.BytesIO(blobs.read(picture))).convert("RGB").getcolors(2**24)
    return sum(count for count, colour in counts if colour == (255, 0, 0))
