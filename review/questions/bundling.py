"""Models' labels in a bundle. Each brings its question along."""

from typing import Any

from benchmark.exports.bundle import rows
from benchmark.exports.extras import Extra, person
from benchmark.models import Episode
from review.questions.models import ModelLabel, Question
from review.workbench.bundling import taxonomy
from review.workbench.labels import taxonomy as all_kinds


def dump(episode: Episode) -> list[dict[str, Any]]:
    answered = episode.model_labels.filter(state=ModelLabel.State.ANSWERED)
    return [rows.dump(each) | {"question": _question(each.question)} for each in answered.order_by("pk")]


def _question(question: Question) -> dict[str, Any]:
    kind = question.means_kind
    return rows.dump(question) | {
        "author": question.author.username,
        "kind": kind and [kind.key, kind.name],
        "created_at": question.created_at.isoformat(),
        # Another Deskcheck has other endpoints and runs, so there the question is only a record.
        "endpoint": "",
        "selection": "",
    }


def restore(episode: Episode, dumped: list[dict[str, Any]]) -> None:
    all_kinds()
    for values in dumped:
        asked = values["question"]
        if (question := Question._base_manager.filter(key=asked["key"]).first()) is None:
            kind = asked["kind"] and taxonomy.find(*asked["kind"])
            question = rows.create(
                rows.load(Question, asked, author=person(asked["author"]), means_kind=kind)
            )
        if not episode.model_labels.filter(question=question).exists():
            # A bundle never sets a model to work.
            rows.load(
                ModelLabel, values | {"state": ModelLabel.State.ANSWERED}, question=question, episode=episode
            ).save()


MODEL_LABELS = Extra(dump=dump, restore=restore)
