from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from benchmark.catalog.store import find_suite, find_tasks
from benchmark.core import blobs
from benchmark.core.commands import jobs_option, json_option, print_json, printable
from benchmark.families.repair.history import Clone
from benchmark.families.repair.mining.funnel import funnel
from benchmark.families.repair.models import Mining
from benchmark.imports.suites import checked_name, suite_named
from benchmark.models import Suite
from benchmark.taskfile.spec import resolve_spec
from vmcontrol.errors import DeskcheckError

if TYPE_CHECKING:
    from benchmark.families.repair.mining.digging import Candidate

WHOLE_SUITE = "*"
DRAFTED = "draft     {task} ({FAIL_TO_PASS} F2P, {PASS_TO_PASS} P2P)"
A_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("mine")
@click.argument("repository", metavar="REPO", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("revisions", metavar="[COMMIT | FROM..TO]", required=False)
@click.option(
    "--log",
    "logs",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Mine a coding assistant's logs. A commit then says where the chat began.",
)
@click.option("--scene", metavar="COMMAND", help="A scene of your own. It writes to the folder $OUT.")
@click.option("--page", help="The file in $OUT to render, or a service's http://localhost address.")
@click.option(
    "--scene-file", "scene_files", multiple=True, type=A_FILE, help="Put in $SCENE. May be repeated."
)
@click.option(
    "--viewport", "viewports", multiple=True, help="desktop, phone or WIDTHxHEIGHT. May be repeated."
)
@click.option(
    "--test",
    "test_command",
    metavar="COMMAND",
    help="Writes results to $REPORT. {tests}: the commit's test files.",
)
@click.option("--install", metavar="COMMAND", help="Installs the dependencies, with the network.")
@click.option(
    "--install-file",
    "install_files",
    multiple=True,
    metavar="GLOB",
    help="All that --install reads, so that commits share one install.",
)
@click.option(
    "--service",
    "services",
    multiple=True,
    type=(int, str),
    metavar="PORT COMMAND",
    help="Started before the tests and the scene.",
)
@click.option("--timeout", type=float, help="Seconds for the tests, and again for the scene.  [default: 300]")
@click.option("--path", "paths", multiple=True, help="Of a range, only the commits that touch this.")
@click.option(
    "--repeats", default=3, show_default=True, type=click.IntRange(1, 20), help="Runs of each side."
)
@click.option("--suite", "suite_name", default="mined", show_default=True)
@click.option(
    "--upgrade",
    metavar="[ID]",
    is_flag=False,
    flag_value=WHOLE_SUITE,
    help="Give scenes to the suite's text-only instances of this repository, or to one of them.",
)
@click.option("--again", is_flag=True, help="Also try the commits that were tried with the same options.")
@jobs_option(1)
@json_option
@click.pass_obj
def command(
    prepare_data: Callable[[], None],
    repository: Path,
    revisions: str | None,
    scene: str | None,
    page: str | None,
    logs: tuple[Path, ...],
    scene_files: tuple[Path, ...],
    services: tuple[tuple[int, str], ...],
    paths: tuple[str, ...],
    repeats: int,
    suite_name: str,
    upgrade: str | None,
    again: bool,
    jobs: int,
    as_json: bool,
    **given: Any,
) -> None:
    """Draft repair instances from the commits of a git clone that change what its tests draw."""
    if bool(revisions or logs) == bool(upgrade):
        raise click.UsageError("Give either a commit, a range, --log or --upgrade.")
    if (scene or scene_files) and not page:
        raise click.UsageError("A scene of your own needs --page, the file or address to render.")
    given["services"] = [{"port": port, "command": service} for port, service in services]
    if page:
        given["scene"] = {
            "command": scene or "true",
            "page": page,
            "files": [file.name for file in scene_files],
        }
    asked = {
        name: list(value) if isinstance(value, tuple) else value for name, value in given.items() if value
    }
    resolve_spec(
        asked
        | {"instance_id": "any", "problem_statement": "", "source": "any", "patch": "any", "watched": [""]}
    )
    clone = Clone(repository)
    commits = clone.commits(revisions, paths) if revisions else []
    if revisions and not commits:
        raise DeskcheckError(f"There is no commit in {revisions}.")

    prepare_data()
    # They bring in the renderer, which `deskcheck --help` should not wait for.
    from benchmark.families.repair.mining import digging
    from benchmark.families.repair.mining.miner import Settings

    suite = find_suite(suite_name) if upgrade else suite_named(checked_name(suite_name))
    if upgrade:
        candidates = _text_only(clone, suite, upgrade)
    elif logs:
        candidates = _complaints(clone, logs, commits[0].sha if commits else "")
    else:
        candidates = [digging.of_commit(clone, commit) for commit in commits]
    files = {file.name: blobs.put_file(file) for file in scene_files}
    settings = Settings(asked=asked, files=files, repeats=repeats).model_dump()
    place = str(repository.absolute())
    mining = Mining.objects.create(suite=suite, repository=clone.name[:300], clone=place, settings=settings)
    dig = digging.Dig(mining, lambda words: click.echo(printable(f"  ... {words}"), err=True))
    for number, found in enumerate(dig.run(candidates, jobs, again=again), 1):
        outcome = (DRAFTED if "task" in found else "rejected  {reason}").format(**found)
        line = f"{number}/{len(candidates)} {found['commit'][:10]}  {found['subject'][:50]:<50}  {outcome}"
        click.echo(printable(line), err=as_json)
    _report(dig.mining, as_json)


def _text_only(clone: Clone, suite: Suite, key: str) -> "list[Candidate]":
    from benchmark.families.repair.mining.digging import of_task

    if key != WHOLE_SUITE:
        return [of_task(clone, task) for task in find_tasks(suite, [key])]
    names = {clone.name.lower(), clone.project.lower().rpartition("/")[2]}
    documents = {task: task.current.document for task in find_tasks(suite) if task.current}
    found = [
        of_task(clone, task)
        for task, document in documents.items()
        if not document.get("source")
        and str(document.get("repo") or clone.name).lower().rpartition("/")[2] in names
    ]
    if not found:
        raise DeskcheckError(
            f"The suite {suite.name} has no text-only instance of a repository named {clone.name}."
        )
    return found


def _complaints(clone: Clone, logs: tuple[Path, ...], commit: str) -> "list[Candidate]":
    from benchmark.families.repair.mining import chats
    from benchmark.families.repair.mining.digging import of_complaint
    from benchmark.formats import EpisodeRecord
    from benchmark.imports.importer import open_inputs

    with open_inputs(logs) as inputs:
        episodes = [record for _, record in inputs.records() if isinstance(record, EpisodeRecord)]
    if not episodes:
        raise DeskcheckError("No coding assistant's log was recognised there.")
    found = {each.key: each for episode in episodes for each in chats.complaints(clone, episode, commit)}
    if not found:
        raise DeskcheckError("Nobody in these logs attaches a picture or complains of how something looks.")
    return [of_complaint(each) for each in found.values()]


def _report(mining: Mining, as_json: bool) -> None:
    rows, page = funnel(mining.candidates), mining.get_absolute_url()
    if as_json:
        print_json(
            {"suite": mining.suite.name, "page": page, "funnel": rows, "candidates": mining.candidates}
        )
        return
    click.echo("\n" + "\n".join(f"{row['left']:>5}  {row['title']}" for row in rows))
    click.echo(f"\nThe page {page} on the server shows each one's pictures and logs.")
    if rows[-1]["left"]:
        click.echo(f"Approve the drafts there, or with: deskcheck drafts list {mining.suite.name}")
