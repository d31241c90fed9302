"""Against a real provider, npm's oidc-provider."""

from dataclasses import replace

import httpx
import pytest
from django.test import Client

from deskcheck.accounts.models import ApiToken, User
from deskcheck.accounts.provider import provider_from
from tests import services
from vmcontrol.errors import DeskcheckError
from vmcontrol.plumbing.environment import environment

CALLBACK = "http://testserver/sso/callback/"
VARIABLES = {
    "CLIENT_ID": "deskcheck",
    "CLIENT_SECRET": services.PASSWORD,
    "ROLES": "viewer=staff, Researcher=ml team, admin=platform",
}


@pytest.fixture(scope="module")
def issuer():
    with services.openid_provider(CALLBACK) as address:
        yield address


@pytest.fixture
def configured(db, issuer, settings, monkeypatch):
    for name, value in (VARIABLES | {"ISSUER": issuer}).items():
        monkeypatch.setenv(f"DESKCHECK_OIDC_{name}", value)
    settings.SIGN_ON_PROVIDER = provider_from(environment())


def way_back(client, login, destination="/runs/"):
    """The address to which the provider sends the browser."""
    with httpx.Client(trust_env=False) as browser:
        asked = browser.get(client.get("/sso/", {"next": destination})["Location"]).next_request.url
        return browser.send(browser.get(asked, params={"login": login}).next_request).headers["Location"]


def sign_on(login, **options):
    client = Client()
    return client, client.get(way_back(client, login, **options))


def test_the_providers_groups_give_the_role_and_the_groups_at_each_sign_in(configured):
    client, answer = sign_on("ada+staff+ml team")
    ada = User.objects.get(username="ada")
    assert (answer["Location"], ada.role, ada.groups.count()) == ("/runs/", "researcher", 2)
    assert client.get("/import/").status_code == 200
    sign_on("ada+staff")
    assert (User.objects.get(pk=ada.pk).role, ada.groups.get().name) == ("viewer", "staff")
    assert client.get("/import/").status_code == 403
    ApiToken.issue(user=ada)
    assert "in no group" in sign_on("ada")[1].text
    assert (client.get("/").status_code, ada.tokens.count()) == (302, 0)


def test_a_name_at_the_provider_does_not_open_the_local_account_of_that_name(configured, users):
    client, answer = sign_on("Admin+staff", destination="https://example.org/")
    assert (answer["Location"], client.get("/people/").status_code) == ("/", 403)
    client.post("/account/", dict.fromkeys(("new_password1", "new_password2"), "hunter2-hunter2"))
    assert not User.objects.get(username="Admin-2").has_usable_password()


def test_an_answer_works_once_and_only_in_the_browser_that_asked(configured):
    client = Client()
    address = way_back(client, "ada+staff")
    assert [each.get(address).status_code for each in (Client(), client, client)] == [403, 302, 403]


def test_those_with_no_role_or_a_deactivated_account_stay_out(configured):
    assert sign_on("bob+sales")[1].status_code == 403 and not User.objects.filter(username="bob")
    sign_on("ada+staff")
    User.objects.filter(username="ada").update(is_active=False)
    assert "deactivated" in sign_on("ada+staff")[1].text


def test_a_wrong_secret_or_issuer_is_named(configured, settings, issuer):
    settings.SIGN_ON_PROVIDER = replace(settings.SIGN_ON_PROVIDER, client_secret="wrong")
    assert "invalid_client" in sign_on("ada+staff")[1].text
    settings.SIGN_ON_PROVIDER = replace(settings.SIGN_ON_PROVIDER, issuer=f"{issuer}/nothing")
    assert "did not answer as an OpenID provider" in Client().get("/sso/").text


@pytest.mark.parametrize(
    ("name", "value"), [("ROLES", "boss=x"), ("ROLES", ""), ("ISSUER", "http://example.org")]
)
def test_a_wrong_setting_is_named(configured, monkeypatch, name, value):
    monkeypatch.setenv(f"DESKCHECK_OIDC_{name}", value)
    with pytest.raises(DeskcheckError, match=f"DESKCHECK_OIDC_{name} must look like"):
        provider_from(environment())


def test_it_is_off_by_default(db):
    assert Client().get("/sso/").status_code == 404 and "/sso/" not in Client().get("/sign-in/").text
