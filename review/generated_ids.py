"""Spells a diff without the ids that its trial happened to generate."""

import hashlib
from collections.abc import Iterator

from sandbox.grading.diff import Difference, row_name
from sandbox.grading.evidence import Evidence
from sandbox.grading.new_ids import NewId, NewIds
from sandbox.grading.rules import Row, State, TableRules
from sandbox.text import canonical
from sandbox.trace import Trace

# Each round tells ids apart by rows that are one more link away.
_ROUNDS = 3
_SHORTEST_ARGUMENT = 3


def without_generated_ids(evidence: Evidence) -> list[Difference]:
    """Each new id is named after the rows that hold it, so T-904 and T-905 read alike."""
    if not (states := evidence.states):
        return list(evidence.differences)
    rules = {each.table: TableRules() for each in evidence.differences} | evidence.rules
    rules |= {t: _inferred(t, rule, evidence) for t, rule in rules.items() if rule.inferred}
    required, actual = (_Named(s, states.start, rules) for s in (states.required, states.actual))
    return [
        (required if each.field is None and each.actual is None else actual).respelled(each)
        for each in evidence.differences
    ]


class _Named:
    def __init__(self, state: State, start: State, rules: dict[str, TableRules]) -> None:
        self._state, self._rules, self._ids = state, rules, NewIds(state, start, rules)
        self._names = {id: id.table for id in self._ids.rows}
        for _ in range(_ROUNDS):
            self._names = {id: self._name(id) for id in self._names}

    def _name(self, id: NewId) -> str:
        holders = (
            canonical([table, self._rules[table].without_free_text(self._renamed(table, row, id))])
            for table, row in self._ids.holders[id]
        )
        return hashlib.sha256(canonical([id.table, sorted(holders)]).encode()).hexdigest()[:16]

    def _renamed(self, table: str, row: Row, own: NewId | None = None) -> Row:
        rule = self._rules[table]
        row = self._ids.renamed(table, row, lambda id: "self" if id == own else self._names[id])
        lists = (name for name in rule.unordered if isinstance(row.get(name), list))
        return row | {name: sorted(row[name], key=canonical) for name in lists}

    def respelled(self, difference: Difference) -> Difference:
        table, key = difference.table, difference.key
        field, actual = difference.field, difference.actual
        rule, rows = self._rules[table], self._state.get(table, ())
        row = next((each for each in rows if rule.key and row_name(each, rule.key) == key), None)
        if row is not None:
            key = row_name(self._renamed(table, row), rule.key)
        elif rule.label:
            key = self._renamed(table, {"label": key})["label"]
        if field is not None:
            actual = self._renamed(table, (row or {}) | {field: actual})[field]
        elif isinstance(actual, dict):
            actual = self._renamed(table, actual)
        return difference.model_copy(update={"key": key, "actual": actual})


def _inferred(table: str, rule: TableRules, evidence: Evidence) -> TableRules:
    """No schema says which keys are generated. They are, if nobody can have supplied them."""
    assert evidence.states
    start, new = evidence.states.start, set()
    if len(rule.key) == 1:
        new = {row_name(row, rule.key) for row in evidence.states.actual.get(table, ())}
        new -= {row_name(row, rule.key) for row in start.get(table, ())}
    known = canonical(start) if new else ""
    supplied = any(
        canonical(id) in known or any(each in id for each in _passed_before(id, evidence.trace))
        for id in new
    )
    return rule.model_copy(update={"generated_id": bool(new) and not supplied, "ignored": ()})


def _passed_before(id: str, trace: Trace) -> Iterator[str]:
    """The arguments that could be a part of it, until a tool first returned it."""
    for step in trace.results:
        for value in map(str, (step.answers and step.answers.parsed() or {}).values()):
            if value == id or len(value) >= _SHORTEST_ARGUMENT:
                yield value
        if id in step.text:
            return
