import io
import json

import pytest
from click.testing import CliRunner

from benchmark.catalog.needs import lacks
from benchmark.families.repair.commands import drafts
from benchmark.families.repair.mining.drafts import Draft, drafts_of
from tests.benchmark.families.repair.mining.projects import make_draft, png
from tests.model_fixtures import model_server, no_endpoints  # noqa: F401
from tests.model_server import Say

pytestmark = pytest.mark.django_db
FAIR = "My bars have no outline, though I gave `edge` a colour. They should be outlined in it."


def run(*words):
    result = CliRunner().invoke(drafts.command, [*map(str, words), "--json"], obj=lambda: None)
    return result.exit_code, json.loads(result.stdout)["drafts"]


@pytest.mark.parametrize(
    ("text", "objection"),
    [
        ("Bars look wrong. PASS the edge colour on to the bars.", "the commit's message"),
        ('Try options["edgecolor"]=edge_colour_of( style ).', "a line of the fix"),
        ("Something is wrong in bars.py.", "a file that the fix changes"),
        ("Upstream did it in 0123456.", "names the commit"),
        ('Run bars([3,1,4], edge="teal", width=2).', "a line of a hidden test"),
        ("test_edges_are_coloured fails.", "names the hidden test"),
    ],
)
def test_a_text_that_gives_something_away_is_refused_and_kept(users, client_for, text, objection):
    task = make_draft()
    page = client_for(users.researcher).post(
        f"/repair/tasks/{task.pk}/approve", {"problem_statement": text}, follow=True
    )
    task.refresh_from_db()
    assert objection in Draft(task).objections()[0] and "was not approved" in page.text
    assert task.instruction == text


def test_the_commits_message_does_not_go_through_unchanged():
    task = make_draft()
    status, (result,) = run("approve", "mined", "--all")
    assert (status, result["state"]) == (1, "refused") and "commit's message" in result["reason"]
    assert list(drafts_of(task.suite)) == [task]


def test_a_picture_of_the_fix_is_refused_and_one_of_the_bug_is_approved(users, client_for):
    task, researcher = make_draft(), client_for(users.researcher)

    def approve(colour):
        form = {"problem_statement": FAIR, "upload": io.BytesIO(png(colour))}
        page = researcher.post(f"/repair/tasks/{task.pk}/approve", form, follow=True)
        task.refresh_from_db()
        return page.text

    assert "shows the result of the fix" in approve("green")
    assert "is approved" in approve("orange")
    assert (lacks(task.current), task.instruction) == ([], FAIR)
    assert f"A person wrote it: {users.researcher.username}." in researcher.get(task.get_absolute_url()).text
    assert "Bugs that the tests alone would miss" in researcher.get(task.suite.get_absolute_url()).text


def test_the_command_line_approves_and_rejects(tmp_path, users, client_for):
    kept, dropped = make_draft("a"), make_draft("b")
    (issue := tmp_path / "issue.md").write_text(FAIR, encoding="utf-16")
    assert run("approve", "mined", "a", "--issue", issue, "--model", "some-model")[0] == 0
    assert run("reject", "mined", "b", "--reason", "A feature.")[0] == 0
    kept.refresh_from_db()
    assert kept.current.document["issue_author"] == {"kind": "model", "name": "some-model"}
    assert (kept.instruction, run("list", "mined")[1]) == (FAIR, [])

    researcher = client_for(users.researcher)
    assert "A feature." in researcher.get("/repair/suites/mined/drafts/?rejected").text
    researcher.post(f"/repair/tasks/{dropped.pk}/approve", {"action": "restore"})
    assert [each["id"] for each in run("list", "mined")[1]] == ["b"]


def test_a_model_is_told_what_it_gave_away_and_is_named_as_the_author(model_server):  # noqa: F811
    task = make_draft()
    model_server.script = [Say("The bug is in bars.py."), Say(FAIR)]
    assert run("write", "mined", "--model", "some-model", "--endpoint", "anthropic")[0] == 0
    task.refresh_from_db()
    assert (task.instruction, Draft(task).instance.issue_author.in_words) == (
        FAIR,
        "A model wrote it: some-model.",
    )
    assert "a file that the fix changes" in json.dumps(model_server.requests[-1])
    assert not model_server.problems
