"""A seed's large tables, and how those of a trial differ from them.

PostgreSQL never changes a row in place: it writes a new version, marked with its transaction. So in
a copy of the template, a version older than the template is the seed's row at the same position.
Nothing is added to the trial's database, and a row counts however it came to change.
"""

import bisect
import contextlib
import itertools
import re
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import psycopg
from psycopg import sql

from sandbox.errors import SandboxError
from sandbox.guest import excerpt
from sandbox.guest.excerpt import MAX_CHANGED_ROWS, Change, unmatched
from sandbox.guest.state_report import MIGRATION_LEDGERS, Schema
from sandbox.isolation.postgres import contents
from sandbox.isolation.postgres.contents import Row, RowReader, Session, Table, cause, selection

IN_STORED_ORDER = (
    "SET LOCAL synchronize_seqscans = off; SET LOCAL max_parallel_workers_per_gather = 0"
)
# The files that hold a table, each with what gives its bytes their meaning.
_HEAPS = """
SELECT nspname, relname, pg_relation_filenode(c.oid), ARRAY(
  SELECT concat_ws(' ', attnum, attname, atttypid, atttypmod,
    CASE attgenerated WHEN 'v' THEN pg_get_expr(adbin, adrelid) END)
  FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
  WHERE attrelid = c.oid AND attnum > 0 ORDER BY attnum
) FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind = 'r' AND c.oid IN (
  SELECT %(table)s::regclass UNION SELECT relid FROM pg_partition_tree(%(table)s::regclass)
) ORDER BY c.oid
"""
_INDEXED = """
SELECT attname FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am m ON m.oid = relam
JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
WHERE indrelid = %s::regclass AND indpred IS NULL AND amname = 'btree'
"""
# By a column's type: the type in which its index can be asked, and the texts that it can hold.
_SEARCHABLE = {
    **dict.fromkeys(("smallint", "integer", "bigint"), ("bigint", r"0|-?[1-9]\d{0,18}")),
    **dict.fromkeys(("numeric", "real", "double precision"), ("numeric", r"0|-?[1-9]\d{0,99}")),
    **dict.fromkeys(("text", "character varying"), ("text", r"(?s).*")),
    "character": ("bpchar", r"(?s).*"),
    "uuid": ("uuid", r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
}
# The bytes of a row's position: four of its block, and two of its line.
_POSITION = 6


@dataclass(frozen=True)
class _Heap:
    """A table, or one of its partitions. In equal heaps, an old version is the seed's."""

    name: sql.Identifier
    file: int
    columns: list[str]
    # Of the seed's rows, in order.
    positions: bytes = field(default=b"", compare=False)


def settle(session: Session, tables: dict[str, Table]) -> dict[str, int]:
    """Readies a template's large tables, and gives their numbers of rows."""
    counts = {
        name: session.execute(f"SELECT count(*) FROM ({_unordered(t)}) t").fetchall()[0][0]
        for name, t in tables.items()
        if name not in MIGRATION_LEDGERS
    }
    for name in (sizes := excerpt.large_tables(counts)):
        # Otherwise each copy would write every page again, to mark its rows as committed.
        session.execute(sql.SQL("VACUUM (FREEZE) {}").format(tables[name].name))
    return sizes


class PostgresSeededRows:
    """The `SeededRows` of an excerpt. Threads may share it."""

    def __init__(
        self, connect: Callable[[], Session], sizes: dict[str, int], max_bytes: int
    ) -> None:
        """`connect` opens a copy of the template that nobody changes. No trial has begun yet."""
        self._connect, self.sizes, self._max_bytes = connect, sizes, max_bytes
        self._session = session = connect()
        self.close = session.close
        self._tables, self._types = contents.tables(session), _types(contents.schema(session))
        self.layout = {name: table.layout for name, table in self._tables.items()}
        [(horizon,)] = session.execute("SELECT pg_current_xact_id()::xid")
        self._is_old = f"age(xmin) > (SELECT age('{horizon}'::xid))"
        self._heaps: dict[str, list[_Heap]] = {}
        self._indexed: dict[str, set[str]] = {}
        with session.transaction():
            session.execute(IN_STORED_ORDER)
            for name in sizes:
                table = self._tables[name]
                self._heaps[name] = [
                    replace(each, positions=self._old_positions(session, each))
                    for each in _heaps(session, table)
                ]
                found = session.execute(_INDEXED, [table.name.as_string()])
                self._indexed[name] = {column for (column,) in found}
        # With no statistics, the planner may expect a scan to reach its LIMIT at once.
        session.execute("SET enable_seqscan = off; SET jit = off")

    def first(self, table: str, count: int) -> list[Row]:
        return self._read(table, f"{selection(self._tables[table])} LIMIT {count}")

    def is_indexed(self, table: str, column: str) -> bool:
        kind = self._tables[table].columns[column].base_type
        return kind in _SEARCHABLE and column in self._indexed[table]

    def find(self, table: str, column: str, values: list[Any], most: int) -> list[Row]:
        described, name = self._tables[table], sql.Identifier(column).as_string()
        own = f"own.{name}"
        if searchable := _SEARCHABLE.get(described.columns[column].base_type):
            kind, form = searchable
        else:
            kind, form, own = "text", r"(?s).*", f"(to_json({own}) #>> '{{}}')"
        texts = [each for each in dict.fromkeys(map(_text, values)) if each is not None]
        texts = [each for each in texts if re.fullmatch(form, each, re.ASCII)]
        if not (texts := [each for each in texts if kind != "bigint" or abs(int(each)) < 2**63]):
            return []
        wanted = f"{sql.Literal(texts).as_string()}::{kind}[]"
        if self.is_indexed(table, column):
            some = f"{_unordered(described, f'{own} = wanted.value')} LIMIT {most}"
            query = f"SELECT r.* FROM unnest({wanted}) wanted(value), LATERAL ({some}) r"
        else:
            found = _unordered(described, f"{own} = ANY ({wanted})")
            query = f"SELECT DISTINCT ON (r.{name}) r.* FROM ({found}) r"
        return self._read(table, query)

    def change(self, name: str, table: Table, trial: RowReader, schema: Schema) -> Change | None:
        """How a trial's table differs. None if more rows do than a report may hold."""
        # Held to the end of the trial's snapshot, so that nothing moves the rows meanwhile.
        trial.session.execute(sql.SQL("SELECT FROM {} LIMIT 0").format(table.name))
        same = _types(schema) == self._types and _heaps(trial.session, table) == self._heaps[name]
        change = self._by_versions(name, table, trial) if same else None
        change = change or self._by_content(name, table, trial.session)
        return None if change is None or change.is_too_large else change

    def _by_versions(self, name: str, table: Table, trial: RowReader) -> Change | None:
        """None where too many rows were written, though they may have the values that they had."""
        session, removed, added = trial.session, list[Row](), list[Row]()
        for heap in self._heaps[name]:
            counts = f"SELECT count(*), count(*) FILTER (WHERE {self._is_old}) FROM ONLY "
            [(total, old)] = session.execute(counts + heap.name.as_string())
            lost = len(heap.positions) // _POSITION - old
            if max(len(added) + total - old, len(removed) + lost) > MAX_CHANGED_ROWS:
                return None
            if total > old:
                # Unordered, since the planner would walk the key's whole index to order them.
                query = _unordered(_in(heap, table), f"NOT {self._is_old}")
                added += trial.read(query, table)
            if lost:
                if (gone := _missing(heap.positions, self._old_positions(session, heap))) is None:
                    return None
                places = f"ctid = ANY ({sql.Literal(gone).as_string()}::tid[])"
                query = _unordered(_in(heap, self._tables[name]), places)
                removed += self._read(name, query)
        return Change.between(removed, added)

    def _by_content(self, name: str, table: Table, session: Session) -> Change | None:
        """Reads every row of both, though it keeps only those that differ."""

        def seeded() -> Generator[str, None, None]:
            with _as_our_fault(), self._connect() as own, own.transaction():
                yield from _sorted_texts(own, self._tables[name])

        with (
            contextlib.closing(seeded()) as before,
            contextlib.closing(_sorted_texts(session, table)) as after,
        ):
            if (found := unmatched(before, after, str)) is None:
                return None
        removed, added = (f"[{','.join(texts)}]" for texts in found)
        return Change.between(
            contents.parsed_rows(removed, self._tables[name]), contents.parsed_rows(added, table)
        )

    def _old_positions(self, session: Session, heap: _Heap) -> bytes:
        source = f"ONLY {heap.name.as_string()} WHERE {self._is_old}"
        query = f"SELECT coalesce(string_agg(tidsend(ctid), ''), '') FROM {source}"
        return bytes(session.execute(query, binary=True).fetchall()[0][0])

    def _read(self, table: str, query: str) -> list[Row]:
        with _as_our_fault():
            return RowReader(self._session, self._max_bytes).read(query, self._tables[table])


@contextlib.contextmanager
def _as_our_fault() -> Iterator[None]:
    """No trial can reach the seed, so none is to blame."""
    try:
        yield
    except psycopg.Error as error:
        raise SandboxError(f"the seeded database could not be read: {cause(error)}") from None


def _heaps(session: Session, table: Table) -> list[_Heap]:
    found = session.execute(_HEAPS, {"table": table.name.as_string()})
    return [_Heap(sql.Identifier(schema, name), *rest) for schema, name, *rest in found]


def _in(heap: _Heap, table: Table) -> Table:
    return replace(table, name=heap.name, partitioned=False)


def _types(schema: Schema) -> Schema:
    """Renaming an enum's value changes rows without writing to them."""
    return {name: each for name, each in schema.items() if name.startswith("type ")}


def _unordered(table: Table, condition: str = "true") -> str:
    return selection(table, condition, ordered=False)


def _sorted_texts(session: Session, table: Table) -> Generator[str, None, None]:
    """Sorted, since CLUSTER may have put the rows in any order."""
    with session.cursor("rows") as cursor:
        cursor.itersize = 2000
        rows = _unordered(table)
        cursor.execute(f'SELECT to_json(t.*)::text COLLATE "C" FROM ({rows}) t ORDER BY 1')
        yield from (text for (text,) in cursor)


def _missing(seeded: bytes, kept: bytes) -> list[str] | None:
    """The positions that `kept` lacks. None if the rest did not come in the same order."""

    def at(data: bytes, number: int, count: int = 1) -> bytes:
        return data[number * _POSITION : (number + count) * _POSITION]

    def has_slipped(number: int) -> bool:
        return at(seeded, number + len(gone)) != at(kept, number)

    gone: list[int] = []
    total, left, matched = len(seeded) // _POSITION, len(kept) // _POSITION, 0
    while len(gone) < total - left:
        matched = bisect.bisect_left(range(left), True, matched, key=has_slipped)
        gone.append(matched + len(gone))
    runs = itertools.pairwise([-1, *gone, total])
    if b"".join(at(seeded, last + 1, next - last - 1) for last, next in runs) != kept:
        return None
    positions = (at(seeded, number) for number in gone)
    return [f"({int.from_bytes(each[:4])},{int.from_bytes(each[4:])})" for each in positions]


def _text(value: Any) -> str | None:
    """None for what no column can hold as an id."""
    value = int(value) if isinstance(value, float) and value.is_integer() else value
    if type(value) not in (str, int) or "\0" in (text := str(value)):
        return None
    return text.encode(errors="replace").decode()
