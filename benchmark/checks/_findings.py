"""Wording a finding: the first difference between two values, in a few words."""

import datetime
import reprlib
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from itertools import islice, zip_longest
from typing import Any, ParamSpec

from benchmark.checks import Finding

P = ParamSpec("P")
WIDTH = 120


class Words(str):
    """A description that is shown as it is, where a value would be quoted."""


NOTHING = Words("nothing")


class Wrong(Exception):
    """Ends a check early with a zero."""

    def __init__(self, expected: str, actual: str, subject: str = "") -> None:
        self.finding = Finding(0, expected, actual, subject)


def catching_wrong(check: Callable[P, Finding]) -> Callable[P, Finding]:
    @wraps(check)
    def run(*args: P.args, **kwargs: P.kwargs) -> Finding:
        try:
            return check(*args, **kwargs)
        except Wrong as wrong:
            return wrong.finding

    return run


# Bounded, because a small YAML document can hold a huge value.
_brief = reprlib.Repr()
_brief.maxlevel, _brief.maxstring, _brief.maxother = 3, 60, 60
_brief.maxlist = _brief.maxtuple = _brief.maxset = _brief.maxdict = 10


def clip(text: str) -> str:
    text = text if len(text) <= WIDTH else text[: WIDTH - 1] + "…"
    # JSON can spell NUL and lone surrogates, which a database refuses to store.
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def show(value: Any) -> str:
    match value:
        case None:
            return NOTHING
        case Words():
            return clip(value)
        case str():
            return f'"{clip(value)}"'
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.15g}"
        case datetime.date() | datetime.time():
            return str(value).removesuffix(" 00:00:00")
    return clip(_brief.repr(value))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def at(*places: str) -> str:
    return ", ".join(clip(place) for place in places if place)


def same(description: str, subject: str = "") -> Finding:
    return Finding(1, description, description, subject)


def differs(expected: Any, actual: Any, subject: str = "") -> Finding:
    if type(expected) is str and type(actual) is str:
        shared = next((index for index, (a, b) in enumerate(zip_longest(expected, actual)) if a != b), 0)
        if shared > WIDTH - 40:
            expected, actual = "…" + expected[shared - 30 :], "…" + actual[shared - 30 :]
    return Finding(0, show(expected), show(actual), subject)


def first_difference(expected: Any, actual: Any, subject: str = "") -> Finding | None:
    """Descends through maps and lists to the first place where they differ."""
    if expected == actual:
        return None
    pairs: Iterable[tuple[str, Any, Any]] = ()
    if isinstance(expected, dict) and isinstance(actual, dict):
        pairs = (
            (str(key), expected.get(key, NOTHING), actual.get(key, NOTHING)) for key in expected | actual
        )
    elif isinstance(expected, list) and isinstance(actual, list):
        items = enumerate(zip_longest(expected, actual, fillvalue=NOTHING), 1)
        pairs = ((f"item {number}", wanted, found) for number, (wanted, found) in items)
    for place, wanted, found in pairs:
        if wanted != found:
            place = f"{subject}, {clip(place)}" if subject else clip(place)
            if wanted is None and found is NOTHING:
                return differs(Words("null"), found, place)
            if found is None and wanted is NOTHING:
                return differs(wanted, Words("null"), place)
            return first_difference(wanted, found, place)
    return differs(expected, actual, subject)


def compare_items(expected: Sequence[Any], actual: Sequence[Any], noun: str, subject: str = "") -> Finding:
    """Compares lines, rows or cells in order, and counts them from 1."""
    for number, (wanted, found) in enumerate(zip(expected, actual, strict=False), 1):
        if wanted != found:
            return differs(wanted, found, at(subject, f"{noun} {number}"))
    if len(expected) == len(actual):
        return same(counted(len(expected), noun), subject)
    shared = min(len(expected), len(actual))
    end = Words(f"no more {noun}s")
    wanted, found = (next(islice(items, shared, None), end) for items in (expected, actual))
    return differs(wanted, found, at(subject, f"{noun} {shared + 1}"))


def compare_names(expected: list[str], actual: list[str], noun: str, subject: str = "") -> Finding:
    """The same names, in any order."""
    if missing := [name for name in expected if name not in actual]:
        return Finding(0, show(missing[0]), f"no such {noun}", at(subject))
    if extra := [name for name in actual if name not in expected]:
        return Finding(0, f"no other {noun}", show(extra[0]), at(subject))
    wanted, found = counted(len(expected), noun), counted(len(actual), noun)
    return Finding(float(wanted == found), wanted, found, at(subject))


def all_hold(parts: list[Finding], subject: str = "") -> Finding:
    """Passes when every part does, and otherwise speaks with the words of the first that fails."""
    if len(parts) == 1:
        return parts[0]
    published = float(all(part.as_published >= 1 for part in parts))
    for part in parts:
        if part.score < 1:
            return Finding(
                0, part.expected, part.actual, part.subject, parts, published_score=published or None
            )
    held = f"all {len(parts)} rules are met"
    return Finding(1, held, held, subject, parts, published_score=None if published else 0.0)
