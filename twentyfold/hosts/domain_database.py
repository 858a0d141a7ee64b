"""Connects to a domain's SQLite database, with the trial's clock and random draws."""

import json
import os
import re
import sqlite3
import struct
from collections.abc import Callable
from datetime import datetime, timezone
from typing import Any

_CLOCK_DEFAULT = re.compile(
    r"(?i)\bDEFAULT\s+(?:(?P<open>\(\s*)?CURRENT_(?P<unit>TIMESTAMP|DATE|TIME)\b"
    r"|\(\s*\w+\((?:'[^']*',\s*)?'now')"
)


def _json_or_text(stored: bytes) -> Any:
    """A tool may put a bare string in a JSON column."""
    try:
        return json.loads(stored)
    except ValueError:
        return stored.decode()


class _Connection(sqlite3.Connection):
    """Unlike its base it has attributes, and so can keep alive what SQLite reads."""


def connect(
    now: datetime, file: str = ":memory:", on_clock: Callable[[], object] = object
) -> sqlite3.Connection:
    """`on_clock` is called whenever SQL asks for the time."""
    # Not on import, since a team's server must find the converters as Python has them.
    sqlite3.register_converter("JSON", _json_or_text)
    sqlite3.register_converter("BOOLEAN", lambda stored: stored != b"0")
    for name in ("DATE", "TIMESTAMP"):
        sqlite3.register_converter(name, bytes.decode)
    connection = _Connection(file, isolation_level=None, detect_types=sqlite3.PARSE_DECLTYPES)
    connection.execute("PRAGMA foreign_keys = ON")
    make_repeatable(connection, now, on_clock)
    return connection


def make_repeatable(
    connection: sqlite3.Connection, now: datetime, on_clock: Callable[[], object] = object
) -> None:
    _pin_sql_clock(connection, now, on_clock)
    # SQLite's own generator cannot be seeded, while `os.urandom` follows the trial's seed.
    connection.create_function("random", 0, lambda: struct.unpack(">q", os.urandom(8))[0])
    connection.create_function("randomblob", 1, lambda size: os.urandom(max(int(size or 0), 1)))


def _pin_sql_clock(
    connection: sqlite3.Connection, now: datetime, on_clock: Callable[[], object]
) -> None:
    """SQLite reads the system clock itself, so its date functions are wrapped."""
    plain = sqlite3.Connection(":memory:", check_same_thread=False)
    moment = now.astimezone(timezone.utc).strftime("%Y-%m-%d %H:%M:%S")

    def wrap(name: str) -> Any:
        def call(*given: Any) -> Any:
            values = [moment if str(value).lower() == "now" else value for value in given]
            if len(values) == (name == "strftime"):
                values.append(moment)
            if values != list(given):
                on_clock()
            marks = ", ".join("?" * len(values))
            return plain.execute(f"SELECT {name}({marks})", values).fetchone()[0]

        return call

    for name in ("date", "time", "datetime", "julianday", "unixepoch", "strftime"):
        connection.create_function(name, -1, wrap(name), deterministic=True)
    for name, same in (("timestamp", "datetime"), ("date", "date"), ("time", "time")):
        connection.create_function(f"current_{name}", 0, wrap(same))


def dated(definition: str, now: datetime) -> str:
    """Columns default to the task's date, even for a server whose clock we cannot reach."""
    moment = str(datetime(*now.utctimetuple()[:6]))
    spelled = {"timestamp": moment, "date": moment[:10], "time": moment[11:]}

    def pinned(found: re.Match[str]) -> str:
        if found["unit"]:
            return f"DEFAULT {found['open'] or ''}'{spelled[found['unit'].lower()]}'"
        return f"{found[0][:-5]}'{moment}'"

    return _CLOCK_DEFAULT.sub(pinned, definition)
