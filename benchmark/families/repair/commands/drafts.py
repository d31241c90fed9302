from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from benchmark.catalog.store import find_suite, find_tasks
from benchmark.core.commands import json_option, print_json, print_task
from vmcontrol.errors import DeskcheckError
from vmcontrol.plumbing.text import decode

if TYPE_CHECKING:
    from benchmark.families.repair.mining.drafts import Draft

A_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
suite_argument = click.argument("suite_name", metavar="SUITE")
Prepare = Callable[[], None]


@click.group("drafts")
def command() -> None:
    """List, write, approve and reject the instances that `mine` has drafted."""


def _drafts(prepare_data: Prepare, suite_name: str, keys: tuple[str, ...]) -> "list[Draft]":
    """The named ones, or all that are waiting."""
    prepare_data()
    # It brings in the renderer, which `deskcheck --help` should not wait for.
    from benchmark.families.repair.mining.drafts import Draft, drafts_of

    suite = find_suite(suite_name)
    return [Draft(task) for task in (find_tasks(suite, keys) if keys else drafts_of(suite))]


def _each(drafts: "list[Draft]", act: "Callable[[Draft], object]", done: str, as_json: bool) -> None:
    results = []
    for draft in drafts:
        try:
            act(draft)
            results.append({"id": draft.task.key, "state": done, "reason": ""})
        except DeskcheckError as error:
            results.append({"id": draft.task.key, "state": "refused", "reason": str(error)})
        print_task(results[-1]["state"], draft.task.key, results[-1]["reason"], err=as_json)
    if as_json:
        print_json({"drafts": results})
    if any(each["reason"] for each in results):
        raise click.exceptions.Exit(1)


@command.command("list")
@suite_argument
@json_option
@click.pass_obj
def list_drafts(prepare_data: Prepare, suite_name: str, as_json: bool) -> None:
    """Show the drafts that are waiting, and what keeps each from being approved."""
    rows = [
        {
            "id": draft.task.key,
            "issue": draft.text,
            "objections": draft.objections(),
            "pictures": [each["name"] for each in draft.views],
        }
        for draft in _drafts(prepare_data, suite_name, ())
    ]
    if as_json:
        print_json({"drafts": rows})
        return
    for row in rows:
        print_task(
            "needs work" if row["objections"] else "ready",
            str(row["id"]),
            " ".join(row["objections"]),
            err=False,
        )
    click.echo(f"{len(rows)} drafts are waiting.")


@command.command("write")
@suite_argument
@click.argument("keys", metavar="[ID]...", nargs=-1)
@click.option("--model", required=True, help="The model's name at its endpoint.")
@click.option("--endpoint", default="", help="Needed if the environment names several.")
@json_option
@click.pass_obj
def write(
    prepare_data: Prepare, suite_name: str, keys: tuple[str, ...], model: str, endpoint: str, as_json: bool
) -> None:
    """Have a model write the issues of these drafts, or of all that still have their commit's message."""
    drafts = _drafts(prepare_data, suite_name, keys)
    from benchmark.families.repair.mining.writing import write_issue

    chosen = [each for each in drafts if keys or each.document.get("issue_author") == {"kind": "commit"}]
    _each(chosen, lambda draft: write_issue(draft, endpoint, model), "written", as_json)


@command.command("approve")
@suite_argument
@click.argument("keys", metavar="[ID]...", nargs=-1)
@click.option("--all", "every", is_flag=True, help="Every draft that is waiting.")
@click.option("--issue", type=A_FILE, help="A file with the issue's text, for one draft.")
@click.option("--model", default="", help="The model that wrote that text, if a person did not.")
@click.option("--picture", type=A_FILE, help="A picture of the bug, for one draft.")
@json_option
@click.pass_obj
def approve(
    prepare_data: Prepare,
    suite_name: str,
    keys: tuple[str, ...],
    every: bool,
    issue: Path | None,
    model: str,
    picture: Path | None,
    as_json: bool,
) -> None:
    """Approve drafts whose issues give away neither the fix nor a hidden test."""
    if bool(keys) == every:
        raise click.UsageError("Name the drafts, or give --all.")
    if (issue or picture) and len(keys) != 1:
        raise click.UsageError("--issue and --picture are for one draft.")

    def act(draft: "Draft") -> None:
        if issue:
            draft.write(decode(issue.read_bytes()), "model" if model else "person", model)
        if picture:
            draft.show_file(picture.read_bytes())
        draft.approve()

    _each(_drafts(prepare_data, suite_name, keys), act, "approved", as_json)


@command.command("reject")
@suite_argument
@click.argument("keys", metavar="ID...", nargs=-1, required=True)
@click.option("--reason", default="")
@json_option
@click.pass_obj
def reject(prepare_data: Prepare, suite_name: str, keys: tuple[str, ...], reason: str, as_json: bool) -> None:
    """Take drafts out of the queue. They are kept, and the queue's page can put them back."""
    _each(_drafts(prepare_data, suite_name, keys), lambda draft: draft.reject(reason), "rejected", as_json)
