"""The checks, getters and derived needs of OSWorld's tasks, as far as they need no desktop."""

import io
from datetime import date

import pypdfium2
import pytest
from openpyxl.styles import PatternFill

from benchmark.checks import EvaluatorError, File
from benchmark.families.desktop.getters.rule_relativeTime import dated
from benchmark.taskfile.spec import TaskError, resolve_spec
from tests.benchmark.checks.support import against_gold, json_file, judge, styled, text_file, told, workbook

BINDING = {"key": "ctrl+j", "command": "focus", "when": "terminalFocus"}
BINDINGS = '// Place your key bindings here\n[{"key": "ctrl+j", "command": "focus", "when": "%s"}]'
THEME = {"expected": '{"editor": {"theme": "Dark"}}\n'}


def folder(*names):
    return {"name": "copies", "children": [{"name": name} for name in names]}


@pytest.mark.parametrize(
    ("func", "rules", "right", "wrong", "said"),
    [
        ("check_moved_jpgs", {"expected": ["a", "b"]}, folder("b", "a"), folder(*"abc"), '"c"'),
        ("check_moved_jpgs", {"expected": ["a"]}, folder("a"), None, "no folder"),
        (
            "check_gnome_favorite_apps",
            {"expected": ["a", "b"]},
            "['b', 'a']\n",
            "@as []",
            "no such application",
        ),
        ("is_utc_0", None, "  Time zone: UTC (UTC, +0000)\n", "Time zone: X (+0100)", '"X (+0100)"'),
        ("is_extension_installed", {"type": "contain", "expected": "a.b"}, "a.b\n", None, "nothing"),
        ("is_extension_installed", {"type": "not_contain", "expected": "a.b"}, "", "a.b", '"a.b"'),
        ("check_json_keybindings", {"expected": BINDING}, BINDINGS % "terminalFocus", BINDINGS % "x", '"x"'),
        (
            "check_json_keybindings",
            {"expected": BINDING},
            json_file([BINDING]),
            "[]",
            "none among 0 bindings",
        ),
        ("compare_config", THEME, '{"a": 1, "editor": {"theme": "Dark", "b": 2}}', '{"editor": 3}', "3"),
        ("compare_config", {"expected": "project"}, text_file("/home/project"), None, "no file"),
        ("file_contains", {"expected": ["a", "b"]}, text_file("b a"), text_file("a"), '"a"'),
    ],
)
def test_a_right_result_passes_and_a_wrong_one_is_told_why(func, rules, right, wrong, said):
    assert judge(func, right, rules).score == 1
    finding = judge(func, wrong, rules)
    assert (finding.score, finding.actual) == (0, said)


def test_compare_config_can_ask_for_the_whole_file():
    scores = [
        judge("compare_config", text, THEME, containment_ok=False).score
        for text in ('{"editor":{"theme":"Dark"}}', '{"editor":{"theme":"Dark"},"a":1}', "Dark")
    ]
    assert scores == [1, 0, 0]


def pdf(*texts):
    def page(text):
        content = f"BT /F 12 Tf 20 100 Td ({text}) Tj ET"
        font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
        objects = [
            "<</Type/Catalog/Pages 2 0 R>>",
            "<</Type/Pages/Kids[3 0 R]/Count 1>>",
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R/Resources{font}>>",
            f"<</Length {len(content)}>>stream\n{content}\nendstream",
        ]
        body = "".join(f"{number} 0 obj{each}\nendobj\n" for number, each in enumerate(objects, 1))
        return pypdfium2.PdfDocument(f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>".encode())

    document, data = pypdfium2.PdfDocument.new(), io.BytesIO()
    for text in texts:
        document.import_pages(page(text))
    document.save(data)
    return File("out.pdf", data.getvalue())


def test_pdfs_are_compared_by_their_text_and_counted_by_their_pages():
    gold = pdf("North", "Tea")
    assert told(judge("compare_pdfs", pdf("North", "Tee"), gold)) == (
        pytest.approx(8 / 9),
        "out.pdf, line 2",
        '"Tea"',
        '"Tee"',
    )
    assert judge("compare_pdfs", [gold, None], [gold, gold]).score == 0.5
    assert judge("check_pdf_pages", gold, {"relation": "eq", "ref_value": 2}).score == 1
    assert judge("check_pdf_pages", text_file("no"), {"relation": "le", "ref_value": 2}).score == 0
    with pytest.raises(EvaluatorError, match="gold file"):
        judge("compare_pdfs", gold, text_file("no"))


def test_a_printed_sheet_is_found_beside_its_workbook_and_may_be_latin_1():
    def printed(data):
        return File("sales.xlsx", workbook().data, (File("sales-Sales.csv", data),))

    gold = printed("Café,4.25\n".encode())
    assert against_gold("sheet_print", printed("Café,4.25\r\n\r\n".encode("latin-1")), gold).score == 1
    assert against_gold("sheet_print", printed("Café,4.3\n".encode()), gold).score == 0


def test_bgcolor_is_the_colour_that_shows_in_osworld_and_the_background_in_spider2v():
    rule = {"type": "check_cell", "sheet_idx": 0, "coordinate": "A1"}
    rule["props"] = {"bgcolor": {"method": "eq", "ref": "FF0000FF"}}
    task = {"id": "t", "instruction": "", "snapshot": "calc"}
    task["evaluator"] = {"func": "compare_table", "options": {"rules": [rule]}}
    blue = workbook(styled("A1", fill=PatternFill("solid", fgColor="FF0000FF")))
    scores = [
        judge("compare_table", blue, **resolve_spec(document).evaluator.options).score
        for document in (task, task | {"action_number": 3})
    ]
    assert scores == [1, 0]


@pytest.mark.parametrize(
    ("phrases", "first", "second"),
    [
        ({"from": "tomorrow"}, "Sat, Jan 01 2028", "2028-1-1"),
        ({"from": "10th next month", "to": "11th next month"}, "Mon, Jan 10 2028", "2028-1-11"),
        ({"from": "next Monday split", "to": "next Friday split"}, "Mon, Jan 03 2028", "2028-1-7"),
        ({"from": "next week Saturday", "to": "next week Sunday"}, "Sat, Jan 08 2028", "2028-1-9"),
        ({"from": "first monday eight months later"}, "Mon, Aug 07 2028", "2028-8-7"),
    ],
)
def test_relative_times_count_from_today(phrases, first, second):
    expected = {"from": ["{DoW}, {Month} {Day0D} {Year}"], "to": "{Year}-{MonthD}-{DayD}", "adults": 2}
    rules = dated({"relativeTime": phrases, "expected": expected}, date(2027, 12, 31))
    assert rules["expected"] == {"from": [first], "to": second, "adults": 2}


def test_an_unknown_relative_time_is_the_tasks_fault():
    with pytest.raises(TaskError, match="some day"):
        dated({"relativeTime": {"from": "some day"}, "expected": {}}, date(2027, 1, 1))


@pytest.mark.parametrize(
    ("step", "parameters", "derived"),
    [
        ("launch", {"command": ["code", "a.py"]}, ["code"]),
        ("launch", {"command": "VLC_VERBOSE=-1 vlc a.mp3"}, ["vlc"]),
        ("execute", {"command": "export A=1\ngsettings set org.gnome.shell a b"}, ["GNOME and its settings"]),
        ("open", {"path": "/home/user/a.pdf"}, ["a PDF viewer"]),
        ("chrome_open_tabs", {"urls_to_open": ["https://Shop.example/a", "about:blank"]}, ["shop.example"]),
        ("execute", {"command": "mkdir code gimp; echo password | sudo -S mkdir ~/vlc"}, []),
    ],
)
def test_what_a_task_takes_for_granted_is_read_from_its_steps(step, parameters, derived):
    task = {"id": "t", "instruction": "", "config": [{"type": step, "parameters": parameters}]}
    spec, own = resolve_spec(task | {"snapshot": "os"}), resolve_spec(task)
    assert spec.kits + spec.needs + spec.hosts == derived
    assert own.kits + own.needs + own.hosts == []
