from pathlib import Path

import click

from benchmark.catalog.store import find_suite, find_tasks
from benchmark.core.commands import allow_host_option, json_option, print_json, printable, task_option
from benchmark.resources.downloads import cache, filling
from deskcheck.data import prepare_data
from vmcontrol.errors import DeskcheckError

suite_argument = click.argument("suite_name", metavar="SUITE")
again_option = click.option("--again", is_flag=True, help="Also replace the files that are cached.")


@click.group("downloads")
def command() -> None:
    """List, fetch or copy in the files that a suite's tasks name by URL."""


@command.command("list")
@suite_argument
@task_option
@click.option("--missing", is_flag=True, help="Only those that are not cached.")
@json_option
def list_urls(suite_name: str, keys: tuple[str, ...], missing: bool, as_json: bool) -> None:
    """Print the URLs, one on each line."""
    needed = _needed(suite_name, keys)
    stored = cache.cached(needed)
    urls = [url for url in needed if not (missing and url in stored)]
    if as_json:
        rows = [
            {"url": url, "cached": url in stored, "tasks": sorted({each.task for each in needed[url]})}
            for url in urls
        ]
        print_json({"downloads": rows})
        return
    for url in urls:
        click.echo(printable(url))
    click.echo(f"{len(stored)} of {len(needed)} are cached.", err=True)


@command.command()
@suite_argument
@task_option
@allow_host_option
@again_option
@json_option
def fetch(
    suite_name: str, keys: tuple[str, ...], allowed: tuple[str, ...], again: bool, as_json: bool
) -> None:
    """Fetch those that are not cached."""
    needed = _needed(suite_name, keys)
    _fill(needed, filling.from_the_web(needed, allowed), again, as_json)


@command.command()
@suite_argument
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@task_option
@again_option
@json_option
def fill(suite_name: str, folder: Path, keys: tuple[str, ...], again: bool, as_json: bool) -> None:
    """Copy them from OSWorld's `cache` folder, or from a clone of its data set of files."""
    needed = _needed(suite_name, keys)
    _fill(needed, filling.from_a_folder(needed, folder), again, as_json)


def _needed(suite_name: str, keys: tuple[str, ...]) -> filling.Needed:
    prepare_data()
    return filling.needed_by(find_tasks(find_suite(suite_name), keys))


def _fill(needed: filling.Needed, obtain: filling.Obtain, again: bool, as_json: bool) -> None:
    stored = {} if again else cache.cached(needed)
    todo = [url for url in needed if url not in stored]
    failed = []
    for number, (url, problem) in enumerate(filling.fill(todo, obtain), 1):
        if problem:
            failed.append({"url": url, "reason": problem})
        said = f"missing  {url}  {problem}" if problem else f"stored   {url}"
        click.echo(printable(f"{number:>{len(str(len(todo)))}}/{len(todo)} {said}"), err=True)
    new, held = len(todo) - len(failed), len(cache.cached(needed))
    if as_json:
        print_json({"needed": len(needed), "cached": held, "new": new, "failed": failed})
    else:
        click.echo(f"{held} of {len(needed)} are cached, {new} of them just now.")
    if failed:
        raise DeskcheckError(printable(f"{len(failed)} could not be had. The first: {failed[0]['reason']}"))
