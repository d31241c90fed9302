import click

from benchmark.core.commands import json_option, print_json
from deskcheck.accounts.models import SignInLink, find_user, first_admin
from deskcheck.changes.recording import record_command
from deskcheck.data import prepare_data
from deskcheck.server.address import site_address
from vmcontrol.errors import DeskcheckError


@click.command("link")
@click.argument("username", metavar="[USER]", required=False)
@json_option
def command(username: str | None, as_json: bool) -> None:
    """Print a new one-time sign-in link, by default for the first admin. The server can keep running."""
    prepare_data()
    if not (user := find_user(username) if username else first_admin()):
        raise DeskcheckError("No admin is active. Name a user.")
    link = site_address() + SignInLink.path_for(user)
    record_command("Made a sign-in link", f"user {user}")
    if as_json:
        print_json({"user": user.username, "link": link})
    else:
        click.echo(link)
