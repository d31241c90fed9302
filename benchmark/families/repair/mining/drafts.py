"""What a researcher does with a draft: write its issue, choose its picture, and approve or reject it."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet

from benchmark.core import blobs
from benchmark.families.repair.instance import Instance, instance_of, is_instance
from benchmark.families.repair.mining import giveaways
from benchmark.families.repair.mining.pictures import as_png
from benchmark.families.repair.models import Baseline
from benchmark.families.repair.records import Baselines
from benchmark.families.repair.versions import make_current
from benchmark.models import Suite, Task
from vmcontrol.errors import DeskcheckError

if TYPE_CHECKING:
    from deskcheck.accounts.models import User

MAX_STATEMENT = 100_000


def drafts_of(suite: Suite, *, rejected: bool = False) -> QuerySet[Task]:
    drafts = suite.tasks.filter(current__document__draft=True, current__document__has_key="instance_id")
    chosen = drafts.filter if rejected else drafts.exclude
    return chosen(current__document__has_key="rejected").select_related("current").order_by("key")


@dataclass
class Draft:
    task: Task
    user: "User | None" = None

    def __post_init__(self) -> None:
        version = self.task.current
        if not (version and version.document.get("draft") and is_instance(version.document)):
            raise DeskcheckError(f"{self.task.key} is not a draft.")
        self.document: dict[str, Any] = dict(version.document)
        self.files: dict[str, str] = dict(version.files)
        # Drafts that were stored before issues had authors say only in their note where the text is from.
        if version.note.startswith("Mined from"):
            self.document |= {"issue_author": {"kind": "commit"}, "commit_message": self.text}

    @property
    def text(self) -> str:
        return str(self.document["problem_statement"])

    @property
    def instance(self) -> Instance:
        return instance_of(self.document)

    @property
    def issue_pictures(self) -> list[str]:
        return [self.files[name] for name in self.instance.images if name in self.files]

    @cached_property
    def known(self) -> Baselines | None:
        kept = Baseline.objects.filter(key=Baseline.key_for(self.instance, self.files)).first()
        return Baselines.model_validate(kept.trials) if kept else None

    @property
    def views(self) -> list[dict[str, str]]:
        """Each picture's name, and its blobs before and after the fix."""
        before, after = (
            (self.known.before.renders, self.known.gold.renders)
            if self.known and self.known.gold
            else ({}, {})
        )
        return [
            {"name": name, "before": before[name].picture, "after": each.picture}
            for name, each in after.items()
            if name in before
        ]

    def write(self, text: str, kind: str = "person", name: str = "") -> None:
        """Text that is only passed back unchanged keeps its author."""
        text = text.replace("\r\n", "\n").replace("\0", "").strip()
        if not 0 < len(text) <= MAX_STATEMENT:
            raise DeskcheckError(f"The issue needs a text of up to {MAX_STATEMENT:,} characters.")
        if text != self.text.strip():
            author = {"kind": kind, "name": name or (self.user.username if self.user else "")}
            self.document |= {"problem_statement": text, "issue_author": author}

    def show_view(self, name: str) -> None:
        view = next((each for each in self.views if each["name"] == name), None)
        if view is None:
            raise DeskcheckError(f"{self.task.key} has no picture named {name}.")
        self._picture(view["before"])

    def show_file(self, data: bytes) -> None:
        if not (png := as_png(data)):
            raise DeskcheckError("The picture is not a PNG, JPEG or WebP file.")
        self._picture(blobs.put(png, "png"))

    def _picture(self, blob: str) -> None:
        if self.issue_pictures != [blob]:
            self.files = {name: each for name, each in self.files.items() if name not in self.instance.images}
            self.files["bug.png"], self.document["images"] = blob, ["bug.png"]

    def objections(self) -> list[str]:
        """Why it cannot be approved as it is. A published benchmark's own issue is left as its solvers know it."""
        instance = self.instance
        found = [giveaways.in_picture(blob, instance, self.known) for blob in self.issue_pictures]
        if author := instance.issue_author:
            found.insert(0, giveaways.in_text(self.text, self.document))
            if not (self.issue_pictures or author.kind == "chat"):
                found.append("The issue needs a picture of the bug that gives nothing away.")
        return list(dict.fromkeys(filter(None, found)))

    def save(self, note: str = "Edited") -> None:
        make_current(self.task, self.document, self.files, note, self.user)

    def approve(self) -> None:
        if objections := self.objections():
            raise DeskcheckError(" ".join(objections))
        self.document = {
            key: value for key, value in self.document.items() if key not in ("draft", "rejected")
        }
        self.save(f"Approved by {self.user.username}" if self.user else "Approved")

    def reject(self, reason: str) -> None:
        self.document["rejected"] = reason.replace("\0", "").strip()[:1000]
        self.save("Rejected")

    def restore(self) -> None:
        self.document.pop("rejected", None)
        self.save("Put back in the queue")
