"""Stands in for Astronomer's `astro` command. The Airflow that it starts is the real one, from the kit."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

FILES = Path(__file__).parent / "kit_files/astro"
SETTINGS = Path(".astro/config.yaml")
PORTS = {"webserver.port": "8080", "postgres.port": "5432"}
USAGE = """\
This desktop's astro has these commands. It builds no image, so it installs nothing from requirements.txt.
  astro dev init | start | restart | stop | kill | ps | logs | bash | pytest
  astro dev run AIRFLOW-COMMAND
  astro run DAG
  astro config set | get  webserver.port | postgres.port"""
PROJECT_FILES = {
    "Dockerfile": "FROM quay.io/astronomer/astro-runtime:10.5.0\n",
    "airflow_settings.yaml": "airflow:\n  connections: []\n  pools: []\n  variables: []\n",
    **dict.fromkeys(("requirements.txt", "packages.txt", ".env"), ""),
}
SET_UP = (
    "until pg_isready -qh postgres; do sleep 0.3; done; airflow db migrate && airflow users create"
    " --username admin --password admin --role Admin --firstname admin --lastname user --email admin@example.org"
)
ON_ITS_OWN = (
    "unset AIRFLOW__CORE__EXECUTOR AIRFLOW__DATABASE__SQL_ALCHEMY_CONN; airflow db migrate >/dev/null"
)


def main() -> None:
    if not Path("/opt/kits/airflow").exists():
        sys.exit("astro: this desktop does not have the kit airflow.")
    words = sys.argv[1:]
    if words[:2] == ["dev", "init"]:
        _init()
        return
    if words[:1] in (["dev"], ["run"], ["config"]) and not SETTINGS.exists():
        sys.exit("This is not an Astro project. Change to one, or make one with: astro dev init")
    match words:
        case ["dev", "start" | "restart" as verb, *_]:
            _start(again=verb == "restart")
        case ["dev", "stop" | "logs" as verb, *_]:
            _compose(verb)
        case ["dev", "kill"]:
            _compose("down", "--volumes")
        case ["dev", "ps"]:
            _compose("ps", "--all", "--format", "table {{.Name}}\t{{.State}}\t{{.Ports}}")
        case ["dev", "bash", *_]:
            _compose("exec", "scheduler", "bash")
        case ["dev", "run", *command]:
            _compose("exec", "--no-TTY", "webserver", "airflow", *command)
        case ["dev", "pytest", *files]:
            _run_alone("pytest", *(files or ["tests"]))
        case ["run", dag, *_]:
            _run_alone("airflow", "dags", "test", dag)
        case ["config", "get", name] if name in PORTS:
            print(f"{name}: {_port(name)}")
        case ["config", "set", name, port] if name in PORTS and port.isdecimal():
            _set_port(name, port)
        case _:
            sys.exit(USAGE)


def _init() -> None:
    if SETTINGS.exists():
        print("This is an Astro project already.")
        return
    for folder in (".astro", "dags", "include", "plugins", "tests"):
        Path(folder).mkdir(exist_ok=True)
    files = PROJECT_FILES | {"dags/exampledag.py": (FILES / "exampledag.txt").read_text()}
    for name, text in (files | {str(SETTINGS): f"project:\n  name: {json.dumps(Path.cwd().name)}\n"}).items():
        if not Path(name).exists():
            Path(name).write_text(text)
    print(f"Made an Astro project in {Path.cwd()}.")


def _start(*, again: bool) -> None:
    address = f"http://localhost:{_port('webserver.port')}"
    if again:
        _compose("stop", "scheduler", "webserver")
    if not _compose("ps", "--all", "--quiet", "webserver", capture=True):
        _compose("up", "--detach", "postgres")
        _compose("run", "--rm", "--no-TTY", "scheduler", "sh", "-c", SET_UP, capture=True)
    _compose("up", "--detach")
    waiting = ["curl", "-sfo/dev/null", "--retry", "280", "--retry-delay", "1", "--retry-all-errors"]
    if subprocess.run([*waiting, f"{address}/health"], check=False).returncode:
        sys.exit("Airflow did not start. See: astro dev logs")
    print(f"Airflow is at {address}. Sign in as admin, with the password admin.")


def _run_alone(*command: str) -> None:
    """In a container and a database that are thrown away."""
    _compose("run", "--rm", "--no-TTY", "scheduler", "sh", "-c", f'{ON_ITS_OWN}; exec "$@"', "sh", *command)


def _port(name: str) -> str:
    found = re.search(_port_pattern(name), SETTINGS.read_text())
    return found[1] if found else PORTS[name]


def _set_port(name: str, port: str) -> None:
    others = re.sub(_port_pattern(name), "", SETTINGS.read_text()).rstrip()
    SETTINGS.write_text(f"{others}\n{name.removesuffix('.port')}:\n  port: {port}\n")


def _port_pattern(name: str) -> str:
    return rf"(?m)^{name.removesuffix('.port')}:\s+port: *[\"']?(\d+)[\"']?\n?"


def _compose(*words: str, capture: bool = False) -> str:
    for folder in ("dags", "include", "plugins", "tests"):
        Path(folder).mkdir(exist_ok=True)
    variables = {name.upper().replace(".", "_"): _port(name) for name in PORTS} | {"PROJECT": str(Path.cwd())}
    # Tasks look for the word "airflow" among the containers.
    project = "airflow-" + re.sub(r"[^a-z0-9]+", "-", Path.cwd().name.lower())
    done = subprocess.run(
        ["docker", "compose", "--project-name", project, "--file", str(FILES / "compose.yml"), *words],
        env=os.environ | variables,
        stdout=subprocess.PIPE if capture else None,
        text=True,
        check=False,
    )
    if done.returncode:
        sys.exit(done.stdout or done.returncode)
    return done.stdout
