"""Rows of a private suite do not exist for people outside its groups.

While work is done for a person, the managers of every table leave those rows out, so no view has to remember to.
A table belongs to a suite through its cascading foreign keys, and needs no registering. `_base_manager` sees all,
and so does a join: count related rows with `count_of_visible`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from django.apps import apps
from django.db import models
from django.db.models import Count, Exists, OuterRef, Q
from django.db.models.functions import Lower

if TYPE_CHECKING:
    from deskcheck.accounts.models import User

Table = type[models.Model]


@dataclass
class Hidden:
    """What one person may not see."""

    # Of suites, in lower case. Such a suite may be in the trash, or not imported yet.
    names: frozenset[str]
    user: "User | None" = None
    _conditions: dict[Table, Q] = field(default_factory=dict)

    @cached_property
    def suites(self) -> list[int]:
        named = apps.get_model("benchmark.Suite")._base_manager.alias(lower=Lower("name"))
        return list(named.filter(lower__in=self.names).values_list("pk", flat=True))

    @cached_property
    def runs(self) -> "models.QuerySet[Any]":
        return apps.get_model("benchmark.Run")._base_manager.filter(suite__in=self.suites).values("pk")

    def named_in(self, column: str) -> Q:
        """For a column that holds the query string of a list of episodes."""
        values = {"suite": sorted(self.names), "run": [str(run["pk"]) for run in self.runs]}
        terms = "|".join(f"{name}=({'|'.join(each)})" for name, each in values.items() if each)
        return Q(**{f"{column}__iregex": f"(^|&)({terms})(&|$)"})

    def rows_of(self, table: Table) -> Q:
        """It has no join, which would stop a conditional update from being atomic."""
        if table not in self._conditions:
            condition = Q(*(rule(self) for rule in _RULES.get(table, ())), _connector=Q.OR)
            for key in _owning_keys(table):
                condition |= self._through(key)
            self._conditions[table] = condition
        return self._conditions[table]

    def _through(self, key: Any) -> Q:
        owner = key.related_model
        if owner._meta.label == "benchmark.Suite":
            return Q(**{f"{key.attname}__in": self.suites})
        return Q(Exists(owner._base_manager.filter(self.rows_of(owner), pk=OuterRef(key.attname))))


Rule = Callable[[Hidden], Q]
_RULES: dict[Table, list[Rule]] = {}
_viewer: ContextVar[Callable[[], Hidden] | None] = ContextVar("viewer", default=None)


def hides(table: Table) -> Callable[[Rule], Rule]:
    """For a table whose foreign keys do not tell its suite. Put the rule beside the model. It must never be NULL."""

    def register(rule: Rule) -> Rule:
        _RULES.setdefault(table, []).append(rule)
        return rule

    return register


@contextmanager
def hiding(what: Callable[[], Hidden]) -> Iterator[None]:
    """`what` is asked at each query, since an API call learns whose it is only inside the view."""
    before = _viewer.set(what)
    try:
        yield
    finally:
        _viewer.reset(before)


@contextmanager
def seen_by(user: "User") -> Iterator[None]:
    """For work outside a request that is done in someone's name."""
    hidden = Hidden(user.hidden_suites, user)
    with hiding(lambda: hidden):
        yield


def count_of_visible(relation: str, table: Table) -> Count:
    viewer = _viewer.get()
    is_narrowed = viewer is not None and viewer().names
    return Count(
        relation, filter=Q(**{f"{relation}__in": table._default_manager.all()}) if is_narrowed else None
    )


def is_hidden(suite_name: str) -> bool:
    viewer = _viewer.get()
    return viewer is not None and suite_name.lower() in viewer().names


@cache
def _may_be_private(table: Table) -> bool:
    return table in _RULES or bool(_owning_keys(table))


@cache
def _owning_keys(table: Table) -> list[Any]:
    keys: list[Any] = [
        each for each in table._meta.fields if each.is_relation and each.related_model is not table
    ]
    return [
        key
        for key in keys
        if key.remote_field.on_delete is models.CASCADE and _may_be_private(key.related_model)
    ]


@cache
def _guarded(kind: Any) -> Any:
    """The class of a manager, made to leave hidden rows out. It keeps its name, by which type checkers know it."""
    if kind is models.Manager:
        # Base managers are of this class too, and must stay as they are.
        kind = type(kind.__name__, (kind,), {"__module__": kind.__module__})
    every_row = kind.get_queryset

    def get_queryset(self: "models.Manager[Any]") -> "models.QuerySet[Any]":
        viewer = _viewer.get()
        if viewer is None or not (hidden := viewer()).names:
            return every_row(self)
        return every_row(self).exclude(hidden.rows_of(self.model))

    kind.get_queryset = get_queryset
    return kind


@cache
def guard_tables() -> None:
    """Call it when every model is loaded."""
    for table in filter(_may_be_private, apps.get_models()):
        for manager in (*table._meta.local_managers, *table._meta.managers):
            kind: Any = type(manager)
            manager.__class__ = _guarded(kind)
