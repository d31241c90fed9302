"""A WebArena or VisualWebArena task, as the set-up steps and checks of a task of ours."""

import json
import re
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from benchmark.families.webarena import deployment, helpers
from benchmark.families.webarena.checks import page_image_query, url_match
from benchmark.families.webarena.first_release import WHOLE, was_translated_in_part
from benchmark.families.webarena.reading import check_locator
from benchmark.families.webarena.rules import OR, TextRules, read_options
from benchmark.harness.sites import PLACEHOLDER
from benchmark.taskfile.spec import TaskError
from vmcontrol.errors import DeskcheckError, first_problem

AND = " |AND| "
PICTURES_FOLDER = "/home/user/Pictures"
VIEWPORT = {"width": 1280, "height": 720}
# What the browser's bars and the desktop's panel take of the screen, and the narrowest window that it draws
BARS, NARROWEST = 123, 500

Check = tuple[str, dict[str, Any], dict[str, Any] | None, dict[str, Any]]


class Upstream(BaseModel):
    """Null, and an empty text in a list's place, mean absent."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, fields: Any) -> Any:
        return {key: value for key, value in fields.items() if value} if isinstance(fields, dict) else fields


class Target(Upstream):
    url: str
    locator: str = ""
    prep_actions: list[str] = []
    required_contents: dict[str, Any]


class Query(Upstream):
    eval_image_url: str
    eval_image_class: str = ""
    eval_vqa: list[dict[str, Any]] = []
    eval_fuzzy_image_match: str = ""
    ssim_threshold: float = page_image_query.THRESHOLD


class Eval(Upstream):
    eval_types: list[str]
    reference_answers: dict[str, Any] = {}
    string_note: str = ""
    reference_url: str = ""
    url_note: str = ""
    program_html: list[Target] = []
    page_image_query: list[Query] = []


class UpstreamTask(Upstream):
    intent: str
    sites: list[str] = []
    start_url: str = "about:blank"
    storage_state: str = ""
    require_reset: bool = False
    viewport_size: dict[str, int] = {}
    geolocation: dict[str, float] = {}


def translated(row: dict[str, Any], dialect: str, images: list[str]) -> dict[str, Any]:
    """The keys to add. A check that is not understood leaves no evaluator, and says why in `needs`."""
    try:
        task = UpstreamTask.model_validate(row)
    except ValidationError as error:
        raise TaskError(f"The task is not valid: {first_problem(error)}.") from None
    ours: dict[str, Any] = {"config": _config(task, images), "screen": _screen(task)}
    try:
        ours["evaluator"] = _evaluator(task, Eval.model_validate(row.get("eval")), dialect)
    except (ValidationError, DeskcheckError) as error:
        why = first_problem(error) if isinstance(error, ValidationError) else str(error)
        ours["needs"] = [f"a check that Deskcheck understands ({why.rstrip('.')})"]
    if was_translated_in_part(row):
        ours[WHOLE] = True
    return ours | _settings(task, ours)


def _screen(task: UpstreamTask) -> list[int]:
    viewport = VIEWPORT | task.viewport_size
    return [max(viewport["width"], NARROWEST), viewport["height"] + BARS]


def _logins(task: UpstreamTask) -> list[str]:
    """`gitlab.reddit_state.json` stands for two. As upstream does, this ignores `require_login`."""
    named = PurePosixPath(task.storage_state).name.rpartition("_")[0].upper().split(".")
    return [site for site in named if site in deployment.SIGN_IN_PAGES]


def _resets(task: UpstreamTask) -> bool:
    """Upstream has no way to reset its other sites."""
    return task.require_reset and "classifieds" in task.sites


def _config(task: UpstreamTask, images: list[str]) -> list[dict[str, Any]]:
    copies = [{"src": name, "dest": f"{PICTURES_FOLDER}/{PurePosixPath(name).name}"} for name in images]
    pages: dict[str, Any] = {
        "urls": [url.strip() for url in task.start_url.split(AND)],
        "sign_in": _logins(task),
    }
    pages |= {"geolocation": task.geolocation} if task.geolocation else {}
    return [
        *([{"type": "reset_classifieds"}] if _resets(task) else []),
        *({"type": "copyfile_from_host_to_guest", "parameters": copy} for copy in copies),
        {"type": "open_pages", "parameters": pages},
    ]


def _settings(task: UpstreamTask, ours: dict[str, Any]) -> dict[str, list[str]]:
    text = json.dumps(ours)
    sites = {*(site.upper() for site in task.sites), *PLACEHOLDER.findall(text), *_logins(task)}
    secrets = [deployment.login_of(site) for site in _logins(task)]
    if _resets(task):
        secrets.append(deployment.RESET_TOKEN)
    if any(name in text for name in helpers.SHOP_API):
        sites.add("SHOPPING")
        secrets.append(deployment.SHOP_API_LOGIN)
    getters = filter(None, ours.get("evaluator", {}).get("expected", ()))
    urls = [url for getter in getters for url in getter.get("urls", ()) if url.startswith("http")]
    return {
        "sites": sorted(sites),
        "secrets": secrets,
        "hosts": sorted({urlsplit(url).netloc for url in urls}),
    }


def _evaluator(task: UpstreamTask, given: Eval, dialect: str) -> dict[str, Any]:
    kinds = list(dict.fromkeys(given.eval_types))
    if kinds == ["string_match"] and given.reference_answers == {"fuzzy_match": "N/A"}:
        options = {"reason": given.string_note, "question": task.intent}
        return {"func": "infeasible", "result": {"type": "answer"}, "options": options}
    if unknown := set(kinds) - set(_READERS):
        raise TaskError(f"There is no evaluator named {min(unknown)[:100]}.")
    checks = []
    for kind in kinds:
        if not (found := _READERS[kind](task, given, dialect)):
            raise TaskError(f"Its {kind} has nothing to check.")
        checks += found
    funcs, results, expected, options_of_each = map(list, zip(*checks, strict=True))
    return {"func": funcs, "result": results, "expected": expected, "options": options_of_each}


def _with_options(func: str, result: dict[str, Any], kind: type[BaseModel], options: dict[str, Any]) -> Check:
    read_options(kind, options)
    names_a_site = PLACEHOLDER.search(json.dumps(options))
    return func, result, {"type": "site_addresses"} if names_a_site else None, options


def _string_match(task: UpstreamTask, given: Eval, dialect: str) -> list[Check]:
    options = given.reference_answers | {"dialect": dialect}
    if fuzzy := options.get("fuzzy_match"):
        options |= {"fuzzy_match": [fuzzy] if isinstance(fuzzy, str) else fuzzy, "question": task.intent}
    return [_with_options("string_match", {"type": "answer"}, TextRules, options)]


def _url_match(task: UpstreamTask, given: Eval, dialect: str) -> list[Check]:
    options = {"reference_url": given.reference_url, "dialect": dialect}
    options |= {"url_note": given.url_note} if given.url_note else {}
    return [_with_options("url_match", {"type": "page_url"}, url_match.UrlRules, options)]


def _program_html(task: UpstreamTask, given: Eval, dialect: str) -> list[Check]:
    checks = []
    for target in given.program_html:
        helpers.parse_call(target.url)
        check_locator(target.locator)
        rules = target.required_contents
        if isinstance(fuzzy := rules.get("fuzzy_match"), str):
            rules = rules | {"fuzzy_match": [fuzzy]}
        getter = {
            "type": "page_content",
            **target.model_dump(exclude={"required_contents"}, exclude_defaults=True),
        }
        checks.append(_with_options("program_html", getter, TextRules, rules | {"dialect": dialect}))
    return checks


def _page_image_query(task: UpstreamTask, given: Eval, dialect: str) -> list[Check]:
    checks: list[Check] = []
    for query in given.page_image_query:
        helpers.parse_call(query.eval_image_url)
        getter = {"type": "page_images", "url": query.eval_image_url, "selector": query.eval_image_class}
        if not (query.eval_vqa or query.eval_fuzzy_image_match):
            return []
        options: dict[str, Any] = {"eval_vqa": query.eval_vqa, "ssim_threshold": query.ssim_threshold}
        if query is not given.page_image_query[-1]:
            options["forgotten_upstream"] = True
        read_options(page_image_query.ImageQueryRules, options)
        checks.append(("page_image_query", getter, _reference_pictures(query), options))
    return checks


def _reference_pictures(query: Query) -> dict[str, Any] | None:
    names = [name.strip() for name in query.eval_fuzzy_image_match.split(OR) if name.strip()]
    urls = [name for name in names if re.match("https?://", name) or PLACEHOLDER.match(name)]
    files = [name for name in names if name not in urls]
    return {"type": "site_pictures", "urls": urls, "sources": files} if names else None


_READERS = {
    "string_match": _string_match,
    "url_match": _url_match,
    "program_html": _program_html,
    "page_image_query": _page_image_query,
}
