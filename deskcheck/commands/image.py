from functools import partial

import click
from django.conf import settings

from benchmark.core.commands import json_option, print_json
from vmcontrol.containers import engine, images
from vmcontrol.kits import KITS

# Those that need only Debian's packages
DEFAULT_KITS = [name for name, kit in KITS.items() if not (kit.has_folder or kit.by_prepare)]


@click.group("image")
def command() -> None:
    """The desktop image of the docker backend."""


@command.command()
@click.option(
    "--kit",
    "asked",
    multiple=True,
    type=click.Choice(list(KITS), case_sensitive=False),
    help=f"A kit to add to those that the image has. [default: {', '.join(DEFAULT_KITS)}]",
)
@click.option("--base", default=images.DEFAULT_BASE, show_default=True, help="A Debian 12 image to build on.")
@json_option
def build(asked: tuple[str, ...], base: str, as_json: bool) -> None:
    """Build it, under the name in DESKCHECK_DOCKER_IMAGE."""
    name = settings.DOCKER_IMAGE
    with engine.connected() as client:
        earlier = images.find(client, name)
        kits = sorted({"base", *(asked or DEFAULT_KITS), *(images.kits_of(earlier) if earlier else ())})
        recipe = images.dockerfile(images.fetch(client, base).id, kits)
        image = images.build(client, recipe, name, partial(click.echo, err=True))
    click.echo(f"Built {name}, with the kits {', '.join(kits)}.", err=as_json)
    if as_json:
        print_json({"image": name, "id": image.id, "kits": kits})
