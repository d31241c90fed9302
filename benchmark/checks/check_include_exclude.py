"""The value holds every text of `rules.include` and none of `rules.exclude`."""

from typing import Any

from benchmark.checks import EvaluatorError, Finding
from benchmark.checks._findings import Wrong, all_hold, catching_wrong, show
from benchmark.checks._reading import either_list, name_of, plain


@catching_wrong
def check(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    include, exclude = either_list(expected, "include", "exclude")
    if not all(isinstance(text, str) for text in include + exclude):
        raise EvaluatorError("The check's 'include' and 'exclude' must list texts.")
    found = plain(result, f"contains {show(include[0])}" if include else "some output")
    if not isinstance(found, str | list | dict):
        raise Wrong("text", show(found))
    subject = name_of(result)
    parts = [
        Finding(float((text in found) == wanted), f"{verb} {show(text)}", _excerpt(found, text), subject)
        for texts, wanted, verb in ((include, True, "contains"), (exclude, False, "does not contain"))
        for text in texts
    ]
    return all_hold(parts, subject)


def _excerpt(found: Any, text: str) -> str:
    if isinstance(found, str) and (start := found.find(text)) > 40:
        return show("…" + found[start - 30 :])
    return show(found)
