"""The browser's tabs, and what it keeps in its profile."""

from typing import Any
from urllib.parse import urlsplit

from benchmark.checks import Finding
from benchmark.checks._findings import Wrong, all_hold, catching_wrong, clip, compare_names, same, show
from benchmark.checks._reading import not_empty, pattern, required

AUTHORS = "Liked Authors"


def _plain(url: str) -> str:
    """Less what does not change the page: `www.`, the letter case of the host, and a path of one slash."""
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
    except ValueError:
        return url
    host = parts.netloc.lower().lstrip(".").removeprefix("www.")
    return parts._replace(netloc=host, path="" if parts.path == "/" else parts.path).geturl()


def _address(result: Any) -> str:
    url = result.get("url") if isinstance(result, dict) else result
    if not (url and isinstance(url, str)):
        raise Wrong("an address", "no open page")
    return url


@catching_wrong
def is_expected_active_tab(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    wanted, found = required(expected, "url", str), _address(result)
    return Finding(float(_plain(wanted) == _plain(found)), show(wanted), show(found), "Address")


@catching_wrong
def is_expected_active_tab_approximate(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    """The query is left out."""
    wanted, found = required(expected, "url", str), _address(result)
    gold, ours = ((url.partition("#")[0].partition("?")[0], url.partition("#")[2]) for url in (wanted, found))
    return Finding(float(gold == ours), show(wanted), show(found), "Address")


@catching_wrong
def is_expected_search_query(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    regex, found = pattern(required(required(expected, "expect"), "pattern")), _address(result)
    return Finding(
        float(bool(regex.search(found))), f"a match for /{clip(regex.pattern)}/", show(found), "Address"
    )


def is_expected_tabs(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    wanted = [_plain(url) for url in not_empty(expected, "urls", list)]
    return compare_names(wanted, [_plain(tab["url"]) for tab in result or ()], "tab")


@catching_wrong
def is_expected_bookmarks(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    def listed(folder: Any, kind: str) -> list[dict[str, Any]]:
        return [each for each in folder.get("children", ()) if each.get("type") == kind]

    def distinct(items: list[dict[str, Any]], field: str) -> list[str]:
        return list(dict.fromkeys(each.get(field, "") for each in items))

    bar, kind = (result or {}).get("bookmark_bar", {}), required(expected, "type")
    if kind == "bookmark_bar_folders_names":
        return compare_names(
            not_empty(expected, "names", list), distinct(listed(bar, "folder"), "name"), "folder"
        )
    if kind == "liked_authors_websites_urls":
        bar = next((each for each in listed(bar, "folder") if each.get("name") == AUTHORS), {})
    found = distinct(listed(bar, "url"), "url")
    # An item may list several addresses, of which any one will do.
    choices = (each if isinstance(each, list) else [each] for each in not_empty(expected, "urls", list))
    return compare_names(
        [next((url for url in urls if url in found), urls[0]) for urls in choices], found, "bookmark"
    )


def _none_of(names: list[str], wanted: str, subject: str) -> Finding:
    return Finding(0, wanted, show(names[0]), subject) if names else same(wanted, subject)


@catching_wrong
def check_history_deleted(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    words = not_empty(expected, "keywords", list)
    left = [url for url, *_ in _kept(result, "history") if any(word in url for word in words)]
    return _none_of(left, f"no address with {' or '.join(map(show, words))}", "History")


@catching_wrong
def is_cookie_deleted(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    domains = not_empty(expected, "domains", list)
    left = [host for _, host, *_ in _kept(result, "cookies") if _plain(host) in map(_plain, domains)]
    return _none_of(left, f"none of {' or '.join(map(show, domains))}", "Cookies")


def _kept(rows: Any, what: str) -> Any:
    if rows is None:
        raise Wrong(f"the browser's {what}", "no such file")
    return rows


def check_enabled_experiments(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    wanted, found = required(expected, "names", list), [each.partition("@")[0] for each in result or ()]
    return Finding(float(wanted == found), show(wanted), show(found), "Experiments")


def check_font_size(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    size, subject = required(result, "default_font_size", int | float), "Default font size"
    if required(expected, "type") == "value":
        return Finding(
            float(size == required(expected, "value")), show(expected["value"]), show(size), subject
        )
    low, high = required(expected, "min"), required(expected, "max")
    return Finding(float(low < size < high), f"above {low} and below {high}", show(size), subject)


def is_expected_installed_extensions(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    names, found = not_empty(expected, "expected", list), result or []
    return all_hold([Finding(float(name in found), show(name), show(found), "Extensions") for name in names])


def is_shortcut_on_desktop(result: Any, expected: Any, options: dict[str, Any]) -> Finding:
    kind = required(expected, "type", str)
    line = f"{kind.title()}={required(expected, kind, str)}"
    holds = any(line in text.splitlines() for text in (result or {}).values())
    return Finding(float(holds), f"a shortcut with {show(line)}", show(list(result or ())), "Desktop")
