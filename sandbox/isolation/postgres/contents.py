"""Adds a task's rows to a PostgreSQL database, and reads its tables and rows."""

import json
import re
from dataclasses import dataclass
from typing import Any

import psycopg
from psycopg import errors, sql

from sandbox.guest import state_report
from sandbox.guest.state_report import json_value, parse_exactly
from sandbox.isolation.postgres.sql_text import SCHEMA
from sandbox.suites.yaml_file import At, SourceLines, unknown

Row = dict[str, Any]
Session = psycopg.Connection[tuple[Any, ...]]

_OWN_SCHEMAS = f"n.nspname !~ '^pg_' AND n.nspname NOT IN ('information_schema', '{SCHEMA}')"
_TABLE_NAME = "CASE n.nspname WHEN 'public' THEN '' ELSE n.nspname || '.' END || c.relname"
_COLUMNS = f"""
SELECT c.oid, {_TABLE_NAME}, n.nspname, c.relname, c.relkind = 'p', a.attnum, a.attname,
  format_type(a.atttypid, a.atttypmod), (
    WITH RECURSIVE up(id) AS (
      SELECT a.atttypid UNION ALL
      SELECT typbasetype FROM pg_type JOIN up ON oid = up.id WHERE typtype = 'd'
    ) SELECT format_type(id, NULL) FROM up JOIN pg_type ON oid = id WHERE typtype <> 'd'
  ),
  array_position(k.conkey, a.attnum),
  EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisunique AND a.attnum = ANY (indkey)),
  a.attnotnull, a.attgenerated <> '', coalesce(pg_get_expr(d.adbin, d.adrelid), t.typdefault, ''),
  CASE WHEN a.attidentity <> '' THEN pg_get_serial_sequence(c.oid::regclass::text, a.attname) END,
  ARRAY(
    SELECT ARRAY[confrelid::bigint, confkey[array_position(conkey, a.attnum)]] FROM pg_constraint
    WHERE conrelid = c.oid AND contype = 'f' AND conparentid = 0 AND a.attnum = ANY (conkey)
    ORDER BY oid
  )
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
JOIN pg_type t ON t.oid = a.atttypid
LEFT JOIN pg_attrdef d ON d.adrelid = c.oid AND d.adnum = a.attnum
LEFT JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype = 'p'
WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND {_OWN_SCHEMAS}
ORDER BY c.oid, a.attnum
"""
# Each object's kind and name, the table that it belongs to, and its definition.
_OBJECTS = f"""
WITH own AS (SELECT oid, nspname FROM pg_namespace n WHERE {_OWN_SCHEMAS}),
r AS (
  SELECT c.*, {_TABLE_NAME} AS name FROM pg_class c JOIN own n ON n.oid = c.relnamespace
  WHERE relkind IN ('r', 'p', 'f', 'v', 'm', 'c')
)
SELECT CASE WHEN relkind IN ('v', 'm') THEN 'view ' WHEN relkind = 'c' THEN 'type '
  ELSE 'table ' END || name, name, concat_ws(' ', (
    SELECT string_agg(concat_ws(' ', attname, format_type(atttypid, atttypmod),
      CASE WHEN attnotnull THEN 'NOT NULL' END, 'IDENTITY ' || nullif(attidentity::text, ''),
      'DEFAULT ' || pg_get_expr(adbin, adrelid)), ', ' ORDER BY attname)
    FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
    WHERE attrelid = r.oid AND attnum > 0 AND NOT attisdropped
  ), CASE WHEN relrowsecurity THEN 'ROW SECURITY' END,
  CASE relpersistence WHEN 'u' THEN 'UNLOGGED' END, pg_get_expr(relpartbound, oid)) FROM r
UNION ALL SELECT concat('rule ', rulename, ' on ', name), name, pg_get_ruledef(x.oid)
  FROM pg_rewrite x JOIN r ON r.oid = ev_class
UNION ALL SELECT 'index ' || indexrelid::regclass, name, pg_get_indexdef(indexrelid)
  FROM pg_index JOIN r ON r.oid = indrelid
UNION ALL SELECT concat('constraint ', conname, ' on ', name), name, pg_get_constraintdef(x.oid)
  FROM pg_constraint x JOIN r ON r.oid = conrelid
UNION ALL SELECT concat('trigger ', tgname, ' on ', name), name,
  concat(pg_get_triggerdef(x.oid), CASE WHEN tgenabled <> 'O' THEN ' ' || tgenabled::text END)
  FROM pg_trigger x JOIN r ON r.oid = tgrelid WHERE NOT tgisinternal
UNION ALL SELECT concat('policy ', polname, ' on ', name), name,
  concat_ws(' ', polcmd, pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck, polrelid))
  FROM pg_policy JOIN r ON r.oid = polrelid
UNION ALL SELECT 'function ' || x.oid::regprocedure, '', pg_get_functiondef(x.oid)
  FROM pg_proc x JOIN own ON own.oid = pronamespace WHERE x.oid > 16383 AND prokind <> 'a'
UNION ALL SELECT 'type ' || x.oid::regtype, '', concat_ws(' ',
    format_type(nullif(typbasetype, 0), typtypmod), typdefault,
    (SELECT string_agg(enumlabel, ', ' ORDER BY enumsortorder)
      FROM pg_enum WHERE enumtypid = x.oid),
    (SELECT string_agg(pg_get_constraintdef(oid), ' ' ORDER BY conname)
      FROM pg_constraint WHERE contypid = x.oid))
  FROM pg_type x JOIN own ON own.oid = typnamespace WHERE typtype IN ('d', 'e', 'r')
UNION ALL SELECT 'sequence ' || seqrelid::regclass, '', concat('BY ', seqincrement)
  FROM pg_sequence JOIN pg_class c ON c.oid = seqrelid JOIN own ON own.oid = relnamespace
UNION ALL SELECT 'schema ' || nspname, '', '' FROM own
"""
# Types whose equal values PostgreSQL may spell differently.
_BY_VALUE = {
    "money": "{0}::numeric",
    "interval": "justify_interval({0})",
    "time with time zone": "{0} AT TIME ZONE 'UTC'",
    # It has seven digits, so sums of cents end in a last digit that depends on their order.
    "real": "CASE WHEN abs({0}::float8 - round({0}::float8 * 100) / 100) <= abs({0}::float8) * 3e-7"
    " AND abs({0}) < 1e7 THEN (round({0}::float8 * 100) / 100)::real ELSE {0} END",
}
# Read as text, since within a row's JSON their `null` would be SQL's.
_JSON = dict.fromkeys(("json", "jsonb"), "{0}::text") | dict.fromkeys(
    ("json[]", "jsonb[]"), "{0}::text[]"
)


@dataclass(frozen=True)
class Column:
    type: str
    # Beneath any domains.
    base_type: str
    # Its place in the primary key, from 1.
    in_key: int | None
    unique: bool
    # A new row must give it.
    required: bool
    computed: bool
    random: bool
    sequence: str | None
    # Each a table and its column.
    references: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Table:
    name: sql.Identifier
    partitioned: bool
    columns: dict[str, Column]

    @property
    def key(self) -> list[str]:
        places = {name: each.in_key for name, each in self.columns.items() if each.in_key}
        return sorted(places, key=places.__getitem__)

    @property
    def layout(self) -> Row:
        columns, key = self.columns.items(), self.key
        return state_report.table_layout(
            list(self.columns),
            key,
            ((name, *to) for name, each in columns for to in each.references),
            [n for n, c in columns if (c.sequence or c.random) and (c.unique or not key)],
            [name for name, each in columns if each.computed],
            {name: each.base_type for name, each in columns if each.required},
        )


def cause(error: psycopg.Error) -> str:
    parts = (error.diag.message_primary or str(error), error.diag.message_detail)
    return " ".join("; ".join(filter(None, parts)).split())


def tables(session: Session) -> dict[str, Table]:
    """By name, which outside the schema `public` is `schema.table`."""
    rows = session.execute(_COLUMNS).fetchall()
    places = {(row[0], row[5]): (row[1], row[6]) for row in rows}
    found: dict[str, Table] = {}
    for _, label, schema, table, partitioned, _, name, *facts, default, identity, parents in rows:
        counter = re.search(r"nextval\('(.*?)'::regclass\)", default)
        entry = found.setdefault(label, Table(sql.Identifier(schema, table), partitioned, {}))
        kind, base, in_key, unique, not_null, computed = facts
        random = bool(re.search(r"uuid\w*\(|random\w*\(", default)) and not computed
        references = tuple(filter(None, (places.get(tuple(each)) for each in parents)))
        sequence = identity or (counter and counter[1])
        required = not_null and not (default or identity)
        entry.columns[name] = Column(
            kind, base, in_key, unique, required, computed, random, sequence, references
        )
    return found


def schema(session: Session) -> state_report.Schema:
    return {name: (table, text) for name, table, text in session.execute(_OBJECTS)}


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


def selection(table: Table, condition: str = "true", ordered: bool = True) -> str:
    """The query for a table's rows, ordered by its key. `condition` calls the table `own`."""
    values = sql.SQL(",").join(
        sql.SQL((_BY_VALUE | _JSON).get(column.base_type, "{0}") + " AS {0}").format(
            sql.Identifier(each)
        )
        for each, column in table.columns.items()
    )
    only = sql.SQL("" if table.partitioned else "ONLY ")
    query = sql.SQL("SELECT {} FROM {}{} own WHERE {}").format(
        values, only, table.name, sql.SQL(condition)
    )
    if table.key and ordered:
        query += sql.SQL(" ORDER BY ") + sql.SQL(",").join(map(sql.Identifier, table.key))
    return query.as_string()


class RowReader:
    """Runs queries, until their rows come to `max_bytes` in all."""

    def __init__(self, session: Session, max_bytes: int) -> None:
        self.session, self._left = session, max_bytes

    def read(self, query: str, table: Table | None = None) -> list[Row]:
        """`table` is given with a query that `selection` made of it."""
        whole = f"SELECT coalesce(json_agg(t.*)::text, '[]') AS text FROM ({query}) t"
        fits = f"SELECT CASE WHEN octet_length(text) <= {self._left} THEN text END FROM ({whole}) t"
        # Binary results need the extended protocol, which takes no second statement.
        [(text,)] = self.session.execute(fits.encode(), binary=True).fetchall()
        if text is None:
            raise errors.ProgramLimitExceeded("the database is larger than the limit on a state")
        self._left -= len(text)
        return parsed_rows(text, table)


def parsed_rows(text: str, table: Table | None) -> list[Row]:
    rows: list[Row] = parse_exactly(text)
    for name, column in table.columns.items() if table else ():
        for row in rows if column.base_type in _JSON else ():
            row[name] = _json(row[name])
    return rows


def _json(text: Any) -> Any:
    if isinstance(text, list):
        return [_json(each) for each in text]
    return text if text is None else json_value(text)
