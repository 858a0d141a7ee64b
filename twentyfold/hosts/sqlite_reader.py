"""Reports the state of a trial's SQLite database."""

import sqlite3
from datetime import datetime
from typing import Any

from sandbox.guest import excerpt, state_report
from sandbox.guest.excerpt import MAX_CHANGED_ROWS, Change
from sandbox.guest.state_report import MAX_VIOLATIONS, Row
from twentyfold.hosts.mistakes import Mistake
from twentyfold.hosts.sqlite_changes import SeedComparison, SqliteSeededRows
from twentyfold.hosts.sqlite_copies import FileCopy, MemoryCopy, Snapshot, as_seeded
from twentyfold.hosts.sqlite_seed import Seed
from twentyfold.hosts.sqlite_tables import SqliteTables


class SqliteReader:
    def __init__(
        self, seed: Seed, copy: FileCopy | MemoryCopy, now: datetime, checks: list[dict[str, str]]
    ) -> None:
        """Reads the starting state. A mistake in a check shows now, before any agent is paid."""
        self._copy, self._checks = copy, checks
        with copy.snapshot() as snapshot:
            self._first = self._last = tables = SqliteTables(snapshot.connection)
            seeded = as_seeded(seed, now)
            self._seeded = SqliteSeededRows(
                seed, SqliteTables(seeded, tables) if seeded else tables
            )
            comparison = SeedComparison(self._seeded, tables, snapshot)
            # A table that the server rewrote as it started is no longer the seed's.
            self._start: dict[str, list[Row] | Change] = {
                name: (name in seed.sizes and comparison.change(name)) or tables.rows(name)
                for name in tables.graded
            }
            for number, check in enumerate(checks):
                try:
                    # A search of our own is slow, and is read only from the report.
                    tables.selected(check["sql"], 0 if "search" in check else MAX_VIOLATIONS)
                except (sqlite3.Error, sqlite3.Warning) as error:
                    message = f"{error}; a check is one SELECT"
                    raise Mistake(message, ("checks", number, "sql")) from None

    def effects(self, named: list[Any]) -> dict[str, Any]:
        """The answer to `__reserved__geteffects`."""
        try:
            with self._copy.snapshot() as snapshot:
                self._last = tables = SqliteTables(snapshot.connection, self._last)
                end = self._end(snapshot)
                violations = {check["name"]: self._violations(check) for check in self._checks}
        except sqlite3.Error as error:
            if not _is_the_trials_doing(error):
                raise
            return state_report.unreadable({}, str(error))
        report = excerpt.states(self._seeded, self._start, end, named)
        if tables.objects != self._first.objects:
            changes = state_report.schema_changes(self._first.schema, tables.schema)
            report["result_db_state"] |= changes
        return report | {"layout": tables.layout, "violations": violations}

    def _end(self, snapshot: Snapshot) -> excerpt.Tables:
        comparison = SeedComparison(self._seeded, self._last, snapshot)
        return {
            name: comparison.change(name)
            if isinstance(start := self._start.get(name, []), Change)
            else self._last.rows(name, f"LIMIT {len(start) + MAX_CHANGED_ROWS + 1}")
            for name in self._last.graded
        }

    def _violations(self, check: dict[str, str]) -> list[Row]:
        try:
            return self._last.selected(check["sql"], MAX_VIOLATIONS)
        except sqlite3.Error as error:
            if not _is_the_trials_doing(error):
                raise
            return state_report.broken_check(str(error))


def _is_the_trials_doing(error: sqlite3.Error) -> bool:
    """A lock, or a value that a computed column cannot take; but not a failing disk."""
    code = getattr(error, "sqlite_errorcode", 1) & 0xFF
    # SQLITE_ERROR, BUSY, LOCKED, CORRUPT, TOOBIG and NOTADB.
    return code in (1, 5, 6, 11, 18, 26)
