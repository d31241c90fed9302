"""Each guide's commands, taken from its text and run by a shell on a new data folder."""

import re
import subprocess

import pytest

from tests.support import ROOT, Server

pytestmark = [pytest.mark.sweep, pytest.mark.timeout(600)]


@pytest.fixture
def folder(tmp_path):
    """Stands for the checkout, so that what a guide writes stays out of the real one."""
    (clone := tmp_path / "clone").mkdir()
    for name in ("run", ".venv", "fixtures"):
        (clone / name).symlink_to(ROOT / name)
    return clone


def follow(guide, cli, folder, url="http://127.0.0.1:8000"):
    text = (ROOT / "docs/guides" / f"{guide}.md").read_text().replace("http://127.0.0.1:8000", url)
    script = "".join(re.findall(r"```sh\n(.*?)```", text, re.S))
    done = subprocess.run(
        ["bash", "-euc", script], cwd=folder, env=cli.environment, text=True, capture_output=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_solve_and_write_tasks(cli, folder):
    assert re.search(r"^valid +fix-typo", follow("solve-and-write-tasks", cli, folder), re.M)


def test_find_why_a_run_failed(cli, folder):
    assert "0 of 2 passed" in follow("find-why-a-run-failed", cli, folder)
    assert len(list((folder / "failures").rglob("*.html"))) == 2
    assert cli.json("search", "report.sql", "--suite", "desktop")["total"] == 1


def test_read_and_publish_a_leaderboard(cli, folder):
    follow("read-and-publish-a-leaderboard", cli, folder)
    board = (folder / "board.md").read_text()
    assert re.search(r"reference.*100", board) and "noop" in board


def test_connect_an_agent(cli, folder):
    server = Server(cli, "--no-demo")
    try:
        assert follow("connect-an-agent", cli, folder, server.url).endswith("Score: 1.0\n")
    finally:
        server.stop()
