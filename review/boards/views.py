"""The leaderboard and the pages that it leads to."""

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header

from benchmark.access import Can, Request, requires
from benchmark.models import Episode, Run, Suite
from benchmark.views.lists import Filter, choice, page_of, text
from review.boards import evidence
from review.boards.board import TITLES, Board
from review.boards.catalogue import DIMENSIONS, value_in_words
from review.boards.charts import CHARTS, chart
from review.boards.downloads import FORMATS
from review.boards.entrants import SETTINGS
from review.boards.head_to_head import head_to_head
from review.boards.page import summary
from review.boards.sentences import terms
from review.boards.sharing import addresses
from review.workbench.blindness import is_blind_to

MAX_STRICTER = 50


def _detailed_board(request: Request, suite_name: str) -> Board:
    suite = get_object_or_404(Suite, name=suite_name)
    if is_blind_to(request.user, suite):
        raise PermissionDenied(
            "This would show the verdicts of episodes that are waiting for your blind review."
        )
    return Board(suite, request.GET)


@requires(Can.BROWSE)
def first_board(request: Request) -> HttpResponse:
    """That of the suite which was scored last."""
    scored = Episode.objects.finished().exclude(run__kind=Run.Kind.VALIDATION)
    newest = scored.select_related("run__suite").last()
    suite = newest.run.suite if newest else Suite.objects.order_by("pk").first()
    return redirect("leaderboard", suite.name) if suite else redirect("home")


@requires(Can.BROWSE)
def board_page(request: Request, suite_name: str) -> HttpResponse:
    suite = get_object_or_404(Suite, name=suite_name)
    if is_blind_to(request.user, suite):
        blinded = {"suite": suite, "suites": Suite.objects.all(), "addresses": addresses(request, suite)}
        return render(request, "boards/blinded.html", blinded)
    board = Board(suite, request.GET)
    query = board.query.urlencode()
    stricter = board.passed_only_as_published
    listed = Episode.objects.visible_to(request.user).filter(pk__in=stricter[:MAX_STRICTER])
    context = summary(board) | {
        "stricter": listed.select_related("run", "task").order_by("-pk"),
        "stricter_count": len(stricter),
        "suites": Suite.objects.all(),
        "linked": request.user.can(Can.SEE_ALL_EPISODES),
        "query": query,
        "episodes_url": f"{reverse('board_episodes', args=[suite.name])}?{query}{'&' if query else ''}",
        "filters": _filters(request, board),
        "chosen_rows": board.query.getlist("row"),
        "charts": [(name, title) for name, (title, _) in CHARTS.items()],
        "formats": [(extension, each.title) for extension, each in FORMATS.items()],
        "addresses": addresses(request, suite),
    }
    return render(request, "boards/board.html", context)


def _filters(request: Request, board: Board) -> list[Filter]:
    options = {name: board.catalogue.values(name) for name in DIMENSIONS}
    options |= {
        name: sorted({each.settings.get(name, "") for each in board.everyone} - {""}) for name in SETTINGS
    }
    useful = [name for name, values in options.items() if len(values) > 1 or name in board.query]
    worded = {name: [(value, value_in_words(name, value)) for value in options[name]] for name in useful}
    return [choice(request, name, TITLES[name], worded[name]) for name in useful]


@requires(Can.SEE_ALL_EPISODES)
def chart_data(request: Request, suite_name: str, name: str) -> JsonResponse:
    if name not in CHARTS:
        raise Http404
    return JsonResponse(chart(_detailed_board(request, suite_name), name))


@requires(Can.SEE_ALL_EPISODES)
def board_episodes(request: Request, suite_name: str) -> HttpResponse:
    board = _detailed_board(request, suite_name)
    if "against" in request.GET:
        return _meeting(request, board)
    entrant = evidence.select(board, request.GET)
    if entrant is None:
        raise Http404
    page = page_of(request, sorted(entrant.episodes["id"].tolist(), reverse=True))
    episodes = Episode.objects.visible_to(request.user).filter(pk__in=list(page))
    narrowing = {"value": "", "seed": "Seed ", "cause": "Cause: "}
    context = summary(board) | {
        "entrant": entrant,
        "page": page,
        "episodes": episodes.select_related("run", "task__suite").order_by("-pk"),
        "narrowing": [
            label + text(request, name) for name, label in narrowing.items() if name in request.GET
        ],
        "outcomes": evidence.STATES,
        "query": board.query.urlencode(),
    }
    return render(request, "boards/episodes.html", context)


def _meeting(request: Request, board: Board) -> HttpResponse:
    """The tasks behind one count of the head to head page."""
    first, second = (board.entrant(text(request, name)) for name in ("of", "against"))
    meeting = text(request, "meeting")
    if first is None or second is None or meeting not in (titles := evidence.meeting_titles(first, second)):
        raise Http404
    page = page_of(request, board.catalogue.ids[evidence.meetings(first, second) == meeting].tolist())
    context = {
        "board": board,
        "terms": terms(board.query),
        "query": board.query.urlencode(),
        "meeting": titles[meeting],
        "sides": (first, second),
        "page": page,
        "tasks": [
            (task, [evidence.tries(side, task.pk) for side in (first, second)])
            for task in board.suite.tasks.filter(pk__in=list(page)).order_by("pk")
        ],
    }
    return render(request, "boards/meeting.html", context)


@requires(Can.SEE_ALL_EPISODES)
def versus(request: Request, suite_name: str) -> HttpResponse:
    board = _detailed_board(request, suite_name)
    keys = [row.entrant.key for row in board.rows]
    first = text(request, "first") or next(iter(keys), "")
    second = text(request, "second") or next((key for key in keys if key != first), "")
    context = summary(board) | {
        "sides": [("first", first), ("second", second)],
        "result": head_to_head(board, first, second),
        "query": board.query.urlencode(),
    }
    return render(request, "boards/versus.html", context)


@requires(Can.SEE_ALL_EPISODES)
def download(request: Request, suite_name: str, extension: str) -> HttpResponse:
    if extension not in FORMATS:
        raise Http404
    _, media_type, write = FORMATS[extension]
    response = HttpResponse(write(_detailed_board(request, suite_name)), f"{media_type}; charset=utf-8")
    response["Content-Disposition"] = str(
        content_disposition_header(True, f"{suite_name}-leaderboard.{extension}")
    )
    return response
