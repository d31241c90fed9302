import sys

import click

from benchmark.catalog.store import find_suite
from benchmark.core.commands import json_option, print_json, print_table
from benchmark.resources.connections import provision
from benchmark.resources.connections.models import Setting
from benchmark.resources.connections.overview import entries_of
from deskcheck.changes.recording import record_command
from deskcheck.data import prepare_data
from vmcontrol.errors import DeskcheckError
from vmcontrol.plumbing.text import decode


@click.command("setting")
@click.argument("suite_name", metavar="SUITE")
@click.argument("kind", type=click.Choice(Setting.Kind.values, case_sensitive=False), required=False)
@click.argument("name", required=False)
@click.argument("address", required=False)
@click.option("--remove", is_flag=True, help="Remove this setting.")
@json_option
def command(
    suite_name: str, kind: str | None, name: str | None, address: str | None, remove: bool, as_json: bool
) -> None:
    """List or set the sites, secrets and hosts that a suite's tasks name, and the sites' images.

    A secret's value is read from standard input, which keeps it out of the shell's history.
    """
    if (kind or remove) and not name:
        raise click.UsageError("Give the setting's kind and name.")
    if bool(address) != (kind in (Setting.Kind.SITE, Setting.Kind.IMAGE) and not remove):
        raise click.UsageError(
            "A site takes an address, and an image takes an image's name. A secret comes from standard input."
        )
    prepare_data()
    suite = find_suite(suite_name)
    if kind and name and remove:
        provision.remove(suite.pk, kind, name)
    elif kind and name:
        provision.store(
            suite.pk, kind, name, _read_secret() if kind == Setting.Kind.SECRET else address or ""
        )
    if kind and name:
        details = f"kind: {kind}, name: {name}" + (", remove" if remove else "")
        record_command("Changed a suite's settings", f"suite {suite.name}", details=details)
    rows = [
        {
            "kind": each.kind,
            "name": each.name,
            "set": each.is_set,
            "tasks": each.tasks,
            "address": each.address,
        }
        for each in entries_of(suite)
    ]
    if as_json:
        print_json({"settings": rows})
    else:
        lines = [(row | {"set": "set" if row["set"] else "MISSING"}).values() for row in rows]
        print_table(["Kind", "Name", "State", "Tasks", "Address"], [list(line) for line in lines])


def _read_secret() -> str:
    if sys.stdin.isatty():
        return click.prompt("Value", hide_input=True, err=True)
    try:
        return decode(sys.stdin.buffer.read(2 * provision.MAX_VALUE), errors="strict").rstrip("\r\n")
    except UnicodeError as error:
        raise DeskcheckError("A secret must be UTF-8 text.") from error
