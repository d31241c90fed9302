"""AndroidWorld's own check gave 1. A task of several parts gives partial credit."""

from typing import Any

from benchmark.checks import Finding
from vmcontrol.errors import SandboxError


def check(result: Any, answer: Any, options: dict[str, Any]) -> Finding:
    match result:
        case {"score": int(score) | float(score), "declared_done": declared_done} if 0 <= score <= 1:
            subject = "AndroidWorld's score" + (f" for the answer {str(answer)[:200]!r}" if answer else "")
            # Its runner gives nothing to an agent that reaches the step limit, whatever it has achieved.
            return Finding(
                float(score), "1", f"{score:g}", subject, published_score=None if declared_done else 0
            )
    raise SandboxError("AndroidWorld's server gave no score between 0 and 1.")
