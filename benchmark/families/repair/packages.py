"""Trees of packages. Instances whose manifests agree share one, which sandboxes only read."""

import json
import posixpath
import re
import shutil
import subprocess
import tarfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from benchmark.core import blobs
from benchmark.families.repair import python_packages
from benchmark.families.repair.instance import Packages, Project
from benchmark.families.repair.recipes import INSTALL
from benchmark.families.repair.workspace import INSTALL_SECONDS, PACKAGES, REPO, VENV, Workspace, last_lines
from benchmark.taskfile.spec import TaskError, digest
from vmcontrol.clean import installing
from vmcontrol.clean.sandbox import clean_sandbox
from vmcontrol.errors import SandboxError
from vmcontrol.jail.isolation import HOME, hand_to_jail
from vmcontrol.kits import GUEST_KITS, kit_mounts, kits_home
from vmcontrol.kits.install import make_home
from vmcontrol.plumbing.files import file_lock, written_whole

LOCKS = ("npm-shrinkwrap.json", "package-lock.json", "yarn.lock")
MANIFESTS = ("package.json", *LOCKS)
_OWN = ("file:", "link:")
_KINDS = ("dependencies", "devDependencies", "optionalDependencies")
# Each package is a link in a folder of the sandbox's own, so that it can be replaced, and caches written.
_LINK = f"""\
mkdir -p node_modules; find {PACKAGES} -mindepth 1 -maxdepth 1 -print0 | xargs -0r ln -sfn -t node_modules
"""
_OUR_REGISTRY = """\
[ ! -f yarn.lock ] || sed -Ei "s,^( +resolved .)https?://[^/]+/,\\1$(npm config get registry)," yarn.lock
"""

Manifests = dict[str, Any]


def trees_home() -> Path:
    """Beside the kits, because the sandboxes' user cannot enter the data folder."""
    return kits_home() / "packages"


def downloads_folder() -> Path:
    """The cache of npm and of uv. Most of an install's time goes in asking the registry what it has."""
    return kits_home() / "npm-downloads"


def manifests(read: Callable[[str], bytes | None]) -> Manifests:
    """Only what decides which packages are installed, so that a new version number shares the old tree."""
    try:
        package = json.loads(read("package.json") or b"")
        wanted = {kind: dict(package.get(kind) or {}) for kind in _KINDS}
        wanted["devDependencies"] = _needed_by_its_own(wanted, read) | wanted["devDependencies"]
        found: Manifests = {"package.json": wanted}
        if lock := next((name for name in LOCKS if read(name)), None):
            text = (read(lock) or b"").decode()
            found[lock] = _without_root(json.loads(text)) if lock.endswith(".json") else text
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise TaskError(f"Its package.json or its lock file cannot be read: {error}.") from error
    return found


def _needed_by_its_own(wanted: Manifests, read: Callable[[str], bytes | None]) -> dict[str, str]:
    """Packages inside the repository are only linked, so their dependencies are installed as the project's."""
    own = (str(version) for versions in wanted.values() for version in versions.values())
    folders = {posixpath.normpath(each.partition(":")[2]) for each in own if each.startswith(_OWN)} - {"."}
    theirs = (json.loads(read(f"{folder}/package.json") or b"{}") for folder in sorted(folders))
    needed = {name: version for each in theirs for name, version in each.get("dependencies", {}).items()}
    return {name: version for name, version in needed.items() if name not in wanted["dependencies"]}


def _without_root(lock: dict[str, Any]) -> dict[str, Any]:
    lock.get("packages", {}).get("", {}).pop("version", None)
    return {name: value for name, value in lock.items() if name != "version"}


def of_source(source: str) -> Manifests:
    with blobs.open_blob(source) as stream, tarfile.open(fileobj=stream) as archive:
        files = ((member.name.removeprefix("./"), member) for member in archive if member.isfile())
        held = {
            name: file.read()
            for name, each in files
            if posixpath.basename(name) in MANIFESTS and (file := archive.extractfile(each))
        }
    return manifests(held.get)


def as_listed(packages: Packages) -> Manifests:
    """Of an instance that lists what it wants. npm's are `name@range`."""
    if packages.python:
        return {"requirements": packages.wanted}
    listed = (re.fullmatch(r"(@?[^@]*)@?(.*)", each, re.DOTALL) for each in packages.wanted)
    return {"package.json": {"devDependencies": {found[1]: found[2] or "*" for found in listed if found}}}


def key_of(wanted: Manifests, packages: Packages) -> str:
    is_locked = len(wanted) > 1
    return digest(
        [wanted, packages.python or packages.node, packages.install, "" if is_locked else packages.as_of]
    )


def tree_of(project: Project, files: Mapping[str, str]) -> Path | None:
    """The base commit's. It is installed now if it has been pruned."""
    if not project.packages:
        return None
    if project.packages.wanted:
        return installed(as_listed(project.packages), project.packages)
    tree = trees_home() / project.packages.key
    return tree if tree.is_dir() else installed(of_source(files[project.source]), project.packages)


def mounts(packages: Packages | None, tree: Path | None) -> list[tuple[Path, str]]:
    if not (packages and tree):
        return []
    return [*kit_mounts([packages.kit]), (tree, VENV if packages.python else PACKAGES)]


def link(workspace: Workspace) -> None:
    workspace.must("link the packages", f"cd {REPO}\n{_LINK}")


def installed(wanted: Manifests, packages: Packages, like: Path | None = None) -> Path:
    """Raises SandboxError if the install fails. The files that it has in common with `like` are hard links."""
    tree = trees_home() / key_of(wanted, packages)
    make_home(tree.parent)
    with file_lock(tree.with_suffix(".lock")):
        if not tree.is_dir():
            draft = tree.with_suffix(".draft")
            shutil.rmtree(draft, ignore_errors=True)
            for folder in (draft, downloads_folder()):
                make_home(folder)
                hand_to_jail(folder)
            try:
                # Only then does npm neither keep what it finds, nor run a script that may write to it.
                if like and "package-lock.json" in wanted and packages.install == INSTALL:
                    _start_from(like, draft)
                if packages.python:
                    python_packages.install(packages, draft, downloads_folder())
                else:
                    _install(wanted, packages, draft)
                size_of_tree(draft.rename(tree))
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    return tree


def size_of_folder(folder: Path) -> int:
    said = subprocess.run(["du", "--summarize", "--bytes", folder], capture_output=True, check=False).stdout
    return int(said.partition(b"\t")[0] or 0)


def size_of_tree(tree: Path) -> int:
    """Measured once, as it never changes and holds some 50,000 files."""
    if not (record := tree.with_suffix(".size")).exists():
        with written_whole(record) as output:
            output.write(b"%d" % size_of_folder(tree))
    return int(record.read_bytes())


def _start_from(tree: Path, draft: Path) -> None:
    record = draft / ".package-lock.json"
    if (tree / record.name).is_file():
        subprocess.run(["cp", "--archive", "--link", f"{tree}/.", draft], check=True)
        # npm writes its record in place, and believes it only if it is newer than the folders.
        record.unlink()
        shutil.copyfile(tree / record.name, record, follow_symlinks=False)
        hand_to_jail(record)


def _install(wanted: Manifests, packages: Packages, folder: Path) -> None:
    files, links = _from_the_registry(wanted)
    writable = [(folder, PACKAGES), (downloads_folder(), f"{HOME}/.npm")]
    with (
        installing.install_proxy() as proxy,
        clean_sandbox(proxy, shown=kit_mounts([packages.kit]), writable=writable) as sandbox,
    ):
        installing.pass_settings(sandbox)
        for name, content in files.items():
            sandbox.write_file(
                f"{HOME}/{name}", (content if isinstance(content, str) else json.dumps(content)).encode()
            )
        script = [
            f"exec 2>&1; set -e; cd {HOME}; export PATH={GUEST_KITS}/{packages.kit}/bin:$PATH",
            "export npm_config_prefer_offline=true npm_config_update_notifier=false",
            # With no lock, each package is the newest that there was at the time.
            f"export npm_config_before={packages.as_of}" if len(files) == 1 else "",
            _OUR_REGISTRY,
            packages.install,
        ]
        done = sandbox.run("\n".join(script), shell=True, timeout=INSTALL_SECONDS)
        if done.returncode != 0:
            errors = "\n".join(line for line in done.stdout.splitlines() if "log" not in line.lower())
            why = f"It took over {INSTALL_SECONDS} s." if done.returncode is None else last_lines(errors, 6)
            raise SandboxError(f"Its packages did not install. {why}{installing.refusals(proxy)}")
        for name, path in links.items():
            sandbox.run(["mkdir", "-p", posixpath.dirname(f"{PACKAGES}/{name}")])
            sandbox.run(["ln", "-sfnT", f"{REPO}/{path}", f"{PACKAGES}/{name}"])


def _from_the_registry(wanted: Manifests) -> tuple[Manifests, dict[str, str]]:
    """Without the development tools that come from git or an address, and with the repository's own as links."""
    package: dict[str, Any] = {"name": "instance", "version": "0.0.0"}
    links, left_out = {}, set()
    for kind, versions in wanted["package.json"].items():
        for name, version in versions.items():
            if str(version).startswith(_OWN):
                links[name] = version.partition(":")[2]
            if name in links or (
                kind != "dependencies" and "/" in str(version) and not version.startswith("npm:")
            ):
                left_out.add(name)
        package[kind] = {name: version for name, version in versions.items() if name not in left_out}
    files = wanted | {"package.json": package}
    if len(files) == 1:
        # A package that stands in for one from git does so for its other users too.
        listed = package.get("devDependencies", {})
        package["overrides"] = {
            name: version for name, version in listed.items() if version.startswith("npm:")
        }
    for name in files.keys() & LOCKS[:2]:
        lock = files[name] = dict(files[name])
        for table, prefix in (("dependencies", ""), ("packages", "node_modules/")):
            if table in lock:
                lock[table] = {
                    key: held for key, held in lock[table].items() if key.removeprefix(prefix) not in left_out
                }
    if "__metadata:" in files.get("yarn.lock", ""):
        # npm reads only the lock files of Yarn 1.
        del files["yarn.lock"]
    return files, links
