"""What the process behind `tests.forked` imports. Nothing else may import this module.

Each fork reads its own settings. So a module that reads one that can differ, as it is imported,
is left for the forks to import.
"""

import contextlib
import gc
import importlib
import os
import pkgutil
import sys
import tempfile

from django.apps import apps
from django.conf import Settings, settings
from django.db import connections
from django.utils.functional import empty

# Nothing here may read the environment as it is imported.
LIBRARIES = """
    allauth.account.urls a2wsgi celery.app.amqp celery.app.control celery.backends.base celery.beat
    celery.fixups.django celery.worker.consumer celery.worker.worker channels_redis.pubsub
    django.core.management.commands.migrate django.db.backends.postgresql.base
    django.db.models.sql.compiler django.views.debug drf_spectacular.views faker genai_prices
    httpcore2 httpx2 jsonschema kombu.transport.memory kombu.transport.redis limits psycopg_pool
    pytest pythonjsonlogger.json rich.progress scipy.special uvicorn whitenoise.middleware
    sandbox.agents.service.conversation sandbox.formats.native.varying.jinja_sandbox
"""
PACKAGES = ("accounts", "benchmark", "review", "leaderboard", "twentyfold.cli")
# Django reads DATABASES for the longest name that a table may have, and ours are all short.
SAME_EVERYWHERE = (
    *("DATABASES", "DEBUG", "DEFAULT_AUTO_FIELD", "INSTALLED_APPS", "MIDDLEWARE", "USE_I18N"),
    *("REST_FRAMEWORK", "SPECTACULAR_SETTINGS", "ACCOUNT_"),
)


class _TooEarly(BaseException):
    pass


class _SharedSettings:
    def __init__(self):
        self._all = Settings("twentyfold.settings")

    def __getattr__(self, name):
        ours = name == "CACHES" or self._all.is_overridden(name)
        if ours and not name.startswith(SAME_EVERYWHERE):
            raise _TooEarly(name)
        return getattr(self._all, name)


def _import_with_all_inside(name):
    with contextlib.suppress(_TooEarly):
        module = importlib.import_module(name)
        for each in pkgutil.iter_modules(getattr(module, "__path__", ()), f"{name}."):
            _import_with_all_inside(each.name)


for name in [*os.environ]:
    if name.startswith(("TWENTYFOLD_", "DATABASE_URL", "REDIS_URL")):
        del os.environ[name]
gc.disable()
with tempfile.TemporaryDirectory() as os.environ["TWENTYFOLD_HOME"]:
    settings._wrapped = _SharedSettings()
    apps.populate(settings.INSTALLED_APPS)
    for name in LIBRARIES.split():
        importlib.import_module(name)
    for name in PACKAGES:
        _import_with_all_inside(name)
gc.freeze()

settings._wrapped, tempfile.tempdir = empty, None
del sys.modules["twentyfold.settings"], sys.modules["twentyfold"].settings, connections.settings
connections.__init__()
