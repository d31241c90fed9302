"""What the browser keeps in its profile. Chromium's is in another folder than Chrome's."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from benchmark.checks._database import read_database
from benchmark.checks._reading import Unreadable, parse_json
from benchmark.getters import GetterType
from benchmark.harness.context import Context

FOLDERS = (".config/chromium", ".config/google-chrome")
# The browser writes a change up to 30 s late, or as it quits. Tasks run `pkill chrome`, which misses Chromium.
QUIT = "pkill -o -x chromium && timeout 30 sh -c 'while pgrep -x chromium -r RSD; do sleep 0.1; done'"
# Values of the preferences `session.restore_on_startup` and `default_content_setting_values.cookies`
NEW_TAB_PAGE, UNTIL_THE_BROWSER_CLOSES = 5, 4


def _read(context: Context, name: str) -> bytes | None:
    context.sandbox.run(QUIT, shell=True)
    return next(filter(None, (context.sandbox.read_file(f"{folder}/{name}") for folder in FOLDERS)), None)


def _setting(
    path: str, default: Any, given: Callable[[Any], Any] = lambda value: value, file: str = ""
) -> GetterType:
    """The value at a dotted path of a JSON file. The default stands for one that is missing or of another type."""

    def get(context: Context, parameters: dict[str, Any]) -> Any:
        value = default
        with suppress(Unreadable, KeyError, TypeError):
            found = parse_json(_read(context, file or "Default/Preferences") or b"{}")
            for name in path.split("."):
                found = found[name]
            value = found if isinstance(found, type(default)) else default
        return given(value)

    return GetterType(get, reads_sandbox=True)


def _rows(file: str, query: str) -> GetterType:
    def get(context: Context, parameters: dict[str, Any]) -> Any:
        with suppress(Unreadable):
            return read_database(_read(context, file) or b"", "sqlite3", {"query": query})
        return None

    return GetterType(get, reads_sandbox=True)


def _spelled(holds: bool) -> str:
    return "true" if holds else "false"


def _fields(items: Any, name: str) -> list[Any]:
    return [item[name] for item in items if isinstance(item, dict) and name in item]


bookmarks = _setting("roots", {}, file="Default/Bookmarks")
chrome_font_size = _setting("webkit.webprefs.default_font_size", 16, lambda size: {"default_font_size": size})
cookie_data = _rows("Default/Cookies", "SELECT creation_utc, host_key, name FROM cookies")
data_delete_automacally = _setting(
    "profile.default_content_setting_values.cookies",
    0,
    lambda kept: _spelled(kept == UNTIL_THE_BROWSER_CLOSES),
)
default_search_engine = _setting("default_search_provider_data.template_url_data.short_name", "Google")
enable_do_not_track = _setting("enable_do_not_track", False, _spelled)
enable_enhanced_safety_browsing = _setting("safebrowsing.enhanced", False, _spelled)
enabled_experiments = _setting("browser.enabled_labs_experiments", [], file="Local State")
find_installed_extension_name = _setting(
    "extensions.settings", {}, lambda extensions: _fields(_fields(extensions.values(), "manifest"), "name")
)
find_unpacked_extension_path = _setting(
    "extensions.settings", {}, lambda each: _fields(each.values(), "path")
)
history = _rows("Default/History", "SELECT url, title, last_visit_time FROM urls")
new_startup_page = _setting(
    "session.restore_on_startup", NEW_TAB_PAGE, lambda page: _spelled(page == NEW_TAB_PAGE)
)
profile_name = _setting("profile.name", "")
