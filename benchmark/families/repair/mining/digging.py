"""One use of the miner: its candidates, what became of each so far, and what is under way."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from django.db import transaction

from benchmark.core.parallel import as_they_finish
from benchmark.families.repair.history import Clone, Commit, GitError
from benchmark.families.repair.mining import changes, chats, chores
from benchmark.families.repair.mining.changes import Change, Rejected
from benchmark.families.repair.mining.miner import Miner, Say, Settings
from benchmark.families.repair.models import Mining
from benchmark.models import Task, events
from vmcontrol.errors import DeskcheckError

Row = dict[str, Any]


@dataclass(frozen=True)
class Candidate:
    # Its `key`, `commit` and `subject`, and whatever else its page shows
    about: Row
    read: Callable[[], Change]


def of_commit(clone: Clone, commit: Commit) -> Candidate:
    about = {
        "key": commit.sha,
        "commit": commit.sha,
        "subject": commit.subject,
        "message": commit.message[:5000],
    }
    return Candidate(about, partial(changes.of_commit, clone, commit))


def of_task(clone: Clone, task: Task) -> Candidate:
    document, files = (task.current.document, task.current.files) if task.current else ({}, {})
    about = {
        "key": task.key,
        "commit": str(document.get("base_commit", "")),
        "subject": task.key,
        "upgrade": True,
    }
    return Candidate(about, partial(changes.of_instance, clone, document, files))


def of_complaint(found: chats.Complaint) -> Candidate:
    about = {
        "key": found.key,
        "commit": found.commit,
        "subject": found.text.partition("\n")[0][:200],
        "chat": True,
    }
    return Candidate(about, found.change)


def topic_of(mining_id: int) -> str:
    return f"mining.{mining_id}"


class Dig:
    def __init__(self, mining: Mining, say: Say, settings: Settings | None = None) -> None:
        self.mining, self._say = mining, say
        self._miner = Miner(mining.suite, settings or Settings.model_validate(mining.settings), say)
        self._saving = threading.Lock()

    def run(self, candidates: Sequence[Candidate], jobs: int = 1, *, again: bool = False) -> Iterator[Row]:
        """Yields each as it ends. Those that need no install come first."""
        done = {} if again else self._done_before()
        self._save(lambda mining: setattr(mining, "total", len(candidates)))
        waiting, quick = [], []
        for candidate in candidates:
            found = done.get(candidate.about["key"]) or self._sifted(candidate)
            if isinstance(found, Change):
                waiting.append(candidate)
            else:
                quick.append(found)
                yield found
        self._save(lambda mining: mining.candidates.extend(quick))
        for _, row in as_they_finish(self.attempt, waiting, jobs):
            yield row
        places = {candidate.about["key"]: place for place, candidate in enumerate(candidates)}
        self._save(lambda mining: mining.candidates.sort(key=lambda row: places[row["key"]]))

    def attempt(self, candidate: Candidate) -> Row:
        key = candidate.about["key"]

        def say(doing: str) -> None:
            self._say(f"{key[:10] if key == candidate.about['commit'] else key}: {doing}")
            self._save(lambda mining: mining.progress.update({key: doing}))

        def keep(mining: Mining) -> None:
            mining.progress.pop(key, None)
            mining.candidates = [row if each.get("key") == key else each for each in mining.candidates]
            mining.candidates += [] if row in mining.candidates else [row]

        if isinstance(change := self._sifted(candidate), Change):
            row = candidate.about | self._miner.attempt(change, say)
            if "task" not in row and candidate.about.get("chat"):
                row = chats.drafted_without_a_picture(self.mining.suite, change, row)
        else:
            row = change
        self._save(keep)
        return row

    def _sifted(self, candidate: Candidate) -> Change | Row:
        """The change, or the row that rejects it."""
        try:
            change = candidate.read()
            if not candidate.about.get("chat"):
                self._miner.sift(change)
        except Rejected as rejection:
            return candidate.about | {"stage": rejection.stage, "reason": rejection.reason}
        except GitError as error:
            return candidate.about | {"stage": "runs", "reason": str(error)}
        return change

    def _done_before(self) -> dict[str, Row]:
        """What an earlier use with the same settings found. A failure to run may have been the machine's."""
        mining = self.mining
        earlier = Mining.objects.filter(suite=mining.suite, repository=mining.repository).order_by("pk")
        rows = {
            row.get("key"): row
            for each in earlier
            if each.settings == mining.settings
            for row in each.candidates
        }
        tasks = set(mining.suite.tasks.values_list("key", flat=True))
        return {
            key: row
            for key, row in rows.items()
            if key and (row["task"] in tasks if "task" in row else row["stage"] in ("changes", "stable"))
        }

    def _save(self, edit: Callable[[Mining], object]) -> None:
        """From the row as it is now, as a worker may be trying another candidate again."""
        with self._saving, transaction.atomic():
            self.mining = Mining.objects.select_for_update().get(pk=self.mining.pk)
            edit(self.mining)
            self.mining.save()
        events.publish(topic_of(self.mining.pk), chores.TOPIC)


def try_again(mining: Mining, key: str, settings: Settings) -> None:
    row = next(each for each in mining.candidates if each.get("key") == key)
    try:
        clone = Clone(Path(mining.clone))
    except GitError as error:
        raise DeskcheckError(f"The clone is no longer at {mining.clone} on the worker's machine.") from error
    if row.get("upgrade"):
        candidate = of_task(clone, mining.suite.tasks.get(key=key))
    else:
        candidate = of_commit(clone, clone.commits(key)[0])
    Dig(mining, lambda _: None, settings).attempt(candidate)
