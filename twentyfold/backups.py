"""A whole database as gzipped JSON Lines, which either kind of database reads.

The first line names the migrations that the rows fit. A later release restores under those and
then migrates, so a backup stays readable. The last line counts the rows, so a torn file is noticed.
"""

import base64
import contextlib
import gzip
import itertools
import json
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from sandbox.errors import InputError
from twentyfold import schema

FORMAT = 1
_BATCH = 500


def _models(executor: MigrationExecutor, migrations: list[tuple[str, str]]) -> dict[str, Any]:
    apps = executor.loader.project_state(migrations).apps
    found = apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in found if not model._meta.proxy}


@contextlib.contextmanager
def _snapshot() -> Iterator[None]:
    """One consistent view that holds up no writer."""
    with connection.cursor() as cursor:
        postgres = connection.vendor == "postgresql"
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ" if postgres else "BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _rows(model: Any, columns: list[str]) -> Iterator[Any]:
    ordered = model._base_manager.order_by("pk").values_list("pk", *columns)
    batch = list(ordered[:_BATCH])
    while batch:
        yield from (row[1:] for row in batch)
        batch = list(ordered.filter(pk__gt=batch[-1][0])[:_BATCH])


def _plain(value: Any) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def back_up(path: Path) -> int:
    """Returns the number of rows. The file appears only once it is whole."""
    executor, count = MigrationExecutor(connection), 0
    migrations, draft = executor.loader.graph.leaf_nodes(), path.with_name(f"{path.name}.partial")
    try:
        private = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        with open(private, "wb") as raw, gzip.open(raw, "wt", compresslevel=3) as file, _snapshot():
            print(json.dumps({"twentyfold_backup": FORMAT, "migrations": migrations}), file=file)
            for table, model in _models(executor, migrations).items():
                columns = [field.attname for field in model._meta.concrete_fields]
                print(json.dumps({"table": table, "columns": columns}), file=file)
                for row in _rows(model, columns):
                    print(json.dumps(row, default=_plain), file=file)
                    count += 1
            print(json.dumps({"rows": count}), file=file)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
    return count


def restore(path: Path) -> int:
    """Into a database that has no tables yet, or nothing of its users' in them."""
    try:
        with gzip.open(path, "rt") as file:
            return _restore(map(json.loads, file))
    except (
        OSError,
        EOFError,
        ValueError,
        LookupError,
        TypeError,
        StopIteration,
        zlib.error,
    ) as error:
        cause = getattr(error, "strerror", None) or "it is torn, or is not a backup of Twentyfold"
        raise InputError(f"{path}: {cause}. Nothing was restored") from None


def _restore(lines: Iterator[Any]) -> int:
    header, executor = next(lines), MigrationExecutor(connection)
    migrations = [(app, name) for app, name in header["migrations"]]
    if header["twentyfold_backup"] > FORMAT or not set(migrations) <= set(
        executor.loader.graph.nodes
    ):
        raise InputError("this backup is from a newer Twentyfold; upgrade first")
    _require_empty()
    if set(executor.loader.applied_migrations) - _ancestors(executor, migrations):
        raise InputError("this database is newer than the backup; restore into one with no tables")
    outdated = set(migrations) != set(executor.loader.graph.leaf_nodes())
    if outdated:
        executor.migrate(migrations)
    else:
        schema.migrate()
    by_table, count = _models(executor, migrations), 0
    with transaction.atomic(), connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), list(by_table), allow_cascade=True):
            cursor.execute(statement)
        heading: Any = {}
        for are_headings, group in itertools.groupby(lines, lambda line: isinstance(line, dict)):
            if are_headings:
                *_, heading = group
                continue
            while batch := list(itertools.islice(group, _BATCH)):
                count += _insert(by_table[heading["table"]], heading["columns"], batch)
        if heading["rows"] != count:
            raise ValueError
        for statement in connection.ops.sequence_reset_sql(no_style(), list(by_table.values())):
            cursor.execute(statement)
    if outdated:
        schema.migrate()
    return count


def _ancestors(executor: MigrationExecutor, migrations: list[tuple[str, str]]) -> set[Any]:
    return {each for last in migrations for each in executor.loader.graph.forwards_plan(last)}


def _require_empty() -> None:
    # A site that has merely started holds the published totals, which the backup brings again.
    tables = set(connection.introspection.table_names()) & {"auth_user", "benchmark_task"}
    with connection.cursor() as cursor:
        for table in tables:
            cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
            if cursor.fetchone():
                raise InputError("this database is in use; restore into a new home or database")


def _insert(model: Any, columns: list[str], rows: list[Any]) -> int:
    fields = {field.attname: field for field in model._meta.concrete_fields}

    def value(column: str, stored: Any) -> Any:
        field = fields[column]
        return (
            stored
            if stored is None or isinstance(field, models.JSONField)
            else field.to_python(stored)
        )

    made = (model(**{c: value(c, v) for c, v in zip(columns, row, strict=True)}) for row in rows)
    return len(model._base_manager.bulk_create(made))
