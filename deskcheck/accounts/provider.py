"""The OpenID Connect provider that the environment names, and what its groups mean here."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from benchmark.access import Role
from vmcontrol.errors import DeskcheckError
from vmcontrol.plumbing.environment import Environment

EVERYONE = "*"
LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Provider:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    # Pairs of a role and a group that gives it
    roles: tuple[tuple[str, str], ...]
    groups_claim: str = "groups"
    scopes: tuple[str, ...] = ()

    def scope(self, supported: Collection[str]) -> str:
        """Some providers need the scope `groups`, and others refuse it."""
        usual = ["profile", "email", *(["groups"] if "groups" in supported else [])]
        return " ".join(dict.fromkeys(["openid", *(self.scopes or usual)]))

    def groups_in(self, claims: dict[str, Any]) -> set[str]:
        given = claims.get(self.groups_claim) or []
        return {str(name) for name in (given if isinstance(given, list | dict) else [given])}

    def role_of(self, groups: Collection[str]) -> str | None:
        """The first of admin, researcher, annotator and viewer that the groups give."""
        given = {role for role, group in self.roles if group == EVERYONE or group in groups}
        return next((role for role in Role.values if role in given), None)


def provider_from(given: Environment) -> Provider | None:
    if not given.oidc_issuer:
        return None
    address = urlsplit(given.oidc_issuer)
    if address.scheme != "https" and not (address.scheme == "http" and address.hostname in LOOPBACK):
        raise DeskcheckError("DESKCHECK_OIDC_ISSUER must look like https://login.example.org")
    if not given.oidc_client_id:
        raise DeskcheckError("Single sign-on also needs DESKCHECK_OIDC_CLIENT_ID.")
    terms = (term.partition("=") for term in given.oidc_roles.split(",") if term.strip())
    roles = tuple((role.strip().lower(), group.strip()) for role, _, group in terms)
    if not roles or any(role not in Role.values or not group for role, group in roles):
        raise DeskcheckError(
            "DESKCHECK_OIDC_ROLES must look like admin=platform,researcher=ml,viewer=*. "
            f"The roles are {', '.join(Role.values)}."
        )
    issuer = given.oidc_issuer.removesuffix("/.well-known/openid-configuration").rstrip("/")
    return Provider(
        issuer,
        given.oidc_client_id,
        given.oidc_client_secret,
        roles,
        given.oidc_groups_claim,
        given.oidc_scopes,
    )
