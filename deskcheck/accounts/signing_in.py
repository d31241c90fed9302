"""The ways in: a password, a one-time link, an invitation."""

from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from deskcheck.accounts.forms import JoinForm, SignInForm
from deskcheck.accounts.models import Invitation, SignInLink

# In the session: it began with a link, so the old password is not asked for when setting a new one.
CAME_BY_LINK = "came_by_link"


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(single_sign_on=settings.SIGN_ON_PROVIDER is not None, **kwargs)

    def form_invalid(self, form: SignInForm) -> HttpResponse:  # type: ignore[override]
        response = super().form_invalid(form)
        if form.has_error("__all__", "throttled"):
            response.status_code = 429
        return response


@login_not_required
def sign_in_link(request: HttpRequest, secret: str) -> HttpResponse:
    """Only a POST uses the link up, since chat programs fetch a link to preview it."""
    link = SignInLink.find(secret)
    if link and link.user.is_active:
        if request.method != "POST":
            return render(request, "accounts/sign_in_link.html", {"link": link})
        if link.use():
            login(request, link.user)
            request.session[CAME_BY_LINK] = True
    if not request.user.is_authenticated:
        return render(request, "accounts/dead_link.html", status=410)
    return redirect("home")


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = Invitation.find(secret)
    if invitation is None:
        return render(request, "accounts/dead_link.html", status=410)
    form = JoinForm(request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/join.html", {"form": form, "invitation": invitation})
    user = form.save(commit=False)
    user.role = invitation.role
    with transaction.atomic():
        if not invitation.use():
            return render(request, "accounts/dead_link.html", status=410)
        user.save()
    login(request, user)
    return redirect("home")
