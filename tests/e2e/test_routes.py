"""Every HTTP and WebSocket route has a rule, and keeps to it for every role.

`tests/deskcheck/test_private_suites.py` walks the same routes for what they tell of a private suite.
"""

import pytest
from django.db import transaction
from django.test import Client
from websockets.exceptions import ConnectionClosed, InvalidStatus

from benchmark.access import GRANTS, Can, Role
from benchmark.api.core import api
from benchmark.harness import ledger
from benchmark.runs import solving
from deskcheck import sockets
from deskcheck.accounts.models import ApiToken, PrivateSuite
from tests.browsing import away_from_the_browser
from tests.routes import address, routes
from tests.support import make_task, wait_for_status
from tests.vnc import open_as

PUBLIC = {"public/<slug:secret>/", "healthz", "sign-in/", "sign-in/<slug:secret>/", "join/<slug:secret>/"}
PUBLIC |= {"sso/", "sso/callback/"}
# The API's description of itself, and its answer to an unknown call
PUBLIC |= {"api/", "api/v1/", "api/v1/docs", "api/v1/openapi.json", "api/<path:rest>"}
# What a token must be able to do, and a body that is valid enough to reach that question
BY_TOKEN = {
    ("get", "/metrics"): (Can.SEE_ALL_EPISODES, None),
    ("get", "/api/v1/suites"): (Can.BROWSE, None),
    ("get", "/api/v1/tasks"): (Can.BROWSE, None),
    ("post", "/api/v1/tasks"): (Can.RESEARCH, {"suite": "new", "task": {"id": "new", "instruction": "Do."}}),
    ("get", "/api/v1/runs"): (Can.BROWSE, None),
    ("get", "/api/v1/runs/1/episodes"): (Can.BROWSE, None),
    ("post", "/api/v1/episodes"): (Can.SOLVE, {"task": "unknown", "run": "mine"}),
    ("get", "/api/v1/episodes/1"): (Can.BROWSE, None),
    ("get", "/api/v1/episodes/1/observation"): (Can.SOLVE, None),
    ("post", "/api/v1/episodes/1/steps"): (Can.SOLVE, {"number": 1, "action": "WAIT"}),
    ("post", "/api/v1/episodes/1/finish"): (Can.SOLVE, {}),
    ("post", "/api/v1/episodes/1/cancel"): (Can.SOLVE, {}),
    ("get", "/api/v1/episodes/1/tools"): (Can.BROWSE, None),
    ("get", "/api/v1/episodes/1/images"): (Can.BROWSE, None),
    **{
        ("get", f"/api/v1/review/{path}"): (Can.SEE_ALL_EPISODES, None)
        for path in ("episodes", "search", "causes", "episodes/1")
    },
    **{
        ("get", f"/api/v1/review/episodes/1/{part}"): (Can.SEE_ALL_EPISODES, None)
        for part in ("steps", "steps/1/screenshot", "similar", "labels")
    },
    ("post", "/api/v1/review/episodes/1/labels"): (Can.RESEARCH, {"done": "yes"}),
    ("post", "/api/v1/review/episodes/1/model-labels"): (
        Can.RESEARCH,
        {"model": "m", "answer": "yes", "confidence": 1},
    ),
    ("post", "/api/v1/review/predictions"): (
        Can.RESEARCH,
        {"suite": "unknown", "model": "m", "predictions": [{"instance_id": "a", "model_patch": ""}]},
    ),
}
# Tried on someone else's episode. The last is the catch-all, which nobody may open.
SOCKETS = {
    "ws/desktop/<int:episode_id>": {"/ws/desktop/{}": Can.SEE_ALL_EPISODES},
    r"^ws/events/(?P<topic>[a-z_]{1,30}(?:\.[0-9]{1,18})?)$": {
        "/ws/events/episode.{}": Can.SEE_ALL_EPISODES,
        "/ws/events/episodes": Can.BROWSE,
    },
    "": {"/ws/anything": None},
}


def test_every_route_has_a_rule_and_keeps_to_it_for_every_role(site, users, client_for):
    people = {role: getattr(users, role) for role in Role.values}
    sessions = {role: client_for(user) for role, user in people.items()}
    away_from_the_browser(walk_pages, sessions)
    away_from_the_browser(walk_token_routes, people, sessions[Role.ADMIN])
    walk_sockets(site, sessions, wait_for_status(solving.take(users.other, make_task()), "running"))


def walk_pages(sessions):
    by_token = {path for _, path in BY_TOKEN}
    pages = [
        (route, view) for route, view in routes() if route not in PUBLIC and address(route) not in by_token
    ]
    assert len(pages) > 80
    stranger = Client()
    for route, view in pages:
        assert hasattr(view, "required_ability"), f"{route} has no rule"
        allowed = GRANTS[view.required_ability]
        for method in ("get", "post"):
            assert getattr(stranger, method)(address(route))["Location"].startswith("/sign-in/"), route
            for role in sessions.keys() - allowed:
                assert getattr(sessions[role], method)(address(route)).status_code == 403, (route, role)
        # A blob also needs its signed address.
        for role in allowed if "blobs/" not in route else ():
            assert sessions[role].get(address(route)).status_code in (200, 302, 400, 404, 405), (route, role)


def walk_token_routes(people, admins_session):
    described = api.get_openapi_schema()["paths"]
    calls = {(method, address(path[1:])) for path, methods in described.items() for method in methods}
    assert not calls - BY_TOKEN.keys(), "these calls have no rule"
    bearers = {
        role: Client(headers={"Authorization": f"Bearer {ApiToken.issue(user=user, reviews=True)}"})
        for role, user in people.items()
    }
    for (method, path), (ability, body) in BY_TOKEN.items():
        options = {} if body is None else {"data": body, "content_type": "application/json"}
        for tokenless in (Client(), admins_session):
            assert getattr(tokenless, method)(path, **options).status_code == 401, path
        for role, client in bearers.items():
            status = getattr(client, method)(path, **options).status_code
            assert status in ((200, 404) if role in GRANTS[ability] else (403,)), (path, role, status)


def walk_sockets(site, sessions, episode):
    for route in sockets.routes:
        assert str(route.pattern) in SOCKETS, f"{route.pattern} has no rule"
        for path, ability in SOCKETS[str(route.pattern)].items():
            everyone = {**sessions, "stranger": Client()}
            admitted = {
                who for who, client in everyone.items() if opens(site, client, path.format(episode.pk))
            }
            assert admitted == GRANTS.get(ability, set()), path


def opens(site, client, path):
    try:
        with open_as(site, client, path):
            return True
    except InvalidStatus:
        return False


def test_the_sockets_of_a_private_suite_are_shut_to_outsiders(site, users, client_for):
    episode = wait_for_status(solving.take(users.other, make_task()), "running")
    topics = [f"episode.{episode.pk}", f"thought.{episode.pk}", f"run.{episode.run_id}"]
    paths = [f"/ws/desktop/{episode.pk}", *(f"/ws/events/{topic}" for topic in topics)]
    member, outsider = client_for(users.viewer), client_for(users.researcher)
    with open_as(site, outsider, paths[0]) as watching, pytest.raises(ConnectionClosed):
        with transaction.atomic():
            PrivateSuite.objects.create(name="suite").groups.add(users.viewer.groups.create(name="evals"))
        while True:
            watching.recv(30)
    assert [(opens(site, member, path), opens(site, outsider, path)) for path in paths] == [(True, False)] * 4
    with (
        open_as(site, member, "/ws/events/episodes") as told,
        open_as(site, outsider, "/ws/events/episodes") as untold,
    ):
        ledger.announce(episode)
        assert "changed" in iter(lambda: told.recv(30), None)
        with pytest.raises(TimeoutError):
            while True:
                assert untold.recv(0.3) == "active"
