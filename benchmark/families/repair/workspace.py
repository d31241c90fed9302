"""A repository in a sandbox, laid out alike for debugging and for judging."""

import re
import shlex
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO

from benchmark.core import blobs
from benchmark.families.repair import testbed, watchers
from benchmark.families.repair.instance import TESTBED, Project
from benchmark.taskfile.spec import TaskError
from vmcontrol.errors import SandboxError
from vmcontrol.jail.isolation import HOME
from vmcontrol.kits import GUEST_KITS
from vmcontrol.sandbox import Completed, Sandbox

REPO, DEPS, SCENE, OUT, OURS = (f"{HOME}/{name}" for name in ("repo", ".deps", "scene", "out", ".repair"))
PACKAGES, VENV, CHROME = f"{HOME}/node_modules", f"{HOME}/.venv", f"{OURS}/bin/chrome-for-tests"
CHUNK = 32 * 1024 * 1024
MAX_LOG = 200_000
SERVICE_SECONDS, INSTALL_SECONDS = 60, 1800

ENVIRONMENT = f"""\
export DEPS={DEPS} SCENE={SCENE} OUT={OUT} REPORT="${{REPORT:-/tmp/report}}"
export PATH="{OURS}/bin:{DEPS}/bin:{REPO}/node_modules/.bin:$PATH"
export TZ=UTC PYTHONHASHSEED=0 PYTHONDONTWRITEBYTECODE=1 SOURCE_DATE_EPOCH=946684800 MPLBACKEND=Agg
"""
_NODE = f"""\
export PATH="{GUEST_KITS}/{{kit}}/bin:$PATH" CHROME_BIN={CHROME} PUPPETEER_EXECUTABLE_PATH={CHROME}
export npm_config_offline=true npm_config_update_notifier=false
"""
# matplotlib would otherwise list the fonts anew in every sandbox.
_PYTHON = f"""\
export PATH="{VENV}/bin:$PATH" VIRTUAL_ENV={VENV} WATCHERS={watchers.WATCHERS} OPENBLAS_NUM_THREADS=1
[ -d ~/.cache/matplotlib ] || {{ mkdir -p ~/.cache; cp -r {VENV}/matplotlib-cache ~/.cache/matplotlib; }} 2>/dev/null
"""
# Our own record of the base lies outside the repository, where no patch reaches, and no setting bends it.
GIT = f"""\
export GIT_DIR={OURS}/base GIT_WORK_TREE={REPO} GIT_CONFIG_GLOBAL=/dev/null GIT_LITERAL_PATHSPECS=1
export GIT_{{AUTHOR,COMMITTER}}_{{NAME=Deskcheck,EMAIL=user@sandbox,DATE=2000-01-01T00:00:00Z}}
"""
# Attributes under which git stores every file byte for byte
VERBATIM = "* -text -filter -ident !diff !working-tree-encoding"
_RECORD_BASE = f"""\
rm -rf "$GIT_DIR"; git init -q -b main --template=; mkdir "$GIT_DIR/info"
git config core.looseCompression 1; git config gc.auto 0
echo '{VERBATIM}' > "$GIT_DIR/info/attributes"
find . -name .git -prune -exec rm -rf {{}} +
git add -Af; git commit -q --allow-empty -m Base
"""
# Left by installing and running, and no part of anyone's patch
LEFTOVERS = ("__pycache__", ".pytest_cache", "node_modules")
EXCLUDE = f"""{{ printf '%s\\n' {" ".join(LEFTOVERS)}; cat {DEPS}/.installed 2>/dev/null || true; }}"""


def open_source(project: Project, files: Mapping[str, str]) -> AbstractContextManager[IO[bytes]]:
    """A tar archive of the base commit."""
    if project.container_image:
        return testbed.archive(project.container_image)
    return blobs.open_blob(_blob(files, project.source))


def scene_command(name: str) -> str:
    return f"scene-{name}" if name else "scene"


def _blob(files: Mapping[str, str], name: str) -> str:
    if name not in files:
        raise TaskError(f"The task's file {name} was not supplied.")
    return files[name]


@dataclass
class Workspace:
    sandbox: Sandbox
    project: Project
    # The task's paths, and their blobs
    files: Mapping[str, str]

    @property
    def prelude(self) -> str:
        """What each of the project's commands starts with."""
        packages = self.project.packages
        runtime = "" if not packages else _PYTHON if packages.python else _NODE.format(kit=packages.kit)
        return f"{ENVIRONMENT}{runtime}cd {REPO}\n{self.project.activate}\n"

    def run(self, command: str, *, timeout: float = 120, stdin: bytes = b"") -> Completed:
        """In the repository, with its dependencies. Both streams arrive as `stdout`."""
        script = f"exec 2>&1\n{self.prelude}{command}"
        return self.sandbox.run(script, shell=True, timeout=timeout, stdin=stdin)

    def must(self, what: str, script: str, *, stdin: bytes = b"") -> str:
        """A script of ours, so with no program of the project's on its path."""
        done = self.sandbox.run(f"set -eo pipefail\n{script}", shell=True, timeout=600, stdin=stdin)
        if done.returncode != 0:
            raise SandboxError(f"Could not {what}: {last_lines(done.stderr) or 'it took too long'}")
        return done.stdout

    def git(self, script: str, *, stdin: bytes = b"") -> str:
        return self.must("run git", f"{GIT}cd {REPO}\n{script}", stdin=stdin)

    def unpack(self, archive: IO[bytes], folder: str) -> None:
        """Archives are only ever unpacked in the sandbox."""
        self.must("make room for an archive", ": > /tmp/archive")
        while chunk := archive.read(CHUNK):
            self.must("copy an archive in", "cat >> /tmp/archive", stdin=chunk)
        self.must(
            "unpack an archive", f"mkdir -p {folder}; tar -xf /tmp/archive -C {folder}; rm /tmp/archive"
        )

    def record_base(self, folder: str = REPO) -> None:
        """Unpack the base commit in `folder`, and make it the one commit of our own record."""
        if self.project.container_image and folder == REPO:
            # The image's environment knows the code by that path.
            self.must("link the repository", f"ln -s {TESTBED} {REPO}")
        with open_source(self.project, self.files) as source:
            self.unpack(source, folder)
        self.must(
            "check out the base", f"mkdir -p {OURS}\n{GIT}GIT_WORK_TREE={folder}; cd {folder}\n{_RECORD_BASE}"
        )

    def furnish(self) -> None:
        """Give the repository its history of one commit, the scenes' files, and the commands that use them."""
        self.git(
            f"""rm -rf .git; cp -r "$GIT_DIR" .git; unset GIT_DIR GIT_WORK_TREE
            git config -f .git/config --unset core.worktree || true
            git config user.name User; git config user.email user@sandbox
            {EXCLUDE} > .git/info/exclude"""
        )
        project = self.project
        scripts = {"services": self._services()}
        is_watched = project.packages and project.packages.wanted
        if is_watched:
            watchers.for_the_solver(self.sandbox, project)
        if project.test_command:
            start = watchers.SWITCH_ON if is_watched else ""
            scripts["run-tests"] = f"services || exit\n{start}{project.test_command}"
        if project.packages:
            browser = project.packages.browser
            program = '"$SANDBOX_CHROMIUM"' if browser == "chromium" else shlex.quote(browser)
            # It is in a sandbox already, and cannot make one of its own there.
            scripts[PurePosixPath(CHROME).name] = f'exec {program} --headless --no-sandbox "$@"'
        for name, scene in project.all_scenes.items():
            folder = f"{SCENE}/{name}".rstrip("/")
            fresh = f'export SCENE={folder}; rm -rf "$OUT"; mkdir -p "$OUT"; services || exit'
            scripts[scene_command(name)] = f"{fresh}\n{scene.command}"
            for file in scene.files:
                self.sandbox.write_file(
                    f"{folder}/{PurePosixPath(file).name}", blobs.read(_blob(self.files, file))
                )
        for name, body in scripts.items():
            self.sandbox.write_file(f"{OURS}/bin/{name}", f"#!/bin/bash\n{self.prelude}{body}\n".encode())
        self.must("set up the commands", f"chmod +x {OURS}/bin/*")

    def _services(self) -> str:
        """Restarts them, so that they serve the code as it is now."""
        lines = []
        for service in self.project.services:
            state = f"/tmp/service-{service.port}"
            answers = f"(: > /dev/tcp/localhost/{service.port}) 2>/dev/null"
            lines += [
                f"[ -f {state}.pid ] && kill -KILL -- -$(cat {state}.pid) 2>/dev/null",
                f"SECONDS=0; while {answers} && ((SECONDS < 5)); do sleep 0.02; done",
                f"setsid bash -c {shlex.quote(service.command)} > {state}.log 2>&1 < /dev/null &",
                f"echo $! > {state}.pid",
                f"until {answers}; do",
                f"  if ! kill -0 -- $! -$! 2>/dev/null || ((SECONDS > {SERVICE_SECONDS})); then",
                f"    cat {state}.log; echo 'The service on port {service.port} did not start.'; exit 1",
                "  fi; sleep 0.05",
                "done",
            ]
        return "\n".join([*lines, "true"])


def last_lines(output: str, count: int = 3) -> str:
    return " ".join(" ".join(output.strip().splitlines()[-count:]).split())[-400:]


def keep_log(output: str) -> str:
    """The blob of its end, without a terminal's colours."""
    output = re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", output[-2 * MAX_LOG :])
    return blobs.put(output[-MAX_LOG:].encode(errors="replace"), "txt") if output.strip() else ""
