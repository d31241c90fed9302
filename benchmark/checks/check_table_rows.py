"""In the SQLite file, `rules.table` holds `rules.rows` and no others, in any order.

Each row gives only the columns that matter. `rules.where` narrows the table first.
"""

from functools import partial
from typing import Any

from benchmark.checks import EvaluatorError, Finding
from benchmark.checks._database import read_database
from benchmark.checks._database.reader import quoted
from benchmark.checks._findings import Words, at, catching_wrong, counted, differs, same
from benchmark.checks._reading import read_result, required

Row = dict[str, Any]


@catching_wrong
def check(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    table, wanted = required(expected, "table", str), required(expected, "rows", list)
    if not all(isinstance(row, dict) for row in wanted):
        raise EvaluatorError("Each of the check's 'rows' must be an object of columns and values.")
    columns = list(dict.fromkeys(column for row in wanted for column in row)) or ["rowid"]
    # Unqualified, a column that does not exist would read as a string.
    names = ", ".join(f"stored.{quoted(column)}" for column in columns)
    query = f"select {names} from {quoted(table)} as stored where {expected.get('where') or 1}"
    run = partial(read_database, engine="sqlite3", request={"query": query})
    rows = read_result(result, run, f"a database with the table {table}")
    missing, spare = _unmatched(wanted, [dict(zip(columns, row, strict=True)) for row in rows])
    subject = at(
        f"Rows of the database table “{table}”"
        + (f" that match “{expected['where']}”" if expected.get("where") else "")
    )
    if not missing and not spare:
        return same(counted(len(wanted), "matching row"), subject)
    if not missing:
        return differs(Words("no more rows"), _worded(spare[0]), subject)
    nearest = max(spare, key=partial(_agreement, missing[0]), default=None)
    found = _worded({name: nearest[name] for name in missing[0]}) if nearest else Words("no such row")
    return differs(_worded(missing[0]), found, subject)


def _unmatched(wanted: list[Row], found: list[Row]) -> tuple[list[Row], list[Row]]:
    missing, spare = [], list(found)
    # The most exacting rows choose first.
    for row in sorted(wanted, key=len, reverse=True):
        if matches := [each for each in spare if _agreement(row, each) == len(row)]:
            spare.remove(matches[0])
        else:
            missing.append(row)
    return missing, spare


def _agreement(wanted: Row, found: Row) -> int:
    return sum(value == found[column] for column, value in wanted.items())


def _worded(row: Row) -> Words:
    return Words(", ".join(f"{column} {value!r}" for column, value in row.items()))
