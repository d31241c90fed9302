import json

import click
import pytest
from click.testing import CliRunner

from benchmark.exports.output import Folder
from benchmark.exports.saving import save
from deskcheck.commands import export as module
from tests.benchmark.exports.support import export, full_episode, json_lines, secretive_task
from tests.support import make_episode, make_run, make_task
from vmcontrol.errors import DeskcheckError

pytestmark = pytest.mark.django_db


@pytest.fixture
def command(monkeypatch, tmp_path):
    """In this process, on the test's database."""
    monkeypatch.setattr(module, "prepare_data", lambda: None)
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        options = {"catch_exceptions": False, "standalone_mode": False}
        return CliRunner().invoke(module.command, list(map(str, arguments)), **options)

    return call


def test_the_options_filter(command):
    first = make_episode(make_task("one", related_apps=["calc"]))
    second = make_episode(make_task("two", "other"), make_run(first.task.suite, "Big", "imported"), "failed")
    for options, chosen in (
        ([], [first, second]),
        (["--suite", "OTHER"], [second]),
        (["--run", first.run_id], [first]),
        (["--run", "big"], [second]),
        (["--task", "one", "--task", "two", "--outcome", "failed"], [second]),
        (["--episode", first.pk], [first]),
        (["--kind", "imported"], [second]),
        (["--app", "calc"], [first]),
        (["--search", "do TWO"], [second]),
        (["--search", "do " * 199 + "TWO"], [second]),
    ):
        rows = json_lines(command("jsonl", "-o", "-", *options).stdout_bytes)
        assert [row["episode"] for row in rows] == [episode.pk for episode in chosen]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["csv", "--run", "scriptd"], "scripted"),
        (["csv", "--episode", "999999"], "no episode 999999"),
        (["csv", "--outcome", "error"], "Nothing to export"),
        (["csv", "--search", "do " * 201], "at most 200 words"),
        (["csv", "-o", "."], "is a folder"),
        (["csv", "-o", "-", "--json"], "both need stdout"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(arguments, cause, command, tmp_path):
    make_episode(make_task())
    with pytest.raises((DeskcheckError, click.UsageError), match=cause):
        command(*arguments)
    assert not list(tmp_path.iterdir())


def test_nothing_is_overwritten_unasked(command, tmp_path):
    episode = make_episode(make_task())
    file = tmp_path / json.loads(command("csv", "--json").stdout)["path"]
    assert file.name == f"task-{episode.pk}.csv"
    file.write_text("mine")
    for arguments in (["csv"], ["atif", "-o", ".", "--force"]):
        with pytest.raises(DeskcheckError, match="already exists"):
            command(*arguments)
    assert file.read_text() == "mine"
    command("csv", "--force")
    assert "passed" in file.read_text()


def test_an_interrupted_export_leaves_nothing(tmp_path):
    def entries():
        yield "first", [b"1"]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        save(Folder(entries()), tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_a_bundle_passes_through_another_deskcheck_unchanged(cli, tmp_path):
    full_episode(secretive_task())
    sent, returned = export("bundle", tmp_path / "sent"), tmp_path / "returned"
    assert cli.json("import", sent)["new"] == 2
    assert cli.json("export", "bundle", "--suite", "suite", "-o", returned)["episodes"] == 1
    files = [
        {file.relative_to(top): file.read_bytes() for file in top.rglob("*.*")} for top in (sent, returned)
    ]
    assert files[0] == files[1]
