import pytest
from django.urls import reverse

from review.boards.head_to_head import head_to_head
from review.boards.sentences import headline, in_words
from tests.review.boards.building import board_of, figures, make_tasks, play, ranks
from tests.support import make_run

pytestmark = pytest.mark.django_db


def passing(first, last, tasks=60):
    return "".join("P" if first <= number <= last else "F" for number in range(tasks))


def versus(tasks, first, second):
    return head_to_head(board_of(tasks), str(first.pk), str(second.pk))


def test_a_lead_is_real_only_against_every_row(users, client_for):
    tasks = make_tasks(60)
    a, b = play(tasks, "A", passing(0, 35)), play(tasks, "B", passing(0, 29))
    assert "The lead is real" in headline(board_of(tasks))
    c = play(tasks, "C", passing(18, 46))
    board = board_of(tasks)
    assert ranks(board) == {"A": 1, "B": 1, "C": 1}
    assert in_words(board) == (
        "No clear leader: on 60 tasks, a paired test cannot separate A from B or C. The best score is 60%. "
        "If the gap between A and B holds, about 30 more tasks would settle it."
    )
    assert [row.settling and row.settling.tasks for row in board.rows] == [None, 30, 22_000]
    assert round(versus(tasks, a, c)["p"], 2) == 0.26 and "cannot separate" in versus(tasks, a, c)["headline"]
    page = client_for(users.viewer).get(reverse("versus", args=["suite"]), {"first": a.pk, "second": b.pk})
    assert "A is really ahead" in page.text and "needs a p-value below 0.017" in page.text
    assert versus(tasks, a, c)["stricter_level"] == 0.05 / 3


def test_a_rank_counts_the_rows_that_are_ahead():
    tasks = make_tasks(60)
    for name, last in {"top": 59, "upper": 39, "middle": 34, "lower": 29, "bottom": 0}.items():
        play(tasks, name, passing(0, last))
    board = board_of(tasks)
    assert ranks(board) == {"top": 1, "upper": 2, "middle": 2, "lower": 3, "bottom": 5}
    assert headline(board).endswith("ahead of upper (67%) and of every other ranked row.")


def test_a_tie_says_what_would_settle_it():
    tasks = make_tasks(20)
    one, other = play(tasks, "one", passing(0, 9)), play(tasks, "other", passing(5, 14))
    assert "There is no gap. Detecting one of 5 points would take about 1,600 more tasks" in in_words(
        board_of(tasks)
    )
    play(tasks, one, passing(4, 16), repeat=1)
    play(tasks, other, passing(0, 7), repeat=1)
    assert "times as many repeats, would settle it" in in_words(board_of(tasks))
    assert versus(tasks, one, other)["settling"] in in_words(board_of(tasks))


def test_equal_rows_on_enough_tasks_need_no_more():
    tasks = make_tasks(160)
    for name in ("one", "other"):
        play(tasks, name, passing(0, 99, 160))
    assert in_words(board_of(tasks)).endswith("no gap, on enough tasks to have shown one of 5 points.")


def test_head_to_head_claims_no_lead_for_an_agent_that_could_read_the_answers():
    tasks = make_tasks(12)
    local = play(tasks, make_run(tasks[0].suite, "local", could_read_answers=True), "P" * 12)
    result = versus(tasks, local, play(tasks, "honest", "F" * 12))
    assert result["headline"] == "No lead can be claimed: local ran where it could read the answers."
    assert (result["leader"], result["settling"]) == (None, "")


def test_head_to_head_does_not_count_our_errors_as_failures(users, client_for):
    tasks = make_tasks(30)
    lucky, unlucky = (
        play(tasks, "lucky", "P" * 28 + "FF"),
        play(tasks, "unlucky", "E" * 10 + "U" * 10 + "P" * 8 + "FA"),
    )
    result = versus(tasks, lucky, unlucky)
    assert (result["points"][0], result["p"], result["leader"]) == (0, 1, None)
    assert [side[1:3] for side in result["scored"]] == [(8, 10), (8, 10)]
    assert [meeting["count"] for meeting in result["meetings"]] == [0, 0, 8, 2, 20]
    unjudged = play(tasks, "unjudged", "U" * 30)
    page = client_for(users.viewer).get(reverse("versus", args=["suite"]), {"second": unjudged.pk})
    assert "None of the 30 tasks they share was scored for both." in page.text


def test_a_small_p_never_stands_beside_cannot_separate():
    tasks = make_tasks(30)
    result = versus(
        tasks, play(tasks, "one", "P" * 15 + "E" * 15), play(tasks, "other", "F" * 15 + "P" * 10 + "F" * 5)
    )
    assert result["p"] < 0.001 and result["p_at_worst"] > 0.05 and result["leader"] is None
    assert result["headline"].startswith("one is ahead where both were scored, but")
    assert result["settling"] == "A result for the 15 unscored episodes could settle it."


def test_no_row_has_a_rank_under_no_ranking():
    tasks = make_tasks(4)
    play(tasks, "whole", "PPFF")
    play(tasks, "part", "PP")
    board = board_of(tasks)
    assert (
        headline(board)
        == "No ranking: no two rows were run on the same tasks with the same limits. whole scores 50%, on 4 tasks."
    )
    assert ranks(board) == {"whole": None, "part": None}
    assert (
        figures(board)["whole"]["not_ranked_because"]
        == "has no other row with the same tasks and limits to be compared with"
    )
    assert ranks(board_of(tasks, "common=1")) == {"whole": 1, "part": 1}
