"""What the usual Python web stack needs, to start quickly, find its driver and log its faults."""

import contextlib
import importlib
import importlib.util
import sys
import traceback

_DRIVERS = ("psycopg2", "psycopg", "pg8000")
# By library, the parts that it imports only as a server starts or first answers.
_LAZY = {
    "uvicorn": (
        *("uvicorn.lifespan.on", "uvicorn.loops.auto", "uvicorn.loops.asyncio"),
        *("uvicorn.protocols.http.auto", "uvicorn.protocols.websockets.auto"),
    ),
    "anyio": ("anyio._backends._asyncio",),
    "flask": ("flask.cli", "werkzeug.serving", "werkzeug.debug"),
    "httpx": ("httpcore",),
    "socket": ("encodings.idna",),
}


def import_lazy_parts(module: str, kind: str) -> None:
    """`module` is the one that the server's command runs."""
    drivers = _DRIVERS if kind == "postgresql" else ()
    lazy = _LAZY | {"sqlalchemy": (f"sqlalchemy.dialects.{kind}", *drivers)}
    for library, parts in lazy.items():
        for part in parts if library == module or library in sys.modules else ():
            with contextlib.suppress(Exception):
                importlib.import_module(part)


def log_django_faults() -> None:
    """Without DEBUG, Django by default only mails the cause of a 500."""

    def log(**_: object) -> None:
        if not sys.modules["django.conf"].settings.DEBUG:
            traceback.print_exc()

    if "django" in sys.modules:
        signals = importlib.import_module("django.core.signals")
        signals.got_request_exception.connect(log, weak=False)


def choose_postgresql_driver() -> None:
    """SQLAlchemy takes `postgresql://` to mean one driver, even if only another is installed."""
    if dialects := sys.modules.get("sqlalchemy.dialects.postgresql"):
        installed = [each for each in _DRIVERS if importlib.util.find_spec(each)]
        if installed and dialects.base.dialect.driver not in installed:
            dialects.base.dialect = getattr(dialects, installed[0]).dialect
