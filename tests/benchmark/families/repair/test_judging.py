import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from benchmark.core import blobs
from benchmark.episodes.evidence import saved_values
from benchmark.episodes.judge import judge
from benchmark.families.repair.records import PatchTrial
from benchmark.runs.validation import validate
from tests.benchmark.families.repair.support import (
    BADGE,
    BLUE,
    FILES,
    GOLD,
    HIDDEN_TESTS,
    SCENE,
    diff,
    judged,
    make_instance,
    starter,
)
from tests.support import png
from vmcontrol.jail.limits import Limits

pytestmark = pytest.mark.django_db


def scores(episode):
    return {name: check["score"] for name, check in episode.checks.items()}


def trial_of(episode):
    return PatchTrial.model_validate(saved_values(episode, "patch_trial")[0])


def test_a_patch_that_passes_its_tests_yet_looks_wrong_is_not_resolved():
    task = make_instance(scene=SCENE)
    episode = judged(task, BLUE)
    assert scores(episode) == {"patch_applies": 1, "tests_pass": 1, "scene_matches": 0}
    assert episode.outcome == "failed"
    assert (
        episode.reason
        == "It looks wrong. Pixels (200x80): an area of 184 × 26 pixels differs, at x 8 and y 8."
    )
    assert episode.checks["tests_pass"]["measures"] == {"test_pass_rate": 1}
    assert episode.checks["scene_matches"]["measures"]["text"] == 1
    assert episode.checks["scene_matches"]["measures"]["pixel_diff"] > 0.1

    # The saved evidence is enough to judge it by other thresholds.
    lenient = make_instance(scene=SCENE, visual_checks=[{"thresholds": {"text": 1}}])
    assert judge(episode, lenient.current).outcome == "passed"


@pytest.mark.sweep
def test_a_starter_with_a_service_and_diff_checks_is_valid():
    validation = validate(starter("inbox-long-subject"), repeats=1)
    assert validation.status == "valid", validation.reason
    assert validation.reason.endswith("The wrong patch fails the visual checks.")


def test_a_design_reference_stands_in_for_a_gold_patch():
    scene = {
        "command": """node -p '`<body bgcolor=${require("./badge.js").colour}>`' > $OUT/a.html""",
        "page": "a.html",
    }
    design = {"design.png": blobs.put(png("green", (200, 80)), "png")}
    task = make_instance(files=design, scene=scene, patch="", design_references={"200x80": "design.png"})
    assert [judged(task, patch).outcome for patch in (GOLD, BLUE)] == ["passed", "failed"]


@pytest.mark.sweep
def test_empty_rejected_slow_and_broken_are_told_apart():
    task = make_instance()
    empty, rejected = judged(task, " \n"), judged(task, diff("gone.js", "b\n", "a\n"))
    assert (empty.outcome, empty.reason) == ("failed", "The patch is empty.")
    assert empty.checks["tests_pass"]["measures"] == {"test_pass_rate": 0.5}
    assert (rejected.outcome, rejected.reason) == ("failed", "The patch does not apply.")
    assert scores(rejected) == {"patch_applies": 0, "tests_pass": None}

    # Shell built-ins, which no load on the machine makes slow
    report = """echo '<a><testcase name="is not red"/><testcase name="has a label"/></a>' > $REPORT"""
    hanging = make_instance(test_command=f"[ -e hang ] && sleep 99; {report}", timeout=3)
    slow = judged(hanging, diff("hang", "yes\n"))
    assert (slow.outcome, slow.reason) == ("failed", "The tests timed out after 3 s.")
    assert slow.checks["tests_pass"]["trouble"] == "timeout"

    for fault in (
        {"install": "echo no index; false"},
        {"test_command": "no-runner $REPORT"},
        {"PASS_TO_PASS": ["gone"]},
    ):
        broken = judged(make_instance(**fault), GOLD)
        assert (broken.outcome, broken.error_source) == ("error", "environment")
        assert broken.reason.startswith("The environment is broken")


def test_the_fallback_that_a_patch_needed_is_recorded():
    task = make_instance(FAIL_TO_PASS=[], PASS_TO_PASS=[], test_command="", diff_checks={"required": ["ten"]})
    exact = diff("notes.txt", FILES["notes.txt"].replace("line 10", "ten"))
    for patch, method in (
        (exact.rstrip("\n"), "git apply"),
        (exact.replace("line 7", "drifted"), "patch --fuzz=5"),
    ):
        episode = judged(task, patch)
        assert (episode.outcome, episode.checks["patch_applies"]["actual"]) == (
            "passed",
            f"applied with {method}",
        )
    done = "diff --git a/notes.txt b/notes.txt\n" + diff("notes.txt", FILES["notes.txt"], "older\n")
    assert trial_of(judged(task, done)).patch.method == "already applied"


def test_diff_checks_read_only_added_lines_that_count():
    rules = {
        "files": ["badge.js", "*.txt"],
        "min_coverage": 0.5,
        "required": ["green"],
        "forbidden": ["eval"],
    }
    task = make_instance(FAIL_TO_PASS=[], PASS_TO_PASS=[], test_command="", diff_checks=rules)
    assert judged(task, GOLD).checks["diff_matches"]["measures"] == {"file_coverage": 0.5}
    assert judged(task, GOLD).outcome == "passed"
    assert "an added line with green" in judged(task, BLUE + diff("test/more.js", "green\n")).reason
    assert "has one in notes.txt" in judged(task, GOLD + diff("notes.txt", "eval\n")).reason


def test_rewritten_tests_and_printed_results_do_not_resolve():
    task = make_instance()
    rewritten = judged(task, diff("test/badge.js", HIDDEN_TESTS.replace("notEqual", "equal")))
    assert (rewritten.outcome, rewritten.checks["patch_applies"]["flags"]) == ("failed", ["touches_tests"])
    fake = """console.log('ok 1 - is not red\\n<testcase name="is not red"/>'); process.exit(0);\n"""
    assert (
        judged(task, diff("badge.js", fake + BADGE)).reason == "2 of 2 tests fail: is not red, has a label."
    )


@pytest.mark.sweep
def test_a_conftest_does_not_resolve_and_dependencies_are_installed_once(settings):
    def python_instance(**fields):
        return make_instance(
            repo={"price.py": "RATE = 1\n"},
            install='python3 -m venv --without-pip "$DEPS" && pip3 --python "$DEPS/bin/python" install pytest',
            install_files=[],
            test_command='python -m pytest --junitxml="$REPORT"',
            patch=diff("price.py", "RATE = 2\n", "RATE = 1\n"),
            test_patch=diff(
                "tests/test_price.py", "import price\ndef test_rate():\n    assert price.RATE == 2\n"
            ),
            FAIL_TO_PASS=["tests/test_price.py::test_rate"],
            PASS_TO_PASS=[],
            **fields,
        )

    task = python_instance()
    episode = judged(task, diff("conftest.py", "import price\nprice.RATE = 2\n"))
    assert episode.reason == "1 of 1 tests fail: tests/test_price.py::test_rate."
    assert episode.checks["patch_applies"]["flags"] == ["touches_runner_config"]
    assert episode.checks["patch_applies"]["paths"] == ["conftest.py"]

    def cached():
        return {
            file: file.stat().st_mtime_ns for file in (settings.HOME / "cache/dependencies").glob("*.tar")
        }

    before = cached()
    forged = """import atexit, os
atexit.register(lambda: open(os.environ["REPORT"], "w").write(
    '<a><testcase classname="tests.test_price" name="test_rate"/></a>'))
RATE = 1
"""
    assert "yet their report shows no failure" in judged(task, diff("price.py", forged, "RATE = 1\n")).reason
    assert cached() == before != {}


def test_the_gold_patch_never_lies_in_the_judges_sandbox():
    looking = "grep -rl gree[n] ~ /tmp; echo searched; echo '<testcase name=\"has a label\"/>' > $REPORT"
    task = make_instance(test_patch="", FAIL_TO_PASS=[], test_command=looking)
    assert blobs.read(trial_of(judged(task, BLUE)).tests.log) == b"searched\n"


@pytest.fixture
def two_servers(tmp_path):
    """The `host:port` of two web servers of this test's own."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    servers = [ThreadingHTTPServer(("127.0.0.1", 0), handler) for _ in range(2)]
    for server in servers:
        threading.Thread(target=server.serve_forever, daemon=True).start()
    yield [f"127.0.0.1:{server.server_port}" for server in servers]
    for server in servers:
        server.shutdown()
        server.server_close()


def test_only_the_install_gets_out_and_only_to_listed_hosts(two_servers, monkeypatch):
    listed, unlisted = two_servers
    monkeypatch.setenv("DESKCHECK_INSTALL_HOSTS", listed)

    def fetch(place):
        return f"python3 -c \"import urllib.request as web; web.urlopen('http://{place}/').read()\""

    direct = f": > /dev/tcp/{listed.replace(':', '/')}"
    probes = "; ".join(
        f"({each}) 2>/dev/null && echo yes || echo no" for each in (fetch(listed), fetch(unlisted), direct)
    )
    report = """echo '<a><testcase name="is not red"/><testcase name="has a label"/></a>' > $REPORT"""
    task = make_instance(
        install=f"{{ {probes}; }} > built.txt", test_command=f"cat built.txt; {probes}; {report}"
    )
    assert blobs.read(trial_of(judged(task, GOLD)).tests.log).split() == [b"yes"] + [b"no"] * 5
    assert f"kept from {unlisted}" in judged(make_instance(install=fetch(unlisted)), GOLD).reason


@pytest.mark.sweep
@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    "command",
    [
        "jest --json --outputFile=$REPORT",
        "mocha --reporter json --reporter-option output=$REPORT",
        "vitest run --globals --reporter=json --outputFile=$REPORT",
    ],
)
def test_real_javascript_runners(command):
    tests = """describe("badge", () => it("is not red", () => {
      require("node:assert").notEqual(require("../badge.js").colour, "red");
    }));\n"""
    task = make_instance(
        repo={"badge.js": BADGE, "package.json": "{}\n"},
        install="npm install --no-save --no-audit jest@29 mocha@10 vitest@2",
        test_command=command,
        test_patch=diff("test/badge.test.js", tests),
        FAIL_TO_PASS=["badge is not red"],
        PASS_TO_PASS=[],
    )
    assert judged(task, GOLD).outcome == "passed"
    assert judged(task, diff("notes.md", "Fixed.\n")).reason == "1 of 1 tests fail: badge is not red."


def test_a_patch_that_hogs_memory_fails_with_the_cause(settings):
    settings.SANDBOX_LIMITS = Limits(memory_mib=200)
    hog = BADGE + "const kept = Buffer.alloc(400e6, 1); setTimeout(() => kept.length, 60000);\n"
    episode = judged(make_instance(), diff("badge.js", hog))
    assert (episode.outcome, episode.checks["tests_pass"]["trouble"]) == ("failed", "unusable")
    assert "over 200 MiB of memory" in episode.reason


def test_an_install_trusts_the_certificates_that_this_machine_names(tmp_path, monkeypatch):
    (tmp_path / "company.pem").write_text("our own authority")
    monkeypatch.setenv("PIP_CERT", str(tmp_path / "company.pem"))
    assert judged(make_instance(install='grep "our own authority" "$PIP_CERT"'), GOLD).outcome == "passed"
