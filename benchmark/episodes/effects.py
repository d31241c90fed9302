"""Carrying out an agent's action, whether on the screen, as code or with a tool."""

import time
from dataclasses import dataclass, field

from benchmark.episodes.uploading import UPLOADS, upload
from benchmark.family import Confinement, confinement_of
from benchmark.models import Episode
from benchmark.tools import ToolResult, call_tool, tools_for
from vmcontrol.actions import ENDINGS, Action
from vmcontrol.actions.spaces import Scale
from vmcontrol.errors import ActionError
from vmcontrol.frames import encode_png
from vmcontrol.input.navigation import ALIASES
from vmcontrol.input.perform import perform
from vmcontrol.sandbox import Sandbox

CODE_SECONDS, STEP_SECONDS = 60, 300
MAX_OUTPUT = 20_000
# Agents that write for pyautogui take these imports for granted. Their code points in the run's coordinates.
PRELUDE = """\
import sys, time, pyautogui
pyautogui.FAILSAFE = False
def rescale(x11, space, screen):
    move, position, across, down = x11._moveTo, x11._position, screen[0] / space[0], screen[1] / space[1]
    x11._moveTo = lambda x, y: move(round(x * across), round(y * down))
    x11._position = lambda: (round(position()[0] / across), round(position()[1] / down))
    x11._size = lambda: space
rescale(pyautogui.platformModule, {space}, {screen})
exec(compile(sys.stdin.read(), 'action', 'exec'))
"""


@dataclass
class Effect:
    said: list[str] = field(default_factory=list)
    picture: bytes | None = None
    ending: Action | None = None
    refused: bool = False


def carry_out(
    episode: Episode, sandbox: Sandbox, action: Action, scale: Scale, *, allow_code: bool
) -> Effect:
    """A sequence stops at its first ending, or at the first part that cannot be done."""
    effect, deadline = Effect(), time.monotonic() + STEP_SECONDS
    # What undoes each key and button that this step has pressed and not yet released
    held: list[Action] = []
    try:
        for position, part in enumerate(action.flattened()):
            if part.kind in ENDINGS:
                effect.ending = part
                break
            if position:
                _require_more_turn(episode, deadline)
                sandbox.settle(quiet=0.05, timeout=2)
            if part.kind == "command" and "shell" in tools_for(episode):
                part = Action(kind="tool", name="shell", arguments={"command": part.text})
            if part.kind == "tool":
                result = _use_tool(episode, sandbox, part, scale)
                effect.said.append(result.text)
                effect.picture = result.picture or effect.picture
            elif part.kind in ("code", "command"):
                effect.said.append(_run(episode, sandbox, part, scale, allow_code))
            else:
                _require_within_reach(episode, part)
                perform(sandbox, part)
                _note_held(held, part)
    except ActionError as error:
        for release in reversed(held):
            perform(sandbox, release)
        effect.said.append(str(error))
        effect.refused = True
    return effect


def _note_held(held: list[Action], part: Action) -> None:
    if part.kind in ("key_down", "key_up"):
        release = Action(kind="key_up", keys=part.keys)
    elif part.kind in ("mouse_down", "mouse_up"):
        release = Action(kind="mouse_up", button=part.button)
    else:
        return
    if part.kind != release.kind:
        held.append(release)
    elif release in held:
        held.remove(release)


def _require_more_turn(episode: Episode, deadline: float) -> None:
    if time.monotonic() > deadline:
        raise ActionError(f"The rest was not done, because one step lasts at most {STEP_SECONDS} seconds.")
    if Episode.objects.filter(pk=episode.pk).exclude(controller=None).exists():
        raise ActionError("The rest was not done, because a person took over.")


def _use_tool(episode: Episode, sandbox: Sandbox, action: Action, scale: Scale) -> ToolResult:
    """Uploads, and two calls of Anthropic's computer tool, need the run's coordinates."""
    if action.name == "cursor_position":
        x, y = Scale(scale.screen, scale.space).to_screen(*sandbox.call("pointer.position"))
        return ToolResult(f"X={x},Y={y}")
    if action.name in UPLOADS and action.name not in tools_for(episode):
        upload(episode, sandbox, action, scale)
        return ToolResult("")
    if action.name != "zoom":
        return call_tool(episode, sandbox, action.name, action.arguments)
    match action.arguments.get("region"):
        case [int(left), int(top), int(right), int(bottom)] if (
            0 <= left < right <= scale.space[0] and 0 <= top < bottom <= scale.space[1]
        ):
            (left, top), (right, bottom) = scale.to_screen(left, top), scale.to_screen(right, bottom)
            part = sandbox.screenshot().image().crop((left, top, max(right, left + 1), max(bottom, top + 1)))
            return ToolResult("", encode_png(part))
    raise ActionError("zoom needs a region on the screen, as [left, top, right, bottom].")


def _require_within_reach(episode: Episode, action: Action) -> None:
    """The phone answers for its own applications."""
    if action.kind != "navigate" or episode.spec.is_touch:
        return
    if (confinement := confinement_of(episode)) == Confinement.ONE_PAGE:
        raise ActionError("This task has one page, and nowhere else to go.")
    app = action.text.strip().lower()
    if action.name == "open_app" and ALIASES.get(app, app) != "browser" and confinement:
        raise ActionError("This task is done in the browser. No other application can be opened.")


def _run(episode: Episode, sandbox: Sandbox, action: Action, scale: Scale, allowed: bool) -> str:
    if not allowed:
        raise ActionError(f"{action.arguments.get('reason', '')} This run does not allow code.".strip())
    # pyautogui takes whole numbers only, so code cannot point in fractions.
    prelude = PRELUDE.format(
        space=scale.screen if scale.space == (1, 1) else scale.space, screen=scale.screen
    )
    command = ["python", "-c", prelude] if action.kind == "code" else ["bash", "-s"]
    if confinement_of(episode):
        if not (jail := sandbox.call("confinement.jail")):
            raise ActionError(
                "Code cannot run in this task, as this backend cannot keep it from the browser."
            )
        command = [*jail, *command]
    seconds = min(max(CODE_SECONDS, action.seconds), STEP_SECONDS)
    done = sandbox.run(command, timeout=seconds, stdin=action.text.encode(errors="replace"))
    output = done.stdout + done.stderr
    if len(output) > MAX_OUTPUT:
        output = f"{output[: MAX_OUTPUT // 2]}\n[cut]\n{output[-MAX_OUTPUT // 2 :]}"
    if done.returncode is None:
        raise ActionError(f"{output}\nStopped after {seconds:g} seconds.".lstrip())
    if done.returncode:
        raise ActionError(f"{output.rstrip()}\nExit status {done.returncode}.".lstrip())
    return output
