"""The environment variables that set Deskcheck up."""

import os
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from vmcontrol.errors import DeskcheckError


def _count(text: str) -> int:
    if not (text := text.strip()).isdecimal() or int(text) < 1:
        raise ValueError(f"must be a whole number above 0, not '{text}'")
    return int(text)


def _level(text: str) -> str:
    if (level := text.strip().lower()) not in ("info", "warning", "error"):
        raise ValueError(f"must be one of info, warning, error, not '{level}'")
    return level


Text = Annotated[str, AfterValidator(str.strip)]
Count = Annotated[int, BeforeValidator(_count)]
Words = Annotated[tuple[str, ...], BeforeValidator(lambda text: text.replace(",", " ").split())]


class Environment(BaseModel):
    """A field's variable is `DESKCHECK_` and its name in capitals, unless it has an alias."""

    model_config = ConfigDict(
        alias_generator=lambda name: f"DESKCHECK_{name.upper()}", frozen=True, hide_input_in_errors=True
    )

    home: str = ""
    secret_key: Text = Field("", repr=False)
    debug: Annotated[bool, BeforeValidator(lambda text: text == "1")] = False
    hosts: Words = ()
    public_url: Text = ""
    log: Text = ""
    log_level: Annotated[Literal["info", "warning", "error"], BeforeValidator(_level)] = "warning"

    oidc_issuer: Text = ""
    oidc_client_id: Text = ""
    oidc_client_secret: Text = Field("", repr=False)
    oidc_roles: Text = ""
    oidc_groups_claim: Text = "groups"
    oidc_scopes: Words = ()

    database_url: Text = Field("", alias="DATABASE_URL", repr=False)
    redis_url: Text = Field("", alias="REDIS_URL", repr=False)
    s3_url: Text = Field("", repr=False)
    host_name: Text = ""
    host_seconds: Count = 120

    max_sandboxes: Count = 6
    idle_seconds: Count = 15 * 60
    sandbox_memory_mib: Count | None = None
    sandbox_processes: Count | None = None
    sandbox_disk_mib: Count | None = None
    sandbox_cpus: Count | None = None
    chromium: str = ""
    kits: str = ""
    install_hosts: Words = ()

    docker_host: str = Field("unix:///var/run/docker.sock", alias="DOCKER_HOST")
    docker_image: Text = "deskcheck-desktop"
    docker_build_network: Text = ""
    spare_sites: Annotated[int, BeforeValidator(lambda text: 0 if text.strip() == "0" else _count(text))] = 1

    android: Words = ()
    android_snapshot: str = "deskcheck"
    androidworld: Words = ()

    vm: str = ""
    # The backend checks these two, so that a mistake in them stops nothing else.
    vm_copies: Text = "1"
    vm_vnc_port: str = "5900"
    vm_vnc_password: str = Field("", repr=False)
    vm_qemu: str = ""
    vm_snapshot: str = "init_state"

    clip_weights: str = ""
    grader_model: Text = ""
    grader_endpoint: Text = ""


VARIABLES = [str(field.alias) for field in Environment.model_fields.values()]


def environment() -> Environment:
    """As it is now. A blank variable counts as unset."""
    given = {name: value for name in VARIABLES if (value := os.environ.get(name, "")).strip()}
    try:
        return Environment.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        raise DeskcheckError(f"{problem['loc'][0]} {problem['msg'].removeprefix('Value error, ')}.") from None
