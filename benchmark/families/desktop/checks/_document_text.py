"""What a Writer document says: its paragraphs, tables and pictures."""

import hashlib
from collections import Counter
from dataclasses import replace
from statistics import fmean
from typing import Any

from docx.document import Document
from rapidfuzz import fuzz

from benchmark.checks import EvaluatorError, Finding
from benchmark.checks._findings import (
    Wrong,
    all_hold,
    at,
    catching_wrong,
    compare_items,
    compare_names,
    counted,
    first_difference,
    same,
    show,
)
from benchmark.checks._reading import name_of, not_empty
from benchmark.families.desktop.checks._documents import of_both, of_gold, of_result, paragraphs, texts, words
from benchmark.families.desktop.checks._pictures import above_base, parse_picture, size_of

# OSWorld's check of places wants this many, whatever its task asks for.
PLACES = 3


def _likeness(wanted: list[str], found: list[str]) -> float:
    ratios = [fuzz.ratio(*pair) / 100 for pair in zip(wanted, found, strict=False)]
    return fmean(ratios or [1]) if len(wanted) == len(found) else 0


@catching_wrong
def compare_docx_files(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    def prepared(lines: list[str]) -> list[str]:
        lines = sorted(lines) if options.get("ignore_order") else lines
        lines = [line for line in lines if line.strip() or not options.get("delete_empty_lines")]
        return [line.lower() for line in lines] if options.get("ignore_case") else lines

    wanted, found = map(prepared, paragraphs(result, expected))
    if options.get("ignore_blanks", True) or options.get("content_only"):
        wanted, found = [words(wanted)], [words(found)]
        finding = compare_items(wanted[0].split(), found[0].split(), "word", name_of(result))
    else:
        finding = compare_items(wanted, found, "paragraph", name_of(result))
    is_fuzzy = options.get("fuzzy_match") or options.get("content_only")
    return replace(finding, score=_likeness(wanted, found)) if is_fuzzy else finding


@catching_wrong
def compare_docx_files_and_ignore_new_lines(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    if options.get("ignore_blanks", True):
        return compare_docx_files(result, expected, {})
    wanted, found = (list(filter(None, lines)) for lines in paragraphs(result, expected))
    return compare_items(wanted, found, "paragraph", name_of(result))


@catching_wrong
def compare_references(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """A fraction: how alike the paragraphs after the heading are."""
    heading = options.get("reference_indicator", "References")
    gold, ours = paragraphs(result, expected)
    if heading not in gold:
        raise EvaluatorError(f"The gold file has no paragraph {show(heading)}.")
    if heading not in ours:
        raise Wrong(f"a paragraph {show(heading)}", "none", name_of(result))
    wanted, found = (list(filter(str.strip, lines[lines.index(heading) + 1 :])) for lines in (gold, ours))
    score = above_base(_likeness(wanted, found), options.get("reference_base_result", 0.5))
    return replace(compare_items(wanted, found, "reference", name_of(result)), score=score)


@catching_wrong
def compare_unique_train_records(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """Lines of the start file, one for each of the gold's trains. `expected` is the gold and the start file."""
    if not (isinstance(expected, list) and len(expected) >= 2):
        raise EvaluatorError("compare_unique_train_records needs the gold file and the start file.")

    def lines(document: Document) -> list[str]:
        return [line.strip() for line in texts(document) if line.strip()]

    def trains(records: list[str]) -> list[str]:
        return [record.split(",")[1].strip() for record in records if record.count(",") == 3]

    wanted, given, found = (
        of_gold(expected[0], lines),
        set(of_gold(expected[1], lines)),
        of_result(result, lines),
    )
    if foreign := [line for line in found if line not in given]:
        raise Wrong("only lines from the original document", show(foreign[0]), name_of(result))
    if repeated := [train for train, count in Counter(trains(found)).items() if count > 1]:
        raise Wrong("each train once", f"{show(repeated[0])} again", name_of(result))
    length = Finding(
        float(len(wanted) == len(found)), counted(len(wanted), "line"), counted(len(found), "line")
    )
    return all_hold([compare_names(list(dict.fromkeys(trains(wanted))), trains(found), "train"), length])


@catching_wrong
def fuzzy_place_math(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """A fraction: how near each word of the document is to one of `rules.expected`."""
    known, found = not_empty(expected, "expected", list), words(of_result(result, texts)).split()
    if len(found) != PLACES:
        raise Wrong(counted(PLACES, "place"), counted(len(found), "place"), name_of(result))
    scores = {place: max(fuzz.ratio(place, each) for each in known) / 100 for place in found}
    worst = min(found, key=scores.__getitem__)
    return Finding(
        fmean(scores[place] for place in found),
        "a place name that the task accepts",
        show(worst),
        name_of(result),
    )


@catching_wrong
def compare_docx_tables(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    def cells(document: Document) -> dict[str, Any]:
        return {
            f"table {number}": {
                f"row {place}": [cell.text.strip() for cell in row.cells]
                for place, row in enumerate(table.rows, 1)
            }
            for number, table in enumerate(document.tables, 1)
        }

    wanted, found = of_both(result, expected, cells)
    return first_difference(wanted, found, name_of(result)) or same(
        counted(len(wanted), "table"), name_of(result)
    )


@catching_wrong
def compare_docx_images(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    def described(document: Document) -> list[str]:
        links = (link for link in document.part.rels.values() if "image" in link.reltype)
        images = (parse_picture(link.target_part.blob) for link in links)
        return [f"{size_of(image)} ({hashlib.sha256(image.tobytes()).hexdigest()[:16]})" for image in images]

    return compare_items(*of_both(result, expected, described), "picture", at(name_of(result)))
