from django.apps import AppConfig


class PreparationConfig(AppConfig):
    name = "benchmark.runs.preparation"
    label = "preparation"

    def ready(self) -> None:
        from benchmark.core import jobs
        from benchmark.runs.preparation import background

        jobs.tick.connect(background.look_after)
