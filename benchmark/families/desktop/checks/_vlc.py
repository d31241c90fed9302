"""VLC's settings, and what it is playing."""

import re
from typing import Any
from urllib.parse import urlsplit

from benchmark.checks import Check, Finding
from benchmark.checks._findings import Wrong, catching_wrong, show
from benchmark.checks._reading import parse_text, read_result, required
from benchmark.families.desktop.checks._archive import parse_xml

SLIDER_COLOURS = "153;210;153;20;210;20;255;199;15;245;39;29"
DARK = 100


def _setting(result: Any, name: str, default: str) -> str:
    """VLC writes a setting that has its default as a comment."""
    text = read_result(result, parse_text, "VLC's settings")
    return [default, *re.findall(rf"^{re.escape(name)}=(.*)", text, re.MULTILINE)][-1].strip()


def _is_set(name: str, default: str, rule: str = "") -> Check:
    @catching_wrong
    def check(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
        wanted = str(required(expected, rule or f"expected_{name.replace('-', '_')}"))
        found = _setting(result, name, default)
        return Finding(float(found == wanted), show(wanted), show(found), name)

    return check


check_qt_bgcone = _is_set("qt-bgcone", "1")
check_qt_max_volume = _is_set("qt-max-volume", "125")
check_qt_minimal_view = _is_set("qt-minimal-view", "0")
check_one_instance_when_started_from_file = _is_set("one-instance-when-started-from-file", "1")
is_vlc_recordings_folder = _is_set("input-record-path", "", "recording_file_path")


@catching_wrong
def check_global_key_play_pause(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    wants_key = str(required(expected, "expected_global_key_play_pause")) == "1"
    key = _setting(result, "global-key-play-pause", "")
    wanted = "a global key for play and pause" if wants_key else "no global key for play and pause"
    return Finding(float(bool(key) == wants_key), wanted, show(key or None), "global-key-play-pause")


@catching_wrong
def check_qt_slider_colours(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    name = "qt-slider-colours"
    if required(expected, "type") == "match":
        return _is_set(name, SLIDER_COLOURS)(result, expected, options)
    found = _setting(result, name, SLIDER_COLOURS)
    is_dark = all(re.fullmatch(r"\s*0*[0-9]{1,2}\s*", level) for level in found.split(";"))
    return Finding(float(is_dark), f"dark colours, with every value below {DARK}", show(found), name)


@catching_wrong
def is_vlc_playing(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    kind = required(expected, "type", str)
    wanted = required(expected, kind, str)
    status = read_result(result, parse_xml, "the status of a running VLC")
    if (state := status.findtext("state")) != "playing":
        raise Wrong('"playing"', show(state), "State")
    about = {
        info.get("name"): info.text for info in status.iterfind("information/category[@name='meta']/info")
    }
    names = ("url", "URI", "location", "title", "filename") if kind == "url" else ("filename", "title", "uri")
    found = next(filter(None, map(about.get, names)), "")
    if kind == "url":
        # Of a stream, VLC mostly tells only the last part of the address.
        holds = wanted in found or found == urlsplit(wanted).path.rpartition("/")[2]
    else:
        holds = found.endswith(wanted)
    return Finding(float(holds), show(wanted), show(found), "Playing")


@catching_wrong
def is_vlc_fullscreen(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """The two getters give the size of the screen and of the window, in either order."""
    if not (result and expected):
        raise Wrong("VLC's window", "no such window")
    first, second = (f"{size['width']} by {size['height']}" for size in (result, expected))
    return Finding(float(first == second), first, second, "Sizes of the screen and the window")
