import os
from collections.abc import Callable
from pathlib import Path

import click

from benchmark.catalog.needs import lacks
from benchmark.catalog.store import find_suite
from benchmark.core.commands import jobs_option, json_option, print_json, print_task, printable
from benchmark.core.parallel import as_they_finish
from benchmark.families.repair.instance import is_instance
from benchmark.families.repair.judging import is_judged, judge_stored
from benchmark.imports.importer import Importer, open_inputs
from benchmark.models import Episode
from vmcontrol.errors import DeskcheckError


@click.command("judge")
@click.argument("suite_name", metavar="SUITE")
@click.argument("paths", nargs=-1, required=True, metavar="PREDICTIONS...", type=click.Path(path_type=Path))
@click.option("--again", is_flag=True, help="Also try the patches that have been judged.")
@jobs_option(min(8, os.cpu_count() or 1))
@json_option
@click.pass_obj
def command(
    prepare_data: Callable[[], None],
    suite_name: str,
    paths: tuple[Path, ...],
    again: bool,
    jobs: int,
    as_json: bool,
) -> None:
    """Import SWE-bench predictions, and judge each patch on the suite's repair instances."""
    with open_inputs(paths) as inputs:
        prepare_data()
        tally = Importer(inputs, find_suite(suite_name).name).run()
    report = tally.to_json()
    runs = [run["id"] for run in report["runs"]]
    skipped = [{"task": skip["path"], "reason": skip["reason"]} for skip in report["skipped"]]
    episodes = Episode.objects.filter(run__in=runs).select_related("run", "task__current").order_by("pk")
    waiting = []
    for episode in (each for each in episodes if (each.run_id, each.source_key) in tally.outcomes):
        task = episode.task
        if not (task.current and is_instance(task.current.document)):
            skipped.append({"task": task.key, "reason": "The suite has no repair instance with this id."})
        elif missing := lacks(task.current, as_draft=True):
            skipped.append({"task": task.key, "reason": f"It needs {'; '.join(missing)}."})
        else:
            waiting.append(episode)

    def judge(episode: Episode) -> None:
        if again or not is_judged(episode):
            judge_stored(episode)

    for episode, _ in as_they_finish(judge, waiting, jobs):
        print_task(episode.state, f"{episode.task.key}  {episode.run.name}", episode.reason, err=as_json)
    results = [
        {
            "id": each.pk,
            "task": each.task.key,
            "run": each.run.name,
            "outcome": each.outcome,
            "reason": each.reason,
        }
        for each in waiting
    ]
    if not results:
        cause = "{task}: {reason}".format(**skipped[0]) if skipped else "No predictions were recognised."
        raise DeskcheckError(printable(f"Nothing was judged. {cause}"))
    for skip in skipped:
        print_task("skipped", skip["task"], skip["reason"], err=True)
    if as_json:
        print_json({"runs": runs, "episodes": results, "skipped": skipped})
    else:
        click.echo(f"{sum(each['outcome'] == 'passed' for each in results)} of {len(results)} resolved.")
