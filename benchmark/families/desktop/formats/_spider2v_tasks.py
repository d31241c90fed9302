"""What a Spider2-V task takes for granted in its own virtual machine, read from its steps and scripts."""

import re
from typing import Any

from benchmark.families.desktop.spider2v import (
    ACCOUNTS,
    ANY_ACCOUNT,
    IN_CONTAINERS,
    SERVERS,
    WEB_FROM_CONTAINERS,
)
from benchmark.formats._source import Source
from benchmark.taskfile.spec import TaskSpec
from vmcontrol.clean.installing import ASK_PIP, default_hosts

KITS = ("jupyter", "dbt", "dagster")
# The set-up, the check or any solution downloads from these. By the start of the lower id of a pair.
DOWNLOADS = {
    "hacker-news.firebaseio.com": ("0814b61e", "5fee7fff", "8cc7f3ef", "9f8eab3f"),
    "docs.dagster.io": ("02b1238f", "11877023"),
    "raw.githubusercontent.com": ("716f8398", "20030405"),
    "api.nasa.gov": ("5c54687b",),
    "ndownloader.figshare.com": ("30f3108a", "35350c71"),
    "s3-eu-west-1.amazonaws.com": ("30f3108a", "35350c71"),
    "www.gutenberg.org": ("20030405",),
}
# Their DAGs ask for the weather, or for cocktails. By the start of either id of a pair.
CALL_THE_WEB = ("73ef8c87", "93b05252", "bdbefc1d")
INSTALLS_WITH_PIP = ("20030405",)
# A command of the set-up, and what it must leave behind
WINDOWS = {"gnome-terminal": "terminal", "code ": "Visual Studio Code", "jupyter lab ": "JupyterLab"}
PORTS = {"jupyter lab ": 8888, "dagster dev ": 3000}


def implied_fields(spec: TaskSpec, files: dict[str, Source]) -> dict[str, Any]:
    """Those of `kits`, `hosts`, `needs` and `start` that are not empty."""
    launched = (step.parameters.get("command", "") for step in spec.config if step.type == "launch")
    set_up = _commands(
        *_scripts(spec.environment_files(), files),
        *(" ".join(map(str, words)) if isinstance(words, list) else str(words) for words in launched),
    )
    commands = set_up + _commands(*_scripts(spec.evaluator_files(), files))
    pair = min(spec.id, spec.counterpart or spec.id)
    start = {
        "paths": _opened_folders(set_up),
        "ports": [port for command, port in PORTS.items() if _runs(set_up, command)],
        "windows": [name for command, name in WINDOWS.items() if _runs(set_up, command)],
        "elements": [_lab_element(command) for command in set_up if command.startswith("jupyter lab ")],
    }
    fields = {
        "kits": [
            # Some scripts only write the command into `.bashrc`.
            *(kit for kit in KITS if any(f"conda activate {kit}" in command for command in commands)),
            *_container_kits(spec),
            *(["code"] if _runs(set_up, "code ") or "vscode" in spec.related_apps else []),
        ],
        "hosts": [
            *(host for host, pairs in DOWNLOADS.items() if pair.startswith(pairs)),
            *(sorted(default_hosts(ASK_PIP)) if pair.startswith(INSTALLS_WITH_PIP) else ()),
        ],
        "needs": _needs(spec, commands),
        "start": {name: values for name, values in start.items() if values},
    }
    return {name: value for name, value in fields.items() if value}


def _scripts(names: set[str], files: dict[str, Source]) -> list[str]:
    return [files[name].text() for name in sorted(names & files.keys()) if name.endswith(".sh")]


def _commands(*scripts: str) -> list[str]:
    lines = (line for script in scripts for line in script.splitlines() if not line.lstrip().startswith("#"))
    return [command.strip() for line in lines for command in re.split(r"&&|\|", line)]


def _runs(commands: list[str], start: str) -> bool:
    return any(command.startswith(start) for command in commands)


def _opened_folders(commands: list[str]) -> list[str]:
    """Where its terminals start."""
    text = "\n".join(commands)
    if project := re.search(r"^PROJECT_NAME=([\w-]+)$", text, re.MULTILINE):
        text = re.sub(r"\$\{?PROJECT_NAME\}?", project[1], text)
    return sorted(set(re.findall(r"--working-directory=(/[\w./-]+)(?!\S)", text)))


def _lab_element(command: str) -> str:
    """JupyterLab's window has its title long before it has drawn anything."""
    shown = ".jp-Notebook .jp-Cell" if command.endswith(".ipynb") else ".jp-Launcher"
    return f"body:not(:has(#jupyterlab-splash)) {shown}"


def _tools(spec: TaskSpec) -> list[str]:
    """Its snapshot, then the first word of each step's type."""
    return [
        str((spec.model_extra or {}).get("snapshot")),
        *(step.type.partition("_")[0] for step in spec.config),
    ]


def _container_kits(spec: TaskSpec) -> list[str]:
    kits = sorted({IN_CONTAINERS[tool] for tool in _tools(spec) if tool in IN_CONTAINERS})
    return [*kits, "docker", "postgres"] if kits else []


def _needs(spec: TaskSpec, commands: list[str]) -> list[str]:
    snapshot, *tools = _tools(spec)
    accounts = [ACCOUNTS[tool] for tool in tools if tool in ACCOUNTS]
    if "account" in spec.tags and not accounts:
        accounts = [ANY_ACCOUNT]
    servers = [SERVERS[tool] for tool in (snapshot, *tools) if tool in SERVERS]
    if any(str(key).startswith(CALL_THE_WEB) for key in (spec.id, spec.counterpart)):
        servers.append(WEB_FROM_CONTAINERS)
    root = ["root in the desktop, for sudo"] if _runs(commands, "sudo ") else []
    return list(dict.fromkeys(accounts + servers + root))
