"""The stages that a mined commit passes on its way to being a draft."""

from typing import Any

# Each stage, and the commits that got past it
STAGES = {
    "fix": "changed code that can be rendered",
    "runs": "installed and ran, before and after the fix",
    "changes": "changed what is rendered",
    "stable": "rendered the same picture every time",
}


def funnel(candidates: list[dict[str, Any]]) -> list[dict[str, Any]]:
    left = len(candidates)
    rows = [{"stage": "all", "title": "commits", "left": left}]
    for stage, title in STAGES.items():
        left -= sum(candidate.get("stage") == stage for candidate in candidates)
        rows.append({"stage": stage, "title": title, "left": left})
    return rows
