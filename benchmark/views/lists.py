"""Search, filters and paging, which every list has."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from django.core.paginator import Page, Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest

PAGE_SIZE = 50
# Enough for a pasted instruction, and well within the depth that SQLite allows an expression.
MAX_WORDS = 200

Rows = TypeVar("Rows", bound=QuerySet[Any, Any])


@dataclass(frozen=True)
class Filter:
    """A drop-down of `partials/filters.html`."""

    name: str
    label: str
    options: list[tuple[str, str]]
    chosen: str


def choice(request: HttpRequest, name: str, label: str, options: Iterable[Any]) -> Filter:
    """An option is a value, or a value and its label."""
    pairs = [option if isinstance(option, tuple) else (option, option) for option in options]
    return Filter(
        name, label, [(str(value), str(text)) for value, text in pairs if value], text(request, name)
    )


def text(request: HttpRequest, name: str) -> str:
    return request.GET.get(name, "").replace("\0", "").strip()


def number(request: HttpRequest, name: str, default: int = 0) -> int:
    value = text(request, name)
    return int(value) if value.isdecimal() and len(value) < 19 else default


def search(request: HttpRequest, rows: Rows, *fields: str) -> Rows:
    """The rows that have every word of `?q=` in one of the fields."""
    return with_words(text(request, "q"), rows, *fields)


def with_words(words: str, rows: Rows, *fields: str) -> Rows:
    for word in words.split()[:MAX_WORDS]:
        rows = rows.filter(Q(*((f"{field}__icontains", word[:200]) for field in fields), _connector=Q.OR))
    return rows


def page_of(request: HttpRequest, rows: Any) -> "Page[Any]":
    return Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
