"""The file holds `rules.expected`: as a part of its JSON or, where either is not JSON, of its text."""

from typing import Any

from benchmark.checks import EvaluatorError, Finding
from benchmark.checks._findings import catching_wrong, differs, first_difference, same, show
from benchmark.checks._reading import Unreadable, name_of, parse_json, parse_text, read_result, required


@catching_wrong
def check(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    wanted = required(expected, "expected", str)
    if not wanted.strip():
        raise EvaluatorError("The check's 'expected' is empty.")
    found, subject = read_result(result, parse_text, "a file"), name_of(result)
    partly = options.get("containment_ok", True)
    try:
        gold, document = parse_json(wanted.encode()), parse_json(found.encode())
    except Unreadable:
        if partly:
            return Finding(
                float(wanted.strip() in found), f"contains {show(wanted.strip())}", show(found), subject
            )
        return same(show(wanted), subject) if wanted == found else differs(wanted, found, subject)
    compared = _only(gold, document) if partly else document
    return first_difference(gold, compared, subject) or same(show(gold), subject)


def _only(gold: Any, document: Any) -> Any:
    """The document without the keys that the gold does not have."""
    if isinstance(gold, dict) and isinstance(document, dict):
        return {key: _only(value, document[key]) for key, value in gold.items() if key in document}
    return document
