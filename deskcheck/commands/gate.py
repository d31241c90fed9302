import io
import json
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from benchmark.catalog.store import find_suite
from benchmark.core.commands import json_option, print_json, printable
from benchmark.models import Run, Suite
from benchmark.runs.live.models import Trial
from deskcheck.commands import COMMANDS
from deskcheck.data import prepare_data
from deskcheck.server.address import site_address
from review.gate import reports
from review.gate.comparison import Result, compare
from review.triage.selecting import find_run
from vmcontrol.errors import DeskcheckError

# 1 and 2 keep their meaning in every command: it could not do its job, and wrong usage.
STATUSES = {Result.PASSED: 0, Result.REGRESSION: 3, Result.ERRORS: 4}
OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)
RESULTS = click.Path(exists=True, path_type=Path)


@click.command("gate")
@click.argument("suite_name", metavar="SUITE")
@click.argument("eval_options", metavar="[-- OPTIONS OF EVAL]", nargs=-1)
@click.option("--baseline", metavar="RUN", required=True, help="By its name or its number.")
@click.option("--candidate", metavar="RUN", help="A run that is stored already.")
@click.option("--import", "paths", multiple=True, type=RESULTS, help="Import the candidate. May be repeated.")
@click.option(
    "--max-errors", default=0, type=click.IntRange(0), help="Errors of the environment to tolerate."
)
@click.option("--junit", type=OUTPUT, help="Write JUnit XML here.")
@click.option("--summary", type=OUTPUT, help="Write the Markdown summary here.")
@click.option("--url", help="Where the links lead.  [default: this server]")
@json_option
def command(
    suite_name: str,
    eval_options: tuple[str, ...],
    baseline: str,
    candidate: str | None,
    paths: tuple[Path, ...],
    max_errors: int,
    junit: Path | None,
    summary: Path | None,
    url: str | None,
    as_json: bool,
) -> None:
    """Compare a candidate with a baseline run, for CI.

    Name the candidate, import it, or run it with the options of `deskcheck eval` after `--`. The exit status is 3
    for a regression that is statistically real, and 4 if errors of the environment left tasks with no result.
    """
    if sum(map(bool, (candidate, paths, eval_options))) != 1:
        raise click.UsageError("Give one of --candidate RUN, --import PATH, or -- and the options of eval.")
    # A mistake in these is found before hours are spent on the candidate, and no old report is left to mislead.
    for file in filter(None, (junit, summary)):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(b"")
    prepare_data()
    suite = find_suite(suite_name)
    earlier = find_run(suite.runs.all(), baseline)
    if candidate:
        run = find_run(suite.runs.all(), candidate)
    elif paths:
        run = _imported(suite, paths)
    else:
        run = Run.objects.get(pk=_answer_of("eval", [suite.name, *eval_options])["run"])
    _refuse_unfinished(run)
    comparison, site = compare(run, earlier, max_errors), (url or site_address()).rstrip("/")
    markdown = reports.as_markdown(comparison, site)
    if junit:
        junit.write_bytes(reports.as_junit(comparison, site))
    if summary:
        summary.write_text(markdown, encoding="utf-8")
    if as_json or "--json" in eval_options:
        print_json(reports.as_json(comparison, site))
    else:
        click.echo(markdown, nl=False)
    click.get_current_context().exit(STATUSES[comparison.result])


def _answer_of(name: str, arguments: Sequence[str]) -> dict[str, Any]:
    """What another command prints with --json."""
    with redirect_stdout(io.StringIO()) as printed:
        COMMANDS[name].main(["--json", *arguments], f"deskcheck {name}", standalone_mode=False)
    try:
        return json.loads(printed.getvalue())
    except ValueError:
        raise click.UsageError(f"`deskcheck {name}` made no run with these options.") from None


def _imported(suite: Suite, paths: Sequence[Path]) -> Run:
    report = _answer_of("import", ["--suite", suite.name, "--", *map(str, paths)])
    for skipped in report["skipped"]:
        click.echo(printable(f"Skipped {skipped['path']}: {skipped['reason']}"), err=True)
    if len(report["runs"]) != 1:
        listed = "".join(f" Run {run['id']} is {run['name']}." for run in report["runs"])
        raise DeskcheckError(
            printable(f"The files must hold one run, but hold {len(report['runs'])}.{listed}")
        )
    return Run.objects.get(pk=report["runs"][0]["id"])


def _refuse_unfinished(run: Run) -> None:
    left = Trial.objects.filter(plan__run=run, state__in=(Trial.State.WAITING, Trial.State.RUNNING))
    if left.exists() or run.episodes.listed().live().exists():
        raise DeskcheckError(f"The candidate, run {run.pk}, has not finished.")
