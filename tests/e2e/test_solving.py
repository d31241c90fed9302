"""A person at the live desktop, with a real mouse and real keys."""

from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from benchmark.core import blobs
from benchmark.episodes.lifecycle import sandbox_of
from benchmark.models import Episode
from benchmark.runs.runner import run_episode
from tests.e2e.desktop import connected, on_canvas, outcome, start_solving, submit
from tests.support import make_run, make_task, wait_for_status, wait_until

KEEP_SOCKETS = """
window.sockets = [];
window.WebSocket = new Proxy(WebSocket, { construct: (real, given) => sockets[sockets.push(new real(...given)) - 1] });
"""


def editor_task(key="note", **more):
    config = [
        {"type": "write_file", "parameters": {"path": "~/note.txt", "text": ""}},
        {"type": "open", "parameters": {"path": "/home/user/note.txt"}},
    ]
    return make_task(key, config=config, screen=[1920, 1080], **more)


def actions(episode):
    return [step.action for step in episode.steps.all()]


def saved_note(page, episode):
    page.keyboard.press("Control+s")
    return wait_until(lambda: sandbox_of(episode).read_file("~/note.txt")).decode()


def test_a_person_solves_a_task_and_the_recording_passes_again(page_for, users, desktop_suite):
    task = desktop_suite.tasks.get(key="fix-typo")
    page = page_for(users.annotator)
    episode = start_solving(page, task)
    page.mouse.dblclick(*on_canvas(page, 200, 188))
    page.keyboard.type("exports")
    page.keyboard.press("Control+s")
    assert submit(page) == "passed"

    click, *_, save, done = episode.steps.all()
    assert (click.action["count"], save.action["keys"], done.action["kind"]) == (2, ["ctrl", "s"], "done")
    assert abs(click.action["x"] - 200) <= 2 and abs(click.action["y"] - 188) <= 2
    episode.refresh_from_db()
    assert click.before == episode.first_frame != episode.final_frame

    position = page.locator(".position")
    expect(position).to_have_text(f"1 / {done.number}")
    expect(page.locator(".frames .marker .dot")).to_have_attribute("cx", str(click.action["x"]))
    page.keyboard.press("ArrowRight")
    expect(page.locator("[data-step-detail] strong")).to_contain_text("Type “e")
    page.keyboard.press("b")
    expect(page.locator(".frames figcaption")).to_have_text("After step 2")
    page.reload()
    expect(page.locator(".frames figcaption")).to_have_text("After step 2")
    page.keyboard.press("Space")
    expect(position).to_have_text(f"{done.number} / {done.number}")

    researcher = page_for(users.researcher)
    researcher.goto(episode.get_absolute_url())
    researcher.get_by_role("button", name="Make it the reference").click()
    expect(researcher.locator(".toasts")).to_contain_text("is now this task's reference")
    task.refresh_from_db()
    again = run_episode(make_run(desktop_suite, "reference"), task)
    assert (again.outcome, actions(again)) == ("passed", actions(episode))
    page.reload()
    assert again.final_frame in page.locator(".thumbnail img").get_attribute("src")


@pytest.mark.sweep
def test_a_wrong_solution_fails_and_shows_the_difference(page_for, users, desktop_suite):
    page = page_for(users.annotator)
    start_solving(page, desktop_suite.tasks.get(key="fix-typo"))
    page.mouse.click(*on_canvas(page, 600, 188))
    page.keyboard.press("Control+Backspace")
    page.keyboard.type("imports")
    page.keyboard.press("Control+s")
    assert submit(page) == "failed"
    expected, actual = page.locator(".check dd").all_inner_texts()
    assert "/srv/exports" in expected and "/srv/imports" in actual


@pytest.mark.sweep
def test_every_kind_of_character_arrives_and_is_recorded(page_for, users):
    page = page_for(users.annotator, permissions=["clipboard-read", "clipboard-write"])
    episode = start_solving(page, editor_task())
    devtools = page.context.new_cdp_session(page)

    def key(kind, name, code):
        devtools.send("Input.dispatchKeyEvent", {"type": kind, "key": name, "code": code})

    def tap(name, code):
        key("keyDown", name, code)
        key("keyUp", name, code)

    page.keyboard.type("a<b>")
    tap("é", "Digit2")
    tap("ж", "Semicolon")
    key("keyDown", "AltGraph", "AltRight")
    tap("@", "KeyQ")
    tap("€", "KeyE")
    key("keyUp", "AltGraph", "AltRight")
    tap("Dead", "BracketLeft")
    tap("ô", "KeyO")
    devtools.send("Input.imeSetComposition", {"text": "zhongwen", "selectionStart": 8, "selectionEnd": 8})
    devtools.send("Input.insertText", {"text": "中文"})
    page.get_by_role("button", name="Type text…").click()
    page.get_by_role("textbox", name="Text", exact=True).fill("日本語")
    page.get_by_role("button", name="Type it").click()
    page.evaluate("navigator.clipboard.writeText('püree')")
    page.get_by_role("button", name="Paste", exact=True).click()
    expect(page.locator("#steps")).to_contain_text("Paste “püree”")
    sandbox_of(episode).settle()

    text = "a<b>éж@€ô中文日本語püree"
    assert saved_note(page, episode) == text
    assert "".join(action.get("text", "") for action in actions(episode)) == text


@pytest.mark.sweep
def test_drags_scrolls_and_shortcut_buttons_are_recorded_on_a_scaled_view(page_for, users):
    page = page_for(users.annotator, viewport={"width": 1024, "height": 700})
    episode = start_solving(page, editor_task())
    page.mouse.move(*on_canvas(page, 400, 500))
    page.mouse.down()
    page.mouse.move(*on_canvas(page, 1500, 900), steps=5)
    page.mouse.up()
    page.mouse.wheel(0, 120)
    page.locator("summary", has_text="Send keys").click()
    page.get_by_role("button", name="Ctrl+Alt+T").click()
    expect(page.locator("#steps li")).to_have_count(3)

    drag, scroll, shortcut = actions(episode)
    ends = [drag[name] for name in ("x", "y", "to_x", "to_y")]
    assert all(abs(found - aimed) <= 4 for found, aimed in zip(ends, (400, 500, 1500, 900), strict=True))
    assert sandbox_of(episode).call("pointer.position") == ends[2:]
    assert (scroll["kind"], scroll["dy"] > 0, shortcut["keys"]) == ("scroll", True, ["ctrl", "alt", "t"])
    wait_until(lambda: "lxterminal" in sandbox_of(episode).run(["wmctrl", "-lx"]).stdout)
    assert all(blobs.read(step.before).startswith(b"\x89PNG") for step in episode.steps.all())


def test_a_refresh_a_dropped_connection_and_a_second_tab_lose_nothing(page_for, users):
    page = page_for(users.annotator)
    page.add_init_script(KEEP_SOCKETS)
    episode = start_solving(page, editor_task())
    page.keyboard.type("one ")
    # Held as the page goes, and must not stay down.
    page.keyboard.down("Control")
    page.reload()
    page.keyboard.up("Control")
    assert connected(page) == episode
    page.keyboard.type("two ")
    page.evaluate("sockets.findLast((socket) => socket.url.includes('desktop')).close()")
    page.wait_for_function("() => sockets.filter((socket) => socket.url.includes('desktop')).length > 1")
    connected(page)
    page.keyboard.type("three ")

    second = page.context.new_page()
    second.goto(page.url)
    connected(second)
    expect(page.get_by_role("button", name="Continue here")).to_be_visible()
    second.keyboard.type("four")
    assert saved_note(second, episode) == "one two three four"
    expect(second.locator("#steps")).to_contain_text("Ctrl+S")
    assert "".join(action.get("text", "") for action in actions(episode)) == "one two three four"


@pytest.mark.sweep
def test_an_answer_then_the_next_task_is_ready_and_declared_infeasible(page_for, users):
    rule = {"type": "rule", "rules": {"expected": "42"}}
    first = make_task("a", evaluator={"func": "exact_match", "result": {"type": "answer"}, "expected": rule})
    make_task("b", evaluator={"func": "infeasible"}, verbose_instruction="Look for the button.")
    page = page_for(users.annotator)
    start_solving(page, first)
    prepared = wait_for_status(wait_until(Episode.objects.filter(ahead=True).first), "running")
    page.get_by_label("Your answer").fill("42")
    page.reload()
    connected(page)
    assert submit(page) == "passed"

    page.get_by_role("button", name="Next task").click()
    assert connected(page) == prepared
    page.get_by_role("button", name="Show a hint").click()
    expect(page.locator("#hint")).to_have_text("Look for the button.")
    page.get_by_role("button", name="It is impossible…").click()
    page.get_by_role("button", name="Report as impossible").click()
    assert outcome(page) == "passed"
    expect(page.locator(".side")).to_contain_text("The solver read the step-by-step hint")


@pytest.mark.sweep
def test_reset_gives_a_fresh_desktop_and_an_idle_one_is_reclaimed_after_a_warning(page_for, users, settings):
    page = page_for(users.annotator)
    first = start_solving(page, make_task())
    sandbox_of(first).write_file("~/mess", b"x")
    page.get_by_role("button", name="Reset or leave…").click()
    with page.expect_navigation():
        page.get_by_role("button", name="Reset the task").click()
    second = connected(page)
    assert sandbox_of(second).read_file("~/mess") is None

    def idle_for(seconds):
        Episode.objects.filter(pk=second.pk).update(active_at=timezone.now() - timedelta(seconds=seconds))

    page.wait_for_load_state("networkidle")
    idle_for(settings.IDLE_SECONDS - 100)
    page.get_by_role("button", name="I am still here").click()
    expect(page.locator(".idle")).to_be_hidden()
    idle_for(settings.IDLE_SECONDS + 1)
    expect(page.locator("#verdict")).to_contain_text("left idle")
    wait_until(sandbox_of(second).is_gone)
