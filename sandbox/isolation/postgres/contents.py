"""Fills a PostgreSQL database from a domain's files, and reads it back as a state."""

import json
import re
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

import psycopg
from psycopg import errors, sql

from sandbox.errors import InputError
from sandbox.isolation.postgres.sql_text import SCHEMA, repeatable, statements
from sandbox.suites.yaml_file import At, SourceLines, unknown
from sandbox.textfile import read_text

Row = dict[str, Any]
Session = psycopg.Connection[tuple[Any, ...]]

MAX_VIOLATIONS = 100
# A dump names the roles of the server that it came from, and settings of its version.
_OF_ANOTHER_SERVER = re.compile(
    r"(?is)(GRANT|REVOKE|ALTER\s+DEFAULT\s+PRIVILEGES|COMMENT\s+ON\s+(EXTENSION|SCHEMA))\b"
    r"|SET\s+\w+_timeout\b|ALTER\s.*\sOWNER\s+TO\s+\S+\s*$"
)
_COLUMNS = f"""
SELECT n.nspname, c.relname, c.relkind = 'p', a.attname, format_type(a.atttypid, a.atttypmod),
  array_position(k.conkey, a.attnum), pg_get_expr(d.adbin, d.adrelid),
  CASE WHEN a.attidentity <> '' THEN pg_get_serial_sequence(c.oid::regclass::text, a.attname) END,
  c.oid, (
    SELECT min(f.confrelid) FROM pg_constraint f
    JOIN pg_constraint p ON p.conrelid = f.confrelid AND p.contype = 'p'
    WHERE f.conrelid = c.oid AND f.contype = 'f' AND f.conparentid = 0
      AND p.conkey = ARRAY[f.confkey[array_position(f.conkey, a.attnum)]]
  )
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
LEFT JOIN pg_attrdef d ON d.adrelid = c.oid AND d.adnum = a.attnum
LEFT JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype = 'p'
WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND c.relpersistence <> 't'
  AND n.nspname NOT IN ('pg_catalog', 'information_schema', '{SCHEMA}')
ORDER BY c.oid, a.attnum
"""
# Types whose equal values PostgreSQL may spell differently.
_BY_VALUE = {
    "money": "{}::numeric",
    "interval": "justify_interval({})",
    "time with time zone": "{} AT TIME ZONE 'UTC'",
}


@dataclass(frozen=True)
class Column:
    type: str
    # Its place in the primary key, from 1.
    in_key: int | None
    generated: bool
    sequence: str | None
    references: str | None


@dataclass(frozen=True)
class Table:
    name: sql.Identifier
    partitioned: bool
    columns: dict[str, Column]

    @property
    def key(self) -> list[str]:
        places = {name: each.in_key for name, each in self.columns.items() if each.in_key}
        return sorted(places, key=places.__getitem__)


def cause(error: psycopg.Error) -> str:
    parts = (error.diag.message_primary or str(error), error.diag.message_detail)
    return " ".join("; ".join(filter(None, parts)).split())


def run_script(session: Session, path: Path) -> None:
    for statement in statements(read_text(path)):
        if _OF_ANOTHER_SERVER.match(statement.text):
            continue
        text = repeatable(statement.text)
        try:
            if statement.rows is None:
                session.execute(text.encode())
            else:
                with session.cursor().copy(text.encode()) as copy:
                    copy.write(statement.rows)
        except psycopg.Error as error:
            if session.broken:
                raise
            line = statement.line + text.count("\n", 0, int(error.diag.statement_position or 0))
            raise InputError(f"{path}:{line}: {cause(error)}") from None
    if session.info.transaction_status != psycopg.pq.TransactionStatus.IDLE:
        raise InputError(f"{path}: a transaction is left open; end it with COMMIT")
    # A dump empties the search path.
    session.execute("RESET ALL")


def tables(session: Session) -> dict[str, Table]:
    """By name, which outside the schema `public` is `schema.table`."""
    rows = session.execute(_COLUMNS).fetchall()
    names = {row[8]: row[1] if row[0] == "public" else f"{row[0]}.{row[1]}" for row in rows}
    found: dict[str, Table] = {}
    for schema, table, partitioned, name, kind, in_key, default, identity, oid, parent in rows:
        counter = re.search(r"nextval\('(.*?)'::regclass\)", default or "")
        sequence = identity or (counter and counter[1])
        drawn = bool(re.search(r"uuid\w*\(|random\w*\(", default or ""))
        entry = found.setdefault(names[oid], Table(sql.Identifier(schema, table), partitioned, {}))
        generated = bool(sequence) or drawn
        entry.columns[name] = Column(kind, in_key, generated, sequence, names.get(parent))
    return found


def layout(found: dict[str, Table]) -> dict[str, Any]:
    return {
        name: {
            "columns": list(table.columns),
            "key": table.key,
            "references": {n: c.references for n, c in table.columns.items() if c.references},
            "generated_id": len(table.key) == 1 and table.columns[table.key[0]].generated,
        }
        for name, table in found.items()
    }


def advance_sequences(session: Session, filled: list[Table]) -> None:
    """Rows that were given their ids must not collide with those that the server adds."""
    query = sql.SQL(
        "SELECT setval({0}, max({1})) FROM {2}"
        " HAVING max({1}) > coalesce(pg_sequence_last_value({0}), 0)"
        " AND max({1}) >= (SELECT last_value FROM {3})"
    )
    for table in filled:
        for name, column in table.columns.items():
            if column.sequence and column.type in ("smallint", "integer", "bigint"):
                counter, key = column.sequence, sql.Identifier(name)
                session.execute(query.format(counter, key, table.name, sql.SQL(counter)))


def add_rows(
    session: Session, found: dict[str, Table], rows: dict[str, list[Row]], places: SourceLines
) -> None:
    """Insert a task's extra rows, in any order of tables."""
    for name in rows.keys() - found.keys():
        raise places.error(("rows", name), unknown("table", name, list(found)))
    waiting: dict[At, sql.Composed] = {
        ("rows", name, number): _insertion(found[name], row, ("rows", name, number), places)
        for name, new_rows in rows.items()
        for number, row in enumerate(new_rows)
    }
    at: At = ("rows",)
    try:
        with session.transaction():
            session.execute("SET CONSTRAINTS ALL DEFERRED")
            while before := len(waiting):
                for at in list(waiting):
                    try:
                        with session.transaction():
                            session.execute(waiting[at])
                        del waiting[at]
                    except errors.ForeignKeyViolation as error:
                        orphan = places.error(at, cause(error))
                if len(waiting) == before:
                    raise orphan
            at = ("rows",)
        advance_sequences(session, [found[name] for name in rows])
    except psycopg.Error as error:
        if session.broken:
            raise
        raise places.error(at, cause(error)) from None


def _insertion(table: Table, row: Row, at: At, places: SourceLines) -> sql.Composed:
    for name, value in row.items():
        if name not in table.columns:
            raise places.error((*at, name), unknown("column", name, list(table.columns)))
        kind = table.columns[name].type
        if isinstance(value, bool | float) and kind.startswith(("text", "character")):
            raise places.error((*at, name), f"{name} is {kind}; put the value in quotes")
    if not row:
        return sql.SQL("INSERT INTO {} DEFAULT VALUES").format(table.name)
    names = [sql.Identifier(name) for name in row]
    kinds = [sql.SQL(table.columns[name].type) for name in row]
    shape = (name + sql.SQL(" ") + kind for name, kind in zip(names, kinds, strict=True))
    return sql.SQL(
        "INSERT INTO {} ({}) OVERRIDING SYSTEM VALUE SELECT * FROM jsonb_to_record({}) AS new({})"
    ).format(table.name, sql.SQL(",").join(names), json.dumps(row), sql.SQL(",").join(shape))


def state(session: Session, found: dict[str, Table], max_bytes: int) -> dict[str, list[Row]]:
    result = {}
    for name, table in found.items():
        values = sql.SQL(",").join(
            sql.SQL(_BY_VALUE.get(column.type, "{}") + " AS {}").format(*[sql.Identifier(each)] * 2)
            for each, column in table.columns.items()
        )
        only = sql.SQL("" if table.partitioned else "ONLY ")
        query = sql.SQL("SELECT {} FROM {}{}").format(values, only, table.name)
        if table.key:
            query += sql.SQL(" ORDER BY ") + sql.SQL(",").join(map(sql.Identifier, table.key))
        result[name], size = _rows(session, query.as_string(session), max_bytes)
        max_bytes -= size
    return result


def violations(session: Session, check: str, max_bytes: int) -> list[Row]:
    match list(statements(check)):
        case [only]:
            query = f"SELECT * FROM ({repeatable(only.text)}\n) AS found LIMIT {MAX_VIOLATIONS}"
            return _rows(session, query, max_bytes)[0]
    raise errors.SyntaxError("a check is one SELECT")


def _rows(session: Session, query: str, max_bytes: int) -> tuple[list[Row], int]:
    whole = f"SELECT coalesce(json_agg(t.*)::text, '[]') AS text FROM ({query}) t"
    limited = f"SELECT CASE WHEN octet_length(text) <= {max_bytes} THEN text END FROM ({whole}) t"
    # Binary results need the extended protocol, which takes no second statement.
    [(text,)] = session.execute(limited.encode(), binary=True).fetchall()
    if text is None:
        raise errors.ProgramLimitExceeded("the database is larger than the limit on a state")
    return json.loads(text, parse_float=_number), len(text)


def _number(written: str) -> int | float | str:
    """12.50 is 12.5. A number that a float would blur is kept as text."""
    exact = Decimal(written)
    if exact == exact.to_integral_value() and exact.adjusted() < 100:
        return int(exact)
    if abs(exact) < 10**6 or Decimal(repr(float(exact))) == exact:
        return float(exact)
    return written.rstrip("0") if "e" not in written.lower() and "." in written else written
