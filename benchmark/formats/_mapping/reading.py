"""From mapped fields to episodes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import PurePath
from typing import Any

from benchmark.formats import _coding as coding
from benchmark.formats._mapping.fields import FILE_NAME, FOLDER_NAME, rows_of, values_at
from benchmark.formats._mapping.mapping import SUFFIXES, Mapping
from benchmark.formats._mapping.tables import records_of
from benchmark.formats._pictures import inline_picture, picture_file
from benchmark.formats._records import (
    EpisodeRecord,
    Format,
    Picture,
    Record,
    RunRecord,
    StepRecord,
    VerdictRecord,
)
from benchmark.formats._source import BadFile, Source
from benchmark.formats._values import content_text, embedded, number, obj, present, text
from vmcontrol.actions import Action
from vmcontrol.actions.parse import parse_action

RECORDS_SURVEYED = 50
_OF_A_STEP = ("action", "picture", "reasoning", "output")
_PASSED = {"true", "yes", "y", "pass", "passed", "success", "successful", "succeeded", "resolved", "correct"}
_FAILED = {
    "false",
    "no",
    "n",
    "fail",
    "failed",
    "failure",
    "unsuccessful",
    "unresolved",
    "incorrect",
    "wrong",
}
_NO_SCORE = {"", "-", "n/a", "#n/a", "na", "nan", "none", "null", "unscored"}
_TOTALS = {"total", "totals", "grand total", "sum", "average", "mean", "overall"}
Records = Iterable[tuple[str, dict[str, Any]]]


@dataclass
class Attempt:
    """The values of one episode, by their role in the mapping."""

    where: str
    repeat: int
    values: dict[str, Any] = field(default_factory=dict)
    steps: list[dict[str, Any]] = field(default_factory=list)
    numbers: set[float | None] = field(default_factory=set)


def attempts_in(records: Records, mapping: Mapping, path: PurePath) -> list[Attempt]:
    names = {FILE_NAME: path.stem, FOLDER_NAME: path.parent.name}
    fixed = {role: names[field] for role, field in mapping.fields.items() if field in names}
    fields = {role: field for role, field in mapping.fields.items() if role not in fixed}
    # Where each record is one step, those of one task make an episode.
    has_rows_of_steps = _depth(mapping.action or mapping.picture) == _depth(mapping.task) and bool(
        mapping.action or mapping.picture
    )
    attempts: list[Attempt] = []
    latest: dict[object, Attempt] = {}
    spellings: dict[str, str] = {}
    tries: Counter[tuple[str, str]] = Counter()
    for count, (where, record) in enumerate(records):
        for row in rows_of(record, fields):
            values = fixed | {role: value for role, (_, value) in row.items() if value not in (None, "")}
            run, task = (
                unicodedata.normalize("NFC", text(values.get(role)).strip()) for role in ("run", "task")
            )
            run = spellings.setdefault(unicodedata.normalize("NFKC", run).casefold(), run)
            if not task and values.keys() & {"score", *_OF_A_STEP}:
                raise BadFile(f"{_at(where)} has no value in '{mapping.task}', which names the task.")
            if not task or (task.lower() in _TOTALS and "action" not in values):
                continue
            holder = () if has_rows_of_steps else (count, row.get("task", [()])[0])
            identity, place = (run, task, text(values.get("attempt")), holder), _step_number(values, where)
            # A step number that comes again starts another try.
            if identity not in latest or (has_rows_of_steps and place in latest[identity].numbers):
                attempts.append(Attempt(where, tries[run, task]))
                latest[identity] = attempts[-1]
                tries[run, task] += 1
            latest[identity].values |= values | {"run": run, "task": task}
            latest[identity].numbers |= {place} - {None}
            if values.keys() & _OF_A_STEP:
                latest[identity].steps.append(values | {"step": place})
    for attempt in attempts:
        if all(step["step"] is not None for step in attempt.steps):
            attempt.steps.sort(key=lambda step: step["step"])
            if scores := [each["score"] for each in attempt.steps if "score" in each]:
                attempt.values["score"] = scores[-1]
    return attempts


def _depth(field: str) -> int:
    return len(re.findall(r"\[\]|(?:^|\.)(?:\*|\(key\))", field))


def _at(where: str) -> str:
    return where.capitalize() or "It"


def _step_number(values: dict[str, Any], where: str) -> float | None:
    if "step" in values and number(values["step"]) is None:
        raise BadFile(
            f"{_at(where)} has the step number '{text(values['step']):.40}', which is not a number."
        )
    return number(values.get("step"))


def verdict_of(attempt: Attempt, mapping: Mapping) -> VerdictRecord:
    given = text(attempt.values.get("score")).strip().lower()
    if given in _NO_SCORE:
        return VerdictRecord("unscored", reason="The file gives it no score.")
    if given == "error":
        return VerdictRecord("error", reason="The file says that it ended in an error.")
    if given in _PASSED | _FAILED:
        return VerdictRecord.scored(float(given in _PASSED))
    said = f"The task {attempt.values['task']:.60} has the score '{given:.40}'"
    digits = given.removesuffix("%").replace("−", "-").strip()
    # A decimal comma, unless it could also separate thousands
    score = number(digits if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits) else digits.replace(",", "."))
    if score is None:
        raise BadFile(f"{said}, which is neither a plain number nor a word such as passed or failed.")
    if (score := score / (100 if given.endswith("%") else mapping.full_score)) > 1:
        raise BadFile(
            f"{said}, above the full score of {mapping.full_score:g}. Set the mapping's full score to match."
        )
    return VerdictRecord.scored(score)


def action_of(step: dict[str, Any]) -> Action:
    if "action" not in step:
        return Action(kind="screenshot") if "picture" in step else coding.saying("message", "")
    if (action := parse_action(step["action"])).kind != "invalid":
        return action
    call = obj(embedded(step["action"]))
    if isinstance(name := call.get("name"), str) and "arguments" in call:
        return coding.tool_call(name, call["arguments"])
    return Action(
        kind="tool", name="action", arguments=call or {"text": coding.saying("tool", step["action"]).text}
    )


def _episode(attempt: Attempt, verdict: VerdictRecord, mapping: Mapping, file: Source) -> EpisodeRecord:
    values, top = attempt.values, Source(file.tree.root, file.tree)
    name = values["run"] or top.path.name
    model = "" if mapping.run in (FILE_NAME, FOLDER_NAME) else values["run"]
    run = RunRecord(
        f"mapped:{top.place}:{name}", name, "imported", origin=top.label, settings=present(model=model)
    )
    steps = [
        StepRecord(
            action_of(step),
            text(step.get("action")),
            reasoning=content_text(step.get("reasoning")),
            feedback=text(step.get("output")),
        )
        for step in attempt.steps
    ]
    for record, step in zip(steps, attempt.steps, strict=True):
        setattr(record, mapping.picture_is, _picture(step.get("picture"), file))
    return EpisodeRecord(
        run,
        values["task"],
        verdict,
        key=text(values.get("attempt")) or str(attempt.repeat or ""),
        repeat=attempt.repeat,
        instruction=content_text(values.get("instruction")),
        answer=text(values.get("answer")),
        steps=steps,
    )


def _picture(given: Any, file: Source) -> Picture | None:
    if not given:
        return None
    if text(given).startswith(("data:", "iVBORw0KGgo", "/9j/", "UklGR", "R0lGOD")):
        return inline_picture(given, file)
    # The path may be one on the machine that ran the agent, so its first folders may be gone.
    parts = [part for part in re.split(r"[\\/]", text(given)) if part]
    bases: list[Callable[[str], Picture | None]] = [
        partial(picture_file, base) for base in file.folder.and_above()
    ]
    ends = ["/".join(parts[start:]) for start in range(min(len(parts), 20))]
    # Only in the file's own folder is a bare name known to be this episode's.
    found = (find(end) for end in ends for find in (bases if "/" in end else bases[:1]))
    if (picture := next(filter(None, found), None)) is None:
        file.tree.findings.notes[f"Some pictures that {file.label} names are not among the files."] = None
    return picture


def format_of(mapping: Mapping) -> Format:
    """It reads each file that has the fields of the task, the score and the action."""

    def claims(file: Source) -> bool:
        records = [record for _, record in islice(records_of(file), RECORDS_SURVEYED)]
        lacking = [
            field
            for field in mapping.fields.values()
            if field not in (FILE_NAME, FOLDER_NAME)
            and not any(list(values_at(each, field)) for each in records)
        ]
        results = {mapping.score, mapping.action} - {"", *lacking}
        if lacking and results and mapping.task not in lacking:
            file.tree.findings.notes[f"{file.label} does not start with the field '{lacking[0]}'."] = None
        elif lacking and file.was_named:
            raise BadFile(f"It has no field '{lacking[0]}', which the mapping names.")
        return bool(results) and mapping.task not in lacking

    def read(file: Source) -> Iterator[Record]:
        attempts = attempts_in(records_of(file), mapping, file.path)
        # One score beyond the scale puts all the file's scores in doubt.
        verdicts = [verdict_of(attempt, mapping) for attempt in attempts]
        for attempt, verdict in zip(attempts, verdicts, strict=True):
            yield _episode(attempt, verdict, mapping, file)

    return Format("Your mapping", SUFFIXES, claims, read)
