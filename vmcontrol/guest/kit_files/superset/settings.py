"""Superset's settings. Spider2-V's scripts call its API with no CSRF token, over plain HTTP."""

SQLALCHEMY_DATABASE_URI = "postgresql://superset:superset@db:5432/superset"
SECRET_KEY = "only this desktop can reach it"
WTF_CSRF_ENABLED = TALISMAN_ENABLED = False
SESSION_COOKIE_SAMESITE = None
