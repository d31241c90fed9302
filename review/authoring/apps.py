from django.apps import AppConfig


class AuthoringConfig(AppConfig):
    name = "review.authoring"
    label = "authoring"

    def ready(self) -> None:
        from benchmark.core import jobs
        from benchmark.harness.ledger import episode_judged
        from benchmark.trash.deleting import COMPANIONS
        from review.authoring import deleting, work

        COMPANIONS.append(deleting.drafts_of_private_tasks)
        episode_judged.connect(work.on_verdict)
        jobs.tick.connect(work.enqueue_waiting)
