"""Puts the mounted kits where tasks' scripts look for them."""

import os
import shutil
import subprocess
from pathlib import Path

MOUNTED = Path("/opt/kits")
FILES = Path(__file__).parent / "kit_files"
ENVIRONMENT = {
    "dagster": {"DAGSTER_HOME": "/home/user/.dagster", "DAGSTER_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"},
    "dbt": {"DO_NOT_TRACK": "1"},
    # Tasks close its window by Ubuntu's name for the class, which Debian changes.
    "thunderbird": {"MOZ_APP_REMOTINGNAME": "thunderbird", "GNOME_ACCESSIBILITY": "1"},
    "locale": {"LOCPATH": "/tmp/locale:/usr/lib/locale", "LC_COLLATE": "en_US.UTF-8"},
}
_OWN, _SYSTEM = "~/.local/share/applications", "/usr/share/applications"
LAUNCHERS = {
    **{name: f"{_OWN}/{name}.desktop" for name in ("code", "impress", "writer")},
    **{name: f"{_SYSTEM}/{name}.desktop" for name in ("gimp", "thunderbird", "vlc")},
}


def furnish(home: Path) -> None:
    for kit in sorted(MOUNTED.glob("*")):
        os.environ.update(ENVIRONMENT.get(kit.name, {}))
        if (kit / "pip.conf").exists():
            _add_conda_environment(home / "anaconda3", kit)
        if (kit / "bin/jupyter").exists():
            copy_dotfiles(FILES / "jupyter", home)
        if kit.name in LAUNCHERS:
            copy_dotfiles(FILES / kit.name, home)
            with (home / ".config/tint2/tint2rc").open("a") as panel:
                panel.write(f"launcher_item_app = {LAUNCHERS[kit.name]}\n")
        if kit.name == "code":
            (home / ".config/Code/User").mkdir(parents=True)
        if kit.name == "locale":
            Path("/tmp/locale").mkdir()
            subprocess.run(["localedef", "-i", "en_US", "-f", "UTF-8", "/tmp/locale/en_US.UTF-8"], check=True)
        if kit.name == "docker":
            (home / ".docker/cli-plugins").mkdir(parents=True)
            (home / ".docker/cli-plugins/docker-compose").symlink_to(kit / "bin/docker-compose")
        if kit.name == "superset":
            (home / "projects/superset").mkdir(parents=True)
            shutil.copy(FILES / "superset/docker-compose-image-tag.yml", home / "projects/superset")
        if kit.name == "dagster":
            (home / ".dagster/.nux").mkdir(parents=True)
            (home / ".dagster/dagster.yaml").touch()
            # Marks the welcome dialog as seen. It opens on a timer, which set-up could not wait for.
            (home / ".dagster/.nux/nux.yaml").touch()


def copy_dotfiles(skeleton: Path, home: Path) -> None:
    for source in skeleton.rglob("*"):
        if source.is_file() and source.suffix != ".pyc":
            # Stored without their leading dot, so that packaging tools and people see them.
            target = home / f".{source.relative_to(skeleton)}"
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)


def _add_conda_environment(conda: Path, kit: Path) -> None:
    for folder in ("envs", "etc/profile.d"):
        (conda / folder).mkdir(parents=True, exist_ok=True)
    (conda / "envs" / kit.name).symlink_to(kit)
    shutil.copyfile(FILES / "conda.sh", conda / "etc/profile.d/conda.sh")
