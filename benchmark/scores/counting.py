"""Which episodes count towards a score, and why the others do not."""

from collections.abc import Collection

from django.db.models import Q, TextChoices

from benchmark.models import Episode, Run

# Why a run with `could_read_answers` has a score but no rank
READ_ANSWERS = "ran where it could read the answers"


class Counting(TextChoices):
    """Every episode has exactly one: the first that applies."""

    LIVE = "live", "Under way"
    ABANDONED = "abandoned", "Abandoned or run again"
    ASSISTED = "assisted", "Taken over or forked"
    INFORMED = "informed", "Tried after seeing a verdict"
    HINTED = "hinted", "Tried with the hint"
    VALIDATION = "validation", "Part of a validation"
    COUNTED = "counted", "Counted"


_UNASSISTED = Q(status=Episode.Status.FINISHED, assisted=False)
# SQLite cannot ask whether a JSON list has an item.
_SAW_VERDICT = Q(hints__icontains='"verdict"')
_VALIDATES = Q(run__kind=Run.Kind.VALIDATION)

# Finished by its solver alone, with no hint. Unlike COUNTED, it includes validation trials.
UNAIDED = _UNASSISTED & Q(hints=[])
COUNTED = UNAIDED & ~_VALIDATES

# `counting` as conditions on episodes. A test holds the two together.
CONDITIONS: dict[str, Q] = {
    Counting.LIVE: Q(status__in=Episode.LIVE),
    Counting.ABANDONED: Q(status=Episode.Status.ABANDONED),
    Counting.ASSISTED: Q(status=Episode.Status.FINISHED, assisted=True),
    Counting.INFORMED: _UNASSISTED & _SAW_VERDICT,
    Counting.HINTED: _UNASSISTED & ~Q(hints=[]) & ~_SAW_VERDICT,
    Counting.VALIDATION: UNAIDED & _VALIDATES,
    Counting.COUNTED: COUNTED,
}


def counting(status: str, assisted: bool, hints: Collection[str], run_kind: str) -> Counting:
    if status != Episode.Status.FINISHED:
        return Counting.ABANDONED if status == Episode.Status.ABANDONED else Counting.LIVE
    if assisted:
        return Counting.ASSISTED
    if hints:
        return Counting.INFORMED if "verdict" in hints else Counting.HINTED
    return Counting.VALIDATION if run_kind == Run.Kind.VALIDATION else Counting.COUNTED


def counting_of(episode: Episode) -> Counting:
    return counting(episode.status, episode.assisted, episode.hints, episode.run.kind)
