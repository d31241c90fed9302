"""Every accessible object of every program, as the XML that OSWorld's own server gives."""

import re
from typing import Any

from lxml import etree

from benchmark.checks import File
from benchmark.families.desktop.osworld import NAMESPACES
from benchmark.getters import GetterType
from benchmark.harness.context import Context
from vmcontrol.accessibility import STATES, printable

ANSWER_SECONDS = 60


def get(context: Context, parameters: dict[str, Any]) -> File:
    outline = context.sandbox.call("outline.read", timeout=ANSWER_SECONDS)
    # A virtual machine has that server.
    return File("accessibility.xml", outline.encode() if isinstance(outline, str) else _xml(outline))


def _xml(rows: list[list[Any]]) -> bytes:
    elements = {-1: etree.Element("desktop-frame", nsmap=NAMESPACES)}
    for number, (parent, role, name, attributes, states, text) in enumerate(rows):
        element = elements[number] = etree.SubElement(elements[parent], _xml_name(role), name=printable(name))
        element.text = printable(text) or None
        for key, value in attributes.items():
            element.set(f"{{{NAMESPACES['attr']}}}{_xml_name(key)}", printable(value))
        for bit, state in enumerate(STATES):
            if states >> bit & 1:
                element.set(f"{{{NAMESPACES['st']}}}{state}", "true")
    return bytes(etree.tostring(elements[-1], encoding="utf-8"))


def _xml_name(words: str) -> str:
    return re.sub(r"[^a-zA-Z0-9]+", "-", words).lstrip("-0123456789") or "unknown"


getter = GetterType(get, reads_sandbox=True)
