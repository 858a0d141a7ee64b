"""Lets this process's calendar clock be stopped. Monotonic clocks keep running."""

import ctypes
import gc
import time
from collections.abc import Callable
from datetime import date, datetime, timezone
from typing import Any

_real_seconds = time.time
_pinned: float | None = None


class Builtin:
    """Stands in for a C function, which does not become a method when a class holds it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __call__(self, *arguments: Any) -> Any:
        return self._function(*arguments)


def install(told: Callable[[], float | None] = lambda: None) -> None:
    """Make `time` and `datetime` read the pinned moment, else the `told` one, else the real one.

    Call this before importing suite code, which may keep the functions that it finds.
    """

    def seconds() -> float:
        moment = told() if _pinned is None else _pinned
        return _real_seconds() if moment is None else moment

    def from_now(convert: Callable[[Any], Any], now: Callable[[], Any]) -> Builtin:
        return Builtin(lambda at=None: convert(now() if at is None else at))

    strftime = time.strftime
    time.time = Builtin(seconds)
    time.time_ns = Builtin(lambda: int(seconds() * 1e9))
    # These read the system clock themselves when they are given no moment.
    time.gmtime = from_now(time.gmtime, seconds)
    time.localtime = from_now(time.localtime, seconds)
    time.ctime = from_now(time.ctime, seconds)
    time.asctime = from_now(time.asctime, time.localtime)
    time.strftime = Builtin(lambda form, at=None: strftime(form, at or time.localtime()))
    _replace(datetime, "now", lambda cls, tz=None: cls.fromtimestamp(seconds(), tz))
    _replace(datetime, "utcnow", lambda cls: cls.now(timezone.utc).replace(tzinfo=None))
    _replace(date, "today", lambda cls: cls.fromtimestamp(seconds()))


def moment_in(text: str) -> datetime:
    """It is in UTC unless it says."""
    # Python 3.10 does not know the letter.
    moment = datetime.fromisoformat(text.replace("Z", "+00:00"))
    return moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)


def pin(moment: str) -> datetime:
    """Stop the installed clock."""
    global _pinned
    pinned = moment_in(moment)
    _pinned = pinned.timestamp()
    return pinned


def _replace(builtin: type, name: str, function: Any) -> None:
    # Changed in place: a subclass would miss modules that already imported the real class, and
    # libraries such as time-machine are not in a foreign suite's interpreter.
    function.__name__ = name
    gc.get_referents(builtin.__dict__)[0][name] = classmethod(function)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(builtin))
