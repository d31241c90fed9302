"""What the readers of coding and tool-calling agents have in common."""

import re
import shlex
from collections.abc import Iterable
from typing import Any

from benchmark.formats._records import RunRecord, VerdictRecord
from benchmark.formats._source import BadFile, Source
from benchmark.formats._values import embedded, objects, text
from vmcontrol.actions import Action, Kind
from vmcontrol.actions.parse import parse_action

SUITE = "swe-bench"
NO_VERDICT = "The imported files do not say whether its tests passed. Import the test results to score it."
INSTANCE = re.compile(r"[A-Za-z0-9-]+__[\w.-]+?-\d+(?![\w-])")
PREDICTIONS = ("all_preds.jsonl", "preds.json")
_PATCH_KEYS = ("model_patch", "patch", "git_patch", "diff", "submission")
_SHELLS = ("bash", "bash_command", "execute_bash", "shell", "terminal", "run_shell_command")
_SHELLS_OF_CODEX = ("exec_command", "shell_command", "local_shell", "container.exec")


def model_link(model: str) -> str:
    """The harness writes a slash in a model's name as two underscores."""
    return "model:" + model.removeprefix("@").replace("/", "__")


def folder_links(folder: Source) -> tuple[str, ...]:
    """By place, for files that lie together, and by name, for a harness run named after the folder."""
    own = f"folder:{folder.place}", f"name:{folder.path.name}"
    # A leaderboard submission keeps its trajectories one folder below its verdicts.
    return (*own, *folder_links(folder.folder)) if folder.name == "trajs" else own


def patch_in(value: Any) -> str:
    """Some scripts wrap the patch in an object, such as the whole prediction once more."""
    while isinstance(value, dict) and value:
        if not (key := next((key for key in _PATCH_KEYS if key in value), None)):
            raise BadFile(f"Its patch is an object with none of the keys {', '.join(_PATCH_KEYS)}.")
        value = value[key]
    return text(value or None)


def run_folder(file: Source, instance: str) -> Source:
    return file.folder.folder if file.folder.path.name == instance else file.folder


def trajectory_run(tool: str, folder: Source, model: str, settings: dict[str, Any]) -> RunRecord:
    above = folder.folder if folder.name == "trajs" else folder
    links = folder_links(folder)
    # A submission's predictions are those of its trajectories, whatever each calls the model.
    if above is folder or not any(map(above.find, PREDICTIONS)):
        links += tuple(map(model_link, filter(None, (folder.path.name, model))))
    key, name = f"{tool}:{folder.place}", submission_name(above) or model or above.path.name
    return RunRecord(key, name, SUITE, links=links, origin=folder.label, settings={"agent": tool, **settings})


def submission_name(folder: Source) -> str:
    """Many of a leaderboard's submissions use one model, so each goes by its folder."""
    return folder.path.name if any(map(folder.find, ("metadata.yaml", "metadata.yml"))) else ""


def unjudged(crash: str = "") -> VerdictRecord:
    if crash:
        return VerdictRecord("error", reason=crash, error_source="agent")
    return VerdictRecord("unscored", reason=NO_VERDICT)


def saying(kind: Kind, said: Any) -> Action:
    return Action(kind=kind, text=text(said).encode(errors="replace").decode())


def tool_call(name: str, arguments: Any) -> Action:
    arguments = embedded(arguments)
    given = arguments if isinstance(arguments, dict) else {"arguments": arguments}
    commands = (_command_line(given.get(key)) for key in ("command", "cmd", "keystrokes"))
    command = next((line for line in commands if line is not None), None)
    if name.lower() in _SHELLS + _SHELLS_OF_CODEX and command is not None:
        return saying("command", command.rstrip("\n"))
    if name.lower() in ("submit", "finish", "mark_task_complete"):
        return saying("done", given.get("answer") or given.get("result") or given.get("message"))
    if name.startswith("computer") and (action := _on_screen(given)).kind != "invalid":
        return action
    return Action(kind="tool", name=name, arguments=given)


def _command_line(command: Any) -> str | None:
    match command:
        case str():
            return command
        case [str(), "-c" | "-lc", str(script)]:
            return script
        case [_, *_]:
            return shlex.join(map(text, command))
    return None


def _on_screen(given: dict[str, Any]) -> Action:
    given = {key: value for key, value in given.items() if value is not None}
    if parts := [_on_screen(part) for part in objects(given.get("actions"))]:
        return next((part for part in parts if part.kind == "invalid"), None) or together(parts) or parts[0]
    # Harbor's computer agent speaks OpenAI's vocabulary, with these additions.
    match given.get("type"):
        case "navigate":
            return saying("navigate", given.get("url")).model_copy(update={"name": "goto"})
        case "bash":
            return saying("command", given.get("command"))
        case "drag" if "end_x" in given:
            given["path"] = [[given.get("x"), given.get("y")], [given["end_x"], given.get("end_y")]]
        case "right_click" | "triple_click" | "mouse_move":
            return parse_action({"action": given["type"], "coordinate": [given.get("x"), given.get("y")]})
    return parse_action(given)


def together(actions: Iterable[Action]) -> Action | None:
    parts = tuple(part for action in actions for part in action.flattened())
    return Action(kind="sequence", parts=parts) if len(parts) > 1 else next(iter(parts), None)
