"""The tables of a SQLite database, and their rows with the values as they are stored."""

import contextlib
import functools
import itertools
import math
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sandbox.guest import state_report
from sandbox.guest.state_report import Row, Schema, json_value, tagged
from twentyfold.tools import quoted

OBJECTS = """SELECT type, name, tbl_name, sql FROM main.sqlite_master
    WHERE sql IS NOT NULL AND name NOT GLOB 'sqlite_*'"""
_UNIQUE = """SELECT c.name FROM pragma_index_list(?, 'main') i
    JOIN pragma_index_info(i.name, 'main') c WHERE i."unique" """
_TOKEN = re.compile(
    r"""--[^\n]*|/\*.*?(?:\*/|\Z)|('(?:[^']|'')*')|"((?:[^"]|"")*)"|`([^`]*)`|\[([^]]*)]|(\w+|\S)""",
    re.DOTALL,
)
_MODULE = re.compile(r"(?is)CREATE VIRTUAL TABLE .*?\bUSING\s+(\w+)")
_OUTSIDE_CONTENT = re.compile(r"(?i)[(,]\s*content\s*=")
_COUNTED = re.compile(r"key (\w+ ){0,4}autoincrement")
_DRAWN = re.compile(r"(?i)\brandom(blob)?\s*\(")
_FTS3, _RTREE = ("segments", "segdir", "docsize", "stat"), ("node", "parent", "rowid")
# The tables in which each kind of virtual table keeps its index.
_SHADOWS: dict[str, tuple[str, ...]] = {
    "fts5": ("data", "idx", "docsize", "config"),
    **dict.fromkeys(("fts3", "fts4"), _FTS3),
    **dict.fromkeys(("rtree", "rtree_i32", "geopoly"), _RTREE),
}
_REPORTING_MODULES = ("fts5vocab", "fts4aux", "dbstat")
_INDEXED = """SELECT i.origin, c.seqno, c.name, c.coll, c.cid FROM pragma_index_list(?, 'main') i
    JOIN pragma_index_xinfo(i.name, 'main') c WHERE NOT i.partial AND (c.key OR c.cid = -1)"""
# For the columns whose declared type gives their values a meaning.
_Meanings = dict[str, Callable[[sqlite3.Connection, Any], Any]]


@dataclass(frozen=True)
class _Table:
    layout: Row
    query: str
    meanings: _Meanings


@dataclass(frozen=True)
class Storage:
    """How a table's rows are kept."""

    # Conditions that find one row by what its cell begins with: its rowid, or else its key.
    place: list[str]
    # Whether the rowid is one of its columns.
    shows_rowid: bool
    # The columns by which a row can be found without a scan.
    indexed: set[str]
    # Of a virtual table, the tables that hold it.
    shadows: list[str]
    # Where this is equal, equal cells are equal rows.
    shape: Any


class SqliteTables:
    def __init__(
        self, connection: sqlite3.Connection, earlier: "SqliteTables | None" = None
    ) -> None:
        """`earlier` saves describing the tables again, if they are the same."""
        self._connection, self._storage = connection, dict[str, Storage]()
        self.objects = connection.execute(OBJECTS).fetchall()
        self._columns: dict[str, list[Any]]
        self._tables: dict[str, _Table]
        if earlier and earlier.objects == self.objects:
            self._columns, self._tables = earlier._columns, earlier._tables
        else:
            self._tables = self._describe()
        self.layout = {name: table.layout for name, table in self._tables.items()}
        self.graded = [name for name, layout in self.layout.items() if not layout["derived"]]

    @functools.cached_property
    def roots(self) -> dict[str, int]:
        """The first page of each table's tree. A virtual table has 0."""
        listed = "SELECT name, rootpage FROM main.sqlite_master WHERE type = 'table'"
        return dict(self._connection.execute(listed))

    def rows(self, table: str, clause: str = "", values: Sequence[Any] = ()) -> list[Row]:
        described = self._tables[table]
        return self._rows(f"{described.query} {clause}", described.meanings, values)

    def rows_at(self, table: str, places: list[list[Any]]) -> list[Row]:
        clause = f"WHERE {' AND '.join(self.storage(table).place)}"
        return [row for place in places for row in self.rows(table, clause, place)]

    def stream(self, table: str) -> Iterator[Row]:
        described = self._tables[table]
        with self._any_text():
            cursor = self._connection.execute(described.query)
        while True:
            with self._any_text():
                found = cursor.fetchmany(1000)
            if not found:
                return
            yield from self._spelled(cursor, found, described.meanings)

    def selected(self, sql: str, most: int) -> list[Row]:
        """As a subquery, the SQL can only read."""
        source = f"({sql.strip().rstrip(';')}\n)"
        columns = self._connection.execute(f"SELECT * FROM {source} LIMIT 0").description
        return self._rows(f"{_selection([each[0] for each in columns], source)} LIMIT {most}", {})

    def _rows(self, query: str, meanings: _Meanings, values: Sequence[Any] = ()) -> list[Row]:
        try:
            found = (cursor := self._connection.execute(query, values)).fetchall()
        except sqlite3.OperationalError as error:
            if hasattr(error, "sqlite_errorcode"):
                raise
            with self._any_text():
                found = (cursor := self._connection.execute(query, values)).fetchall()
        return self._spelled(cursor, found, meanings)

    @contextlib.contextmanager
    def _any_text(self) -> Iterator[None]:
        """SQLite stores any bytes as text, and Python's own decoder is the faster one."""
        self._connection.text_factory = lambda text: text.decode(errors="backslashreplace")
        try:
            yield
        finally:
            self._connection.text_factory = str

    def _spelled(self, cursor: sqlite3.Cursor, found: list[Any], meanings: _Meanings) -> list[Row]:
        names = [column[0] for column in cursor.description]
        rows = [dict(zip(names, row, strict=False)) for row in found]
        for name, meaning in meanings.items():
            for row in rows:
                row[name] = meaning(self._connection, row[name])
        values = set(itertools.chain.from_iterable(found))
        if bytes in map(type, values) or math.inf in values or -math.inf in values:
            return [{name: _plain(value) for name, value in row.items()} for row in rows]
        return rows

    def _describe(self) -> dict[str, _Table]:
        derived = {*derived_tables(self.objects), *state_report.MIGRATION_LEDGERS}
        run = self._connection.execute
        tables = {name: sql for kind, name, _, sql in self.objects if kind == "table"}
        self._columns = {}
        for name in tables:
            listed = run(f"PRAGMA main.table_xinfo({quoted(name)})")
            # A virtual table's hidden columns are arguments of its searches.
            self._columns[name] = [each[1:] for each in listed if each[6] != 1]
        return {name: self._table(name, sql, name in derived) for name, sql in tables.items()}

    def _key(self, table: str) -> list[str]:
        places = sorted((each[4], each[0]) for each in self._columns[table] if each[4])
        return [name for _, name in places]

    def _foreign_keys(self, table: str) -> Iterator[tuple[str, str, str]]:
        """SQLite reports a parent as it was written, which may be in any case, or as no column."""
        links = self._connection.execute(f"PRAGMA main.foreign_key_list({quoted(table)})")
        for _, place, written, column, to, *_ in links:
            for parent in _called(written, self._columns):
                names = (each[0] for each in self._columns[parent])
                for target in _called(to, names) if to else self._key(parent)[place : place + 1]:
                    yield column, parent, target

    def _table(self, name: str, sql: str, derived: bool) -> _Table:
        run, columns, key = self._connection.execute, self._columns[name], self._key(name)
        telling = "json_valid" in (lower := sql.lower()) or "autoincrement" in lower
        words = " ".join(_words(sql)) if telling else ""
        generated = key[:1] if _COUNTED.search(words) else []
        meanings: _Meanings = {}
        for column, declared, _, default, in_key, _ in columns:
            drawn = default and _DRAWN.search(default)
            if drawn and (in_key or (column,) in run(_UNIQUE, [name]).fetchall()):
                generated.append(column)
            kind = declared.upper().replace("(", " ").partition(" ")[0]
            if kind in ("JSON", "JSONB") or f"json_valid ( {column.lower()} )" in words:
                meanings[column] = _json
            elif kind == "BOOLEAN":
                meanings[column] = _truth
        names, computed = [each[0] for each in columns], [each[0] for each in columns if each[5]]
        links = self._foreign_keys(name) if "references" in lower else ()
        required = {each[0]: each[1] for each in columns if each[2] and each[3] is None}
        required |= {column: "JSON" for column in required if meanings.get(column) is _json}
        layout = state_report.table_layout(names, key, links, generated, computed, required)
        query = _selection(names, f"main.{quoted(name)}")
        return _Table(layout | {"derived": derived}, query, meanings)

    def storage(self, table: str) -> Storage:
        if table not in self._storage:
            self._storage[table] = self._find_storage(table)
        return self._storage[table]

    def _find_storage(self, table: str) -> Storage:
        parts, key = self._connection.execute(_INDEXED, [table]).fetchall(), self._key(table)
        of_key = [each[2:] for each in parts if each[0] == "pk"]
        # The index of a key ends with the rowid, if there is one.
        if of_key and of_key[-1][2] != -1:
            named = [(quoted(name), f" COLLATE {quoted(order)}") for name, order, _ in of_key]
        else:
            taken = {each[0].lower() for each in self._columns[table]}
            named = [(each, "") for each in ("rowid", "_rowid_", "oid") if each not in taken][:1]
        place = [f"{quoted(table)}.{name} = ?{order}" for name, order in named]
        own = [each for each in self.objects if each[1] == table]
        shadows = list(derived_tables(own, with_virtual=False))
        columns = [(*each[:2], *each[4:]) for each in self._columns[table]]
        shape = place, columns, self._tables[table].meanings, shadows, bool(of_key)
        indexed = {each[2] for each in parts if each[1] == 0} | set(key[:1])
        return Storage(place, bool(key) and not of_key, indexed, shadows, shape)

    @property
    def schema(self) -> Schema:
        shadows = set(derived_tables(self.objects, with_virtual=False))
        return {
            f"{kind} {name.lower()}": (table.lower(), _definition(kind, sql))
            for kind, name, table, sql in self.objects
            if name not in shadows
        }


def _json(connection: sqlite3.Connection, stored: Any) -> Any:
    if isinstance(stored, bytes):
        try:
            [(stored,)] = connection.execute("SELECT json(?)", [stored])
        except sqlite3.OperationalError:
            return stored
    return json_value(stored) if isinstance(stored, str) else stored


def _called(written: str, names: Iterable[str]) -> list[str]:
    """SQLite knows the cases of ASCII letters alone."""
    return [each for each in names if each.encode().lower() == written.encode().lower()]


def _selection(columns: list[str], source: str) -> str:
    # With `+`, a column has no declared type, so the tools' converters leave it alone.
    values = ", ".join(f"+{quoted(each)} AS {quoted(each)}" for each in columns)
    return f"SELECT {values} FROM {source}"


def _truth(_: sqlite3.Connection, stored: Any) -> Any:
    return bool(stored) if stored in (0, 1) else stored


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return tagged("blob", value.hex())
    if isinstance(value, float) and not math.isfinite(value):
        return tagged("number", "Infinity" if value > 0 else "-Infinity")
    return value


def derived_tables(objects: list[Any], with_virtual: bool = True) -> Iterator[str]:
    """The tables that hold an index, and the virtual ones that only show what others hold."""
    for _, name, _, sql in objects:
        if found := _MODULE.match(sql):
            module, outside = found[1].lower(), _OUTSIDE_CONTENT.search(sql)
            yield from (f"{name}_{part}" for part in _SHADOWS.get(module, ()))
            if module in ("fts3", "fts4", "fts5") and not outside:
                yield f"{name}_content"
            elif with_virtual and (module in _REPORTING_MODULES or module.startswith("fts")):
                yield name


def _definition(kind: str, sql: str) -> str:
    """The same however it was spelled, and in whatever order a table's columns were added."""
    words = _words(sql)
    if kind != "table" or "(" not in words:
        return " ".join(words)
    parts: list[list[str]] = [[]]
    depth = 0
    for word in words:
        depth -= word == ")"
        if (word, depth) in (("(", 0), (",", 1), (")", 0)):
            parts.append([])
        else:
            parts[-1].append(word)
        depth += word == "("
    head, *columns, tail = map(" ".join, parts + [[]] * (len(parts) < 3))
    return f"{head} ({', '.join(sorted(columns))}) {tail}".strip()


def _words(sql: str) -> list[str]:
    """Without comments, and with names unquoted and in lower case."""
    tokens = (each for each in _TOKEN.finditer(sql) if each.lastindex)
    return [each[1] or each[each.lastindex or 0].lower() for each in tokens]
