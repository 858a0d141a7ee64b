"""Reports the state of a trial's PostgreSQL database."""

import contextlib
from collections.abc import Iterator
from typing import Any

import psycopg
from psycopg import errors

from sandbox.guest import excerpt, state_report
from sandbox.guest.excerpt import MAX_CHANGED_ROWS, Change
from sandbox.guest.state_report import LOCK_SECONDS, MAX_VIOLATIONS, MIGRATION_LEDGERS
from sandbox.isolation.postgres import contents
from sandbox.isolation.postgres.contents import Row, RowReader, Session, Table, cause, selection
from sandbox.isolation.postgres.large_tables import IN_STORED_ORDER, PostgresSeededRows
from sandbox.isolation.postgres.sql_text import repeatable, statements
from sandbox.suites.yaml_file import SourceLines

# The classes of SQLSTATE for a bad value, a missing object or right, a limit, a lock and a
# function's own error. The trial's calls can cause each of them, unlike an outage.
_TRIALS_DOING = ("21", "22", "42", "54", "55", "P0")
_MAX_VIOLATION_BYTES = 2**22


class PostgresReader:
    def __init__(
        self,
        session: Session,
        seed: PostgresSeededRows | None,
        checks: list[Row],
        places: SourceLines,
        max_bytes: int,
    ) -> None:
        """Reads the starting state. A mistake in a check shows now, before any agent is paid.

        `seed` is None where no table is large.
        """
        self._session, self._seed, self._checks, self._max_bytes = session, seed, checks, max_bytes
        self._start: dict[str, list[Row] | Change] = {}
        with self._snapshot():
            self._schema, self._tables = contents.schema(session), contents.tables(session)
            rows = RowReader(session, max_bytes)
            for name, table in _graded(self._tables):
                change = (
                    seed and name in seed.sizes and seed.change(name, table, rows, self._schema)
                )
                # A table that the server rewrote as it started is no longer the seed's.
                self._start[name] = change or rows.read(selection(table), table)
            for number, check in enumerate(checks):
                try:
                    if "search" not in check:
                        _violations(session, check)
                except psycopg.Error as error:
                    if session.broken:
                        raise
                    raise places.error(("checks", number, "sql"), cause(error)) from None

    def effects(self, named: list[Any]) -> dict[str, Any]:
        """The answer to `__reserved__geteffects`."""
        try:
            with self._snapshot():
                schema = contents.schema(self._session)
                changes = state_report.schema_changes(self._schema, schema)
                tables = contents.tables(self._session) if changes else self._tables
                end = dict(self._end(tables, schema))
                violations = {each["name"]: self._violations(each) for each in self._checks}
        except psycopg.Error as error:
            return state_report.unreadable({}, _trials_doing(error))
        report = excerpt.states(self._seed, self._start, end, named)
        report["result_db_state"] |= changes
        layout = {n: t.layout | {"derived": n in MIGRATION_LEDGERS} for n, t in tables.items()}
        return report | {"layout": layout, "violations": violations}

    def _end(
        self, tables: dict[str, Table], schema: state_report.Schema
    ) -> Iterator[tuple[str, list[Row] | Change | None]]:
        rows = RowReader(self._session, self._max_bytes)
        for name, table in _graded(tables):
            if isinstance(start := self._start.get(name, []), Change):
                assert self._seed
                yield name, self._seed.change(name, table, rows, schema)
            else:
                most = len(start) + MAX_CHANGED_ROWS + 1
                yield name, rows.read(f"{selection(table)} LIMIT {most}", table)

    @contextlib.contextmanager
    def _snapshot(self) -> Iterator[None]:
        with self._session.transaction():
            # A wait for a lock must end before the statement's own limit does.
            self._session.execute(
                "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL jit = off;"
                f"{IN_STORED_ORDER}; SELECT set_config('lock_timeout', least({LOCK_SECONDS * 1000},"
                " nullif(500 * extract(epoch FROM current_setting('statement_timeout')::interval),"
                " 0))::int::text, true)"
            )
            yield

    def _violations(self, check: Row) -> list[Row]:
        try:
            with self._session.transaction():
                return _violations(self._session, check)
        except psycopg.Error as error:
            return state_report.broken_check(_trials_doing(error))


def _trials_doing(error: psycopg.Error) -> str:
    if not (error.sqlstate or "").startswith(_TRIALS_DOING):
        raise error
    return cause(error)


def _graded(tables: dict[str, Table]) -> list[tuple[str, Table]]:
    return [(name, table) for name, table in tables.items() if name not in MIGRATION_LEDGERS]


def _violations(session: Session, check: Row) -> list[Row]:
    """A `search` is our own, with limits of its own."""
    if search := check.get("search", {}):
        limit = f"{search['seconds']}s"
        session.execute("SELECT set_config('statement_timeout', %s, true)", [limit])
    match list(statements(check["sql"])):
        case [only]:
            query = f"SELECT * FROM ({repeatable(only.text)}\n) AS found LIMIT {MAX_VIOLATIONS}"
            return RowReader(session, search.get("bytes", _MAX_VIOLATION_BYTES)).read(query)
    raise errors.SyntaxError("a check is one SELECT")
