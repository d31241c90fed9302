"""What each general check takes."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from benchmark.taskfile.forms import Form, Typed


def _compiles(source: str) -> str:
    try:
        re.compile(source)
    except re.error as error:
        raise ValueError(f"It is not a regular expression: {error}") from None
    return source


Pattern = Annotated[str, AfterValidator(_compiles)]


class TwoLists(Typed):
    @model_validator(mode="after")
    def _has_a_rule(self) -> Self:
        names = type(self).model_fields
        if not any(getattr(self, name) for name in names):
            raise ValueError(f"Fill {' or '.join(map(repr, names))}, or the check cannot fail")
        return self


class IncludeExclude(TwoLists):
    include: list[str] | None = Field(None, title="Must contain")
    exclude: list[str] | None = Field(None, title="Must not contain")


class LinePatterns(TwoLists):
    expect: list[Pattern] | None = Field(None, title="Patterns that some line matches")
    unexpect: list[Pattern] | None = Field(None, title="Patterns that no line matches")


class AnyValue(Typed):
    expected: Any


class AnyValues(Typed):
    expected: list[Any]


class Texts(Typed):
    expected: list[str] = Field(min_length=1)


class Answer(Typed):
    expected: str | float | list[str | float] = Field(title="The answer")


class Tolerance(Typed):
    tolerance: float = Field(0, ge=0, title="A number may be off by")


class Settings(Typed):
    expected: dict[str, Any] = Field(min_length=1, title="Keys and their values")


class JsonObject(Settings):
    IGNORED = ("result_not_list", "ignore_list_order")
    expect_in_result: bool = Field(False, title="A value need only contain what is expected")


class TableRows(Typed):
    table: str
    rows: list[dict[str, Any]]
    where: str | None = Field(None, title="Only rows where (SQL)")


class Files(Typed):
    files: dict[str, str] = Field({}, title="Paths and their SHA-256")
    absent: list[str] = Field([], title="Paths that are gone")
    only: bool = Field(False, title="There is nothing else")
    allowed: list[str] = Field([], title="But these may be there")

    @model_validator(mode="after")
    def _has_a_rule(self) -> Self:
        if not (self.files or self.absent or self.only):
            raise ValueError("Fill 'files' or 'absent', or the check cannot fail")
        return self


class TextOptions(Typed):
    ignore_trailing_blanks: bool = Field(False, title="Ignore blanks at the ends of lines")
    ignore_blanks: bool = Field(False, title="Ignore spaces and line breaks")
    ignore_case: bool = False


class RowOrder(Typed):
    ordered: bool = Field(False, title="The order of the rows counts")


class Query(RowOrder):
    query: str


FORMS = {
    "check_answer": Form("The answer is the wanted number or text", Tolerance, Answer),
    "check_direct_json_object": Form("A JSON object has these values", rules=JsonObject),
    "check_file_existence": Form("The file exists"),
    "check_files": Form("The home folder has these files", rules=Files),
    "check_include_exclude": Form(
        "The text has the required parts, and no forbidden ones", rules=IncludeExclude
    ),
    "check_json_settings": Form("A JSON file has these settings", rules=Settings),
    "check_list": Form("The lines match the required patterns, and no forbidden ones", rules=LinePatterns),
    "check_table_rows": Form("A SQLite table has exactly the wanted rows", rules=TableRows),
    "compare_json_file": Form("The JSON equals the gold file's", gold=True),
    "compare_records": Form("A CSV file has the gold file's rows", RowOrder, gold=True),
    "compare_sqlite_query": Form("A query returns the gold file's rows", Query, gold=True),
    "compare_text_file": Form("The text equals the gold file's", TextOptions, gold=True),
    "diff_text_file": Form("How alike the lines are to the gold file's", gold=True),
    "exact_match": Form("The value is exactly the wanted one", rules=AnyValue),
    "file_contains": Form("The file contains these texts", rules=Texts),
    "is_in_list": Form("The value contains this", rules=AnyValue),
    "match_in_list": Form("The value is one of these", rules=AnyValues),
}
