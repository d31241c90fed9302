"""Spider2-V's step: show Airflow's page in place of the browser's tabs, and sign in if an action says `login`."""

from typing import Any

from benchmark.families.desktop.web_tools import show, sign_in
from benchmark.harness.context import Context
from benchmark.taskfile.spec import TaskError


def run(context: Context, parameters: dict[str, Any]) -> None:
    tab = show(context, "Airflow", parameters.get("url", "http://localhost:8080"))
    for action in parameters.get("actions", []):
        if action["type"] != "login":
            raise TaskError(f"The setup step 'astro_webui_init' has no action '{action['type']}'.")
        name, password = action.get("username", "admin"), action.get("password", "admin")
        sign_in(context, "Airflow", name, password, then_shown="a[rel=home]")
    context.sandbox.call("pages.keep", tabs=[tab])
