"""Each setting that a suite has, or that its tasks wait for."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime

from benchmark.models import Suite
from benchmark.resources.connections.models import Setting
from benchmark.resources.connections.provision import default_address, wanted_by


@dataclass(frozen=True)
class Entry:
    kind: str
    name: str
    # How many tasks name it
    tasks: int
    is_set: bool = False
    # A site's address or its image. A secret's value is never given back.
    address: str = ""
    changed_at: datetime | None = None


def entries_of(suite: Suite) -> list[Entry]:
    wanted: Counter[tuple[str, str]] = Counter()
    for task in suite.tasks.select_related("current"):
        if task.current:
            wanted.update(set(wanted_by(task.current.spec())))
    entries = {key: Entry(*key, tasks) for key, tasks in wanted.items()}
    for setting in suite.settings.all():
        key = (setting.kind, setting.name)
        address = setting.stored if setting.kind in (Setting.Kind.SITE, Setting.Kind.IMAGE) else ""
        entries[key] = Entry(*key, wanted[key], setting.value is not None, address, setting.changed_at)
    for name in [name for kind, name in entries if kind == Setting.Kind.IMAGE]:
        site = (Setting.Kind.SITE.value, name)
        entries["image", name] = replace(entries["image", name], tasks=wanted[site])
        if site in entries and not entries[site].is_set:
            entries[site] = replace(entries[site], is_set=True, address=default_address(name))
    return [entries[key] for key in sorted(entries)]
