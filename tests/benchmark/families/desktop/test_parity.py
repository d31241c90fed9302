"""Our checks beside OSWorld's own functions. CONTRIBUTING.md says how to run this; see also docs/checks.md."""

import datetime
import io
import itertools
import json
import os
import re
import subprocess
import zipfile
from pathlib import Path

import pytest
from openpyxl.chart import LineChart
from openpyxl.formatting.rule import CellIsRule, FormulaRule
from openpyxl.styles import Font, PatternFill
from openpyxl.worksheet.datavalidation import DataValidation

from benchmark.checks import File
from benchmark.families.desktop.getters.rule_relativeTime import dated
from benchmark.taskfile.spec import resolve_spec
from tests.benchmark.checks.support import SALES, chart, patched, pivot, put, styled, text_file, workbook

CHECKOUT, PYTHON, SPIDER2V = map(os.environ.get, ("OSWORLD_CHECKOUT", "OSWORLD_PYTHON", "SPIDER2V_CHECKOUT"))
pytestmark = [
    pytest.mark.sweep,
    pytest.mark.timeout(3600),
    pytest.mark.skipif(not (CHECKOUT and PYTHON), reason="OSWORLD_CHECKOUT and OSWORLD_PYTHON are not set"),
]
PAIR = {"sheet_idx0": 0, "sheet_idx1": "EI0"}
LAYOUT_RULES = [
    {"type": "sheet_name"},
    {"type": "freeze", **PAIR},
    {"type": "filter", **PAIR},
    {"type": "row_props", "props": ["hidden", "height"], **PAIR},
    {"type": "col_props", "props": ["hidden", "width"], **PAIR},
    {"type": "style", "props": ["bgcolor", "font_bold", "number_format"], **PAIR},
]


def tasks():
    files = sorted(Path(CHECKOUT, "evaluation_examples/examples").glob("*/*.json"))
    # That one has three getters for two checks, which OSWorld refuses too.
    return [json.loads(file.read_bytes()) for file in files if not file.name.startswith("b070486d")]


def calls(*funcs):
    """The `rules` and the options of every use of these in a task, each once."""
    found = {
        json.dumps([call.func, call.expected and call.expected.parameters.get("rules"), call.options])
        for task in tasks()
        for call in resolve_spec(task | {"action_number": 0}).evaluator.calls()
        if call.func in funcs
    }
    return [json.loads(each) for each in sorted(found)]


def converted(files, kind, folder):
    """As Calc saves them."""
    (folder / "in").mkdir(parents=True)
    for number, file in enumerate(files):
        (folder / f"in/{number}.xlsx").write_bytes(file.data)
    command = [
        "soffice",
        f"-env:UserInstallation=file://{folder}/profile",
        "--headless",
        "--convert-to",
        kind,
    ]
    subprocess.run([*command, *folder.glob("in/*")], cwd=folder, check=True, capture_output=True)
    return [File(f"saved.{kind}", (folder / f"{n}.{kind}").read_bytes()) for n in range(len(files))]


def mutated(file, parts, pattern, replacement):
    """With the last match changed in each of those parts of the workbook."""
    data = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(file.data)) as source, zipfile.ZipFile(data, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if re.match(parts, name) and (found := list(re.finditer(pattern, content))):
                last = found[-1]
                content = content[: last.start()] + last.expand(replacement) + content[last.end() :]
            target.writestr(name, content)
    return File(file.name, data.getvalue())


MUTATIONS = {
    "number": (r"xl/worksheets/s", rb'(t="n">(?:<f[^>]*>[^<]*</f>)?<v>-?)', rb"\g<1>1"),
    "text": (r"xl/sharedStrings", rb"</t>", rb"x</t>"),
    "chart": (r"xl/charts/chart", rb"(\$\d+)</c:f>", rb"\g<1>0</c:f>"),
    "pivot": (r"xl/pivotTables/p", rb'(<dataField )(?:([^>]*)subtotal="\w+")?', rb'\1\2 subtotal="max" '),
    "font": (r"xl/styles", rb'(<font>(?:(?!</font>).)*?<color rgb=")\w+', rb"\g<1>FF123456"),
    "fill": (r"xl/styles", rb'(<fgColor rgb=")\w+', rb"\g<1>FF123456"),
}


@pytest.mark.skipif(not SPIDER2V, reason="SPIDER2V_CHECKOUT is not set")
def test_real_workbooks(disagreements, tmp_path):
    """Spider2-V's, under OSWorld's rules for those tasks that both have."""
    shared, books = {task["id"]: task for task in tasks()}, {}
    for path in sorted(Path(SPIDER2V, "evaluation_examples/examples/excel").glob("*/*.json")):
        spec = resolve_spec(task := json.loads(path.read_bytes()))
        names = (
            spec.config[0].parameters.get("src"),
            spec.evaluator.calls()[0].expected.parameters.get("path"),
        )
        wanted = spec.id in shared or (spec.counterpart not in shared and spec.id < spec.counterpart)
        if wanted and spec.evaluator.func == "compare_table":
            files = [File("book.xlsx", Path(SPIDER2V, name).read_bytes()) for name in names]
            books[spec.id[:8]] = (*files, shared.get(spec.id, task)["evaluator"]["options"])
    cases = []
    all_saved = converted([gold for _, gold, _ in books.values()], "xlsx", tmp_path / "calc")
    for (key, (start, gold, options)), saved in zip(books.items(), all_saved, strict=True):
        changed = {name: mutated(saved, *how) for name, how in MUTATIONS.items()}
        unchanged = mutated(saved, "none", b"", b"")
        results = {"start": start, "gold": gold, "saved": saved}
        results |= {name: file for name, file in changed.items() if _parts(file) != _parts(unchanged)}
        cases += [(f"{key} {name}", "compare_table", file, gold, options) for name, file in results.items()]
        cases += [
            (f"{key} {rule['type']}", "compare_table", saved, gold, {"rules": [rule]})
            for rule in LAYOUT_RULES
        ]
    print(len(books), "pairs of workbooks")
    assert disagreements(cases) == {}


def _parts(file):
    return [part.CRC for part in zipfile.ZipFile(io.BytesIO(file.data)).infolist()]


def setting(path, value):
    def edit(sheet):
        *owners, name = path.split(".")
        for owner in owners:
            sheet = (
                getattr(sheet, owner) if owner.islower() else sheet[int(owner) if owner.isdigit() else owner]
            )
        setattr(sheet, name, value)

    return edit


def validation(cells="D2:D29", choices='"Pass,Fail,Held"'):
    return lambda sheet: sheet.add_data_validation(DataValidation("list", formula1=choices, sqref=cells))


def filtered(sheet):
    sheet.auto_filter.ref = "A1:D4"
    sheet.auto_filter.add_filter_column(0, ["North"])


def sparkling(source):
    spaces = "http://schemas.microsoft.com/office"
    line = f"<x14:sparkline><xm:f>{source}</xm:f><xm:sqref>E2</xm:sqref></x14:sparkline>"
    names = f'xmlns:x14="{spaces}/spreadsheetml/2009/9/main" xmlns:xm="{spaces}/excel/2006/main"'
    return patched(
        workbook(), "</worksheet>", f'<extLst><ext uri="s" {names}>{line}</ext></extLst></worksheet>'
    )


RED = PatternFill("solid", fgColor="FFFF0000", bgColor="FFFF0000")
EDITS = {
    "untouched": put(),
    "number": put(C2=13),
    "rounding": put(D2=3.50001),
    "number as text": put(C2="12"),
    "text": put(A2="north "),
    "emptied": put(B3=None),
    "date": put(D4=datetime.date(2024, 2, 29)),
    "E3": put(E3=191.6666),
    "renamed": setting("title", "Other"),
    "frozen": setting("freeze_panes", "B2"),
    "zoomed": setting("sheet_view.zoomScale", 260),
    "row hidden": setting("row_dimensions.3.hidden", True),
    "column wide": setting("column_dimensions.B.width", 30),
    "filtered": filtered,
    "merged": lambda sheet: sheet.merge_cells("A1:C1"),
    "bold": styled("A1", font=Font(bold=True, color="FFFFFFFF")),
    "format": styled("D2", number_format="0.00"),
    "blue": styled("A1", fill=PatternFill("solid", fgColor="FF0000FF")),
    "hidden blue": styled("A1", fill=PatternFill("solid", bgColor="FF0000FF")),
    "red": styled("C2", fill=PatternFill("solid", fgColor="FFFF0000")),
    "red above 10": lambda s: s.conditional_formatting.add(
        "C2:C4", CellIsRule("greaterThan", ["10"], fill=RED)
    ),
    "red above 8": lambda s: s.conditional_formatting.add(
        "C2:C4", CellIsRule("greaterThan", ["8"], fill=RED)
    ),
    "red Thursday": lambda s: s.conditional_formatting.add(
        "C2:C4", FormulaRule(["WEEKDAY(C2,2)=4"], fill=RED)
    ),
    "validated": validation(),
    "validated too few": validation("D2:D9"),
    "validated otherwise": validation(choices='"Pass,Fail"'),
    "columns": chart(),
    "bars": chart(barDir="bar"),
    "line": chart(LineChart),
    "titled": chart(title="Other"),
    "pivot": pivot(),
    "pivot by product": pivot(rows=(1,)),
    "pivot filtered": pivot(hidden=(0,)),
}


def test_every_rule_on_made_up_workbooks(disagreements):
    books = {name: workbook(edit) for name, edit in EDITS.items()}
    books |= {"sparkline": sparkling("Sales!C2:D2"), "other sparkline": sparkling("Sales!C3:D3")}
    used = (rule for _, _, options in calls("compare_table") for rule in options["rules"])
    blue = {name: {"method": "eq", "ref": "FF0000FF"} for name in ("bgcolor", "fgcolor")}
    more = [*LAYOUT_RULES, {"type": "sparkline"}, {"type": "check_cell", "coordinate": "A1", "props": blue}]
    rules = {json.dumps(rule | PAIR | {"sheet_idx": 0}, sort_keys=True) for rule in (*used, *more)}
    cases = []
    for rule in map(json.loads, sorted(rules)):
        golds = {
            "style": ["untouched", "red"],
            "chart": ["columns"],
            "pivot_table": ["pivot"],
            "sparkline": ["sparkline"],
        }.get(rule["type"], ["untouched"])
        # The many rules on one cell differ only in their cell.
        if rule["type"] != "sheet_print" and rule.get("coordinate", "A1") in ("A1", "B1", "D1", "E3"):
            cases += [
                (f"{name} against {gold}: {rule}", "compare_table", book, books[gold], {"rules": [rule]})
                for (name, book), gold in itertools.product(books.items(), golds)
            ]
    assert {case[4]["rules"][0]["type"] for case in cases} >= {"zoom", "data_validation", "sheet_fuzzy"}
    # Upstream misreads an inline string that ends in a blank. Calc writes no inline strings.
    ((label, scores),) = disagreements(cases).items()
    assert (label.startswith("text against"), "fuzzy_match" in label, scores) == (True, True, (0, 1))


TEXT = "Region,Product\nNorth,Tea\nSouth,Café\n"
TEXTS = {
    "gold": TEXT,
    "CRLF": TEXT.replace("\n", "\r\n"),
    "no last break": TEXT[:-1],
    "blank line": TEXT + "\n",
    "upper": TEXT.upper(),
    "padded": TEXT.replace("\n", " \n"),
    "tabs": TEXT.replace("\n", "\t"),
    "word": TEXT.replace("Tea", "Tee"),
    "short": TEXT[:25],
    "reordered": "".join(reversed(TEXT.splitlines(True))),
    "empty": "",
    "Latin-1": TEXT.encode("latin-1"),
    "BOM": "\ufeff" + TEXT,
}


def test_text_files(disagreements):
    def printed(text):
        return File("sales.xlsx", workbook().data, (text_file(text, "sales-Sales.csv"),))

    cases = []
    for name, text in TEXTS.items():
        for func, options in [
            *(("compare_csv", each) for each in ({}, {"strict": False}, {"ignore_case": True})),
            *(("compare_text_file", each) for each in ({}, {"ignore_blanks": True}, {"ignore_case": True})),
            ("diff_text_file", {}),
        ]:
            cases.append((f"{name} {func} {options}", func, text_file(text), text_file(TEXT), options))
        for ignore_case in (False, True):
            # Upstream takes a sheet's name from the workbook, and its lines from the file beside it.
            options = {"rules": [{"type": "sheet_print", "ignore_case": ignore_case, **PAIR}]}
            cases.append((f"{name} {options}", "compare_table", printed(text), printed(TEXT), options))
    assert {label.split()[0] for label in disagreements(cases)} == {"BOM"}


def near_misses(value):
    """The value, and others that are nearly it."""
    yield value
    if isinstance(value, str):
        yield from (value + "\n", value[:-1], value.upper(), f"x {value} y", "")
    elif isinstance(value, list):
        yield from (value[::-1], value[1:], value + value[:1], [*value, "other"])
    elif isinstance(value, dict):
        yield from ({}, value | {"other": 1})
        for key in value:
            yield {name: item for name, item in value.items() if name != key}
            yield from (value | {key: item} for item in list(near_misses(value[key]))[1:3])
    else:
        yield from (str(value), not value, None)


def as_json_files(value):
    text = json.dumps(value, indent=4)
    return [text_file(each) for each in (text, f"// Comment\n{text}", f"// A\n// B\n{text}", text[:-1])]


def results_for(func, rules):
    wanted = (rules or {}).get("expected")
    match func:
        case "check_include_exclude":
            good = "\n".join(rules.get("include", []))
            return [*near_misses(good), *(good + text for text in rules.get("exclude", [])), None]
        case "check_list":
            patterns = ("\n".join(rules.get(key, [])) for key in ("expect", "unexpect"))
            good, bad = (re.sub(r"\\b|\\(?=\W)|[$^]", "", text) for text in patterns)
            return [None, *map(text_file, [*near_misses(good), f"{good}\n{bad}"])]
        case "check_json_settings":
            return [None, *(file for each in near_misses(wanted) for file in as_json_files(each))]
        case "check_json_keybindings":
            return [None, *(file for each in near_misses(wanted) for file in as_json_files([{}, each]))]
        case "compare_config":
            texts = [None, *map(text_file, near_misses(wanted))]
            documents = near_misses(json.loads(wanted)) if wanted.startswith("{") else ()
            return texts + [file for each in documents for file in as_json_files(each)]
        case "file_contains":
            return [None, *map(text_file, near_misses(" ".join(wanted)))]
        case "check_moved_jpgs":
            return [{"name": "", "children": [{"name": n} for n in names]} for names in near_misses(wanted)]
        case "check_gnome_favorite_apps":
            return [*(f"{names}\n" for names in near_misses(wanted)), "@as []\n", ""]
        case "is_utc_0":
            zones = ("Etc/UTC (UTC, +0000)", "Europe/London (BST, +0100)", "Africa/Abidjan (GMT, +0000)")
            return [*(f"Local time: \nUniversal time: \nRTC time: \n   Time zone: {z}\n" for z in zones), ""]
        case "match_in_list":
            return list(near_misses(wanted[0]))
        case "is_expected_url_pattern_match":
            return list(near_misses("".join(re.sub(r"\\(?=\W)|[$^]", "", each) for each in wanted)))
    return [*near_misses(wanted), None]


def test_the_rules_of_every_task_on_right_and_nearly_right_results(disagreements):
    funcs = (
        "check_include_exclude", "check_list", "check_json_settings", "check_json_keybindings", "compare_config",
        "file_contains", "check_moved_jpgs", "check_gnome_favorite_apps", "is_utc_0", "match_in_list", "is_in_list",
        "is_expected_url_pattern_match", "exact_match", "is_extension_installed", "check_direct_json_object",
    )  # fmt: skip
    cases = [
        (f"{func} {rules} on {result}", func, result, rules, options)
        for func, rules, options in calls(*funcs)
        if rules or func == "is_utc_0"
        for result in results_for(func, rules)
    ]
    assert {case[1] for case in cases} == set(funcs)
    assert disagreements(cases) == {}


def test_pdfs(disagreements, tmp_path):
    long = [SALES[0], *([f"Shop {n}", "Tea", n, n / 4] for n in range(120))]

    def on_one_page(sheet):
        sheet.page_setup.fitToPage = True

    books = {
        "one page": workbook(on_one_page, rows=long),
        "again": workbook(on_one_page, setting("sheet_view.zoomScale", 80), rows=long),
        "pages": workbook(rows=long),
        "changed": workbook(on_one_page, put(B9="Coffee"), rows=long),
        "other": workbook(),
    }
    pdfs = dict(zip(books, converted(list(books.values()), "pdf", tmp_path / "calc"), strict=True))
    pdfs |= {"missing": None, "text": text_file("no", "saved.pdf")}
    cases = []
    for name, pdf in pdfs.items():
        cases.append((f"{name} pages", "check_pdf_pages", pdf, {"relation": "eq", "ref_value": 1}, {}))
        cases.append((name, "compare_pdfs", pdf, pdfs["one page"], {}))
        cases.append((f"{name} in a list", "compare_pdfs", [pdf, pdfs["other"]], [pdfs["again"]] * 2, {}))
    assert disagreements(cases, tolerance=0.01) == {}


def test_relative_times_on_every_day_of_a_year(upstream):
    used = [rules for _, rules, _ in calls("check_direct_json_object") if rules and "relativeTime" in rules]
    days = [datetime.date(2027, 6, 1) + datetime.timedelta(number) for number in range(366)]
    cases = [(rules | {"timezone": None}, day) for rules in used for day in days]
    theirs = upstream(("rule_relativeTime", [rules, str(day)], {}) for rules, day in cases)
    compared = [(dated(*case)["expected"], each) for case, each in zip(cases, theirs, strict=True) if each]
    print(f"\n{len(used)} rules, {len(cases)} cases: {len(cases) - len(compared)} crash upstream")
    assert len(compared) > 2000
    assert [pair for pair in compared if pair[0] != pair[1]] == []
