"""What preparing some tasks would get."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from benchmark.family import families
from benchmark.models import Task
from benchmark.resources.connections.models import Setting
from benchmark.resources.connections.provision import site_image
from benchmark.resources.downloads import cache, filling
from vmcontrol.containers import archives, images
from vmcontrol.kits import KITS, kit_fix, system


class MissingKit(NamedTuple):
    name: str
    tasks: int

    @property
    def summary(self) -> str:
        return KITS[self.name].summary

    @property
    def megabytes(self) -> int:
        """0 if nobody has measured it."""
        return KITS[self.name].megabytes

    @property
    def left_to_root(self) -> list[str]:
        """The system packages that it needs and that Deskcheck may not install."""
        kit = KITS[self.name]
        return kit.packages if kit.missing_packages() and not system.can_install() else []


@dataclass(frozen=True)
class Plan:
    tasks: Sequence[Task]
    kits: list[MissingKit]
    # Those that the host's engine lacks for copies of sites, and those that are not saved for desktops' engines
    site_images: list[str]
    engine_images: list[str]
    needed: filling.Needed
    # The URLs that are not cached
    urls: list[str]
    cached_bytes: int

    @property
    def steps(self) -> int:
        return len(self.kits) + len(self.images) + len(self.urls) + len(self.tasks)

    @property
    def images(self) -> list[str]:
        return list(dict.fromkeys([*self.site_images, *self.engine_images]))

    @property
    def with_work_of_their_own(self) -> int:
        documents = (task.current.document for task in self.tasks if task.current)
        return sum(any(family.prepares(document) for family in families()) for document in documents)


def plan_for(tasks: Sequence[Task]) -> Plan:
    specs = [task.current.spec() for task in tasks if task.current]
    settings = Setting.objects.filter(suite__in={task.suite_id for task in tasks}, kind=Setting.Kind.IMAGE)
    sites = {site.upper() for spec in specs for site in spec.sites}
    of_sites = {site_image(each.stored).name for each in settings if each.name in sites}
    # Other backends have their applications in an image or a machine.
    wanted = Counter(kit for spec in specs if spec.backend in ("", "local") for kit in spec.host_kits())
    needed = filling.needed_by(tasks)
    stored = cache.cached(needed)
    return Plan(
        tasks,
        kits=[
            MissingKit(name, count) for name, count in wanted.most_common() if name in KITS and kit_fix(name)
        ],
        site_images=[name for name in sorted(of_sites) if not images.is_here(name)],
        engine_images=sorted(
            {name for spec in specs for name in spec.engine_images if not archives.is_saved(name)}
        ),
        needed=needed,
        urls=[url for url in needed if url not in stored],
        cached_bytes=sum(download.size for download in stored.values()),
    )
