"""The logs here are made up, in the forms of Claude Code and of Codex."""

import base64
import io
import json
import tarfile

import pytest

from benchmark.core import blobs
from benchmark.families.repair.commands import mine
from benchmark.families.repair.history import Clone
from benchmark.families.repair.mining import chats
from benchmark.families.repair.mining.changes import Rejected
from benchmark.formats import EpisodeRecord, Inputs
from benchmark.models import Task
from tests.benchmark.families.repair.mining.projects import png, repository
from tests.benchmark.families.repair.support import command_json, judged

HOME, KEY = "/Users/maria/code/shop", "sk-ant-api03-Zq81mX0pLk2Vn7RtY4wB"
SITE = {
    "index.html": '<link rel="stylesheet" href="site.css"><h1>Shop</h1>\n',
    "site.css": "h1 {\n  color: black;\n}\n",
}


def user(text, picture=None):
    attached = (
        [{"type": "image", "source": {"type": "base64", "data": base64.b64encode(picture).decode()}}]
        if picture
        else []
    )
    return [{"type": "user", "message": {"content": [{"type": "text", "text": text}, *attached]}}]


def turn(*calls, result="Done."):
    rows = []
    for name, given in calls:
        call = f"call-{id(given)}"
        rows.append(
            {
                "type": "assistant",
                "message": {"content": [{"type": "tool_use", "id": call, "name": name, "input": given}]},
            }
        )
        rows.append(
            {
                "type": "user",
                "message": {"content": [{"type": "tool_result", "tool_use_id": call, "content": result}]},
            }
        )
    return [*rows, {"type": "assistant", "message": {"content": "It is done.", "stop_reason": "end_turn"}}]


def edit(old, new):
    return "Edit", {"file_path": f"{HOME}/site.css", "old_string": old, "new_string": new}


def log(tmp_path, *parts):
    rows = (row | {"sessionId": "s", "timestamp": "2024-06-01T10:00:00Z"} for part in parts for row in part)
    (file := tmp_path / "chat.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return file


def complaints(tmp_path, file):
    clone = Clone(repository(tmp_path / "shop", {"Start": SITE}))
    with Inputs([file]) as inputs:
        (episode,) = (record for _, record in inputs.records() if isinstance(record, EpisodeRecord))
    return list(chats.complaints(clone, episode))


def chat(tmp_path):
    return log(
        tmp_path,
        user("Make the heading lighter, and add the payment key."),
        turn(
            edit("black", "white"),
            ("Write", {"file_path": f"{HOME}/pay.js", "content": f'const key = "{KEY}";\n'}),
            ("Write", {"file_path": f"{HOME}/.env", "content": "PASSWORD=swordfish\n"}),
            ("Write", {"file_path": "/Users/maria/notes.txt", "content": "private\n"}),
        ),
        user(
            f"The heading in {HOME}/index.html is gone, see /Users/maria/Desktop/a.png. My key is {KEY}",
            png("white"),
        ),
        turn(edit("white", "snow")),
        user("It is still hard to read. Tell maria@shop.org."),
        turn(edit("snow", "red"), result="<tool_use_error>The user said no.</tool_use_error>"),
        turn(edit("snow", "gray")),
        user("Thanks. Now add a footer."),
        turn(edit("}\n", "}\nfooter {}\n")),
    )


@pytest.mark.django_db
def test_a_complaint_becomes_a_draft_of_the_edits_that_settled_it_with_nothing_private(tmp_path):
    (candidate,) = command_json(
        mine, repository(tmp_path / "shop", {"Start": SITE}), "--log", chat(tmp_path), "--repeats", "1"
    )["candidates"]
    task = Task.objects.get(key=candidate["task"])
    document = task.current.document
    changed = [line for line in document["patch"].splitlines() if line.startswith(("+ ", "- ", "+f"))]
    assert changed == ["-  color: white;", "+  color: gray;"]
    assert (
        document["draft"]
        and document["images"] == ["screenshot.png"]
        and "still hard to read" in task.instruction
    )
    with tarfile.open(fileobj=io.BytesIO(blobs.read(task.current.files["source.tgz"]))) as source:
        files = {each.name: source.extractfile(each).read().decode() for each in source}
    assert sorted(files) == ["index.html", "pay.js", "site.css"]
    stored = json.dumps([document, files, candidate])
    assert [word for word in (KEY, "maria", "swordfish") if word in stored] == []
    assert judged(task, document["patch"].replace("gray", "snow")).reason.startswith("It looks wrong")


def test_codex_patches_are_replayed(tmp_path):
    def said(role, words):
        return {"type": "message", "role": role, "content": [{"text": words}]}

    patch = "*** Begin Patch\n*** Update File: site.css\n@@ h1\n h1 {\n-  color: black;\n+  margin: 0;\n*** End Patch"
    items = [
        said("user", "The heading overlaps the menu."),
        {"type": "custom_tool_call", "name": "apply_patch", "call_id": "c", "input": patch},
        {"type": "custom_tool_call_output", "call_id": "c", "output": "Success."},
        said("assistant", "Fixed."),
    ]
    rows = [
        {"type": "session_meta", "payload": {"id": "s"}},
        *({"type": "response_item", "payload": each} for each in items),
    ]
    (found,) = complaints(tmp_path, log(tmp_path, rows))
    assert found.change().after.text("site.css") == "h1 {\n  margin: 0;\n}\n"


@pytest.mark.parametrize(
    ("parts", "reason"),
    [
        ([turn(edit("black", "red")), user("Still wrong.")], "ends before"),
        ([turn()], "No edit"),
        ([turn(edit("purple", "red"))], "does not fit the commit"),
    ],
)
def test_a_complaint_with_no_usable_fix_says_why(tmp_path, parts, reason):
    (found,) = complaints(tmp_path, log(tmp_path, user("The heading looks wrong."), *parts))
    with pytest.raises(Rejected) as rejected:
        found.change()
    assert reason in rejected.value.reason


def test_a_chat_about_something_else_has_no_complaint(tmp_path):
    assert (
        complaints(tmp_path, log(tmp_path, user("Look at the tests, and rename it."), turn(edit("h1", "h2"))))
        == []
    )
