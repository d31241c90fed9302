"""What Spider2-V's task files take for granted: accounts, servers, and its own reading of OSWorld's checks."""

from typing import Any

# By the first word of a step's type
ACCOUNTS = {
    "bigquery": "an account with Google Cloud",
    "gcp": "an account with Google Cloud",
    "googledrive": "an account with Google Drive",
    "snowflake": "an account with Snowflake",
    "dbt": "an account with dbt Cloud",
    "workarena": "an account with ServiceNow",
    "hasura": "an account with Hasura Cloud",
}
ANY_ACCOUNT = "an account with the service that it uses"
# By the task's snapshot, or the first word of a step's type
SERVERS = {
    "airbyte": "Airbyte's checkout and images in the desktop",
    "metabase": "a Metabase server in the desktop",
}
# The kits of the tools that run in the desktop's own containers, by the same words
IN_CONTAINERS = {"airflow": "airflow", "astro": "airflow", "superset": "superset"}
WEB_FROM_CONTAINERS = "the open web from inside its containers"


def with_dialect(document: dict[str, Any]) -> dict[str, Any]:
    """Tells `compare_csv` whose evaluator to report the published score of."""
    evaluator = document.get("evaluator")
    if "action_number" not in document or not isinstance(evaluator, dict):
        return document
    funcs, given = evaluator.get("func"), evaluator.get("options")
    funcs = funcs if isinstance(funcs, list) else [funcs]
    options = given if isinstance(given, list) and given else [given or {}] * len(funcs)
    if "compare_csv" not in funcs or len(options) != len(funcs):
        return document
    marked = [
        (each or {}) | {"dialect": "spider2v"}
        if func == "compare_csv" and isinstance(each or {}, dict)
        else each
        for func, each in zip(funcs, options, strict=True)
    ]
    return document | {"evaluator": evaluator | {"options": marked}}
