"""Has AndroidWorld's server set `task` up for `seed`. The goal that it draws becomes the episode's instruction."""

from typing import Any

from benchmark.families.android.androidworld import SECONDS
from benchmark.harness.context import Context
from benchmark.harness.ledger import change

MAX_INSTRUCTION = 20_000


def run(context: Context, parameters: dict[str, Any]) -> None:
    task, seed = str(parameters["task"]), int(parameters["seed"])
    drawn = context.sandbox.call("androidworld.begin", task=task, seed=seed, timeout=SECONDS)
    if context.episode:
        change(context.episode, {}, instruction=drawn["goal"][:MAX_INSTRUCTION])
