"""A mined suite that ships as facts alone. Its patches, sources and pictures are rebuilt from the projects' clones."""

import json
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from benchmark.families.repair.history import Clone
    from benchmark.families.repair.mining.plans import Planner

NAME = "visual-repair"
NEEDS_PREPARING = "its source and its packages (deskcheck prepare SUITE)"
Document = dict[str, Any]


def task_documents(folder: Path) -> list[Document]:
    projects = (json.loads(file.read_bytes()) for file in sorted(folder.glob("projects/*.json")))
    return [_document(project["repo"], facts) for project in projects for facts in project["instances"]]


def _document(repo: str, facts: Document) -> Document:
    key = f"{repo.rpartition('/')[2]}-{facts['fix_commit'][:10]}"
    named = {"id": key, "instance_id": key, "instruction": facts["problem_statement"]}
    return facts | named | {"repo": repo, "related_apps": [repo], "needs": [NEEDS_PREPARING]}


def is_only_facts(document: Document) -> bool:
    return {"repo", "fix_commit", "packages_as_of", "pictured"} <= document.keys() and not document.get(
        "source"
    )


def rebuilt(facts: Document, clone: "Clone", planner: "Planner") -> tuple[Document, dict[str, str]]:
    """The whole instance, and its files. The issue's picture is what the hidden test draws before the fix."""
    from benchmark.families.repair import drawings, trials
    from benchmark.families.repair.instance import instance_of
    from benchmark.families.repair.mining import changes
    from benchmark.families.repair.mining.miner import SOURCE
    from vmcontrol.errors import DeskcheckError

    change = changes.of_commit(clone, clone.commits(facts["fix_commit"])[0])
    change.document["repo"] = facts["repo"]
    try:
        plan = planner.installed(
            change, date.fromisoformat(facts["packages_as_of"]), exact=facts["exact_packages"]
        )
    except changes.Rejected as rejection:
        raise DeskcheckError(rejection.reason) from rejection
    kept = {key: value for key, value in facts.items() if key not in ("needs", "instruction")}
    document = change.document | plan | kept | {"source": SOURCE, "images": ["bug.png"]}
    if "selected" in plan:
        document["selected"] = sorted({*facts["FAIL_TO_PASS"], *facts["PASS_TO_PASS"], *facts["watched"]})
    instance, files = instance_of(document), {SOURCE: change.before.snapshot()}
    only_drawing = (
        instance.model_copy(update={"selected": instance.watched}) if instance.selected else instance
    )
    before = trials.try_patch(only_drawing, files, "", probed=False)
    if not (before.tests and facts["pictured"] in before.tests.drawn):
        raise DeskcheckError(
            f"Its tests did not draw the picture of its issue. {trials.trouble(before)}".strip()
        )
    if not (picture := drawings.render(instance, before.tests, facts["pictured"])):
        raise DeskcheckError("The picture of its issue could not be rendered.")
    return document, files | {"bug.png": picture.picture}
