"""Inspect logs: the zipped `.eval`, and the older `.json`."""

import re
import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple

from benchmark.formats import _coding as coding
from benchmark.formats._archives import DAMAGE, Allowance, open_member
from benchmark.formats._pictures import inline_picture
from benchmark.formats._records import (
    Claim,
    EpisodeRecord,
    Format,
    Picture,
    Record,
    RunRecord,
    StepRecord,
    VerdictRecord,
)
from benchmark.formats._source import MAX_TEXT_BYTES, MIB, BadFile, Source
from benchmark.formats._text import json_values
from benchmark.formats._values import content_text, items, moment, number, obj, objects, present, text, whole

_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_GRADE_WORDS = {"C": "correct", "I": "incorrect", "P": "partly correct", "N": "no answer"}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_ATTACHMENT = re.compile(r"(?:attachment|tc)://(\w+)")


class Headline(NamedTuple):
    """The log's first figure that is a rate. `name` is the key, where the scorer's value is an object."""

    scorer: str
    name: str
    metric: str
    value: float
    reducer: str


def claims(file: Source) -> bool:
    return file.name.endswith(".eval") or {"task", "model"} <= obj(file.first, "eval").keys()


def read(file: Source) -> Iterator[Record]:
    if not file.name.endswith(".eval"):
        yield (run := _run(file.first, file))
        yield from _claims(file.first, run, file)
        for position, sample in enumerate(objects(file.first.get("samples")), 1):
            with file.guard(f"sample {position}"):
                yield _episode(run, sample, file, _headline(file.first))
        return
    try:
        with file.open() as stream, zipfile.ZipFile(stream) as log:
            yield from _read_zip(log, file)
    except (*DAMAGE, NotImplementedError) as error:
        raise BadFile(f"It is cut off, or is not a zipped log: {error}.") from None


def _read_zip(log: zipfile.ZipFile, file: Source) -> Iterator[Record]:
    # A sample that was retried is in the zip twice, and the later holds.
    members = {member.filename: member for member in log.infolist()}
    Allowance.of(file.path).spend(sum(member.file_size for member in members.values()))

    def load(member: zipfile.ZipInfo) -> dict[str, Any]:
        if member.file_size > MAX_TEXT_BYTES:
            raise BadFile(f"It unpacks to more than {MAX_TEXT_BYTES // MIB} MiB.")
        try:
            (document,) = json_values(open_member(log, member).read(member.file_size).decode())
        except (*DAMAGE, ValueError) as error:
            raise BadFile(f"It is cut off or damaged: {error}.") from None
        return obj(document)

    if not (header := members.get("header.json") or members.get("_journal/start.json")):
        raise BadFile("It has neither header.json nor _journal/start.json.")
    yield (run := _run(stated := load(header), file))
    yield from _claims(stated, run, file)
    for name, member in members.items():
        if name.startswith("samples/") and name.endswith(".json"):
            with file.guard(name):
                yield _episode(run, load(member), file, _headline(stated))


def _run(header: dict[str, Any], file: Source) -> RunRecord:
    spec = obj(header, "eval")
    identity = text(spec.get("eval_id")) or "-".join(
        text(spec.get(key)) for key in ("run_id", "task_id")
    ).strip("-")
    suite = "inspect-" + text(spec.get("task")).rpartition("/")[2]
    kept = {
        name: spec.get(name) for name in ("model", "task", "task_args", "model_args", "config", "created")
    }
    settings = present(**kept, status=header.get("status", "started"), plan=header.get("plan"))
    run = RunRecord(f"inspect:{identity or file.place}", text(spec.get("model")), suite, origin=file.label)
    run.settings = settings
    for scorer in objects(obj(header, "results").get("scores")):
        for metric, result in obj(scorer, "metrics").items():
            run.reported[f"{text(scorer.get('name'))} {metric}"] = number(obj(result).get("value"))
    if headline := _headline(header):
        run.tool, run.rate = "Inspect", headline.value
        run.rate_method = f"the {headline.metric} of the scorer {headline.name}, after epochs are reduced"
    return run


def _headline(header: dict[str, Any]) -> Headline | None:
    for scorer in objects(obj(header, "results").get("scores")):
        for metric, result in obj(scorer, "metrics").items():
            value, name = number(obj(result).get("value")), text(scorer.get("name"))
            if metric in ("accuracy", "mean") and value is not None and 0 <= value <= 1:
                return Headline(
                    text(scorer.get("scorer")) or name, name, metric, value, text(scorer.get("reducer"))
                )
    return None


def _claims(header: dict[str, Any], run: RunRecord, file: Source) -> Iterator[Claim]:
    about = run.key.partition(":")[2]
    if total := whole(obj(header, "results").get("total_samples")):
        yield Claim(file.label, about, "episodes", total)
    # Any other way of reducing epochs gives a figure that is no mean over the episodes.
    if (headline := _headline(header)) and headline.reducer in ("", "mean"):
        yield Claim(file.label, about, "mean", headline.value, ("passed", "failed"))


def _resolved(value: Any, attachments: dict[str, Any]) -> Any:
    if isinstance(value, str):
        return attachments.get(found[1], value) if (found := _ATTACHMENT.fullmatch(value)) else value
    if isinstance(value, list):
        return [_resolved(item, attachments) for item in value]
    return (
        {key: _resolved(item, attachments) for key, item in value.items()}
        if isinstance(value, dict)
        else value
    )


def _episode(
    run: RunRecord, sample: dict[str, Any], file: Source, headline: Headline | None
) -> EpisodeRecord:
    if sample.get("id") is None:
        raise BadFile("It has no id.")
    attachments = obj(sample, "attachments")
    messages, given = (_resolved(sample.get(name), attachments) for name in ("messages", "input"))
    prompts = [m.get("content") for m in objects(given) if m.get("role") == "user"] or [given]
    usage = [obj(spent) for spent in obj(sample, "model_usage").values()]
    epoch = whole(sample.get("epoch")) or 1
    return EpisodeRecord(
        run,
        text(sample["id"]),
        _verdict(sample, headline),
        key=str(epoch),
        repeat=epoch - 1,
        instruction="\n\n".join(map(content_text, prompts)),
        steps=_steps(objects(messages), file) or _steps(_resolved(_replies(sample), attachments), file),
        input_tokens=sum(map(_input_tokens, usage)) if usage else None,
        output_tokens=sum(whole(spent.get("output_tokens")) or 0 for spent in usage) if usage else None,
        seconds=number(sample.get("total_time")),
        started=moment(sample.get("started_at")),
        ended=moment(sample.get("completed_at")),
        extra=present(limit=sample.get("limit"), messages=len(items(messages)), attachments=len(attachments)),
    )


def _replies(sample: dict[str, Any]) -> list[dict[str, Any]]:
    """A solver that calls the model itself leaves its turns in the events alone. Scorers' calls come later."""
    messages = []
    for event in objects(sample.get("events")):
        if "scorer" in text(event.get("type")) and event.get("event") in ("span_begin", "step"):
            break
        if event.get("event") == "model":
            asked = [message for message in objects(event.get("input"))[-1:] if message.get("role") == "user"]
            choices = objects(obj(event, "output").get("choices"))[:1]
            messages += asked + [obj(choice, "message") | {"role": "assistant"} for choice in choices]
        elif event.get("event") == "tool":
            messages.append({"role": "tool", "content": event.get("result"), "error": event.get("error")})
    return messages


def _input_tokens(spent: dict[str, Any]) -> int:
    """Older logs of some providers count cached tokens among the input already, as their total shows."""
    plain, output, total = (whole(spent.get(f"{name}_tokens")) or 0 for name in ("input", "output", "total"))
    cached = sum(whole(spent.get(f"input_tokens_cache_{name}")) or 0 for name in ("read", "write"))
    return plain if total == plain + output and plain >= cached else plain + cached


def _score(value: Any) -> float | None:
    if isinstance(value, str):
        return _GRADES.get(value, _WORDS.get(value.lower(), number(value)))
    return number(value)


def _answered(score: dict[str, Any]) -> str:
    said = [text(score.get(key)) for key in ("answer", "explanation")]
    value = text(score.get("value"))
    graded = f"Graded as {_GRADE_WORDS[value]}" if value in _GRADE_WORDS else f"Scored {value}"
    return "\n".join(filter(None, dict.fromkeys([*said, graded])))


def _verdict(sample: dict[str, Any], headline: Headline | None) -> VerdictRecord:
    """The score that the log's own rate is of decides, or else the first. All of them are kept as checks."""
    values: dict[tuple[str, str], float | None] = {}
    checks = []
    for scorer, given in obj(sample, "scores").items():
        value = obj(given).get("value")
        for name, part in (value if isinstance(value, dict) and value else {scorer: value}).items():
            values[scorer, name] = _score(part)
            checks.append(
                {
                    "name": scorer if name == scorer else f"{scorer}: {name}",
                    # A count among an object's values is no score.
                    "score": None if name != scorer and not 0 <= (_score(part) or 0) <= 1 else _score(part),
                    "expected": text(sample.get("target")),
                    "actual": _answered(obj(given) | {"value": part}),
                }
            )
    rated = [values.get((headline.scorer, headline.name))] if headline else []
    single = [value for (scorer, name), value in values.items() if scorer == name or len(values) == 1]
    score = next((value for value in rated + single if value is not None), None)
    if score is not None and 0 <= score <= 1:
        verdict = VerdictRecord.scored(score)
    elif error := sample.get("error"):
        verdict = VerdictRecord("error", reason=text(obj(error).get("message") or error))
    else:
        verdict = VerdictRecord(
            "unscored", reason="No score is a number from 0 to 1." if checks else "It has no scores."
        )
    verdict.checks = checks
    return verdict


def _pictures(content: Any, file: Source) -> list[Picture]:
    images = (text(part.get("image")) for part in objects(content))
    return [
        picture for image in images if image.startswith("data:") and (picture := inline_picture(image, file))
    ]


def _steps(messages: list[dict[str, Any]], file: Source) -> list[StepRecord]:
    steps: list[StepRecord] = []
    screen, said = None, list[str]()
    for message in messages:
        content = content_text(message.get("content"))
        if message.get("role") == "assistant":
            steps.append(_step(message, content))
            steps[-1].before, steps[-1].observation = screen, present(user_message="\n\n".join(said))
            screen, said = None, []
            continue
        screen = next(reversed(_pictures(message.get("content"), file)), screen)
        if steps:
            steps[-1].after = screen
            if message.get("role") == "tool":
                told = (steps[-1].feedback, content, text(obj(message, "error").get("message")))
                steps[-1].feedback = "\n".join(filter(None, told))
            else:
                said.append(content)
    return steps


def _step(message: dict[str, Any], content: str) -> StepRecord:
    calls = [
        (text(call.get("function")), call.get("arguments")) for call in objects(message.get("tool_calls"))
    ]
    action = coding.together(coding.tool_call(*call) for call in calls)
    parts = objects(message.get("content"))
    thoughts = [
        text(part.get("summary") if part.get("redacted") else part.get("reasoning")) for part in parts
    ]
    return StepRecord(
        action or coding.saying("message", content),
        raw="\n".join(f"{name}({text(arguments)})" for name, arguments in calls) or content,
        reasoning="\n\n".join(filter(None, (*thoughts, content if action else ""))),
    )


format = Format("Inspect logs", (".eval", ".json"), claims, read)
