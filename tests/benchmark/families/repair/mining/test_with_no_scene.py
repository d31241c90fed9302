"""Mining where the pictures come from the project's own tests."""

import json

import pytest

from benchmark.families.repair.commands import mine
from benchmark.families.repair.mining.drafts import Draft
from benchmark.imports.importer import Importer, open_inputs
from benchmark.models import Task
from tests.benchmark.families.repair.mining.projects import LIST, LISTS, repository
from tests.benchmark.families.repair.support import command_json, diff, judged

pytestmark = pytest.mark.django_db


def test_asserted_markup_becomes_a_hidden_scene_and_a_second_use_resumes(tmp_path, users, client_for):
    words = (
        repository(tmp_path / "lists", LISTS),
        "v0..v4",
        "--install",
        "true",
        "--install-file",
        "x",
        "--repeats",
        "1",
    )
    mined = command_json(mine, *words)
    assert [row["left"] for row in mined["funnel"]] == [4, 2, 2, 1, 1]
    task = Task.objects.get(key=mined["candidates"][0]["task"])
    document = task.current.document
    assert (document["FAIL_TO_PASS"], document["watched"]) == (["is numbered"], ["is numbered"])
    assert document["images"] == ["bug.png"] and len(Draft(task).views) == 1

    page = client_for(users.researcher).get(f"{mined['page']}4/").text
    assert all(
        part in page for part in ("The picture is the same", "After the fix", "exports.version", "Try again")
    )
    assert command_json(mine, *words)["candidates"] == mined["candidates"]


@pytest.mark.sweep
def test_a_whole_text_only_suite_is_given_scenes(tmp_path):
    clone = repository(tmp_path / "lists", LISTS)
    tests, fixed = (LISTS[subject]["test/list.test.js"] for subject in list(LISTS)[:2])
    row = {
        "problem_statement": "Bullets.",
        "base_commit": "v0",
        "repo": "someone/lists",
        "PASS_TO_PASS": "[]",
    }
    row |= {
        "patch": "diff --git a/list.js b/list.js\n" + diff("list.js", LIST.replace("ul>", "ol>"), LIST),
        "test_patch": "diff --git a/test/list.test.js b/test/list.test.js\n"
        + diff("test/list.test.js", fixed, tests),
        "FAIL_TO_PASS": '["is numbered"]',
    }
    rows = [row | {"instance_id": "lists-1"}, row | {"instance_id": "other-1", "repo": "someone/other"}]
    (file := tmp_path / "instances.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with open_inputs([file]) as inputs:
        Importer(inputs, "public").run()

    mined = command_json(mine, clone, "--suite", "public", "--install", "true", "--repeats", "2", "--upgrade")
    assert [each.get("task") for each in mined["candidates"]] == ["lists-1"]
    task = Task.objects.get(key="lists-1")
    assert Draft(task).objections() == []
    assert judged(task, row["patch"]).outcome == "passed"
    assert judged(task, "").checks["drawings_match"]["score"] == 0


PLOTS = {
    "matplotlib": "import matplotlib.pyplot as plt\n    return plt.bar([1, 2], numpy.random.rand(2), color=COLOUR)",
    "plotly": "import plotly.graph_objects as go\n    return go.Figure(go.Bar(y=[1, 2], marker_color=COLOUR))",
    "altair": "return altair.Chart({'values': [{'a': 1}]}).mark_bar(color=COLOUR).encode(y='a:Q').to_dict()",
    "bokeh": "from bokeh.plotting import figure\n    return figure().vbar(x=[1, 2], top=[1, 2], color=COLOUR)",
}


@pytest.mark.sweep
def test_the_figures_of_each_python_library_are_drawn_with_no_option(tmp_path):
    code = "import altair, bokeh, numpy, plotly\nCOLOUR = 'red'\n"
    code += "".join(f"def with_{name}():\n    {body}\n" for name, body in PLOTS.items())
    tests = "".join(
        f"def test_{name}():\n    bars.with_{name}()\n    assert bars.COLOUR == 'green'\n" for name in PLOTS
    )
    history = {
        "Start": {
            "pyproject.toml": f'[project]\nname = "bars"\ndependencies = {list(PLOTS)}',
            "bars.py": code,
        },
        "Green": {"bars.py": code.replace("red", "green"), "tests/test_bars.py": f"import bars\n{tests}"},
    }
    (found,) = command_json(mine, repository(tmp_path / "bars", history), "v1", "--repeats", "2")[
        "candidates"
    ]
    assert found.get("reason") is None
    watched = Task.objects.get(key=found["task"]).current.document["watched"]
    assert watched == sorted(f"tests/test_bars.py::test_{name}" for name in PLOTS)


@pytest.mark.sweep
@pytest.mark.parametrize(
    "runner",
    [{"jest": "^29.0.0", "jest-environment-jsdom": "^29.0.0"}, {"vitest": "^1.0.0", "jsdom": "^24.0.0"}],
)
def test_a_change_of_style_that_no_test_sees_is_drawn_on_a_phone(tmp_path, runner):
    before = {
        "package.json": {
            "keywords": ["mobile"],
            "devDependencies": runner,
            "jest": {"testEnvironment": "jsdom"},
        },
        "vitest.config.mjs": "export default { test: { environment: 'jsdom', globals: true } };\n",
        "src/tag/tag.less": "@tone: red;\n.tag { color: @tone }\n",
        "src/tag/tag.test.js": """test("draws", () => {
            document.body.innerHTML = `<p class="tag">${Math.random()} on ${new Date().toDateString()}</p>`;
            expect(document.body.textContent).toContain("Apr 01 2024");
        });\n""",
    }
    history = {
        "Start": before,
        "Blue": {"src/tag/tag.less": before["src/tag/tag.less"].replace("red", "blue")},
    }
    (found,) = command_json(mine, repository(tmp_path / "tags", history), "v1", "--repeats", "2")[
        "candidates"
    ]
    assert (found.get("reason"), found.get("FAIL_TO_PASS"), found.get("PASS_TO_PASS")) == (None, 0, 1)
    task = Task.objects.get(key=found["task"])
    assert task.tags == ["phone"]
    assert [judged(task, patch).outcome for patch in (task.current.document["patch"], "")] == [
        "passed",
        "failed",
    ]
