from importlib.util import find_spec
from pathlib import Path

from benchmark.family import family_packages
from deskcheck import folders, services
from deskcheck.accounts.provider import provider_from
from deskcheck.monitoring import logs
from vmcontrol.jail.limits import Limits
from vmcontrol.plumbing.environment import environment
from vmcontrol.runtime import Runtime

_given = environment()
HOME = folders.data_folder()
ASSETS = folders.assets_folder()
RUNTIME = Runtime.for_home(HOME)
RUNTIME.create()

MAX_SANDBOXES = _given.max_sandboxes
DOCKER_IMAGE = _given.docker_image
DOCKER_BUILD_NETWORK = _given.docker_build_network
SANDBOX_LIMITS = Limits(
    memory_mib=_given.sandbox_memory_mib or Limits.memory_mib,
    processes=_given.sandbox_processes or Limits.processes,
    disk_mib=_given.sandbox_disk_mib or Limits.disk_mib,
    cpus=_given.sandbox_cpus or Limits.cpus,
)
IDLE_SECONDS = _given.idle_seconds
HOST_SECONDS = _given.host_seconds

SECRET_KEY = folders.secret_key(HOME)
DEBUG = _given.debug
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_given.hosts]
_public = services.public_url()
# Where people reach it, if that is not loopback
PUBLIC_URL = f"{_public.scheme}://{_public.netloc}" if _public else ""
if _public:
    ALLOWED_HOSTS.append(_public.hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_rq",
    "ninja",
    "deskcheck.accounts",
    "deskcheck.changes",
    "vmcontrol",
    "benchmark",
    "benchmark.api",
    "benchmark.pages",
    "benchmark.resources.connections",
    "benchmark.resources.downloads",
    "benchmark.exports",
    "benchmark.imports",
    "benchmark.runs.live",
    "benchmark.trash",
    "benchmark.runs.preparation",
    "benchmark.runs.upgrades",
    "benchmark.visual",
    *family_packages().values(),
    "review",
    "review.triage",
    "review.workbench",
    "review.authoring",
    "review.questions",
    # After the workbench, so that a bundle's audits are restored after their campaigns
    "review.boards",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "deskcheck.static_files.VersionedFiles",
    "deskcheck.monitoring.requests.time_requests",
    "deskcheck.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "deskcheck.accounts.middleware.hide_private_suites",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "deskcheck.changes.middleware.log_changes",
]
ROOT_URLCONF = "deskcheck.urls"
ASGI_APPLICATION = "deskcheck.asgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "benchmark.access.abilities",
            ],
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "benchmark.pages.templatetags.display",
                "benchmark.pages.templatetags.wording",
            ],
        },
    }
]

DATABASES = {"default": services.database(HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
        "LOCATION": HOME / "cache",
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    }
}
STORAGES = {
    "default": services.blob_storage(HOME),
    "staticfiles": {"BACKEND": "deskcheck.static_files.VersionedStorage"},
}

REDIS_URL = services.redis_url(RUNTIME.redis_socket)
SHARED_REDIS = f"unix://{RUNTIME.redis_socket}" != REDIS_URL
CHANNEL_LAYERS = {
    "default": {"BACKEND": "channels_redis.core.RedisChannelLayer", "CONFIG": {"hosts": [REDIS_URL]}}
}
# How many workers serve each queue. People wait on `desktops`, so long work never goes there.
WORKERS = {"desktops": 3, "default": 2, "runs": MAX_SANDBOXES}
RQ_QUEUES = {name: {"URL": REDIS_URL, "SERIALIZER": "rq.serializers.JSONSerializer"} for name in WORKERS}
RQ = {"COMMIT_MODE": "auto"}

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
SIGN_ON_PROVIDER = provider_from(_given)
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign_in"
LOGIN_REDIRECT_URL = "home"
# Cookies ignore ports, so the default names would clash with other Django sites on this host.
SESSION_COOKIE_NAME = "deskcheck_session"
CSRF_COOKIE_NAME = "deskcheck_csrf"

STATIC_URL = "/static/"
_plotly = find_spec("plotly")
assert _plotly and _plotly.origin
STATICFILES_DIRS = [ASSETS / "static", ("plotly", Path(_plotly.origin).parent / "package_data")]
SERVESTATIC_USE_FINDERS = True
SERVESTATIC_USE_MANIFEST = False

USE_I18N = False
TIME_ZONE = "UTC"
LOGGING = logs.configuration(HOME)
