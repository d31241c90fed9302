"""Logs each request that changed the database, so that no view can forget to."""

import re
from collections.abc import Callable
from typing import Any

from django.apps import apps
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from deskcheck.changes.actions import ACTIONS, BUTTONS, SAVE_DRAFTS, UNLOGGED
from deskcheck.changes.recording import record
from deskcheck.middleware import View

_WRITE = re.compile(r'(INSERT (OR IGNORE )?INTO|UPDATE|DELETE FROM) "(?!django_session)')
# Route arguments whose rows have a name of their own
_NAMED = {
    "user_id": ("accounts.User", "username"),
    "group_id": ("auth.Group", "name"),
    "task_id": ("benchmark.Task", "key"),
    "run_id": ("benchmark.Run", "name"),
    "campaign_id": ("workbench.Campaign", "name"),
}
# Form fields that list such rows
_LISTS = {"members": "user_id", "groups": "group_id"}
_PAGES = {"task_id": "task", "run_id": "run", "episode_id": "episode", "campaign_id": "workbench:campaign"}


class _Writes:
    seen = False

    def __call__(self, execute: Callable[..., Any], sql: str, values: Any, many: bool, context: Any) -> Any:
        result = execute(sql, values, many, context)
        changed_rows = sql.startswith("INSERT") or context["cursor"].rowcount
        self.seen |= bool(_WRITE.match(sql) and changed_rows)
        return result


def log_changes(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        if request.method in ("GET", "HEAD", "OPTIONS"):
            return get_response(request)
        with connection.execute_wrapper(writes := _Writes()):
            response = get_response(request)
        route = request.resolver_match
        if writes.seen and response.status_code < 400 and route and _is_logged(request, route.view_name):
            own = getattr(route.func, "change", _in_words(route.url_name or route.route))
            action, *fields = ACTIONS.get(route.view_name, [own])
            action = _by_button(request, route.view_name) or action
            subject, link = _subject(route.kwargs)
            # With no argument in the route, the page that it leads to is what was made.
            link = link or ("" if route.kwargs else response.get("Location", ""))
            record(request.user.get_username(), action, subject, link=link, details=_details(request, fields))
        return response

    return middleware


def _is_logged(request: HttpRequest, view_name: str) -> bool:
    is_draft = view_name in SAVE_DRAFTS and request.POST.get("action") == "draft"
    return view_name not in UNLOGGED and not is_draft


def _by_button(request: HttpRequest, view_name: str) -> str:
    sent = {*request.POST, *(f"{name}={value}" for name, value in request.POST.items())}
    return next((words for button, words in BUTTONS.get(view_name, {}).items() if button in sent), "")


def _subject(arguments: dict[str, Any]) -> tuple[str, str]:
    for argument, value in arguments.items():
        if argument == "secret":
            continue
        kind = "number" if argument == "pk" else argument.removesuffix("_id").removesuffix("_name")
        link = reverse(_PAGES[argument], args=[value]) if argument in _PAGES else ""
        if argument in _NAMED:
            model, field = _NAMED[argument]
            row = apps.get_model(model).objects.filter(pk=value)
            value = row.values_list(field, flat=True).first() or value
        return f"{kind} {value}", link
    return "", ""


def _details(request: HttpRequest, fields: list[str]) -> str:
    given = {name: _value(request, name) for name in fields if name in request.POST}
    buttons = ("link", "remove", "open")
    return ", ".join(
        name if name in buttons else f"{name}: {value}"
        for name, value in given.items()
        if value or name in buttons
    )


def _value(request: HttpRequest, name: str) -> str:
    if name not in _LISTS:
        return str(request.POST[name])
    model, field = _NAMED[_LISTS[name]]
    ids = [each for each in request.POST.getlist(name) if each.isdecimal()]
    return " ".join(apps.get_model(model).objects.filter(pk__in=ids).values_list(field, flat=True))


def _in_words(name: str) -> str:
    return name.replace("_", " ").capitalize()
