"""The page's reward, with no discount for time, reaches `options.pass_mark`. A lower one is partial credit."""

from typing import Any

from benchmark.checks import Finding

SUBJECT = "The score that the task's page gave"


def check(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    mark = options.get("pass_mark", 1)
    wanted = "1" if mark == 1 else f"at least {mark:g}"
    match result:
        case {"timed_out": True}:
            return Finding(0, wanted, "none, as its time ran out", SUBJECT)
        case {"reward": int(reward) | float(reward)}:
            # Pages add up fractions, which may fall just short of the whole.
            score = 1 if reward >= mark - 1e-9 else max(reward, 0)
            return Finding(score, wanted, f"{reward:.3g}", SUBJECT)
    return Finding(0, wanted, "none, as the page was not finished", SUBJECT)
