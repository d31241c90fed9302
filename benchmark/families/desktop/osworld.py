"""What OSWorld's task files take for granted: their machine's programs, and their checker's way of reading."""

import json
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit


def _program(*names: str) -> str:
    """One of these where a command starts: first in a list or a line, or after a separator or a variable."""
    return rf"""(?:"command": \[?"|[;&|(] ?|\\n|=-?\d+ )(?:/usr/bin/)?(?:{"|".join(names)})(?![\w.=-])"""


def _opens(*extensions: str) -> str:
    return rf'"path": "[^"]*\.(?:{"|".join(extensions)})"}}, "type": "open"'


# Those that a kit has, and which `sudo apt install` therefore finds installed
_PACKAGES = ("jq", "sysstat", "unzip", "xsel")
# Each pattern is looked for in the set-up and the evaluator, written as JSON with sorted keys.
KITS = {
    kit: re.compile("|".join(patterns))
    for kit, *patterns in (
        ("calc", _program("libreoffice", "soffice", "localc") + r"(?!\W+(?:writer|impress))"),
        ("writer", r"--writer\b"),
        ("impress", r"--impress\b"),
        ("code", _program("code")),
        ("gimp", _program("gimp")),
        ("vlc", _program("vlc"), _opens("mp4")),
        ("thunderbird", _program("thunderbird")),
        # A listing that is compared whole is in the order of Ubuntu's locale.
        ("locale", r'"exact_match".*"command": \["ls", ', r"\bls -R [^|]*>"),
        ("utilities", _program("killall", "xsel", "zip"), r"\bsysstat\b", "default_video_player"),
    )
}
ABSENT = {
    need: re.compile("|".join(patterns))
    for need, *patterns in (
        (
            "GNOME and its settings",
            r"gsettings\W+[gs]et\W+org\.gnome",
            "vm_wallpaper|default_video_player",
            r"Gnome-terminal\\\\b",
        ),
        ("GNOME Terminal, as this desktop's terminal always fills the screen", "stty size"),
        ("a sound server (PulseAudio)", _program("pactl", "pulseaudio")),
        ("systemd and root, to set the time zone", _program("timedatectl")),
        (
            "root and the internet, to install a package",
            rf"\bapt(?:-get)?\W+(?:-y\W+)?install\b(?! (?:{'|'.join(_PACKAGES)})(?: -y)?(?:\"| &&))",
            r"which spotify|\bapt\W+list",
        ),
        ("root, to add a user", "getent passwd"),
        ("the internet, to install a Python package", r"\bpip3?\W+install"),
        ("Windows", r"\b[A-Z]:\\\\", r'\.exe"'),
        # With Debian's Thunderbird the script lists no password, so "none is left" would pass untouched.
        (
            "the Thunderbird of OSWorld's machine, whose saved passwords its script can read",
            "firefox_decrypt",
        ),
        ("a PDF viewer", _opens("pdf")),
        (
            "Google Chrome itself, for which Chromium does not pass here",
            r"\.config/google-chrome|/opt/google/chrome|chrome-refresh-2023",
        ),
    )
}
MARKETPLACE = "Microsoft's marketplace, to install a VS Code extension"
GOOGLE_ACCOUNT = "an account at Google"
OPEN_WEB = "Google Chrome on the open web"
# For the solver to start, where the set-up does not. By the lower-case entry of `related_apps`.
APPLICATIONS = {"picard": "MusicBrainz Picard"}
APPLICATION_KITS = {
    app: kit
    for kit, *apps in (
        ("calc", "libreoffice_calc", "libreoffice calc", "calc"),
        ("writer", "libreoffice_writer", "writer"),
        ("impress", "libreoffice_impress"),
        ("code", "vscode", "vs_code"),
        ("gimp", "gimp"),
        ("vlc", "vlc"),
        ("thunderbird", "thunderbird"),
    )
    for app in apps
}
# Getters of what the browser keeps for itself. A task that has only these, or cannot be done, needs no web.
OFFLINE_GETTERS = {
    *("rule", "bookmarks", "chrome_font_size", "data_delete_automacally", "default_search_engine"),
    *("enable_do_not_track", "enable_enhanced_safety_browsing", "enabled_experiments", "history"),
    *("find_unpacked_extension_path", "new_startup_page", "profile_name"),
}
# OSWorld waits a minute after the set-up. Here an episode waits for the window of each program that it launched.
WINDOWS = {
    title: re.compile(pattern)
    for title, pattern in (
        ("GNU Image Manipulation Program", r"gimp$"),
        ("\N{EN DASH} GIMP", r"gimp \S"),
        ("VLC media player", r"(\w+=\S+ )?vlc\b"),
        ("Thunderbird", r"(/usr/bin/)?thunderbird\b"),
        ("LibreOffice", r"(libreoffice|soffice) --(calc|writer|impress)$"),
        ("Chromium", r"google-chrome\b"),
    )
}

# Of the attributes in its accessibility tree, by the prefixes that tasks' selectors use
NAMESPACES = {
    prefix: f"https://accessibility.ubuntu.example.org/ns/{name}"
    for prefix, name in {"st": "state", "attr": "attributes", "cp": "component", "val": "value"}.items()
}

# What OSWorld's own virtual machine has, and so a task lacks only on the other backends
IN_ITS_OWN_MACHINE = frozenset((*ABSENT, *APPLICATIONS.values(), MARKETPLACE, OPEN_WEB))


def is_osworld(document: dict[str, Any]) -> bool:
    # Spider2-V's files have a snapshot too.
    return "snapshot" in document and "action_number" not in document


def adapted(document: dict[str, Any]) -> dict[str, Any]:
    """An OSWorld task with its kits, hosts and needs spelled out, where the file does not give its own."""
    if not is_osworld(document):
        return document
    text = json.dumps([document.get("config"), document.get("evaluator")], sort_keys=True)
    if '"bgcolor"' in text or '"fgcolor"' in text:
        document = document | {"evaluator": _with_visible_fills(document.get("evaluator"))}
    if document.get("backend") == "vm":
        return document
    apps = [str(app).lower() for app in _list(document.get("related_apps"))]
    kits = {kit for kit, sign in KITS.items() if sign.search(text)}
    kits |= {APPLICATION_KITS[app] for app in apps if app in APPLICATION_KITS}
    if {"zip", "screenshot"} & set(str(document.get("instruction")).lower().split()):
        kits.add("utilities")
    hosts = _hosts(document)
    needs = [need for need, sign in ABSENT.items() if sign.search(text)]
    needs += [APPLICATIONS[app] for app in apps if app in APPLICATIONS]
    if re.search('"type": "(?:googledrive|googledrive_file|login)"', text):
        needs.append(GOOGLE_ACCOUNT)
    if re.search("--(?:list-extensions|install-extension)", text) and ".vsix" not in text:
        needs.append(MARKETPLACE)
    if {"chrome", "browser"} & set(apps) and not hosts and not _is_offline(document):
        needs.append(OPEN_WEB)
    derived = {
        "kits": sorted(kits),
        "hosts": hosts or _named_hosts(document),
        "needs": list(dict.fromkeys(needs)),
    }
    return derived | ({"start": {"windows": windows}} if (windows := _windows(document)) else {}) | document


def _parameters(document: dict[str, Any], step_type: str) -> list[dict[str, Any]]:
    steps = (step for step in _list(document.get("config")) if _object(step).get("type") == step_type)
    return [_object(step.get("parameters")) for step in steps]


def _hosts(document: dict[str, Any]) -> list[str]:
    return _hosts_of(
        url for step in _parameters(document, "chrome_open_tabs") for url in _list(step.get("urls_to_open"))
    )


def _named_hosts(document: dict[str, Any]) -> list[str]:
    """Of the addresses that the solver is told to fetch."""
    if _object(document.get("evaluator")).get("func") == "infeasible":
        return []
    return _hosts_of(re.findall(r"https?://\S+", str(document.get("instruction"))))


def _hosts_of(urls: Iterable[Any]) -> list[str]:
    sites = (re.match(r"https?://[\w.:-]*\w", str(url), re.ASCII) for url in urls)
    return sorted({urlsplit(site[0]).netloc.lower() for site in sites if site})


def _is_offline(document: dict[str, Any]) -> bool:
    evaluator = _object(document.get("evaluator"))
    getters = [_object(evaluator.get(side)) for side in ("result", "expected")]
    rules = json.dumps(getters[1].get("rules"))
    if evaluator.get("func") == "infeasible" or '"chrome://' in rules:
        return True
    return "://" not in rules and all(str(getter.get("type")) in OFFLINE_GETTERS for getter in getters)


def _windows(document: dict[str, Any]) -> list[str]:
    commands = (step.get("command") for step in _parameters(document, "launch"))
    lines = [" ".join(map(str, each)) if isinstance(each, list) else str(each) for each in commands]
    return [title for title, launch in WINDOWS.items() if any(map(launch.match, lines))]


def _with_visible_fills(value: Any) -> Any:
    """OSWorld's `bgcolor` and `fgcolor` both read the colour that shows, which `fill_color` is here."""
    if isinstance(value, list):
        return [_with_visible_fills(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value.get("type") not in ("style", "check_cell"):
        return {key: _with_visible_fills(item) for key, item in value.items()}

    def renamed(name: Any) -> Any:
        return "fill_color" if name in ("bgcolor", "fgcolor") else name

    if isinstance(props := value.get("props"), dict):
        return value | {"props": {renamed(name): condition for name, condition in props.items()}}
    return value | {"props": list(map(renamed, props))} if isinstance(props, list) else value


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
