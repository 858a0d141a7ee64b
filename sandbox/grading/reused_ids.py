"""Rewrites a required state for a server that gives a deleted row's id out again.

Whether a new row gets that id or a fresh one depends only on the order of the writes.
"""

import json
import re
from collections import Counter
from typing import Any

from sandbox.grading.accepted import Leeway
from sandbox.grading.generated_ids import pair_new_ids
from sandbox.grading.new_ids import NewId, NewIds
from sandbox.grading.rules import Row, State, TableRules, same
from sandbox.text import json_or_text

# Such as 7 or RF-1008, and no UUID.
_COUNTED = re.compile(r".{0,20}?[1-9][0-9]{0,17}")


def counted_ids(state: State, keys: dict[str, str]) -> set[NewId]:
    """`keys` has a column for each table to look in."""
    ids = (NewId(t, key, str(row.get(key))) for t, key in keys.items() for row in state.get(t, ()))
    return {id for id in ids if _COUNTED.fullmatch(id.text)}


def prefix(id: NewId) -> str:
    return id.text.rstrip("0123456789")


def number(id: NewId) -> int:
    return int(id.text.removeprefix(prefix(id)))


def alike(one: NewId, other: NewId) -> bool:
    """Whether one count gives both."""
    return (one[:2], prefix(one)) == (other[:2], prefix(other))


def without_rows(state: State, ids: set[NewId]) -> State:
    return state | {
        table: [row for row in state[table] if NewId(table, key, str(row.get(key))) not in ids]
        for table, key in {id[:2] for id in ids}
        if table in state
    }


def pointers(rule: TableRules, row: Row, ids: set[NewId]) -> set[tuple[str, str]]:
    """The row's references to any of these ids, each as its column and the id."""
    links = ((column, parent, str(row.get(column))) for column, parent in rule.references.items())
    return {
        (c, to) for c, parent, to in links if any((e.table, e.text) == (parent, to) for e in ids)
    }


def with_ids(
    state: State, start: State, rules: dict[str, TableRules], moves: dict[NewId, str]
) -> State:
    """The state with other values for some ids that are new since `start`, wherever it has them."""
    if not moves:
        return state
    ids = NewIds(state, start, rules)
    holders = {id(row) for each in moves for _, row in ids.holders[each]}
    spelled = re.compile(rf"(?<!\d)(?:{'|'.join(re.escape(each.text) for each in moves)})(?!\d)")

    def moved(table: str, row: Row, column: str) -> Any:
        """As text, so that JSON within a text keeps its layout."""
        text = json.dumps(row[column], ensure_ascii=False)

        def swapped(found: re.Match[str]) -> str:
            # A 3 may be an amount. It is the id if the row holds that less often without it.
            spoilt = json_or_text(f"{text[: found.end()]}999999999{text[found.end() :]}")
            lost = Counter(ids.held_by(table, row))
            lost -= Counter(ids.held_by(table, row | {column: spoilt}))
            return next((moves[e] for e in lost if e in moves and e.text == found[0]), found[0])

        return json_or_text(spelled.sub(swapped, text))

    return {
        table: [
            {c: moved(table, row, c) for c in row} if id(row) in holders else row for row in rows
        ]
        for table, rows in state.items()
    }


def with_freed_ids(
    required: State, start: State, actual: State, rules: dict[str, TableRules], freed: set[NewId]
) -> State:
    """What `required` would be if its new rows had got the freed ids that `actual` has."""
    # Rows that were made again just as they were must not let doing nothing pass.
    keys = {id.table: id.column for id in freed if not same(start[id.table], actual.get(id.table))}
    if not (taken := freed & counted_ids(actual, keys)):
        return required
    # A row that was moved to the new holder of an id looks unchanged, but tells which that is.
    kept = {
        table: [row for row in rows if not pointers(rules[table], row, taken)]
        for table, rows in without_rows(start, taken).items()
        if table in rules
    }
    # A log of the deleted row would make its id look unlike that of any new row.
    old = NewIds(required | {table: start[table] for table in keys}, kept, rules)
    logs = {table for id in taken for table, _ in old.holders[id]} - keys.keys()
    rest = {table: rule for table, rule in rules.items() if table not in logs}
    sides = NewIds(required, kept, rest), NewIds(actual, kept, rest)
    pairs = pair_new_ids(*sides, Leeway(rest, None))
    moves = {new: id.text for id, new in pairs.items() if id in taken and alike(id, new)}
    return with_ids(required, start, rules, moves)
