"""The tests draw with the patch what they draw with the gold patch.

Nobody wrote these scenes, so a right patch may differ in them. Only a patch that still draws the bug fails.
"""

from dataclasses import replace
from typing import Any

from benchmark.checks import Finding, Unscorable
from benchmark.families.repair.checks.scene_matches import compare_views
from benchmark.families.repair.drawings import look_alike
from benchmark.families.repair.findings import PatchFinding
from benchmark.families.repair.instance import VisualCheck
from benchmark.families.repair.records import Baselines, PatchTrial

SUBJECT, EXPECTED = "What the tests draw", "the gold patch's pictures"


def check(result: Any, expected: Any, options: dict[str, Any]) -> PatchFinding:
    trial, known = PatchTrial.model_validate(result), Baselines.model_validate(expected)
    if not known.drawings:
        return PatchFinding(1, EXPECTED, "nothing that the fix changes", SUBJECT)
    drawn = [name for name in known.drawings if name in trial.drawings]
    # The pixels decide. Only a published benchmark's board also reports how alike the text is.
    is_mined = bool(known.honest_tests and known.honest_tests.drawn_by)
    found = compare_views([VisualCheck(viewport=name) for name in drawn], trial, known, by_ocr=not is_mined)
    absent = [Finding(0, "a picture", "none", name) for name in known.drawings if name not in drawn]
    # SWE-bench's own harness looks at no picture.
    found = replace(found, subject=SUBJECT, parts=[*found.parts, *absent], published_score=1.0)
    if found.score and not absent:
        return found
    if all(look_alike(trial.drawings.get(name), known.before.drawings[name]) for name in known.drawings):
        said = "It looks wrong: the tests draw just what they drew before the patch."
        return replace(
            found, score=0, actual="the bug's pictures", reason=said * (trial.patch.status != "empty")
        )
    doubt = Unscorable(
        "The tests draw something other than with the gold patch. A right patch may do so, so a person must "
        "compare the pictures with the issue."
    )
    doubt.published_score, doubt.parts = 1.0, found.parts
    raise doubt
