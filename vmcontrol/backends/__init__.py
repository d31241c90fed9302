"""Backends start and stop sandboxes. Each module exposes a class `Backend`."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from vmcontrol.containers.site_copy import SiteImage
from vmcontrol.errors import SandboxError
from vmcontrol.plugins import Registry
from vmcontrol.runtime import Runtime
from vmcontrol.sandbox import Sandbox


@dataclass(frozen=True)
class WantedSite:
    """A copy of a site's image, which the sandbox finds at `host`, written as `host:port`."""

    host: str
    image: SiteImage
    # With other sandboxes that only read it
    is_shared: bool = False


@dataclass(frozen=True)
class Blueprint:
    screen: tuple[int, int] = (1280, 800)
    # Background work gives way to people's desktops.
    low_priority: bool = False
    # Host folders that must stay out of sight
    hidden: Sequence[Path] = ()
    kits: Sequence[str] = ()
    # What it may reach through the proxy: `host:port`, or a host on the web's two ports
    hosts: Sequence[str] = ()
    # The task's own container image
    image: str = ""
    # Folders of that image to cover with empty ones, which can be written to
    blank: Sequence[str] = ()
    # More of the host's folders, and where the guest sees each, read-only. Only the local backend has them.
    shown: Sequence[tuple[Path, str]] = ()
    # What the desktop's own container engine starts with
    engine_images: Sequence[str] = ()
    # They are lent with the sandbox's lease, so a backend need not know of them.
    sites: Sequence[WantedSite] = ()


class SandboxBackend(ABC):
    """Keeps no state in memory: any process on the host makes one, cheaply, and sees the same sandboxes."""

    # Its desktops are cheap to throw away, and their guest sees every program in them.
    is_a_jail = False

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime

    @abstractmethod
    def problem(self) -> str | None:
        """A sentence on why no sandbox can start on this host, with the fix. Quick, and never raises."""

    def kit_problem(self, kit: str) -> str | None:
        """Completes "This task needs ..." if its sandboxes lack the kit. None too if it cannot know."""
        return None

    def places(self) -> int | None:
        """How many of its sandboxes this host can run at once, if it has a cap of its own."""
        return None

    @abstractmethod
    def start(self, name: str, blueprint: Blueprint) -> Sandbox:
        """Return once the desktop is up, with `control.sock` and `vnc.sock` in `self.folder(name)`.

        The sandbox outlives the calling process. Raises SandboxError, leaving nothing behind.
        """

    def attach(self, name: str) -> Sandbox:
        return Sandbox(self.folder(name) / "control.sock")

    def why_ended(self, name: str) -> str | None:
        """A sentence on why the sandbox ended by itself. None while it runs, if unknown, and after `stop`.

        By default it is the text of the file `ended`, written in its folder before its sockets closed.
        """
        try:
            with (self.folder(name) / "ended").open(errors="replace") as note:
                return note.read(500).strip() or None
        except OSError:
            return None

    @abstractmethod
    def stop(self, name: str) -> None:
        """Return once its processes and its folder are gone. Harmless twice, and on any other name."""

    @abstractmethod
    def names(self) -> set[str]:
        """Its own sandboxes of which anything remains, whoever started them. Quick, and never raises."""

    @contextmanager
    def stopped_on_failure(self, name: str) -> Iterator[None]:
        """For the body of `start`."""
        try:
            yield
        except BaseException as error:
            self.stop(name)
            if isinstance(error, OSError):
                raise SandboxError(f"The sandbox did not start: {error}") from error
            raise

    def folder(self, name: str) -> Path:
        return self.runtime.sandboxes / name

    def make_folder(self, name: str) -> Path:
        """All backends' folders lie side by side, so each is marked with its maker."""
        self.runtime.create()
        self.folder(name).mkdir()
        (self.folder(name) / self._mark).touch()
        return self.folder(name)

    def folder_names(self) -> set[str]:
        """The sandboxes whose folder this backend made."""
        return {mark.parent.name for mark in self.runtime.sandboxes.glob(f"*/{self._mark}")}

    def remove_folder(self, name: str) -> None:
        if (self.folder(name) / self._mark).exists():
            shutil.rmtree(self.folder(name), ignore_errors=True)

    @property
    def _mark(self) -> str:
        return f"made-by-{type(self).__module__}"


BACKENDS: Registry[Callable[[Runtime], SandboxBackend]] = Registry(
    "backend", package=__name__, attribute="Backend", group="backends"
)
