"""Writes docs/glossary.md from the definitions that the pages show: `python -m tests.glossary`."""

from pathlib import Path

from benchmark.core.glossary import SECTIONS

PAGE = Path(__file__).parent.parent / "docs/glossary.md"
START = """# Glossary

Deskcheck uses one word for each idea. On a page, a word with a dotted underline shows its definition when you
point at it, tap it or reach it with the Tab key.
"""
END = """
## Names in files and in the API

Task files, JSON, options and addresses use other names for some of these ideas.

| Name | The word on the pages |
|---|---|
| `evaluator` | A task's checks |
| `result`, `expected` | What a check reads, and what it compares that with |
| `assisted` | Taken over, or a fork |
| `infeasible` | An impossible task |
| `verbose_instruction` | The hint |
| `valid`, `invalid` | Validated, broken |
| `runnable` | Starts correctly |
| `proven` | Validated on a suite's page, and trusted on a leaderboard or in a `validity` filter |
| The flag `false_success` | Said done, but failed. A reviewer's label of the same idea is "false success". |
"""


def page():
    parts = [START]
    for title, terms in SECTIONS.items():
        parts.append(f"\n## {title}\n\n| Word | Meaning |\n|---|---|\n")
        parts += [f"| {term} | {meaning} |\n" for term, meaning in terms.items()]
    return "".join([*parts, END])


if __name__ == "__main__":
    PAGE.write_text(page())
