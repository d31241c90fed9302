"""The docs' links lead somewhere, their commands are understood, and they name every setting and command.

The examples that do something are run by the tests of their own features.
"""

import json
import re
import shlex
from itertools import takewhile

import click
import pytest

from deskcheck.commands import COMMANDS
from tests import glossary, reference
from tests.support import ROOT
from vmcontrol.plumbing.environment import VARIABLES

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
ALL_TEXT = "\n".join(page.read_text() for page in PAGES)
# Set by Deskcheck for its own processes
INTERNAL = {"DESKCHECK_OWNER"}
REDIRECTIONS = ("<", ">", "|", "&", "&&")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    found = re.findall(r"^ *```(\w*)\n(.*?)^ *```", page.read_text(), re.S | re.M)
    return [text for kind, text in found if kind == language]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


@each_page
def test_commands_and_json_are_understood(page):
    for text in blocks(page, "json"):
        # A field may be shown without the object around it.
        json.loads(f"{{{text}}}" if text.startswith('"') else text)
    for line in "\n".join(blocks(page, "") + blocks(page, "sh")).replace("\\\n", " ").splitlines():
        if found := re.match(r"\s*(?:\w+=\S+ +)*(?:\./run|deskcheck) +(?!test\b|setup\b)([a-z].*)", line):
            name, *words = takewhile(
                lambda word: word not in REDIRECTIONS, shlex.split(found[1], comments=True)
            )
            command = COMMANDS[name]
            if isinstance(command, click.Group):
                command = command.commands[words.pop(0)]
            # Flags and the number of arguments; the examples' files do not exist.
            _, left_over, _ = command.make_parser(click.Context(command)).parse_args(words)
            assert not left_over, line


def test_the_glossary_holds_the_definitions_that_the_pages_show():
    assert glossary.PAGE.read_text() == glossary.page(), "Run `python -m tests.glossary`."
    templates = "".join(file.read_text() for file in (ROOT / "templates").rglob("*.html"))
    used = set(re.findall(r'{% term "([^"]+)"', templates))
    assert used <= {term for terms in glossary.SECTIONS.values() for term in terms}


def test_every_setting_command_and_page_is_named():
    sources = [
        file
        for package in ("deskcheck", "benchmark", "review", "vmcontrol")
        for file in (ROOT / package).rglob("*.py")
    ]
    variables = set(VARIABLES) | {
        name for file in sources for name in re.findall(r'"(DESKCHECK_[A-Z0-9_]+)"', file.read_text())
    }
    assert not {name for name in variables - INTERNAL if not re.search(rf"\b{name}\b", ALL_TEXT)}
    commands, readme = (ROOT / "docs/commands.md").read_text(), (ROOT / "README.md").read_text()
    assert not [name for name in COMMANDS.names() if f"`{name}" not in commands]
    assert not [page.name for page in ROOT.glob("docs/**/*.md") if str(page.relative_to(ROOT)) not in readme]


def test_the_generated_parts_of_the_reference_are_current():
    assert {found[2] for found in reference.PART.finditer(ALL_TEXT)} == set(reference.PARTS)
    stale = [page.name for page in PAGES if reference.refreshed(page.read_text()) != page.read_text()]
    assert not stale, "Run `python -m tests.reference`."


def test_the_pages_that_the_code_names_exist():
    folders = ("deskcheck", "benchmark", "review", "vmcontrol", "templates")
    files = [file for name in folders for kind in ("py", "html") for file in (ROOT / name).rglob(f"*.{kind}")]
    named = {name for file in files for name in re.findall(r"\bdocs/[\w/-]+\.md", file.read_text())}
    assert named and not [name for name in named if not (ROOT / name).exists()]
