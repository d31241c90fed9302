from django.apps import AppConfig

from benchmark.core import privacy


class AccountsConfig(AppConfig):
    name = "deskcheck.accounts"

    def ready(self) -> None:
        privacy.guard_tables()
