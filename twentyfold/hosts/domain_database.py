"""Connects to a domain's SQLite database, and adds a task's rows.

It also runs in a team's own interpreter, so it keeps to the standard library of Python 3.10.
"""

import difflib
import json
import os
import re
import sqlite3
import struct
from collections.abc import Callable, Iterator
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from twentyfold.tools import Row, Store, quoted

_TRUTH = {"yes": True, "no": False, "on": True, "off": False}
_NUMERIC = ("INT", "REAL", "FLOA", "DOUB", "NUM", "DEC", "BOOL")
# What SQLite turns into a number. It would keep `nan` or `1_000` as text.
_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*", re.ASCII)
_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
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


class Mistake(Exception):
    """A fault in a suite's files. `at` is the path to it within the task's YAML, if it is there."""

    def __init__(self, message: str, at: tuple[str | int, ...] = ()) -> None:
        super().__init__(message)
        self.at = at


def answered(work: Callable[[], Any]) -> tuple[str, bool]:
    """The text of a reserved tool's result, and whether it failed."""
    try:
        return json.dumps(work(), default=repr), False
    except Mistake as mistake:
        return json.dumps({"error": str(mistake), "at": mistake.at}), True
    except Exception as error:
        return json.dumps({"error": f"{type(error).__name__}: {error}"}), True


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
    moment = now.astimezone(timezone.utc).strftime("%Y-%m-%d %H:%M:%S")  # noqa: UP017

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


def statements(path: Path, text: str) -> Iterator[tuple[str, str]]:
    """Each statement of a script, with the `file:line` where it starts."""
    start, line, name = 0, 1, str(path)
    for end in re.finditer(";", text):
        if sqlite3.complete_statement(statement := text[start : end.end()]):
            lines = statement.split("\n")
            code = (i for i, part in enumerate(lines) if part.strip()[:2] not in ("", "--"))
            yield f"{name}:{line + next(code, 0)}", statement
            start, line = end.end(), line + len(lines) - 1
    # What is left has no end; SQLite will say why.
    yield f"{name}:{line}", text[start:]


def add_rows(store: Store, rows: dict[str, list[Row]], was_sound: bool) -> None:
    """Insert a task's extra rows, in any order of tables.

    Where every foreign key held before, only these rows are checked.
    """
    [enforced] = store.query("PRAGMA foreign_keys")[0].values()
    store.query(f"PRAGMA foreign_keys = {int(enforced or was_sound)}")
    places = _insert(store, rows)
    if not (was_sound and _commits(store)):
        for orphan in store.query("SELECT * FROM pragma_foreign_key_check LIMIT 1"):
            message = f"this row of {orphan['table']} points to no row of {orphan['parent']}"
            raise Mistake(message, places.get((orphan["table"], orphan["rowid"]), ("rows",)))
        store.query("COMMIT")
    store.query(f"PRAGMA foreign_keys = {enforced}")


def _commits(store: Store) -> bool:
    """If a foreign key is broken, the transaction stays open."""
    try:
        store.query("COMMIT")
    except sqlite3.IntegrityError:
        return False
    return True


def _insert(store: Store, rows: dict[str, list[Row]]) -> dict[Any, tuple[str | int, ...]]:
    """Gives each row's place in the task, by its table and rowid."""
    tables = [row["name"] for row in store.query(_TABLES)]
    store.query("BEGIN")
    store.query("PRAGMA defer_foreign_keys = ON")
    places: dict[Any, tuple[str | int, ...]] = {}
    for table, new_rows in rows.items():
        if table not in tables:
            raise Mistake(_unknown("table", table, tables), ("rows", table))
        columns = store.query("SELECT name, type FROM pragma_table_info(?)", table)
        kinds = {column["name"]: column["type"].upper() for column in columns}
        for number, row in enumerate(new_rows):
            at = ("rows", table, number)
            values = {name: _as_meant(name, row[name], kinds, at) for name in row}
            names, marks = ", ".join(map(quoted, values)), ", ".join("?" * len(values))
            sql = f"INSERT INTO {quoted(table)} ({names}) VALUES ({marks})"
            try:
                # Not `store.insert`, most of whose time goes to reading the row back.
                store.query(sql, *values.values())
            except (sqlite3.Error, OverflowError) as error:
                raise Mistake(str(error), at) from None
            places[table, store.query("SELECT last_insert_rowid() AS id")[0]["id"]] = at
    return places


def _as_meant(column: str, value: Any, kinds: dict[str, str], at: tuple[str | int, ...]) -> Any:
    if column not in kinds:
        raise Mistake(_unknown("column", column, list(kinds)), (*at, column))
    kind = kinds[column]
    if kind == "JSON" and value is not None:
        return json.dumps(value)
    if isinstance(value, str) and any(word in kind for word in _NUMERIC):
        if kind == "BOOLEAN" and value.lower() in _TRUTH:
            return _TRUTH[value.lower()]
        if not _NUMBER.fullmatch(value):
            raise Mistake(f"{column} is {kind}, and {value!r} is not", (*at, column))
    if kind in ("DATE", "DATETIME", "TIMESTAMP") and value is not None and not _is_date(value):
        raise Mistake(f"{column} is {value!r}; write a date as 2026-03-02", (*at, column))
    if isinstance(value, bool | float) and ("TEXT" in kind or "CHAR" in kind):
        raise Mistake(f"{column} is {kind}; put the value in quotes", (*at, column))
    return value


def _is_date(value: Any) -> bool:
    try:
        return str(value).startswith(datetime.fromisoformat(str(value)).date().isoformat())
    except ValueError:
        return False


def _unknown(kind: str, name: str, known: list[str]) -> str:
    close = difflib.get_close_matches(name, known, 1)
    return f"there is no {kind} {name!r}" + (f"; did you mean {close[0]!r}?" if close else "")
