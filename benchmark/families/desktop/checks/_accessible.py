"""What the programs say that they show, as the XML of OSWorld's accessibility tree."""

from math import prod
from typing import Any

from cssselect import SelectorError
from lxml import etree
from lxml.cssselect import CSSSelector
from rapidfuzz import fuzz

from benchmark.checks import EvaluatorError, Finding
from benchmark.checks._findings import Wrong, catching_wrong, clip, counted, show
from benchmark.checks._reading import Unreadable, read_result
from benchmark.families.desktop.osworld import NAMESPACES


def _parse(data: bytes) -> Any:
    try:
        return etree.fromstring(data, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise Unreadable("not XML") from error


@catching_wrong
def check_accessibility_tree(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """Each rule finds an element, by its `selectors` or `xpath`. With `text`, the score is how alike that is."""
    if not (isinstance(expected, list) and expected):
        raise EvaluatorError("check_accessibility_tree needs a list of rules.")
    tree = read_result(result, _parse, "an accessibility tree")
    parts = [_search(tree, rule) for rule in expected]
    worst = min(parts, key=lambda part: part.score)
    return Finding(prod(part.score for part in parts), worst.expected, worst.actual, parts=parts)


def _search(tree: Any, rule: dict[str, Any]) -> Finding:
    query = rule.get("xpath") or ", ".join(rule.get("selectors") or ())
    try:
        found = (etree.XPath if rule.get("xpath") else CSSSelector)(query, namespaces=NAMESPACES)(tree)
    except (SelectorError, etree.XPathError) as error:
        raise EvaluatorError(f"{show(query)} cannot be searched for: {error}.") from error
    if "text" not in rule or not found:
        return Finding(
            float(bool(found)),
            f"an element that matches {clip(query[-100:])}",
            counted(len(found), "element"),
            "On the screen",
        )

    def likeness(text: str) -> float:
        return float(text == rule["text"]) if rule.get("exact") else fuzz.ratio(text, rule["text"]) / 100

    best = max((element.text or "" for element in found), key=likeness)
    return Finding(likeness(best), show(rule["text"]), show(best), "Text on the screen")


@catching_wrong
def check_left_panel(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    if (
        read_result(result, _parse, "an accessibility tree").find(".//document-frame[@name='Slides View']")
        is None
    ):
        raise Wrong("Impress's slide pane", "no such pane")
    return Finding(1, "Impress's slide pane", "Impress's slide pane")
