"""Reading each run as its verdicts arrive, so that the first to open a board need not wait for that."""

import time
from typing import Any

from django.db.models import Max

from benchmark.models import Run, Verdict
from review.boards.facts import facts_of

# Housekeeping waits meanwhile, so the work comes in pieces, with rests between them.
PIECE_SECONDS = 0.5
REST_FACTOR = 2


class Warmer:
    """It works in each server's own process, since each host has its own cache."""

    def __init__(self) -> None:
        self.newest_verdict = 0
        self.waiting: set[int] = set()
        self.rests_until = 0.0

    def on_tick(self, **_: Any) -> None:
        if (began := time.monotonic()) < self.rests_until:
            return
        arrived = Verdict.objects.filter(pk__gt=self.newest_verdict)
        if newest := arrived.aggregate(newest=Max("pk"))["newest"]:
            self.waiting.update(arrived.order_by().values_list("episode__run", flat=True).distinct())
            self.newest_verdict = newest
        while self.waiting and time.monotonic() < began + PIECE_SECONDS:
            facts_of(Run.objects.filter(pk=self.waiting.pop()).exclude(kind=Run.Kind.VALIDATION))
        self.rests_until = time.monotonic() + REST_FACTOR * (time.monotonic() - began)


warmer = Warmer()
