"""Tasks on websites, in the terms of WebArena and VisualWebArena. See docs/web.md."""

from pathlib import Path
from typing import TYPE_CHECKING

from benchmark.families.webarena.confinement import is_browser_only
from benchmark.families.webarena.first_release import with_all_checks
from benchmark.family import Confinement, Demo, Document, Family, Start, StarterSuite

if TYPE_CHECKING:
    from benchmark.models import Episode
    from benchmark.taskfile.spec import TaskSpec

# A task that is judged by these alone asks for an answer or a page, and for no change.
READING_GETTERS = {"answer", "page_url", "site_addresses"}


def _sample_site(name: str, label: str, port: int) -> Start:
    serve = {
        "command": "cd /tmp/sites && tar -xf sites.tar && python3 serve.py",
        "shell": True,
        "check": True,
    }
    config = [
        {
            "type": "copyfile_from_host_to_guest",
            "parameters": {"src": "sites", "dest": "/tmp/sites/sites.tar"},
        },
        {"type": "execute", "parameters": serve},
        {"type": "open_pages", "parameters": {"urls": [f"http://localhost:{port}"]}},
    ]
    document = {"related_apps": [name], "screen": [1280, 900], "source": "sites", "config": config}
    return Start(name, label, document, Path("web"))


class WebArena(Family):
    starter_suites = (StarterSuite(Path("web"), Demo(("reference", "slips"), tasks=4, order=30)),)
    starts = (
        _sample_site("classifieds", "The sample site of small ads", 8001),
        _sample_site("shop", "The sample shop", 8002),
        _sample_site("forum", "The sample forum", 8003),
    )
    benchmarks = ("webarena", "webarena-verified", "visualwebarena")

    def completed(self, document: Document) -> Document:
        return with_all_checks(document)

    def variant_of(self, document: Document) -> str:
        return "verified" if "intent" in document and isinstance(document.get("eval"), list) else ""

    def only_reads(self, spec: "TaskSpec") -> bool:
        getters = {getter.type for getter in spec.getters()}
        # Asked for what cannot be done, a solver tries all sorts of changes.
        may_write = spec.is_infeasible or (spec.model_extra or {}).get("require_reset")
        return bool(getters) and getters <= READING_GETTERS and not may_write

    def confinement(self, episode: "Episode") -> Confinement | None:
        return Confinement.BROWSER if is_browser_only(episode) else None


family = WebArena()
