"""A draft is hidden through the private task that it became, so the two go to the trash together."""

from benchmark.models import Task
from benchmark.trash.tables import Ids, having
from review.authoring.models import Draft


def drafts_of_private_tasks(going: Ids) -> Ids:
    found = (rows.select_related("published__suite") for rows in having(Draft, "published", going[Task]))
    private = (draft for rows in found for draft in rows if draft.published.suite.is_private)
    return {Task: {draft.task_id for draft in private}}
