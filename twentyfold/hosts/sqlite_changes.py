"""How the large tables of a SQLite database differ from the seed's.

The pages say which rows may differ, and SQL then reads those. So a row counts however it came to
change.
"""

import functools
import struct
from typing import Any

from sandbox.guest.excerpt import Change, unmatched
from sandbox.guest.state_report import Row
from twentyfold.hosts.sqlite_copies import Snapshot
from twentyfold.hosts.sqlite_pages import Cell, Pages, with_ancestors
from twentyfold.hosts.sqlite_seed import Seed
from twentyfold.hosts.sqlite_tables import SqliteTables
from twentyfold.tools import quoted

_BATCH = 400


class SqliteSeededRows:
    """The `SeededRows` of an excerpt."""

    def __init__(self, seed: Seed, tables: SqliteTables) -> None:
        self.seed, self.tables, self.sizes = seed, tables, seed.sizes
        self.layout = tables.layout

    def first(self, table: str, count: int) -> list[Row]:
        return self.tables.rows(table, f"LIMIT {count}")

    def find(self, table: str, column: str, values: list[Any], most: int) -> list[Row]:
        forms = list(dict.fromkeys(form for value in values for form in _stored_forms(value)))
        name = f"{quoted(table)}.{quoted(column)}"
        if self.is_indexed(table, column):
            found = (self.tables.rows(table, f"WHERE {name} = ? LIMIT {most}", [v]) for v in forms)
        else:
            batches = (forms[at : at + _BATCH] for at in range(0, len(forms), _BATCH))
            clause = "WHERE {0} IN ({1}) GROUP BY {0}"
            found = (
                self.tables.rows(table, clause.format(name, ", ".join("?" * len(each))), each)
                for each in batches
            )
        return list({repr(row): row for rows in found for row in rows}.values())

    def is_indexed(self, table: str, column: str) -> bool:
        return column in self.tables.storage(table).indexed


def _stored_forms(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return [bytes.fromhex(value["$blob"])] if list(value) == ["$blob"] else []
    if not isinstance(value, str | int | float):
        return []
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    whole = text.isascii() and text.removeprefix("-").isdigit() and len(text) <= 20
    number = [int(text)] if whole and abs(int(text)) < 2**63 else []
    return [*number, text.encode(errors="replace").decode()]


class SeedComparison:
    def __init__(self, seeded: SqliteSeededRows, tables: SqliteTables, snapshot: Snapshot) -> None:
        self._seed, self._snapshot = seeded.seed, snapshot
        self._sides = seeded.tables, tables

    def change(self, table: str) -> Change | None:
        """None if more rows differ than a report may hold."""
        try:
            found = self._by_pages(table)
        except (LookupError, ValueError, RecursionError, struct.error):
            before, after = (side.stream(table) for side in self._sides)
            found = unmatched(before, after, repr)
        return None if found is None or (change := Change.between(*found)).is_too_large else change

    def _by_pages(self, table: str) -> tuple[list[Row], list[Row]] | None:
        """Raises LookupError where pages cannot tell, and the like where they make no sense."""
        old, new = (side.storage(table) for side in self._sides)
        if old.shape != new.shape:
            raise LookupError("the same bytes would be another row")
        if not old.place:
            raise LookupError("its columns hide its rowid")
        if old.shadows and not any(map(self._is_written, old.shadows)):
            return [], []
        holder = table if self._sides[0].roots[table] else f"{table}_content"
        if holder not in (table, *old.shadows):
            raise LookupError("no tree holds its rows")
        if (cells := self._cells(holder)) is None:
            return None
        before, after = (
            side.rows_at(table, [_place(pages, each, len(old.place)) for each in own])
            for side, pages, own in zip(self._sides, self._pages, cells, strict=True)
        )
        return before, after

    @functools.cached_property
    def _written(self) -> tuple[Pages, set[int]]:
        pages, written = self._snapshot.pages()
        seeded = self._seed.pages
        if (pages.size, pages.encoding) != (seeded.size, seeded.encoding):
            raise LookupError("the file was made anew")
        return pages, with_ancestors(written, self._seed.parents)

    @property
    def _pages(self) -> tuple[Pages, Pages]:
        return self._seed.pages, self._written[0]

    def _is_touched(self, page: int) -> bool:
        return page >= len(self._seed.parents) or page in self._written[1]

    def _is_written(self, table: str) -> bool:
        old, new = (side.roots[table] for side in self._sides)
        return old != new or self._is_touched(old)

    def _cells(self, table: str) -> tuple[list[Cell], list[Cell]] | None:
        trees = list(zip(self._pages, (side.roots[table] for side in self._sides), strict=True))
        old, new = (set(pages.untouched(root, self._is_touched)) for pages, root in trees)
        before, after = (pages.cells(root, old & new) for pages, root in trees)
        # VACUUM may number the rows anew, where the number is no column.
        numbered = self._sides[0].storage(table).shows_rowid
        return unmatched(before, after, lambda cell: cell if numbered else cell.record)


def _place(pages: Pages, cell: Cell, key_length: int) -> list[Any]:
    return pages.leading_values(cell.record, key_length) if cell.rowid is None else [cell.rowid]
