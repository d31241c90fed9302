"""The score that AndroidWorld's own check gives, with the task, seed, goal and parameters that it is for."""

from typing import Any

from benchmark.families.android.androidworld import SECONDS, parameters_in
from benchmark.getters import GetterType
from benchmark.harness.context import Context


def _get(context: Context, parameters: dict[str, Any]) -> dict[str, Any]:
    scored: dict[str, Any] = context.sandbox.call(
        "androidworld.score", answer=context.answer, timeout=SECONDS
    )
    episode = context.episode
    listed = episode.version.document.get("task_template", "") if episode and episode.version else ""
    return scored | {
        "parameters": parameters_in(scored["goal"], scored["template"], listed),
        "declared_done": not episode or episode.ending == "done",
    }


getter = GetterType(_get, reads_sandbox=True)
