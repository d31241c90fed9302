"""Runs AndroidWorld's real server, on the port and the folder given, with a stand-in for the emulator alone.

It is run by a Python that has AndroidWorld's requirements. The device is a folder, a jailed shell, some settings,
and empty databases. A tap anywhere turns Wi-Fi on or off.
"""

import dataclasses
import shlex
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import dm_env
import numpy as np
import uvicorn
from android_env.components.adb_call_parser import AdbCallParser
from android_world.env import android_world_controller as controllers
from android_world.env.setup_device import setup
from android_world.task_evals.utils import sqlite_schema_utils as rows
from server.android_server import app

PORT, ROOT, WIDTH, HEIGHT = int(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4])
DATABASES = {
    "com.arduia.expense/databases/accounting.db": {"expense": rows.Expense},
    "com.flauschcode.broccoli/databases/broccoli": {"recipes": rows.Recipe},
    "com.simplemobiletools.calendar.pro/databases/events.db": {"events": rows.CalendarEvent},
    "de.dennisguse.opentracks/databases/database.db": {"tracks": rows.SportsActivity},
    "org.tasks/databases/database": {"tasks": rows.Task},
    "net.cozic.joplin/databases/joplin.sqlite": {
        "notes": rows.JoplinNote,
        "notes_normalized": rows.JoplinNormalizedNote,
        "folders": rows.JoplinFolder,
    },
}
SILENT = (
    "am",
    "pm",
    "monkey",
    "content",
    "date",
    "service",
    "appops",
    "cmd",
    "sqlite3",
    "restorecon",
    "chown",
)


class Device:
    def __init__(self):
        self.settings = {
            "wifi_on": "1",
            "bluetooth_on": "0",
            "airplane_mode_on": "0",
            "screen_brightness": "100",
        }
        for folder in ("Documents/Markor", "Download", "DCIM", "Music", "Movies", "Pictures", "VLCVideos"):
            (ROOT / "storage/emulated/0" / folder).mkdir(parents=True)
        (ROOT / "sdcard").symlink_to("storage/emulated/0")
        for name, tables in DATABASES.items():
            (file := ROOT / "data/data" / name).parent.mkdir(parents=True)
            with sqlite3.connect(file) as database:
                for table, row in tables.items():
                    columns = ", ".join(f'"{field.name}"' for field in dataclasses.fields(row))
                    database.execute(f"create table {table} ({columns})")
        self.execute_adb_call = AdbCallParser(self).parse

    def step(self, action=None):
        colour = (40, 160, 80) if self.settings["wifi_on"] == "1" else (200, 60, 40)
        return dm_env.restart({"pixels": np.full((HEIGHT, WIDTH, 3), colour, np.uint8)})

    reset = step

    def close(self):
        pass

    def execute_command(self, words, timeout=None):
        match words:
            case ["push", source, target]:
                shutil.copy(source, self._inside(target))
            case ["pull", source, target]:
                shutil.copy(self._inside(source), target)
            case ["shell", *command]:
                return self._shell(" ".join(command))
        return b""

    def _inside(self, path):
        file = (ROOT / path.lstrip("/")).resolve()
        assert file.is_relative_to(ROOT.resolve())
        return file

    def _shell(self, line):
        match line.split():
            case ["settings", "get", _, name]:
                return self.settings.get(name, "null").encode()
            case ["settings", "put", _, name, value]:
                self.settings[name] = value
            case ["svc", radio, state]:
                self.settings[f"{radio}_on"] = str(int(state == "enable"))
            case ["input", *words]:
                with (ROOT / "input.log").open("a") as log:
                    print(*words, file=log)
                if words[0] == "tap":
                    self.settings["wifi_on"] = str(1 - int(self.settings["wifi_on"]))
            case ["dumpsys", "input", *_]:
                return f"logicalFrame=[0, 0, {WIDTH}, {HEIGHT}]".encode()
            case ["whoami"]:
                return b"root"
            case [program, *_] if program not in (*SILENT, "dumpsys"):
                jail = f"bwrap --unshare-all --bind {shlex.quote(str(ROOT))} / --dev /dev --setenv TIME_STYLE full-iso"
                shown = (f"--ro-bind-try {each} {each}" for each in ("/usr", "/bin", "/lib", "/lib64"))
                command = [*shlex.split(" ".join([jail, *shown])), "/bin/sh", "-c", line]
                return subprocess.check_output(command, stderr=subprocess.STDOUT)
        return b""


controllers.get_controller = lambda *_: controllers.AndroidWorldController(
    Device(), controllers.A11yMethod.NONE
)
# It would download the applications and install them.
setup.setup_apps = lambda env: None
uvicorn.run(app, host="127.0.0.1", port=PORT, log_level="warning")
