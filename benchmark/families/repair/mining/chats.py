"""Where the user of a coding assistant showed or described a visual bug, and the edits that settled it."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import PurePosixPath
from typing import Any

from benchmark.catalog.store import store_task
from benchmark.core import blobs
from benchmark.families.repair import paths
from benchmark.families.repair.history import Clone
from benchmark.families.repair.mining.changes import Change, Rejected, Tree, files_of
from benchmark.families.repair.mining.edits import CannotReplay, Edit, edits_of
from benchmark.families.repair.mining.miner import SOURCE
from benchmark.families.repair.mining.pictures import as_png
from benchmark.formats import EpisodeRecord, Picture
from benchmark.models import Suite
from benchmark.resources.connections.credentials import without_keys
from benchmark.taskfile.spec import digest

_LOOKS = re.compile(
    r"\b(looks?|looking|appears?|renders?|displays?|shows? up)\b.{0,30}\b(wrong|off|broken|bad|weird|odd|ugly|strange|"
    r"incorrect(ly)?|blurry|squashed|stretched|funny)\b|\b(overlap\w*|overflow\w*|misalign\w*|cut off|clipped|"
    r"off[- ]cent(er|re)d?|unreadable|invisible|flicker\w*|(not|isn't|aren't) (aligned|cent(er|r)ed|visible)|"
    r"too (small|big|large|wide|narrow|tall|dark|light|close|cramped)|wrong (colou?r|font|size|place|position))\b",
    re.IGNORECASE | re.DOTALL,
)
_NOT_SETTLED = re.compile(
    r"\b(still|not fixed|didn'?t (work|help|fix)|no change|same (problem|issue)|worse|almost|not quite)\b",
    re.IGNORECASE,
)
_HOME = re.compile(r"(?:/(?:home|Users)/|[A-Za-z]:\\+Users\\+)[^/\\\s'\"]+|/root\b")
_ADDRESS = re.compile(r"\b[\w.+-]+@[A-Za-z][\w-]*\.(?!png|jpe?g|svg|webp)[A-Za-z][\w.-]+")
_MARKS = re.compile(r"(?s)<(system-reminder|ide_\w+)>.*?</\1>|\[Image[^\]]*\]|</?image[^>]*>")
_PRIVATE_FILE = re.compile(
    r"(^|/)(\.env[\w.]*|\.npmrc|\.netrc|id_\w+|[^/]*\.(pem|key)|(credentials|secrets)[\w.]*)$"
)


@dataclass
class _Turn:
    """What the user said, and the edits that followed."""

    text: str
    picture: Picture | None
    edits: list[Edit] = field(default_factory=list)


@dataclass
class Complaint:
    clone: Clone
    commit: str
    day: date
    earlier: list[Edit]
    # The complaint, and then each time that the user said it was not settled
    turns: list[_Turn]
    # Where the assistant had the repository, and whether the log ends with the user still dissatisfied
    folder: str
    is_settled: bool

    @property
    def text(self) -> str:
        return (
            self._clean("\n\n".join(filter(None, (turn.text for turn in self.turns)))) or "See the picture."
        )

    @property
    def key(self) -> str:
        return f"{self.clone.name}-chat-{digest([self.commit, self.text, len(self.earlier)])[:8]}"

    def change(self) -> Change:
        if not self.is_settled:
            raise Rejected("fix", "The log ends before the complaint was settled.")
        tree = Tree(self.clone, self.commit)
        before = self._replayed(tree, {}, self.earlier)
        after = self._replayed(tree, before, [edit for turn in self.turns for edit in turn.edits])
        old, new = (Tree(self.clone, self.commit, self._cleaned(tree, each)) for each in (before, after))
        diffs = {path: _diff(path, old, new) for path in sorted(new.edits)}
        if not (patch := "".join(diff for path, diff in diffs.items() if not paths.is_test(path))):
            raise Rejected("fix", "No edit of the repository's code followed the complaint.")
        shown = as_png(picture.load()) if (picture := self.turns[0].picture) else b""
        files = {"screenshot.png": blobs.put(shown, "png")} if shown else {}
        document = {
            "instance_id": self.key,
            "repo": self.clone.project,
            "base_commit": self.commit,
            "problem_statement": self.text,
            "issue_author": {"kind": "chat"},
            "images": list(files),
            "patch": patch,
            "test_patch": "".join(diff for path, diff in diffs.items() if paths.is_test(path)),
        }
        return Change(document, self.day, old, new, files)

    def _replayed(self, tree: Tree, start: dict[str, str], edits: list[Edit]) -> dict[str, str]:
        files = dict(start)
        for edit in edits:
            path = edit.path.replace("\\", "/").removeprefix(self.folder).removeprefix("./")
            if (
                re.match(r"/|~|\w:", path)
                or {"..", ".git"} & {*path.split("/")}
                or _PRIVATE_FILE.search(path)
            ):
                continue
            try:
                files[path] = edit.apply(files[path] if path in files else tree.text(path))
            except CannotReplay:
                raise Rejected(
                    "fix",
                    f"An edit of {path} does not fit the commit {self.commit[:10]}. The file was changed in some "
                    "other way, or the chat began at another commit, which you can name.",
                ) from None
        return files

    def _clean(self, text: str) -> str:
        inside = (
            text.replace(self.folder, "").replace(self.folder.replace("/", "\\"), "") if self.folder else text
        )
        return _ADDRESS.sub("someone@example.com", _HOME.sub("~", without_keys(inside)))

    def _cleaned(self, tree: Tree, files: dict[str, str]) -> dict[str, str]:
        """Only the lines that the chat added. The others are the repository's own."""
        cleaned = {}
        for path, text in files.items():
            own = set(tree.text(path).split("\n"))
            lines = without_keys(text, public=tree.text(path)).split("\n")
            cleaned[path] = "\n".join(line if line in own else self._clean(line) for line in lines)
        return cleaned


def complaints(clone: Clone, episode: EpisodeRecord, commit: str = "") -> Iterator[Complaint]:
    """`commit` is where the chat began. Without it, that is the last one before the chat's first message."""
    turns = _turns(episode)
    base = (
        clone.commit_before(episode.start)
        if episode.start and not commit
        else clone.commits(commit or "HEAD")[0]
    )
    folder = _folder([edit.path for turn in turns for edit in turn.edits], Tree(clone, base.sha))
    place = 0
    while place < len(turns):
        first, place = place, place + 1
        if turns[first].picture or _LOOKS.search(turns[first].text):
            while place < len(turns) and _NOT_SETTLED.search(turns[place].text):
                place += 1
            earlier = [edit for turn in turns[:first] for edit in turn.edits]
            is_settled = place == first + 1 or bool(turns[place - 1].edits)
            day = date.fromisoformat(base.date[:10])
            yield Complaint(clone, base.sha, day, earlier, turns[first:place], folder, is_settled)


def _turns(episode: EpisodeRecord) -> list[_Turn]:
    turns, previous = [_Turn(_spoken(episode.instruction), None)], None
    for step in episode.steps:
        said = _spoken(str(step.observation.get("user_message", "")))
        # A picture that follows a reply is the user's. One that follows a call is a tool's result.
        is_attached = previous is None or previous.action.kind == "message"
        picture = step.before if is_attached else None
        if previous is None:
            turns[0].picture = picture
        elif said or picture:
            turns.append(_Turn(said, picture))
        turns[-1].edits += edits_of(step)
        previous = step
    last_words = _spoken(str(previous.observation.get("later_messages", ""))) if previous else ""
    return turns + [_Turn(last_words, None)] * bool(last_words)


def _spoken(text: str) -> str:
    return _MARKS.sub("", text).strip()


def _folder(edited: list[str], tree: Tree) -> str:
    """The longest end of an edited path that the repository has tells where the repository was."""
    for parts in (PurePosixPath(path.replace("\\", "/")).parts for path in edited):
        for start in range(len(parts)):
            if "/".join(parts[start:]) in tree.paths:
                return f"{PurePosixPath(*parts[:start])}/" if start else ""
    return ""


def _diff(path: str, old: Tree, new: Tree) -> str:
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", tree.text(path)) for tree in (old, new))
    is_new = path not in old.paths
    lines = difflib.unified_diff(before, after, "/dev/null" if is_new else f"a/{path}", f"b/{path}")
    body = "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )
    return body and f"diff --git a/{path} b/{path}\n" + "new file mode 100644\n" * is_new + body


def drafted_without_a_picture(suite: Suite, change: Change, row: dict[str, Any]) -> dict[str, Any]:
    """Where nothing draws the bug, the draft asks for the lines that settled it, until someone gives it a scene."""
    changed = files_of(change.document["patch"])
    added = (line.split() for each in changed.values() for line in each.added.values())
    required = [r"\s*".join(map(re.escape, words)) for words in added if words]
    checks = {"files": list(changed), "required": list(dict.fromkeys(required))}
    document = change.document | {
        "source": SOURCE,
        "diff_checks": checks,
        "test_patch": "",
        "draft": True,
    }
    store_task(suite, document, change.files | {SOURCE: change.before.snapshot()}, note="Mined")
    kept = {key: value for key, value in row.items() if key not in ("stage", "reason")}
    note = f"It is judged by its diff alone. {row['reason']}"
    return kept | {"task": document["instance_id"], "FAIL_TO_PASS": 0, "PASS_TO_PASS": 0, "note": note}
