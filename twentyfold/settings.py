"""Settings come from the environment; docs/reference.md lists them."""

from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import environ
from django.conf import global_settings
from django.core.exceptions import ImproperlyConfigured

from twentyfold import __version__
from twentyfold.home import last_address, open_home

env = environ.Env()


def number(name: str, default: float, least: float, most: float) -> float:
    try:
        if least <= (value := float(env.str(name, "") or default)) <= most:
            return value
    except ValueError:
        pass
    raise ImproperlyConfigured(f"{name} must be a number from {least:g} to {most:g}")


_PACKAGE = Path(__file__).resolve().parent
# A checkout keeps templates, static files and suites beside this package; a wheel, inside it.
ASSETS = _PACKAGE.parent if (_PACKAGE.parent / "manage.py").exists() else _PACKAGE
HOME, _secret = open_home()

REDIS_URL = env.str("REDIS_URL", "")
if REDIS_URL.startswith("rediss://"):
    # Unless its URL says so, Celery accepts any certificate.
    _server, _, _query = REDIS_URL.partition("?")
    _tls = {"ssl_cert_reqs": "required", **dict(parse_qsl(_query))}
    REDIS_URL = f"{_server}?{urlencode(_tls)}"
PRODUCTION = bool(REDIS_URL and env.str("DATABASE_URL", ""))
VERSION = __version__
STARTER_SUITE = ASSETS / "suites" / "starter"
LEASE_SECONDS = number("TWENTYFOLD_LEASE_SECONDS", 60, 2, 3600)
RETRY_SECONDS = number("TWENTYFOLD_RETRY_SECONDS", 1, 0, 60)
REPLY_SECONDS = number("TWENTYFOLD_REPLY_SECONDS", 600, 1, 7200)
ISOLATION = env.str("TWENTYFOLD_ISOLATION", "") or "auto"
MIN_FREE_BYTES = number("TWENTYFOLD_MIN_FREE_MB", 50, 0, 10**9) * 2**20
TYPESENSE_URL = env.str("TWENTYFOLD_TYPESENSE_URL", "")
TYPESENSE_KEY = env.str("TWENTYFOLD_TYPESENSE_KEY", "")
REVIEWS_REQUIRED = int(number("TWENTYFOLD_REVIEWS_REQUIRED", 2 if PRODUCTION else 1, 1, 9))
AUDIT_RATE = number("TWENTYFOLD_AUDIT_RATE", 0.05, 0, 1)
AUDIT_SEED = env.str("TWENTYFOLD_AUDIT_SEED", "")
DISPUTES_PER_DAY = int(number("TWENTYFOLD_DISPUTES_PER_DAY", 20, 0, 10**6))
OPEN_SUBMISSIONS = int(number("TWENTYFOLD_OPEN_SUBMISSIONS", 3, 0, 10**6))
SUBMISSIONS_PER_MONTH = int(number("TWENTYFOLD_SUBMISSIONS_PER_MONTH", 20, 0, 10**6))
HEAVY_PER_MINUTE = int(number("TWENTYFOLD_HEAVY_PER_MINUTE", 120, 0, 10**6))
UPLOAD_BYTES = int(number("TWENTYFOLD_UPLOAD_MB", 256, 0.001, 4096) * 2**20)
ALLOWED_ENDPOINTS = env.str("TWENTYFOLD_ALLOWED_ENDPOINTS", "").lower().replace(",", " ").split()
# Where trials' tools are served to agent services, and how those reach it.
MCP_LISTEN = env.str("TWENTYFOLD_MCP_LISTEN", "").strip() or "127.0.0.1:0"
MCP_URL = env.str("TWENTYFOLD_MCP_URL", "").strip().rstrip("/")
if MCP_URL and not MCP_URL.startswith(("http://", "https://")):
    raise ImproperlyConfigured("TWENTYFOLD_MCP_URL must start with http:// or https://")
ENCRYPTION_KEYS = env.str("TWENTYFOLD_ENCRYPTION_KEYS", "").replace(",", " ").split()
# Where links that are printed or mailed point. `up` sets its own.
SITE_URL = env.str("TWENTYFOLD_SITE_URL", "").rstrip("/") or last_address(HOME)
# The suites of the team's folder that `up` was started in.
TEAM_SUITES: list[str] = []

SECRET_KEY = env.str("TWENTYFOLD_SECRET_KEY", "") or _secret
DEBUG = False
_LOOPBACK = ["127.0.0.1", "localhost", "[::1]"]
_site = urlsplit(SITE_URL)
if _site.scheme not in ("http", "https") or not _site.hostname:
    raise ImproperlyConfigured("TWENTYFOLD_SITE_URL should look like https://bench.example.com")
ALLOWED_HOSTS = [*_LOOPBACK, _site.hostname]
_on_loopback = _site.hostname in _LOOPBACK
if _site.scheme == "https" or (PRODUCTION and _on_loopback):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    # Believed from any address, or an unlisted proxy would be redirected for ever. A client that
    # sends it over plain HTTP deceives only itself.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 86_400
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    # Health checks come over plain HTTP, and until the site has a public name, so does everything.
    SECURE_REDIRECT_EXEMPT = ["" if _site.scheme == "http" else r"^(healthz|readyz|metrics)$"]
FILE_UPLOAD_HANDLERS = [
    "leaderboard.submissions.uploads.Limit",
    *global_settings.FILE_UPLOAD_HANDLERS,
]
DATA_UPLOAD_MAX_NUMBER_FILES = 1
ROOT_URLCONF = "twentyfold.urls"
TIME_ZONE = "UTC"
USE_I18N = False
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "rest_framework",
    "twentyfold",
    "twentyfold.cli",
    "twentyfold.bench",
    "accounts",
    "benchmark",
    "review",
    "leaderboard",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.middleware.gzip.GZipMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.http.ConditionalGetMiddleware",
    "twentyfold.serving.caching.revalidate",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "twentyfold.serving.rate_limits.RateLimits",
]
TEMPLATES = [
    {
        "BACKEND": "twentyfold.serving.rendering.Templates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

AUTHENTICATION_BACKENDS = [
    "django.contrib.auth.backends.ModelBackend",
    "allauth.account.auth_backends.AuthenticationBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword")
]
LOGIN_REDIRECT_URL = "account"
ACCOUNT_ADAPTER = "accounts.adapter.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"username", "email"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "email*", "password1*"]
ACCOUNT_EMAIL_VERIFICATION = "mandatory"
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Twentyfold] "
ACCOUNT_USERNAME_BLACKLIST = ["admin", "operator", "twentyfold"]
vars().update(env.email("TWENTYFOLD_EMAIL_URL", default="consolemail://"))
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = env.str("TWENTYFOLD_EMAIL_FROM", f"twentyfold@{_site.hostname}")

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
# Served from the installed packages, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 3600
WHITENOISE_IMMUTABLE_FILE_TEST = r"/plotly-[\d.]+/"

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'none'"],
        "script-src": ["'self'"],
        "style-src": ["'self'"],
        # Plotly turns a chart into a picture through a blob.
        "img-src": ["'self'", "data:", "blob:"],
        "connect-src": ["'self'"],
        "form-action": ["'self'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}

REST_FRAMEWORK = {
    # Or the schema would put whatever `?version=` holds into a header.
    "ALLOWED_VERSIONS": ["1"],
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "accounts.guards.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "twentyfold.api_errors.api_exception_handler",
    "PAGE_SIZE": 50,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Twentyfold",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
}

WEB_THREADS = 8
DATABASES: dict[str, dict[str, Any]]
if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db("DATABASE_URL")}
    if DATABASES["default"].get("ENGINE") != "django.db.backends.postgresql":
        raise ImproperlyConfigured("DATABASE_URL must start with postgres://, or be unset")
    DATABASES["default"] |= {
        "ENGINE": "twentyfold.postgresql",
        "CONN_HEALTH_CHECKS": True,
        # Such a cursor outlives its transaction, and a pooler may then give us another session.
        "DISABLE_SERVER_SIDE_CURSORS": True,
    }
    _options = DATABASES["default"].setdefault("OPTIONS", {})
    # A short life for each round of reconnecting, whose waits double.
    _options["pool"] = {
        "min_size": 1,
        "max_size": WEB_THREADS + 4,
        "timeout": 10,
        "reconnect_timeout": 8,
    }
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": HOME / "twentyfold.sqlite3",
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                # With deferred transactions, a reader that starts to write fails without waiting.
                "transaction_mode": "IMMEDIATE",
                "timeout": 120,
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
            },
        }
    }

JOB_KINDS = {
    "run": "benchmark.runs.job:RunJob",
    "race": "benchmark.runs.races:RaceJob",
    "regrade": "benchmark.runs.regrading:RegradeJob",
    "import": "benchmark.imports.job:ImportJob",
    "upload": "leaderboard.submissions.upload_job:UploadJob",
    "verification": "benchmark.imports.verifying.job:VerificationJob",
    "search": "benchmark.diagnosis.search_job:SearchJob",
    "explanation": "benchmark.diagnosis.explanation:ExplanationJob",
}
CHANNEL_LAYERS: dict[str, Any] = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
if PRODUCTION:
    CHANNEL_LAYERS["default"] = {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [REDIS_URL]},
    }
    # Throttles must count across the site's processes.
    CACHES = {
        "default": {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": REDIS_URL}
    }

LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"format": "%(levelname)s: %(message)s"},
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "format": "%(levelname)s %(name)s %(process)d %(message)s",
            "timestamp": True,
        },
    },
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "json" if PRODUCTION else "plain"}
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
