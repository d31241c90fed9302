"""What a suite's page says of the instances that were mined for it."""

import json
from collections import Counter
from typing import Any

from django.conf import settings

from benchmark.families.repair.mining import shipped
from benchmark.families.repair.mining.changes import Size
from benchmark.families.repair.mining.funnel import funnel
from benchmark.families.repair.models import Mining
from benchmark.models import Suite

# The largest number of changed lines in each band
BANDS = {"Up to 5 lines": 5, "6 to 20 lines": 20, "21 to 100 lines": 100, "Over 100 lines": float("inf")}


def summary_of(suite: Suite) -> dict[str, Any]:
    mined = suite.tasks.filter(current__document__has_key="size").exclude(current__document__has_key="draft")
    keys = (f"current__document__{key}" for key in ("size", "language", "repo", "FAIL_TO_PASS"))
    rows = [
        (Size(int(size["files"]), int(size["lines"])), str(language), str(repo), failing, tags)
        for size, language, repo, failing, tags in mined.values_list(*keys, "tags")
        if isinstance(size, dict) and size.keys() == {"files", "lines"}
    ]
    sizes = [row[0] for row in rows]
    bands = Counter(next(name for name, most in BANDS.items() if size.lines <= most) for size in sizes)
    return {
        "count": len(rows),
        "funnel": _funnel(suite),
        "latest": Mining.objects.filter(suite=suite).only("pk").last(),
        "spreads": [
            ("Size of the fix", [(name, bands[name]) for name in BANDS]),
            ("Language of the fix", Counter(row[1] for row in rows).most_common()),
            ("Project", Counter(row[2] for row in rows).most_common()),
        ],
        "large": sum(not size.is_small for size in sizes),
        "on_phones": sum("phone" in row[4] for row in rows),
        "missed_by_tests": sum(not row[3] for row in rows),
    }


def _funnel(suite: Suite) -> list[dict[str, Any]]:
    if suite.name == shipped.NAME:
        return list(json.loads((settings.ASSETS / "fixtures" / shipped.NAME / "funnel.json").read_bytes()))
    found = Mining.objects.filter(suite=suite).order_by("pk").values_list("repository", "candidates")
    latest = {(name, row.get("key", row["commit"])): row for name, rows in found for row in rows}
    return funnel(list(latest.values())) if latest else []
