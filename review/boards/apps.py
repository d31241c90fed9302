from django.apps import AppConfig


class BoardsConfig(AppConfig):
    name = "review.boards"
    label = "boards"

    def ready(self) -> None:
        from benchmark.core import jobs
        from benchmark.exports.bundle.shared import SHARED
        from review.boards import bundling, warming

        SHARED["audit"] = bundling.shared
        jobs.tick.connect(warming.warmer.on_tick)
