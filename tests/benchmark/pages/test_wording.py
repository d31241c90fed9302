import re

import pytest
from django.template.loader import render_to_string

from benchmark.core.glossary import without_commands
from tests.support import ROOT


def words_of(check):
    return " ".join(re.sub("<[^>]*>", " ", render_to_string("partials/check.html", {"check": check})).split())


def test_a_check_is_shown_in_words_and_a_pass_does_not_repeat_itself():
    passed = {"name": "compare_text_file", "subject": "a.txt", "score": 1}
    said = words_of(passed | {"expected": "17 words", "actual": "17 words"})
    assert said == "Passed: a.txt Rule: The text equals the gold file&#x27;s As wanted: 17 words"
    said = words_of({"name": "program_html", "score": 0, "expected": "a mug", "actual": "nothing"})
    assert said == "Failed: The page shows the wanted text Wanted a mug Found nothing"
    assert "test_a_b" in words_of({"name": "test_a_b", "score": 0, "actual": "failed"})


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("the kit 'gimp' (sudo apt-get install gimp && deskcheck kit install gimp)", "the kit 'gimp'"),
        ("Allow a:80 as a private host (--allow-host a:80).", "Allow a:80 as a private host."),
        ("a cloud account (BigQuery)", "a cloud account (BigQuery)"),
    ],
)
def test_a_page_leaves_out_a_remedy_for_the_command_line(message, shown):
    assert without_commands(message) == shown


def test_no_template_speaks_of_an_evaluator():
    for file in (ROOT / "templates").rglob("*.html"):
        assert "evaluator" not in re.sub(r"{[%{#].*?[%}#]}", "", file.read_text()).lower(), file
