"""Works out the rows that a conversation started with.

Its first look-ups show those as they were, but only in part. A database holds them whole, but as
they are now. So the log's values are laid over the database's.
"""

import contextlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from benchmark.traffic.database import Database
from benchmark.traffic.spelling import unpacked, without_hyphens
from benchmark.traffic.tables import Key, Rows, Tables, singular
from benchmark.traffic.tools import MatchedCall
from sandbox.grading.rules import Row
from sandbox.guest.excerpt import MAX_DETAILS
from sandbox.text import leaves
from sandbox.trace import request_named

MAX_ROWS = 500
# Columns in which two rows may seldom hold the same word.
_NAMING = ("code", "handle", "key", "login", "name", "sku", "slug", "username")


@dataclass
class Start:
    # As look-ups showed them before any write could have changed them.
    certain: Rows = field(default_factory=dict)
    # What the calls touch, and what that refers to.
    rows: Rows = field(default_factory=dict)
    # Rows that point to those, which a look-up may have counted without showing them.
    details: Rows = field(default_factory=dict)


def given(call: MatchedCall) -> list[tuple[str, Any]]:
    """Its arguments. In a request's path, each part is named by the one before it."""
    line = request_named(call.tool, call.arguments)
    parts = re.split("[/?&=]", line[1]) if line else []
    named = [*zip(parts, parts[1:], strict=False), *leaves(call.arguments)]
    return [(name, value) for name, value in named if type(value) in (str, int) and value != ""]


def _plain(value: Any) -> str:
    return str(without_hyphens(value))


def starting_rows(calls: list[MatchedCall], tables: Tables, database: Database | None) -> Start:
    start, made, written = Start(), set[Key](), set[str]()
    for call in calls:
        if call.writes:
            written |= {_plain(value) for _, value in given(call)}
        result = unpacked(call.result)
        if isinstance(result, dict) and ("id" in result or not call.writes):
            # An answer need not repeat what was asked for, such as the row's own key.
            result = call.arguments | result
        for key, row in tables.rows_in(result, call.tool):
            ids = {_plain(row.get(column)) for column in tables.layout[key[0]]["key"]}
            if call.writes and key not in start.rows and not (ids and ids <= written):
                made.add(key)
            elif key not in made:
                start.rows[key] = row | start.rows.get(key, {})
                if not (call.writes or written & set(map(_plain, row.values()))):
                    start.certain[key] = row | start.certain.get(key, {})
    if database:
        _Search(tables, database, start, made).run(calls)
    return start


@dataclass
class _Search:
    tables: Tables
    database: Database
    start: Start
    made: set[Key]

    def run(self, calls: list[MatchedCall]) -> None:
        touched: Rows = {}
        for (table, _), row in self.start.rows.items():
            touched |= self._find(table, {c: row.get(c) for c in self.tables.layout[table]["key"]})
        new = set[str]()
        for call in calls:
            for name, value in (each for each in given(call) if str(each[1]) not in new):
                touched |= self._meant_by(call, name, value)
            if call.writes:
                known = {str(value) for _, value in given(call)}
                new |= {str(v) for n, v in leaves(unpacked(call.result)) if n == "id"} - known
                old = {_plain(row.get("id")) for row in touched.values()}
                new = {each for each in new if _plain(each) not in old}
        self.start.rows = self._with_parents(self.start.rows | touched)
        details: Rows = {}
        for table, links in self.tables.links.items():
            for parent, columns in links if not self.tables.declared[table].ignore else ():
                for row in (row for key, row in touched.items() if key[0] == parent):
                    details |= self._find(table, {c: row.get(to) for to, c in columns.items()})
        found = self._with_parents(details)
        self.start.details = {k: row for k, row in found.items() if k not in self.start.rows}

    def _meant_by(self, call: MatchedCall, name: str, value: Any) -> Rows:
        named = self.tables.named(call.tool if name in ("id", "ids") else name)
        # Many tables have a row 7, but a code such as O-1042 is one table's.
        code = isinstance(value, str) and re.fullmatch(r"(?=.*\d)(?=.*\D)\S{3,100}", value)
        found: Rows = {}
        for table in self.tables.layout:
            for key in self.tables.single_key(table):
                if code or table == named or (name == key != "id"):
                    found |= self._find(table, {key: value})
        if found or call.writes:
            return found
        # A look-up by another column, such as an email address.
        for table in self.tables.layout:
            about = table == self.tables.named(call.tool)
            if about or (singular(table) in name.lower()) or "@" in str(value):
                found |= self._find(table, self.tables.own_part(table, {name: value}))
        return found

    def _with_parents(self, rows: Rows) -> Rows:
        rows, waiting = dict(rows), list(rows)
        for key in waiting:
            for parent, columns in self.tables.links[key[0]] if len(rows) < MAX_ROWS else ():
                found = self._find(parent, {to: rows[key].get(c) for to, c in columns.items()})
                waiting += [each for each in found if each not in rows]
                rows |= found
        return rows

    def _find(self, table: str, equal: Row) -> Rows:
        """Nothing, if so many match that they are a list and no longer a conversation's own."""
        known = self.database.columns.get(table, ())
        if not equal or any(c not in known or type(v) not in (str, int) for c, v in equal.items()):
            return {}
        found = self.database.find(table, equal, MAX_DETAILS + 1)
        rows = self.tables.keyed({table: [self.tables.own_part(table, row) for row in found]})
        return {
            key: _as_logged(row, self.start.certain.get(key, {}))
            for key, row in rows.items()
            if key not in self.made and len(found) <= MAX_DETAILS
        }


def _as_logged(stored: Row, logged: Row) -> Row:
    """A tool may show a column in a form of its own. That form is no value for the column."""
    row = dict(stored)
    for column, value in logged.items():
        now = stored.get(column)
        if type(now) in (int, float) and isinstance(value, str):
            with contextlib.suppress(ValueError):
                row[column] = now if float(value) == now else float(value)
        elif isinstance(now, str) and isinstance(value, str):
            # Such as a moment that is shown as its day.
            same = now.lower().replace("t", " ", 1).startswith(value.lower().replace("t", " ", 1))
            whole = len(now) == len(value) or value[:1].isdigit() and "-" in value
            row[column] = now if same and whole else value
        elif None in (now, value) or _kind(now) == _kind(value):
            row[column] = value
    return row


def _kind(value: Any) -> type:
    return float if isinstance(value, int) else type(value)


def completed(
    rows: Rows, tables: Tables, seed: Rows, day: str, note: Callable[[str], None]
) -> Rows:
    """With made-up values where the schema needs more than the log shows. `note` gets each name."""
    rows, waiting = dict(rows), list(rows)
    for number, key in enumerate(waiting, 1):
        table, row = key[0], dict(rows[key])
        layout = tables.layout[table]
        for column, kind in layout.get("required", {}).items():
            if column not in row and column not in layout["computed"]:
                seen = [each[column] for (name, _), each in seed.items() if name == table]
                row[column] = _made_up(column, kind.lower(), seen, 900 + number, day)
                note(f"{table}.{column}")
        rows[key] = row
        for parent, columns in tables.links[table]:
            wanted = {to: row.get(column) for to, column in columns.items()}
            enforced = set(columns.values()) <= set(layout["references"])
            if enforced and None not in wanted.values() and not _holds(rows | seed, parent, wanted):
                rows[stub := tables.key(parent, wanted)] = wanted
                waiting += [stub] * (len(waiting) < MAX_ROWS)
    return rows


def _holds(rows: Rows, table: str, wanted: Row) -> bool:
    own = (row for (name, _), row in rows.items() if name == table)
    return any(all(str(row.get(c)) == str(value) for c, value in wanted.items()) for row in own)


def _made_up(column: str, kind: str, seen: list[Any], number: int, day: str) -> Any:
    """A word such as a status is taken from the seed, since the schema may allow only a few."""
    words = [each for each in seen if isinstance(each, str) and re.fullmatch("[a-z_]+", each)]
    if words and column.lower() not in _NAMING:
        return words[0]
    if re.search("date|timestamp", kind):
        return day
    if "bool" in kind:
        return False
    if "json" in kind or kind.endswith("[]"):
        return [] if kind.endswith("[]") else {}
    if "uuid" in kind or kind == "char(32)":
        uuid = f"00000000-0000-4000-8000-{number:012}"
        return uuid if "uuid" in kind else without_hyphens(uuid)
    if re.search("int|real|floa|doub|num|dec|money", kind):
        return number if column.lower().endswith("id") else 1
    return f"unknown{number}@example.com" if "mail" in column.lower() else f"unknown-{number}"
