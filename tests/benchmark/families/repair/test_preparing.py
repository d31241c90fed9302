import json
from datetime import date

import pytest
from bs4 import BeautifulSoup
from django.conf import settings

from benchmark.catalog.needs import lacks
from benchmark.core import blobs
from benchmark.families.repair import caches, packages, playground
from benchmark.families.repair.history import fetched
from benchmark.families.repair.instance import instance_of
from benchmark.families.repair.recipes import recipe_for, users_recipes
from benchmark.families.repair.workspace import Workspace
from benchmark.models import Episode, Task
from benchmark.runs.validation import judged_by, validate
from deskcheck.commands import prepare
from tests.benchmark.families.repair import multimodal as made
from tests.benchmark.families.repair.support import command_json, judged
from tests.benchmark.imports.support import import_paths
from tests.support import png
from vmcontrol.clean.sandbox import clean_sandbox
from vmcontrol.errors import DeskcheckError

pytestmark = pytest.mark.django_db
SUITE = "swe-bench-multimodal"


def prepared(tmp_path, repository=made.FILES, **fields):
    commit = made.make_clone(tmp_path / "clones/acme/tint", repository)
    import_paths([made.make_checkout(tmp_path / "checkout", commit, **fields)])
    (said,) = command_json(prepare, SUITE, "--clones", tmp_path / "clones", "-j", 1)["tasks"]
    assert said == {"id": made.KEY, "ready": True, "reason": ""}
    return Task.objects.get(key=made.KEY)


def test_a_checkout_imports_with_its_split_pictures_assets_and_line_ends(tmp_path):
    report = import_paths([made.make_checkout(tmp_path)]).to_json()
    assert (report["tasks"], report["suites"], report["skipped"], report["notes"]) == (1, [SUITE], [], [])
    version = Task.objects.get(key=made.KEY).current
    document, spec = version.document, version.spec()
    assert (document["patch"], document["version"], document["node_version"]) == (made.GOLD, "3.10", 21)
    assert (spec.tags, spec.images, spec.container_image) == (["dev"], [made.PICTURE], "acme/tint-7:latest")
    assert spec.environment_files() == {made.PICTURE}
    assert blobs.read(version.files["test_assets/test/logo.png"]).startswith(b"\x89PNG")


def test_an_issues_pictures_stand_where_its_text_has_them(tmp_path, users, client_for):
    text = f'<b>Before</b> ![a]({made.PICTURE}) then <img width="9" src="{made.PICTURE}"> and ![b](gone.png)'
    import_paths([made.make_checkout(tmp_path, files={"problem_statement.md": text})])
    page = BeautifulSoup(
        client_for(users.annotator).get(Task.objects.get().get_absolute_url()).text, "html.parser"
    )
    said = [part.name or str(part) for part in page.select_one("#instruction")]
    assert said == ["<b>Before</b> ", "a", " then ", "a", " and ![b](gone.png)"]
    assert [picture["src"][0] for picture in page.select(".picture")] == ["/", "/"]


def test_a_prepared_instance_is_judged_by_its_tests_and_by_what_they_draw(tmp_path, users, client_for):
    task = prepared(tmp_path)
    validation = validate(task, repeats=1)
    assert (validation.status, judged_by(task)) == ("valid", ["tests", "visual"]), validation.reason

    same = judged(task, made.edit("KINDS[word]", '(word === "const" ? "keyword" : KINDS[word])'))
    assert (same.outcome, same.published_score) == ("passed", None)
    disguised = judged(task, made.edit('.join(" ")', '.join(" ") + "<!-- keyword -->"'))
    assert (disguised.outcome, disguised.published_score) == ("failed", 1)
    assert disguised.reason == "It looks wrong: the tests draw just what they drew before the patch."
    otherwise = judged(task, made.edit('"plain"', '"keyword"'))
    assert (otherwise.outcome, otherwise.published_score) == ("unscored", 1)

    researcher = client_for(users.researcher)
    page = researcher.get(f"/repair/episodes/{otherwise.pk}/")
    assert [title for title, _ in page.context["pictures"]] == ["Before", "Candidate", "Reference"]
    assert page.context["shown"].view == "tint-marks-const-1"
    assert list(researcher.get(f"/leaderboards/{SUITE}/").context["stricter"]) == [otherwise, disguised]

    # Preparing or importing again changes nothing.
    import_paths([tmp_path / "checkout"])
    command_json(prepare, SUITE, "-j", 1)
    assert Task.objects.get(pk=task.pk).current == task.current


@pytest.mark.sweep
@pytest.mark.parametrize(("first_line", "output"), [("", "example.js"), ('require("fs");', "index.html")])
def test_the_playground_runs_the_working_tree_in_a_page_or_in_node(tmp_path, first_line, output):
    task = prepared(tmp_path, made.FILES | {"src/index.js": first_line + made.SOURCE})
    project, files = instance_of(task.current.document).on_the_desktop(), task.current.files
    with clean_sandbox(shown=packages.mounts(project.packages, packages.tree_of(project, files))) as sandbox:
        workspace = Workspace(sandbox, project, files)
        workspace.record_base()
        workspace.furnish()
        playground.start(workspace)
        done = workspace.run(f"echo 'exports.added = 1;' >> src/index.js; scene && cat $OUT/{output}")
    assert "added" in done.stdout and "The project exports" in done.stdout


def test_what_cannot_be_prepared_says_why(tmp_path):
    import_paths([made.make_checkout(tmp_path / "checkout")])

    def reason():
        (said,) = command_json(prepare, SUITE, "--clones", tmp_path, "-j", 1)["tasks"]
        assert not said["ready"]
        return said["reason"]

    assert lacks(Task.objects.get().current) == ["its source and its packages (deskcheck prepare SUITE)"]
    assert reason() == f"There is no clone of acme/tint. Clone it into {tmp_path}/acme/tint."
    made.make_clone(tmp_path / "acme/tint")
    assert reason() == "The clone of acme/tint lacks the commit 111111111111. Fetch it there."


def test_a_published_rows_pictures_and_assets_are_downloaded(tmp_path, serve):
    server, commit = serve(bug=png()), made.make_clone(tmp_path / "acme/tint")
    import_paths([made.make_checkout(tmp_path / "checkout", commit)])
    own = ("images", "test_files", "id", "instruction", "container_image", "activate", "timeout")
    row = {name: value for name, value in Task.objects.get().current.document.items() if name not in own}
    assets = {
        "problem_statement": [f"{server.url}/bug"],
        "test_patch": [{"path": "test/logo.png", "url": f"{server.url}/logo"}],
    }
    row |= {"instance_id": "acme__tint-8", "image_assets": json.dumps(assets)}
    (tmp_path / "rows.jsonl").write_text(json.dumps(row))
    import_paths([tmp_path / "rows.jsonl"])

    def reason():
        options = ("--task", "acme__tint-8", "--clones", tmp_path, "--allow-host", server.host, "-j", 1)
        return command_json(prepare, SUITE, *options)["tasks"][0]["reason"]

    assert f"{server.url}/logo could not be downloaded. 127.0.0.1 answered 404" in reason()
    server.pages["/logo"] = (200, {}, png())
    assert reason() == ""
    files = Task.objects.get(key="acme__tint-8").current.files
    assert blobs.read(files[f"{server.url}/bug"]) == blobs.read(files["test_assets/test/logo.png"]) == png()


def test_one_commit_is_fetched_where_there_is_no_clone(tmp_path):
    commit = made.make_clone(tmp_path / "origin")
    clone = fetched((tmp_path / "origin").as_uri(), commit, tmp_path / "cache")
    assert packages.of_source(clone.snapshot(commit))["package.json"]["devDependencies"]["chai"] == "^4"


def test_manifests_that_differ_only_in_their_own_version_share_a_tree():
    def wanted(version, mocha):
        lock = {
            "version": version,
            "packages": {"": {"version": version}, "node_modules/mocha": {"version": mocha}},
        }
        files = {"package.json": made.PACKAGE | {"version": version}, "package-lock.json": lock}
        return packages.manifests(lambda name: name in files and json.dumps(files[name]).encode())

    assert wanted("1.0.0", "10.1.0") == wanted("1.0.1", "10.1.0") != wanted("1.0.1", "10.2.0")


def test_a_package_inside_the_repository_brings_its_dependencies():
    files = {
        "package.json": {"devDependencies": {"self": "file:.", "rules": "file:./tools/rules", "chai": "^4"}},
        "tools/rules/package.json": {"dependencies": {"chai": "^3", "composer": "^1"}},
    }
    wanted = packages.manifests(lambda name: name in files and json.dumps(files[name]).encode())
    assert wanted["package.json"]["devDependencies"] == files["package.json"]["devDependencies"] | {
        "composer": "^1"
    }


def test_a_users_recipe_changes_only_what_it_names_and_only_in_its_era(tmp_path, settings):
    settings.HOME = tmp_path
    (tmp_path / "recipes").mkdir()
    (tmp_path / "recipes/tint.yaml").write_text("repo: Acme/Tint\nuntil: 2020-12-31\nnode: 13\n")
    script = made.SCRIPT.format(
        'xvfb-run --server-args="-screen 0 8x8x24" su me -c "pnpm run check /testbed"'
    )
    document = {"repo": "acme/tint", "eval_script": script}
    old, new = (recipe_for(document, date(year, 6, 1), users_recipes()) for year in (2020, 2021))
    assert (old.node, new.node) == (12, 16)
    assert old.test == new.test == 'cd /home/user/repo\nbash -c "npm run check -- /home/user/repo"'
    (tmp_path / "recipes/tint.yaml").write_text("repo: acme/tint\nnodejs: 12\n")
    with pytest.raises(DeskcheckError, match=r"tint\.yaml is not valid: .*nodejs"):
        users_recipes()


def test_an_admin_sees_the_caches_and_prunes_them(tmp_path, monkeypatch, users, client_for):
    monkeypatch.setenv("DESKCHECK_KITS", str(tmp_path))
    import_paths([made.make_checkout(tmp_path / "checkout")])
    task = Task.objects.get(key=made.KEY)
    tree = packages.trees_home() / "ab12"
    (tree / "mocha").mkdir(parents=True)
    (tree / "mocha/index.js").write_bytes(b"x" * 2048)
    (tree / "elsewhere").symlink_to(settings.HOME)
    admin, chosen = client_for(users.admin), {"cache": ["packages/ab12", "../checkout"]}
    page = admin.get("/repair/caches/")
    assert [cache.path for cache in page.context["unused"]] == [tree]
    assert 2048 < {cache.path: size for cache, size in page.context["rows"]}[tree] < 3000 + 2 * 4096

    run = task.suite.runs.create(name="live")
    live = Episode.objects.create(run=run, task=task, version=task.current, status="running")
    assert "under way" in admin.post("/repair/caches/", chosen, follow=True).text and tree.is_dir()
    live.delete()
    admin.post("/repair/caches/", chosen)
    assert tree not in [cache.path for cache in caches.caches()]
    assert settings.HOME.is_dir() and (tmp_path / "checkout").is_dir()


@pytest.mark.sweep
def test_a_package_that_does_not_resolve_is_no_zero(tmp_path):
    package = made.PACKAGE | {"dependencies": {"chai": "0.0.0-none"}, "devDependencies": {}}
    commit = made.make_clone(tmp_path / "acme/tint", made.FILES | {"package.json": json.dumps(package)})
    import_paths([made.make_checkout(tmp_path / "checkout", commit)])
    (said,) = command_json(prepare, SUITE, "--clones", tmp_path, "-j", 1)["tasks"]
    assert not said["ready"] and "did not install" in said["reason"] and "chai@0.0.0-none" in said["reason"]
    assert validate(Task.objects.get(key=made.KEY)).status == "unrunnable"


BAR = """function drawBar(share) {
  const canvas = document.body.appendChild(document.createElement("canvas")), pen = canvas.getContext("2d");
  const width = 3 * share;
  pen.fillRect(0, 0, width, 20);
  return width;
}
"""
KARMA = """module.exports = (karma) => karma.set({
  frameworks: ["jasmine"], files: ["src/*.js", "test/*.js"], browsers: ["Chrome", "Firefox"], singleRun: true,
});
"""
BAR_TESTS = """describe("bar", function () {
  it("is capped", function () { expect(drawBar(150)).toBeLessThanOrEqual(200); });
  it("is broken, and on no list", function () { expect(1).toBe(2); });
});
"""


@pytest.mark.sweep
def test_a_canvas_is_captured_in_karma_and_a_log_of_failures_must_show_that_the_tests_ran(tmp_path):
    tools = {"karma": "^6", "karma-jasmine": "^5", "jasmine-core": "^4", "karma-chrome-launcher": "^3"}
    files = {
        "package.json": json.dumps({"devDependencies": tools}),
        "karma.conf.js": KARMA,
        "src/bar.js": BAR,
    }

    def change(old, new):
        return made.git_diff("src/bar.js", BAR.replace(old, new), files)

    own = {
        "gold.patch": change("3 * share", "Math.min(200, 3 * share)"),
        "test.patch": made.git_diff("test/bar.js", BAR_TESTS, files),
        "tests.json": json.dumps({"FAIL_TO_PASS": ["bar is capped "], "PASS_TO_PASS": []}),
    }
    fields = {"log_parser": "parse_log_chart_js", "eval_type": "fail_only", "command": "npx karma start"}
    task = prepared(tmp_path, files, files=own, **fields)
    validation = validate(task, repeats=1)
    assert (validation.status, judged_by(task)) == ("valid", ["tests", "visual"]), validation.reason
    says_so = judged(task, change("return width", "return Math.min(200, width)"))
    assert (says_so.outcome, says_so.published_score) == ("failed", 1)
    skips = judged(task, change("function drawBar", "it = xit;\nfunction drawBar"))
    assert skips.outcome == "failed"
