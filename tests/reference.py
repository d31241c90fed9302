"""Writes the parts of the reference that come from the code: `python -m tests.reference`.

A page marks each part with `<!-- generated: NAME -->` and `<!-- end -->`, and the rest of it is written by hand.
"""

import os
import re
from pathlib import Path

import click
import django

DOCS = Path(__file__).parent.parent / "docs"
PART = re.compile(r"(<!-- generated: (\w+) -->\n)(.*?)(<!-- end -->)", re.S)


def quoted(names):
    return ", ".join(f"`{name}`" for name in names)


def entry(name, summary, options=()):
    summary = " ".join(summary.split()).removesuffix(".")
    return f"- `{name}`: {summary}{f' ({quoted(options)})' if options else ''}.\n"


def listed(entries, undescribed):
    return "".join(entries) + (f"\nThere are also {quoted(undescribed)}.\n" if undescribed else "")


def commands(_written):
    from deskcheck.commands import COMMANDS

    def entries(name, command):
        if isinstance(command, click.Group):
            yield entry(name, command.help.split("\n\n")[0])
            for inner, subcommand in command.commands.items():
                yield from entries(f"{name} {inner}", subcommand)
            return
        context = click.Context(command)
        arguments = [
            each.make_metavar(context) for each in command.params if isinstance(each, click.Argument)
        ]
        options = [each for each in command.params if isinstance(each, click.Option) and not each.hidden]
        spellings = ["/".join(each.opts + each.secondary_opts) for each in options]
        yield entry(" ".join([name, *arguments]), command.help.split("\n\n")[0], spellings)

    return "".join(line for name in COMMANDS.names() for line in entries(name, COMMANDS[name]))


def settings(written):
    """Names and defaults come from the code. Each meaning is written on the page, and is kept."""
    from vmcontrol.plumbing.environment import Environment

    meanings = dict(re.findall(r"^\| `(\w+)` \|[^|]*\| (.*) \|$", written, re.M))
    rows = ["| Variable | Default | Meaning |\n|---|---|---|\n"]
    for field in Environment.model_fields.values():
        assert field.alias in meanings, f"Give {field.alias} a row with its meaning in docs/settings.md."
        default = f" `{field.default}` " if field.default else " "
        rows.append(f"| `{field.alias}` |{default}| {meanings[field.alias]} |\n")
    return "".join(rows)


def keys(_written):
    from benchmark.taskfile.spec import TaskSpec

    described = {name: field.description for name, field in TaskSpec.model_fields.items()}
    entries = [entry(name, summary) for name, summary in described.items() if summary]
    return listed(entries, [name for name, summary in described.items() if not summary])


def plugins(registry):
    from benchmark.taskfile.forms import form_of

    forms = {name: form_of(registry, name) for name in registry.names()}
    entries = []
    for name, form in forms.items():
        if form:
            rules = form.schema()["rules"]
            named = [f"rules.{each}" for each in rules.get("properties", ())] or ["rules"] if rules else []
            entries.append(
                entry(name, form.summary, [*named, *form.schema()["options"].get("properties", ())])
            )
    return listed(entries, [name for name, form in forms.items() if not form])


def checks(_written):
    from benchmark.checks import CHECKS

    return plugins(CHECKS)


def getters(_written):
    from benchmark.getters import GETTERS

    return plugins(GETTERS)


def steps(_written):
    from benchmark.setup_steps import SETUP_STEPS

    return plugins(SETUP_STEPS)


PARTS = {part.__name__: part for part in (commands, settings, keys, checks, getters, steps)}


def refreshed(text):
    return PART.sub(lambda found: f"{found[1]}\n{PARTS[found[2]](found[3])}\n{found[4]}", text)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    for page in DOCS.glob("*.md"):
        page.write_text(refreshed(page.read_text()))
