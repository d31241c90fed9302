"""Matching what a task names with what its suite has been given."""

import re
import shlex
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from benchmark.resources.connections import vault
from benchmark.resources.connections.models import Setting
from benchmark.taskfile.spec import TaskSpec
from vmcontrol.containers.images import IMAGE_NAME
from vmcontrol.containers.site_copy import SiteImage
from vmcontrol.errors import DeskcheckError

Kind = Setting.Kind
NAME = re.compile(r"[A-Z][A-Z0-9_]{0,99}")
HOST = re.compile(r"[a-z0-9]([a-z0-9._-]{0,251}[a-z0-9])?(:[1-9][0-9]{0,4})?")
PORTS = {"http": 80, "https": 443}
# Shorter ones would be struck out of ordinary words.
MIN_SECRET = 4
MAX_VALUE = 64 * 1024


@dataclass
class Provision:
    sites: dict[str, str] = field(default_factory=dict)
    secrets: dict[str, str] = field(default_factory=dict, repr=False)
    hosts: list[str] = field(default_factory=list)
    # The sites that are served by copies of an image, by `host:port`
    copies: dict[str, SiteImage] = field(default_factory=dict)
    # What the task names and the suite lacks: a kind and a name
    missing: list[tuple[str, str]] = field(default_factory=list)


def wanted_by(spec: TaskSpec) -> list[tuple[str, str]]:
    named = {Kind.SITE: spec.sites, Kind.SECRET: spec.secrets, Kind.HOST: spec.hosts}
    return [(kind.value, canonical(kind, name)) for kind, names in named.items() for name in names]


def provision_for(suite_id: int, spec: TaskSpec) -> Provision:
    provision = Provision()
    if not (wanted := wanted_by(spec)):
        return provision
    given = {(each.kind, each.name): each for each in Setting.objects.filter(suite_id=suite_id)}
    for kind, name in wanted:
        value = given[kind, name].value if (kind, name) in given else None
        if kind == Kind.SITE and (image := given.get((Kind.IMAGE, name))):
            value = value or default_address(name)
            provision.copies[host_of(value)] = site_image(image.stored)
        if value is None:
            provision.missing.append((kind, name))
        elif kind == Kind.SECRET:
            provision.secrets[name] = value
        elif kind == Kind.SITE:
            provision.sites[name] = value
            provision.hosts.append(host_of(value))
        else:
            provision.hosts.append(name)
    return provision


def store(suite_id: int, kind: str, name: str, value: str = "") -> Setting:
    """Raises DeskcheckError if the name or the value does not fit its kind."""
    name = canonical(kind, name)
    if len(value) > MAX_VALUE:
        raise DeskcheckError(f"The value of {name} is longer than {MAX_VALUE // 1024} KiB.")
    if kind == Kind.HOST:
        if not HOST.fullmatch(name):
            raise DeskcheckError(f"'{name}' is not a host. Give one such as example.org or example.org:8443.")
        stored = ""
    elif not NAME.fullmatch(name):
        raise DeskcheckError(f"'{name}' is not a name. Use letters, digits and underscores, as in SHOPPING.")
    elif kind == Kind.SITE:
        stored = value.strip().rstrip("/")
        host_of(stored)
        _require_plain_http(suite_id, name, stored, has_image=False)
    elif kind == Kind.IMAGE:
        site_image(stored := value.strip())
        _require_plain_http(suite_id, name, "", has_image=True)
    elif len(value.strip()) < MIN_SECRET:
        raise DeskcheckError(f"The secret {name} needs at least {MIN_SECRET} characters.")
    else:
        stored = vault.encrypt(value)
    return Setting.objects.update_or_create(
        suite_id=suite_id, kind=kind, name=name, defaults={"stored": stored}
    )[0]


def default_address(site: str) -> str:
    """Of a site that has an image and no address."""
    return f"http://{site.lower().replace('_', '-').strip('-')}.test"


def site_image(value: str) -> SiteImage:
    """From `IMAGE [PORT] [COMMAND...]`."""
    with suppress(ValueError):
        name, *words = shlex.split(value)
        port = int(words.pop(0)) if words and words[0].isdecimal() else 0
        if IMAGE_NAME.fullmatch(name) and ".." not in name and "://" not in name and port < 2**16:
            return SiteImage(name, port, tuple(words))
    raise DeskcheckError(
        "A site's image looks like shop:1.0, or with the port that it serves, shop:1.0 8080."
    )


def _require_plain_http(suite_id: int, name: str, address: str, *, has_image: bool) -> None:
    known = dict(Setting.objects.filter(suite_id=suite_id, name=name).values_list("kind", "stored"))
    if (has_image or Kind.IMAGE in known) and (address or known.get(Kind.SITE, "")).lower().startswith(
        "https"
    ):
        raise DeskcheckError(
            f"A copy of an image is reached over plain HTTP, so the address of {name} must start with http://."
        )


def remove(suite_id: int, kind: str, name: str) -> None:
    if not Setting.objects.filter(suite_id=suite_id, kind=kind, name=canonical(kind, name)).delete()[0]:
        raise DeskcheckError(f"The suite has no {kind} {name}.")


def canonical(kind: str, name: str) -> str:
    return name.strip().lower() if kind == Kind.HOST else name.strip().upper()


def host_of(address: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(address)
        if parts.scheme in PORTS and parts.hostname and "@" not in parts.netloc:
            host = f"{parts.hostname}:{parts.port or PORTS[parts.scheme]}"
            if HOST.fullmatch(host):
                return host
    raise DeskcheckError("A site's address looks like https://shop.example.org:7770, with no password in it.")
