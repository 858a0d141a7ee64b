"""Reads single rows from a team's own database, and can write nothing to it."""

import contextlib
import json
import re
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

import psycopg
from psycopg import sql

from benchmark.traffic.spelling import unpacked, without_hyphens
from sandbox.errors import InputError
from sandbox.grading.rules import Row
from sandbox.isolation.postgres import contents

_SECONDS = 30
_POSTGRES = re.compile(r"postgres(?:ql)?(?:\+\w+)?://")
_TYPES = "SELECT name, upper(type) FROM pragma_table_info(?)"
_CHECKED_AS_JSON = re.compile(r'(?i)json_valid\("?(\w+)')


class Database(Protocol):
    # By table, its columns.
    columns: dict[str, list[str]]

    def find(self, table: str, equal: Row, most: int) -> list[Row]:
        """For a table and columns that it has."""


@contextlib.contextmanager
def read_only(address: str) -> Iterator[Database]:
    """`address` is a SQLite file or a PostgreSQL URL. No message repeats a URL's password."""
    try:
        if _POSTGRES.match(address):
            with _connect(_POSTGRES.sub("postgresql://", address, 1)) as session:
                yield _Postgres(session)
        else:
            with contextlib.closing(_open(re.sub(r"^sqlite(\+\w+)?:///", "", address))) as file:
                yield _Sqlite(file)
    except sqlite3.Error as error:
        raise InputError(f"--rows-from {address}: {error}") from None
    except psycopg.Error as error:
        raise InputError(f"--rows-from: {contents.cause(error)}") from None


def _open(address: str) -> sqlite3.Connection:
    if "://" in address:
        raise InputError("--rows-from takes a SQLite file, or a URL that starts with postgresql://")
    path = Path(address).expanduser().resolve()
    try:
        with path.open("rb") as file:
            logs_ahead = file.read(19)[18:] == b"\2"
    except OSError as error:
        raise InputError(f"--rows-from {address}: {error.strerror}") from None
    # Even a reader would leave a log's two files beside a database that has none.
    at_rest = logs_ahead and not Path(f"{path}-wal").exists()
    options = "mode=ro" + "&immutable=1" * at_rest
    connection = sqlite3.connect(f"{path.as_uri()}?{options}", _SECONDS, uri=True)
    connection.text_factory = lambda text: text.decode(errors="replace")
    return connection


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class _Sqlite:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run = connection.execute
        listed = "SELECT name, sql FROM sqlite_master WHERE type = 'table' AND rootpage"
        self._types = {
            table: {
                name: "JSON" if name in _CHECKED_AS_JSON.findall(definition) else kind
                for name, kind in self._run(_TYPES, [table])
            }
            for table, definition in self._run(listed).fetchall()
        }
        self.columns = {table: list(types) for table, types in self._types.items()}

    def find(self, table: str, equal: Row, most: int) -> list[Row]:
        types = self._types[table]
        names = ", ".join(f"+{_quoted(name)}" for name in types)
        wanted = " AND ".join(f"{_quoted(name)} = ?" for name in equal)
        query = f"SELECT {names} FROM {_quoted(table)} WHERE {wanted} LIMIT {most}"
        values = [without_hyphens(v) if types[c] == "CHAR(32)" else v for c, v in equal.items()]
        try:
            found = self._run(query, values).fetchall()
        except OverflowError:
            return []
        return [dict(zip(types, map(_meant, row, types.values()), strict=True)) for row in found]


def _meant(value: Any, kind: str) -> Any:
    if isinstance(value, bytes):
        # A task cannot hold bytes, and nobody could check them for personal details.
        return ""
    if kind == "BOOLEAN" and value in (0, 1):
        return bool(value)
    return unpacked(value) if kind == "JSON" else value


def _connect(url: str) -> contents.Session:
    try:
        session = psycopg.connect(url, autocommit=True, prepare_threshold=None, connect_timeout=10)
    except psycopg.ProgrammingError:
        raise InputError("--rows-from: this is no valid PostgreSQL URL") from None
    session.read_only = True
    return session


class _Postgres:
    """Each query has a short transaction of its own, so a live database is never held up."""

    def __init__(self, session: contents.Session) -> None:
        self._session = session
        with session.transaction():
            self._tables = contents.tables(session)
        self.columns = {name: list(table.columns) for name, table in self._tables.items()}

    def find(self, table: str, equal: Row, most: int) -> list[Row]:
        # As text, a value takes its column's type, and so an index can serve.
        wanted = (sql.SQL("{} = {}").format(sql.Identifier(k), str(v)) for k, v in equal.items())
        query = sql.SQL("SELECT to_json(found.*)::text FROM {} AS found WHERE {} LIMIT {}")
        try:
            with self._session.transaction():
                self._session.execute(f"SET LOCAL statement_timeout = '{_SECONDS}s'")
                whole = query.format(self._tables[table].name, sql.SQL(" AND ").join(wanted), most)
                rows = [json.loads(text) for (text,) in self._session.execute(whole)]
        except (psycopg.DataError, psycopg.errors.UndefinedFunction):
            return []
        binary = [n for n, each in self._tables[table].columns.items() if each.base_type == "bytea"]
        return [row | {name: "" for name in binary if row[name]} for row in rows]
