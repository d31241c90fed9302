"""AndroidWorld's `task_metadata.json`. Its instructions are patterns, which each episode fills in."""

from collections.abc import Iterator

from benchmark.formats._records import Format, Record, TaskRecord
from benchmark.formats._source import Source
from benchmark.formats._values import items


def claims(file: Source) -> bool:
    return {"task_name", "task_template"} <= file.first.keys()


def read(file: Source) -> Iterator[Record]:
    for _, row in file.rows():
        ours = {"id": row.get("task_name"), "instruction": row.get("task_template")}
        yield TaskRecord(
            "androidworld", row | ours | {"tags": [tag for tag in items(row.get("tags")) if tag]}
        )


format = Format("AndroidWorld tasks", (".json",), claims, read)
