"""Installing a virtual environment for a Python project, with nothing newer than a date."""

import re
import shlex
from pathlib import Path

from benchmark.families.repair.instance import Packages
from benchmark.families.repair.workspace import INSTALL_SECONDS, REPO, VENV
from vmcontrol.clean import installing
from vmcontrol.clean.sandbox import clean_sandbox
from vmcontrol.errors import SandboxError
from vmcontrol.jail.isolation import HOME
from vmcontrol.kits import GUEST_KITS, kit_mounts

INSTALL = "uv pip install -r requirements.txt"
# The repository's own package is only linked, so that a patch takes effect with no install.
_OWN = re.compile(r"([\w.-]+) @ file:(.*)")
_START = f"""\
exec 2>&1; set -e; cd {HOME}
export UV_LINK_MODE=copy UV_CACHE_DIR={HOME}/.downloads/uv UV_HTTP_TIMEOUT=180 UV_NO_PROGRESS=1 VIRTUAL_ENV={VENV}
[ -z "$PIP_INDEX_URL" ] || export UV_INDEX_URL="$PIP_INDEX_URL"
[ -z "$PIP_EXTRA_INDEX_URL" ] || export UV_EXTRA_INDEX_URL="$PIP_EXTRA_INDEX_URL"
uv venv --quiet --allow-existing --no-project --python "$(command -v python)" {VENV}
"""
# Sandboxes only read the tree, so they could keep no compiled code. The libraries' own tests are half of it.
_FINISH = f"""\
{VENV}/bin/python -m compileall -qq -x '/tests/' {VENV}/lib || true
MPLCONFIGDIR={VENV}/matplotlib-cache {VENV}/bin/python -c 'import matplotlib.font_manager' 2>/dev/null || true
chmod -R a+rX {VENV}
"""


def install(packages: Packages, folder: Path, downloads: Path) -> None:
    """Raises SandboxError. A package's build runs its own code, so all of it happens in a sandbox."""
    own = {found[1]: found[2] for each in packages.wanted if (found := _OWN.fullmatch(each))}
    published = [each for each in packages.wanted if not _OWN.fullmatch(each)]
    site = f"{VENV}/lib/python{packages.python}/site-packages"
    writable = [(folder, VENV), (downloads, f"{HOME}/.downloads")]
    with (
        installing.install_proxy() as proxy,
        clean_sandbox(proxy, shown=kit_mounts([packages.kit]), writable=writable) as sandbox,
    ):
        installing.pass_settings(sandbox)
        sandbox.write_file(f"{HOME}/requirements.txt", "\n".join(published).encode())
        script = [
            f"export PATH={GUEST_KITS}/{packages.kit}/bin:$PATH UV_EXCLUDE_NEWER={packages.as_of}T00:00:00Z",
            _START,
            packages.install,
            # A dependency may have brought a published version of the project itself.
            f"uv pip uninstall --quiet {shlex.join(own)}" if own else "",
            _FINISH,
        ]
        done = sandbox.run("\n".join(script), shell=True, timeout=INSTALL_SECONDS)
        if done.returncode != 0:
            # uv names the cause first, and ends with hints.
            said = " ".join(done.stdout[max(done.stdout.find("×"), done.stdout.find("error:"), 0) :].split())[
                :600
            ]
            why = f"It took over {INSTALL_SECONDS} s." if done.returncode is None else said
            raise SandboxError(f"Its packages did not install. {why}{installing.refusals(proxy)}")
        for name, path in own.items():
            stem = f"{site}/{re.sub(r'[-.]', '_', name)}"
            sandbox.write_file(f"{stem}.pth", f"{REPO}/{path}\n".encode())
            metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: 99.0.0\n"
            sandbox.write_file(f"{stem}-99.0.0.dist-info/METADATA", metadata.encode())
