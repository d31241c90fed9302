"""The desktop on which an instance is debugged."""

import json
from pathlib import Path

from benchmark.families.repair import dependencies, paths, playground
from benchmark.families.repair.workspace import ENVIRONMENT, OURS, REPO, Workspace, scene_command
from vmcontrol.errors import SandboxError
from vmcontrol.jail.isolation import HOME
from vmcontrol.windows import wait_for_window

PREVIEW_PORT = 7357
# The editor opens every file of a repository this small.
MAX_TABS = 8
WINDOW_SECONDS = 90
PANEL, TITLE_BAR = 36, 26
_PREVIEW = Path(__file__).parent / "guest/preview.py"


def open_desktop(workspace: Workspace) -> None:
    sandbox, project = workspace.sandbox, workspace.project
    workspace.record_base()
    dependencies.add_dependencies(workspace)
    workspace.furnish()
    examples = playground.start(workspace)
    # An instance's own image has a browser only if it brings one.
    previews = project.views and sandbox.run('command -v "$SANDBOX_CHROMIUM"', shell=True).returncode == 0
    hints = {
        "run-tests runs the tests.": project.test_command,
        "Save, then reload the browser (F5) to run the scene again.": previews,
        "mousepad FILE opens a file.": True,
    }
    welcome = "".join(f"echo '{hint}'\n" for hint, applies in hints.items() if applies)
    workspace.must(
        "set up the shell", f"cat >> {HOME}/.bashrc", stdin=f"{workspace.prelude}{welcome}".encode()
    )

    width, height = sandbox.size
    left, usable = width * 45 // 100 if previews else width, height - PANEL
    upper = usable * 68 // 100
    places = {"lxterminal": (0, upper, left, usable - upper), "mousepad": (0, 0, left, upper)}
    if previews:
        _open_browser(workspace)
        places = {"chrom": (left, 0, width - left, usable), **places}
    sandbox.launch(["gnome-terminal"])
    sandbox.launch(["env", "-C", REPO, "mousepad", "--", *_tabs(workspace), *examples])
    for app, place in places.items():
        _place(workspace, app, place)
    if previews:
        # The page has its title once the scene has run, and no longer writes to $OUT.
        wait_for_window(sandbox, lambda window: window.title.startswith("Scene - "), project.timeout)


def picture_name(name: str) -> str:
    """An issue's picture may be named by its address."""
    return name.partition("?")[0].rstrip("/").rpartition("/")[2]


def _tabs(workspace: Workspace) -> list[str]:
    texts = workspace.git("git grep -Ilz '' || true").split("\0")[:-1]
    code = [path for path in texts if not (paths.is_test(path) or paths.is_runner_config(path))]
    return code if len(code) <= MAX_TABS else [path for path in code if path.lower().startswith("readme")][:1]


def _open_browser(workspace: Workspace) -> None:
    sandbox, project = workspace.sandbox, workspace.project
    sandbox.write_file(f"{OURS}/preview.py", _PREVIEW.read_bytes())
    shown = {
        "port": PREVIEW_PORT,
        "timeout": project.timeout,
        "scenes": {
            name: {"command": f"{OURS}/bin/{scene_command(name)}", "page": scene.page}
            for name, scene in project.all_scenes.items()
        },
        "viewports": [screen.model_dump() for screen in project.viewports],
    }
    # It returns once it listens.
    workspace.must(
        "start the preview",
        f"{ENVIRONMENT}/usr/bin/python3 -I {OURS}/preview.py",
        stdin=json.dumps(shown).encode(),
    )
    sandbox.launch(["google-chrome", f"http://localhost:{PREVIEW_PORT}/.preview"])


def _place(workspace: Workspace, app: str, place: tuple[int, int, int, int]) -> None:
    window = wait_for_window(workspace.sandbox, lambda each: each.matches(app, by_class=True), WINDOW_SECONDS)
    if window is None:
        raise SandboxError(f"The window of {app} did not open in {WINDOW_SECONDS} s.")
    x, y, width, height = place
    # The browser draws its own title bar.
    height -= 0 if app == "chrom" else TITLE_BAR
    workspace.must(
        "arrange the windows",
        f"""wmctrl -i -r {window.id} -b remove,maximized_vert,maximized_horz
        wmctrl -i -r {window.id} -e 0,{x},{y},{width},{height}; wmctrl -i -a {window.id}""",
    )
