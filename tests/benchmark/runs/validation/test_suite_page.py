"""What the suite page counts and says."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from benchmark.catalog.needs import lacks
from benchmark.models import Run, Validation
from benchmark.resources.connections.provision import store
from tests.support import make_episode, make_task

pytestmark = pytest.mark.django_db
# A task for which a finding ships
FLAWED = "85e31bb7-9b44-41c2-8fea-a8f9316d0b67"


def validated(key, status, untouched, reason="Expected 42."):
    task = make_task(key, related_apps=["tool"])
    run, _ = Run.objects.get_or_create(suite=task.suite, kind="validation", source_key="validation:1:noop")
    validation = Validation.objects.create(version=task.current, status=status, reason=reason)
    validation.episodes.add(make_episode(task, run, untouched))


@pytest.fixture
def suite():
    validated("proven", "valid", "failed", "The gold file passed.")
    validated("unsolved", "unproven", "failed")
    validated("free-pass", "invalid", "passed")
    validated(FLAWED, "invalid", "failed")
    validated("no-start", "unrunnable", "error")
    validated("since-installed", "unrunnable", "error", "It needs the kit 'dbt'.")
    validated("edited", "valid", "failed")
    make_task("edited", instruction="Something else.")
    make_task("shop", sites=["SHOP"], needs=[{"kind": "account", "text": "an account with Example"}])
    make_task("forum", sites=["FORUM"], kits=["krita"])
    evaluator = {"func": "smell", "result": {"type": "nose"}}
    return make_task("odd", config=[{"type": "dance"}], evaluator=evaluator).suite


def keys(page):
    return sorted(row.task.key for row in page.context["page"])


def test_totals_count_only_what_was_seen_of_the_current_version(suite, client_for, users):
    page = client_for(users.researcher).get("/suites/suite/")
    counts = {"tasks": 10, "ready": 7, "runnable": 3, "proven": 1, "broken": 2, "untried": 2}
    assert page.context["totals"] == counts
    assert {row.task.key: row.state for row in page.context["page"]}["no-start"] == "not set up"
    assert "an asset that follows the schema fails" in page.text
    assert "/suites/suite/settings/" in page.text


def test_what_is_missing_is_totalled_by_kind_and_leads_to_the_tasks(suite, client_for, users):
    client = client_for(users.viewer)
    missing = {kind["name"]: kind["tasks"] for kind in client.get("/suites/suite/").context["missing"]}
    assert missing == {"site": 2, "account": 1, "kit": 1, "setup step": 1, "getter": 1, "check": 1}
    assert keys(client.get("/suites/suite/?need=site")) == ["forum", "shop"]
    assert keys(client.get("/suites/suite/?need=the check 'smell'")) == ["odd"]
    assert keys(client.get("/suites/suite/?state=runnable&q=solved")) == ["unsolved"]
    store(suite.pk, "site", "SHOP", "http://shop.example.org")
    assert keys(client.get("/suites/suite/?need=site")) == ["forum"]
    assert lacks(suite.tasks.get(key="shop").current) == ["an account with Example"]


def test_annotators_read_no_cause_or_finding(suite, client_for, users):
    client = client_for(users.annotator)
    seen = client.get("/suites/suite/").text + client.get(suite.tasks.get(key=FLAWED).get_absolute_url()).text
    assert "the getter &#x27;nose&#x27;" in seen
    assert "Expected 42" not in seen
    assert "follows the schema" not in seen


@pytest.mark.parametrize("address", ["/suites/suite/", "/tasks/?runs=no", "/tasks/"])
def test_queries_do_not_grow_with_the_tasks(suite, client_for, users, address):
    client = client_for(users.researcher)

    def queries_with(numbers):
        for number in numbers:
            files = [{"url": f"https://example.org/{number}", "path": "file"}]
            make_task(
                f"more-{number}",
                sites=["SHOP"],
                config=[{"type": "download", "parameters": {"files": files}}],
            )
        with CaptureQueriesContext(connection) as queries:
            assert client.get(address).status_code == 200
        return len(queries)

    assert queries_with([0]) >= queries_with(range(1, 12))
