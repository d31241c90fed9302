"""Where a solver whose scenes are all hidden tries the issue's example."""

import json
from pathlib import Path

from benchmark.families.repair.instance import COMPONENT_PLAYGROUND, PLAYGROUND, PYTHON_PLAYGROUND
from benchmark.families.repair.watchers import WATCHERS
from benchmark.families.repair.workspace import REPO, Workspace
from vmcontrol.jail.isolation import HOME

_STARTER = Path(__file__).parent / "guest/playground.js"
_COMPONENT_EXAMPLE = """\
// Mount the issue's example here, as the project's own tests do. The browser shows what the test leaves in the
// document, with the project's styles. Imports count from {folder}. This file is no part of your patch.
test("playground", () => {{
  document.body.innerHTML = "<p>Edit the example in ~/playground.</p>";
}});
"""
_PYTHON_EXAMPLE = b"""\
# Paste the issue's example here. The browser shows the figures that it makes with the repository as it is now.
# This file is no part of your patch.
print("Edit ~/playground/example.py.")
"""


def start(workspace: Workspace) -> list[str]:
    """The files for the editor to open."""
    example = f"{HOME}/playground/example"
    if workspace.project.scene == PLAYGROUND:
        workspace.run("node -", stdin=_STARTER.read_bytes())
        return [f"{example}.js"]
    if workspace.project.scene == PYTHON_PLAYGROUND:
        workspace.sandbox.write_file(f"{example}.py", _PYTHON_EXAMPLE)
        return [f"{example}.py"]
    if workspace.project.scene == COMPONENT_PLAYGROUND:
        # It brings in the renderer, which the other desktops do not need.
        from benchmark.families.repair.drawings import stylesheets

        tracked = workspace.git("git ls-files -z").split("\0")
        sheets = stylesheets(workspace.project, tracked)
        folder = workspace.project.stylesheets[0].strip("*") or "."
        ending = "tsx" if any(path.endswith(".tsx") for path in tracked) else "jsx"
        # A runner takes only files that are named as the project names its tests.
        kind = max(("test", "spec"), key=lambda word: sum(f".{word}." in path for path in tracked))
        shown = {
            "sheets": sheets,
            "example": f"{example}.{ending}",
            "test": f"{REPO}/{folder}/playground.{kind}.{ending}",
        }
        workspace.sandbox.write_file(f"{WATCHERS}/example.json", json.dumps(shown).encode())
        workspace.sandbox.write_file(f"{example}.{ending}", _COMPONENT_EXAMPLE.format(folder=folder).encode())
        return [f"{example}.{ending}"]
    return []
