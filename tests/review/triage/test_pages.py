import csv
import io
import re
from html import unescape
from types import SimpleNamespace

import pytest
from asgiref.sync import async_to_sync
from django.test import RequestFactory

from benchmark.models import Episode
from benchmark.views.episodes import filtered_episodes
from review.triage.facets import FACETS, groups
from review.triage.models import SavedView
from review.workbench import campaigns
from tests.review.triage.support import DONE, click, command, index_all, played, typed
from tests.review.workbench.support import kind, label
from tests.support import make_episode, make_run, make_task

LOOP = [click(5, 50)] * 3


@pytest.fixture
def some(users):
    sheet, mail = make_task("sheet", tags=["calc", "données"]), make_task("mail", instruction="Écrire à Zoë.")
    old, new = make_run(sheet.suite, "old"), make_run(sheet.suite, "new")
    made = SimpleNamespace(
        looped=played(
            sheet, old, "failed", [*LOOP, DONE], ending="done", reasoning={2: "The <b>Pivot</b>\n table"}
        ),
        solved=played(sheet, new, "passed", [click(5, 50), typed("=SUM(A1:A9) 100%"), DONE], ending="done"),
        sent=played(mail, old, "passed", [command("git push --force"), DONE], ending="done"),
        stopped=played(mail, new, "failed", [command("ls")], ending="out_of_steps"),
    )
    played(mail, make_run(sheet.suite, "noop", "validation"), "failed", [DONE], ending="done")
    make_episode(mail, new, None, status="running")
    label(made.looped, users.admin, "no", fault="agent", kind_id=kind("grounding"))
    index_all()
    return made


@pytest.fixture
def get(users, client_for):
    client = client_for(users.researcher)
    return lambda address="/triage/", **query: client.get(address, query or None)


def listed(response):
    return {row.episode for row in response.context["rows"]}


def test_filters_and_search_select(some, get):
    cases = [
        ({}, "looped solved sent stopped"),
        ({"flag": "loop"}, "looped"),
        ({"flag": "(none)"}, "solved sent"),
        ({"outcome": "failed", "agent": "new"}, "stopped"),
        ({"tag": "données"}, "looped solved"),
        ({"tag": "cal"}, ""),
        ({"cause": "grounding", "fault": "agent", "done": "no"}, "looped"),
        ({"done": "(none)", "outcome": "failed"}, "stopped"),
        ({"text": "ECRIRE zoë"}, "sent stopped"),
        ({"text": "pivot sheet"}, "looped"),
        ({"text": '"pivot</b> table"'}, "looped"),
        ({"text": '"table pivot"'}, ""),
        ({"text": "=sum(a1"}, "solved"),
        ({"text": "%"}, "solved"),
        ({"text": "--force"}, "sent"),
        ({"text": "zoe -push"}, "stopped"),
        ({"text": "\0 ' \" _\\", "run": "x", "task": "9" * 30, "group": "nothing", "flag": "<"}, ""),
    ]
    for query, expected in cases:
        assert listed(get(**query)) == {getattr(some, name) for name in expected.split()}, query


def test_a_match_is_quoted_as_text_and_leads_to_its_step(some, get):
    page = get(text="pivot").text
    assert "The &lt;b&gt;<mark>Pivot</mark>&lt;/b&gt; table" in page
    assert f'href="/episodes/{some.looped.pk}/?step=2"' in page


def test_each_group_counts_what_its_filter_selects(some, users, get):
    def counts(name):
        return {
            each.group.title: (each.group.total, each.group.failed)
            for each in get(group=name).context["page"]
        }

    assert counts("flag") == {
        "Loop": (1, 1),
        "Said done, but failed": (1, 1),
        "Out of steps": (1, 1),
        "No flag": (2, 0),
    }
    assert counts("tag") == {"calc": (2, 1), "données": (2, 1), "No tag": (2, 1)}
    assert counts("cause") == {"grounding": (1, 1), "No kind given": (3, 1)}
    request = RequestFactory().get("/")
    request.user = users.researcher
    for name, found in groups(Episode.objects.finished(), list(FACETS)).items():
        assert found == groups(Episode.objects.finished(), [name])[name]
        for group in found:
            request.GET = {name: group.value}
            assert filtered_episodes(request).finished().count() == group.total, group


def test_progress_shows_only_while_the_index_is_behind(some, get):
    assert "<progress" not in get().text
    make_episode(some.sent.task)
    assert "5 of 6 done" in get().text


def test_an_export_takes_the_selection_and_has_its_flags(some, get):
    address = "/export/csv/?scope=triage&flag=false_success"
    assert address.replace("&", "&amp;") in get(flag="false_success", group="agent").text

    async def body(response):
        return b"".join([chunk async for chunk in response.streaming_content])

    rows = list(csv.DictReader(io.StringIO(async_to_sync(body)(get(address)).decode("utf-8-sig"))))
    assert [row["flags"] for row in rows] == ["false_success@4 loop@1"]


def test_views_are_saved_shared_and_deleted(users, client_for):
    mine, theirs = client_for(users.researcher), client_for(users.viewer)
    saved = mine.post("/triage/views/", {"name": "Loops", "query": "page=3&group=agent&flag=loop"})
    assert saved["Location"] == "/triage/?flag=loop&group=agent"
    assert not theirs.get("/triage/").context["views"]
    mine.post("/triage/views/", {"name": " Loops ", "query": "flag=loop", "shared": "on"})
    [view] = theirs.get("/triage/").context["views"]
    assert view.query == "flag=loop"
    assert (
        "needs a name" in mine.post("/triage/views/", {"name": " ", "query": "flag=loop"}, follow=True).text
    )
    assert theirs.post(f"/triage/views/{view.pk}/delete/").status_code == 404
    mine.post(f"/triage/views/{view.pk}/delete/")
    assert not SavedView.objects.exists()


def test_a_blind_item_is_on_no_page(some, users, get):
    blind = Episode.objects.filter(pk=some.looped.pk)
    campaigns.review_campaign("Blind", users.admin, blind, members=[users.researcher])
    assert some.looped not in listed(get())
    assert not listed(get(text="pivot"))
    assert "Said done, but failed" not in get(group="flag").text
    assert get(f"/triage/compare/{some.looped.pk}/").status_code == 404
    assert get(f"/triage/compare/{some.solved.pk}/", **{"with": some.looped.pk}).status_code == 404
    assert "nothing to compare" in get(f"/triage/compare/{some.solved.pk}/").text
    runs = get("/triage/runs/", after=some.solved.run_id).context
    assert {each.task.key: each.change for each, _ in runs["page"]} == {
        "mail": "broken",
        "sheet": "unmatched",
    }


def test_labelling_and_campaigns_take_the_selection(some, users, get):
    page = get(outcome="failed", text="ls").text
    links = {
        text: unescape(address) for address, text in re.findall(r'href="([^"]+)"[^>]*>([^<]+)</a>', page)
    }
    assert list(get(links["Make a campaign"]).context["page"]) == [some.stopped]
    assert links["Label these"].startswith(f"/review/episodes/{some.stopped.pk}/?")
    assert "0 more to label" in get(links["Label these"]).text
