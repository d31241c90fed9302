"""One running copy of a web site's image.

It has no network. A second container shares its loopback interface, and shows its port as a socket in a folder.
"""

import io
import os
import tarfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from vmcontrol.containers import container, engine, images
from vmcontrol.errors import SandboxError
from vmcontrol.jail.staging import staged_guest
from vmcontrol.plumbing.waiting import poll
from vmcontrol.runtime import Runtime

if TYPE_CHECKING:
    from docker import DockerClient
    from docker.models.containers import Container
    from docker.models.images import Image

# Its labels: whose it is, and its name
RUNTIME, NAME = "deskcheck.sites", "deskcheck.site"
HOLLOW = "deskcheck-hollow:1"
# GitLab takes about five minutes.
START_SECONDS = 900
_DOOR = (
    "import sys; sys.path.append('/opt/deskcheck'); from guest.forwarding import show; show(*sys.argv[1:])"
)
_PROGRAMS = ("/usr", "/lib", "/lib64")


@dataclass(frozen=True)
class SiteImage:
    name: str
    # 0 for the one that the image exposes, or else 80
    port: int = 0
    # In place of the image's own
    command: tuple[str, ...] = ()


def socket_in(folder: Path) -> Path:
    return folder / "door/site.sock"


def image_id(site: SiteImage) -> str:
    with engine.connected() as client:
        return str(_found(client, site).id)


def start(site: SiteImage, folder: Path, runtime: Runtime) -> None:
    """Returns while the site is still starting. The folder's name is the copy's."""
    from docker.types import LogConfig, Mount

    door = socket_in(folder).parent
    door.mkdir()
    shown = {each: each for each in _PROGRAMS if Path(each).exists()}
    shown["/opt/deskcheck"] = str(staged_guest(runtime.root))
    common = {
        "labels": {RUNTIME: str(runtime.root), NAME: folder.name},
        "log_config": LogConfig(type="json-file", config={"max-size": "1m"}),
        "use_config_proxy": False,
    }
    with engine.connected() as client:
        image = _found(client, site)
        name = f"{runtime.root.name}-site-{folder.name}"
        copy = client.containers.create(
            image.id,
            list(site.command) or None,
            name=name,
            network_mode="none",
            hostname="localhost",
            **common,
        )
        copy.start()
        if not container.is_running(copy):
            raise _stopped(site, copy)
        client.containers.create(
            _hollow(client).id,
            ["/usr/bin/python3", "-I", "-c", _DOOR, "/door/site.sock", str(site.port or _port_of(image))],
            name=f"{name}-door",
            network_mode=f"container:{copy.id}",
            user=f"{os.geteuid()}:{os.getegid()}",
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            read_only=True,
            mounts=[
                Mount("/door", str(door), "bind"),
                *(Mount(target, source, "bind", read_only=True) for target, source in shown.items()),
            ],
            **common,
        ).start()


def await_ready(site: SiteImage, folder: Path, runtime: Runtime, host: str) -> None:
    """Until its front page is no longer a server's error."""
    import httpx

    transport = httpx.HTTPTransport(uds=str(socket_in(folder)))
    with httpx.Client(transport=transport, timeout=60, trust_env=False) as web, engine.connected() as client:

        def answers() -> bool:
            with suppress(httpx.HTTPError), web.stream("GET", f"http://{host}/") as response:
                return response.status_code < 500
            if not (parts := listed(client, runtime, folder.name)):
                raise SandboxError(f"The copy of {site.name} was removed.")
            if stopped := [part for part in parts if not container.is_running(part)]:
                raise _stopped(site, stopped[-1])
            return False

        if not poll(answers, START_SECONDS, pause=0.3):
            raise SandboxError(
                f"The copy of {site.name} did not serve a page in {START_SECONDS} s. Check its port."
            )


def listed(client: "DockerClient", runtime: Runtime, name: str = "") -> list["Container"]:
    """The newest first, so a door comes before its site."""
    labels = [f"{RUNTIME}={runtime.root}", *([f"{NAME}={name}"] if name else [])]
    return client.containers.list(all=True, sparse=True, filters={"label": labels})


def remove(name: str, runtime: Runtime) -> None:
    with engine.connected() as client:
        for part in listed(client, runtime, name):
            container.remove(part)


def _stopped(site: SiteImage, part: "Container") -> SandboxError:
    return SandboxError(f"The copy of {site.name} stopped. {container.last_words(part)}".strip())


def _found(client: "DockerClient", site: SiteImage) -> "Image":
    if image := images.find(client, site.name):
        return image
    raise SandboxError(f"The image {site.name} is not on this host. Prepare the suite, or load the image.")


def _port_of(image: "Image") -> int:
    ports = {int(each.partition("/")[0]) for each in image.attrs["Config"].get("ExposedPorts") or ()}
    return ports.pop() if len(ports) == 1 else 80


def _hollow(client: "DockerClient") -> "Image":
    """An image with nothing in it, to which the host's own Python is shown."""
    if image := images.find(client, HOLLOW):
        return image
    tarfile.open(fileobj=(empty := io.BytesIO()), mode="w").close()
    client.api.import_image_from_data(empty.getvalue(), repository=HOLLOW)
    return client.images.get(HOLLOW)
