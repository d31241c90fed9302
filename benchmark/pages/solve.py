"""The live page, for the person who solves and for those who watch."""

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse, HttpResponseBadRequest, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from benchmark.access import Can, Request, requires
from benchmark.episodes import lifecycle
from benchmark.episodes.playback import on_touch_screen
from benchmark.harness.ledger import change
from benchmark.models import Episode, Run, Suite, Task
from benchmark.runs import solving
from benchmark.runs.live import forks
from benchmark.runs.live.models import Fork
from benchmark.taskfile.spec import TaskError
from benchmark.views.episodes import visible_episode
from benchmark.views.lists import number
from vmcontrol.actions import ENDINGS
from vmcontrol.actions.describe import describe
from vmcontrol.cluster import hosts, placement
from vmcontrol.errors import DeskcheckError
from vmcontrol.input.perform import MAX_TEXT

# In the session: whether the next task may come from any suite
ANY_SUITE = "any_suite"
# Shortcuts that the browser or the host's desktop keeps for itself
SHORTCUTS = (
    "Alt+Tab",
    "Ctrl+Tab",
    "Ctrl+N",
    "Ctrl+T",
    "Ctrl+W",
    "Ctrl+Q",
    "Ctrl+Alt+T",
    "Alt+F4",
    "Escape",
    "F11",
)


@requires(Can.SOLVE)
@require_POST
def solve(request: Request, task_id: int) -> HttpResponse:
    return _take(request, get_object_or_404(Task, pk=task_id))


@requires(Can.SOLVE)
@require_POST
def solve_next(request: Request, suite_name: str = "") -> HttpResponse:
    """`onward` goes on as the person began: in this suite, or through all of them."""
    if "onward" not in request.POST:
        request.session[ANY_SUITE] = not suite_name
    suite = (
        None
        if request.session.get(ANY_SUITE) or not suite_name
        else get_object_or_404(Suite, name=suite_name)
    )
    if task := solving.next_task(request.user, suite):
        return _take(request, task)
    messages.success(request, f"You have done every task {f'of {suite} ' if suite else ''}that runs here.")
    return redirect("home")


def _take(request: Request, task: Task, seed: int | None = None) -> HttpResponse:
    try:
        episode = solving.take(request.user, task, seed)
    except solving.AlreadySolving as busy:
        messages.warning(request, str(busy))
        episode = busy.episode
    except TaskError as error:
        messages.error(request, str(error))
        return redirect(task)
    return redirect("live", episode.pk)


@requires(Can.BROWSE)
def live(request: Request, episode_id: int) -> HttpResponse:
    episode = visible_episode(request, episode_id)
    if not episode.is_live or episode.version is None:
        return redirect(episode)
    context = {
        "episode": episode,
        "in_control": _in_control(request, episode),
        "own_episode": _in_control(request, episode) and _is_a_try(episode),
        "awaits_fork": _awaits_fork(request, episode),
        "images": episode.version.pictures(episode.spec),
        "step_by_step": solving.step_by_step(episode),
        "shortcuts": SHORTCUTS,
        "max_text": MAX_TEXT,
        "state": _state(request, episode),
    }
    return render(request, "episodes/live.html", context)


@requires(Can.BROWSE)
def live_state(request: Request, episode_id: int) -> JsonResponse:
    return JsonResponse(_state(request, visible_episode(request, episode_id)))


def _state(request: Request, episode: Episode) -> dict[str, object]:
    waiting = episode.lease if episode.lease and episode.lease.slot is None else None
    steps = episode.steps.filter(number__gt=number(request, "after"))
    return {
        "status": episode.status,
        "progress": episode.progress,
        # A set-up step may learn it from the application.
        "instruction": episode.instruction,
        "place": placement.place_in_line(waiting) if waiting else None,
        "desktops": hosts.total_places() if waiting else None,
        "in_control": _in_control(request, episode),
        "controller": episode.controller_id,
        # Theirs, but their role no longer lets them solve
        "locked_out": episode.controller_id == request.user.pk and not request.user.can(Can.SOLVE),
        "elapsed": episode.elapsed() if episode.seconds is None else episode.seconds,
        "idle_limit": settings.IDLE_SECONDS,
        "idle": (timezone.now() - episode.active_at).total_seconds(),
        "steps": [
            {
                "actor": step.actor,
                "number": step.number,
                "text": describe(step.parsed_action(), touch=on_touch_screen(episode)),
                "reasoning": step.reasoning,
            }
            for step in steps
        ],
    }


def _in_control(request: Request, episode: Episode) -> bool:
    return episode.controller_id == request.user.pk and request.user.can(Can.SOLVE)


def _awaits_fork(request: Request, episode: Episode) -> bool:
    """A person's fork is a runner's until its steps have been replayed."""
    is_theirs = episode.run.kind == Run.Kind.PERSON and episode.run.user_id == request.user.pk
    return is_theirs and episode.driver == Episode.Driver.RUNNER


def _is_a_try(episode: Episode) -> bool:
    """A person's own, and neither an agent's that they took over nor one on a draft."""
    return episode.driver == Episode.Driver.PERSON and episode.run.kind != Run.Kind.VALIDATION


def _controlled(request: Request, episode_id: int) -> Episode:
    episode = visible_episode(request, episode_id)
    if episode.controller_id != request.user.pk:
        raise PermissionDenied
    return episode


@requires(Can.SOLVE)
@require_POST
def finish(request: Request, episode_id: int) -> HttpResponse:
    episode = _controlled(request, episode_id)
    ending, answer = request.POST.get("ending", ""), request.POST.get("answer", "").replace("\0", "")
    if ending not in ENDINGS or len(answer) > MAX_TEXT:
        return HttpResponseBadRequest(f"End with done, fail or give_up, and at most {MAX_TEXT} characters.")
    lifecycle.finish(episode, ending, answer if ending == "done" else "")
    return redirect("live", episode.pk)


@requires(Can.SOLVE)
@require_POST
def restart(request: Request, episode_id: int) -> HttpResponse:
    """A fresh desktop, or with `leave`, none. The steps so far stay, in an abandoned episode."""
    if _awaits_fork(request, waiting := visible_episode(request, episode_id)):
        lifecycle.abandon(waiting, "Left by the solver.")
        return redirect("home")
    episode = _controlled(request, episode_id)
    if episode.status not in solving.UNDER_WAY or not _is_a_try(episode):
        return redirect(episode)
    if "leave" in request.POST:
        lifecycle.abandon(episode, "Left by the solver.")
        return redirect("home")
    lifecycle.abandon(episode, "Reset by the solver.")
    if (fork := Fork.objects.filter(episode=episode).first()) and fork.source:
        try:
            return redirect("live", forks.fork_for_person(fork.source, fork.steps, request.user).pk)
        except DeskcheckError as error:
            messages.error(request, str(error))
            return redirect(episode)
    return _take(request, episode.task, episode.seed)


@requires(Can.SOLVE)
@require_POST
def hint(request: Request, episode_id: int) -> JsonResponse:
    episode = _controlled(request, episode_id)
    change(episode, {"status__in": solving.UNDER_WAY}, hints=sorted({*episode.hints, "wording"}))
    return JsonResponse({"text": solving.step_by_step(episode)})


@requires(Can.SOLVE)
@require_POST
def present(request: Request, episode_id: int) -> JsonResponse:
    """The solver is at the desktop: keep it, and get their next one ready."""
    episode = _controlled(request, episode_id)
    solving.note_activity(episode)
    # A fork is a look into one episode, and no next task follows it.
    if episode.status == Episode.Status.RUNNING and _is_a_try(episode) and not episode.assisted:
        solving.prepare_next(request.user, None if request.session.get(ANY_SUITE) else episode.task.suite)
    return JsonResponse({})
