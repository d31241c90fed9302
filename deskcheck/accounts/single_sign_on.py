"""Signing in through the company's OpenID Connect provider. Authlib does the protocol, and loads on first use."""

import logging
import re
from datetime import timedelta
from functools import cache
from itertools import count
from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import Group
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from benchmark.models import events
from deskcheck.accounts.models import Identity, User
from deskcheck.accounts.provider import Provider
from deskcheck.changes.recording import record
from vmcontrol import extras
from vmcontrol.errors import DeskcheckError

logger = logging.getLogger(__name__)

# The provider is asked again after this long, so that a change of groups there takes effect.
SESSION_LIFETIME = timedelta(hours=12)
TIMEOUT_SECONDS = 15
MAX_GROUP_NAME = 150
# In the session: the page to open afterwards
DESTINATION = "after_single_sign_on"


@login_not_required
def begin(request: HttpRequest) -> HttpResponse:
    provider, path = _provider(), reverse("single_sign_on_done")
    destination = request.GET.get("next", "")
    is_ours = url_has_allowed_host_and_scheme(destination, allowed_hosts=None) and destination.startswith("/")
    request.session[DESTINATION] = destination if is_ours else reverse("home")
    callback = settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
    try:
        client = _client(provider)
        scope = provider.scope(client.load_server_metadata().get("scopes_supported", ()))
        return client.authorize_redirect(request, callback, scope=scope)
    except DeskcheckError as error:
        return _refuse(request, str(error), 503)
    except (OSError, ValueError, RuntimeError) as error:
        logger.warning("The sign-on provider could not be read: %s", error)
        return _refuse(
            request, f"The provider at {provider.issuer} did not answer as an OpenID provider.", 502
        )


@login_not_required
def finish(request: HttpRequest) -> HttpResponse:
    provider = _provider()
    try:
        user = _account(provider, _claims(request, provider))
    except DeskcheckError as error:
        return _refuse(request, str(error), 403)
    destination = request.session.pop(DESTINATION, reverse("home"))
    login(request, user)
    request.session.set_expiry(SESSION_LIFETIME)
    return redirect(destination)


def _provider() -> Provider:
    if settings.SIGN_ON_PROVIDER is None:
        raise Http404
    return settings.SIGN_ON_PROVIDER


@cache
def _client(provider: Provider) -> Any:
    extras.need("sso")
    from authlib.integrations.django_client import OAuth

    return OAuth().register(
        "company",
        client_id=provider.client_id,
        client_secret=provider.client_secret or None,
        server_metadata_url=f"{provider.issuer}/.well-known/openid-configuration",
        client_kwargs={"code_challenge_method": "S256", "default_timeout": TIMEOUT_SECONDS},
    )


def _claims(request: HttpRequest, provider: Provider) -> dict[str, Any]:
    client = _client(provider)
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError

    try:
        token = client.authorize_access_token(request)
        # Authlib puts an ID token's claims here once it has verified them.
        if "id_token" not in token or not (claims := dict(token.get("userinfo") or {})):
            raise DeskcheckError("The provider sent no ID token.")
        # Some providers keep the groups out of the ID token.
        if provider.groups_claim not in claims and client.load_server_metadata().get("userinfo_endpoint"):
            more = client.userinfo(token=token)
            claims = {**more, **claims} if more.get("sub") == claims["sub"] else claims
    except (AuthlibBaseError, JoseError, OSError, ValueError) as error:
        logger.warning("A single sign-on failed: %s", error)
        # Anyone can write these parameters into a link, so only a short code of them is shown.
        code = re.sub(r"[^a-z_]", "", str(getattr(error, "error", "")))[:40] or "no usable answer"
        raise DeskcheckError(f"The provider did not confirm who you are ({code}).") from error
    return claims


def _account(provider: Provider, claims: dict[str, Any]) -> User:
    """Found by the provider's own id, never by a name, which someone else could take there."""
    groups = provider.groups_in(claims)
    role, who = provider.role_of(groups), {"issuer": provider.issuer, "subject": str(claims["sub"])}
    user = User.objects.filter(identity__in=Identity.objects.filter(**who)).first()
    if role is None:
        if user:
            _shut_out(user)
        raise DeskcheckError("You are in no group that may use this Deskcheck. Ask an admin for access.")
    if user and not user.is_active:
        raise DeskcheckError("An admin has deactivated your account.")
    groups = {name for name in groups if 0 < len(name) <= MAX_GROUP_NAME}
    before = (user.role, set(user.groups.values_list("name", flat=True))) if user else None
    with transaction.atomic():
        if user is None:
            user = User.objects.create_user(_free_name(claims))
            Identity.objects.create(user=user, **who)
        user.role = role
        user.save(update_fields=["role"])
        Group.objects.bulk_create([Group(name=name) for name in groups], ignore_conflicts=True)
        user.groups.set(Group.objects.filter(name__in=groups))
    if before != (role, groups):
        details = f"role: {role}, groups: {', '.join(sorted(groups)) or 'none'}"
        record(user.username, "Got a role and groups from the provider", details=details)
    if before and before != (role, groups):
        events.publish(events.ACCESS)
    return user


def _shut_out(user: User) -> None:
    user.groups.clear()
    user.tokens.all().delete()
    # A new value ends the account's other sessions.
    user.set_unusable_password()
    user.save(update_fields=["password"])
    record(user.username, "Lost access at the provider")


def _free_name(claims: dict[str, Any]) -> str:
    given = claims.get("preferred_username") or claims.get("email") or claims["sub"]
    stem = re.sub(r"[^\w.@+-]", "-", User.normalize_username(str(given)))[:140]
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if not User.objects.filter(username__iexact=name).exists())


def _refuse(request: HttpRequest, reason: str, status: int) -> HttpResponse:
    return render(request, "accounts/refused.html", {"reason": reason}, status=status)
