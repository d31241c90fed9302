"""Desktop images, built from the kits' definitions: the shared one, and one on top of each task's own image."""

import hashlib
import re
import shutil
import tempfile
from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings

import vmcontrol
from vmcontrol.containers import engine
from vmcontrol.errors import SandboxError
from vmcontrol.kits import KITS, kit_folder
from vmcontrol.plumbing.files import file_lock

if TYPE_CHECKING:
    from docker import DockerClient
    from docker.models.images import Image

DEFAULT_BASE = "debian:12-slim"
IMAGE_NAME = re.compile(r"[A-Za-z0-9][\w./:@-]{0,400}", re.ASCII)
KITS_LABEL = "deskcheck.kits"
KITS_FOLDER = "/opt/deskcheck-kits"
# Ubuntu, on which most tasks' images are built, has no such Chromium, and a suite may have hundreds of images.
NOT_ON_OWN_IMAGES = ("chromium", "fonts-noto-cjk")
_INSTALLER_NEEDS = ("filelock", "platformdirs", "pydantic", "safer", "uv")
_APT = (
    "RUN apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends {}"
    " && rm -rf /var/lib/apt/lists/*"
)
Say = Callable[[str], object]


def find(client: "DockerClient", name: str) -> "Image | None":
    from docker.errors import ImageNotFound

    with suppress(ImageNotFound):
        return client.images.get(_checked(name))
    return None


def is_here(name: str) -> bool:
    """False, too, with no engine."""
    with suppress(SandboxError), engine.connected(engine.QUICK_SECONDS) as client:
        return find(client, name) is not None
    return False


def fetch(client: "DockerClient", name: str) -> "Image":
    """Pulled, if the engine does not have it."""
    from docker.errors import APIError

    try:
        return find(client, name) or client.images.pull(name)
    except APIError as error:
        raise SandboxError(
            f"The image {name} is not here, and could not be pulled: {error.explanation}"
        ) from error


def _checked(name: str) -> str:
    """It goes into the engine's addresses, and into a Dockerfile."""
    if not IMAGE_NAME.fullmatch(name) or ".." in name:
        raise SandboxError(f"{name[:100]!r} is not the name of an image.")
    return name


def kits_of(image: "Image") -> set[str]:
    """Those that it has as they are defined now."""
    editions = image.labels.get(KITS_LABEL, "").split()
    return {name for name in KITS if kit_folder(name).name in editions}


def label_for(kits: Collection[str]) -> str:
    return " ".join(sorted(kit_folder(name).name for name in kits))


def dockerfile(base: str, kits: Collection[str], leave_out: Collection[str] = ()) -> str:
    """The desktop is a layer of its own, so that adding a kit does not fetch it again."""
    desktop = set(KITS["base"].packages)
    others = {package for name in kits for package in KITS[name].packages} - desktop
    lines = [f"FROM {base} AS system", "USER root"]
    lines += [_APT.format(" ".join(sorted(layer - set(leave_out)))) for layer in (desktop, others) if layer]
    if downloaded := sorted(name for name in kits if KITS[name].has_folder):
        libraries = " ".join(f"{name}=={version(name)}" for name in _INSTALLER_NEEDS)
        install = "from vmcontrol.kits.install import install_kit; install_kit('{}', print)"
        lines += [
            "FROM system AS installer",
            _APT.format("python3-venv"),
            f"RUN /usr/bin/python3 -m venv /installer && /installer/bin/pip install -q {libraries}",
            "COPY vmcontrol /source/vmcontrol",
            f"ENV PYTHONPATH=/source DESKCHECK_KITS={KITS_FOLDER}",
            *(f'RUN /installer/bin/python -c "{install.format(name)}"' for name in downloaded),
            "FROM system",
            f"COPY --from=installer {KITS_FOLDER} {KITS_FOLDER}",
        ]
    return "\n".join([*lines, f'LABEL {KITS_LABEL}="{label_for(kits)}"', ""])


def build(client: "DockerClient", recipe: str, tag: str, say: Say = lambda line: None) -> "Image":
    last_said: deque[str] = deque(maxlen=4)
    with tempfile.TemporaryDirectory() as context:
        Path(context, "Dockerfile").write_text(recipe)
        sources = Path(vmcontrol.__file__).parent
        shutil.copytree(sources, Path(context, "vmcontrol"), ignore=shutil.ignore_patterns("__pycache__"))
        network = settings.DOCKER_BUILD_NETWORK or None
        for event in client.api.build(
            context, tag=_checked(tag), rm=True, forcerm=True, decode=True, network_mode=network
        ):
            if "error" in event:
                raise SandboxError(
                    f"The image {tag} was not built. {' '.join(last_said)[-500:] or event['error']}"
                )
            for line in re.sub(r"\x1b\[\d*m", "", event.get("stream", "")).splitlines():
                if line.strip() and not line.startswith((" --->", "Removing intermediate")):
                    last_said.append(line.strip())
                    say(line)
    return client.images.get(tag)


def with_desktop(client: "DockerClient", name: str, kits: Collection[str]) -> "Image":
    """A task's own image, with its kits added the first time. That needs `apt-get` in it, and the network."""
    own, kits = fetch(client, name), {"base", *kits}
    if kits <= kits_of(own):
        return own
    recipe = dockerfile(own.id, kits, NOT_ON_OWN_IMAGES)
    digest = hashlib.sha256(recipe.encode()).hexdigest()[:16]
    with file_lock(settings.RUNTIME.private / f"image-{digest}.lock"):
        return find(client, tag := f"deskcheck-task:{digest}") or build(client, recipe, tag)
