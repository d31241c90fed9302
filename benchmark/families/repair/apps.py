from django.apps import AppConfig


class RepairConfig(AppConfig):
    name = "benchmark.families.repair"
    label = "repair"

    def ready(self) -> None:
        from benchmark.core import jobs
        from benchmark.families.repair.loose_checks import tighten_mined_tasks
        from benchmark.families.repair.mining import chores
        from benchmark.runs.upgrades.rejudging import upgrade_begun

        upgrade_begun.connect(tighten_mined_tasks)
        jobs.tick.connect(chores.look_after)
