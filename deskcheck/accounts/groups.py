"""The admins' page of groups, and of the suites that are private to them."""

from django.contrib import messages
from django.contrib.auth.models import Group
from django.db import transaction
from django.db.models import Count, Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import get_text_list
from django.views.decorators.http import require_POST

from benchmark.access import Can, Request, requires
from benchmark.models import Suite, events
from benchmark.views.lists import page_of, search, text
from deskcheck.accounts.forms import GroupForm, MembersForm, PrivacyForm
from deskcheck.accounts.models import PrivateSuite


@requires(Can.ADMINISTER)
def group_list(request: Request) -> HttpResponse:
    form = GroupForm(request.POST or None)
    if form.is_valid():
        return redirect("group", form.save().pk)
    in_use = Exists(PrivateSuite.objects.filter(groups=OuterRef("pk")))
    groups = Group.objects.annotate(size=Count("user"), in_use=in_use).order_by("-in_use", "name")
    context = {
        "form": form,
        "page": page_of(request, search(request, groups, "name").prefetch_related("private_suites")),
        "has_groups": Group.objects.exists(),
        "private": PrivateSuite.objects.prefetch_related("groups"),
    }
    return render(request, "accounts/groups.html", context)


@requires(Can.ADMINISTER)
def group_page(request: Request, group_id: int) -> HttpResponse:
    group = get_object_or_404(Group, pk=group_id)
    form = MembersForm(group, request.POST if request.method == "POST" else None)
    if form.is_valid():
        form.save()
        events.publish(events.ACCESS)
        messages.success(request, f"The members of {group} are saved.")
        return redirect("groups")
    provided = group.user_set.filter(identity__isnull=False).order_by("username")
    return render(request, "accounts/group.html", {"group": group, "form": form, "provided": provided})


@requires(Can.ADMINISTER)
@require_POST
def delete_group(request: Request, group_id: int) -> HttpResponse:
    group = get_object_or_404(Group, pk=group_id)
    group.delete()
    events.publish(events.ACCESS)
    messages.success(request, f"The group {group} is deleted. Its suites stay private.")
    return redirect("groups")


@requires(Can.ADMINISTER)
def suite_privacy(request: Request) -> HttpResponse:
    name = text(request, "suite")
    initial = {"suite": name, "groups": Group.objects.filter(private_suites__name=name.lower())}
    form = PrivacyForm(request.POST or None, initial=initial)
    if not form.is_valid():
        context = {
            "form": form,
            "suites": Suite.objects.values_list("name", flat=True),
            "is_private": PrivateSuite.objects.filter(name=name.lower()).exists(),
        }
        return render(request, "accounts/privacy.html", context)
    name, groups = form.cleaned_data["suite"], form.cleaned_data["groups"]
    if "open" in request.POST:
        PrivateSuite.objects.filter(name=name.lower()).delete()
        messages.success(request, f"Everyone with an account can now see {name}.")
    else:
        with transaction.atomic():
            PrivateSuite.objects.get_or_create(name=name.lower())[0].groups.set(groups)
        if Suite.objects.filter(name__iexact=name).exists():
            who = get_text_list(["admins", *map(str, groups)], "and")
            messages.success(request, f"Only {who} can now see {name}.")
        else:
            messages.warning(
                request, f"No suite is named {name} yet. One that gets this name will be private."
            )
    events.publish(events.ACCESS)
    return redirect("groups")
