"""The upload actions of WebArena and BrowserGym, which click a field and name a file in one step."""

from pathlib import PurePosixPath

from benchmark.models import Episode
from vmcontrol.actions import Action
from vmcontrol.actions.spaces import Scale
from vmcontrol.errors import ActionError
from vmcontrol.sandbox import Sandbox

UPLOADS = ("upload", "upload_file", "mouse_upload_file")


def upload(episode: Episode, sandbox: Sandbox, action: Action, scale: Scale) -> None:
    """Only the files that came with the task, found by name: agents know them by their paths elsewhere."""
    copied = (step.parameters for step in episode.spec.config if step.type == "copyfile_from_host_to_guest")
    own = {PurePosixPath(str(each["dest"])).name: str(each["dest"]) for each in copied}
    named = action.arguments.get("file")
    names = [PurePosixPath(str(each)).name for each in (named if isinstance(named, list) else [named])]
    if unknown := [name for name in names if name not in own]:
        raise ActionError(
            f"The task has no file named {unknown[0][:100]}. It has: {', '.join(own) or 'none'}."
        )
    match action.x, action.y, action.arguments:
        case int(x), int(y), _:
            pass
        case _, _, {"x": int(across) | float(across), "y": int(down) | float(down)}:
            x, y = scale.to_screen(across, down)
        case _:
            raise ActionError(f"There is no element {action.element} on the screen.")
    if problem := sandbox.call("uploads.choose", x=x, y=y, paths=[own[name] for name in names]):
        raise ActionError(str(problem)[:300])
