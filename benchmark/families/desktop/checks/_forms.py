"""What each of OSWorld's and Spider2-V's checks takes."""

from typing import Any, Literal

from pydantic import Field

from benchmark.checks._forms import Pattern
from benchmark.families.desktop.checks._application_forms import APPLICATION_FORMS
from benchmark.families.desktop.checks._table_forms import TableRules
from benchmark.taskfile.forms import Form, Typed

Depth = Literal["table", "table-schema", "table-schema-content", "view", "view-schema", "view-schema-content"]
YamlRule = tuple[Literal["match", "in", "contain", "not_null"], list[Any], Any]


class Names(Typed):
    expected: list[str] = Field(title="Names")


class KeyBinding(Typed):
    expected: dict[str, Any] = Field(title="The key binding")


class Database(Typed):
    db_type: Literal["duckdb", "sqlite3"] = Field("duckdb", title="Engine")
    check_type: list[Depth] | None = Field(None, title="What to compare")
    table_targets: list[str] | None = Field(None, title="Only these tables")
    view_targets: list[str] | None = Field(None, title="Only these views")
    schema_name: str | None = None


class Pages(Typed):
    relation: Literal["eq", "ne", "lt", "le", "gt", "ge"]
    ref_value: int = Field(title="Pages")


class Text(Typed):
    expected: str = Field(min_length=1)


class Containment(Typed):
    containment_ok: bool = Field(True, title="The file may hold more")


class CsvLines(Typed):
    strict: bool = Field(True, title="Blanks around a line count")
    ignore_case: bool = False
    ignore_order: bool = False
    dialect: Literal["spider2v"] | None = None


class AddressPatterns(Typed):
    IGNORED = ("type", "url")
    expected: list[Pattern] = Field(min_length=1, title="Patterns")


class Extension(Text):
    type: Literal["contain", "not_contain"]


class CellIndexes(Typed):
    expected: list[int] = Field(title="Indexes of the cells")


class Notebook(Typed):
    # Spider2-V's `version` of the notebook format changes nothing for the notebooks of today.
    IGNORED = ("version",)


class CellKind(Notebook):
    cell_type: Literal["code", "markdown", "raw"] = "code"


FORMS = {
    **APPLICATION_FORMS,
    "are_jupyter_outputs_cleared": Form("Only these notebook cells have run", CellKind, CellIndexes),
    "check_gnome_favorite_apps": Form("GNOME's favourites are these", rules=Names),
    "check_json_keybindings": Form("VS Code has this key binding", rules=KeyBinding),
    "check_local_database": Form("A database has the gold file's tables", Database, gold=True),
    "check_moved_jpgs": Form("A folder holds exactly these names", rules=Names),
    "check_pdf_pages": Form("A PDF has this many pages", rules=Pages),
    "check_yaml_file": Form("A YAML file keeps these rules", rules=list[YamlRule]),
    "compare_config": Form("A configuration file holds this", Containment, Text),
    "compare_csv": Form("A CSV file has the gold file's lines, unparsed", CsvLines, gold=True),
    "compare_ipynb_files": Form("A notebook's JSON equals the gold file's", Notebook, gold=True),
    "compare_jupyterlab_images": Form("A picture has the gold file's histogram", gold=True),
    "compare_notebook_cells": Form("A notebook has the gold file's cells", Notebook, gold=True),
    "compare_notebook_outputs": Form("A notebook has the gold file's outputs", Notebook, gold=True),
    "compare_pdfs": Form("How alike a PDF's text is to the gold file's", gold=True),
    "compare_sql": Form("A SQL file's text equals the gold file's", gold=True),
    "compare_table": Form("A workbook keeps these rules", TableRules),
    "is_expected_url_pattern_match": Form("The address matches these patterns", rules=AddressPatterns),
    "is_extension_installed": Form("VS Code has an extension, or has not", rules=Extension),
    "is_jupyter_cell_executed": Form("Only these notebook cells have not run", CellKind, CellIndexes),
    "is_utc_0": Form("The time zone is UTC"),
}
