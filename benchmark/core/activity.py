"""One cheap question that spares many: has anything been written to the database?"""

from django.db import Error, connection

# Heartbeats and sign-ins go on all the time, and no page or job waits for them.
_IGNORED = ["vmcontrol_host", "django_session", "accounts_apitoken", "accounts_signinattempt"]
_WRITES = """
    SELECT sum(n_tup_ins + n_tup_upd + n_tup_del) FROM pg_stat_user_tables
    WHERE relname <> ALL(%s) AND current_setting('track_counts')::boolean
"""


class Activity:
    """PostgreSQL counts the rows that were written, at most about ten seconds late."""

    def __init__(self) -> None:
        self._written: int | None = None

    def since_last_asked(self) -> bool:
        """True wherever it cannot tell, as on SQLite, where queries cost no server anything."""
        before, self._written = self._written, _rows_written()
        return self._written is None or self._written != before


def _rows_written() -> int | None:
    if connection.vendor != "postgresql":
        return None
    try:
        with connection.cursor() as cursor:
            cursor.execute(_WRITES, [_IGNORED])
            return cursor.fetchone()[0]
    except Error:
        connection.close()
        return None
