"""What every reader of a log makes of its format."""

import contextlib
import enum
import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from benchmark.traffic.spelling import unpacked


class Event(NamedTuple):
    # `today` is the date that a system prompt gives. The rest of that prompt is not kept.
    kind: Literal["today", "user", "agent", "call", "result"]
    # Of a call, its arguments.
    text: str
    tool: str = ""
    call_id: str = ""
    failed: bool = False


class Level(enum.Enum):
    """What a span is of. They nest, and so repeat each other."""

    AGENT, MODEL, TOOL = range(3)


@dataclass(frozen=True)
class Piece:
    """A conversation, or the part of one that a record holds."""

    events: tuple[Event, ...]
    at: datetime | None = None
    # Pieces of one trace answer one message. Traces of one thread are one conversation.
    trace: str = ""
    thread: str = ""
    # The trace that this one goes on from.
    follows: str = ""
    level: Level = Level.MODEL
    # The harness that logged it also graded it, as a failure.
    graded_wrong: bool = False


class Unreadable(Exception):
    """A record is not as its format says. The message quotes none of its text."""


def called(tool: Any, arguments: Any, call_id: Any) -> Event:
    if not (tool and isinstance(tool, str)):
        raise ValueError("a call has no name")
    # A request spells the arguments of the reply before it in its own way.
    text = json.dumps(unpacked(arguments) or {}, ensure_ascii=False)
    return Event("call", text, tool, "" if call_id is None else str(call_id))


def first_of(record: Any, *keys: str) -> Any:
    given = (record.get(key) for key in keys) if isinstance(record, dict) else ()
    return next((each for each in given if each is not None and each != ""), None)


def moment(value: Any) -> datetime | None:
    """In UTC, from ISO text or from a count of seconds, or of their parts, since 1970."""
    with contextlib.suppress(ValueError, TypeError, OverflowError, OSError):
        if isinstance(value, str) and not value.replace(".", "", 1).isdecimal():
            found = datetime.fromisoformat(value)
            return found.astimezone(UTC).replace(tzinfo=None) if found.tzinfo else found
        seconds = float(value)
        while 1e11 < seconds < 1e20:
            seconds /= 1000
        if seconds > 1e8:
            return datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)
    return None
