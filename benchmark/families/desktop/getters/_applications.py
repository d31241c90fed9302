"""The settings and the state of GIMP, VLC and their windows."""

import re
from collections import Counter
from typing import Any

from benchmark.checks import File
from benchmark.getters import GetterType
from benchmark.harness.context import Context
from vmcontrol.errors import SandboxError
from vmcontrol.windows import open_windows

VLC_STATUS = "http://127.0.0.1:8080/requests/status.xml"
VIDEO_TYPES = (
    "3gp 3gpp 3gpp2 avi divx dv fli flv mp2t mp4 mp4v-es mpeg mpeg-system msvideo ogg quicktime vnd.divx "
    "vnd.mpegurl vnd.rn-realvideo webm x-anim x-avi x-flc x-fli x-flv x-m4v x-matroska x-mpeg x-mpeg-system "
    "x-mpeg2 x-ms-asf x-ms-asf-plugin x-ms-asx x-ms-wm x-ms-wmv x-ms-wmx x-ms-wvx x-msvideo x-nsv x-ogm "
    "x-ogm+ogg x-theora x-theora+ogg"
)


def _file(context: Context, path: str) -> File | None:
    data = context.sandbox.read_file(path)
    return None if data is None else File(path.rpartition("/")[2], data)


def _gimp_config_file(context: Context, parameters: dict[str, Any]) -> File | None:
    """From the folder of the newest version of GIMP that has run."""
    versions = context.sandbox.run("ls -v ~/.config/GIMP", shell=True).stdout.split()
    return _file(context, f".config/GIMP/{versions[-1]}/{parameters['file_name']}") if versions else None


def _vlc_playing_info(context: Context, parameters: dict[str, Any]) -> File | None:
    asked = context.sandbox.run(["curl", "-sf", "-m", "20", "--noproxy", "*", "-u", ":password", VLC_STATUS])
    return File("status.xml", asked.stdout.encode()) if asked.returncode == 0 else None


def _default_video_player(context: Context, parameters: dict[str, Any]) -> str:
    """The program that opens most kinds of video."""
    script = f"for kind in {VIDEO_TYPES}; do xdg-mime query default video/$kind; done"
    players = Counter(context.sandbox.run(script, shell=True).stdout.split())
    return players.most_common(1)[0][0] if players else "unknown"


def _vm_screen_size(context: Context, parameters: dict[str, Any]) -> dict[str, int]:
    return dict(zip(("width", "height"), context.sandbox.size, strict=True))


def _vm_window_size(context: Context, parameters: dict[str, Any]) -> dict[str, int] | None:
    """Of the largest window of that class, since VLC plays full screen in a second one."""
    name, sizes = parameters["app_class_name"], []
    for window in open_windows(context.sandbox):
        if window.matches(name, by_class=True):
            said = context.sandbox.run(["xdotool", "getwindowgeometry", window.id]).stdout
            if not (size := re.search(r"Geometry: (\d{1,5})x(\d{1,5})", said)):
                raise SandboxError(f"The window of {name} did not say how large it is.")
            sizes.append((int(size[1]), int(size[2])))
    return dict(zip(("width", "height"), max(sizes), strict=True)) if sizes else None


gimp_config_file = GetterType(_gimp_config_file, reads_sandbox=True)
vlc_config = GetterType(lambda context, parameters: _file(context, ".config/vlc/vlcrc"), reads_sandbox=True)
vlc_playing_info = GetterType(_vlc_playing_info, reads_sandbox=True, runs_in_guest=True)
default_video_player = GetterType(_default_video_player, reads_sandbox=True, runs_in_guest=True)
vm_screen_size = GetterType(_vm_screen_size, reads_sandbox=True)
vm_window_size = GetterType(_vm_window_size, reads_sandbox=True)
