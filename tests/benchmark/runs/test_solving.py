"""The queue for desktops, and people's episodes, up to the point where a worker would start them."""

import pytest
from django.urls import reverse

from benchmark.episodes import lifecycle
from benchmark.models import Episode
from benchmark.runs import solving
from tests.support import make_episode, make_run, make_task
from vmcontrol.cluster import placement
from vmcontrol.models import Lease

Priority = Lease.Priority


def queue_agent(task, priority):
    episode = lifecycle.create(make_run(task.suite), task, driver="runner", priority=priority)
    lifecycle.dispatch()
    return episode


def has_desktop(episode):
    return Lease.objects.filter(episode=episode, slot__isnull=False).exists()


def test_people_go_ahead_of_agents_beyond_the_cap(users, settings):
    settings.MAX_SANDBOXES = 1
    task = make_task()
    running, waiting = queue_agent(task, Priority.AGENT), queue_agent(task, Priority.AGENT)
    person = solving.take(users.annotator, task)
    assert [placement.place_in_line(episode.lease) for episode in (person, waiting)] == [1, 2]
    lifecycle.abandon(running, "Done.")
    assert (has_desktop(person), has_desktop(waiting)) == (True, False)


@pytest.mark.parametrize("priority", [Priority.BACKGROUND, Priority.AHEAD])
def test_a_person_never_waits_behind_a_demo_or_a_prepared_desktop(users, settings, priority):
    settings.MAX_SANDBOXES = 1
    spare = queue_agent(make_task(), priority)
    assert has_desktop(solving.take(users.annotator, make_task()))
    assert Episode.objects.get(pk=spare.pk).status == "abandoned"


def test_taking_a_task_twice_gives_one_episode_and_work_is_not_dropped_for_another(users):
    first, second = make_task("first"), make_task("second")
    episode = solving.take(users.annotator, first)
    assert solving.take(users.annotator, first) == episode
    Episode.objects.update(step_count=3)
    with pytest.raises(solving.AlreadySolving):
        solving.take(users.annotator, second)


def test_the_next_task_is_one_that_runs_and_that_fewest_people_have_done(users):
    make_task("a-cannot-run", kits=["krita"])
    popular, fresh = make_task("b-popular"), make_task("c-fresh", counterpart="d-twin")
    make_task("d-twin", counterpart="c-fresh", tags=["verbose"])
    make_episode(popular, make_run(popular.suite, kind="person", user=users.other))
    mine = make_run(popular.suite, kind="person", user=users.annotator)
    for expected in (fresh, popular):
        assert solving.next_task(users.annotator, popular.suite) == expected
        make_episode(expected, mine)
    assert solving.next_task(users.annotator, popular.suite) is None


def test_a_hint_is_recorded_and_outlives_a_reset(users, client_for):
    task = make_task("short", counterpart="long")
    make_task("long", counterpart="short", instruction="First this, then that.", tags=["verbose"])
    episode, client = solving.take(users.annotator, task), client_for(users.annotator)
    assert b"First this" not in client.get(reverse("live", args=[episode.pk])).content
    assert client.post(reverse("hint", args=[episode.pk])).json() == {"text": "First this, then that."}
    client.post(reverse("restart", args=[episode.pk]))
    assert list(Episode.objects.order_by("pk").values_list("status", "hints")) == [
        ("abandoned", ["wording"]),
        ("queued", ["wording"]),
    ]


def test_resetting_a_task_that_can_no_longer_run_says_what_it_needs(users, client_for):
    episode = solving.take(users.annotator, make_task())
    make_task(needs=["a plotter"])
    page = client_for(users.annotator).post(reverse("restart", args=[episode.pk]), follow=True)
    assert "cannot run here. It needs a plotter." in page.text


@pytest.mark.parametrize("route", ["finish", "restart", "hint", "present"])
def test_only_the_solver_has_the_controls(users, client_for, route):
    address = reverse(route, args=[solving.take(users.annotator, make_task()).pk])
    answers = [
        client_for(user).post(address, {"ending": "done"}).status_code for user in (users.admin, users.other)
    ]
    assert answers == [403, 404]


def solved_in_turn(user, suite, count):
    solved = []
    for _ in range(count):
        task = solving.next_task(user, suite)
        make_episode(task, make_run(task.suite, kind="person", user=user))
        solved.append(task.key)
    return solved


def test_next_tasks_take_turns_among_applications_and_among_suites(users):
    widgets = [
        make_task(key, "widgets", related_apps=[key[:-1]]) for key in ("click1", "click2", "click3", "drag1")
    ]
    make_task("call", "phone"), make_task("text", "phone")
    assert solved_in_turn(users.annotator, widgets[0].suite, 4) == ["click1", "drag1", "click2", "click3"]
    assert solved_in_turn(users.other, None, 5) == ["click1", "call", "drag1", "text", "click2"]


@pytest.mark.parametrize(("start", "second"), [("/next/", "call"), ("/suites/widgets/next/", "drag")])
def test_the_next_task_goes_on_as_the_person_began(users, client_for, start, second):
    make_task("click", "widgets"), make_task("drag", "widgets"), make_task("call", "phone")
    client = client_for(users.annotator)
    client.post(start)
    Episode.objects.update(status="finished", outcome="passed")
    client.post("/suites/widgets/next/", {"onward": ""})
    assert list(Episode.objects.order_by("pk").values_list("task__key", flat=True)) == ["click", second]
