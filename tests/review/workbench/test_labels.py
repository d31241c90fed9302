import csv
import io
import json

import pytest

from benchmark.exports.extras import EXTRAS
from benchmark.harness.ledger import add_verdict
from benchmark.models import Episode, Verdict
from review.workbench import disputes, labels
from review.workbench.campaigns import review_campaign
from review.workbench.models import Draft
from tests.review.workbench.support import failures, kind, label, person_run, vote
from tests.support import make_episode, make_task


def send(client, episode, action="submit", query="", **content):
    fields = {"action": action, "label": json.dumps(content)}
    return client.post(f"/review/episodes/{episode.pk}/{query}", fields).json()


def statuses(episode):
    return list(episode.disputes.values_list("status", flat=True))


def test_a_draft_counts_nowhere_and_an_edit_keeps_the_history(users, client_for):
    [episode], client = failures(1), client_for(users.researcher)
    send(client, episode, "draft", comment="So far")
    assert not episode.labels.exists()
    assert "So far" in client.get(f"/review/episodes/{episode.pk}/").text
    send(client, episode, done="no", kind_id=kind("loop"))
    send(client, episode, done="no", kind_id=kind("planning"))
    assert [(each.kind.name, each.current) for each in episode.labels.all()] == [
        ("loop", False),
        ("planning", True),
    ]
    assert labels.failure_causes([episode]) == {"planning": 1}
    assert not Draft.objects.exists()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ({}, "really done"),
        ({"done": "maybe"}, "done"),
        ({"done": "no", "kind_id": 999}, "kinds of failure"),
        ({"done": "no", "first_wrong_step": 4}, "only 3 steps"),
        ({"done": "no", "notes": [{"step": 1, "box": [1, 2]}]}, "notes.0.box"),
        ({"done": "no", "comment": "x" * 10_001}, "comment"),
        ({"done": "no", "seconds": float("nan")}, "seconds"),
    ],
)
def test_a_bad_label_is_refused_with_its_cause(users, client_for, content, said):
    [episode] = failures(1)
    assert said in send(client_for(users.researcher), episode, **content)["error"]
    assert not episode.labels.exists()


def test_labelling_goes_on_through_a_list(users, client_for):
    oldest, labelled, newest = failures(3)
    make_episode(oldest.task, outcome="passed")
    label(labelled, users.researcher, "no")
    client, query = client_for(users.researcher), "?outcome=failed"
    assert send(client, newest, query=query, done="no")["next"] == f"/review/episodes/{oldest.pk}/{query}"
    assert send(client, oldest, query=query, done="no")["next"] == oldest.get_absolute_url()


def test_the_conclusion_is_the_majority_until_someone_adjudicates(users):
    [episode] = failures(1)
    label(episode, users.annotator, "no", kind_id=kind("loop"))
    label(episode, users.other, "yes")
    assert episode.conclusion.done == ""
    label(episode, users.admin, "no")
    assert Episode.objects.get(conclusion__done="no", conclusion__kind__name="loop") == episode
    label(episode, users.researcher, "yes", adjudicates=True)
    assert (episode.conclusion.done, episode.conclusion.kind) == ("yes", None)


def test_a_label_against_a_verdict_opens_a_dispute_and_leaves_the_verdict(users):
    [episode] = failures(1)
    label(episode, users.researcher, "yes")
    assert (episode.outcome, statuses(episode)) == ("failed", ["open"])
    label(episode, users.researcher, "no")
    assert statuses(episode) == ["withdrawn"]


def test_a_dismissed_dispute_stays_dismissed(users, client_for):
    [episode] = failures(1)
    label(episode, users.annotator, "yes")
    client_for(users.admin).post(
        f"/review/disputes/{episode.disputes.get().pk}/dismiss/", {"reply": "Look again."}
    )
    disputes.reconcile(episode)
    assert statuses(episode) == ["dismissed"]


def test_a_solver_may_dispute_only_their_own_verdict(users, client_for):
    task = make_task()
    episode = make_episode(task, person_run(task, users.annotator), "failed")
    address, fields = f"/review/episodes/{episode.pk}/dispute/", {"reason": "I did save it."}
    assert client_for(users.other).post(address, fields).status_code == 404
    assert "I did save it." in client_for(users.annotator).post(address, fields, follow=True).text
    assert episode.disputes.get().claimed == "passed"


def test_a_review_becomes_the_verdict_where_nothing_else_can_score_it(users):
    episode = make_episode(make_task(), outcome="unscored")
    campaign = review_campaign("Judge", users.admin, [episode], blind=False)
    vote(campaign, users.annotator, "yes")
    assert episode.verdicts.count() == 1
    vote(campaign, users.other, "yes")
    episode.refresh_from_db()
    assert (episode.outcome, episode.score, episode.verdicts.last().source) == ("passed", 1, "review")
    label(episode, users.other, "no")
    assert (episode.outcome, episode.score) == ("unscored", None)


def test_an_evaluator_that_can_score_it_takes_over_from_the_review(users, django_capture_on_commit_callbacks):
    episode = make_episode(make_task(), outcome="unscored")
    label(episode, users.researcher, "yes")
    with django_capture_on_commit_callbacks(execute=True):
        add_verdict(Verdict(episode=episode, outcome="failed", score=0))
    assert (episode.verdicts.last().outcome, statuses(episode)) == ("failed", ["open"])


def test_nobody_scores_their_own_episode(users):
    task = make_task()
    episode = make_episode(task, person_run(task, users.researcher), "unscored")
    label(episode, users.researcher, "yes")
    assert episode.outcome == "unscored"


def test_the_taxonomy_can_be_edited(users, client_for):
    [episode], client = failures(1), client_for(users.researcher)
    label(episode, users.admin, "no", kind_id=kind("loop"))
    forms = client.get("/review/taxonomy/").context["forms"]
    fields = {
        field.html_name: field.value() or "" for form in (forms.management_form, *forms) for field in form
    }
    fields |= {"form-5-name": "stuck", "form-9-retired": "on", "form-10-name": "too slow"}
    assert client.post("/review/taxonomy/", fields).status_code == 302
    assert labels.failure_causes([episode]) == {"stuck": 1}
    page = client.get(f"/review/episodes/{episode.pk}/").text
    assert "Too slow" in page and "Cheating" not in page


@pytest.mark.filterwarnings("ignore:StreamingHttpResponse")
def test_labels_join_the_exports_but_not_the_solvers_own(transactional_db, users, client_for):
    task = make_task()
    [episode] = failures(1, task, person_run(task, users.other))
    label(episode, users.annotator, "no", kind_id=kind("loop"), first_wrong_step=2, comment="Round and round")

    def exported(user, name):
        return b"".join(client_for(user).get(f"/export/{name}/")).decode("utf-8-sig")

    [row] = csv.DictReader(io.StringIO(exported(users.viewer, "csv")))
    assert (row["label_done"], row["label_kind"], row["label_first_wrong_step"]) == ("no", "loop", "2")
    assert json.loads(exported(users.viewer, "jsonl"))["labels"][0]["comment"] == "Round and round"
    assert json.loads(exported(users.other, "jsonl"))["labels"] is None


def test_a_bundle_restores_labels_with_their_history_once(users):
    original, copy = failures(2)
    label(original, users.annotator, "yes")
    label(original, users.annotator, "no", kind_id=kind("loop"), notes=[{"step": 1, "box": [1, 2, 3, 4]}])
    dumped = json.loads(json.dumps(EXTRAS["labels"].dump(original)))
    for _ in range(2):
        EXTRAS["labels"].restore(copy, dumped)
    assert EXTRAS["labels"].dump(copy) == dumped
    assert labels.failure_causes([copy]) == {"loop": 1}
