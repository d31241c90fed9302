"""An import from start to end: find the files, read each, and store its records one by one."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import DataError

from benchmark import formats
from benchmark.catalog.vetting import vet
from benchmark.formats import (
    BadFile,
    Claim,
    EpisodeRecord,
    Format,
    Inputs,
    LabelRecord,
    OwnRecord,
    Record,
    RunRecord,
    Source,
    TaskRecord,
    Tree,
)
from benchmark.formats._mapping.mapping import Mapping
from benchmark.formats._mapping.reading import format_of
from benchmark.imports import attempts, suites
from benchmark.imports.attempts import Destination
from benchmark.imports.claims import ClaimedResult
from benchmark.imports.copies import peers_of
from benchmark.imports.episodes import store_episode
from benchmark.imports.foresight import Foreseen, Foresight
from benchmark.imports.journal import Journal
from benchmark.imports.labels import episodes_stored, label_read
from benchmark.imports.likeness import source_key
from benchmark.imports.runs import Runs
from benchmark.imports.tally import ImportTally
from benchmark.imports.tasks import import_task
from benchmark.imports.values import hashed, put, storable
from benchmark.models import Episode, Run, Suite
from benchmark.taskfile.spec import resolve_spec
from vmcontrol import owners

Files = list[tuple[Path, Tree]]
# Called with the files done and the files in all
Progress = Callable[[int, int], object]


def open_inputs(paths: Iterable[Path], label: str | None = None, mapping: Mapping | None = None) -> Inputs:
    # The system's temporary folder is often small, or in memory.
    scratch = settings.HOME / "scratch" / owners.this_process()
    scratch.mkdir(parents=True, exist_ok=True)
    for left in scratch.parent.iterdir():
        if not owners.is_alive(left.name):
            shutil.rmtree(left, ignore_errors=True)
    return Inputs(
        paths,
        scratch=scratch,
        label=label,
        excluded=settings.HOME,
        own_formats=(format_of(mapping),) if mapping else (),
    )


def journal_for(inputs: Inputs) -> Journal:
    return Journal(", ".join(str(path.absolute()) for path in inputs.paths))


def recognised(files: Files, progress: Progress | None) -> Iterator[tuple[Format, Source]]:
    """Each file that a format claims, with the late formats last."""
    queue, done = [(path, tree, False) for path, tree in files], 0
    for path, tree, put_off in queue:
        with tree.findings.reading(path):
            claim = formats.recognise(path, tree)
            if claim and (claim[0].late or claim[0].general) and not put_off:
                queue.append((path, tree, True))
                continue
            if claim:
                yield claim
        done += 1
        if progress:
            progress(done, len(files))


class Importer:
    def __init__(
        self,
        inputs: Inputs,
        suite: str | None = None,
        backend: str | None = None,
        journal: Journal | None = None,
    ) -> None:
        """Whoever gives a `journal` closes it."""
        self.inputs, self.backend = inputs, backend
        self.suite = suites.checked_name(suite) if suite is not None else None
        self.tally = ImportTally(inputs.findings)
        self.journal, self._closes = journal or journal_for(inputs), journal is None
        self._runs = Runs(inputs, self.suite, self.journal)
        self._holders: set[int] = set()
        self._task_suites: dict[str, Suite] = {}
        self._task_files: dict[int, tuple[str, str]] = {}

    def run(self, files: Files | None = None, progress: Progress | None = None) -> ImportTally:
        try:
            for format, file in recognised(list(self.inputs.files()) if files is None else files, progress):
                for record in formats.read(format, file):
                    self.journal.open()
                    self._store_or_skip(format, file, record)
        finally:
            self._finish()
        return self.tally

    def _finish(self) -> None:
        for default, suite in self._task_suites.items():
            suites.welcome_results(suite, default, self.journal)
        self._runs.finish()
        runs = self._holders | {found.run.pk for found in self._runs.found.values()}
        for run in Run.objects.filter(pk__in=runs).order_by("pk"):
            self.tally.runs.append({"id": run.pk, "name": run.name, "suite": run.suite.name})
            self.tally.suites.add(run.suite.name)
        episodes_stored.send(Importer, journal=self.journal, tally=self.tally)
        if self._closes:
            self.journal.close(self.tally.to_json())

    def _store_or_skip(self, format: Format, file: Source, record: Record) -> None:
        # A full disk is no fault of this file's, so it stops the import.
        with file.guard(_name(record), let_through=OSError):
            try:
                self._store(format, file, record)
            except (DataError, FileNotFoundError) as error:
                raise BadFile(f"It cannot be stored: {error}.") from None

    def _store(self, format: Format, file: Source, record: Record) -> None:
        if isinstance(record, OwnRecord):
            record.store(self.tally, self.suite, self.journal)
        elif isinstance(record, TaskRecord):
            self._store_task(format, file, record)
        elif isinstance(record, RunRecord):
            self._runs.destination(format, record, None)
        elif isinstance(record, Claim):
            self.tally.add_claim(record)
        elif isinstance(record, LabelRecord):
            label_read.send(Importer, record=record, suite=self.suite, journal=self.journal, tally=self.tally)
            self.tally.add_label(format.title, record)
        else:
            self._store_episode(format, record)

    def _store_episode(self, format: Format, record: EpisodeRecord) -> None:
        if not record.task:
            raise BadFile("It names no task.")
        if original := _renamed(self._runs, format, record):
            key = (original.source_key or "").partition(" #")[0].partition("|")[2]
            destination, record = Destination(original.run), replace(record, task=original.task.key, key=key)
        else:
            destination = self._runs.destination(format, record.run, record)
        episode, change = store_episode(destination, record, self.journal)
        self._holders.add(episode.run_id)
        result = ClaimedResult(episode.task.key, episode.outcome, episode.score)
        self.tally.add_record(format.title, (episode.run_id, episode.source_key), record, result, change)

    def _store_task(self, format: Format, file: Source, record: TaskRecord) -> None:
        document = storable(record.document)
        if not resolve_spec(document).backend and self.backend:
            document = document | {"backend": self.backend}
        _vet(document, self.inputs)
        if record.suite not in self._task_suites:
            self._task_suites[record.suite] = suites.suite_named(
                self.suite or suites.slug(record.suite) or "imported"
            )
        suite = self._task_suites[record.suite]
        files = {storable(name): put(file) for name, file in record.files.items()}
        task, change = import_task(suite, document, files, storable(record.app), self.journal)
        self.tally.add_task(format.title, task.pk, suite.name, change)
        if task.key != resolve_spec(document).id:
            note = f"{file.label} has the id of another task of {suite.name}, so it is imported as the task {task.key}."
            self.inputs.findings.notes[note] = None
        first, content = self._task_files.setdefault(task.pk, (file.label, hashed(document)))
        if content != hashed(document):
            self.tally.namesakes[task.pk] = f"{task.key} ({first}, {file.label})"


def _vet(document: dict[str, Any], inputs: Inputs) -> None:
    for finding in vet(document):
        inputs.findings.notes[f"{finding} The page of each task that has it says so."] = None


def _renamed(runs: Runs, format: Format, record: EpisodeRecord) -> Episode | None:
    if not record.task_is_file_name:
        return None
    peers = peers_of(runs.sources(), format, record.run)
    found = attempts.find_renamed({source.run_id for source in peers}, record)
    # Under its own name it goes the usual way, which also moves its run to the suite that was asked for.
    return found if found and (found.task.key != record.task or not runs.suite) else None


def preview(inputs: Inputs, progress: Progress | None = None) -> ImportTally:
    """What the files hold. Nothing is stored."""
    tally, runs = ImportTally(inputs.findings), Runs(inputs, None, journal_for(inputs))
    foresight = Foresight(runs)
    for format, file in recognised(list(inputs.files()), progress):
        for record in formats.read(format, file):
            with file.guard(_name(record)):
                if isinstance(record, OwnRecord):
                    record.count(tally)
                elif isinstance(record, TaskRecord):
                    _vet(storable(record.document), inputs)
                    suite = suites.slug(record.suite)
                    tally.add_task(format.title, (suite, resolve_spec(storable(record.document)).id), suite)
                elif isinstance(record, Claim):
                    tally.add_claim(record)
                elif isinstance(record, LabelRecord):
                    tally.add_label(format.title, record)
                elif isinstance(record, RunRecord):
                    foresight.run_for(format, record, None)
                else:
                    original = _renamed(runs, format, record)
                    run = foresight.known(original.run) if original else None
                    _count(tally, format, run or foresight.run_for(format, record.run, record), record)
    tally.runs += [{"name": run.name, "suite": run.suite} for run in foresight.all]
    tally.suites.update(run.suite for run in foresight.all)
    return tally


def _count(tally: ImportTally, format: Format, run: Foreseen, record: EpisodeRecord) -> None:
    keys = [(run, source_key(task, record.key)) for task in (record.task, *record.perhaps)]
    episode = next((key for key in keys if key in tally.outcomes), keys[0])
    result = ClaimedResult(record.task, record.verdict.outcome, record.verdict.score)
    earlier = tally.result_of(episode) if result.outcome == "unscored" else None
    tally.add_record(format.title, episode, record, earlier or result)


def _name(record: Record) -> str:
    if isinstance(record, OwnRecord):
        return record.name
    if isinstance(record, TaskRecord):
        return f"task {record.document.get('id')!s:.100}"
    return f"task {record.task:.100}" if isinstance(record, EpisodeRecord) and record.task else ""
