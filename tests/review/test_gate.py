from xml.etree import ElementTree

import pytest

from review.boards.head_to_head import head_to_head
from review.gate import reports
from review.gate.comparison import compare
from tests.benchmark.formats import synthetic
from tests.review.boards.building import board_of, make_tasks, play
from tests.support import make_task
from vmcontrol.errors import DeskcheckError

SITE = "https://deskcheck.example.org"


@pytest.mark.parametrize(
    ("baseline", "candidate", "max_errors", "result"),
    [
        ("PPPPPPPP", "FFFFFPPP", 0, "passed"),
        ("PPPPPPPP", "FFFFFFPP", 0, "regression"),
        ("PPPPPPPP", "AAAAAAPP", 0, "regression"),
        ("PPPPPPFF", "FFFFFFPP", 0, "passed"),
        ("FFFFFFFF", "PPPPPPPP", 0, "passed"),
        ("PPPPPPEE", "FFFFFFPP", 0, "regression"),
        ("PPPPPPPP", "FFFFFFEE", 0, "regression"),
        ("PPPPPPPP", "PPPPPPPE", 0, "environment_errors"),
        ("PPPPPPPP", "PPPPPPPE", 1, "passed"),
        ("PPPPPPPP", "FFFFFEPP", 1, "environment_errors"),
        ("PPPPPPPP", "UUUUUUUU", 0, "environment_errors"),
    ],
)
def test_only_a_real_regression_fails(db, baseline, candidate, max_errors, result):
    tasks = make_tasks(8)
    assert compare(play(tasks, "new", candidate), play(tasks, "old", baseline), max_errors).result == result


def test_it_agrees_with_the_leaderboard_on_the_shared_tasks(db):
    tasks = make_tasks(12)
    old, new = play(tasks, "old", "PPPPPPPPPFP-"), play(tasks, "new", "FFFFFFFFPP-P")
    found, board = compare(new, old), head_to_head(board_of(tasks), str(new.pk), str(old.pk))
    assert (found.result, board["leader"].run) == ("regression", old)
    assert (found.p, len(found.cases), found.left_out) == (board["p"], board["tasks"], 1)
    assert found.p == pytest.approx(2 * 10 / 2**9)


def test_the_reports_link_to_new_failures_and_keep_names_as_text(db):
    tasks = [*make_tasks(6), make_task("a|b<img>@team")]
    old, new = play(tasks, "old", "PPPPPPP"), play(tasks, "[x](y)\x1b", "PFFFFFF")
    new.episodes.update(reason="Wrong\x00 <b>cell</b>")
    found, link = compare(new, old), SITE + new.episodes.latest("pk").get_absolute_url()
    markdown = reports.as_markdown(found, SITE)
    assert f"| [a\\|b\\<img\\>@\u200bteam]({link}) | 1 of 1 passed | 0 of 1 passed | " in markdown
    assert "[x](y)" not in markdown and "<b>" not in markdown
    suite = ElementTree.fromstring(reports.as_junit(found, SITE))[0]
    assert [suite.get(total) for total in ("tests", "failures", "errors")] == ["8", "7", "0"]
    assert link in suite.find("testcase[@name='a|b<img>@team']/failure").text


def test_failures_that_may_be_chance_do_not_fail_the_junit_file(db):
    tasks = make_tasks(3)
    found = compare(play(tasks, "new", "FFP"), play(tasks, "old", "PPP"))
    assert ElementTree.fromstring(reports.as_junit(found, SITE))[0].get("failures") == "0"
    assert "On only 3 tasks, the test cannot show any regression" in reports.as_markdown(found, SITE)


def test_runs_with_nothing_in_common_are_refused(db):
    tasks = make_tasks(2)
    with pytest.raises(DeskcheckError, match="share no task"):
        compare(play(tasks, "new", "-P"), play(tasks, "old", "P-"))


@pytest.mark.sweep
def test_the_command_imports_a_candidate(cli, tmp_path):
    for name, resolved in (("old", True), ("new", False)):
        for number in range(7):
            synthetic.harness_report(tmp_path / name, f"org__repo-{number}", resolved, run_id=name)
    baseline = cli.json("import", tmp_path / "old", "--suite", "ci")["runs"][0]["id"]
    junit, summary = tmp_path / "out/gate.xml", tmp_path / "out/gate.md"
    files = ["--junit", junit, "--summary", summary, "--url", SITE]
    done = cli("gate", "ci", "--baseline", baseline, "--import", tmp_path / "new", *files)
    assert (done.returncode, done.stdout) == (3, summary.read_text()), done.stderr
    assert done.stdout.count(f"{SITE}/episodes/") == 7
    assert ElementTree.parse(junit).getroot()[0].get("failures") == "8"


@pytest.mark.sweep
def test_the_command_runs_a_candidate(cli):
    task = ["--task", "count-status"]
    baseline = cli.json("eval", "desktop", "--agent", "reference", *task)["run"]
    found = cli.json("gate", "desktop", "--baseline", baseline, "--", "--agent", "noop", *task)
    assert (found["result"], [each["task"] for each in found["newly_failed"]]) == ("passed", task[1:])
