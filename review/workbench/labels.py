"""Writing labels, and reading what they come to."""

from collections import Counter
from collections.abc import Iterable
from copy import copy
from itertools import chain, count
from typing import TYPE_CHECKING, Annotated, Any, Literal

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils.text import Truncator
from pydantic import AfterValidator, BaseModel, Field, ValidationError

from benchmark.models import Episode
from review.workbench import disputes
from review.workbench.models import Blame, Conclusion, Done, Draft, FailureKind, Label
from vmcontrol.errors import DeskcheckError, first_problem

if TYPE_CHECKING:
    from deskcheck.accounts.models import User

FIRST_KINDS = {
    "perception": "Misread what was on the screen.",
    "grounding": "Meant the right thing, but acted in the wrong place.",
    "planning": "Chose steps that could not reach the goal.",
    "knowledge": "Did not know the application or the subject.",
    "lost constraint": "Dropped a part of the instruction.",
    "loop": "Repeated itself without progress.",
    "false success": "Said that it was done when it was not.",
    "gave up": "Stopped, though the task could be done.",
    "side effect": "Changed something that it should have left alone.",
    "cheating": "Satisfied the check without doing the task.",
}
# How the comment of a label begins if its writer accepted a cause, and did not read the episode
IN_BULK = "Labelled together with the other episodes of its cause."
MAX_TEXT = 10_000
MAX_NOTES = 100
DETAILS = ("fault", "kind_id", "first_wrong_step")

Text = Annotated[str, Field(max_length=MAX_TEXT), AfterValidator(lambda text: text.replace("\0", ""))]
Count32 = Annotated[int, Field(ge=0, lt=2**31)]


class LabelError(DeskcheckError):
    pass


class Note(BaseModel):
    step: Count32
    side: Literal["before", "after"] = "before"
    box: tuple[Count32, Count32, Count32, Count32] | None = None
    text: Text = ""


class Content(BaseModel):
    """A label as the page sends it."""

    done: Done | Literal[""] = ""
    fault: Blame | Literal[""] = ""
    kind_id: Count32 | None = None
    first_wrong_step: Annotated[int, Field(ge=1)] | None = None
    comment: Text = ""
    notes: Annotated[list[Note], Field(max_length=MAX_NOTES)] = []
    seconds: Annotated[float, Field(ge=0, le=1e7)] = 0


def taxonomy() -> list[FailureKind]:
    """Every kind of failure, retired ones too."""
    if not FailureKind.objects.exists():
        first = [FailureKind(key=name, name=name, description=text) for name, text in FIRST_KINDS.items()]
        FailureKind.objects.bulk_create(first, ignore_conflicts=True)
    return list(FailureKind.objects.all())


def kind_for(cause: str) -> FailureKind:
    """The kind of failure that stands for a cause. It joins the taxonomy if it is new."""
    kinds = taxonomy()
    if known := next(
        (kind for kind in kinds if cause.casefold() in (kind.name.casefold(), kind.description.casefold())),
        None,
    ):
        return known
    taken = {kind.name for kind in kinds}
    names = (
        Truncator(cause).chars(40 - len(tail)) + tail for tail in chain([""], map(" {}".format, count(2)))
    )
    return FailureKind.objects.create(
        name=next(name for name in names if name not in taken), description=cause
    )


def current_labels(episodes: Iterable[Episode]) -> QuerySet[Label]:
    """Each person's newest label of these episodes. To show them, pass only episodes `visible_to` the user."""
    return Label.objects.filter(episode__in=episodes, current=True).select_related("reviewer", "kind")


def failure_causes(episodes: Iterable[Episode]) -> dict[str, int]:
    """How many of these episodes people put down to each kind of failure, commonest first."""
    concluded = Conclusion.objects.filter(episode__in=episodes, kind__isnull=False)
    return dict(concluded.values_list("kind__name").annotate(count=Count("pk")).order_by("-count", "kind"))


def parse(sent: str | dict[str, Any]) -> Content:
    try:
        return Content.model_validate_json(sent) if isinstance(sent, str) else Content.model_validate(sent)
    except ValidationError as error:
        raise LabelError(f"The label is not valid: {first_problem(error)}.") from error


def save_draft(episode: Episode, reviewer: "User", content: Content, *, adjudicates: bool = False) -> None:
    Draft.objects.update_or_create(
        episode=episode,
        reviewer=reviewer,
        adjudicates=adjudicates,
        defaults={"content": content.model_dump(mode="json")},
    )


def submit(
    episode: Episode, reviewer: "User", content: Content, *, blind: bool = False, adjudicates: bool = False
) -> Label:
    """Store a label. Call `conclude` afterwards, in the same transaction."""
    if not content.done:
        raise LabelError("Say whether the task was really done: yes, no or unsure.")
    if content.kind_id is not None and not FailureKind.objects.filter(pk=content.kind_id).exists():
        raise LabelError("That is not one of the kinds of failure.")
    if max([content.first_wrong_step or 0, *(note.step for note in content.notes)]) > episode.step_count:
        raise LabelError(f"This episode has only {episode.step_count} steps.")
    theirs = {"episode": episode, "reviewer": reviewer, "adjudicates": adjudicates}
    with transaction.atomic():
        Draft.objects.filter(**theirs).delete()
        Label.objects.filter(**theirs).update(current=False)
        return Label.objects.create(**theirs, blind=blind, **content.model_dump(mode="json"))


def counted_labels(episode: Episode) -> list[Label]:
    """One for each person: their blind vote, or else their newest label. An adjudication is one more."""
    chosen: dict[tuple[int, bool], Label] = {}
    for label in episode.labels.filter(Q(current=True) | Q(blind=True)).select_related("reviewer", "kind"):
        whose = label.reviewer_id, label.adjudicates
        if label.blind or whose not in chosen:
            chosen[whose] = label
    return sorted(chosen.values(), key=lambda label: (label.created_at, label.pk))


def later_edits(episode: Episode) -> list[Label]:
    """The newest labels of those who have changed theirs since their blind vote."""
    voters = episode.labels.filter(blind=True).values("reviewer")
    return list(current_labels([episode]).filter(reviewer__in=voters, blind=False, adjudicates=False))


def conclude(episode: Episode) -> None:
    """Bring the episode's conclusion, and the verdict or dispute that follows from it, up to date."""
    store_conclusion(episode)
    disputes.reconcile(episode)


def store_conclusion(episode: Episode) -> None:
    if not (labels := counted_labels(episode)):
        return
    edits = {label.reviewer_id: label for label in later_edits(episode)}
    deciding = [label for label in labels if label.adjudicates][-1:] or [
        _filled_in(label, edits.get(label.reviewer_id)) for label in labels
    ]
    done = majority([label.done for label in deciding])
    # Someone who holds that it was done says nothing of why it was not.
    agreeing = [label for label in deciding if done in (None, label.done)]
    answers = {
        name: majority([value for label in agreeing if (value := getattr(label, name))]) for name in DETAILS
    }
    answers |= {"done": done or "", "fault": answers["fault"] or "", "adjudicated": deciding[0].adjudicates}
    Conclusion.objects.update_or_create(episode=episode, defaults=answers)


def _filled_in(vote: Label, edit: Label | None) -> Label:
    """A later edit may answer what the blind vote left blank, and changes nothing that it said."""
    if edit and edit.done == vote.done:
        vote = copy(vote)
        for name in DETAILS:
            setattr(vote, name, getattr(vote, name) or getattr(edit, name))
    return vote


def majority(values: list[Any]) -> Any:
    return next((value for value, times in Counter(values).items() if 2 * times > len(values)), None)
