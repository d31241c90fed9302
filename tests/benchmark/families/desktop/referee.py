"""A script for the Python that has OSWorld's libraries: `referee.py CHECKOUT CASES` prints each case's score.

A case that raises gets null. Only the modules that hold the compared functions are loaded, since the whole
package needs models and media libraries.
"""

import contextlib
import datetime
import importlib
import json
import logging
import sys
import types
from pathlib import Path
from unittest.mock import MagicMock

import tldextract

checkout, cases = map(Path, sys.argv[1:])
logging.disable()
for package in ("", ".evaluators", ".evaluators.metrics", ".evaluators.getters"):
    module = sys.modules[f"desktop_env{package}"] = types.ModuleType(f"desktop_env{package}")
    module.__path__ = [str(checkout / module.__name__.replace(".", "/"))]
unused = ("borb", "borb.pdf", "easyocr", "librosa", "fastdtw", "acoustid", "mutagen", "mutagen.easyid3")
sys.modules.update(dict.fromkeys(unused, MagicMock()))
# It would fetch a newer list of domains.
tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
functions = {}
applications = ("docs", "slides", "gimp", "vlc", "thunderbird", "others")
for name in ("chrome", "pdf", "basic_os", "general", "vscode", "table", *applications):
    functions |= vars(importlib.import_module(f"desktop_env.evaluators.metrics.{name}"))
misc = importlib.import_module("desktop_env.evaluators.getters.misc")


def relative_time(rules, today):
    misc._get_vm_now_datetime = lambda env: datetime.datetime.fromisoformat(today)
    return misc.get_rule_relativeTime(None, {"rules": rules})["expected"]


functions["rule_relativeTime"] = relative_time
answers = []
for func, arguments, options in json.loads(cases.read_text()):
    try:
        with contextlib.redirect_stdout(sys.stderr):
            answers.append(functions[func](*arguments, **options))
    except Exception:  # noqa: BLE001 - upstream leaves such an episode without a score
        answers.append(None)
print(json.dumps(answers, default=float))
