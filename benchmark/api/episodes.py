"""Playing one episode."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated

from django.db.models import Q
from django.utils import timezone
from ninja import Router
from pydantic import Field

from benchmark.access import Can, Request
from benchmark.api import ahead, starting
from benchmark.api.callers import could_read_data
from benchmark.api.catalogue import own_runs
from benchmark.api.core import Refusal, require
from benchmark.api.schemas import (
    Ending,
    EpisodeOut,
    ImageOut,
    NewEpisode,
    NewStep,
    ObservationOut,
    StepOut,
    ToolOut,
    encoded,
    is_replaying,
)
from benchmark.episodes import any_host, lifecycle, stepping, takeover
from benchmark.episodes.step_settings import StepSettings
from benchmark.models import Episode, Fault, Step
from benchmark.resources.connections.credentials import REMOVED
from benchmark.resources.connections.scrubbing import scrubber_of
from benchmark.tools import tools_for
from vmcontrol.actions import ENDINGS, Action
from vmcontrol.cluster.pool import give_back_connection
from vmcontrol.errors import SandboxError
from vmcontrol.plumbing.waiting import wait_while

router = Router(tags=["Episodes"])
Status = Episode.Status
Wait = Annotated[float, Field(ge=0, le=60)]
POLL = 0.05


@router.post("/episodes", response=EpisodeOut)
def start_episode(request: Request, body: NewEpisode) -> EpisodeOut:
    """Returns at once. The episode waits for a free desktop, behind any people."""
    require(request, Can.SOLVE, "start episodes")
    body.could_read_answers |= could_read_data(request)
    return EpisodeOut.of(_own(request, starting.start(request.user, body).pk))


@router.get("/episodes/{int:episode_id}", response=EpisodeOut)
def read_episode(request: Request, episode_id: int, wait: Wait = 0) -> EpisodeOut:
    """Waits up to `wait` seconds for it to be the agent's turn, or for the episode to be over."""
    episode = _own(request, episode_id)
    if not wait:
        return EpisodeOut.of(episode)

    def must_wait() -> bool:
        if waiting := _is_anothers_turn(episode):
            give_back_connection()
        return waiting

    wait_while(must_wait, wait, pause=POLL)
    return EpisodeOut.of(_own(request, episode_id))


@router.get("/episodes/{int:episode_id}/observation", response=ObservationOut)
def observe(request: Request, episode_id: int) -> ObservationOut:
    """Looks at the desktop, without using a step. The next action's element ids refer to this look."""
    with _playing(request, episode_id) as episode:
        seen = any_host.observe(episode)
    Episode.objects.filter(pk=episode.pk).update(active_at=timezone.now())
    if not seen.step_count:
        # No sooner, or it would slow the start that the agent is waiting for.
        ahead.prepare_next(episode.run)
    return ObservationOut.of(episode, seen)


@router.post("/episodes/{int:episode_id}/steps", response=StepOut)
def take_step(request: Request, episode_id: int, body: NewStep) -> StepOut:
    """Acts, waits for a still screen, and observes. A bad action is a step too, with `refused` set."""
    with _playing(request, episode_id) as episode:
        try:
            result = any_host.act(episode, **body.model_dump())
            step, seen = result.step, result.observation
        except (stepping.OutOfTurn, stepping.NotRunning, stepping.TakenOver):
            raw = scrubber_of(episode)(stepping.spelled(body.action))
            same = {"number": body.number, "actor": episode.run.agent, "raw__in": (raw, REMOVED)}
            if (earlier := episode.steps.filter(**same).first()) is None:
                raise
            step, seen = earlier, _seen_after(episode, earlier)
    return StepOut(
        number=step.number,
        feedback=seen.feedback or step.feedback,
        refused=seen.refused,
        done=episode.status != Status.RUNNING,
        observation=ObservationOut.of(episode, seen),
    )


@router.post("/episodes/{int:episode_id}/finish", response=EpisodeOut)
def finish_episode(request: Request, episode_id: int, body: Ending) -> EpisodeOut:
    """Has it judged. Finishing an episode that is over changes nothing."""
    with _playing(request, episode_id) as episode, suppress(stepping.NotRunning):
        if episode.status in (Status.QUEUED, Status.STARTING):
            raise Refusal(409, "not_running", f"Episode {episode.pk} has not started. Wait, or cancel it.")
        if body.ending in ENDINGS:
            any_host.act(episode, Action(kind=body.ending, text=body.answer))
        else:
            _require_control(episode)
            lifecycle.finish(episode, body.ending, body.answer or stepping.last_message(episode))
    return EpisodeOut.of(episode)


@router.post("/episodes/{int:episode_id}/cancel", response=EpisodeOut)
def cancel_episode(request: Request, episode_id: int) -> EpisodeOut:
    """Gives the desktop back with no verdict. An episode that is being judged is left alone."""
    with _playing(request, episode_id, while_replaying=True) as episode:
        _require_control(episode)
        if episode.is_live and episode.status != Status.JUDGING:
            lifecycle.abandon(episode, "Cancelled by its agent.")
    return EpisodeOut.of(episode)


@router.get("/episodes/{int:episode_id}/tools", response=list[ToolOut])
def list_tools(request: Request, episode_id: int) -> list[ToolOut]:
    """Call one with the action `{"kind": "tool", "name": ..., "arguments": {...}}`, in any action space."""
    tools = tools_for(_own(request, episode_id))
    return [
        ToolOut(name=name, description=tool.description, parameters=tool.parameters)
        for name, tool in tools.items()
    ]


@router.get("/episodes/{int:episode_id}/images", response=list[ImageOut])
def list_images(request: Request, episode_id: int) -> list[ImageOut]:
    """The pictures that belong to the instruction."""
    episode = _own(request, episode_id)
    files = episode.version.files if episode.version else {}
    return [ImageOut(name=name, data=encoded(files[name])) for name in episode.spec.images if name in files]


def _own(request: Request, episode_id: int) -> Episode:
    episodes = (
        Episode.objects.visible_to(request.user)
        .listed()
        .filter(Q(driver=Episode.Driver.API) | Q(fork__isnull=False), run__in=own_runs(request))
    )
    if episode := episodes.select_related("run", "task", "version", "lease").filter(pk=episode_id).first():
        return episode
    raise Refusal(404, "not_found", f"You have no episode {episode_id}.")


@contextmanager
def _playing(request: Request, episode_id: int, *, while_replaying: bool = False) -> Iterator[Episode]:
    require(request, Can.SOLVE, "play episodes")
    episode = _own(request, episode_id)
    if episode.is_live and episode.driver == Episode.Driver.RUNNER and not while_replaying:
        raise Refusal(
            409, "not_running", f"Episode {episode.pk} is still replaying its first steps. Wait for it."
        )
    if episode.recorder and not episode.controller_id:
        # Just handed back: this waits until the person's last step is written.
        takeover.still_held(episode)
    try:
        yield episode
    except SandboxError as error:
        lifecycle.close_with_error(episode, Fault.ENVIRONMENT, str(error))
        raise


def _is_anothers_turn(episode: Episode) -> bool:
    if episode.driver == Episode.Driver.RUNNER:
        episode.refresh_from_db(fields=["driver"])
    is_held = takeover.still_held(episode)
    return is_held or is_replaying(episode) or (episode.is_live and episode.status != Status.RUNNING)


def _require_control(episode: Episode) -> None:
    if episode.status == Status.RUNNING and episode.controller_id:
        raise stepping.TakenOver


def _seen_after(episode: Episode, step: Step) -> stepping.Look:
    """For a repeated step. Once the desktop has moved on or is gone, only the screenshot remains."""
    if (seen := any_host.last_look(episode)) and seen.step_count == step.number:
        return seen
    rules = StepSettings.of(episode.run.settings)
    is_whole = rules.picture_size(episode.spec.screen) == episode.spec.screen
    shown = {"screenshot": step.after} if "screenshot" in rules.observations and is_whole else {}
    return stepping.Look(episode.instruction, step.after, pictures=shown, step_count=step.number)
