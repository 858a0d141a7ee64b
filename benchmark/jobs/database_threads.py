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
RECONNECT_SECONDS = 600
P = ParamSpec("P")
T = TypeVar("T")


class Exiting(Exception):
    """Python is shutting its thread pools, so what is left to do falls to another process."""


@functools.cache
def _threads(count: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count, "database")


def _on_threads(count: int, work: Callable[[], T]) -> T:
    try:
        outcome = _threads(count).submit(_patiently, work)
    except RuntimeError as error:
        raise Exiting(str(error)) from error
    return outcome.result()


def _worth_repeating(error: Exception) -> bool:
    if connection.vendor != "postgresql":
        return False
    # No state at all, a lost connection, a shutdown, a transaction left idle, or a deadlock.
    state = getattr(error.__cause__, "sqlstate", None)
    return state is None or state.startswith(("08", "57P", "25P03", "40P01"))


def log_failure(message: str, error: Exception) -> None:
    """A full disk or a lost database is no fault in the code, so it gets no traceback."""
    logger.error("%s: %s", message, error, exc_info=not isinstance(error, OperationalError))


def in_database(function: Callable[P, T], *args: P.args, **options: P.kwargs) -> T:
    """Waits out a restart of PostgreSQL. The function must be harmless to repeat.

    One thread does all of these. A worker that freezes then has one transaction open, which the
    server ends. With several, each would take the lock in turn and hold up the others anew.
    """
    return _on_threads(1, lambda: function(*args, **options))


def outside_transactions(function: Callable[P, T], *args: P.args, **options: P.kwargs) -> T:
    """As `in_database`, for single statements, which need not queue behind a wait for a lock."""
    # SQLite takes one writer at a time, and queueing here is cheaper than its busy wait.
    count = 1 if connection.vendor == "sqlite" else 3
    return _on_threads(count, lambda: function(*args, **options))


def _patiently(work: Callable[[], T]) -> T:
    deadline = time.monotonic() + RECONNECT_SECONDS
    while True:
        try:
            return work()
        except (DatabaseError, InterfaceError) as error:
            if not _worth_repeating(error) or time.monotonic() > deadline:
                raise
            logger.warning("The database is away, and will be tried again: %s", error)
        finally:
            connection.close_if_unusable_or_obsolete()
        time.sleep(0.5)
