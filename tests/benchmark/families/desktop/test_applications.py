"""The checks of OSWorld's applications, on small files made here."""

import io
import random
import zipfile

import cv2
import docx
import numpy as np
import pptx
import pytest
from docx.shared import Pt, RGBColor
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from benchmark.checks import CHECKS, EvaluatorError, File
from benchmark.families.desktop.checks._application_forms import APPLICATION_FORMS
from benchmark.families.desktop.getters.accessibility_tree import _xml
from benchmark.taskfile.spec import resolve_spec
from tests.benchmark.checks.support import judge, text_file, told


def saved(thing, name, *how):
    thing.save(data := io.BytesIO(), *how)
    return File(name, data.getvalue())


def document(*lines, edit=lambda made: None):
    made = docx.Document()
    for line in lines:
        made.add_paragraph(line)
    edit(made)
    return saved(made, "a.docx")


def slides(text="Tea", edit=lambda made, box: None):
    made = pptx.Presentation()
    box = made.slides.add_slide(made.slide_layouts[6]).shapes.add_textbox(360_000, 360_000, 720_000, 720_000)
    box.text = text
    edit(made, box)
    return saved(made, "a.pptx")


def png(image):
    return saved(image, "a.png", "PNG")


PHOTO = Image.fromarray(np.random.default_rng(0).integers(40, 200, (32, 48, 3), np.uint8))


def test_every_check_that_has_a_form_loads():
    assert all(callable(CHECKS[name]) for name in APPLICATION_FORMS)


def test_a_document_is_compared_by_its_words_unless_blanks_count():
    gold, spaced = document("Green tea"), document("Green", "", "tea")
    assert judge("compare_docx_files", spaced, gold).score == 1
    assert judge("compare_docx_files", spaced, gold, ignore_blanks=False).score == 0
    assert told(judge("compare_docx_files", document("Black tea"), gold)) == (
        0,
        "a.docx, word 1",
        '"Green"',
        '"Black"',
    )


def test_italics_must_have_their_size():
    def italic(size):
        def edit(made):
            font = made.paragraphs[0].runs[0].font
            font.italic, font.size = True, Pt(size)

        return document("Tea", edit=edit)

    assert [judge("check_italic_font_size_14", italic(size), italic(14)).score for size in (14, 12)] == [1, 0]


def test_words_in_a_table_are_coloured_by_their_first_letter():
    def table(colour):
        def edit(made):
            made.add_table(1, 1).cell(0, 0).paragraphs[0].add_run("Apple").font.color.rgb = colour

        return document(edit=edit)

    colours = RGBColor(254, 0, 0), RGBColor(0, 0, 255), None
    assert [
        judge("evaluate_colored_words_in_tables", table(each), table(None)).score for each in colours
    ] == [1, 0, 0]


def test_a_presentation_names_the_first_shape_that_differs():
    moved = slides(edit=lambda made, box: setattr(box, "top", 720_000))
    assert told(judge("compare_pptx_files", moved, slides())) == (
        0,
        "Slide 1, shape 1, top",
        "1.00 cm",
        "2.00 cm",
    )
    assert judge("compare_pptx_files", moved, slides(), examine_shape=False).score == 1
    assert judge("compare_pptx_files", slides("Coffee"), slides(), examine_shape=False).score == 0


def test_what_libreoffice_changes_by_saving_is_no_difference():
    def split(made, box, bold=False):
        run = box.text_frame.paragraphs[0].add_run()
        run.text, run.font.bold = "a", bold

    def width(emu):
        return slides(edit=lambda made, box: setattr(box, "width", emu))

    for result, gold in ((slides("Te", split), slides()), (width(1800), width(2160))):
        finding = judge("compare_pptx_files", result, gold)
        assert (finding.score, finding.as_published) == (1, 0)
    assert (
        judge("compare_pptx_files", slides("Te", lambda *made: split(*made, bold=True)), slides()).score == 0
    )


@pytest.mark.parametrize(
    ("func", "good"), [("compare_docx_tables", document), ("compare_pptx_files", slides)]
)
def test_a_damaged_office_file_fails_and_a_damaged_gold_is_an_error(func, good):
    gold, chance = good("Tea"), random.Random(3)
    source = zipfile.ZipFile(io.BytesIO(gold.data))
    for part in chance.sample(source.namelist(), 8):
        with zipfile.ZipFile(data := io.BytesIO(), "w") as damaged:
            for name in source.namelist():
                damaged.writestr(name, source.read(name)[: 200 if name == part else None])
        assert judge(func, File(gold.name, data.getvalue()), gold).score in (0, 1)
    assert [judge(func, bad, gold).score for bad in (None, text_file("Tea"))] == [0, 0]
    with pytest.raises(EvaluatorError, match="cannot be read"):
        judge(func, gold, text_file("Tea"))


@pytest.mark.parametrize(
    ("func", "edited"),
    [
        ("check_brightness_decrease_and_structure_sim", ImageEnhance.Brightness(PHOTO).enhance(0.8)),
        ("check_contrast_increase_and_structure_sim", ImageEnhance.Contrast(PHOTO).enhance(1.2)),
        ("check_saturation_increase_and_structure_sim", ImageEnhance.Color(PHOTO).enhance(1.1)),
        ("check_palette_and_structure_sim", PHOTO.quantize()),
        ("check_image_mirror", ImageOps.mirror(PHOTO)),
        ("check_green_background", Image.new("RGB", PHOTO.size, "green")),
    ],
)
def test_an_edit_passes_and_the_untouched_picture_does_not(func, edited):
    assert [judge(func, each, png(PHOTO)).score for each in (png(edited), png(PHOTO), None)] == [1, 0, 0]


def test_an_alpha_channel_is_no_contrast():
    smooth = Image.linear_gradient("L").resize((32, 32)).point(lambda level: level // 4).convert("RGB")
    finding = judge("check_contrast_increase_and_structure_sim", png(smooth.convert("RGBA")), png(smooth))
    assert (finding.score, finding.as_published) == (0, 1)


def test_two_stray_pixels_do_not_pass_for_the_triangle():
    image = Image.new("RGB", (100, 100), "white")
    ImageDraw.Draw(image).polygon([(0, 30), (15, 0), (30, 30)], "yellow")
    image.putpixel((99, 99), (1, 1, 1))
    image.paste("grey", (50, 50, 52, 51))
    finding = judge("check_triangle_position", png(image))
    assert (finding.score, finding.as_published) == (0, 1)


@pytest.mark.sweep
def test_a_video_must_be_the_right_way_up_and_no_playlist(tmp_path):
    def video(image):
        writer = cv2.VideoWriter(str(tmp_path / "a.avi"), cv2.VideoWriter_fourcc(*"MJPG"), 10, image.size)
        for _ in range(8):
            writer.write(np.asarray(image))
        writer.release()
        return File("a.avi", (tmp_path / "a.avi").read_bytes())

    flipped, gold = video(ImageOps.flip(PHOTO)), video(PHOTO)
    playlist = text_file(f"ffconcat version 1.0\nfile '{tmp_path}/a.avi'\n")
    assert [judge("compare_videos", each, gold).score for each in (gold, flipped, playlist)] == [1, 0, 0]


def test_a_setting_that_vlc_has_commented_out_has_its_default():
    files = ("qt-bgcone=0\n", "#qt-bgcone=0\n", "qt-bgcone-expands=0\n")
    assert [judge("check_qt_bgcone", text_file(each), {"expected_qt_bgcone": 0}).score for each in files] == [
        1,
        0,
        0,
    ]


def test_a_preference_that_is_not_set_meets_no_condition():
    rule = {"a": {"method": "ne", "ref": 1}}
    files = [text_file(each) for each in ('user_pref("a", 2);', 'user_pref("a", 1);', "")]
    assert [judge("check_thunderbird_prefs", file, {"expect": rule}).score for file in files] == [1, 0, 0]
    assert [judge("check_thunderbird_prefs", file, {"unexpect": rule}).score for file in files] == [0, 1, 1]


def test_a_mail_folder_is_compared_by_its_messages():
    def folder(*messages):
        return text_file(
            "".join(f"From - Mon\nX-Mozilla-Status: {flags}\n\n{body}\n" for flags, body in messages)
        )

    gold = folder(("0001", "Tea"))
    assert judge("check_thunderbird_folder", folder(("0000", "Tea"), ("0009", "Deleted")), gold).score == 1
    wrong = judge("check_thunderbird_folder", folder(("0001", "Coffee")), gold)
    assert (wrong.score, wrong.as_published) == (0, 1)


def test_a_selector_finds_an_element_by_its_attributes():
    tree = File(
        "tree.xml", _xml([[-1, "tool bar", "\0", {"id": "top"}, 0, ""], [0, "label", "To", {}, 0, "Ann"]])
    )

    def score(**rule):
        return judge("check_accessibility_tree", tree, [rule]).score

    assert score(selectors=["tool-bar[attr|id=top]>label[name=To]"]) == 1
    assert score(selectors=["tool-bar[attr|id=side]>label"]) == 0
    assert [score(xpath="//label", text=text, exact=True) for text in ("Ann", "Bob")] == [1, 0]


def test_another_countrys_site_is_another_address():
    rules = {"type": "url", "url": "https://www.amazon.com/"}
    urls = "https://amazon.com", "https://www.amazon.de/", None
    assert [judge("is_expected_active_tab", url, rules).score for url in urls] == [1, 0, 0]


def task(*commands, **more):
    config = [{"type": "launch", "parameters": {"command": command}} for command in commands]
    return resolve_spec({"id": "a", "snapshot": "", "instruction": "Do it.", "config": config} | more)


def test_a_task_gets_the_kit_of_what_it_launches_and_waits_for_its_window():
    spec = task("VLC_VERBOSE=-1 vlc --no-audio", ["libreoffice", "--impress"], related_apps=["gimp"])
    assert (spec.kits, spec.needs) == (["gimp", "impress", "vlc"], [])
    assert spec.start.windows == ["VLC media player", "LibreOffice"]


def test_only_a_package_that_no_kit_has_needs_root():
    assert task("sudo -S apt install xsel && xsel -bc").needs == []
    assert task("sudo -S apt install xsel expect").needs == ["root and the internet, to install a package"]


def test_a_browser_task_needs_the_web_unless_it_is_about_the_browser_itself():
    def needs(getter):
        sides = {"result": {"type": getter}, "expected": {"type": "rule", "rules": {"expected": "true"}}}
        return task(related_apps=["chrome"], evaluator={"func": "exact_match", **sides}).needs

    assert (needs("enable_do_not_track"), needs("active_tab_info")) == ([], ["Google Chrome on the open web"])
