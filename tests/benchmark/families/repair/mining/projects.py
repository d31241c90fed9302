"""Tiny git repositories to mine, and drafts that need no sandbox."""

import io
import json
import os
import subprocess

from PIL import Image

from benchmark.catalog.store import store_task
from benchmark.core import blobs
from benchmark.families.repair import trials
from benchmark.families.repair.history import Clone
from benchmark.families.repair.instance import instance_of
from benchmark.families.repair.mining import changes
from benchmark.families.repair.records import Application, Baselines, PatchTrial, Render
from benchmark.models import Suite
from benchmark.visual.readers import screenshot
from benchmark.visual.source import Source

WHEN = "2024-05-20T10:00:00Z"
LIST = "exports.list = (items) => `<ul>${items.map((each) => `<li>${each}</li>`).join('')}</ul>`;\n"
LIST_TESTS = """const { test } = require("node:test"), assert = require("node:assert");
const { list } = require("../list.js");
test("has its items", () => assert.ok(list(["a"]).includes("a")));
"""
NUMBERED = 'test("is numbered", () => assert.equal(list(["x", "y"]), "<ol><li>x</li><li>y</li></ol>"));\n'
# It needs no package, so it runs on this machine's own Node.js.
LISTS = {
    "Start": {
        "package.json": {"scripts": {"test": "node --test"}},
        "list.js": LIST,
        "test/list.test.js": LIST_TESTS,
    },
    "Number the lists with an ol element": {
        "list.js": LIST.replace("ul>", "ol>"),
        "test/list.test.js": LIST_TESTS + NUMBERED,
    },
    "Explain it": {"README.md": "Lists.\n"},
    "Name it": {"list.js": LIST.replace("ul>", "ol>") + "exports.name = 'list';\n"},
    "Give it a version": {
        "list.js": LIST.replace("ul>", "ol>") + "exports.version = 1;\n",
        "test/list.test.js": LIST_TESTS + NUMBERED + 'test("has a version", () => assert.ok(list.length));\n',
    },
}


def repository(folder, history, when=WHEN):
    """One commit for each subject, tagged v0, v1 and so on. A file that is not text is written as JSON."""
    folder.mkdir(parents=True)
    environment = os.environ | {"GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when}

    def git(*words):
        command = ["git", "-C", folder, "-c", "user.name=A", "-c", "user.email=a@example.com", *words]
        subprocess.run(command, check=True, capture_output=True, env=environment)

    git("init")
    for number, (subject, files) in enumerate(history.items()):
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
        git("add", "-A")
        git("commit", "-m", subject)
        git("tag", f"v{number}")
    return folder


def change_of(folder, before, after):
    clone = Clone(repository(folder / "project", {"Start": before, "Fix": after}))
    return changes.of_commit(clone, clone.commits("v1")[0])


def png(colour):
    Image.new("RGB", (240, 120), colour).save(saved := io.BytesIO(), "png")
    return saved.getvalue()


def _drawn(colour):
    page = screenshot.read(Source("a.png", png(colour)))
    render = Render(page=blobs.put(page.to_bytes(), "zip"), picture=blobs.put(png(colour), "png"))
    return PatchTrial(patch=Application(status="applied"), drawings={"bars-1": render})


def git_diff(path, *added):
    lines = "".join(f"+{line}\n" for line in added)
    head = f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n"
    return f"{head}@@ -1,1 +1,{len(added) + 1} @@\n import os\n{lines}"


def make_draft(key="charts-0123456789", suite="mined"):
    """Its pictures are plain red before the fix, and plain green after it."""
    message = "Pass the edge colour on to the bars (#12)\n\nIt was popped from the options too early."
    document = {
        "instance_id": key,
        "repo": "someone/charts",
        "fix_commit": "0123456789abcdef",
        "problem_statement": message,
        "commit_message": message,
        "issue_author": {"kind": "commit"},
        "source": "source.tgz",
        "test_command": "pytest",
        "patch": git_diff("charts/bars.py", "options['edgecolor'] = edge_colour_of(style)"),
        "test_patch": git_diff(
            "tests/test_bars.py",
            "def test_edges_are_coloured():",
            "    bars([3, 1, 4], edge='teal', width=2)",
        ),
        "FAIL_TO_PASS": ["tests/test_bars.py::test_edges_are_coloured"],
        "watched": ["tests/test_bars.py::test_edges_are_coloured"],
        "images": ["bug.png"],
        "size": {"files": 1, "lines": 1},
        "language": "Python",
        "draft": True,
    }
    files = {"source.tgz": blobs.put(b"", "tgz"), "bug.png": blobs.put(png("red"), "png")}
    version, _ = store_task(Suite.objects.get_or_create(name=suite)[0], document, files)
    known = Baselines(before=_drawn("red"), gold=_drawn("green"))
    trials.keep_baselines(instance_of(document), files, known, probed=False)
    return version.task
