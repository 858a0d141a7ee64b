"""How any database's values, schema and keys are spelled in the report of its state.

It also runs in a team's own interpreter, so it keeps to the standard library of Python 3.10.
"""

import json
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

Row = dict[str, Any]
# By kind and name, such as `index by_day`: the table that it belongs to, and its definition.
Schema = dict[str, tuple[str, str]]

# A state has a table of this name once its schema differs from the start's.
SCHEMA_CHANGES = "(schema)"
# Of the tables that a set-up lists as `watched`, SQLite notes each deleted row's id in this one.
DELETED = "(deleted)"
# Where migration tools note which migrations have run. These are no part of a state.
MIGRATION_LEDGERS = (
    *("alembic_version", "django_migrations", "knex_migrations", "knex_migrations_lock"),
    *("_prisma_migrations", "SequelizeMeta", "schema_migrations", "ar_internal_metadata"),
    *("flyway_schema_history", "goose_db_version", "pgmigrations", "__drizzle_migrations"),
)
MAX_VIOLATIONS = 100
# How long a reader waits for a lock that the server still holds after its last answer.
LOCK_SECONDS = 3
_MAX_DEPTH = 60


def tagged(kind: str, value: Any) -> Row:
    """For a value that JSON cannot hold, or could not tell from another."""
    return {f"${kind}": value}


def json_value(text: str) -> Any:
    """What a JSON column holds. A tool may also put a bare string there."""
    try:
        value = parse_exactly(text)
    except (ValueError, RecursionError):
        return text
    if text.count("[") + text.count("{") > _MAX_DEPTH and _too_deep(value):
        return tagged("json_text", text)
    like_a_tag = isinstance(value, dict) and len(value) == 1 and min(value).startswith("$")
    return tagged("json", value) if value is None or like_a_tag else value


def parse_exactly(text: str) -> Any:
    return _DECODER.decode(text)


def _whole(written: str) -> Any:
    return int(written) if len(written) <= 100 else _number(written)


def _number(written: str) -> Any:
    """12.50 is 12.5. A number that a float would blur is kept as text."""
    try:
        exact = Decimal(written)
    except ArithmeticError:
        return tagged("number", written)
    if not exact.is_finite() or exact.adjusted() >= 100:
        return tagged("number", written)
    if exact == exact.to_integral_value():
        return int(exact)
    if abs(exact) < 10**6 or Decimal(repr(float(exact))) == exact:
        return float(exact)
    return written.rstrip("0") if "e" not in written.lower() else written


_DECODER = json.JSONDecoder(parse_float=_number, parse_int=_whole, parse_constant=_number)


def _too_deep(value: Any) -> bool:
    level: list[Any] = [[value]]
    for _ in range(_MAX_DEPTH):
        parts = (each.values() if isinstance(each, dict) else each for each in level)
        level = [each for part in parts for each in part if isinstance(each, dict | list)]
        if not level:
            return False
    return True


def schema_change(name: str, verb: str, table: str, definition: str | None = None) -> Row:
    return {"change": f"{name} was {verb}", "table": table, "definition": definition}


def schema_changes(before: Schema, after: Schema) -> dict[str, list[Row]]:
    """To be added to a state. What came or went with its table is listed after the tables."""
    rows = [
        schema_change(name, "altered" if name in before else "created", *now)
        if (now := after.get(name))
        else schema_change(name, "dropped", before[name][0])
        for name in sorted(before | after, key=lambda name: (not name.startswith("table "), name))
        if before.get(name) != after.get(name)
    ]
    return {SCHEMA_CHANGES: rows} if rows else {}


def table_layout(
    columns: list[str],
    key: list[str],
    foreign_keys: Iterable[tuple[str, str, str]],
    generated: list[str],
    computed: list[str],
    required: dict[str, str] | None = None,
) -> Row:
    """A foreign key is a column, with the table and the column that it points to.

    `generated` are the columns in which the database draws an id. It works out the `computed` ones
    from the rest of the row. A new row must give the `required` ones, which are with their types.
    """
    links = list(foreign_keys)
    return {
        "columns": columns,
        "key": key,
        "references": {column: table for column, table, _ in links},
        "foreign_keys": links,
        "generated": generated,
        "generated_id": any(column in generated for column in key),
        "computed": computed,
        "required": required or {},
    }


def unreadable(start: dict[str, list[Row]], cause: str) -> Row:
    """The report when a trial's own calls have left the database so that it cannot be read."""
    return {"initial_db_state": start, "result_db_state": start, "unreadable": cause}


def broken_check(cause: str) -> list[Row]:
    """The violation of a check that ran at the start, and cannot on the trial's records."""
    return [{"error": cause}]
