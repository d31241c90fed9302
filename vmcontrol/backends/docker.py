"""Sandboxes in containers, on this host's Docker engine."""

import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import psutil
from django.conf import settings

from vmcontrol.backends import Blueprint, SandboxBackend
from vmcontrol.backends._handoff import GUEST_FOLDER, START_TIMEOUT, guest_command, last_words, take_over
from vmcontrol.containers import container, engine, images
from vmcontrol.errors import SandboxError
from vmcontrol.jail.staging import staged_guest
from vmcontrol.kits import ENGINE, GUEST_KITS, KITS, kit_folder, kit_problem
from vmcontrol.sandbox import Sandbox

if TYPE_CHECKING:
    from docker import DockerClient
    from docker.models.containers import Container
    from docker.models.images import Image

# Chromium's own sandbox needs user namespaces, which Docker's default profile forbids.
BROWSER = {"SANDBOX_CHROMIUM": "chromium", "SANDBOX_CHROMIUM_FLAGS": "--no-sandbox --test-type"}


class Backend(SandboxBackend):
    is_a_jail = True

    def problem(self) -> str | None:
        return engine.problem()

    def kit_problem(self, kit: str) -> str | None:
        if kit == ENGINE:
            return "the local backend, because a container cannot hold an engine of its own"
        if kit not in KITS:
            return kit_problem(kit)
        if kit in _shared_kits(settings.DOCKER_IMAGE, engine.moment()):
            return None
        return _lacking(kit)

    def start(self, name: str, blueprint: Blueprint) -> Sandbox:
        with self.stopped_on_failure(name):
            # The container's user is not ours. The folder above keeps everyone else out.
            handoff = self.make_folder(name) / "handoff"
            handoff.mkdir()
            handoff.chmod(0o777)
            with engine.connected() as client:
                made = self._create(client, name, blueprint, handoff)
                made.start()
                _await_ready(made, handoff)
            take_over(handoff, self.folder(name))
        return self.attach(name)

    def _create(self, client: "DockerClient", name: str, blueprint: Blueprint, handoff: Path) -> "Container":
        staged, limits = staged_guest(self.runtime.root), settings.SANDBOX_LIMITS
        shown = {GUEST_KITS: self._kit_links(name, blueprint)}
        if not blueprint.image:
            # For login shells, which set their own path. A task's image keeps its programs there.
            shown["/usr/local/bin"] = staged / "guest/bin"
        return container.create(
            client,
            _image_for(client, blueprint),
            guest_command(blueprint.screen, limits.for_warden(blueprint.blank)),
            runtime=self.runtime,
            name=name,
            limits=limits,
            staged=staged,
            shared={GUEST_FOLDER: handoff},
            shown=shown,
            blank=blueprint.blank,
            environment=BROWSER,
            low_priority=blueprint.low_priority,
        )

    def _kit_links(self, name: str, blueprint: Blueprint) -> Path:
        """The guest sets up the kits that it finds here, which are the task's and not all of the image's."""
        links = self.folder(name) / "kits"
        links.mkdir()
        links.chmod(0o755)
        for kit in blueprint.kits:
            if KITS[kit].has_folder:
                (links / kit).symlink_to(f"{images.KITS_FOLDER}/{kit_folder(kit).name}")
            elif KITS[kit].is_application:
                (links / kit).mkdir()
        return links

    def why_ended(self, name: str) -> str | None:
        if (cause := super().why_ended(name)) or not self.attach(name).is_gone():
            return cause
        with suppress(SandboxError), engine.connected(engine.QUICK_SECONDS) as client:
            for found in container.listed(client, self.runtime, name):
                found.reload()
                # The warden may still be writing its note, or have done so just now.
                if (cause := super().why_ended(name)) or found.attrs["State"]["Running"]:
                    return cause
                if found.attrs["State"]["OOMKilled"]:
                    return "The sandbox was stopped: it ran out of memory (DESKCHECK_SANDBOX_MEMORY_MIB)."
                return "The sandbox's container was stopped from outside."
        return None

    def stop(self, name: str) -> None:
        # If the engine is away, the reaper finds the container once it is back.
        with suppress(SandboxError), engine.connected() as client:
            for found in container.listed(client, self.runtime, name):
                container.remove(found)
        self.remove_folder(name)

    def names(self) -> set[str]:
        names = self.folder_names()
        with suppress(SandboxError), engine.connected(engine.QUICK_SECONDS) as client:
            for labels in (found.attrs["Labels"] for found in container.listed(client, self.runtime)):
                holder = labels[container.HOLDER]
                if not (holder and psutil.pid_exists(int(holder))):
                    names.add(labels[container.NAME])
        return names


def _lacking(kit: str) -> str:
    option = "" if kit == "base" else f" --kit {kit}"
    return f"the kit '{kit}' in the image {settings.DOCKER_IMAGE} (deskcheck image build{option})"


@lru_cache(maxsize=1)
def _shared_kits(name: str, moment: object) -> set[str]:
    with suppress(SandboxError), engine.connected(engine.QUICK_SECONDS) as client:
        if image := images.find(client, name):
            return images.kits_of(image)
    return set()


def _image_for(client: "DockerClient", blueprint: Blueprint) -> "Image":
    if blueprint.image:
        return images.with_desktop(client, blueprint.image, blueprint.kits)
    image = images.find(client, settings.DOCKER_IMAGE)
    for kit in ("base", *blueprint.kits):
        if image is None or kit not in images.kits_of(image):
            raise SandboxError(f"The sandbox needs {_lacking(kit)}.")
    return image


def _await_ready(made: "Container", handoff: Path) -> None:
    said, output = b"", made.logs(stream=True, follow=True)
    timer = threading.Timer(START_TIMEOUT, output.close)
    timer.start()
    try:
        for more in output:
            if (said := said + more).endswith(b"ready\n"):
                return
    finally:
        timer.cancel()
        with suppress(OSError):
            output.close()
    cause = last_words(said, handoff) or f"it was not ready in {START_TIMEOUT} s, or ran out of memory."
    raise SandboxError(f"The sandbox did not start: {cause}")
