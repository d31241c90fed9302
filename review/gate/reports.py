"""A comparison as Markdown, as JUnit XML and as JSON. `site` is the address that links start with."""

import re
from collections import Counter
from typing import Any
from xml.etree import ElementTree

from django.urls import reverse

from benchmark.core.commands import printable
from review.boards.sentences import count_of
from review.gate.comparison import Case, Comparison, Result

ROWS_SHOWN = 20


def headline(comparison: Comparison) -> str:
    if comparison.result == Result.REGRESSION:
        return "Regression: the candidate is really worse than the baseline"
    if comparison.result == Result.ERRORS:
        return "Incomplete: errors of the environment left tasks with no result"
    return "No regression" + (": the candidate is really better" if comparison.is_better else " was shown")


def sentences(comparison: Comparison) -> list[str]:
    scored = [case for case in comparison.cases if case.meeting != "unscored"]
    said = [
        f"The two runs share {count_of(len(comparison.cases), 'task')}, with {len(scored):,} scored for both."
    ]
    if comparison.difference and comparison.p is not None:
        ours, theirs = (
            " of ".join(f"{sum(counts):,}" for counts in zip(*side, strict=True))
            for side in ([case.candidate for case in scored], [case.baseline for case in scored])
        )
        points, low, high = (100 * each for each in comparison.difference)
        met = Counter(case.meeting for case in scored)
        said += [
            f"The candidate passed {ours} episodes, and the baseline passed {theirs}.",
            f"It did worse on {count_of(met['worse'], 'task')} and better on {met['better']:,}.",
            f"The difference is {points:+.1f} points (95% interval {low:+.1f} to {high:+.1f}, p = {comparison.p:.2g}).",
        ]
    if errors := sum(len(case.errors) for case in comparison.cases):
        said.append(
            f"The candidate has {count_of(errors, 'episode')} with no score, through no fault of the agent."
        )
    if comparison.left_out:
        said.append(
            f"The test leaves out {count_of(comparison.left_out, 'task')} of the baseline that the candidate "
            "did not run, or ran in another version or with other checks."
        )
    return said + comparison.notes


def as_markdown(comparison: Comparison, site: str) -> str:
    ours, theirs = (
        f"[{_text(run.name)}]({site}{run.get_absolute_url()})"
        for run in (comparison.candidate, comparison.baseline)
    )
    lines = [f"## {headline(comparison)}", ""]
    lines += [f"This compares {ours} with the baseline {theirs} on {_text(comparison.baseline.suite.name)}."]
    lines += map(_text, sentences(comparison))
    tables = {
        "Newly failed": [(case, case.failed[0]) for case in comparison.newly_failed],
        "Not scored": [(case, case.errors[0]) for case in comparison.with_errors],
    }
    for title, rows in tables.items():
        if rows:
            lines += ["", f"### {title}", "", "| Task | Baseline | Candidate | Cause |", "|---|---|---|---|"]
        for case, episode in rows[:ROWS_SHOWN]:
            cells = [
                f"[{_text(case.task)}]({_link(site, episode)})",
                *map(_passes, (case.baseline, case.candidate)),
            ]
            lines.append(f"| {' | '.join(cells)} | {_text(comparison.causes[episode][:200])} |")
        if rest := rows[ROWS_SHOWN:]:
            query = {"before": comparison.baseline.pk, "after": comparison.candidate.pk}
            lines += [
                "",
                f"[See {count_of(len(rest), 'more task')}]({site}{reverse('triage:runs', query=query)}).",
            ]
    return "\n".join(lines) + "\n"


def _passes(tally: tuple[int, int]) -> str:
    return "{} of {} passed".format(*tally) if tally[1] else "no score"


def _text(words: str) -> str:
    """Names and causes come from agents, and must not become links, markup or mentions in a pull request."""
    escaped = re.sub(r"[\\`*_\[\]<>|&~$#]", r"\\\g<0>", printable(words))
    return re.sub(r"@|:(?=//)|(?<=www)\.", "\\g<0>\u200b", escaped)


def _link(site: str, episode: int) -> str:
    return site + reverse("episode", args=[episode])


def as_junit(comparison: Comparison, site: str) -> bytes:
    """A case fails only when the gate does, because many CI systems fail a build for any failed case."""
    name = comparison.baseline.suite.name
    suite = ElementTree.Element("testsuite", name=f"deskcheck gate: {name}")
    mark = {Result.REGRESSION: "failure", Result.ERRORS: "error"}.get(comparison.result)
    _add_case(
        suite, name, "No regression against the baseline", mark, headline(comparison), sentences(comparison)
    )
    for case in comparison.cases:
        mark, message = _standing(case, comparison.result)
        episodes = [pk for pk in (*case.failed, *case.errors) if pk in comparison.causes]
        details = [f"{_link(site, pk)} {comparison.causes[pk]}" for pk in episodes]
        _add_case(suite, f"{name}.tasks", case.task, mark, message, details)
    counted = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    suite.attrib |= {total: str(len(suite.findall(path))) for total, path in counted.items()}
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True)


def _standing(case: Case, result: Result) -> tuple[str | None, str]:
    tallies = f"Baseline: {_passes(case.baseline)}. Candidate: {_passes(case.candidate)}."
    if case.meeting == "worse" and result == Result.REGRESSION:
        return "failure", f"Newly failed. {tallies}"
    if case.errors and result == Result.ERRORS:
        return "error", f"Not scored. {tallies}"
    if case.meeting == "worse":
        return "skipped", f"Newly failed, which may be chance. {tallies}"
    return None if case.candidate[0] else "skipped", tallies


def _add_case(
    suite: ElementTree.Element, group: str, name: str, mark: str | None, message: str, details: list[str]
) -> None:
    case = ElementTree.SubElement(suite, "testcase", classname=group, name=printable(name))
    if mark:
        ElementTree.SubElement(case, mark, message=message).text = "\n".join(map(printable, details))
    else:
        ElementTree.SubElement(case, "system-out").text = "\n".join(map(printable, [message, *details]))


def as_json(comparison: Comparison, site: str) -> dict[str, Any]:
    def listed(case: Case, episodes: list[int]) -> list[dict[str, Any]]:
        return [
            {"task": case.task, "episode": pk, "cause": comparison.causes[pk], "link": _link(site, pk)}
            for pk in episodes
        ]

    return {
        "result": comparison.result.value,
        "summary": " ".join([f"{headline(comparison)}.", *sentences(comparison)]),
        "candidate": comparison.candidate.pk,
        "baseline": comparison.baseline.pk,
        "tasks": len(comparison.cases),
        "left_out": comparison.left_out,
        "difference": comparison.difference._asdict() if comparison.difference else None,
        "p": comparison.p,
        "newly_failed": [each for case in comparison.newly_failed for each in listed(case, case.failed)],
        "errors": [each for case in comparison.with_errors for each in listed(case, case.errors)],
    }
