"""The words of the pages and the manual. `docs/glossary.md` is generated from here, as are the tooltips."""

import re
from collections.abc import Iterable

SECTIONS: dict[str, dict[str, str]] = {
    "Tasks and episodes": {
        "task": "One thing to do: an instruction, a starting state, and the checks that judge the result.",
        "suite": "A named set of tasks, such as one benchmark.",
        "solver": "The person or the agent that attempts a task.",
        "episode": "One attempt at one task, by a person or an agent.",
        "run": "The episodes of one agent or one person on one suite.",
        "step": "One action in an episode, with the screen before it and after it.",
        "seed": "A number that chooses a task's variable details. The same seed gives the same start.",
        "sandbox": "The isolated machine in which an episode takes place. Its screen is called the desktop.",
        "kit": "A set of applications that can be installed for tasks to use, such as LibreOffice.",
        "hint": "A step-by-step version of the instruction. Attempts that use it are scored separately.",
        "marks": "The numbered boxes that were drawn on the screenshot, so that the agent could name elements.",
        "taken over": "A person paused the agent and acted in its place, so the episode counts in no score.",
        "fork": "A new episode that replays the first steps of another and then goes its own way. "
        "It counts in no score.",
        "impossible task": "A task that nobody could do as it is written. The right answer is to say so.",
    },
    "Checks and verdicts": {
        "check": "A rule that compares what the solver left behind with what the task wanted.",
        "getter": "The part of a check that reads something, such as a file or the solver's answer.",
        "evidence": "What the checks read at the end of an episode. It is saved, so that the episode can be "
        "judged again.",
        "verdict": "The result of an episode's checks: passed, failed, error or unscored.",
        "error": "The episode could not be judged, because the agent crashed or Deskcheck had a fault.",
        "unscored": "No check could decide the episode, or its imported files hold no result.",
        "as published": "The result that the benchmark's original checks give, before Deskcheck corrected a "
        "bug or a dispute was upheld. Use it to compare with papers.",
        "reference solution": "A recorded, correct way to do a task.",
        "reference render": "A picture of how the result should look.",
        "gold file": "A file that holds the correct result, with which a check compares the solver's file.",
        "gold patch": "The real fix of a code-repair task.",
        "scene": "A page that is built from the patched code and rendered, to see whether the fix looks right.",
        "viewport": "The width and height of the browser window in which a page is rendered.",
        "SSIM": "Structural similarity of two pictures. It is 1 when they are identical, and lower as they differ.",
    },
    "Whether a task can be trusted": {
        "can run here": "This server has every application, file and setting that the task needs.",
        "validation": "An automatic test of a task: scripts attempt it, to see that a correct solution passes "
        "and that doing nothing fails.",
        "starts correctly": "Validation set the task up and saw that doing nothing fails. "
        "It has not necessarily seen a pass.",
        "validated": "Validation saw a correct solution pass, and saw that doing nothing fails.",
        "trusted": "A person has passed the task, its reference solution passed three times, doing nothing and "
        "giving up both fail, and no dispute is open.",
        "flaky": "The task's reference solution passes only some of the time.",
        "broken": "The task's correct solution fails, or doing nothing passes.",
        "near miss": "A correct result with one small mistake put in on purpose. A good check fails it.",
    },
    "Finding out why episodes fail": {
        "triage": "Sorting failed episodes by their causes, to see which problems matter most.",
        "cause": "The main reason why an episode failed, found by fixed rules and not by a model.",
        "flag": "A warning sign that a rule found in an episode's steps, such as a loop. No person has confirmed it.",
        "suspect verdict": "A verdict that a rule has found a reason to doubt.",
    },
    "Reviewing": {
        "label": "A person's judgement of an episode: whether the task was really done and, if not, why. "
        "A model's labels are always marked as a model's.",
        "kind of failure": "The category that a reviewer gives to a failure in a label.",
        "campaign": "A batch of episodes to review, or of tasks to solve, that is shared out among people.",
        "vote": "The first answer that a person submits on an item of a campaign. Later edits do not change it.",
        "blind": "The reviewer sees neither the agent's name, the verdict nor other people's labels before voting.",
        "adjudicate": "To give the final answer on an episode, usually because its reviewers disagree.",
        "dispute": "A claim that a verdict is wrong. A researcher upholds it or dismisses it.",
        "Cohen's kappa": "How well two people agree, beyond chance. 0 is chance and 1 is perfect. "
        "Above 0.6 is good, and above 0.8 is very good.",
        "Krippendorff's alpha": "How well all the reviewers agree, beyond chance. 0 is chance and 1 is perfect. "
        "From 0.67 it is usable, and from 0.8 it is good.",
    },
    "Leaderboards": {
        "95% interval": "The range in which the true score probably lies, given how few tasks were tried. "
        "More tasks make it narrower.",
        "paired test": "A statistical test that compares two agents task by task, on the tasks that both attempted.",
        "p-value": "How often chance alone would give a gap this large. Below 0.05, the gap is taken to be real.",
        "audit": "A blind review of a random sample of a run's episodes, which corrects its score for wrong verdicts.",
        "precision": "Of the episodes that were called a pass or a yes, the share that people confirm.",
        "recall": "Of the episodes that people call a pass or a yes, the share that was found.",
    },
}
MEANINGS = {term: meaning for terms in SECTIONS.values() for term, meaning in terms.items()}

# The words that are shown for stored states. The first holds a validation's statuses and a task's standings.
VALIDATION_WORDS = {
    "valid": "validated",
    "proven": "validated",
    "invalid": "broken",
    "unproven": "no pass seen",
    "runnable": "starts correctly",
    "untried": "not validated yet",
    "unrunnable": "could not start",
    "not set up": "could not start",
    "lacking": "cannot run here",
}
TRUST_WORDS = {"proven": "trusted", "unproven": "not yet trusted"}
FAULT_WORDS = {"evaluator": "check"}
_COMMAND = re.compile(r" \((?:deskcheck|sudo|--[\w-]+|/\S+) [^()]*\)")


def choices(states: Iterable[str], words: dict[str, str]) -> list[tuple[str, str]]:
    return [(state, words.get(state, state).capitalize()) for state in states]


def without_commands(message: str) -> str:
    """A message gives its command-line remedy in brackets. Pages offer their own."""
    return _COMMAND.sub("", message)
