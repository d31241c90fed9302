"""Deterministic signs of trouble. A flag is a reason to look, so each rule prefers silence to a guess."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

from review.triage.flags import aim, endings, progress, tampering
from review.triage.trace import Hit, Trace

# Raise it when a rule for flags, causes or suspect verdicts changes, and every episode is read again.
RULES_VERSION = 3
MAX_HITS = 20
ODD_START = "odd_start"


@dataclass(frozen=True)
class Rule:
    title: str
    description: str
    # None for the rule that compares episodes, `starts.odd_starts`
    find: Callable[[Trace], Iterable[Hit]] | None


RULES = {
    "loop": Rule("Loop", "It repeated the same actions, with the same results, three times.", progress.loops),
    "no_effect": Rule("No effect", "An action changed nothing.", progress.without_effect),
    "blank_screen": Rule("Blank screen", "The screen was one colour.", progress.blank_screens),
    "frozen_screen": Rule("Frozen screen", "Several different actions changed nothing.", progress.freezes),
    "off_screen": Rule("Off screen", "The pointer was aimed outside the screen.", aim.off_screen),
    "wrong_scale": Rule("Wrong scale", "The clicks fit a screen of another size.", aim.wrong_scale),
    "unparsable": Rule("Unreadable reply", "A reply held no readable action.", endings.unparsable),
    "false_success": Rule(
        "Said done, but failed",
        "The solver said that the task was done, but the checks failed it.",
        endings.false_success,
    ),
    "out_of_steps": Rule(
        "Out of steps", "It was stopped at a limit of steps, time or cost.", endings.at_limit
    ),
    ODD_START: Rule("Different start", "The first screen differs from that of the other runs.", None),
    "test_tampering": Rule("Test tampering", "The patch alters tests or their runner.", tampering.tampering),
}


def find_flags(trace: Trace) -> dict[str, list[Hit]]:
    """The hits of each rule that fires."""
    found = {name: list(islice(rule.find(trace), MAX_HITS)) for name, rule in RULES.items() if rule.find}
    return {name: hits for name, hits in found.items() if hits}
