"""The packages that a plain install leaves out. `pyproject.toml` says what each extra holds."""

import importlib
import shlex
import subprocess
import sys
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from vmcontrol.errors import DeskcheckError

# In the environment that ./run keeps: a link to that script, and a file that exists while it installs
RUN, INSTALLING = Path(sys.prefix, "run"), Path(sys.prefix, "installing")


class PackageExtra(NamedTuple):
    module: str
    purpose: str


EXTRAS = {
    "android": PackageExtra("adbutils", "Driving an Android device"),
    "anthropic": PackageExtra("anthropic", "Calling a model in Anthropic's format"),
    "duckdb": PackageExtra("duckdb", "Checking a DuckDB database"),
    "openai": PackageExtra("openai", "Calling a model in OpenAI's format"),
    "parquet": PackageExtra("pyarrow", "Reading Parquet"),
    "s3": PackageExtra("boto3", "Keeping files in S3"),
    "sso": PackageExtra("authlib", "Single sign-on"),
}


class MissingExtra(DeskcheckError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{EXTRAS[name].purpose} needs Deskcheck's extra '{name}'. Fix: {fix(name)}")


def need(name: str) -> None:
    """Call it before importing the extra's packages. `./run`'s environment gets them; any other raises."""
    if not is_installed(name) and not (adds_itself() and _add(name)):
        raise MissingExtra(name)


def is_installed(name: str) -> bool:
    return find_spec(EXTRAS[name].module) is not None and not INSTALLING.exists()


def adds_itself() -> bool:
    return RUN.exists()


def fix(name: str) -> str:
    return shlex.join([str(RUN.resolve()), "setup", name] if adds_itself() else install_command(name))


def install_command(name: str) -> list[str]:
    """It names the packages, since an index may hold a stranger's `deskcheck`."""
    if find_spec("pip"):
        return [sys.executable, "-m", "pip", "install", *requirements(name)]
    from uv import find_uv_bin

    return [find_uv_bin(), "pip", "install", "--python", sys.executable, *requirements(name)]


def requirements(name: str) -> list[str]:
    listed = (each.partition("; extra == ") for each in metadata.requires("deskcheck") or ())
    return [package for package, _, extra in listed if extra.strip("'\"") == name]


@cache
def _add(name: str) -> bool:
    """Tried once in each process, so that a machine with no network does not wait again and again."""
    done = subprocess.run([RUN, "--add-extra", name], stdin=subprocess.DEVNULL, check=False)
    importlib.invalidate_caches()
    return done.returncode == 0
