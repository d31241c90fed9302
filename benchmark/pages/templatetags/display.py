"""Template tags that every page has."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from django import template
from django.template.loader import get_template
from django.utils.html import format_html

from benchmark.core import blobs
from benchmark.core.glossary import MEANINGS, TRUST_WORDS, VALIDATION_WORDS
from benchmark.family import family_packages

register = template.Library()

MISSING = "–"
_PICTURE = re.compile(
    r"""!\[[^\]\n]{0,500}\]\(([^\s)]+)\)|<img [^<>]{0,500}?src=["']([^"'<>]+)["'][^<>]{0,500}>"""
)


@register.simple_tag(takes_context=True)
def blob_url(context: dict[str, Any], name: str) -> str:
    return blobs.url(context["request"].user, name)


@register.filter
def around_pictures(text: str, pictures: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each stretch of the text, and the blob that its Markdown or HTML shows after it, if that is the task's."""
    start = 0
    for found in _PICTURE.finditer(text) if pictures else ():
        if blob := pictures.get(found[1] or found[2]):
            yield text[start : found.start()], blob
            start = found.end()
    yield text[start:], ""


@register.filter
def not_shown_in(pictures: dict[str, str], text: str) -> list[str]:
    shown = {blob for _, blob in around_pictures(text, pictures)}
    return [blob for blob in (pictures or {}).values() if blob not in shown]


@register.simple_tag
@cache
def family_parts(page: str) -> list[str]:
    """The templates with which families add to this page."""
    parts = []
    for name in family_packages():
        with suppress(template.TemplateDoesNotExist):
            get_template(part := f"{name}/{page}_part.html")
            parts.append(part)
    return parts


@register.simple_tag
def explained(words: str, meaning: str) -> str:
    """Words that show their meaning on hover, focus or tap, through `static/js/terms.js`."""
    return format_html('<span class="term" tabindex="0" aria-description="{}">{}</span>', meaning, words)


@register.simple_tag
def term(name: str, words: str = "") -> str:
    """A word of the glossary, shown as `words` if those are given."""
    return explained(words or name, MEANINGS[name])


@register.filter
def badge(state: str, words: str = "") -> str:
    """An outcome or a status, with a shape as well as a colour."""
    if not state:
        return MISSING
    return format_html('<span class="badge" data-state="{}">{}</span>', state, words or state)


@register.filter
def validation_badge(state: str) -> str:
    return badge(state, VALIDATION_WORDS.get(state, ""))


@register.filter
def trust_badge(state: str) -> str:
    return badge(state, TRUST_WORDS.get(state, ""))


@register.filter
def percent(fraction: float | None, decimals: int = 0) -> str:
    return f"{fraction * 100:.{decimals}f}%" if isinstance(fraction, int | float) else MISSING


@register.filter
def duration(seconds: float | None) -> str:
    if not isinstance(seconds, int | float):
        return MISSING
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


@register.filter
def dollars(amount: float | None) -> str:
    if not isinstance(amount, int | float):
        return MISSING
    return f"${amount:,.2f}" if amount >= 0.01 or not amount else f"${amount:.4f}"


@register.filter
def short_key(key: str) -> str:
    """A UUID is known by its first part, as a commit is."""
    return key[:8] if len(key) == 36 and key.count("-") == 4 else key


@register.filter
def is_under(path: str, section: str) -> bool:
    return path.split("/")[1:2] == section.split("/")[1:2]
