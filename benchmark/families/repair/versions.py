from typing import TYPE_CHECKING, Any

from benchmark.catalog.store import store_task
from benchmark.models import Task

if TYPE_CHECKING:
    from deskcheck.accounts.models import User


def make_current(
    task: Task, document: dict[str, Any], files: dict[str, str], note: str, author: "User | None" = None
) -> None:
    """Also where the task had this content before, which storing it alone would leave as it is."""
    version, is_new = store_task(task.suite, document, files, author=author, note=note)
    if not is_new and version.pk != task.current_id:
        Task.objects.filter(pk=task.pk).update(current=version)
    task.refresh_from_db()
