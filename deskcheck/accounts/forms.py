from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm
from django.contrib.auth.models import Group

from benchmark.access import Role
from deskcheck.accounts import throttle
from deskcheck.accounts.models import Invitation, User
from review.authoring.documents import SUITE as DRAFTS


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": "That name and password do not match."
    }

    def clean(self) -> dict[str, Any]:
        assert self.request
        username = self.cleaned_data.get("username", "")
        if not throttle.may_try(username, self.request.META.get("REMOTE_ADDR", "")):
            raise forms.ValidationError(
                "Too many failed attempts. Try again in five minutes.", code="throttled"
            )
        if user := User.objects.filter(username__iexact=username).first():
            self.cleaned_data["username"] = user.username
        cleaned = super().clean()
        if self.get_user():
            throttle.forgive(username)
        return cleaned


class JoinForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": "Others see it beside your work. Use letters, digits or the signs @.+-_"}


class InvitationForm(forms.ModelForm):
    role = forms.ChoiceField(choices=Role.choices, initial=Role.ANNOTATOR)

    class Meta:
        model = Invitation
        fields = ["role", "note"]
        help_texts = {"note": "Optional. It reminds you whom the invitation is for."}


class GroupForm(forms.ModelForm):
    class Meta:
        model = Group
        fields = ["name"]


class MembersForm(forms.Form):
    members = forms.ModelMultipleChoiceField(
        User.objects.filter(identity__isnull=True, is_active=True).order_by("username"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Members can see the group's private suites. Their roles do not change.",
    )

    def __init__(self, group: Group, data: Any) -> None:
        super().__init__(data, initial={"members": group.user_set.all()})
        self.group = group

    def save(self) -> None:
        """Those whom the provider put in the group stay."""
        provided = self.group.user_set.filter(identity__isnull=False)
        self.group.user_set.set([*provided, *self.cleaned_data["members"]])


class PrivacyForm(forms.Form):
    suite = forms.SlugField(max_length=100, widget=forms.TextInput({"list": "suites"}))
    groups = forms.ModelMultipleChoiceField(
        Group.objects.order_by("name"),
        label="Groups that can see it",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Admins can always see it. While it is private, public links to its leaderboard do not work.",
    )

    def clean_suite(self) -> str:
        if self.cleaned_data["suite"].lower() == DRAFTS:
            raise forms.ValidationError("This suite holds everyone's drafts, so it cannot be private.")
        return self.cleaned_data["suite"]
