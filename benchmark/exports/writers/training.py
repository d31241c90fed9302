"""People's passing episodes as (frame, instruction, action), in the layout of Hugging Face's `imagefolder`."""

from collections.abc import Iterator

from django.db.models import Q

from benchmark.exports.output import Entry, Folder, blob_chunks, extension, is_picture, json_line
from benchmark.exports.selection import Selection
from benchmark.exports.writers import Writer, _pyautogui
from benchmark.models import Episode, Outcome, Run, Step


def _examples(selection: Selection) -> Iterator[tuple[Episode, Step, str]]:
    for episode in selection:
        for step in selection.steps(episode):
            if is_picture(step.before):
                yield episode, step, f"frames/{episode.pk}/{step.number:04}.{extension(step.before)}"


def _lines(selection: Selection) -> Iterator[bytes]:
    for episode, step, path in _examples(selection):
        action = step.parsed_action()
        # The action is JSON in a string, because loaders want one shape for a column.
        yield json_line(
            {
                "file_name": path,
                "instruction": episode.instruction or episode.task.instruction,
                "action": action.model_dump_json(exclude_defaults=True),
                "pyautogui": _pyautogui.source(action) or "",
                "suite": episode.task.suite.name,
                "task": episode.task.key,
                "family": episode.task.family,
                "episode": episode.pk,
                "step": step.number,
                "hinted": bool(episode.hints),
            }
        )


def _entries(selection: Selection) -> Iterator[Entry]:
    yield "metadata.jsonl", _lines(selection)
    for _, step, path in _examples(selection):
        yield path, blob_chunks(step.before)


writer = Writer(
    "Training set",
    "People's passes as frame, instruction and action",
    lambda selection: Folder(_entries(selection)),
    # A pass with a hint is no score, but it is a good example.
    takes=Q(run__kind=Run.Kind.PERSON, outcome=Outcome.PASSED, assisted=False, step_count__gt=0),
    takes_words="episodes that a person passed without help",
    order=70,
)
