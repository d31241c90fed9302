from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from deskcheck.accounts.models import ApiToken, Invitation, SignInAttempt, SignInLink, User

PASSWORD = "a long enough phrase"
NEWCOMER = {"username": "Zoë", "password1": PASSWORD, "password2": PASSWORD}


@pytest.fixture(autouse=True)
def quick_hashing(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


def signed_in(client):
    return client.get(reverse("home")).status_code == 200


def test_an_invitation_makes_one_account_with_its_role(users, client_for):
    page = client_for(users.admin).post(reverse("people"), {"role": "annotator"}, follow=True)
    link, newcomer = page.context["fresh"]["value"], Client()
    assert newcomer.post(link, NEWCOMER | {"password2": "typo"}).status_code == 200
    newcomer.post(link, NEWCOMER | {"role": "admin"})
    assert signed_in(newcomer)
    assert User.objects.get(username="Zoë").role == "annotator"
    assert Client().post(link, NEWCOMER | {"username": "second"}).status_code == 410


def test_an_old_invitation_is_refused(db):
    link = reverse("join", args=[Invitation.issue(role="viewer")])
    Invitation.objects.update(created_at=timezone.now() - timedelta(days=8))
    assert Client().get(link).status_code == 410


def test_a_sign_in_link_works_once_and_lets_a_password_be_set(users):
    link, first, second = (
        reverse("sign_in_link", args=[SignInLink.issue(user=users.admin)]),
        Client(),
        Client(),
    )
    preview = Client()
    assert f"Sign in as {users.admin.username}" in preview.get(link).text
    assert Client(enforce_csrf_checks=True).post(link).status_code == 403
    assert not signed_in(preview)
    first.post(link)
    assert second.post(link).status_code == 410
    assert (signed_in(first), signed_in(second)) == (True, False)
    first.post(reverse("account"), {"new_password1": PASSWORD, "new_password2": PASSWORD})
    second.post(reverse("sign_in"), {"username": "ADMIN", "password": PASSWORD})
    assert signed_in(second)


def test_guessing_is_throttled_for_a_while(db):
    User.objects.create_user("ada", password=PASSWORD)

    def attempt(password):
        return Client().post(reverse("sign_in"), {"username": "ada", "password": password}).status_code

    assert [attempt("guess") for _ in range(5)] + [attempt(PASSWORD)] == [200] * 5 + [429]
    SignInAttempt.objects.update(at=timezone.now() - timedelta(minutes=6))
    assert attempt(PASSWORD) == 302


def test_deactivating_someone_ends_their_session_and_an_admin_cannot_demote_themselves(users, client_for):
    admin, annotator = client_for(users.admin), client_for(users.annotator)
    admin.post(reverse("change_person", args=[users.annotator.pk]), {"active": "no"})
    assert not signed_in(annotator)
    assert admin.post(reverse("change_person", args=[users.admin.pk]), {"role": "viewer"}).status_code == 404


def test_a_token_is_shown_once_and_only_its_owner_revokes_it(users, client_for):
    owner = client_for(users.researcher)
    secret = owner.post(reverse("add_token"), {"name": "ci"}, follow=True).context["fresh"]["value"]
    assert secret not in owner.get(reverse("account")).text
    revoke = reverse("revoke_token", args=[ApiToken.find(secret).pk])
    assert client_for(users.other).post(revoke).status_code == 404
    owner.post(revoke)
    assert ApiToken.find(secret) is None


def test_an_admin_with_no_password_is_warned_before_signing_out(users, client_for):
    users.admin.set_unusable_password()
    users.admin.save()
    admin = client_for(users.admin)
    assert "You have no password yet" in admin.post("/sign-out/").text
    assert admin.get("/").status_code == 200
    admin.post("/sign-out/", {"anyway": ""})
    assert admin.get("/").status_code == 302
    users.admin.set_password("hunter2-hunter2")
    users.admin.save()
    assert client_for(users.admin).post("/sign-out/").status_code == 302
