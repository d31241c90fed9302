"""Installing a project's dependencies once, with the network, and handing them to sandboxes that have none."""

import hashlib
import tarfile
from collections.abc import Mapping
from pathlib import Path

from django.conf import settings

from benchmark.core import blobs
from benchmark.families.repair import packages, paths, testbed
from benchmark.families.repair.instance import Project
from benchmark.families.repair.workspace import CHUNK, DEPS, INSTALL_SECONDS, REPO, Workspace, last_lines
from benchmark.taskfile.spec import TaskError, digest
from vmcontrol.clean import installing
from vmcontrol.clean.sandbox import clean_sandbox
from vmcontrol.containers import engine, images
from vmcontrol.errors import SandboxError
from vmcontrol.jail.isolation import HOME
from vmcontrol.plumbing.files import file_lock, written_whole

INTERPRETERS = (Path("/usr/bin/python3"), Path("/usr/bin/node"))
# Whatever appeared in the repository, such as node_modules or built extensions
_NOTE_INSTALLED = f"""\
mkdir -p {DEPS}
git ls-files -z --others --directory > /tmp/others
tr '\\0' '\\n' < /tmp/others | sed 's/[][*?\\\\]/\\\\&/g; s,^,/,' > {DEPS}/.installed
"""
_PACK = f"""{_NOTE_INSTALLED}\
{{ printf '.deps\\0'; sed -z 's,^,repo/,' /tmp/others; }} | tar -c -C {HOME} --null -T - | split -b {CHUNK} - /tmp/part-
ls /tmp/part-*
"""


def system_record() -> list[tuple[int, float]]:
    """Changes when an interpreter is upgraded."""
    return [(path.stat().st_size, path.stat().st_mtime) for path in INTERPRETERS if path.exists()]


def image_record(image: str) -> str:
    """Changes when its name is given to another image."""
    with engine.connected() as client:
        return str(images.fetch(client, image).id)


def what_install_reads(project: Project, files: Mapping[str, str]) -> str | dict[str, str]:
    source = files[project.source]
    return source if project.install_files is None else _digests(source, project.install_files)


def installed(project: Project, files: Mapping[str, str]) -> Path | None:
    """The cached archive, made now if need be. Raises SandboxError if the install fails."""
    if not project.install:
        return None
    reads = what_install_reads(project, files)
    archive = (
        settings.HOME / "cache/dependencies" / f"{digest([project.install, reads, system_record()])}.tar"
    )
    archive.parent.mkdir(parents=True, exist_ok=True)
    with file_lock(archive.with_suffix(".lock")):
        if not archive.exists():
            _install(project, files, archive)
    return archive


def add_dependencies(workspace: Workspace) -> None:
    if image := workspace.project.container_image:
        with testbed.archive(image, built=True) as built:
            workspace.unpack(built, REPO)
        workspace.git(_NOTE_INSTALLED)
    elif chosen := workspace.project.packages:
        if not chosen.python:
            packages.link(workspace)
    elif archive := installed(workspace.project, workspace.files):
        with archive.open("rb") as stream:
            workspace.unpack(stream, HOME)


def _digests(source: str, globs: list[str]) -> dict[str, str]:
    found = {}
    try:
        with blobs.open_blob(source) as stream, tarfile.open(fileobj=stream) as archive:
            for member in archive if globs else ():
                name = member.name.removeprefix("./")
                if member.isfile() and paths.matches(name, globs) and (file := archive.extractfile(member)):
                    found[name] = hashlib.sha256(file.read()).hexdigest()
    except (tarfile.TarError, EOFError) as error:
        raise TaskError("The instance's source is not a tar archive.") from error
    return found


def _install(project: Project, files: Mapping[str, str], archive: Path) -> None:
    with installing.install_proxy() as proxy, clean_sandbox(proxy) as sandbox:
        installing.pass_settings(sandbox)
        workspace = Workspace(sandbox, project, files)
        workspace.record_base()
        if project.install_files is not None:
            # Instances that share this cache must not get one another's code through it.
            tracked = workspace.git("git ls-files -z").split("\0")[:-1]
            unread = "".join(
                f"{path}\0" for path in tracked if not paths.matches(path, project.install_files)
            )
            workspace.git("xargs -0 rm -f --", stdin=unread.encode())
        workspace.furnish()
        done = workspace.run(
            f"unset PYTHONDONTWRITEBYTECODE SOURCE_DATE_EPOCH\n{project.install}", timeout=INSTALL_SECONDS
        )
        if done.returncode != 0:
            why = f"It took over {INSTALL_SECONDS} s." if done.returncode is None else last_lines(done.stdout)
            why += installing.refusals(proxy)
            raise SandboxError(f"The environment is broken: its dependencies did not install. {why}")
        with written_whole(archive) as output:
            for part in workspace.git(_PACK).split():
                output.write(sandbox.read_file(part) or b"")
