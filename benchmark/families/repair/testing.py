"""Running an instance's tests in a sandbox, with probes beside them."""

import secrets
import shlex
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from benchmark.families.repair import drawings, js_logs, paths, swebench, watchers
from benchmark.families.repair.instance import TESTBED, Harness
from benchmark.families.repair.probes import probes_for
from benchmark.families.repair.records import ProbeStatus, TestResult, TestRun
from benchmark.families.repair.reports import BadReport, read_report
from benchmark.families.repair.workspace import OURS, REPO, Workspace, keep_log
from vmcontrol.sandbox import FileTooLarge

# In a repository with more test files, probes go only into those that the instance names.
MAX_PROBED_FILES = 200


def run_tests(
    workspace: Workspace,
    harness: Harness,
    hidden: Collection[str],
    changed: Collection[str],
    *,
    twice: bool,
    probed: bool,
) -> TestRun:
    """`hidden` and `changed` are the paths of the test patch and of the patch.

    Failing probes can upset a run, such as one that stops at its first failure. With `twice`, the tests
    also run without them, and where that gives other results, those count.
    """
    tracked = workspace.git("git ls-files -z").split("\0")
    files = [
        path for path in tracked if paths.is_test(path) and paths.is_test_code(path) and path not in changed
    ]
    if harness.test_arguments:
        files = [path for path in files if any(path.endswith(each) for each in harness.test_arguments)]
    if len(files) > MAX_PROBED_FILES:
        files = [
            path for path in files if path in hidden or path in harness.test_command + harness.eval_script
        ]
    with _probes_in(workspace, files if probed else []) as tokens:
        run = _run(workspace, harness, tracked, tokens)
    if twice and (tokens or run.drawn):
        plain = _run(workspace, harness, tracked, {})
        run.drawn_again, plain.drawn_again = plain.drawn, run.drawn
        if _statuses(plain) != _statuses(run):
            return plain.model_copy(update={"probes": run.probes, "upset_by_probes": True})
    return run


def _statuses(run: TestRun) -> tuple[str, dict[str, str]]:
    return run.status, {name: result.status for name, result in run.results.items()}


@contextmanager
def _probes_in(workspace: Workspace, files: list[str]) -> Iterator[dict[str, str]]:
    """Each probe's token, by a name that is the same in every run."""
    tokens: dict[str, str] = {}
    originals = {}
    for path in files:
        source = workspace.sandbox.read_file(f"{REPO}/{path}") or b""
        if probes := probes_for(path, source.decode(errors="replace")):
            originals[path] = source
            tokens |= {f"{probe.assertion} in {path}": probe.token for probe in probes}
            added = "".join(f"\n\n{probe.code}\n" for probe in probes)
            workspace.sandbox.write_file(f"{REPO}/{path}", source + added.encode())
    yield tokens
    for path, source in originals.items():
        workspace.sandbox.write_file(f"{REPO}/{path}", source)


def _run(workspace: Workspace, harness: Harness, tracked: list[str], tokens: dict[str, str]) -> TestRun:
    report, timeout = f"/tmp/{secrets.token_hex(8)}", workspace.project.timeout
    watching = watchers.for_the_judge(workspace.sandbox, harness, tokens.values()) if harness.watched else ""
    if harness.eval_script:
        # In an image with none of our variables, since SWE-bench's lists were made without them
        start = workspace.prelude if harness.packages else f"cd {TESTBED}\n"
        script = f"exec 2>&1; REPORT={report}\n{start}{watching}{swebench.command_of(harness.eval_script)}"
        done = workspace.sandbox.run(script, shell=True, timeout=timeout)
    else:
        command = f"REPORT={report} {OURS}/bin/run-tests {shlex.join(harness.test_arguments)}"
        done = workspace.run(watching + command, timeout=timeout)
    run = TestRun(status="unusable", log=keep_log(done.stdout))
    if done.returncode is None:
        run.status, run.problem = "timeout", f"The tests timed out after {timeout:g} s."
        return run
    try:
        data = workspace.sandbox.read_file(report)
        results = _read(data, harness, tracked) if data else {}
    except (BadReport, FileTooLarge) as error:
        run.problem = f"The tests' results cannot be read: {str(error).rstrip('.')}."
        return run
    any_failed = any("failed" in (each.status, *each.merged.values()) for each in results.values())
    run.probes = {name: _take(results, token) for name, token in tokens.items()}
    lists_failures = harness.eval_type == "fail_only"
    executed = (
        js_logs.tests_run(swebench.lines_of((data or b"").decode(errors="replace")))
        if lists_failures
        else None
    )
    if not (executed if lists_failures else results):
        run.problem = f"The tests left no results, and ended with status {done.returncode}."
    elif done.returncode and not any_failed:
        run.problem = f"The tests ended with status {done.returncode}, yet their report shows no failure."
    else:
        run.status, run.results, run.executed = "ran", results, executed
        if harness.watched:
            drawings.collect(workspace, harness, tracked, run)
    return run


def _take(results: dict[str, TestResult], token: str) -> ProbeStatus:
    """Removes the probe from the results. It is there once for each class that inherits it."""
    found = {results.pop(name).status for name in [name for name in results if token in name]}
    return min(found, key=("passed", "failed", "skipped").index) if found else "missing"


def _read(report: bytes, harness: Harness, tracked: list[str]) -> dict[str, TestResult]:
    if not harness.eval_script:
        return read_report(report, tracked)
    return swebench.read_log(report.decode(errors="replace"), harness.log_parser)
