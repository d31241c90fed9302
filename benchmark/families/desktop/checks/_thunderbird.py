"""The files of a Thunderbird profile."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from benchmark.checks import EvaluatorError, Finding
from benchmark.checks._findings import all_hold, catching_wrong, compare_items
from benchmark.checks._matching import match_value
from benchmark.checks._reading import name_of, parse_lines, parse_text, read_gold, read_result
from benchmark.families.desktop.checks._rules import match_records, negated

PREFERENCE = re.compile(r"\s*user_pref\((\".+)\);\s*")
FILTER_FIELD = re.compile(r'(\w+)="(.*)"')
CONDITION = re.compile(r'\b(?:AND|OR) \([\w ]+,[\w \']+,(?:"(?:[^"\\]|\\.)+"|[^)]+)\)|\bALL\b')
DELETED = re.compile(r"^X-Mozilla-Status: [0-9a-f]{3}[89a-f]$", re.MULTILINE)


@catching_wrong
def check_thunderbird_prefs(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """`rules.expect` and `rules.unexpect` map the name of a preference to a condition."""
    found: dict[str, Any] = {}
    for line in read_result(result, parse_lines, "Thunderbird's preferences"):
        with suppress(ValueError, RecursionError):
            found.update([json.loads(f"[{match[1]}]")] if (match := PREFERENCE.fullmatch(line)) else [])

    def tests(side: str) -> list[Finding]:
        findings = {
            name: match_value(found.get(name), rule, name) for name, rule in expected.get(side, {}).items()
        }
        return [each if name in found else replace(each, score=0) for name, each in findings.items()]

    return all_hold([*tests("expect"), *map(negated, tests("unexpect"))], name_of(result))


@catching_wrong
def check_thunderbird_filter(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    filters: list[dict[str, Any]] = []
    for line in read_result(result, parse_lines, "Thunderbird's message filters"):
        if field := FILTER_FIELD.fullmatch(line):
            name, value = field[1], re.sub(r'\\(["\\])', r"\1", field[2])
            filters += [{}] * (name == "name")
            for latest in filters[-1:]:
                latest[name] = CONDITION.findall(value) if name == "condition" else value
    return match_records(filters, expected, "filter", name_of(result))


def check_thunderbird_folder(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """Each mail folder holds the gold's messages. OSWorld drops every message first, so any folder passes."""
    found, wanted = (each if isinstance(each, list) else [each] for each in (result, expected))
    if len(found) != len(wanted):
        raise EvaluatorError("check_thunderbird_folder needs as many results as gold files.")
    finding = all_hold(
        [_same_messages(ours, gold, options) for ours, gold in zip(found, wanted, strict=True)]
    )
    return replace(finding, published_score=float(None not in found))


@catching_wrong
def _same_messages(result: Any, gold: Any, options: dict[str, Any]) -> Finding:
    def messages(data: bytes) -> list[str]:
        every = re.split(r"^From .*\n", parse_text(data), flags=re.MULTILINE)[1:]
        kept = (each for each in every if not (options.get("remove_deleted", True) and DELETED.search(each)))
        # Thunderbird adds these headers to its own copy, and changes them as a message is read or tagged.
        plain = [re.sub(r"^X-Mozilla-[\w-]+:.*\n", "", each, flags=re.MULTILINE).strip() for each in kept]
        return sorted(set(plain) if options.get("remove_duplicate", True) else plain)

    wanted, found = read_gold(gold, messages), read_result(result, messages, "a mail folder")
    return compare_items(wanted, found, "message", name_of(result))
