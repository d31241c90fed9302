"""Trying a change before and after its fix, and keeping it as a draft if a picture shows the difference."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from benchmark.catalog.store import store_task
from benchmark.core import blobs
from benchmark.families.repair import dependencies, drawings, trials
from benchmark.families.repair.instance import Harness, instance_of
from benchmark.families.repair.mining import changes
from benchmark.families.repair.mining.changes import Change, Rejected
from benchmark.families.repair.mining.giveaways import in_picture
from benchmark.families.repair.mining.lists import lists_of_tests
from benchmark.families.repair.mining.plans import Planner
from benchmark.families.repair.records import Baselines, PatchTrial, Render
from benchmark.families.repair.workspace import keep_log, last_lines
from benchmark.models import Suite
from benchmark.taskfile.spec import digest
from benchmark.visual.page import decode_png
from benchmark.visual.sameness import Difference, pixel_differences
from vmcontrol.errors import DeskcheckError

SOURCE = "source.tgz"
_UNSTEADY = "Something in it may be animated, random or timed in a way that could not be frozen."
Say = Callable[[str], object]


class Settings(BaseModel):
    # The instance's fields that the researcher gave, a recipe's, and the blobs of the scene's files
    asked: dict[str, Any] = {}
    recipe: dict[str, Any] = {}
    files: dict[str, str] = {}
    repeats: int = 3


class Miner:
    def __init__(self, suite: Suite, settings: Settings, say: Say) -> None:
        self.suite, self.settings = suite, settings
        self.planner = Planner(say, settings.asked, settings.recipe)
        self._failed_installs: dict[str, DeskcheckError] = {}
        self._needs_exact_packages = False

    def sift(self, change: Change) -> None:
        """Raises Rejected for what can be told with nothing installed."""
        if "scene" not in self.settings.asked:
            changes.check_worth_trying(change)
            self.planner.plan(change)

    def attempt(self, change: Change, say: Say) -> dict[str, Any]:
        """What became of it: the key of its draft as `task`, or a `stage` and a `reason`. Both with the evidence."""
        started = time.monotonic()
        found = self._outcome(_Attempt(self, change, say, self._needs_exact_packages))
        # Loose versions let commits share an install, and most projects run on them. Some need their lock's own.
        if found.get("stage") == "runs" and not self._needs_exact_packages and self._lock_differs(change):
            found = self._outcome(_Attempt(self, change, say, exact=True))
            self._needs_exact_packages = found.get("stage") != "runs"
        return found | {
            "settings": self.settings.model_dump(),
            "seconds": round(time.monotonic() - started, 1),
        }

    def _lock_differs(self, change: Change) -> bool:
        with suppress(Rejected):
            return self.planner.plan(change) != self.planner.plan(change, exact=True)
        return False

    def _outcome(self, attempt: "_Attempt") -> dict[str, Any]:
        try:
            draft = attempt.draft()
            counts = {key: len(draft[key]) for key in ("FAIL_TO_PASS", "PASS_TO_PASS")}
            return {"task": draft["instance_id"]} | counts | attempt.evidence
        except Rejected as rejection:
            return {"stage": rejection.stage, "reason": rejection.reason} | attempt.evidence
        except DeskcheckError as error:
            return {"stage": "runs", "reason": str(error)} | attempt.evidence

    def install_own(self, harness: Harness, files: dict[str, str]) -> None:
        """With the command that was asked for. One that has failed on the same files is not run again."""
        key = digest(dependencies.what_install_reads(harness, files)) if harness.install else ""
        if key in self._failed_installs:
            raise self._failed_installs[key]
        try:
            dependencies.installed(harness, files)
        except DeskcheckError as error:
            self._failed_installs[key] = error
            raise


@dataclass
class _Attempt:
    miner: Miner
    change: Change
    say: Say
    exact: bool
    evidence: dict[str, Any] = field(default_factory=lambda: {"logs": {}, "pictures": []})
    files: dict[str, str] = field(default_factory=dict)

    def draft(self) -> dict[str, Any]:
        change, settings = self.change, self.miner.settings
        self.evidence["diff"] = keep_log(change.document["patch"] + (change.document.get("test_patch") or ""))
        self.evidence["plan"] = self.miner.planner.plan(change, exact=self.exact)
        self.say("installing")
        self.evidence["plan"] = plan = self.miner.planner.installed(change, exact=self.exact)
        self.evidence["exact_packages"] = self.exact
        document = change.document | plan | {"source": SOURCE}
        self.files = change.files | settings.files | {SOURCE: change.before.snapshot()}
        harness = Harness.model_validate(document)
        self.miner.install_own(harness, self.files)

        known = self._first_runs(harness)
        assert known.gold
        if harness.watched and known.gold.tests:
            drawn_by = known.gold.tests.drawn_by
            document["watched"] = harness.watched = sorted({drawn_by[name] for name in known.drawings})
        befores = self._repeats(harness, "before", known)
        golds = self._repeats(harness, "after", known)
        document |= (
            lists_of_tests(document, befores, golds) | changes.described(harness.patch) | {"draft": True}
        )
        if any(screen.mobile for screen in harness.viewports):
            document["tags"] = sorted({*document.get("tags", []), "phone"})
        document |= self._written_issue()
        if not document.get("images"):
            self.files |= (pictures := _issue_pictures(document, known))
            document["images"] = list(pictures)
        store_task(self.miner.suite, document, self.files, note="Mined")
        trials.keep_baselines(instance_of(document), self.files, known, probed=False)
        return document

    def _written_issue(self) -> dict[str, Any]:
        """Mining a commit again does not throw away the issue that was written for it."""
        task = self.miner.suite.tasks.filter(key=self.change.document["instance_id"]).first()
        earlier = task.current.document if task and task.current else {}
        is_untouched = earlier.get("problem_statement") in (None, self.change.document["problem_statement"])
        return (
            {} if is_untouched else {key: earlier.get(key) for key in ("problem_statement", "issue_author")}
        )

    def _run(self, harness: Harness, side: str, title: str) -> PatchTrial:
        self.say(f"running {title}")
        trial = trials.try_patch(harness, self.files, harness.patch if side == "after" else "", probed=False)
        logs = {"The tests": trial.tests and trial.tests.log, "The scene": trial.scene and trial.scene.log}
        self.evidence["logs"] |= {f"{what}, {side} the fix": log for what, log in logs.items() if log}
        return trial

    def _first_runs(self, harness: Harness) -> Baselines:
        gold = self._run(harness, "after", "after the fix")
        if problem := trials.trouble(gold):
            raise Rejected("runs", f"After the fix: {problem}")
        if gold.tests and all(result.status != "passed" for result in gold.tests.results.values()):
            first = next(iter(gold.tests.results.values()))
            raise Rejected("runs", f"After the fix, no test passes. {_cause(first.log)}".strip())
        if gold.tests and not (gold.tests.drawn or harness.views):
            raise Rejected("changes", "Its tests draw nothing: no figure, canvas, SVG, document or markup.")
        before = self._run(harness, "before", "before the fix")
        if before.scene and before.scene.problem:
            raise Rejected("runs", f"Before the fix: {before.scene.problem}")
        if before.tests and before.tests.problem and not harness.views:
            raise Rejected("runs", f"Before the fix: {trials.trouble(before)}")
        if gold.tests and before.tests and harness.watched:
            # The repeats show whether they are stable.
            gold.tests.drawn_again = gold.tests.drawn
            drawings.choose(harness, before, gold)
        if not any(_differences(before, gold).values()):
            self._show(_any_pair(harness, before, gold), "Before the fix", "After the fix")
            if (
                gold.tests
                and before.tests
                and not before.tests.drawn.keys() & gold.tests.drawn.keys() | {*harness.views}
            ):
                raise Rejected(
                    "changes", "Before the fix its tests stop before they draw, so no picture shows a bug."
                )
            raise Rejected("changes", "The picture is the same before and after.")
        self._show(
            {name: (before.renders[name], each) for name, each in gold.renders.items()},
            "Before the fix",
            "After the fix",
        )
        return Baselines(before=before, gold=gold)

    def _repeats(self, harness: Harness, side: str, known: Baselines) -> list[PatchTrial]:
        """A drawing that varies stops being a scene. A scene that was written by hand must not vary."""
        assert known.gold
        tried = [first := known.gold if side == "after" else known.before]
        for number in range(2, self.miner.settings.repeats + 1):
            tried.append(again := self._run(harness, side, f"{side} the fix, repeat {number}"))
            if again.scene and again.scene.problem:
                raise Rejected("stable", f"On a repeat {side} the fix: {again.scene.problem}")
            drawings.render_scenes(again, harness, first)
            drifts = {name: found for name, found in _differences(first, again).items() if found}
            unsteady = [*drifts, *first.drawings.keys() - again.drawings.keys()]
            if unsteady and (drifts.keys() & harness.views or set(unsteady) >= first.renders.keys()):
                self._show(
                    {name: (first.renders[name], again.renders[name]) for name in drifts},
                    "One run",
                    "Another run",
                )
                how = next(iter(drifts.values()))[0].summary if drifts else "one of them is missing"
                raise Rejected("stable", f"Two renders {side} the fix are not the same: {how}. {_UNSTEADY}")
            for name in unsteady:
                del known.before.drawings[name], known.gold.drawings[name]
        return tried

    def _show(self, pairs: dict[str, tuple[Render, Render]], *titles: str) -> None:
        self.evidence["pictures"] = [
            {"name": name, "sides": [[title, each.picture] for title, each in zip(titles, pair, strict=True)]}
            for name, pair in pairs.items()
        ]


def _cause(log: str) -> str:
    errors = [line for line in log.splitlines() if "Error" in line or "Cannot find" in line]
    return last_lines("\n".join(errors) or log, 1)


def _any_pair(harness: Harness, before: PatchTrial, gold: PatchTrial) -> dict[str, tuple[Render, Render]]:
    pairs = {
        name: (before.renders[name], each) for name, each in gold.renders.items() if name in before.renders
    }
    if before.tests and gold.tests:
        for name in sorted(before.tests.drawn.keys() & gold.tests.drawn.keys())[-1:]:
            old, new = (drawings.render(harness, run, name) for run in (before.tests, gold.tests))
            pairs |= {name: (old, new)} if old and new else {}
    return pairs


def _differences(first: PatchTrial, second: PatchTrial) -> dict[str, list[Difference]]:
    """For each picture that both have, by the rule that will judge patches."""
    pairs = {
        name: (each, second.renders[name]) for name, each in first.renders.items() if name in second.renders
    }
    return {
        name: pixel_differences(*(decode_png(blobs.read(each.picture)) for each in pair))
        for name, pair in pairs.items()
        if pair[0].picture != pair[1].picture
    }


def _issue_pictures(document: dict[str, Any], known: Baselines) -> dict[str, str]:
    """The bug in each visible scene, or else in the first drawing that gives nothing away."""
    assert known.gold
    instance, changed = instance_of(document), _differences(known.before, known.gold)
    visible = [name for name in instance.for_solver().views if changed.get(name)]
    drawn = [
        name for name in known.drawings if not in_picture(known.before.renders[name].picture, instance, known)
    ]
    names = {f"bug-{name}.png": name for name in visible} or dict(zip(["bug.png"], drawn, strict=False))
    return {file: known.before.renders[name].picture for file, name in names.items()}
