"""The first page, which leads each role to its next action."""

from typing import TYPE_CHECKING, Any

from django.contrib.auth import get_user_model
from django.db.models import Count, Max
from django.http import HttpResponse
from django.shortcuts import render

from benchmark.access import Can, Request, requires
from benchmark.core.privacy import count_of_visible
from benchmark.models import Episode, Outcome, Run, Suite, Task
from benchmark.runs import solving
from benchmark.runs.upgrades import views as upgrades
from review.boards.board import Board
from review.boards.sentences import headline
from review.workbench import queue
from review.workbench.blindness import awaited_items
from review.workbench.models import Dispute
from vmcontrol.models import Lease

if TYPE_CHECKING:
    from deskcheck.accounts.models import User

QUEUES_SHOWN = 3
BOARDS_SHOWN = 3


@requires(Can.BROWSE)
def home(request: Request) -> HttpResponse:
    user = request.user
    episodes = Episode.objects.visible_to(user).listed().select_related("task__suite", "run")
    done = (
        solving.episodes_of(user).finished().values_list("task__suite").annotate(Count("task", distinct=True))
    )
    done_by_suite = dict(done)
    suites = Suite.objects.annotate(task_count=count_of_visible("tasks", Task)).order_by("pk")
    cards, imported = [], []
    for suite in suites:
        next_task = user.can(Can.SOLVE) and solving.next_task(user, suite)
        if next_task or suite.description:
            cards.append({"suite": suite, "done": done_by_suite.get(suite.pk, 0), "next": next_task})
        else:
            imported.append(suite)
    context: dict[str, Any] = {
        "current": solving.current_episode(user),
        "taken_over": episodes.live().filter(controller=user).exclude(driver=Episode.Driver.PERSON),
        "cards": cards,
        "mixed": sum(bool(card["next"]) for card in cards) > 1,
        "imported": sorted(imported, key=lambda suite: suite.name),
        "episodes": episodes.exclude(run__kind=Run.Kind.VALIDATION).order_by("-pk")[:10],
        "demo_running": Lease.objects.filter(priority=Lease.Priority.BACKGROUND).exists(),
    }
    if user.can(Can.SOLVE):
        context["queues"] = _queues(user)
    if user.can(Can.ADMINISTER):
        context["is_alone"] = not get_user_model().objects.exclude(pk=user.pk).exists()
    if user.can(Can.RESEARCH):
        context |= _to_look_into(user)
    elif user.can(Can.SEE_ALL_EPISODES):
        context["standings"] = _standings(user)
    return render(request, "home.html", context)


def _queues(user: "User") -> list[dict[str, Any]]:
    newest = queue.campaigns_of(user).order_by("-pk")[: 4 * QUEUES_SHOWN]
    queues = ({"campaign": each, "waiting": queue.available(each, user).count()} for each in newest)
    return [each for each in queues if each["waiting"]][:QUEUES_SHOWN]


def _to_look_into(user: "User") -> dict[str, Any]:
    episodes = Episode.objects.visible_to(user)
    scored = episodes.finished().exclude(run__kind=Run.Kind.VALIDATION)
    return {
        "failed": scored.filter(outcome=Outcome.FAILED).count(),
        "upgrade": upgrades.news(user),
        "disputes": Dispute.objects.filter(status=Dispute.Status.OPEN, episode__in=episodes).count(),
    }


def _standings(user: "User") -> list[tuple[Suite, str]]:
    """Of the suites with the newest runs, those first that have a ranking."""
    runs = Run.objects.exclude(kind=Run.Kind.VALIDATION).exclude(
        suite__in=awaited_items(user).values("task__suite")
    )
    latest = runs.values_list("suite").annotate(newest=Max("pk")).order_by("-newest")[: 2 * BOARDS_SHOWN]
    boards = [Board(Suite.objects.get(pk=pk)) for pk, _ in latest]
    boards = sorted((board for board in boards if board.rows), key=lambda board: len(board.ranked) < 2)
    return [(board.suite, headline(board)) for board in boards[:BOARDS_SHOWN]]
