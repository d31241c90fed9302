"""Labels by people and by models, and predictions."""

import json
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from ninja import Router

from benchmark.access import Can, Request
from benchmark.api.core import Refusal, require
from benchmark.catalog.store import find_suite
from benchmark.imports.importer import Importer, open_inputs
from benchmark.imports.journal import Journal
from benchmark.imports.values import hashed, storable
from benchmark.locks import locked
from benchmark.models import Episode
from review.api import schemas
from review.api.access import ReviewToken, visible_episode
from review.questions.models import DONE_QUESTION, ModelLabel, Question
from review.workbench import labels
from review.workbench.models import Label
from vmcontrol.errors import DeskcheckError

router = Router(auth=ReviewToken(), tags=["Review"])


@router.get("/episodes/{int:episode_id}/labels", response=schemas.EpisodeLabels)
def read_labels(request: Request, episode_id: int) -> dict[str, Any]:
    """Each person's label that counts, and apart from those, the answers of models."""
    return _labels_of(visible_episode(request, episode_id))


@router.post("/episodes/{int:episode_id}/labels", response=schemas.EpisodeLabels)
def add_label(request: Request, episode_id: int, body: schemas.NewLabel) -> dict[str, Any]:
    """Your own judgement, which counts as a person's. A model's goes to `model-labels`."""
    require(request, Can.RESEARCH, "label an episode outside a campaign")
    episode, kinds = (
        visible_episode(request, episode_id),
        {kind.name.casefold(): kind.pk for kind in labels.taxonomy()},
    )
    if body.kind and body.kind.casefold() not in kinds:
        raise DeskcheckError(f"There is no kind of failure '{body.kind:.60}'. There are: {', '.join(kinds)}.")
    content = labels.parse(body.model_dump() | {"kind_id": kinds.get(body.kind.casefold())})
    own = episode.labels.filter(reviewer=request.user, current=True, adjudicates=False)
    # A client repeats a call whose answer was lost.
    if not own.filter(**content.model_dump(exclude={"notes", "seconds"})).exists():
        with transaction.atomic():
            labels.submit(episode, request.user, content)
            labels.conclude(episode)
    return _labels_of(episode)


@router.post("/episodes/{int:episode_id}/model-labels", response=schemas.EpisodeLabels)
def add_model_label(request: Request, episode_id: int, body: schemas.NewModelLabel) -> dict[str, Any]:
    """A model's answer, which must cite steps. It is measured against people, and never counts as one of them."""
    require(request, Can.RESEARCH, "add a model's label")
    episode = visible_episode(request, episode_id)
    fields, text = body.fields_for(episode), storable(body.question.strip()) or DONE_QUESTION
    asked = {
        "author": request.user,
        "text": text,
        "model": storable(body.model),
        "means_done": text == DONE_QUESTION,
    }
    question, _ = Question._base_manager.get_or_create(
        key=hashed(request.user.username, text, body.model)[:32], defaults=asked
    )
    label, _ = question.labels.get_or_create(
        episode=episode, defaults=fields | {"state": ModelLabel.State.ANSWERED}
    )
    if label.yes != fields["yes"]:
        raise Refusal(
            409, "conflict", "This model has answered this question otherwise. Its first answer stands."
        )
    return _labels_of(episode)


@router.post("/predictions", response=schemas.StoredPredictions)
def add_predictions(request: Request, body: schemas.NewPredictions) -> dict[str, Any]:
    """Imports a model's patches as unscored episodes. Later calls for the same suite and model add to the run."""
    require(request, Can.RESEARCH, "import predictions")
    suite = find_suite(body.suite)
    rows = [each.model_dump() | {"model_name_or_path": body.model} for each in body.predictions]
    # An import knows a run by the place of its file.
    file = Path(settings.HOME, "cache", "predictions", f"{request.user.pk}-{suite.pk}", "submitted.jsonl")
    file.parent.mkdir(parents=True, exist_ok=True)
    journal = Journal(f"Predictions of {body.model}, through the API", request.user.username)
    with locked("predictions"):
        file.write_text("\n".join(map(json.dumps, rows)))
        with open_inputs([file], label="") as inputs:
            importer = Importer(inputs, suite.name, journal=journal)
            try:
                importer.run()
            finally:
                journal.close(report := importer.tally.to_json())
                file.unlink()
    return {
        "runs": [run["id"] for run in report["runs"]],
        "episodes": report["episodes"],
        "added": report["added"]["episodes"],
        "skipped": [skip["reason"] for skip in report["skipped"]],
    }


def _labels_of(episode: Episode) -> dict[str, Any]:
    answered = episode.model_labels.filter(state=ModelLabel.State.ANSWERED).select_related("question")
    return {
        "people": [*map(_by_person, labels.counted_labels(episode))],
        "models": [*map(_by_model, answered.order_by("pk"))],
    }


def _by_person(label: Label) -> dict[str, Any]:
    plain = ("done", "fault", "first_wrong_step", "comment", "blind", "adjudicates", "created_at")
    named = {"reviewer": label.reviewer.username, "kind": label.kind.name if label.kind else ""}
    return named | {name: getattr(label, name) for name in plain}


def _by_model(label: ModelLabel) -> dict[str, Any]:
    asked = {
        "model": label.question.model,
        "question": label.question.text,
        "answer": "yes" if label.yes else "no",
    }
    return asked | {name: getattr(label, name) for name in ("confidence", "steps", "reason")}
