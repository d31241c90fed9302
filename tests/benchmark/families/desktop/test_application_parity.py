"""The checks of OSWorld's applications beside its own functions, on the real files in its `cache` folder.

That folder holds each task's start files and gold files, and what an agent's run left as results.
"""

import io
import json
import os
from itertools import product
from pathlib import Path

import pytest
from PIL import Image, ImageEnhance, ImageOps

from benchmark.checks import File
from benchmark.families.desktop.checks._application_forms import APPLICATION_FORMS, GROUPS
from benchmark.resources.downloads import folders
from benchmark.resources.downloads.wanted import wanted_by
from benchmark.taskfile.files import named_paths
from benchmark.taskfile.spec import resolve_spec

CHECKOUT = Path(os.environ.get("OSWORLD_CHECKOUT", "nowhere"))
CACHE = CHECKOUT / "cache"
pytestmark = [
    pytest.mark.sweep,
    pytest.mark.timeout(3600),
    pytest.mark.skipif(
        not (CACHE.is_dir() and "OSWORLD_PYTHON" in os.environ),
        reason="OSWORLD_CHECKOUT has no cache, or OSWORLD_PYTHON is not set",
    ),
]


def uses(*funcs):
    assert set(funcs) <= set(APPLICATION_FORMS)
    for file in sorted(CHECKOUT.glob("evaluation_examples/examples/*/*.json")):
        if any(func in file.read_text() for func in funcs):
            spec = resolve_spec(json.loads(file.read_bytes()))
            yield from ((spec, call) for call in spec.evaluator.calls() if call.func in funcs)


def read(path, name=None):
    return File(name or path.name, path.read_bytes())


def expected_of(spec, call):
    """Raises LookupError for a file that the cache lacks."""
    if call.expected is None or call.expected.type == "rule":
        return call.expected and call.expected.parameters["rules"]
    paths = {}
    for wanted in wanted_by(spec):
        if found := folders.find(CACHE, wanted):
            paths[wanted.url] = paths[wanted.path] = found
    named = named_paths(call.expected.parameters)
    files = [
        read(paths[named[index][0]], named[index][1]) for index in call.expected.parameters.get("gives", [0])
    ]
    return files if len(files) > 1 else files[0]


def real_cases(*funcs):
    """Each file of a task's folder that is of the result's kind, in the place of the result."""
    for number, (spec, call) in enumerate(uses(*funcs)):
        try:
            expected = expected_of(spec, call)
        except LookupError:
            continue
        name = named_paths(call.result.parameters)[0][1]
        for path in sorted(CACHE.glob(f"{spec.id}/*{Path(name).suffix}")):
            label = f"{spec.id[:8]} {number} {call.func} {path.name[-30:]}"
            yield label, call.func, read(path, name), expected, call.options


def crossed(funcs, results):
    """Each use of these checks, on each of the results."""
    rules = {json.dumps([call.func, expected_of(spec, call), call.options]) for spec, call in uses(*funcs)}
    return [
        (f"{each[:150]} on result {number}", func, result, expected, options)
        for each, (number, result) in product(sorted(rules), enumerate(results))
        for func, expected, options in [json.loads(each)]
    ]


def left_by_the_agent(*patterns):
    return [read(path) for pattern in patterns for path in sorted(CACHE.glob(f"*/{pattern}"))]


def test_documents(disagreements):
    funcs = *GROUPS["_document_text"], *GROUPS["_document_format"], "compare_epub", "compare_python_pure_text"
    assert disagreements(list(real_cases(*funcs))) == {}


def test_presentations(disagreements):
    assert disagreements(list(real_cases("compare_pptx_files", *GROUPS["_slides"]))) == {}


def test_edited_pictures(disagreements):
    def saved(image):
        image.save(data := io.BytesIO(), "PNG", compress_level=1)
        return File("picture.png", data.getvalue())

    funcs = [func for func, form in GROUPS["_gimp"].items() if form.gold] + [
        "compare_images",
        "compare_image_list",
    ]
    cases = []
    for path in sorted(CACHE.glob("*/*_berr*.png")):
        photo = Image.open(path).convert("RGB").resize((160, 160))
        enhancers = ImageEnhance.Brightness, ImageEnhance.Color, ImageEnhance.Contrast
        edits = [enhancer(photo).enhance(by) for enhancer in enhancers for by in (0.3, 0.85, 1.15, 3)]
        edits += [
            photo,
            ImageOps.mirror(photo),
            ImageOps.flip(photo),
            photo.quantize(),
            photo.resize((140, 140)),
        ]
        edits += [photo.convert("RGBA"), Image.new("RGB", photo.size, "green")]
        cases += [
            (f"{path.name[-12:]} {number} {func}", func, saved(edit), saved(photo), {})
            for (number, edit), func in product(enumerate(edits), funcs)
        ]
    # To level the brightness of a picture in indexed colours, OSWorld scales its indexes.
    indexed = {label for label, *_ in cases if " 15 check_brightness" in label}
    assert set(disagreements(cases, tolerance=1e-6)) == indexed


def test_settings(disagreements):
    vlc = set(GROUPS["_vlc"]) - {"is_vlc_playing", "is_vlc_fullscreen"}
    cases = [
        *crossed(vlc, left_by_the_agent("vlcrc")),
        *crossed(["is_vlc_playing"], left_by_the_agent("status.xml")),
        *crossed(["check_config_status"], left_by_the_agent("gimprc", "sessionrc")),
        *crossed(GROUPS["_office_settings"], left_by_the_agent("*.xcu")),
        *crossed(["check_thunderbird_prefs"], left_by_the_agent("*prefs.js")),
        *crossed(["check_thunderbird_filter"], left_by_the_agent("msgFilterRules.dat")),
        *crossed(["check_csv"], left_by_the_agent("thunderbird-accounts.csv")),
        *crossed(["check_json"], left_by_the_agent("xulstore.json", "*.yaml")),
        *crossed(["run_sqlite3"], left_by_the_agent("global-messages-db.sqlite")),
        *crossed(["check_line_number"], left_by_the_agent("*Report.txt", "log.txt")),
    ]
    assert disagreements(cases) == {}


def test_the_browser(disagreements):
    def near(url):
        return url, f"{url}/more", f"{url}?q=1", url.replace("//www.", "//"), url.replace("https:", "http:")

    def bar(*children):
        return {"bookmark_bar": {"children": list(children)}}

    def links(urls):
        return [{"type": "url", "url": url if isinstance(url, str) else url[-1]} for url in urls]

    def results(func, rules):
        if "url" in rules:
            return [{"url": url} for url in near(rules["url"])]
        if func == "is_expected_tabs":
            first, *rest = rules["urls"]
            return [
                [{"url": url} for url in (*start, *rest)] for start in ((), (first, first), *zip(near(first)))
            ]
        if func == "is_expected_bookmarks":
            urls, names = rules.get("urls", []), rules.get("names", ["Other"])
            kept = [
                [{"type": "folder", "name": name, "children": links(some)} for name in names]
                for some in (urls, urls[1:])
            ]
            return [
                bar(),
                bar(*links(urls)),
                bar(*links([*urls, "https://a.test/"])),
                *(bar(*each) for each in kept),
            ]
        return {
            "check_enabled_experiments": [[], [f"{name}@2" for name in rules.get("names", ())], ["other@1"]],
            "check_font_size": [{"default_font_size": size} for size in (12, 16, 17, 24)],
            "check_history_deleted": [[], [["https://www.youtube.com/a"]], [["https://www.cnn.com/"]]],
            "is_cookie_deleted": [
                [],
                *([[0, host]] for host in (".amazon.com", "www.amazon.com", ".ebay.com")),
            ],
            "is_expected_installed_extensions": [[], rules.get("expected"), rules.get("expected", [])[1:]],
            "is_expected_search_query": [
                {"url": url} for url in near("https://www.google.com/search?q=Nereida")
            ],
            "is_shortcut_on_desktop": [{}, {"a": f"Exec={rules.get('exec')}\n"}, {"a": "Exec=other\n"}],
        }[func]

    cases = [
        (f"{spec.id[:8]} {call.func} {number}", call.func, result, call.expected.parameters["rules"], {})
        for spec, call in uses(*GROUPS["_browser"])
        for number, result in enumerate(results(call.func, call.expected.parameters["rules"]))
    ]
    # OSWorld drops `www.` only straight before the registered name, and this host is www.dmv.virginia.gov.
    assert disagreements(cases) == {"a728a36e is_expected_active_tab 3": (0, 1)}
