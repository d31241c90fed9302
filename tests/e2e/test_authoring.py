"""Five tasks are written in the browser with no JSON, proved, solved another way by a colleague, and published."""

import io
import zipfile

import openpyxl
import pytest
from playwright.sync_api import expect

from benchmark.episodes.lifecycle import sandbox_of
from benchmark.models import Task
from review.workbench.validity import suite_validity
from tests.benchmark.imports.support import imported
from tests.e2e.desktop import connected, on_canvas, submit
from tests.e2e.inspection import flaws
from vmcontrol.input.locating import locate
from vmcontrol.observations import Scene

pytestmark = [pytest.mark.sweep, pytest.mark.timeout(900)]
# Workers play several desktops in a row.
PATIENCE = 400_000


class Desk:
    """The live page, with a person's pause after each thing that they do."""

    def __init__(self, page):
        self.page, self.sandbox = page, sandbox_of(connected(page))

    def keys(self, *chords):
        for chord in chords:
            self.page.keyboard.press(chord)
            self._pause()

    def type(self, text):
        self.page.keyboard.type(text, delay=15)
        self._pause()

    def click(self, *names):
        for name in names:
            self.page.mouse.click(*on_canvas(self.page, *locate(self.sandbox, name)))
            self._pause()

    def _pause(self):
        self.sandbox.settle(quiet=0.6, timeout=20)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def write(page, start, instruction, solve, *, upload=None, arrange=lambda desk: None):
    """Up to the proof. Returns what the checks say."""
    page.goto("/tasks/")
    page.get_by_role("link", name="New task").click()
    page.get_by_label(start, exact=True).check()
    if upload:
        name, data = upload
        page.get_by_label("Files for the home folder").set_input_files(
            {"name": name, "mimeType": "", "buffer": data}
        )
    button(page, "Open it and arrange the start").click()
    arrange(Desk(page))
    button(page, "Save the start").click()

    page.get_by_label("Instruction").fill(instruction)
    expect(page.locator("#saved")).to_have_text("Saved")
    page.reload()
    expect(page.get_by_label("Instruction")).to_have_value(instruction)
    expect(page.locator("#start .notice, #notices .error")).to_contain_text(
        "reproduces your start", timeout=PATIENCE
    )
    button(page, "Solve it").click()
    solve(Desk(page))
    button(page, "I have solved it").click()

    page.locator("#checks .proposal, #checks .warning, #notices .error").first.wait_for(timeout=PATIENCE)
    checks = page.locator("#checks").inner_text()
    prove(page)
    return checks


def prove(page):
    button(page, "Validate it").click()
    page.locator("#proof .badge, #notices .error").first.wait_for(timeout=PATIENCE)
    expect(page.locator("#proof .badge").first).to_have_text("validated", timeout=1000)
    assert page.locator("#near-misses").inner_text().startswith("0 of ")
    expect(page.locator(".miss")).to_have_count(0, timeout=1000)


def solve_blind(page, solve):
    page.goto("/drafts/")
    button(page, "Try to solve it").click()
    solve(Desk(page))
    return submit(page)


def publish(page, address):
    page.goto(address)
    expect(page.locator("#blind .badge").last).to_have_text("passed")
    page.get_by_label("Suite").fill("written")
    with page.expect_navigation():
        button(page, "Publish").click()
    task = Task.objects.get(suite__name="written")
    record = suite_validity(task.suite)[task.pk]
    assert task.current.validations.get().status == "valid"
    assert record.near_misses.record.tried >= 4 and not record.near_misses.survived
    return task, record


@pytest.fixture
def people(page_for, users):
    return [page_for(user) for user in (users.annotator, users.other, users.researcher)]


def test_a_spreadsheet(people):
    author, colleague, researcher = people
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (("Item", "Price", "Count"), ("Tea", 2.5, 4), ("Jam", 3.2, 3)):
        book.active.append(row)
    book.save(file)

    def fill(cells):
        def solve(desk):
            desk.keys("Control+ArrowRight", "ArrowRight")
            desk.type(f"Total\n{cells}")
            desk.keys("Control+s")

        return solve

    instruction = "Add a column Total to orders.xlsx, with the price times the count. Save it."
    checks = write(
        author, "Calc", instruction, fill("=B2*C2\n=B3*C3\n"), upload=("orders.xlsx", file.getvalue())
    )
    assert "D3: 9.6" in checks
    assert solve_blind(colleague, fill("10\n9.6\n")) == "passed"
    assert publish(researcher, author.url)[1].tallies["person"]["passed"] == 1


def test_a_text_file_with_a_check_that_a_colleague_shows_to_be_too_strict(people, tmp_path):
    author, colleague, researcher = people

    def append(desk):
        desk.keys("Control+End")
        desk.type("Bread")
        desk.keys("Control+s")

    def retype(desk):
        desk.keys("Control+a")
        desk.type("Milk\nEggs\nbread\n")
        desk.keys("Control+s")

    checks = write(
        author,
        "Text editor",
        "Add bread to the end of the list.",
        append,
        upload=("list.txt", b"Milk\nEggs\n"),
    )
    assert "Bread" in checks and "Nothing else changed" in checks and ".config" not in checks
    assert "Type “Bread”" in author.get_by_label("Step by step").input_value()
    assert solve_blind(colleague, retype) == "failed"
    assert colleague.request.get(author.url).status == 403

    author.reload()
    expect(author.locator("#blind")).to_contain_text("Look at the check")
    assert not flaws(author)
    author.get_by_role("button", name="Loosen to").click()
    expect(author.locator("#proof")).to_contain_text("has changed since it was validated")
    prove(author)
    task, _ = publish(researcher, author.url)

    zipfile.ZipFile(io.BytesIO(researcher.request.get(f"/tasks/{task.pk}/download/").body())).extractall(
        tmp_path
    )
    imported(tmp_path, suite="again")
    assert Task.objects.get(suite__name="again").current.content_hash == task.current.content_hash


def test_a_terminal(people):
    author, colleague, researcher = people
    checks = write(
        author,
        "Terminal",
        "Sort names.txt into sorted.txt, and delete names.txt.",
        lambda desk: desk.type("sort names.txt > sorted.txt; rm names.txt; date +%N > .stamp\n"),
        arrange=lambda desk: desk.type("printf 'Cy\\nAl\\nBo\\n' > names.txt; echo keep > other.txt\n"),
    )
    assert "is gone" in checks and "other.txt" in checks and ".stamp" not in checks
    assert (
        solve_blind(
            colleague, lambda desk: desk.type("mv names.txt sorted.txt; sort -o sorted.txt sorted.txt\n")
        )
        == "passed"
    )
    assert publish(researcher, author.url)[1].tallies["person"]["passed"] == 1


def test_a_site(people):
    author, colleague, researcher = people

    def browse(desk):
        desk.click("Bikes")
        desk.click(next(name for name in names_on(desk) if "Light commuter" in name), "Save this ad", "Saved")

    def search(desk):
        desk.click("Search")
        desk.type("commuter\n")
        desk.click(next(name for name in names_on(desk) if "Light commuter" in name), "Save this ad")

    checks = write(author, "The sample site of small ads", "Save the ad for the light commuter bike.", browse)
    assert "Light commuter" in checks
    assert "Click “Save this ad”" in author.get_by_label("Step by step").input_value()
    assert solve_blind(colleague, search) == "passed"
    assert publish(researcher, author.url)[1].tallies["person"]["passed"] == 1


def names_on(desk):
    return [
        each.node.name.strip()
        for each in Scene(desk.sandbox, desk.sandbox.size, desk.sandbox.size).elements.values()
    ]


def test_a_phone(people):
    author, colleague, researcher = people

    def add(name, phone):
        def solve(desk):
            desk.click("Contacts", "New contact", "Name")
            desk.type(f"{name}\n{phone}")
            desk.click("Save")

        return solve

    def arrange(desk):
        add("Al Berg", "555-0101")(desk)
        button(desk.page, "Home").click()

    def number_first(desk):
        desk.click("Contacts", "New contact", "Phone")
        desk.type("555 0142")
        desk.click("Name")
        desk.type("Mei Chen")
        desk.click("Save")

    instruction = "Add Mei Chen to the contacts, with the number 555-0142."
    assert "name 'Mei Chen'" in write(
        author, "A phone", instruction, add("Mei Chen", "555-0142"), arrange=arrange
    )
    assert solve_blind(colleague, number_first) == "passed"
    assert publish(researcher, author.url)[1].tallies["person"]["passed"] == 1
