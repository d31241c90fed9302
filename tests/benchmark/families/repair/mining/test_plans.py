import difflib
import random
from datetime import date

import pytest

from benchmark.families.repair import packages
from benchmark.families.repair.mining import changes, plans
from benchmark.families.repair.mining.changes import Rejected
from benchmark.families.repair.mining.plans import Planner
from tests.benchmark.families.repair.mining.projects import change_of
from vmcontrol.errors import SandboxError

TESTS = "class TestBars:\n    def test_one(self):\n        pass\n\n    def test_two(self):\n        save('wide_bars')\n"
PYTHON = {"charts/__init__.py": "A = 1\n", "tests/test_bars.py": TESTS}
FIX = {"charts/__init__.py": "A = 2\n", "tests/test_bars.py": TESTS.replace("pass", "assert 1")}


def plan(change, **options):
    return Planner(print, {}).plan(change, **options)


@pytest.mark.parametrize(
    "files",
    [
        {
            "pyproject.toml": '[project]\nname = "charts"\ndependencies = ["numpy>=1.20"]\n'
            '[project.optional-dependencies]\ndev = ["scipy", "flake8", "pandas-stubs"]\ndocs = ["ipython"]\n'
        },
        {
            "setup.py": 'NEEDS = ["numpy>=1.20"]\nsetup(name="charts", install_requires=NEEDS, tests_require=["scipy"])'
        },
        {
            "setup.cfg": "[metadata]\nname = charts\n[options]\ninstall_requires =\n  numpy>=1.20\n",
            "requirements-test.txt": "scipy  # for fits\n-e .\ngit+https://example.com/x\nblack\n",
        },
    ],
)
def test_a_python_project_gets_what_its_tests_need_as_of_the_commits_quarter(tmp_path, files):
    found = plan(change_of(tmp_path, PYTHON | files, FIX))
    assert found["packages"]["wanted"] == [
        "numpy>=1.20",
        "pytest",
        "scipy",
        "time-machine",
        "charts @ file:.",
    ]
    assert (found["packages"]["as_of"], found["packages"]["python"]) == ("2024-04-01", "3.11")
    assert found["watched"] == ["tests/test_bars.py::TestBars::test_one"]
    assert found["selected"] == [f"tests/test_bars.py::TestBars::test_{name}" for name in ("one", "two")]


def test_a_changed_baseline_picture_leads_to_the_test_that_names_it(tmp_path):
    change = change_of(
        tmp_path, PYTHON, {"charts/__init__.py": "A = 2\n", "tests/baseline/wide_bars.png": "new"}
    )
    assert plan(change)["watched"] == ["tests/test_bars.py::TestBars::test_two"]


def test_a_phone_library_in_a_workspace_is_drawn_at_a_phones_size_from_its_sources(tmp_path):
    needs = {"@ui/hooks": "workspace:^", "vue": "^3.4.21", "vitest": "^0.34.6", "eslint-plugin-vue": "^9.0.0"}
    before = {
        "package.json": {},
        "pnpm-lock.yaml": "importers:\n  packages/ui:\n    dependencies:\n"
        "      vue:\n        version: 3.4.22(typescript@5)\n",
        "packages/hooks/package.json": {"name": "@ui/hooks", "main": "dist/index.js"},
        "packages/hooks/src/index.ts": "",
        "packages/ui/package.json": {"description": "Mobile components", "dependencies": needs},
        "packages/ui/src/cell/index.less": ".cell {}\n",
        "packages/ui/src/cell/test/index.spec.ts": "",
        "packages/ui/src/tab/test/index.spec.ts": "",
    }
    change = change_of(tmp_path, before, {"packages/ui/src/cell/index.less": ".cell { margin: 0 }\n"})
    changes.check_worth_trying(change)
    found = plan(change)
    assert found["packages"]["wanted"] == [
        "@ui/hooks@file:packages/hooks",
        "less@*",
        "vitest@<0.35.0",
        "vue@3",
    ]
    assert (found["viewports"], found["test_arguments"]) == (["phone"], ["src/cell/test/index.spec.ts"])
    assert found["package_sources"] == {"@ui/hooks": "packages/hooks/src/index.ts"}
    assert "vue@3.4.22" in plan(change, exact=True)["packages"]["wanted"]


def test_a_fixture_leads_to_the_test_that_loads_it_after_the_build_that_it_needs(tmp_path):
    scripts = {
        "test": "TZ=UTC mocha --require ./hook.js test",
        "build": "npm run bundle && npm run build:types",
    }
    twin = {
        "name": "lists",
        "version": "1.2.0",
        "resolved": "https://github.com/someone/lists/tarball/v1.2.0",
    }
    before = {
        "package.json": {"scripts": scripts | {"bundle": "rollup -c", "build:types": "tsc"}},
        "package-lock.json": {"packages": {"node_modules/lists-repo": twin}},
        "src/a.js": "1\n",
        "test/markup/index.js": "require('../../build'); describe('markup', () => {});\n",
        "test/api/index.js": "describe('api', () => {});\n",
    }
    found = plan(change_of(tmp_path, before, {"src/a.js": "2\n", "test/markup/go/a.expect.txt": "a\n"}))
    assert found["test_arguments"] == ["test/markup/index.js"]
    assert found["packages"]["wanted"] == ["lists-repo@npm:lists@1.2.0"]
    assert "rollup -c\n" in found["test_command"] and "tsc" not in found["test_command"]
    assert 'TZ=UTC RESULTS="$REPORT" mocha --require ./hook.js' in found["test_command"]


def test_a_users_recipe_changes_the_plan(tmp_path, settings):
    settings.HOME = tmp_path
    (tmp_path / "recipes").mkdir()
    recipe = "repo: project\npython: '3.10'\npackages: [pillow]\nbuild: make\nas_of: 2024-02-03\n"
    (tmp_path / "recipes/charts.yaml").write_text(recipe)
    found = plan(change_of(tmp_path, PYTHON, FIX))
    assert [found["packages"][key] for key in ("python", "as_of")] == ["3.10", "2024-02-03"]
    assert "pillow" in found["packages"]["wanted"] and "\nmake\n" in found["test_command"]


@pytest.mark.parametrize(
    ("after", "reason"),
    [
        ({"docs/conf.py": "1\n", "tests/test_bars.py": TESTS + "\n"}, "only documents"),
        ({"charts/__init__.py": "A = 2\n"}, "no test and no stylesheet"),
        (FIX | {"charts/__init__.py": "A = 2\n" * 3000}, "too many for one bug"),
    ],
)
def test_what_cannot_be_an_instance_is_told_with_nothing_installed(tmp_path, after, reason):
    with pytest.raises(Rejected) as rejected:
        changes.check_worth_trying(change_of(tmp_path, PYTHON, after))
    assert reason in rejected.value.reason


def test_a_later_date_is_tried_only_for_a_package_that_is_too_new_and_no_failure_is_repeated(
    tmp_path, monkeypatch
):
    tried = []

    def install(wanted, chosen):
        tried.append(chosen.as_of)
        raise SandboxError("No solution found" if len(tried) == 1 else "The disk is full.")

    monkeypatch.setattr(plans, "install_kit", lambda *_: None)
    monkeypatch.setattr(packages, "installed", install)
    planner, change = Planner(print, {}), change_of(tmp_path, PYTHON, FIX)
    for _ in range(2):
        with pytest.raises(SandboxError, match="disk is full"):
            planner.installed(change)
    assert tried == ["2024-04-01", "2024-05-01"]
    assert plans.dates_for(date(2024, 4, 1)) == [date(2024, 4, 1), date(2024, 4, 2)]


@pytest.mark.parametrize("seed", range(20))
def test_added_lines_are_read_with_their_numbers(seed):
    chance = random.Random(seed)
    words = ["a", "b", "++ c", "-- d", "@@ -1 +1 @@", "diff --git a/x b/x", ""]
    old, new = ([f"{chance.choice(words)}\n" for _ in range(chance.randrange(30))] for _ in range(2))
    patch = "diff --git a/my file.py b/my file.py\n" + "".join(difflib.unified_diff(old, new, "a/f", "b/f"))
    ((path, change),) = changes.files_of(patch).items()
    assert path == "my file.py"
    assert all(new[number - 1] == f"{line}\n" for number, line in change.added.items())
    assert len(change.added) - len(change.removed) == len(new) - len(old)
