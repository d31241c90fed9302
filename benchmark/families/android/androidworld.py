"""A row of AndroidWorld's `task_metadata.json`, as a task that its server sets up and scores."""

import re
from typing import Any

from benchmark.family import Document

# As long as the bridge waits for the server
SECONDS = 600
SCREEN = [540, 1200]
# The 25 tasks that are judged by an answer. Their tag `information_retrieval` is missing from 9, and is on 3 others.
_QUESTION = re.compile(r"Notes|Tasks|SportsTracker|SimpleCalendar(?!Add|Delete)")
_FIELD = re.compile(r"\{(\w+)\}")


def completed(document: Document) -> Document:
    if not {"task_name", "task_template"} <= document.keys() or document.get("evaluator"):
        return document
    start = {"task": document["task_name"], "seed": "{{seed}}"}
    evaluator: Document = {"func": "check_androidworld_score", "result": {"type": "androidworld_score"}}
    if _QUESTION.match(str(document["task_name"])):
        evaluator["expected"] = {"type": "answer"}
    return document | {
        "backend": "androidworld",
        "needs": [],
        "screen": document.get("screen") or SCREEN,
        "touch": True,
        "parameters": {"seed": {"seed": True}},
        "config": [{"type": "start_androidworld", "parameters": start}],
        "evaluator": evaluator,
    }


def parameters_in(goal: str, *templates: Any) -> dict[str, str]:
    """The server does not give a task's parameters, so they are read off its goal by the first template that fits."""
    for template in map(str, templates):
        first, *rest = _FIELD.split(template.strip())
        values, remainder = {}, goal.strip()
        if not (rest and remainder.startswith(first)):
            continue
        remainder = remainder.removeprefix(first)
        *inner, (last_name, ending) = zip(rest[::2], rest[1::2], strict=True)
        for name, words in inner:
            if not words or words not in remainder:
                break
            values[name], _, remainder = remainder.partition(words)
        else:
            if remainder.endswith(ending):
                return values | {last_name: remainder.removesuffix(ending)}
    return {}
