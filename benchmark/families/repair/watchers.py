"""The scripts that run inside a project's test runner, where they note what its tests draw."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from benchmark.families.repair.instance import Harness, Project
from vmcontrol.jail.isolation import HOME
from vmcontrol.sandbox import Sandbox

WATCHERS, DRAWN, ASSETS = f"{HOME}/.repair/watchers", "/tmp/drawn.jsonl", "/tmp/drawn-assets"
_GUEST = Path(__file__).parent / "guest"
_FILES = (
    *(
        "watch.js",
        "freeze.js",
        "observer.js",
        "in_runner.js",
        "jest_setup.js",
        "styles.js",
        "show_example.js",
    ),
    *("vitest_setup.mjs", "vitest_config.mjs", "deskcheck_watch.py"),
)
# Without a date of the project's own, its tests see this one.
_ANY_DAY = "2024-06-12"
_IN_NODE = f'rm -f {DRAWN}; export NODE_OPTIONS="--require {WATCHERS}/watch.js"\n'
SWITCH_ON = f"""{_IN_NODE}rm -rf {ASSETS}; mkdir {ASSETS}
export WATCHERS={WATCHERS} PYTEST_PLUGINS=deskcheck_watch PYTHONPATH="{WATCHERS}${{PYTHONPATH:+:$PYTHONPATH}}"
"""


def for_the_solver(sandbox: Sandbox, project: Project) -> None:
    """The tests run there as they will for the judge. Only the playground's own is watched."""
    _install(sandbox, project, {"watched": ["playground"]})


def for_the_judge(sandbox: Sandbox, harness: Harness, tokens: Iterable[str]) -> str:
    """Returns the shell lines that switch them on."""
    probes = list(tokens)
    plan = {
        "watched": harness.watched,
        "only": [*harness.watched, *probes] if harness.runs_only_watched else None,
        "within": harness.selected,
        "probes": probes,
        # A published script's lists were made with a real clock, and it reports by printing.
        "isOwnCommand": not harness.eval_script,
    }
    _install(sandbox, harness, plan)
    return _IN_NODE if harness.eval_script else SWITCH_ON


def _install(sandbox: Sandbox, project: Project, plan: dict[str, Any]) -> None:
    packages = project.packages
    usual: dict[str, Any] = {"watched": [], "only": None, "within": [], "probes": [], "isOwnCommand": True}
    usual |= {"file": DRAWN, "assets": ASSETS, "day": packages.as_of if packages else _ANY_DAY}
    usual["sources"] = {name: f"{HOME}/repo/{path}" for name, path in project.package_sources.items()}
    sandbox.write_file(f"{WATCHERS}/plan.json", json.dumps(usual | plan).encode())
    for name in _FILES:
        sandbox.write_file(f"{WATCHERS}/{name}", (_GUEST / name).read_bytes())
