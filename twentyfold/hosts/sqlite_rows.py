"""Adds a task's rows to a SQLite database."""

import difflib
import json
import re
import sqlite3
from datetime import datetime, timezone
from typing import Any

from sandbox.guest.clock import moment_in
from sandbox.guest.state_report import DELETED
from twentyfold.hosts.mistakes import Mistake
from twentyfold.tools import Row, Store, quoted

_TRUTH = {"yes": True, "no": False, "on": True, "off": False}
_NUMERIC = ("INT", "REAL", "FLOA", "DOUB", "NUM", "DEC", "BOOL")
# What SQLite turns into a number. It would keep `nan` or `1_000` as text.
_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*", re.ASCII)
_UUID = re.compile(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"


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


def watch_deletions(store: Store, keys: dict[str, str]) -> None:
    """Only for a reference. A row that one call deletes and makes again leaves no other trace."""
    for table in keys and keys.keys() & {row["name"] for row in store.query(_TABLES)}:
        [name] = store.query("SELECT quote(?)", table)[0].values()
        store.query(f'CREATE TABLE IF NOT EXISTS {quoted(DELETED)} ("of" TEXT, id TEXT)')
        store.query(f"""CREATE TRIGGER {quoted(DELETED + table)} AFTER DELETE ON {quoted(table)}
            BEGIN INSERT INTO {quoted(DELETED)} VALUES ({name}, old.{quoted(keys[table])}); END""")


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
            if "django_migrations" in tables:
                values |= {n: _in_utc(v) for n, v in values.items() if v and kinds[n] == "DATETIME"}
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
    if kind == "CHAR(32)" and isinstance(value, str) and _UUID.fullmatch(value):
        # As Django and SQLAlchemy store it. They would never find the row otherwise.
        return value.replace("-", "").lower()
    return value


def _in_utc(moment: str) -> str:
    """Django compares moments as text, so its queries miss one that is spelled another way."""
    try:
        given = datetime.fromisoformat(moment.replace("Z", "+00:00"))
    except ValueError:
        return moment
    return str(given.astimezone(timezone.utc).replace(tzinfo=None) if given.tzinfo else given)


def _is_date(value: Any) -> bool:
    try:
        return str(value).startswith(moment_in(str(value)).date().isoformat())
    except ValueError:
        return False


def _unknown(kind: str, name: str, known: list[str]) -> str:
    close = difflib.get_close_matches(name, known, 1)
    return f"there is no {kind} {name!r}" + (f"; did you mean {close[0]!r}?" if close else "")
