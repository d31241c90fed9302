"""The model is the stand-in of `tests/model_server.py`, which speaks the providers' wire formats."""

import json

import pytest
from django.urls import reverse

from benchmark.models import Episode
from benchmark.trash import deleting, restoring
from review.boards import audits
from review.boards.models import Audit
from review.questions import asking
from review.questions.models import ModelLabel, Question
from review.workbench import campaigns, labels
from review.workbench.models import Campaign, Conclusion, Label
from tests.benchmark.exports.support import export
from tests.benchmark.imports.support import imported
from tests.model_server import KEY, Refuse, Say
from tests.review.boards.building import board_of, make_tasks, play
from tests.review.workbench.support import failures, label
from tests.support import make_episode, make_run, make_task

FORM = {
    "text": "Done?",
    "means": "done",
    "model": "stand-in",
    "endpoint": "openai",
    "price_in": 2,
    "price_out": 10,
}


def says(answer="yes", confidence=0.9, steps=(2,)):
    reply = {"reason": "It <b>saved</b>.", "steps": steps, "answer": answer, "confidence": confidence}
    return Say(f"```json\n{json.dumps(reply)}\n```")


def work():
    asking.answer_waiting(0)


def answered(user, episodes, answers):
    question = Question.objects.create(text="Done?", author=user, model="stand-in", means_done=True)
    for episode, (yes, confidence) in zip(episodes, answers, strict=True):
        question.labels.create(episode=episode, state="answered", yes=yes, confidence=confidence, steps=[1])
    return question


def test_a_question_is_tried_on_ten_and_then_run_on_the_rest(model_server, users, client_for):
    task = make_task()
    episodes = failures(12, task, make_run(task.suite, "secret-agent"))
    make_episode(task, actions=[{"kind": "done"}])
    model_server.script = [says()]
    client = client_for(users.researcher)
    address = client.post("/triage/questions/?outcome=failed", FORM | {"with_picture": "on"})["Location"]
    assert "10 episodes are waiting" in client.get(address).text
    work()
    page = client.get(address).text
    assert "$0.030" in page and "about 2,200 tokens and cost about $0.01" in page
    assert "It &lt;b&gt;saved" in page and "?step=2" in page
    sent = json.dumps(model_server.requests[0])
    assert "image_url" in sent and "secret-agent" not in sent and "failed" not in sent
    client.post(f"{address}ask/")
    work()
    assert len(model_server.requests) == 12
    assert {each.episode for each in ModelLabel.objects.filter(yes=True)} == set(episodes)
    assert not Label.objects.exists() and not Conclusion.objects.exists()
    assert "says <span" in client.get(episodes[0].get_absolute_url()).text


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (says(steps=[9]), "cites step 9"),
        (says(steps=[]), "cites no step"),
        (Say("Probably."), "could not be read"),
    ],
)
def test_an_answer_that_cannot_be_checked_is_no_label(model_server, users, reply, said):
    question = Question.objects.create(text="Done?", author=users.admin, model="stand-in", endpoint="openai")
    failures(1)
    model_server.script = [reply, says("No")]
    asking.ask(question, Episode.objects.all())
    work()
    assert (question.labels.get().yes, said in question.labels.get().reason) == (None, True)
    asking.ask(question, Episode.objects.all())
    work()
    assert (question.labels.get().yes, question.labels.get().tokens_in) == (False, 2000)


def test_a_refused_key_stops_the_asking_and_is_not_shown(model_server, users, client_for):
    failures(9)
    model_server.script = [Refuse(401, f"The key {KEY} is wrong.")]
    client = client_for(users.researcher)
    address = client.post("/triage/questions/", FORM)["Location"]
    work()
    page = client.get(address).text
    assert "The model is no longer being asked" in page and KEY not in page
    assert len(model_server.requests) == asking.AT_ONCE


def test_it_is_measured_against_people_who_get_what_it_is_least_sure_of(users, client_for, monkeypatch):
    episodes = failures(8)
    answers = [(True, 0.9)] * 3 + [(False, 0.9)] * 3 + [(True, 0.6), (True, 0.8)]
    question = answered(users.admin, episodes, answers)
    for episode, done in zip(episodes, ["yes", "yes", "no", "yes", "yes"], strict=False):
        label(episode, users.admin, done)
    label(episodes[5], users.admin, "no", comment=labels.IN_BULK)
    client, address = client_for(users.researcher), question.get_absolute_url()
    found = client.get(address).context["accuracy"]
    assert (found.compared, found.agreed, found.precision.value, found.recall.value) == (5, 2, 2 / 3, 0.5)
    monkeypatch.setattr("review.questions.views.LEAST_SURE", 1)
    client.post(f"{address}send/")
    assert (Campaign.objects.get().blind, Campaign.objects.get().items.get().episode) == (True, episodes[6])
    campaigns.review_campaign("Blind", users.admin, episodes[:2], members=[users.researcher])
    seen = client.get(address).context
    assert (seen["accuracy"].compared, len(seen["rows"]), seen["counts"]["said_yes"]) == (3, 6, 3)


def test_answers_survive_the_trash_and_a_bundle(users, tmp_path):
    [episode] = failures(1)
    answered(users.admin, [episode], [(True, 0.7)])
    restoring.restore(deleting.delete(episode.run, "admin"))
    bundle = export("bundle", tmp_path / "all.zip")
    Question.objects.all().delete()
    imported(bundle), imported(bundle)
    kept = ModelLabel.objects.get()
    assert (kept.yes, kept.confidence, kept.steps, kept.question.means_done) == (True, 0.7, [1], True)


def test_an_audit_combines_the_models_labels_with_peoples(users, client_for):
    tasks = make_tasks(60)
    run = play(tasks, "agent", "F" * 60, step_count=1)
    episodes = list(run.episodes.order_by("pk"))
    done = {episode.pk for episode in episodes[::2]}
    question = answered(users.admin, episodes, [(episode.pk in done, 0.95) for episode in episodes])
    found = []
    for chosen in ("", question.pk):
        form = {"each": 25, "people_per_item": 1, "seed": 1, "question": chosen}
        client_for(users.researcher).post(reverse("audit_run", args=[run.pk]), form)
        items = Audit.objects.latest("pk").campaign.items
        items.update(answer="no"), items.filter(episode__in=done).update(answer="yes")
        found.append(board_of(tasks).rows[0].correction.in_this_run)
    alone, combined = found
    assert combined.low < 0.5 < combined.high and combined.high - combined.low < 0.7 * (
        alone.high - alone.low
    )
    assert list(audits.helpful_questions(run)) == [question]
