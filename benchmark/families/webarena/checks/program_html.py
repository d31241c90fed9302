"""What was read from a page against WebArena's rules. See docs/web.md."""

import html
from typing import Any

from benchmark.checks import File, Finding
from benchmark.families.webarena.grader import judge_text
from benchmark.families.webarena.rules import TextRules, read_options


def check(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    rules = read_options(TextRules, options, expected)
    if result is None:
        return Finding(
            0, "a page with the content to check", "none, or the browser was closed", "Text on the page"
        )
    value = result.data.decode(errors="replace") if isinstance(result, File) else result
    if rules.dialect == "webarena":
        value = html.unescape(str(value))
    return judge_text(rules, value if isinstance(value, int | float) else str(value), is_answer=False)
