"""Trying a patch in a clean sandbox with no network: apply it, run the tests, render the scenes."""

import re
from collections.abc import Mapping
from pathlib import Path

from django.conf import settings

from benchmark.core import blobs
from benchmark.families.repair import dependencies, drawings, packages, patches, paths
from benchmark.families.repair.instance import TESTBED, Harness
from benchmark.families.repair.models import Baseline
from benchmark.families.repair.records import (
    TRIAL_VERSION,
    Application,
    Baselines,
    PatchTrial,
    SceneRun,
    TestRun,
)
from benchmark.families.repair.scene import run_scenes
from benchmark.families.repair.testing import run_tests
from benchmark.families.repair.workspace import GIT, REPO, Workspace, keep_log, last_lines
from benchmark.taskfile.spec import TaskError, digest
from benchmark.visual.readers import pdf, web
from benchmark.visual.reading import VERSION
from vmcontrol.clean.sandbox import OverLimit, clean_container, clean_sandbox
from vmcontrol.errors import SandboxError
from vmcontrol.plumbing.files import file_lock
from vmcontrol.sandbox import FileTooLarge


def try_patch(
    harness: Harness, files: Mapping[str, str], patch: str, *, twice: bool = False, probed: bool = True
) -> PatchTrial:
    """An empty patch tries the base. For `twice`, see `run_tests`. Only a trusted patch may go without probes.

    Raises SandboxError where the fault cannot be the patch's.
    """
    dependencies.installed(harness, files)
    tree = packages.tree_of(harness, files)
    try:
        return _try(harness, files, patch, tree, twice, probed)
    except _OtherPackages as changed:
        assert harness.packages
        return _try(
            harness, files, patch, packages.installed(changed.wanted, harness.packages), twice, probed
        )


class _OtherPackages(Exception):
    """The patch changes the manifests, and a sandbox gets its packages as it starts."""

    def __init__(self, wanted: packages.Manifests) -> None:
        self.wanted = wanted


def _try(
    harness: Harness, files: Mapping[str, str], patch: str, tree: Path | None, twice: bool, probed: bool
) -> PatchTrial:
    image, shown = harness.container_image, packages.mounts(harness.packages, tree)
    with clean_container(image, [TESTBED]) if image else clean_sandbox(shown=shown) as sandbox:
        workspace = Workspace(sandbox, harness, files)
        workspace.record_base()
        hidden = patches.paths_of(workspace, harness.test_patch) | harness.test_files.keys()
        trial = PatchTrial(patch=_apply(workspace, harness, patch, hidden), version=TRIAL_VERSION)
        if trial.patch.status == "rejected":
            return trial
        trial.tests = _add_tests(workspace, harness) or _check_packages(workspace, tree)
        dependencies.add_dependencies(workspace)
        workspace.furnish()
        has_tests = harness.test_command or harness.eval_script
        try:
            if has_tests and not trial.tests:
                trial.tests = run_tests(
                    workspace, harness, hidden, trial.patch.changes, twice=twice, probed=probed
                )
            if harness.views:
                trial.scene = run_scenes(workspace)
        except OverLimit as error:
            # As with a timeout, the gold patch's trial shows whether the fault is this patch's.
            if has_tests and not trial.tests:
                trial.tests = TestRun(status="unusable", problem=str(error))
            if harness.views:
                trial.scene = SceneRun(status="failed", problem=str(error))
    return trial


def _check_packages(workspace: Workspace, tree: Path | None) -> TestRun | None:
    """Returns the run that a broken manifest spoils."""
    if not (tree and workspace.project.packages) or workspace.project.packages.wanted:
        return None
    try:
        wanted = packages.manifests(lambda name: workspace.sandbox.read_file(f"{REPO}/{name}"))
    except (TaskError, FileTooLarge) as error:
        return TestRun(status="unusable", problem=str(error))
    if packages.key_of(wanted, workspace.project.packages) != tree.name:
        raise _OtherPackages(wanted)
    return None


def try_like(known: Baselines, harness: Harness, files: Mapping[str, str], patch: str) -> PatchTrial:
    """With a second run of the tests only where the baselines needed one."""
    twice = bool(known.honest_tests and known.honest_tests.upset_by_probes)
    trial = try_patch(harness, files, patch, twice=twice)
    if known.gold and known.drawings:
        drawings.render_scenes(trial, harness, known.gold)
    return trial


def as_the_solver_sees(harness: Harness, files: Mapping[str, str], patch: str) -> SceneRun | None:
    """The visible scenes, with no hidden test in the repository."""
    visible = Harness(**dict(harness.for_solver()) | {"test_command": ""}, patch=harness.patch)
    return try_patch(visible, files, patch).scene


def _apply(workspace: Workspace, harness: Harness, patch: str, hidden: set[str]) -> Application:
    if not patch.strip():
        return Application(status="empty")
    if len(patch) > patches.MAX_PATCH:
        return Application(
            status="rejected", log=keep_log(f"It is larger than {patches.MAX_PATCH >> 20} MiB.")
        )
    method, log = patches.apply(workspace, patch)
    if not method:
        return Application(status="rejected", log=keep_log(log))
    changes = patches.staged_changes(workspace)
    needed = patches.paths_of(workspace, harness.patch)
    config = [
        path for path in changes if paths.is_runner_config(path) or paths.matches(path, harness.protected)
    ]
    tests = [path for path in changes if path not in config and (path in hidden or paths.is_test(path))]
    # What the gold patch has to change, such as a package.json, stays as the patch left it.
    restored = [path for path in (*config, *tests) if path in hidden or path not in needed]
    if harness.eval_script:
        # SWE-bench restores the hidden tests alone, and in pytest's or Django's code any name may be a runner's.
        restored = [path for path in restored if path in hidden or paths.matches(path, harness.protected)]
    patches.restore(workspace, restored)
    return Application(
        status="applied",
        method=method,
        log=keep_log(log),
        changes={path: added for path, added in changes.items() if path not in restored},
        tests=tests,
        runner_config=config,
        restored=restored,
    )


def _add_tests(workspace: Workspace, harness: Harness) -> TestRun | None:
    """Returns the run that this spoils, if it fails."""
    for path, name in harness.test_files.items():
        workspace.sandbox.write_file(f"{REPO}/{path}", blobs.read(workspace.files[name]))
    if not (test_patch := patches.without_stubs(harness.test_patch)).strip():
        return None
    patches.write_patch(workspace, test_patch)
    script = f"{GIT}cd {REPO}\ngit apply --index {patches.PATCH_FILE} && rm {patches.PATCH_FILE}"
    done = workspace.sandbox.run(script, shell=True)
    if done.returncode == 0:
        return None
    return TestRun(status="unusable", problem=f"The test patch does not apply. {last_lines(done.stderr, 1)}")


def _conditions(harness: Harness, files: Mapping[str, str]) -> str:
    """All else that a trial depends on."""
    renderer = [web.environment(), pdf.environment(), VERSION] if harness.views or harness.watched else []
    if harness.container_image:
        return digest([TRIAL_VERSION, renderer, dependencies.image_record(harness.container_image)])
    archive = dependencies.installed(harness, files)
    return digest(
        [TRIAL_VERSION, renderer, dependencies.system_record(), archive and archive.stat().st_mtime]
    )


def keep_baselines(
    harness: Harness, files: Mapping[str, str], found: Baselines, *, probed: bool = True
) -> None:
    """Those that were made without probes are shown on pages, and no patch is judged by them."""
    defaults = {"trials": found.model_dump(), "conditions": _conditions(harness, files) if probed else ""}
    Baseline.objects.update_or_create(key=Baseline.key_for(harness, files), defaults=defaults)


def baselines(harness: Harness, files: Mapping[str, str], *, afresh: bool = False) -> Baselines:
    """The base and the gold patch, tried once. They show that a later failure is the patch's own."""
    # Two patches of one instance may be judged at once, and only one of them need make these.
    lock = settings.HOME / "cache/baselines" / f"{Baseline.key_for(harness, files)}.lock"
    lock.parent.mkdir(parents=True, exist_ok=True)
    with file_lock(lock):
        return _baselines(harness, files, afresh)


def _baselines(harness: Harness, files: Mapping[str, str], afresh: bool) -> Baselines:
    current = Baseline.objects.filter(
        key=Baseline.key_for(harness, files), conditions=_conditions(harness, files)
    )
    if not afresh and (kept := current.first()):
        return Baselines.model_validate(kept.trials)
    gold = try_patch(harness, files, harness.patch, twice=True) if harness.patch else None
    upset = not gold or bool(gold.tests and gold.tests.upset_by_probes)
    found = Baselines(before=try_patch(harness, files, "", twice=upset), gold=gold)
    # With no gold patch, a scene that crashes may be the very bug.
    if problem := trouble(found.gold or found.before.model_copy(update={"scene": None})):
        raise SandboxError(
            f"The environment is broken: it fails with {'the gold' if found.gold else 'no'} patch. {problem}"
        )
    if gold and harness.watched:
        drawings.choose(harness, found.before, gold)
    keep_baselines(harness, files, found)
    return found


def trouble(trial: PatchTrial) -> str:
    """Why the trial has no results to judge, if so."""
    if trial.patch.status == "rejected":
        return "The patch does not apply."
    if trial.tests and trial.tests.problem:
        log = blobs.read(trial.tests.log).decode() if trial.tests.log else ""
        # Node.js ends with the stack, and names its error above that.
        errors = re.findall(r"(?m)^\w*Error: .*(?=\n +at )", log) or re.findall(
            r"(?m)^\w*Error: .{,300}", log
        )
        said = last_lines("\n".join(errors) or log, 1)
        return f"{trial.tests.problem} {said}".strip()
    return trial.scene.problem if trial.scene else ""
