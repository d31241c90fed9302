"""What is read from a Spider2-V task's scripts. The scripts are made up."""

import json

from tests.benchmark.formats.synthetic import read

SCRIPT = """
# sudo apt-get install nothing
conda activate dagster
PROJECT_NAME=pipes
cd $PROJECT_NAME && dagster dev -p 3000 &
gnome-terminal --working-directory=/home/user/${PROJECT_NAME}
code .
"""


def imported(folder, script, **fields):
    steps = [{"type": "script_and_execute", "parameters": {"src": "init.sh"}}, *fields.pop("config", [])]
    task = {"id": "a", "instruction": "Go.", "snapshot": "dagster", "action_number": 1, "config": steps}
    (folder / "init.sh").write_bytes(script.encode())
    (folder / "a.json").write_text(json.dumps(task | fields))
    return read(folder).tasks[0].document


def test_kits_and_the_start_state_follow_from_the_set_up(tmp_path):
    task = imported(tmp_path, SCRIPT.replace("\n", "\r\n"))
    assert task["kits"] == ["dagster", "code"]
    windows = ["terminal", "Visual Studio Code"]
    assert task["start"] == {"paths": ["/home/user/pipes"], "ports": [3000], "windows": windows}
    assert not task.keys() & {"needs", "hosts"}


def test_a_kit_that_only_the_solver_will_start_is_needed_too(tmp_path):
    task = imported(tmp_path, 'echo "conda activate jupyter" >> ~/.bashrc', related_apps=["vscode"])
    assert task["kits"] == ["jupyter", "code"]


def test_accounts_containers_and_root_are_named_and_the_files_own_fields_stand(tmp_path):
    config = [{"type": "snowflake_login"}]
    task = imported(
        tmp_path, f"{SCRIPT}echo x | sudo -S date", snapshot="airbyte", config=config, kits=["git"]
    )
    assert task["kits"] == ["git"]
    assert task["needs"] == [
        "an account with Snowflake",
        "Airbyte's checkout and images in the desktop",
        "root in the desktop, for sudo",
    ]
