"""A domain's tables, and which of their rows a piece of JSON means."""

import functools
import re
from collections.abc import Iterator
from typing import Any

from benchmark.traffic.spelling import UUID, snake_case, without_hyphens
from sandbox.grading.rules import OUTSIDE, Row, State
from sandbox.suites.task import TableDeclaration
from sandbox.text import canonical

# A table, and the text of one row's key.
Key = tuple[str, str]
Rows = dict[Key, Row]
# Such as C-1042, which no name or link is.
_CODE = re.compile(r"(?=.*\d)[\w-]{1,100}")


@functools.lru_cache(maxsize=4096)
def singular(table: str) -> str:
    name = snake_case(table.rpartition(".")[2])
    return re.sub(r"(?<=ss)es$|(?<=[^s])s$", "", re.sub("ies$", "y", name))


class Tables:
    def __init__(
        self, layout: dict[str, Any], declared: dict[str, TableDeclaration], seed: State
    ) -> None:
        self._seed = seed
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
        key = self.layout[table]["key"]
        columns = key if any(column in row for column in key) else sorted(row)
        return table, canonical([str(row.get(column)) for column in columns])

    def keyed(self, state: State) -> Rows:
        known = (table for table in state if table in self.layout)
        return {self.key(table, row): row for table in known for row in state[table]}

    def own_part(self, table: str, found: Row) -> Row:
        """The fields that are columns of the table, under the columns' names."""
        fields = {snake_case(name): value for name, value in found.items()}
        if "id" not in fields and (alias := f"{singular(table)}_id") in fields:
            fields["id"] = fields[alias]
        own = {column: fields[n] for n, column in self._columns[table].items() if n in fields}
        for parent, to, column in self._pointers(table):
            # Django REST framework shows the column `customer_id` as `customer`.
            shown = fields.get(snake_case(column).removesuffix("_id"))
            if column in own:
                own[column] = self._stored(parent, to, own[column])
            elif (id := self._id_meant(parent, to, shown)) is not None:
                own[column] = id
        return {column: self._stored(table, column, value) for column, value in own.items()}

    def _pointers(self, table: str) -> list[tuple[str, str, str]]:
        """Each parent, its column, and the one column that points to that."""
        links = self.links[table]
        return [(parent, *min(columns.items())) for parent, columns in links if len(columns) == 1]

    def _type(self, table: str, column: str) -> str:
        """Known only of a column that a new row must give."""
        return str(self.layout[table].get("required", {}).get(column, "")).lower()

    def _stored(self, table: str, column: str, value: Any) -> Any:
        return without_hyphens(value) if self._type(table, column) == "char(32)" else value

    def _id_meant(self, table: str, column: str, shown: Any) -> Any:
        """A row may be shown whole, by its id, or by a word that only one row of the seed has."""
        if isinstance(shown, dict):
            return self._stored(table, column, shown.get(column))
        if not isinstance(shown, str):
            return shown if type(shown) is int else None
        if len(named := [row for row in self._seed.get(table, ()) if shown in row.values()]) == 1:
            return named[0][column]
        kind = self._type(table, column)
        coded = kind != "char(32)" and re.search("char|text", kind) and _CODE.fullmatch(shown)
        is_id = coded or (UUID.fullmatch(shown) and "int" not in kind)
        return self._stored(table, column, shown) if is_id else None

    def _joins(self, table: str, row: Row, found: Row) -> Iterator[tuple[Key, Row]]:
        """The rows of a many-to-many table, such as `shop_order_tags` for the list `tags`."""
        for field, items in found.items():
            join = f"{table}_{snake_case(field)}"
            if not (isinstance(items, list) and len(self._columns.get(join, ())) in (2, 3)):
                continue
            own = [end for end in self._pointers(join) if end[0] == table and end[1] in row]
            other = [end for end in self._pointers(join) if end[0] != table]
            if len(own) == len(other) == 1:
                (_, key, to_row), (parent, column, to_item) = own[0], other[0]
                for item in (each for each in items if not isinstance(each, dict)):
                    if (id := self._id_meant(parent, column, item)) is not None:
                        yield self.key(join, joined := {to_row: row[key], to_item: id}), joined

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
                yield from self._joins(table, row, value)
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
