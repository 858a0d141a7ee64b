"""Finds the ids that were generated during a trial, wherever its records hold them."""

import functools
import json
import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from sandbox.grading.rules import Row, State, TableRules, same
from sandbox.grading.uuids import spellings, uuids_in
from sandbox.guest.state_report import json_value, tagged
from sandbox.text import canonical

# A table, and a column of it that holds generated ids.
IdColumn = tuple[str, str]
# Before `_id`, these say nothing about the table.
_ANY_TABLE = {"", "aggregate", "entity", "object", "record", "resource", "row", "subject", "target"}
_NUMBER = r"(?<![^\W_])([0-9]+)(?![^\W_])"
# Such as `/refunds/3`, `refund_id=3` or `Refund #3`.
_NAMED_NUMBER = re.compile(rf"(?<![^\W_])([A-Za-z][A-Za-z_]{{0,40}}?)([-_/:=# ]{{1,2}}){_NUMBER}")


class NewId(NamedTuple):
    table: str
    column: str
    text: str


Naming = Callable[[NewId], str]


class NewIds:
    """Those of one state."""

    def __init__(self, state: State, start: State, rules: dict[str, TableRules]) -> None:
        self.rules = rules
        self._start = start
        self._old: dict[str, dict[str, Row]] = {}
        # Each with the row that it was drawn for.
        self.rows: dict[NewId, Row] = {}
        changed = [table for table in rules if state.get(table) != start.get(table)]
        for table in changed:
            for column in rules[table].generated_columns:
                if self._source(table, column) == (table, column):
                    old = {None} | {_text(row.get(column)) for row in start.get(table, ())}
                    for row in state.get(table, ()):
                        text = _text(row.get(column))
                        fresh = column in rules[table].drawn or not self._as_it_started(table, row)
                        if fresh and text not in old:
                            self.rows.setdefault(NewId(table, column, str(text)), row)
        for table in changed:
            self._add_uuids(table, state.get(table, []))
        self._by_text: dict[str, list[NewId]] = defaultdict(list)
        for id in self.rows:
            for text in spellings(id.text) if id.column else [id.text]:
                self._by_text[text].append(id)
        codes = {id.text for id in self.rows if id.column in rules[id.table].drawn}
        telling = (t for t, ids in self._by_text.items() if len(ids) == 1 and _tells(t, t in codes))
        choices = "|".join(map(re.escape, sorted(telling, key=len, reverse=True)))
        self._in_text = choices and re.compile(rf"(?<![^\W_])(?:{choices})(?![^\W_])")
        # Every row that holds one, and the ids that share a row with another.
        self.holders: dict[NewId, list[tuple[str, Row]]] = defaultdict(list)
        self.linked: set[NewId] = set()
        for table in changed if self.rows else ():
            for row in state.get(table, ()):
                held = set(self.held_by(table, row))
                self.linked |= held if len(held) > 1 else set()
                for id in held:
                    self.holders[id].append((table, row))

    def _add_uuids(self, table: str, rows: list[Row]) -> None:
        if (rule := self.rules[table]).fixed_uuids is None:
            return
        known = {*rule.fixed_uuids, *uuids_in(self._start.get(table, ()))}
        known |= {text for id in self.rows for text in spellings(id.text)}
        for row in rows:
            for uuid in uuids_in(rule.without_free_text(row).values()):
                if uuid not in known:
                    self.rows.setdefault(NewId(table, "", uuid), row)

    @property
    def tables(self) -> set[str]:
        return {table for holders in self.holders.values() for table, _ in holders}

    def renamed(self, table: str, row: Row, name: Naming) -> Row:
        """The row with a name in place of each new id in its graded columns."""
        if not self.rows:
            return row
        rule, old = self.rules[table], self._as_it_started(table, row)
        return row | {
            column: self._in_column(table, column, row, name)
            for column in rule.compared(row)
            if not (old and same(old.get(column), row[column]))
        }

    def held_by(self, table: str, row: Row) -> list[NewId]:
        """Each as often as the row has it."""
        held = []

        def note(id: NewId) -> str:
            held.append(id)
            return ""

        self.renamed(table, row, note)
        return held

    def _as_it_started(self, table: str, row: Row) -> Row | None:
        rule = self.rules[table]
        identity = rule.key_of if rule.key else canonical
        if table not in self._old:
            self._old[table] = {identity(each): each for each in self._start.get(table, ())}
        return self._old[table].get(identity(row))

    def _source(self, table: str, column: str) -> IdColumn | None:
        """Where a column's ids are generated, at the end of any chain of foreign keys."""
        found, seen = None, set()
        while (rule := self.rules.get(table)) and (table, column) not in seen:
            seen.add((table, column))
            if column in rule.generated_columns:
                found = table, column
            if (parent := rule.references.get(column)) not in self.rules:
                break
            table, column = parent, rule.referenced.get(column) or self.rules[parent].id_column
        return found

    def _in_column(self, table: str, column: str, row: Row, name: Naming) -> Any:
        rule, value = self.rules[table], row[column]
        source = self._source(table, column)
        if source and rule.schemaless and isinstance(value, str) and value not in self._by_text:
            value = re.sub(_NUMBER, lambda found: self._swapped(found[0], source, name), value)
            return self._within(value, None, (table, row), name)
        if source and _text(value) is not None:
            return self._swapped(value, source, name)
        if column in rule.references and not isinstance(value, dict | list):
            return value
        if source:
            return self._within(value, source, (table, row), name)
        stem: IdColumn | str | None = _id_stem(column)
        if stem == "" and column in rule.key:
            stem = None
        if stem is None and isinstance(value, dict | list):
            stem = self._stem(column, value, None)
        return self._within(value, stem, (table, row), name)

    def _within(
        self, value: Any, whose: IdColumn | str | None, place: tuple[str, Row], name: Naming
    ) -> Any:
        """`whose` says what a bare number here is the id of: a column, a word, or nothing."""
        if isinstance(value, list):
            return [self._within(each, whose, place, name) for each in value]
        if isinstance(value, dict) and _text(value) is None:
            place = place[0], place[1] | value
            pairs = [
                [
                    self._within(key, whose or "", place, name),
                    self._within(each, self._stem(key, each, whose), place, name),
                ]
                for key, each in value.items()
            ]
            if [key for key, _ in pairs] == list(value):
                return dict(pairs)
            # Two ids may have one name while they are being told apart.
            return tagged("pairs", sorted(pairs, key=canonical))
        if isinstance(value, str) and value[:1] in ("{", "["):
            parsed = json_value(value)
            if not isinstance(parsed, str) and "$json_text" not in parsed:
                inner = self._within(parsed, whose, place, name)
                return value if inner == parsed else tagged("text", inner)
        if isinstance(value, str) and self.rules[place[0]].schemaless:
            value = _NAMED_NUMBER.sub(lambda found: self._named(found, place, name), value)
        if isinstance(value, str) and self._in_text and self._in_text.search(value):
            return self._in_text.sub(
                lambda found: self._spelled(name(self._by_text[found[0]][0])), value
            )
        ids = self._by_text.get(_text(value) or "")
        if not ids or whose is None:
            return value
        source = self._meant(whose, ids, *place) if isinstance(whose, str) else whose
        return self._swapped(value, source, name) if source else value

    def _named(self, found: re.Match[str], place: tuple[str, Row], name: Naming) -> str:
        word, between, number = found.groups()
        stem, ids = _id_stem(word), self._by_text.get(number)
        stem = _snake(word) if stem is None else stem
        source = self._meant(stem, ids, *place) if ids else None
        return word + between + (self._swapped(number, source, name) if source else number)

    def _swapped(self, value: Any, source: IdColumn, name: Naming) -> Any:
        if (id := NewId(*source, _text(value) or "")) not in self.rows:
            return value
        return self._spelled(name(id), isinstance(value, str))

    def _spelled(self, name: str, as_text: bool = True) -> Any:
        # A state holds no lone surrogate, so no value can pass for a name.
        marked = f"\ud800{name}\ud800"
        return marked if as_text else tagged("id", marked)

    def _stem(self, key: str, value: Any, outer: IdColumn | str | None) -> IdColumn | str | None:
        """What a JSON key says of the numbers under it: `refund_id`, `refund`, `refunds: […]`."""
        stem = _id_stem(key)
        if stem is not None:
            return outer or stem if stem in _ANY_TABLE else stem
        word = _snake(key)
        # `refunds: 2` is a count.
        counts = word.endswith("s") and not isinstance(value, dict | list)
        if not counts and self._tables_called(word):
            return word
        return outer if isinstance(outer, tuple) and isinstance(value, dict) else None

    def _meant(self, stem: str, ids: list[NewId], table: str, beside: Row) -> IdColumn | None:
        """Many tables have a row 1, so a number needs a name that says whose id it is."""
        tables = set(self._tables_called(stem))
        if stem in _ANY_TABLE:
            # Such as `event: refund.created`, beside `id`.
            labels = (each for each in beside.values() if isinstance(each, str) and " " not in each)
            words = {word for each in labels for word in (_snake(each), *_snake(each).split("_"))}
            tables = {each for word in words for each in self._tables_called(word)}
            if not tables and ids[0].text not in self._old_ids:
                tables = {id.table for id in ids} - {table}
        if len(tables) > 1:
            tables &= {id.table for id in ids}
        if len(tables) != 1:
            return None
        return self._source(parent := min(tables), self.rules[parent].id_column)

    @functools.cached_property
    def _old_ids(self) -> set[str | None]:
        columns = {table: rule.id_column for table, rule in self.rules.items()}
        return {_text(row.get(columns[t])) for t in columns for row in self._start.get(t, ())}

    def _tables_called(self, word: str) -> frozenset[str]:
        return _tables_called(word, self._namable)

    @functools.cached_property
    def _namable(self) -> tuple[str, ...]:
        return tuple(t for t, rule in self.rules.items() if rule.id_column or not rule.schemaless)


@functools.lru_cache(maxsize=4096)
def _tables_called(word: str, tables: tuple[str, ...]) -> frozenset[str]:
    """`ticket` and `parent_ticket` mean `tickets`, or failing that, `support_tickets`."""
    forms = {}
    for table in tables:
        last = _snake(re.sub(r"\.(jsonl?|ndjson|[ct]sv)$", "", table).rpartition(".")[2])
        forms[table] = {last, last.removesuffix("s"), re.sub("(?:(i)es|es)$", _singular, last)}
    tests: tuple[Callable[[str], bool], ...] = (
        lambda form: form == word,
        lambda form: word.endswith(f"_{form}"),
        lambda form: form.endswith(f"_{word}"),
    )
    found = (frozenset(table for table in tables if any(map(test, forms[table]))) for test in tests)
    return next(filter(None, found), frozenset())


def _singular(ending: re.Match[str]) -> str:
    return "y" if ending[1] else ""


def _snake(name: str) -> str:
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", "_", name[:100]).lower()


def _id_stem(name: str) -> str | None:
    stem, _, last = _snake(name).rpartition("_")
    return stem if last in ("id", "ids") else None


def _text(value: Any) -> str | None:
    """An id as text, since a text column may hold the ids of a numeric one."""
    if isinstance(value, dict) and list(value) == ["$blob"]:
        return json.dumps(value)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value) if type(value) in (int, str) else None


def _tells(text: str, random: bool) -> bool:
    """Whether text that holds this must mean the id, as with RF-1008 or a UUID."""
    mixed = re.search(r"\d", text) and re.search(r"[^\W\d]", text)
    return len(text) >= (5 if random else 20) or (len(text) >= 3 and bool(mixed))
