"""The few threads through which all of a worker's trials reach the database.

Hundreds of trials may be waiting on models, and none of them holds a connection meanwhile.
"""

import functools
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from django.db import DatabaseError, InterfaceError, OperationalError, connection

logger = logging.getLogger(__name__)
PATIENCE_SECONDS = 600
P = ParamSpec("P")
T = TypeVar("T")


@functools.cache
def _lane() -> ThreadPoolExecutor:
    # SQLite takes one writer at a time, and queueing here is cheaper than its busy wait.
    return ThreadPoolExecutor(1 if connection.vendor == "sqlite" else 4, "database")


def _lost_connection(error: Exception) -> bool:
    if connection.vendor != "postgresql":
        return False
    # No state at all, a connection fault, a shutdown, or a transaction that was left idle.
    state = getattr(error.__cause__, "sqlstate", None)
    return state is None or state.startswith(("08", "57P", "25P03"))


def log_failure(message: str, error: Exception) -> None:
    """A full disk or a lost database is no fault in the code, so it gets no traceback."""
    logger.error("%s: %s", message, error, exc_info=not isinstance(error, OperationalError))


def in_database(function: Callable[P, T], *args: P.args, **options: P.kwargs) -> T:
    """Waits out a restart of PostgreSQL. The function must be harmless to repeat."""

    def work() -> T:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return function(*args, **options)
            except (DatabaseError, InterfaceError) as error:
                if not _lost_connection(error) or time.monotonic() > deadline:
                    raise
                logger.warning("The database is away, and will be tried again: %s", error)
            finally:
                connection.close_if_unusable_or_obsolete()
            time.sleep(0.5)

    return _lane().submit(work).result()
