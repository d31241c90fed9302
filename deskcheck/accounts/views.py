"""One's own account, and the admins' page of people."""

from django.contrib import messages
from django.contrib.auth import logout, update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from benchmark.access import Can, Request, Role, requires
from benchmark.views.lists import page_of, search
from deskcheck.accounts.forms import InvitationForm
from deskcheck.accounts.models import ApiToken, Invitation, SignInLink, User
from deskcheck.accounts.signing_in import CAME_BY_LINK

# In the session: a secret for the next page to show, once
FRESH_SECRET = "fresh_secret"


@requires(Can.BROWSE)
def account(request: Request) -> HttpResponse:
    knows_password = request.user.has_usable_password() and not request.session.get(CAME_BY_LINK)
    form = (PasswordChangeForm if knows_password else SetPasswordForm)(request.user, request.POST or None)
    # A password would let them in after the provider has stopped doing so.
    if not request.user.uses_single_sign_on and form.is_valid():
        update_session_auth_hash(request, form.save())
        request.session.pop(CAME_BY_LINK, None)
        messages.success(request, "Your password is set.")
        return redirect("account")
    context = {
        "form": form,
        "tokens": request.user.tokens.all(),
        "fresh": request.session.pop(FRESH_SECRET, None),
    }
    return render(request, "accounts/account.html", context)


@requires(Can.BROWSE)
@require_POST
def sign_out(request: Request) -> HttpResponse:
    user = request.user
    can_return = user.has_usable_password() or user.uses_single_sign_on
    if user.can(Can.ADMINISTER) and not can_return and "anyway" not in request.POST:
        return render(request, "accounts/sign_out.html")
    logout(request)
    return redirect("sign_in")


@requires(Can.BROWSE)
@require_POST
def add_token(request: Request) -> HttpResponse:
    name = request.POST.get("name", "").strip()[:100]
    token = ApiToken.issue(user=request.user, name=name, reviews="reviews" in request.POST)
    request.session[FRESH_SECRET] = {"label": "Your new token", "value": token}
    return redirect("account")


@requires(Can.BROWSE)
@require_POST
def revoke_token(request: Request, token_id: int) -> HttpResponse:
    get_object_or_404(request.user.tokens, pk=token_id).delete()
    messages.success(request, "The token is revoked.")
    return redirect("account")


@requires(Can.ADMINISTER)
def people(request: Request) -> HttpResponse:
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        label = f"Invitation for one {form.cleaned_data['role']}, good for 7 days"
        return _show_link(request, label, reverse("join", args=[Invitation.issue(**form.cleaned_data)]))
    everyone = User.objects.select_related("identity").prefetch_related("groups").order_by("username")
    context = {
        "form": form,
        "page": page_of(request, search(request, everyone, "username")),
        "roles": Role.choices,
        "invitations": Invitation.objects.filter(created_at__gt=timezone.now() - Invitation.LIFETIME),
        "fresh": request.session.pop(FRESH_SECRET, None),
    }
    return render(request, "accounts/people.html", context)


@requires(Can.ADMINISTER)
@require_POST
def change_person(request: Request, user_id: int) -> HttpResponse:
    # Not oneself, so that an admin always remains.
    person = get_object_or_404(User.objects.exclude(pk=request.user.pk), pk=user_id)
    if "link" in request.POST:
        link = SignInLink.path_for(person)
        return _show_link(request, f"One-time sign-in link for {person}, good for a day", link)
    if "active" in request.POST:
        person.is_active = request.POST["active"] == "yes"
    elif request.POST.get("role") in Role.values and not person.uses_single_sign_on:
        person.role = request.POST["role"]
    person.save()
    now = f"now has the role {person.role}" if person.is_active else "is deactivated, and cannot sign in"
    messages.success(request, f"{person} {now}.")
    return redirect("people")


@requires(Can.ADMINISTER)
@require_POST
def revoke_invitation(request: Request, invitation_id: int) -> HttpResponse:
    get_object_or_404(Invitation, pk=invitation_id).delete()
    messages.success(request, "The invitation is withdrawn.")
    return redirect("people")


def _show_link(request: Request, label: str, path: str) -> HttpResponse:
    request.session[FRESH_SECRET] = {"label": label, "value": request.build_absolute_uri(path)}
    return redirect("people")
