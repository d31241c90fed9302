"""Public addresses of a leaderboard. Each shows one view of the runs that an admin chose, and no later ones."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from benchmark.access import Can, Request, requires
from benchmark.models import Run, Suite
from review.boards.board import Board, board_query
from review.boards.entrants import HINTED, PEOPLE
from review.boards.models import PublicBoard
from review.boards.page import summary
from review.boards.sentences import slice_name
from review.workbench.blindness import is_blind_to


def addresses(request: Request, suite: Suite) -> list[dict[str, Any]]:
    """For an admin, each public address with its view and the rows that it may show. It holds no score."""
    if not request.user.can(Can.ADMINISTER):
        return []
    runs = suite.runs.filter(kind__in=(Run.Kind.AGENT, Run.Kind.IMPORTED)).order_by("-pk")
    listed = []
    for public in suite.public_boards.order_by("pk"):
        keys, choices = _keys(public), [(PEOPLE, "People"), *((str(run.pk), run.name) for run in runs)]
        rows = [{"key": key, "name": name, "shown": key in keys} for key, name in choices]
        shown = [row["name"] for row in rows if row["shown"]]
        listed.append(
            {"public": public, "view": slice_name(QueryDict(public.query)), "rows": rows, "shown": shown}
        )
    return listed


@requires(Can.ADMINISTER)
@require_POST
def share(request: Request, suite_name: str) -> HttpResponse:
    suite = get_object_or_404(Suite, name=suite_name)
    if secret := request.POST.get("withdraw"):
        suite.public_boards.filter(secret=secret).delete()
        messages.success(request, "That address no longer works.")
    elif secret := request.POST.get("change"):
        _choose(get_object_or_404(suite.public_boards, secret=secret), set(request.POST.getlist("row")))
        messages.success(request, "That address now shows the rows that you chose.")
    elif suite.is_private:
        messages.error(request, "This suite is private, so its leaderboard cannot have a public address.")
    elif is_blind_to(request.user, suite):
        raise PermissionDenied("Finish your blind reviews before you publish this leaderboard.")
    else:
        # The form names the rows that the admin saw, so a run that arrived since then stays private.
        seen = set(request.POST.getlist("row")) if "row" in request.POST else None
        publish(Board(suite, request.GET, seen))
        messages.success(request, "These rows are now public. The address is at the foot of the page.")
    return redirect(
        f"{reverse('leaderboard', args=[suite_name])}?{board_query(request.GET).urlencode()}#sharing"
    )


@transaction.atomic
def publish(board: Board) -> PublicBoard:
    """An address for the rows that the board shows. An older one never gains a row this way."""
    query, keys = board.query.copy(), {row.entrant.key for row in board.rows}
    # The address keeps its own list of rows, to which more can be added.
    query.pop("row", None)
    public = board.suite.public_boards.create(query=query.urlencode())
    _choose(public, keys)
    for twin in board.suite.public_boards.filter(query=public.query).exclude(pk=public.pk):
        if _keys(twin) == _keys(public):
            public.delete()
            return twin
    return public


def _choose(public: PublicBoard, keys: set[str]) -> None:
    public.runs.set(run for run in public.suite.runs.all() if str(run.pk) in keys)
    public.people = bool(keys & {PEOPLE, HINTED})
    public.save(update_fields=["people"])


def _keys(public: PublicBoard) -> set[str]:
    return {str(pk) for pk in public.runs.values_list("pk", flat=True)} | (
        {PEOPLE, HINTED} if public.people else set()
    )


@login_not_required
def public_board(request: HttpRequest, secret: str) -> HttpResponse:
    """Only the stored view: a visitor cannot slice it down to single tasks."""
    public = get_object_or_404(PublicBoard, secret=secret)
    if request.user.is_authenticated and is_blind_to(request.user, public.suite):
        return render(request, "boards/blinded.html", {"suite": public.suite})
    board = Board(public.suite, QueryDict(public.query), _keys(public))
    return render(request, "boards/public.html", summary(board))
