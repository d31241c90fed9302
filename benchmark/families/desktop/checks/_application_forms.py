"""What the checks of OSWorld's applications take."""

from typing import Any, Literal, Self

from pydantic import Field, create_model, model_validator

from benchmark.checks._forms import Pattern, Texts, TwoLists
from benchmark.taskfile.forms import RARE, Form, Typed


def _rules(name: str, /, **kinds: Any) -> type[Typed]:
    """Each is a type if the rule is required, or else a type and a default."""
    fields: dict[str, Any] = {
        key: kind if isinstance(kind, tuple) else (kind, ...) for key, kind in kinds.items()
    }
    return create_model(name, __base__=Typed, **fields)


def _compared(title: str) -> Any:
    return Field(True, title=title)


def _for_one_task(title: str) -> Any:
    return Field(False, title=title, json_schema_extra=RARE)


class Slides(Typed):
    IGNORED = ("_note", "enable_debug")
    approximately_tolerance: float = Field(0.005, ge=0, title="Share by which places and sizes may differ")
    examine_number_of_slides: bool = _compared("Number of slides")
    examine_shape: bool = _compared("Places and sizes")
    examine_text: bool = _compared("Text")
    examine_indent: bool = _compared("Indents")
    examine_font_name: bool = _compared("Fonts")
    examine_font_size: bool = _compared("Font sizes")
    examine_font_bold: bool = _compared("Bold")
    examine_font_italic: bool = _compared("Italics")
    examine_color_rgb: bool = _compared("Text colours")
    examine_font_underline: bool = _compared("Underlining")
    examine_strike_through: bool = _compared("Strikethrough")
    examine_alignment: bool = _compared("Alignment")
    examine_bullets: bool = _compared("Bullets")
    examine_background_color: bool = _compared("Background colours")
    examine_note: bool = _compared("Notes")
    examine_title_bottom_position: bool = _for_one_task("The title has moved down")
    examine_table_bottom_position: bool = _for_one_task("The table on slide 3 has moved down")
    examine_right_position: bool = _for_one_task("The picture on slide 2 has moved right")
    examine_top_position: bool = _for_one_task("The picture on slide 2 has moved up")
    examine_shape_for_shift_size: bool = _for_one_task("One text box may have any size")
    examine_image_size: bool = _for_one_task("Of pictures, only the size counts")
    examine_modify_height: bool = _for_one_task("Of pictures, only the height counts")


class DocumentText(Typed):
    ignore_blanks: bool = True
    ignore_case: bool = False
    ignore_order: bool = False
    delete_empty_lines: bool = Field(False, title="Ignore empty paragraphs")
    fuzzy_match: bool = Field(False, title="Score how alike they are")
    content_only: bool = Field(False, title="Score how alike the words are", json_schema_extra=RARE)


class References(Typed):
    IGNORED = ("content_only",)
    reference_indicator: str = Field("References", title="Heading")
    reference_base_result: float = Field(0.5, lt=1, title="Likeness that scores nothing")


class GimpSetting(Typed):
    IGNORED = ("type", "type:")
    key: str | list[str]
    value: str


class Size(Typed):
    width: int | None = None
    height: int | None = None
    ignore_transparent: bool = False

    @model_validator(mode="after")
    def _has_a_side(self) -> Self:
        if self.width is None and self.height is None:
            raise ValueError("Fill 'width' or 'height', or the check cannot fail")
        return self


class Records(TwoLists):
    expect: list[dict[str, Any]] | None = Field(None, title="Must be found")
    unexpect: list[dict[str, Any]] | None = Field(None, title="Must not be found")


class Preferences(TwoLists):
    expect: dict[str, dict[str, Any]] = Field({}, title="Conditions that hold, by preference")
    unexpect: dict[str, dict[str, Any]] = Field({}, title="Conditions that do not")


def _vlc(summary: str, setting: str) -> Form:
    return Form(summary, rules=_rules("Setting", **{f"expected_{setting}": int | str}))


def _gold(summary: str, **options: Any) -> Form:
    return Form(summary, _rules("Options", **options), gold=True)


def _ruled(summary: str, **rules: Any) -> Form:
    return Form(summary, rules=_rules("Rules", **rules))


_TEXT, _WHOLE, _TEXTS = (str | None, None), (int | None, None), (list[str] | None, None)
_ELEMENT = _rules("Element", selectors=_TEXTS, xpath=_TEXT, text=_TEXT, exact=(bool, False))
_BOOKMARKS = Literal[
    "bookmark_bar_folders_names", "bookmark_bar_websites_urls", "liked_authors_websites_urls"
]

# By the module that holds the checks
GROUPS = {
    "_accessible": {
        "check_accessibility_tree": Form("The accessibility tree has these elements", rules=list[_ELEMENT]),  # type: ignore[valid-type]
        "check_left_panel": Form("Impress shows its slide pane"),
    },
    "_browser": {
        "check_enabled_experiments": _ruled(
            "The browser has these experiments", type=Literal["names"], names=list[str]
        ),
        "check_font_size": _ruled(
            "The browser has this font size",
            type=Literal["value", "range"],
            value=_WHOLE,
            min=_WHOLE,
            max=_WHOLE,
        ),
        "check_history_deleted": _ruled(
            "The history lacks these words", type=Literal["keywords"], keywords=list[str]
        ),
        "is_cookie_deleted": _ruled(
            "These sites have no cookies", type=Literal["domains"], domains=list[str]
        ),
        "is_expected_active_tab": _ruled("The front tab has this address", type=Literal["url"], url=str),
        "is_expected_active_tab_approximate": _ruled(
            "The front tab has this address, with any query", type=Literal["url"], url=str
        ),
        "is_expected_bookmarks": _ruled(
            "The bookmarks bar holds these",
            type=_BOOKMARKS,
            names=_TEXTS,
            urls=(list[str | list[str]] | None, None),
        ),
        "is_expected_installed_extensions": Form("The browser has these extensions", rules=Texts),
        "is_expected_search_query": _ruled(
            "The front tab shows this search", expect=_rules("Search", pattern=Pattern)
        ),
        "is_expected_tabs": _ruled("Exactly these tabs are open", type=Literal["url"], urls=list[str]),
        "is_shortcut_on_desktop": _ruled(
            "The desktop has this shortcut", type=Literal["name", "exec"], name=_TEXT, exec=_TEXT
        ),
    },
    "_document_format": {
        "check_highlighted_words": _gold("A document has the gold file's words, none highlighted"),
        "check_italic_font_size_14": _gold("A document has the gold file's words, with italics at 14 points"),
        "check_tabstops": _gold(
            "How near a document's tab stops are to the gold file's",
            word_number_split_by_tabstop=_WHOLE,
            index=(int, 0),
        ),
        "compare_font_names": _ruled("A document is all in this font", font_name=str),
        "compare_line_spacing": _gold("A document has the gold file's words and line spacing"),
        "compare_subscript_contains": _gold("A document has one of the gold file's subscripts"),
        "contains_page_break": _ruled("A document has page breaks", page_break_count=_WHOLE),
        "evaluate_colored_words_in_tables": _gold(
            "A document's tables are red after a vowel, and otherwise blue", threshold=(float, 3.5)
        ),
        "evaluate_strike_through_last_paragraph": _gold("A document's last paragraph is struck through"),
        "has_page_numbers_in_footers": Form("A document's footers have page numbers"),
        "is_first_line_centered": Form("A document's first paragraph is centred"),
    },
    "_document_text": {
        "compare_docx_files": Form("A document has the gold file's text", DocumentText, gold=True),
        "compare_docx_files_and_ignore_new_lines": _gold(
            "A document has the gold file's text, apart from empty paragraphs", ignore_blanks=(bool, True)
        ),
        "compare_docx_images": _gold("A document has the gold file's pictures"),
        "compare_docx_tables": _gold("A document has the gold file's tables"),
        "compare_references": Form(
            "How alike a document's references are to the gold file's", References, gold=True
        ),
        "compare_unique_train_records": _gold("A document has one line for each of the gold file's trains"),
        "fuzzy_place_math": Form("How alike a document's three places are to these", rules=Texts),
    },
    "_gimp": {
        "check_brightness_decrease_and_structure_sim": _gold(
            "A picture is a darker original", threshold=(float, 0.03)
        ),
        "check_config_status": Form("GIMP has this setting", rules=GimpSetting),
        "check_contrast_increase_and_structure_sim": _gold("A picture is the original with more contrast"),
        "check_file_exists_and_structure_sim": _gold("A picture exists and looks like the original"),
        "check_green_background": _gold("A picture is green wherever the original is not black"),
        "check_image_mirror": _gold("A picture is the original mirrored"),
        "check_image_size": Form("A picture has this size", rules=Size),
        "check_palette_and_structure_sim": _gold("A picture is the original in indexed colours"),
        "check_saturation_increase_and_structure_sim": _gold(
            "A picture is the original with stronger colours"
        ),
        "check_structure_sim": _gold("A picture looks like the gold file"),
        "check_structure_sim_resized": _gold("A picture looks like the original at another size"),
        "check_textbox_on_leftside": Form("A picture has dark text at its left edge"),
        "check_triangle_position": Form("A picture has its triangle in the middle"),
    },
    "_images": {
        "check_image_file_size": _ruled("A file has fewer bytes than this", max_size=int),
        "compare_image_list": _gold("Pictures have the gold files' pixels"),
        "compare_image_text": _ruled("A picture shows this text", type=Literal["text"], text=str),
        "compare_images": _gold(
            "How alike a picture is to the gold file", reference_base_result=(float | None, None)
        ),
    },
    "_office_settings": {
        "check_auto_saving_time": _ruled("LibreOffice saves this often", minutes=int),
        "check_presenter_console_disable": Form("Impress's presenter console is off"),
        "find_default_font": _ruled("Writer has this default font", font_name=str),
    },
    "_rules": {
        "check_csv": Form("A CSV file has rows with these fields", rules=Records),
        "check_json": Form(
            "A JSON or YAML file keeps these rules", _rules("Options", is_yaml=(bool, False)), Records
        ),
        "run_sqlite3": _ruled("A query of a SQLite file returns 1", sql=str),
    },
    "_slides": {
        "check_image_stretch_and_center": _gold("The first slide is filled by its picture"),
        "check_page_number_colors": _ruled(
            "Slide numbers have this colour", color=Literal["red", "green", "blue", "black"]
        ),
        "check_slide_orientation_Portrait": Form("Slides are higher than wide"),
        "check_transition": _ruled("A slide has this transition", slide_idx=int, transition_type=str),
        "evaluate_presentation_fill_to_rgb_distance": _ruled(
            "How near the slides' backgrounds are to this colour",
            rgb=list[int],
            original_rgb=(list[int] | None, None),
        ),
    },
    "_texts": {
        "check_line_number": _ruled("This many lines of a file have a time of day", expected=int | str),
        "compare_epub": _gold("How alike a book is to the gold file"),
        "compare_python_pure_text": _gold("A program has the gold file's lines, apart from empty ones"),
        "is_in_vm_clickboard": Form("The clipboard holds this text"),
    },
    "_thunderbird": {
        "check_thunderbird_filter": Form("Thunderbird has these message filters", rules=Records),
        "check_thunderbird_folder": _gold(
            "A mail folder has the gold file's messages",
            remove_deleted=(bool, True),
            remove_duplicate=(bool, True),
        ),
        "check_thunderbird_prefs": Form("Thunderbird has these preferences", rules=Preferences),
    },
    "_vlc": {
        "check_global_key_play_pause": _vlc(
            "VLC has a global key to pause, or has not", "global_key_play_pause"
        ),
        "check_one_instance_when_started_from_file": _vlc(
            "VLC opens files in one window, or does not", "one_instance_when_started_from_file"
        ),
        "check_qt_bgcone": _vlc("VLC shows its cone, or does not", "qt_bgcone"),
        "check_qt_max_volume": _vlc("VLC has this greatest volume", "qt_max_volume"),
        "check_qt_minimal_view": _vlc("VLC starts in its minimal view, or does not", "qt_minimal_view"),
        "check_qt_slider_colours": _ruled(
            "VLC's volume slider has these colours",
            type=Literal["match", "blackish"],
            expected_qt_slider_colours=_TEXT,
        ),
        "is_vlc_fullscreen": Form("VLC fills the screen"),
        "is_vlc_playing": _ruled(
            "VLC is playing this", type=Literal["file_name", "url"], file_name=_TEXT, url=_TEXT
        ),
        "is_vlc_recordings_folder": _ruled(
            "VLC keeps its recordings in this folder", recording_file_path=str
        ),
    },
}
APPLICATION_FORMS = {
    **{name: form for forms in GROUPS.values() for name, form in forms.items()},
    "compare_pptx_files": Form("A presentation has the gold file's slides", Slides, gold=True),
    "compare_videos": _gold(
        "A video starts as the gold file does", max_frames_to_check=(int, 100), threshold=(int, 5)
    ),
}
