"""Adds visits to the browser's history, before the browser is launched."""

import json
import time
from typing import Any

from benchmark.harness.context import Context
from vmcontrol.errors import SandboxError

# The browser counts microseconds from the year 1601.
EPOCH_SECONDS = 11_644_473_600
# A typed address that is both the start and the end of its chain of redirects, as the history page lists no other
TYPED = 0x30000001
# Only the browser can make a history of its own version.
SCRIPT = """cd ~/.config
history=$(ls chromium/Default/History google-chrome/Default/History 2>/dev/null | head -n 1)
if [ -z "$history" ]; then
  google-chrome --headless --user-data-dir="$PWD/chromium" --dump-dom chrome://history >/dev/null 2>&1 </dev/null
  history=chromium/Default/History
fi
python3 -c '
import json, sqlite3, sys
with sqlite3.connect(sys.argv[1]) as history:
    for url, title, when, how in json.load(sys.stdin):
        page = history.execute(
            "INSERT INTO urls (url, title, visit_count, last_visit_time) VALUES (?, ?, 1, ?)", (url, title, when)
        )
        visit = page.lastrowid, when, how
        history.execute("INSERT INTO visits (url, visit_time, transition) VALUES (?, ?, ?)", visit)
' "$history"
"""


def run(context: Context, parameters: dict[str, Any]) -> None:
    now = time.time() + EPOCH_SECONDS
    visits = [
        (visit["url"], visit["title"], int((now - visit["visit_time_from_now_in_seconds"]) * 1e6), TYPED)
        for visit in parameters["history"]
    ]
    done = context.sandbox.run(SCRIPT, shell=True, stdin=json.dumps(visits).encode())
    if done.returncode != 0:
        raise SandboxError(f"The browser's history could not be written: {done.stderr.strip()[-300:]}")
