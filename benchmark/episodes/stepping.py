"""The one place where an agent observes and acts on a running episode, as its run's settings say.

It runs on the host that has the desktop; `any_host` gets a call there. Both functions raise SandboxError if the
desktop is lost, and the caller then ends the episode as an error.
"""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction

from benchmark.core import blobs
from benchmark.episodes import lifecycle
from benchmark.episodes.effects import Effect, carry_out
from benchmark.episodes.step_settings import StepSettings
from benchmark.harness.ledger import add_step
from benchmark.models import Episode, Step
from benchmark.resources.connections.scrubbing import scrubber_of
from benchmark.resources.connections.secrets import secrets_of
from vmcontrol.actions import Action
from vmcontrol.actions.parse import parse_action
from vmcontrol.actions.spaces import Scale
from vmcontrol.cluster.hosts import backend_here
from vmcontrol.errors import DeskcheckError, SandboxError
from vmcontrol.observations import OBSERVATIONS, Scene
from vmcontrol.plumbing.files import file_lock, written_whole
from vmcontrol.sandbox import QUIET, Sandbox

# Longer text goes into a blob, so that a replay loads it only when asked.
INLINE_TEXT = 2000
MEMORY = "seen.json"
INTERRUPTED = (
    "Deskcheck was interrupted during this step, which may have been done in part. It was not repeated."
)


class NotRunning(DeskcheckError):
    """The episode has not started, or has ended."""


class TakenOver(DeskcheckError):
    """Nothing was done. Wait until `episode.controller` is empty, observe, and decide again."""

    def __init__(
        self, message: str = "A person has taken over this desktop. Wait until they hand it back."
    ) -> None:
        super().__init__(message)


class Outdated(TakenOver):
    """A person has acted since the agent last looked, and has handed back."""


class OutOfTurn(DeskcheckError):
    """Nothing was done, because the step's number is not the next one."""


@dataclass(frozen=True)
class Look:
    instruction: str
    # The blob of the whole screen, for the record. The agent is shown `pictures` and `texts`.
    frame: str
    # What came of the last action: a tool's output, or why it was refused
    feedback: str = ""
    refused: bool = False
    # PNG blobs and text, by the names in the run's `observations`. A tool's picture is `tool_picture`.
    pictures: dict[str, str] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    # How many steps had been taken
    step_count: int = 0
    # Where each element id points, in screen pixels
    targets: dict[str, tuple[int, int]] = field(default_factory=dict)


@dataclass(frozen=True)
class StepResult:
    step: Step
    observation: Look
    # The episode is now `judging`, after an ending or the last allowed step.
    ended: bool

    @property
    def refused(self) -> bool:
        """The action was not understood, or could not be done. The feedback says why."""
        return self.observation.refused


def observe(episode: Episode) -> Look:
    """Look at the desktop. The next action's element ids refer to this look, and its step records it."""
    with _turn(episode) as memory:
        observation = _look(episode, lifecycle.sandbox_of(episode))
        _remember(memory, observation)
        return observation


def act(
    episode: Episode,
    action: Any,
    *,
    number: int | None = None,
    actor: str = "",
    reasoning: str = "",
    raw: str = "",
    told: Mapping[str, str] | None = None,
    tokens_in: int | None = None,
    tokens_out: int | None = None,
    cost: float | None = None,
    pause: float | None = None,
    quiet: float | None = None,
) -> StepResult:
    """Take one step. A bad action is a step too, with the cause as its feedback.

    `action` is text or JSON in the run's action space and coordinates, or an `Action` in screen pixels.
    With `number`, it acts only if that is the next step, so a caller that repeats itself cannot act twice.
    `told` is whatever else the agent was given for this step, by name, such as its prompt.
    `pause` replaces the run's bound on the wait for a screen that has been still for `quiet` seconds.
    With no `quiet`, the wait also ends once every program sleeps with nothing due.
    """
    rules = StepSettings.of(episode.run.settings)
    scale = rules.scale(episode.spec.screen)
    with _turn(episode) as memory:
        if episode.controller_id:
            raise TakenOver
        sandbox = lifecycle.sandbox_of(episode)
        seen = _recall(memory) or _look(episode, sandbox)
        if seen.step_count != episode.step_count:
            raise Outdated("A person took over and acted, so this action was not done. Look again.")
        if number not in (None, episode.step_count + 1):
            raise OutOfTurn(f"The next step is number {episode.step_count + 1}, not {number}.")
        if not isinstance(action, Action):
            raw = raw or spelled(action)
            action = _parse(action, rules.action_space, scale)
        action = _aimed(action, seen.targets)
        began = time.monotonic()
        if _is_first_try(memory.parent, episode.step_count + 1):
            effect = carry_out(episode, sandbox, action, scale, allow_code=rules.allow_code)
        else:
            effect = Effect([INTERRUPTED], refused=True)
        if (bound := rules.pause if pause is None else pause) and action is not effect.ending:
            _wait_for_stillness(episode, sandbox, began, quiet, bound)
        after = _look(episode, sandbox)
        if effect.picture:
            after.pictures["tool_picture"] = blobs.put(effect.picture, "png")
        # A render is the outcome of its step. A zoom is only a closer look.
        outcome = after.frame if action.name == "zoom" else after.pictures.get("tool_picture", after.frame)
        shown, said = _record(episode, seen, told or {}), _storable("\n".join(effect.said))
        # As one, so that no crash leaves an episode running after the step that ended it.
        with transaction.atomic():
            step = add_step(
                episode,
                action,
                before=seen.frame,
                after=outcome,
                actor=actor or episode.run.agent,
                reasoning=_storable(reasoning),
                raw=_storable(raw),
                feedback=said,
                observation=shown,
                tokens_in=tokens_in,
                tokens_out=tokens_out,
                cost=cost,
            )
            # The agent reads what came back, keys and all. Only the record is scrubbed.
            feedback = secrets_of(episode).conceal(said)
            after = replace(after, feedback=feedback, refused=effect.refused, step_count=step.number)
            _remember(memory, after)
            if effect.ending:
                lifecycle.finish(
                    episode, effect.ending.kind, _storable(effect.ending.text) or last_message(episode)
                )
            elif step.number >= rules.max_steps:
                lifecycle.finish(episode, "out_of_steps", last_message(episode))
        return StepResult(step, after, episode.status != Episode.Status.RUNNING)


def last_look(episode: Episode) -> Look | None:
    """What the agent was last shown, with no new look. None once the desktop is gone."""
    with suppress(FileNotFoundError):
        return _recall(settings.RUNTIME.sandboxes / episode.lease.name / MEMORY) if episode.lease else None
    return None


def spelled(action: Any) -> str:
    """An agent's action, as a step's `raw` holds it."""
    return _storable(action if isinstance(action, str) else json.dumps(action, ensure_ascii=False))


def last_message(episode: Episode) -> str:
    """Some action spaces give the answer in one step, and end in another."""
    step = episode.steps.filter(action__kind="message").last()
    return _storable(secrets_of(episode).unseal(step.parsed_action().text)) if step else ""


@contextmanager
def _turn(episode: Episode) -> Iterator[Path]:
    """One caller at a time, in any process. Yields the file of the last look, which goes with the sandbox."""
    require_running(episode)
    assert episode.lease
    folder = settings.RUNTIME.sandboxes / episode.lease.name
    try:
        with file_lock(folder / "turn.lock"):
            require_running(episode)
            yield folder / MEMORY
    except (SandboxError, OSError) as error:
        # A cancelled episode loses its desktop in the middle of a step, which is nobody's fault.
        require_running(episode)
        if isinstance(error, SandboxError):
            raise
        if isinstance(error, FileNotFoundError):
            raise SandboxError("The sandbox has stopped.") from error
        raise SandboxError(f"The step could not be stored: {error.strerror or error}.") from error


def require_running(episode: Episode) -> None:
    episode.refresh_from_db(fields=["status", "controller_id", "step_count"])
    if episode.status != Episode.Status.RUNNING:
        raise NotRunning(f"Episode {episode.pk} is {episode.status}, not running.")


def _wait_for_stillness(
    episode: Episode, sandbox: Sandbox, began: float, quiet: float | None, timeout: float
) -> None:
    if quiet is None and episode.lease and backend_here(episode.lease.backend).is_a_jail:
        sandbox.settle_after(began, timeout=timeout)
    else:
        sandbox.settle(quiet=QUIET if quiet is None else quiet, timeout=timeout)


def _look(episode: Episode, sandbox: Sandbox) -> Look:
    rules, screen = StepSettings.of(episode.run.settings), episode.spec.screen
    scene = Scene(sandbox, rules.space(screen), rules.picture_size(screen))
    frame = blobs.put(scene.frame.png, "png")
    pictures, texts = {}, {}
    for name in rules.observations:
        if isinstance(shown := OBSERVATIONS[name](scene), str):
            texts[name] = shown
        else:
            pictures[name] = frame if shown is scene.frame.png else blobs.put(shown, "png")
    return Look(
        episode.instruction,
        frame,
        pictures=pictures,
        texts=texts,
        step_count=episode.step_count,
        targets=scene.targets(),
    )


def _is_first_try(folder: Path, number: int) -> bool:
    """Noted before acting, because a process can die between acting and recording the step."""
    try:
        (folder / f"began-{number}").touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _storable(text: str) -> str:
    """JSON can carry half a surrogate pair, which no database can."""
    return text.encode(errors="replace").decode()


def _remember(memory: Path, observation: Look) -> None:
    with written_whole(memory) as draft:
        draft.write(json.dumps(vars(observation)).encode())


def _recall(memory: Path) -> Look | None:
    return Look(**json.loads(memory.read_text())) if memory.exists() else None


def _parse(said: Any, action_space: str, scale: Scale) -> Action:
    # No other action space has a way to call a tool or to run a script.
    is_call = isinstance(said, dict) and said.get("kind") in ("tool", "code", "command")
    return parse_action(said, "deskcheck" if is_call else action_space, scale)


def _aimed(action: Action, targets: dict[str, tuple[int, int]]) -> Action:
    """With the point of each element id. An unknown id stays without one, and is refused when performed."""
    if action.parts:
        return action.model_copy(update={"parts": tuple(_aimed(part, targets) for part in action.parts)})
    if action.x is None and action.element in targets:
        x, y = targets[action.element]
        return action.model_copy(update={"x": x, "y": y})
    return action


def _record(episode: Episode, seen: Look, told: Mapping[str, str]) -> dict[str, Any]:
    record: dict[str, Any] = {
        name: {"blob": blob} for name, blob in seen.pictures.items() if blob != seen.frame
    }
    for name, text in scrubber_of(episode)({**seen.texts, **told}).items():
        long = len(text) > INLINE_TEXT
        record[name] = {"blob": blobs.put(text.encode(errors="replace"), "txt")} if long else text
    return record
