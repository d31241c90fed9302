"""Sets Superset's database up and serves it. Its own commands would load the application four times."""

from flask_migrate import upgrade
from superset.app import create_app
from superset.extensions import appbuilder

app = create_app()
with app.app_context():
    accounts = appbuilder.sm
    if not accounts.find_user("admin"):
        upgrade()
        appbuilder.add_permissions(update_perms=True)
        accounts.sync_role_definitions()
        accounts.add_user(
            "admin", "Superset", "Admin", "admin@example.org", accounts.find_role("Admin"), "admin"
        )
app.run("0.0.0.0", 8088, threaded=True)
