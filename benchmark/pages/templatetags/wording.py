"""Stored names and messages, in the words of the pages."""

from collections.abc import Iterable

from django import template

from benchmark.checks import CHECKS
from benchmark.core.glossary import FAULT_WORDS, without_commands
from benchmark.taskfile.forms import form_of

register = template.Library()
register.filter(without_commands)

_TITLES = {
    "FAIL_TO_PASS": "Tests that must start passing",
    "PASS_TO_PASS": "Tests that must keep passing",
    "Probes, which must fail": "Added tests that must fail, to show that the results are not forged",
}


@register.filter
def check_summary(name: object) -> str:
    """What a check of this name tests, if it says."""
    form = form_of(CHECKS, name) if isinstance(name, str) and name in CHECKS else None
    return form.summary if form else ""


@register.filter
def check_title(name: object) -> str:
    """An imported check keeps its own name, which is often that of a test."""
    if isinstance(name, str) and name in CHECKS:
        return check_summary(name) or name.replace("_", " ").capitalize()
    return subject_title(name)


@register.filter
def subject_title(subject: object) -> str:
    return _TITLES.get(str(subject), str(subject or ""))


@register.filter
def at_fault(fault: str) -> str:
    return FAULT_WORDS.get(fault, fault)


@register.filter
def listed_needs(needs: Iterable[str]) -> str:
    return without_commands("; ".join(needs))
