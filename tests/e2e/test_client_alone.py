"""The client in a virtual environment of its own. Needs the package registries."""

import subprocess
import sys
import tomllib

import pytest

from benchmark.models import Episode
from deskcheck.accounts.models import ApiToken
from tests.support import ROOT, python_examples
from vmcontrol.kits import _conda


@pytest.fixture(params=["this Python", pytest.param("3.9", marks=pytest.mark.sweep)])
def python(request, tmp_path):
    if request.param == "this Python":
        return sys.executable
    folder = tmp_path / "python"
    _conda.install("python", [f"python={request.param}"], folder, str(folder), tmp_path / "cache")
    return folder / "bin/python"


def megabytes(folder):
    return sum(file.lstat().st_size for file in folder.rglob("*")) / 1e6


def test_it_is_small_and_runs_the_manuals_example(python, tmp_path, site, users, desktop_suite, page_for):
    venv = tmp_path / "venv"
    subprocess.run([python, "-m", "venv", venv], check=True)
    empty = megabytes(venv)
    subprocess.run([venv / "bin/pip", "install", "--quiet", ROOT / "client"], check=True)
    assert megabytes(venv) - empty <= 15
    assert list(venv.glob("lib/*/site-packages/deskcheck_client/py.typed"))

    example = python_examples("agents.md")[0].replace("http://127.0.0.1:8000", site.url)
    script = f"token = {ApiToken.issue(user=users.annotator)!r}\n{example}"
    printed = subprocess.check_output([venv / "bin/python", "-I", "-c", script], text=True)
    episode, page = Episode.objects.get(run__name="my-agent"), page_for(users.researcher)
    assert (printed, episode.ending, episode.step_count) == ("1.0\n", "stopped", 2)
    page.goto(episode.get_absolute_url())
    assert (
        "The program that ran the agent stopped it" in page.content() and "At its limit" not in page.content()
    )


CHECKS = """
import warnings, gymnasium.utils.env_checker
warnings.filterwarnings("error", module="gymnasium")
gymnasium.utils.env_checker.check_env(env.unwrapped)
env.close()
env = gymnasium.wrappers.RecordVideo(env.spec.make(render_mode="rgb_array"), "videos")
env.reset(), env.step("pyautogui.write('a')"), env.step("DONE"), env.close()
import moviepy
video = moviepy.VideoFileClip("videos/rl-video-episode-0.mp4")
print(video.size, video.n_frames)
"""


@pytest.mark.sweep
@pytest.mark.timeout(900)
def test_with_its_extra_it_passes_gymnasiums_checks_and_records_video(
    python, tmp_path, site, users, desktop_suite
):
    subprocess.run([python, "-m", "venv", tmp_path / "venv"], check=True)
    subprocess.run([tmp_path / "venv/bin/pip", "install", "--quiet", f"{ROOT}/client[gym]"], check=True)
    example = python_examples("gymnasium.md")[0].replace("http://127.0.0.1:8000", site.url)
    script = f"token = {ApiToken.issue(user=users.annotator)!r}\n{example}{CHECKS}"
    printed = subprocess.check_output(
        [tmp_path / "venv/bin/python", "-I", "-c", script], text=True, cwd=tmp_path
    )
    assert printed.splitlines() == ["1.0 True False", "[1280, 800] 3"]
    assert not Episode.objects.live().exists()


def test_the_server_requires_what_the_client_does_but_never_the_client_by_name():
    server, client = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        for folder in (ROOT, ROOT / "client")
    )
    required = set(server["dependencies"]).union(*server["optional-dependencies"].values())
    assert set(client["dependencies"]) <= set(server["dependencies"])
    assert not [each for each in required if each.lower().replace("_", "-").startswith(client["name"])]
