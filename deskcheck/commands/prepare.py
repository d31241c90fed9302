from collections import Counter
from pathlib import Path

import click

from benchmark.catalog.store import find_suite, find_tasks
from benchmark.core.commands import (
    allow_host_option,
    jobs_option,
    json_option,
    print_json,
    print_task,
    printable,
    task_option,
)
from benchmark.family import Supplies
from benchmark.runs.preparation.plan import plan_for
from benchmark.runs.preparation.preparing import carry_out
from deskcheck.data import prepare_data

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
# How each kind of step reads when it went well, and when it did not
STATES = {
    "kit": ("installed", "missing"),
    "image": ("stored", "missing"),
    "download": ("stored", "missing"),
    "task": ("ready", "not ready"),
}
REASONS_SHOWN = 10


@click.command("prepare")
@click.argument("suite_name", metavar="SUITE")
@task_option
@click.option(
    "--clones",
    type=FOLDER,
    metavar="FOLDER",
    help="It holds a git clone of each project, as OWNER/NAME. Without it, the commits are fetched.",
)
@click.option(
    "--files",
    type=FOLDER,
    metavar="FOLDER",
    help="It holds the downloads, as OSWorld's `cache` folder does. Without it, they are fetched.",
)
@allow_host_option
@jobs_option(4)
@json_option
def command(
    suite_name: str,
    keys: tuple[str, ...],
    clones: Path | None,
    files: Path | None,
    allowed: tuple[str, ...],
    jobs: int,
    as_json: bool,
) -> None:
    """Install the kits and get the files that a suite's tasks need, and say what is left."""
    prepare_data()
    plan = plan_for(list(find_tasks(find_suite(suite_name), keys)))
    supplies = Supplies(lambda words: click.echo(f"          {words}", err=True), allowed, clones, files)
    reasons = {}
    for number, step in enumerate(carry_out(plan, supplies, jobs), 1):
        state = STATES[step.kind][bool(step.problem)]
        print_task(state, f"{number}/{plan.steps} {step.name}", step.problem, err=as_json)
        if step.kind == "task":
            reasons[step.name] = step.problem
    if as_json:
        ordered = ((task.key, reasons[task.key]) for task in plan.tasks)
        print_json({"tasks": [{"id": key, "ready": not why, "reason": why} for key, why in ordered]})
        return
    left = Counter(filter(None, reasons.values()))
    click.echo(f"{len(reasons) - left.total()} of {len(reasons)} are ready.")
    for reason, count in left.most_common(REASONS_SHOWN):
        click.echo(printable(f"{count:>6}  {reason}"))
