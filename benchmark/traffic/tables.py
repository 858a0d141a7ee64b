"""A domain's tables, and which of their rows a piece of JSON means."""

import functools
import re
from collections.abc import Iterator
from typing import Any

from benchmark.traffic.spelling import snake_case
from sandbox.grading.rules import OUTSIDE, Row, State
from sandbox.suites.task import TableDeclaration
from sandbox.text import canonical

# A table, and the text of one row's key.
Key = tuple[str, str]
Rows = dict[Key, Row]


@functools.lru_cache(maxsize=4096)
def singular(table: str) -> str:
    name = snake_case(table.rpartition(".")[2])
    return re.sub(r"(?<=ss)es$|(?<=[^s])s$", "", re.sub("ies$", "y", name))


class Tables:
    def __init__(self, layout: dict[str, Any], declared: dict[str, TableDeclaration]) -> None:
        self.layout = {
            name: each
            for name, each in layout.items()
            if not (each.get("derived") or name.startswith(OUTSIDE))
        }
        self.declared = {name: declared.get(name, TableDeclaration()) for name in self.layout}
        self._columns = {
            name: {snake_case(c): c for c in each["columns"] if c not in each["computed"]}
            for name, each in self.layout.items()
        }
        # By table: each parent, and by column of that, the column that points to it.
        self.links = {name: list(self._links(name)) for name in self.layout}

    def _links(self, table: str) -> Iterator[tuple[str, dict[str, str]]]:
        keys = [each for each in self.layout[table]["foreign_keys"] if each[1] in self.layout]
        for parent in dict.fromkeys(parent for _, parent, _ in keys):
            pairs = [(to, column) for column, each, to in keys if each == parent]
            together = len(dict(pairs)) == len(pairs)
            yield from [(parent, dict(pairs))] if together else ((parent, dict([p])) for p in pairs)
        for column in self.layout[table]["columns"]:
            named = self.declared[table].references.get(column)
            if not named and snake_case(column).endswith("_id"):
                named = self.named(column)
            if named not in (None, table) and column not in self.layout[table]["references"]:
                yield from ((str(named), {key: column}) for key in self.single_key(str(named)))

    def single_key(self, table: str) -> list[str]:
        key: list[str] = self.layout.get(table, {}).get("key", [])
        return key if len(key) == 1 else []

    def named(self, name: str) -> str | None:
        """The table that `order_id`, `orders` or `get_order` speaks of. Django's have a prefix."""
        words = singular(re.sub(r"_(ids?|number|no|code|ref)$", "", snake_case(name)))
        found = [t for t in self.layout if f"_{singular(t)}_" in f"_{words}_"]
        found = found or [t for t in self.layout if singular(t).endswith(f"_{words}")]
        return max(
            found, key=lambda table: (words.endswith(singular(table)), len(table)), default=None
        )

    def key(self, table: str, row: Row) -> Key:
        columns = self.layout[table]["key"] or sorted(row)
        return table, canonical([str(row.get(column)) for column in columns])

    def keyed(self, state: State) -> Rows:
        known = (table for table in state if table in self.layout)
        return {self.key(table, row): row for table in known for row in state[table]}

    def own_part(self, table: str, found: Row) -> Row:
        """The fields that are columns of the table, under the columns' names."""
        fields = {snake_case(name): value for name, value in found.items()}
        if "id" not in fields and (alias := f"{singular(table)}_id") in fields:
            fields["id"] = fields[alias]
        return {
            column: fields[name] for name, column in self._columns[table].items() if name in fields
        }

    def rows_in(
        self, value: Any, name: str, around: Rows | None = None
    ) -> Iterator[tuple[Key, Row]]:
        """`name` is that of the value's field, or of the tool that gave it."""
        around = around or {}
        if isinstance(value, list):
            yield from (row for each in value for row in self.rows_in(each, name, around))
        elif isinstance(value, dict):
            if table := self._table_of(value, name, around):
                row = self._linked(table, self.own_part(table, value), around)
                yield (key := self.key(table, row)), row
                around = around | {key: row}
                value = {field: each for field, each in value.items() if field not in row}
            for field, each in value.items():
                yield from self.rows_in(each, field if self.named(field) else name, around)

    def _linked(self, table: str, row: Row, around: Rows) -> Row:
        """A row that is shown within its parent seldom repeats the parent's id."""
        for parent, columns in self.links[table]:
            for (kind, _), outer in around.items():
                if kind == parent:
                    row = row | {c: outer[to] for to, c in columns.items() if to in outer} | row
        return row

    def _table_of(self, found: Row, name: str, around: Rows) -> str | None:
        """The one whose key it holds, and most of whose columns. With its name, two will do."""
        named, scores = self.named(name), {}
        for table, columns in self._columns.items():
            own = self.own_part(table, found)
            row = self._linked(table, own, around)
            if own and all(type(row.get(c)) in (str, int) for c in self.layout[table]["key"]):
                share = len(row) / len(columns)
                if len(own) > 1 and (share > 0.5 or (table == named and self.layout[table]["key"])):
                    scores[table] = len(row) + (table == named) / 2, share
        return max(scores, key=scores.__getitem__, default=None)


def as_state(rows: Rows) -> State:
    state: State = {}
    for (table, _), row in rows.items():
        state.setdefault(table, []).append(row)
    return state
