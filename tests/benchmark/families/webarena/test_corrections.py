"""Upstream's plain bugs: the corrected score, with the published one beside it."""

import pytest

from benchmark.api.schemas import EpisodeOut
from benchmark.checks import CHECKS, File
from benchmark.core import blobs
from benchmark.episodes.judge import judge
from benchmark.exports.bundle import episodes as bundled
from benchmark.exports.selection import Selection
from benchmark.families.webarena.translation import translated
from benchmark.harness.ledger import add_verdict
from benchmark.models import Episode
from benchmark.taskfile.spec import digest
from tests.benchmark.families.webarena.test_rules import as_file, noise
from tests.support import make_episode, make_task

WA, VWA = {"dialect": "webarena"}, {"dialect": "visualwebarena"}
WITHIN = VWA | {"url_note": "GOLD in PRED"}
SITE = "http://site.example.org"


@pytest.mark.parametrize(
    ("func", "options", "value", "score", "published"),
    [
        ("string_match", WA | {"must_include": ["65 |OR| 3"]}, "65", 1, 0),
        ("string_match", WA | {"must_include": ["65 |OR| 3"]}, "3", 1, 0),
        ("string_match", WA | {"must_include": ["65 |OR| 3"]}, "The 3.5mm cable has 4 stars", 0, 0),
        ("string_match", WA | {"must_include": ["16"]}, "160", 0, 1),
        ("string_match", VWA | {"must_include": ["$208"]}, "$2080", 0, 1),
        ("string_match", VWA | {"one_of": ["2", "two"]}, "12", 0, 1),
        ("string_match", VWA | {"must_exclude": ["a |OR| b"]}, "b", 0, 1),
        ("program_html", VWA | {"required_values": ["< 70"]}, 70, 0, 1),
        ("program_html", VWA | {"required_values": ["> 70"]}, 70, 0, 1),
        ("program_html", VWA | {"required_values": ["<= 70"]}, 70, 1, 1),
        ("program_html", VWA | {"must_include": ["aww"], "must_exclude": ["art"]}, "aww art", 0, 1),
        ("program_html", VWA | {"must_include": ["aww"], "must_exclude": ["art"]}, "art", 0, 0),
        ("program_html", {"must_include": ["aww"], "must_exclude": ["art"]}, "aww art", 0, 0),
        ("url_match", WA | {"reference_url": f"{SITE}/viewed/"}, f"{SITE}/viewedasdf", 0, 1),
        ("url_match", WA | {"reference_url": f"{SITE}/viewed/"}, f"{SITE}/viewed/filter/a?b=c", 1, 1),
        ("url_match", WA | {"reference_url": f"{SITE}/issues/8"}, f"{SITE}/issues/80", 0, 1),
        (
            "url_match",
            WA | {"reference_url": f"{SITE}/a"},
            "http://other.example.org/site.example.org/a",
            0,
            1,
        ),
        ("url_match", WA | {"reference_url": f"{SITE}/a?l=1&l=2"}, f"{SITE}/a?l=1", 0, 1),
        ("url_match", WA | {"reference_url": f"{SITE}/a?p=1 |OR| {SITE}/b?q=2"}, f"{SITE}/a?p=1", 1, 0),
        ("url_match", WA | {"reference_url": f"{SITE}/issues/?l=1"}, f"{SITE}/issues?l=1", 1, 0),
        ("url_match", WITHIN | {"reference_url": f"{SITE}/f/art"}, f"{SITE}/f/artists", 0, 1),
        ("url_match", WITHIN | {"reference_url": f"{SITE}/f/art"}, f"{SITE}/search?q={SITE}/f/art", 0, 1),
        ("url_match", WITHIN | {"reference_url": "f/gaming"}, f"{SITE}/f/gaming/12", 1, 1),
    ],
)
def test_the_corrected_score_stands_beside_the_published_one(func, options, value, score, published):
    finding = CHECKS[func](value, None, options)
    assert (finding.score, finding.as_published) == (score, published)


def encoded(value):
    if isinstance(value, list):
        return {"list": list(map(encoded, value))}
    return {"file": value.name, "blob": blobs.put(value.data, "bin")}


def verdict_for(document, readings):
    """`readings` are what the result and expected getters saved, in order. None was not saved."""
    task = make_task(**document)
    episode = make_episode(task, outcome=None, ending="done")
    for getter, value in zip(task.current.spec().getters(), readings, strict=True):
        if value is not None:
            saved = {"getter": getter.model_dump(), "content": encoded(value)}
            episode.evidence.create(getter_hash=digest(getter.model_dump()), **saved)
    return judge(episode, task.current)


def scores(document, readings):
    verdict = verdict_for(document, readings)
    return verdict.outcome, verdict.published_score


RULES = {"must_include": ["aww"], "must_exclude": ["art"]}
PAGE = {
    "intent": "Subscribe.",
    "eval": {"eval_types": ["program_html"], "program_html": [{"url": "last", "required_contents": RULES}]},
}
QUERIES = [{"eval_image_url": f"{SITE}/{n}", "eval_fuzzy_image_match": f"{SITE}/{n}.png"} for n in (1, 2)]
PICTURES = {"intent": "Post.", "eval": {"eval_types": ["page_image_query"], "page_image_query": QUERIES}}
# As the first release translated them
OLD_PAGE = {
    "func": ["program_html"],
    "result": [{"type": "page_content", "url": "last"}],
    "expected": [None],
    "options": [{"must_include": ["aww"], "dialect": "visualwebarena"}],
}
OLD_PICTURES = {
    "func": ["page_image_query"] * 2,
    "result": [{"type": "page_images", "url": f"{SITE}/{n}", "selector": ""} for n in (1, 2)],
    "expected": [None, {"type": "site_pictures", "urls": [f"{SITE}/2.png"], "sources": []}],
    "options": [{}, {"eval_vqa": [], "ssim_threshold": 0.8}],
}
BOTH = [File("page.txt", b"aww art")]


def imported(row):
    return row | translated(row, "visualwebarena", [])


@pytest.mark.parametrize("document", [imported(PAGE), PAGE | {"evaluator": OLD_PAGE}], ids=["new", "stored"])
def test_every_rule_of_a_page_counts(db, document):
    assert scores(document, BOTH) == ("failed", 1)
    assert scores(document, [File("page.txt", b"aww")]) == ("passed", None)


def test_a_researchers_edit_of_the_rules_stands(db):
    assert scores(imported(PAGE) | {"evaluator": OLD_PAGE}, BOTH) == ("passed", None)
    edited = OLD_PAGE | {"options": [{"must_include": ["art"], "dialect": "visualwebarena"}]}
    assert scores(PAGE | {"evaluator": edited}, BOTH) == ("passed", None)


@pytest.mark.parametrize(
    "document", [imported(PICTURES), PICTURES | {"evaluator": OLD_PICTURES}], ids=["new", "stored"]
)
def test_every_picture_query_counts(db, document):
    one, two = [as_file(noise(1))], [as_file(noise(2))]
    assert scores(document, [one, one, two, two]) == ("passed", None)
    assert scores(document, [two, one, two, two]) == ("failed", 1)
    assert scores(document, [[], one, two, two]) == ("failed", None)
    # The first release never fetched the first reference picture.
    assert scores(document, [one, None, two, two])[0] == "unscored"
    assert scores(document, [one, None, one, two])[0] == "failed"


def test_the_published_score_is_on_the_episodes_page_in_the_api_and_in_bundles(users, client_for):
    add_verdict(verdict := verdict_for(imported(PAGE), BOTH))
    client = client_for(users.researcher)
    assert "as published</span>: passed" in client.get(verdict.episode.get_absolute_url()).text
    assert EpisodeOut.of(verdict.episode).published_score == 1
    record = bundled.dump(verdict.episode, Selection(Episode.objects.all()))
    assert record["verdicts"][0]["published_score"] == 1
