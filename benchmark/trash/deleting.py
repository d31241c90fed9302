"""Moving rows into the trash, and out of it for good."""

from collections.abc import Callable

from django.apps import apps
from django.db import models, transaction
from django.db.models import Max

from benchmark.episodes import lifecycle
from benchmark.models import Episode, Run, Suite, Task, TaskVersion, events
from benchmark.runs.live.models import Trial
from benchmark.trash import tables
from benchmark.trash.models import Batch, Deletion
from benchmark.trash.tables import Ids, Table, having, values_of
from vmcontrol.errors import DeskcheckError

# Other apps name what would be left with no purpose, such as a campaign whose items all go.
COMPANIONS: list[Callable[[Ids], Ids]] = []
COUNTED = ("suite", "task", "run", "episode", "label", "campaign")


def reach(roots: Ids) -> Ids:
    """All that goes when these do."""
    going = tables.with_dependents(roots)
    for companions in (_tasks_known_from_results, _emptied_suites, *COMPANIONS):
        for table, ids in tables.with_dependents(companions(going)).items():
            going[table] |= ids
    return going


def emptied(going: Ids, table: Table, key: str) -> set[int]:
    """The rows that `key` points at, all of whose rows in `table` go."""
    parents = values_of(key, table, "pk", going[table])
    rows = (row for batch in having(table, key, parents) for row in batch.values_list("pk", key))
    return parents - {parent for pk, parent in rows if pk not in going[table]}


def _tasks_known_from_results(going: Ids) -> Ids:
    tasks = emptied(going, Episode, "task") | emptied(going, TaskVersion, "task")
    return {Task: tasks - _still_holding(going, tasks, "task", Episode, TaskVersion) - going[Task]}


def _emptied_suites(going: Ids) -> Ids:
    suites = emptied(going, Run, "suite") | emptied(going, Task, "suite")
    return {Suite: suites - _still_holding(going, suites, "suite", Run, Task) - going[Suite]}


def _still_holding(going: Ids, parents: set[int], key: str, *children: Table) -> set[int]:
    return {
        parent
        for table in children
        for batch in having(table, key, parents)
        for pk, parent in batch.values_list("pk", key)
        if pk not in going[table]
    }


def counts(going: Ids) -> dict[str, int]:
    sizes = {table._meta.model_name: len(ids) for table, ids in going.items()}
    return {name: sizes[name] for name in COUNTED if sizes.get(name)}


def delete(thing: models.Model, by: str, roots: Ids | None = None, kind: str = "") -> Deletion:
    """Moves the thing into the trash, or else the `roots`, under its name."""
    roots = {type(thing): {thing.pk}} if roots is None else roots
    # Desktops that were started ahead, for people who have not asked for them yet
    for episode in Episode.objects.live().filter(ahead=True):
        if episode.run_id in roots.get(Run, ()) or episode.run.suite_id in roots.get(Suite, ()):
            lifecycle.abandon(episode, "Its run was deleted.")
    with transaction.atomic():
        going = reach(roots)
        _refuse_if_running(going)
        deletion = Deletion.objects.create(
            kind=kind or thing._meta.model_name or "",
            subject=thing.pk,
            name=str(thing)[:300],
            counts=counts(going),
            by=by,
        )
        for table, ids in list(going.items()):
            _keep(deletion, Batch.Role.DELETED, table, ids)
            _keep_links(deletion, table, going)
        for table, ids in _needed(going).items():
            _keep(deletion, Batch.Role.NEEDED, table, ids)
        # Episodes go first, because a task's version cannot go while one names it.
        for table in sorted(going, key=lambda table: table is not Episode):
            for rows in having(table, "pk", going[table]):
                rows.delete()
    events.publish("episodes")
    return deletion


def _refuse_if_running(going: Ids) -> None:
    live = Episode.objects.live().values_list("pk", flat=True)
    trials = Trial.objects.filter(state__in=[Trial.State.WAITING, Trial.State.RUNNING], plan__stopped="")
    if going[Episode] & set(live) or going[Trial] & set(trials.values_list("pk", flat=True)):
        raise DeskcheckError("Some of its episodes are still under way. Finish or cancel them first.")


def _keep(deletion: Deletion, role: str, table: Table, ids: set[int]) -> None:
    is_numbered = isinstance(table._meta.pk, models.AutoField)
    for rows in having(table, "pk", ids):
        highest = max(ids) if is_numbered else 0
        deletion.batches.create(
            role=role, table=table._meta.label, rows=tables.dump(rows), highest_id=highest
        )


def _keep_links(deletion: Deletion, table: Table, going: Ids) -> None:
    for key in tables.keys_to(table, models.SET_NULL):
        for rows in having(key.model, key.attname, going[table]):
            links = [
                {"row": pk, "column": key.attname, "target": target}
                for pk, target in rows.values_list("pk", key.attname)
                if pk not in going.get(key.model, ())
            ]
            if links:
                deletion.batches.create(role=Batch.Role.LINKS, table=key.model._meta.label, rows=links)


def _needed(going: Ids) -> Ids:
    needed: Ids = {}
    for parent in (TaskVersion, Task, Suite):
        needed[parent] = {
            pk
            for table, ids in [*going.items(), *needed.items()]
            for key in tables.keys_of(table)
            if key.related_model is parent and key.remote_field.on_delete is not models.SET_NULL
            for pk in values_of(key.attname, table, "pk", ids)
        } - going[parent]
    return needed


def purge(deletion: Deletion) -> None:
    """For good. `deskcheck clean` then removes the pictures that nothing else names."""
    with transaction.atomic():
        deletion.delete()
        if not Deletion._base_manager.exists():
            Batch.objects.all().delete()


def reserve_ids() -> None:
    """A restored backup numbers new rows on from the highest that it has, which may be in the trash."""
    for label, highest in Batch.objects.values_list("table").annotate(Max("highest_id")):
        if highest:
            tables.reserve_ids(apps.get_model(label), highest)
