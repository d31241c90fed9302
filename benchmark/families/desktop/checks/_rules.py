"""Records and documents against OSWorld's lists `expect` and `unexpect`."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from benchmark.checks import Finding
from benchmark.checks._database import read_database
from benchmark.checks._findings import all_hold, at, catching_wrong, counted, show
from benchmark.checks._matching import match_value
from benchmark.checks._reading import (
    Unreadable,
    either_list,
    name_of,
    parse_json,
    parse_text,
    read_result,
    required,
)


def negated(finding: Finding) -> Finding:
    return replace(finding, score=1 - finding.score, expected=f"anything but {finding.expected}")


def match_records(records: Sequence[Mapping[str, Any]], rules: Any, noun: str, subject: str) -> Finding:
    """Some record has all the fields of each of `rules.expect`, and none has those of any of `rules.unexpect`."""

    def search(fields: dict[str, Any]) -> Finding:
        def agreement(record: Mapping[str, Any]) -> int:
            return sum(name in record and record[name] == value for name, value in fields.items())

        nearest = max(records, key=agreement, default=None)
        if nearest is None:
            return Finding(0, f"a {noun} with {show(fields)}", counted(0, noun), subject)
        found = show({name: nearest.get(name) for name in fields})
        return Finding(
            float(agreement(nearest) == len(fields)), f"a {noun} with {show(fields)}", found, subject
        )

    expect, unexpect = either_list(rules, "expect", "unexpect")
    return all_hold([*map(search, expect), *map(negated, map(search, unexpect))], subject)


@catching_wrong
def check_csv(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    return match_records(read_result(result, _rows, "a CSV file"), expected, "row", name_of(result))


def _rows(data: bytes) -> list[dict[str, Any]]:
    try:
        return list(csv.DictReader(io.StringIO(parse_text(data))))
    except csv.Error as error:
        raise Unreadable(f"not CSV ({error})") from error


@catching_wrong
def check_json(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """Each rule is a condition on the value at its `key`, a list of names and indexes."""
    from benchmark.families.desktop.checks.check_yaml_file import parse_yaml

    expect, unexpect = either_list(expected, "expect", "unexpect")
    parse, kind = (parse_yaml, "a YAML file") if options.get("is_yaml") else (parse_json, "a JSON file")
    document = read_result(result, parse, kind)

    def test(rule: Any) -> Finding:
        value, path = document, required(rule, "key", list)
        subject = at(name_of(result), *map(str, path))
        try:
            for step in path:
                value = value[step]
        except (LookupError, TypeError):
            return replace(match_value(None, rule, subject), score=0)
        return match_value(value, rule, subject)

    return all_hold([*map(test, expect), *map(negated, map(test, unexpect))], name_of(result))


@catching_wrong
def run_sqlite3(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """The score is the first value that `rules.sql` returns."""
    run = partial(read_database, engine="sqlite3", request={"query": required(expected, "sql", str)})
    rows = read_result(result, run, "a database that answers the query")
    value = rows[0][0] if rows else None
    score = min(max(value, 0), 1) if isinstance(value, int | float) else 0
    return Finding(float(score), "1", show(value), at(name_of(result), "the query's answer"))
