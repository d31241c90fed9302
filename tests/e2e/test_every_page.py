"""No page has a serious fault for axe-core, text that is cut off, a console error or a dead link."""

import shutil
from collections import Counter, deque
from urllib.parse import urljoin, urlsplit

import pytest
from bs4 import BeautifulSoup
from django.test import Client
from django.urls import resolve, reverse
from playwright.sync_api import expect

from benchmark.families.repair.models import Mining
from benchmark.imports.models import Upload
from benchmark.runs import solving
from deskcheck.accounts.models import Invitation, SignInLink
from review.authoring.documents import suite_of_drafts
from review.authoring.models import Draft
from review.boards.models import PublicBoard
from review.questions.models import Question
from review.workbench import queue, revisions
from review.workbench.campaigns import review_campaign
from tests.benchmark.families.repair.mining.projects import make_draft
from tests.benchmark.families.repair.support import BLUE, SCENE, judged, make_instance
from tests.benchmark.formats import synthetic
from tests.benchmark.imports.support import import_paths
from tests.benchmark.visual import scenes
from tests.browsing import away_from_the_browser
from tests.e2e.inspection import flaws
from tests.review.boards.building import make_tasks, play
from tests.review.workbench.support import CLICKS, buggy_task, failures, label, wrote
from tests.support import ROOT, make_run, make_task, wait_for_rest

ADDRESSES_FOR_EACH_ROUTE = 4
# One is never shown itself, and the others are the page of a 404 with other words.
NOT_VISITED = {"workbench/base.html", "403.html", "403_csrf.html", "500.html"}
# They answer only a form that is sent.
NOT_VISITED |= {"workbench/nothing_to_preview.html", "accounts/sign_out.html"}
# It needs a sign-on provider, and is the page of a dead link with other words.
NOT_VISITED |= {"accounts/refused.html"}


@pytest.mark.sweep
@pytest.mark.timeout(900)
def test_every_page_is_sound(page_for, users, client_for, tmp_path):
    visits = away_from_the_browser(plan_visits, users, client_for, tmp_path)
    assert {template for pages in visits.values() for template in pages} == page_templates() - NOT_VISITED

    found = {}
    for user, pages in visits.items():
        page, errors = page_for(user, viewport={"width": 1024, "height": 768}), []
        page.on("console", lambda line, errors=errors: line.type == "error" and errors.append(line))
        for address in pages.values():
            page.goto(address)
            expect(page.locator(".spinner:visible")).to_have_count(0)
            # The browser reports the status of a page that is meant to be missing.
            logged = [line.text for line in errors if line.location["url"] != page.url]
            found[address] = flaws(page) + logged
            errors.clear()
    assert not any(found.values()), "\n".join(f"{at} {fault}" for at in found for fault in found[at])


def test_the_main_pages_are_sound(page_for, users):
    episode, page = failures(1)[0], page_for(users.admin, viewport={"width": 1024, "height": 768})
    for address in ("/", "/tasks/", "/triage/", "/leaderboards/suite/", episode.get_absolute_url()):
        page.goto(address)
        assert not flaws(page), address


def test_the_inspection_finds_what_it_is_for(page_for):
    page = page_for()
    page.goto("/sign-in/")
    page.locator("main").evaluate("""main => main.innerHTML += `<button></button>
        <p style="color: light-dark(black, #222)">Faint</p><p style="width: 9px; overflow: hidden">Long</p>`""")
    assert [each.partition(":")[0] for each in flaws(page)] == [
        "in the dark, color-contrast",
        "button-name",
        "cut off",
    ]


def plan_visits(users, client_for, folder):
    admin, reviewer = client_for(users.admin), client_for(users.researcher)
    unlinked = fill_the_site(users, admin, folder)
    campaign = review_campaign("Blind", users.admin, failures(1, make_task(suite="other")))
    item = queue.claim(campaign, users.researcher).item
    open_to_all = [reverse("join", args=[Invitation.issue(role="annotator")]), "/sign-in/", "/join/used/"]
    open_to_all.append(reverse("sign_in_link", args=[SignInLink.issue(user=users.admin)]))
    return {
        users.admin: crawl(admin, ["/", "/no-such-page/", *unlinked]),
        users.researcher: crawl(reviewer, [f"/review/items/{item.pk}/", "/leaderboards/other/"], links=False),
        None: crawl(Client(), open_to_all, links=False),
        **{user: crawl(client_for(user), ["/"], links=False) for user in (users.annotator, users.viewer)},
    }


def fill_the_site(users, client, folder):
    """Returns the addresses that no link may lead to."""
    tasks = make_tasks(6)
    users.viewer.groups.create(name="evaluation")
    strong, weak = (
        play(tasks, "strong", "PPPPPF", actions=CLICKS),
        play(tasks, "weak", "FPFEUF", actions=CLICKS),
    )
    spelling = buggy_task()
    label(wrote(spelling, make_run(spelling.suite, "speller"), "colour"), users.researcher, "yes")
    review_campaign("Failures", users.admin, weak.episodes.filter(outcome="failed"), blind=False)
    edit = spelling.current.document | {"instruction": "Write it in note.txt."}
    revision = revisions.preview(spelling.current, users.admin, edit, spelling.current.files)
    repaired = judged(make_instance(scene=SCENE), BLUE)
    kept = {
        "commit": "0" * 40,
        "subject": "Paint it green",
        "task": "badge",
        "FAIL_TO_PASS": 1,
        "PASS_TO_PASS": 1,
    }
    rejected = {
        "key": "1",
        "commit": "1" * 40,
        "subject": "Tidy",
        "stage": "runs",
        "reason": "No test passes.",
    }
    mining = Mining.objects.create(
        suite=repaired.task.suite,
        repository="badges",
        clone="badges",
        candidates=[kept, rejected | {"plan": {"test_command": "npm test"}}],
    )
    make_draft(suite=repaired.task.suite.name)
    synthetic.osworld(folder / "results")
    with open(shutil.make_archive(folder / "run", "zip", folder / "results"), "rb") as archive:  # noqa: PTH123
        client.post("/import/", {"files": [archive]})
    for side, scene in {"reference": scenes.CHART, "candidate": scenes.without("credit")}.items():
        (folder / f"{side}.svg").write_bytes(scenes.svg(scene))
    with (
        (folder / "reference.svg").open("rb") as reference,
        (folder / "candidate.svg").open("rb") as candidate,
    ):
        scored = client.post("/visual/", {"reference": [reference], "candidate": [candidate]})["Location"]
    import_paths([synthetic.mini_swe_agent(folder / "mini")])
    live = wait_for_rest(solving.take(users.admin, make_task("live")))
    pages = (revision, mining, Upload.objects.get(), PublicBoard.objects.create(suite=strong.suite), repaired)
    sample = {"file": "mine.json", "records": '[{"id": "a", "score": 1}]'}
    unknown = Upload.objects.create(
        user=users.admin, name="mine.json", size=1, status="unknown", samples=[sample]
    )
    versus = client.get(reverse("versus", args=["suite"])).context["result"]
    alone = failures(1, make_task("alone"))[0]
    question = Question.objects.create(text="Done?", author=users.admin, model="stand-in", means_done=True)
    question.labels.create(episode=alone, state="answered", yes=True, confidence=0.8, steps=[1])
    unwritten = suite_of_drafts().tasks.create(key="draft")
    draft = Draft.objects.create(author=users.admin, task=unwritten, pending=False)
    return [
        draft.get_absolute_url(),
        *(each.get_absolute_url() for each in pages),
        scored,
        f"{reverse('board_episodes', args=['suite'])}?{versus['query']}&{versus['meetings'][0]['link']}",
        "/upgrade/",
        "/repair/caches/",
        reverse("imports:mapping", args=[unknown.pk]),
        f"/review/tasks/{spelling.pk}/versions/",
        f"/review/tasks/{spelling.pk}/near-misses/",
        "/leaderboards/suite/",
        reverse("live", args=[live.pk]),
        question.get_absolute_url(),
        f"/triage/similar/{alone.pk}/",
        f"/triage/compare/{alone.pk}/",
        f"/triage/compare/{weak.episodes.earliest('pk').pk}/",
    ]


def crawl(client, starts, links=True):
    """An address for each page's template. Every link that is followed must answer."""
    waiting, seen, tries, pages = deque(starts), set(starts), Counter(), {}
    while waiting:
        address = waiting.popleft()
        response = client.get(address, follow=True)
        assert response.status_code == 200 or address in starts, address
        if not response.templates or response.get("Content-Disposition"):
            continue
        pages.setdefault(response.templates[0].name, address)
        for link in BeautifulSoup(response.text, "html.parser").select("a[href]") if links else ():
            target = urljoin(address, link["href"]).partition("#")[0]
            if target.startswith("/") and not target.startswith(("/api/", "/export/")) and target not in seen:
                seen.add(target)
                tries[route := resolve(urlsplit(target).path).route] += 1
                if tries[route] <= ADDRESSES_FOR_EACH_ROUTE:
                    waiting.append(target)
    return pages


def page_templates():
    folder = ROOT / "templates"
    return {
        str(file.relative_to(folder)) for file in folder.rglob("*.html") if "{% extends" in file.read_text()
    }
