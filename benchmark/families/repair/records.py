"""What a trial of a patch leaves as evidence. Anything large is a blob, named here."""

from typing import Any, Literal

from pydantic import BaseModel

# Raise it when a patch would be tried in another way, so that older trials are not taken for current.
TRIAL_VERSION = 3

TestStatus = Literal["passed", "failed", "skipped"]
ProbeStatus = Literal[TestStatus, "missing"]


class Application(BaseModel):
    status: Literal["applied", "empty", "rejected"]
    method: str = ""
    log: str = ""
    # Each changed path that counts, and its added lines
    changes: dict[str, str] = {}
    # Changed paths that are tests, or their runner's configuration
    tests: list[str] = []
    runner_config: list[str] = []
    # Those of them that were put back before the tests ran
    restored: list[str] = []


class TestResult(BaseModel):
    status: TestStatus
    log: str = ""
    # Where SWE-bench's lists give several tests this one name: each of them. `status` is the last one's.
    merged: dict[str, TestStatus] = {}


class TestRun(BaseModel):
    status: Literal["ran", "timeout", "unusable"]
    problem: str = ""
    results: dict[str, TestResult] = {}
    # What became of each test that was added to fail. None of them is among the `results`.
    probes: dict[str, ProbeStatus] = {}
    # The real tests went otherwise beside the probes, so the `results` are from a run without them.
    upset_by_probes: bool = False
    # Where the log names only failures: how many tests it says were run. Any other test then has passed.
    executed: int | None = None
    # The blob of each page that the watched tests drew, and the same from a second run
    drawn: dict[str, str] = {}
    drawn_again: dict[str, str] = {}
    # The test that drew each page, and the blob of each file that the pages load
    drawn_by: dict[str, str] = {}
    assets: dict[str, str] = {}
    log: str = ""


class Render(BaseModel):
    # The blobs of a `Page`, which holds the DOM and the text layer, and of its picture
    page: str
    picture: str
    console: list[dict[str, str]] = []

    def stored(self, name: str) -> dict[str, Any]:
        """As the comparison view takes it."""
        return {"name": name, "blob": self.page, "page": True}


class SceneRun(BaseModel):
    status: Literal["rendered", "timeout", "failed"]
    problem: str = ""
    log: str = ""
    # The blob of each generated file, and the render of each view: a scene at a viewport
    files: dict[str, str] = {}
    renders: dict[str, Render] = {}


class PatchTrial(BaseModel):
    patch: Application
    patch_hash: str = ""
    version: int = 1
    tests: TestRun | None = None
    scene: SceneRun | None = None
    # The renders of those of the tests' drawings that are scenes
    drawings: dict[str, Render] = {}

    @property
    def renders(self) -> dict[str, Render]:
        return (self.scene.renders if self.scene else {}) | self.drawings


class Baselines(BaseModel):
    before: PatchTrial
    gold: PatchTrial | None = None
    # The blob of each view's design reference
    designs: dict[str, str] = {}

    @property
    def drawings(self) -> list[str]:
        return list(self.gold.drawings) if self.gold else []

    @property
    def honest_tests(self) -> TestRun | None:
        """A run that no solver had a hand in."""
        return (self.gold or self.before).tests
