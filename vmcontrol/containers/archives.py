"""Images saved as files beside the kits, from which each desktop's own engine loads them."""

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

import safer

from vmcontrol.containers import engine
from vmcontrol.errors import DeskcheckError
from vmcontrol.guest.engine import IMAGES
from vmcontrol.kits import kits_home
from vmcontrol.kits.install import make_home


def archive_of(image: str) -> Path:
    return kits_home() / "images" / f"{quote(image, safe='')}.tar"


def is_saved(image: str) -> bool:
    return os.path.isfile(archive_of(image))  # noqa: PTH113 - false, too, if out of reach


def mounts(names: Sequence[str]) -> list[tuple[Path, str]]:
    return [(archive_of(name), f"{IMAGES}/{number}.tar") for number, name in enumerate(names)]


def save(image: str) -> None:
    """From the host's engine."""
    try:
        with engine.connected() as client:
            make_home(archive_of(image).parent)
            # With no tag, the engine would save every version that it has.
            named = image if ":" in image.rpartition("/")[2] else f"{image}:latest"
            with safer.open(archive_of(image), "wb", temp_file=True) as file:
                for chunk in client.api.get_image(named):
                    file.write(chunk)
        archive_of(image).chmod(0o644)
    except OSError as error:
        raise DeskcheckError(f"The image {image} could not be saved: {error.strerror or error}.") from error
