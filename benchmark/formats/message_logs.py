"""Plain logs of OpenAI's and Anthropic's APIs: a list of messages, or records that each hold one."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

from benchmark.formats import _logs as logs
from benchmark.formats._chat import ROLES, Conversation, is_item, usage_of
from benchmark.formats._records import EpisodeRecord, Format, Record, VerdictRecord
from benchmark.formats._source import BadFile, Source
from benchmark.formats._values import identifier, moment, number, obj, objects, text, whole

Row = dict[str, Any]
_SUITE = "message-logs"
_LISTS = ("messages", "traj", "trajectory", "conversation", "history", "input")
_TASKS = ("instance_id", "task_id", "custom_id")
_SCORES = ("reward", "score", "resolved", "passed")


def _is_message(row: Row) -> bool:
    return ("role" in row and bool(row.keys() & {"content", "tool_calls"})) or is_item(row)


def _role(row: Row) -> str:
    return text(row.get("role")).strip().lower()


def _is_reply(row: Row) -> bool:
    return _role(row) == "assistant" or is_item(row)


def _sent(row: Row) -> list[Row]:
    request = obj(row, "request") or row
    lists = (objects(request.get(key)) for key in _LISTS)
    return next((messages for messages in lists if messages and _is_message(messages[0])), [])


def _received(row: Row) -> list[Row]:
    response = obj(row, "response") or row
    replies = [obj(choice, "message") for choice in objects(response.get("choices"))[:1]]
    return list(filter(_is_message, replies or objects(response.get("output")) or [response]))


def _is_dialogue(messages: list[Row]) -> bool:
    """A team's log gives most of its agents the user's role, so that their turns would be lost."""
    users = {text(row["name"]) for row in messages if row.get("role") == "user" and row.get("name")}
    has_named_agent = any(row.get("role") == "assistant" and row.get("name") for row in messages)
    is_team = len(users) >= (1 if has_named_agent else 2)
    return any(map(_is_reply, messages)) and _role(messages[0]) in ("", *ROLES) and not is_team


def claims(file: Source) -> bool:
    if _is_message(file.first):
        return _is_dialogue(list(logs.opening(file)))
    return bool(_sent(file.first)) and any(
        _is_dialogue(_sent(row) + _received(row)) for row in logs.opening(file)
    )


def read(file: Source) -> Iterator[Record]:
    if _is_message(file.first):
        yield _episode(file, [{"messages": [row for _, row in file.rows()]}], "", None)
        return
    scored_by, attempts = _score_field(file), Counter[str]()
    conversations = _conversations(file)
    first, second = next(conversations), next(conversations, None)
    for where, calls in chain([first], [second] if second else [], conversations):
        with file.guard(where):
            yield _episode(file, calls, scored_by, attempts if second else None)


def _conversations(file: Source) -> Iterator[tuple[str, list[Row]]]:
    """A log of requests sends the whole conversation again with each one."""
    calls: list[Row] = []
    for (where, row), (_, following) in pairwise(chain(file.rows(), [("", {})])):
        calls.append(row)
        sent, next_sent = _sent(row), _sent(following)
        goes_on = sent and len(next_sent) > len(sent) and next_sent[: len(sent)] == sent
        if not goes_on or _task(row) != _task(following) or row.keys() & {*_SCORES, "trial"}:
            yield where, calls
            calls = []


def _task(row: Row) -> str:
    return next((identifier(row[key]) for key in _TASKS if row.get(key) is not None), "")


def _score_field(file: Source) -> str:
    """A field with any value outside 0 to 1 is on another scale, where 1 is no pass."""
    fits: dict[str, bool] = {}
    for _, row in file.rows():
        for name in _SCORES:
            if row.get(name) is not None:
                score = number(row[name])
                fits[name] = fits.get(name, True) and score is not None and 0 <= score <= 1
    return next((name for name in _SCORES if fits.get(name)), "")


def _verdict(row: Row, scored_by: str) -> VerdictRecord:
    if (score := number(row.get(scored_by))) is not None:
        return VerdictRecord.scored(score, f"Its {scored_by} is {score:g}.")
    if name := next((name for name in _SCORES if row.get(name) is not None), None):
        reason = f"Its {name} is {text(row[name]):.40}, but the file's scores are not all from 0 to 1."
        return VerdictRecord(
            "unscored", reason=f"{reason} Import it with a mapping that gives the full score."
        )
    return logs.unscored()


def _expected_calls(row: Row) -> Row:
    """τ-bench lists the calls that solve each task. An empty list means that nothing may be changed."""
    if not isinstance(actions := obj(row, "info", "task").get("actions"), list):
        return {}
    calls = [{"name": text(each.get("name")), "arguments": obj(each, "kwargs")} for each in objects(actions)]
    return {"expected_calls": calls}


def _unsaid(row: Row) -> list[Row]:
    """τ-bench also requires that the agent tells the user certain values."""
    return [
        {"name": "outputs", "subject": "Told to the user", "score": 0.0, "expected": value, "actual": ""}
        for value, was_said in obj(row, "info", "reward_info", "info", "outputs").items()
        if not was_said
    ]


def _episode(file: Source, calls: list[Row], scored_by: str, attempts: Counter[str] | None) -> EpisodeRecord:
    """`attempts` counts the episodes of each task, in a file that has several."""
    row = calls[-1]
    if not _sent(row):
        raise BadFile("It holds no list of messages.")
    chat = _conversation(file, calls)
    told = obj(row, "request") | row | obj(row, "response")
    model, fields = text(told.get("model")) or chat.model, chat.fields()
    fields["cost"] = number(row.get("cost", row.get("total_cost")))
    verdict = _verdict(row, scored_by)
    verdict.checks = _unsaid(row)
    fields["extra"] |= _expected_calls(row)
    if attempts is None and not _task(row):
        return logs.episode(file, "", _SUITE, model, verdict, **fields)
    task = _task(row) or logs.task_asking(fields["instruction"])
    source = (
        file if attempts is not None else file.folder.folder if logs.has_own_folder(file) else file.folder
    )
    attempts = Counter() if attempts is None else attempts
    repeat = attempts[task] if (trial := whole(row.get("trial"))) is None else trial
    attempts[task] += 1
    run = logs.run_of("", _SUITE, source, task, model)
    return EpisodeRecord(run, task, verdict, key=str(repeat or ""), repeat=repeat, **fields)


def _conversation(file: Source, calls: list[Row]) -> Conversation:
    chat, last = Conversation(file), calls[-1]
    chat.add({"role": "system", "content": (obj(last, "request") or last).get("system")})
    # A request's usage belongs to the reply that follows what it sent.
    usages = {
        len(_sent(call)): usage_of(obj(call, "response", "usage") or obj(call, "usage")) for call in calls
    }
    for place, message in enumerate(_sent(last) + _received(last)):
        if _is_message(message):
            chat.add(message, moment(message.get("timestamp")))
        elif "role" in message or "type" not in message:
            chat.add({"role": None} | message)
        if (usage := usages.pop(place, None)) and not message.get("usage"):
            chat.add_usage(usage)
    for usage in usages.values():
        chat.add_total(usage)
    return chat


format = Format(
    "OpenAI and Anthropic message logs", (".json", ".jsonl", ".ndjson"), claims, read, general=True
)
