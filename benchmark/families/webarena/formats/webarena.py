"""WebArena and VisualWebArena results: `render_<task>.html`. It is split on its markers, and never served."""

import re
from collections.abc import Iterator

from benchmark.families.webarena.formats._webarena import (
    file_name,
    identify,
    log_link,
    nearness_links,
    other_names,
    rated,
)
from benchmark.formats._pictures import inline_picture
from benchmark.formats._records import EpisodeRecord, Format, Record, RunRecord, StepRecord, VerdictRecord
from benchmark.formats._source import BadFile, Source
from benchmark.formats._values import present, text
from vmcontrol.actions import Action
from vmcontrol.actions.parse import parse_action

_NAME = re.compile(r"render_(\d+)\.html")
# Nothing is escaped, so a page may hold the heading alone; the line after it makes the marker.
_PAGE = re.compile(r"<h2>New Page</h2>\s*<h3 class='url'>")
_RUNNER_STOP = re.compile(r"stop \[((?:Early stop|ERROR): .*)\]", re.DOTALL)
_CRASH = re.compile(r"\[Config file\]: (.*)\n\[Unhandled Error\] (.*)")


def claims(file: Source) -> bool:
    return bool(_NAME.fullmatch(file.name))


def read(file: Source) -> Iterator[Record]:
    header, *pages = _PAGE.split(file.text())
    task = dict(re.findall(r"^(\w+): (.*)$", _between(header, "<pre>", "</pre>") or "", re.MULTILINE))
    if "intent" not in task:
        raise BadFile(
            "It does not begin with the task, as a render does." if header.strip() else "It is empty."
        )
    folder, task_id = file.folder, file.name[len("render_") : -len(".html")]
    settings, logs = folder.settings("config.json"), _companion_text(folder, "log_files.txt").split()
    suite, key = identify(task_id, text(settings.get("test_config_base_dir")), task)
    name = text(settings.get("model")) or folder.path.name
    links = (*map(log_link, logs), *nearness_links(folder, given_together=not logs))
    run = RunRecord(
        f"{suite}:{folder.place}", name, suite, links=links, origin=folder.label, settings=settings
    )

    steps = []
    for number, page in enumerate(pages, 1):
        with file.guard(f"step {number}"):
            steps.append(_step(page, file))
    for step, page in zip(steps, pages[1:], strict=False):
        # The next page repeats the action, or tells the model why it failed.
        told = (
            _between(page, "<div class='prev_action'", "</div>\n<div class='predict_action'>") or ""
        ).partition(">")
        step.feedback = "" if told[2].split()[:1] == step.raw.split()[:1] else told[2]
    stopped = bool(steps) and steps[-1].raw.startswith("stop")
    crashes = {file_name(path): why for path, why in _CRASH.findall(_companion_text(folder, "error.txt"))}
    if crash := not stopped and crashes.get(f"{task_id}.json"):
        verdict = VerdictRecord("error", reason=crash)
    else:
        where = f"Import {', '.join(logs)}" if logs else "Put the run's log in its folder and import that"
        verdict = VerdictRecord(
            "unscored", reason=f"The imported file shows the steps, but not the score. {where} to add it."
        )
    site = re.search(r"\w+", task.get("sites", ""))
    yield EpisodeRecord(
        rated(run),
        key,
        verdict,
        app=site[0] if site else "",
        instruction=task["intent"],
        steps=steps,
        finished=stopped or bool(crash),
        **other_names(suite, task_id),
    )


def _companion_text(folder: Source, name: str) -> str:
    if file := folder.companion(name):
        with file.guard():
            return file.text()
    return ""


def _between(source: str, start: str, end: str) -> str | None:
    inside, found, _ = source.partition(start)[2].partition(end)
    return inside if found else None


def _step(page: str, file: Source) -> StepRecord:
    seen, _, predicted = page.rpartition("<div class='predict_action'>")

    def box(name: str) -> str | None:
        inside = _between(predicted, f"<div class='{name}'", "</pre></div>")
        return None if inside is None else inside.partition("<pre>")[2]

    if (shown := box("parsed_action")) is None:
        raise BadFile("It is cut off before the action.")
    state, _, rest = seen.partition("<div class='state_obv'><pre>")[2].rpartition("</pre><div>")
    return StepRecord(
        _action(shown),
        raw=shown,
        before=inline_picture(_between(rest, "<img src='data:", "'"), file),
        reasoning=box("raw_parsed_prediction") or "",
        observation=present(url=_between(seen, ">URL: ", "</a></h3>"), accessibility_tree=state),
    )


def _action(shown: str) -> Action:
    """From the render's display text, which differs from the command that the model wrote."""
    if runner := _RUNNER_STOP.fullmatch(shown):
        return Action(kind="tool", name="Stopped by the runner", arguments={"reason": runner[1]})
    if shown.strip().lower() == "none":
        return Action(kind="invalid", text="The runner found no action in the model's reply.")
    if shown.startswith("Attempt to perf"):
        return Action(kind="invalid", text=shown)
    command = shown if shown.startswith("stop") else re.split(r" where \[\w+\]", shown)[0].strip()
    if command.startswith("type"):
        # A pressed Enter is shown as white space at the end of the text.
        typed = command.removesuffix("]")
        command = f"{typed[:-1]}] [1]" if typed[-1] in " \n" else f"{typed}] [0]"
    return parse_action(re.sub(r"^press \['(.+)'\]$", r"press [\1]", command), "webarena")


format = Format("WebArena results", (".html",), claims, read)
