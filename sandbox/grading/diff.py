"""The difference between the required and the actual state, row by row."""

import operator
from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from typing import Any

from pydantic import Field

from sandbox.grading.accepted import AcceptedState, Leeway
from sandbox.grading.generated_ids import Pairs, pair_new_ids
from sandbox.grading.new_ids import Naming, NewIds
from sandbox.grading.rules import OUTSIDE, Row, States, TableRules, same
from sandbox.guest.state_report import SCHEMA_CHANGES
from sandbox.text import canonical, shorten
from sandbox.trace import Record

# A row as it is compared, and as it is stored.
Versions = tuple[Row, Row]


class DifferenceKind(StrEnum):
    WRONG_VALUE = "wrong_value"
    EXTRA_EFFECT = "extra_effect"
    MISSING_EFFECT = "missing_effect"

    @property
    def label(self) -> str:
        return self.replace("_", " ")


class Difference(Record):
    """One field of a row, or with no `field`, a whole row, which is None where it is absent."""

    kind: DifferenceKind
    table: str
    key: str
    field: str | None = None
    start: Any = None
    required: Any = None
    actual: Any = None
    # In words, the values that would have passed in place of `required`.
    allowed: str = ""
    # The name of a violated SQL check. Then `actual` is a row that it returned, of no table.
    check: str = ""
    # Of an `always` check: the number of the call that broke it, and its tool.
    call: int = Field(default=0, exclude_if=operator.not_)
    tool: str = Field(default="", exclude_if=operator.not_)
    # Whose state is `required`: 0 for the reference, or an alternative's number.
    alternative: int = 0

    def __str__(self) -> str:
        if self.check:
            when = f" after call {self.call} ({shorten(self.tool, 100)})," if self.call else ""
            return f"violated check: {self.check},{when} by {shorten(canonical(self.actual), 120)}"
        if self.table == SCHEMA_CHANGES and self.field is None:
            told = "it should be that " if self.actual is None else ""
            return f"{self.kind.label}: {told}the {self.key}"
        place = f"{self.table} {self.key}".strip()
        if self.field is None and self.table.startswith(OUTSIDE):
            state = "should not have been made" if self.required is None else "was not made"
            if refused := (self.actual or {}).get("refused"):
                state = f"was refused: {refused}"
            return f"{self.kind.label}: the call {self.key} to {self.table} {state}"
        if self.field is None:
            state = "should not be there" if self.required is None else "is not there"
            return f"{self.kind.label}: the row {place} {state}"
        actual, required = (shorten(canonical(v), 60) for v in (self.actual, self.required))
        if actual == required and isinstance(self.actual, dict) and isinstance(self.required, dict):
            # Cut short, they read alike. So only the fields that differ are shown.
            actual, required = (
                shorten(canonical({k: v for k, v in one.items() if (k, v) not in two.items()}), 120)
                for one, two in ((self.actual, self.required), (self.required, self.actual))
            )
        wanted = self.allowed or required
        return f"{self.kind.label}: {place} {self.field} is {actual}, should be {wanted}"


def diff(
    states: States, rules: dict[str, TableRules], accepted: AcceptedState | None = None
) -> list[Difference]:
    """Every difference in the tables that `rules` names.

    Allowed values apply only with `accepted`, whose `after` must have made the required state.
    """
    if same(states.required, states.actual):
        return []
    leeway = Leeway(rules, accepted)
    renamed = Renamed(states, rules, leeway)
    found: list[Difference] = []
    for table, rule in rules.items():
        wanted, made = states.required.get(table, []), states.actual.get(table, [])
        if table in renamed.tables or not same(wanted, made):
            found += _table(table, rule, renamed.rows(table), leeway)
    return found


class Renamed:
    """The three states, with one name for each pair of generated ids."""

    def __init__(self, states: States, rules: dict[str, TableRules], leeway: Leeway) -> None:
        self._states = states
        self._required = NewIds(states.required, states.start, rules)
        self._actual = NewIds(states.actual, states.start, rules)
        self._name = _naming(pair_new_ids(self._required, self._actual, leeway))
        # Those that hold such an id.
        self.tables = self._required.tables | self._actual.tables

    def rows(self, table: str) -> tuple[list[Versions], ...]:
        """As it started, as it is required, and as it is."""
        states = self._states.start, self._states.required, self._states.actual
        start, wanted, made = (state.get(table, []) for state in states)
        return (
            [(row, row) for row in start],
            [(self._required.renamed(table, row, str), row) for row in wanted],
            [(self._actual.renamed(table, row, self._name), row) for row in made],
        )


def _naming(pairs: Pairs) -> Naming:
    return lambda id: str(pairs[id]) if id in pairs else f"extra {id}"


def _table(
    table: str, rule: TableRules, versions: tuple[list[Versions], ...], leeway: Leeway
) -> Iterator[Difference]:
    def index(rows: list[Versions]) -> dict[str, list[Versions]]:
        """By key or, without one, by content. SQLite lets many rows have the key NULL."""
        found = defaultdict(list)
        for row, stored in rows:
            if rule.key and (rule.inferred or all(row.get(c) is not None for c in rule.key)):
                identity = rule.key_of(row)
            else:
                fixed = (c for c in rule.compared(row) if c not in rule.allowed)
                identity = canonical({c: rule.normal(c, row[c]) for c in fixed})
            found[identity].append((row, stored))
        return found

    start, required, actual = map(index, versions)
    pairs: list[tuple[Row | None, Versions | None, Versions | None]] = []
    left: list[tuple[Versions | None, Versions | None]] = []
    for identity in list(required | actual):
        copies = (start[identity], required[identity], actual[identity])
        if rule.allowed and len(copies[1]) > 1:
            _line_up(table, copies[1], copies[2], leeway)
        for number in range(max(len(copies[1]), len(copies[2]))):
            before, wanted, got = (c[number] if number < len(c) else None for c in copies)
            if rule.label and not (wanted and got):
                left.append((wanted, got))
            else:
                pairs.append((before and before[0], wanted, got))
    pairs += ((None, *each) for each in _near_misses(rule, left))
    labels = _labels(rule, versions[1]) | _labels(rule, versions[2])
    for old, wanted, got in pairs:
        row = (got or wanted or ({}, {}))[1]
        key = labels.get(id(row)) or row_name(row, rule.key)
        yield from _row(table, rule, key, old, wanted, got, leeway)


def row_name(row: Row, columns: tuple[str, ...]) -> str:
    """As the `key` of a `Difference` spells it."""
    return " ".join(str(row.get(column)) for column in columns)


def _labels(rule: TableRules, rows: list[Versions]) -> dict[int, str]:
    """By each stored row's identity. Rows of one name are numbered: `POST /refunds (2 of 2)`."""
    named = defaultdict(list)
    for _, row in rows if rule.label else ():
        named[row_name(row, rule.label)].append(row)
    return {
        id(row): f"{name} ({number} of {len(alike)})" if alike[1:] else name
        for name, alike in named.items()
        for number, row in enumerate(alike, 1)
    }


def _near_misses(
    rule: TableRules, left: list[tuple[Versions | None, Versions | None]]
) -> Iterator[tuple[Versions | None, Versions | None]]:
    """Pair each missing row with the likest extra one of its name."""
    extra = [got for _, got in left if got]
    for wanted in (each for each, _ in left if each):
        named = [
            (sum(1 for _ in _fields(rule, "", wanted, got)), at)
            for at, got in enumerate(extra)
            if all(got[0].get(column) == wanted[0].get(column) for column in rule.label)
        ]
        yield wanted, extra.pop(min(named)[1]) if named else None
    yield from ((None, got) for got in extra)


def _fields(
    rule: TableRules, field: str, goal: tuple[Any, Any], got: tuple[Any, Any]
) -> Iterator[tuple[str, Any, Any]]:
    """The innermost places where two values differ, with what each stores there."""
    if rule.normal(field, goal[0]) == rule.normal(field, got[0]):
        return
    objects = all(isinstance(each, dict) for each in (*goal, *got))
    if not (objects and goal[0].keys() == goal[1].keys() == got[0].keys() == got[1].keys()):
        yield field, goal[1], got[1]
        return
    for key in goal[1]:
        inner = (goal[0][key], goal[1][key]), (got[0][key], got[1][key])
        yield from _fields(rule, f"{field}.{key}", *inner)


def _line_up(table: str, required: list[Versions], actual: list[Versions], leeway: Leeway) -> None:
    """Reorder the required copies so that each stands beside the actual one that suits it."""
    for number, (_, made) in enumerate(actual[: len(required)]):
        best = leeway.best(table, [stored for _, stored in required[number:]], made)
        required.insert(number, required.pop(number + best))


def _row(
    table: str,
    rule: TableRules,
    key: str,
    start: Row | None,
    goal: Versions | None,
    got: Versions | None,
    leeway: Leeway,
) -> Iterator[Difference]:
    required, stored = goal and goal[1], got and got[1]
    if goal is None or got is None:
        # The row is as it started, although it had to change: then the change is missing.
        untouched = (start and rule.likeness(start)) == (got and rule.likeness(got[0]))
        kind = DifferenceKind.MISSING_EFFECT if untouched else DifferenceKind.EXTRA_EFFECT
        yield Difference(
            kind=kind, table=table, key=key, start=start, required=required, actual=stored
        )
        return
    if same(goal[0], got[0]):
        return
    required, stored = goal[1], got[1]
    for column in rule.compared(required, stored):
        before, wanted, made = (
            rule.normal(column, row[column]) if row and column in row else None
            for row in (start, goal[0], got[0])
        )
        allowed = leeway.allowed(table, required, column)
        if wanted == made or (allowed and allowed.admits(stored.get(column))):
            continue
        kind = DifferenceKind.WRONG_VALUE
        if start is not None and before in (wanted, made):
            kind = (
                DifferenceKind.EXTRA_EFFECT if before == wanted else DifferenceKind.MISSING_EFFECT
            )
        whole = Difference(
            kind=kind,
            table=table,
            key=key,
            field=column,
            start=(start or {}).get(column),
            required=required.get(column),
            actual=stored.get(column),
            allowed=str(allowed or ""),
        )
        values = (goal[0].get(column), whole.required), (got[0].get(column), whole.actual)
        inner = _fields(rule, column, *values) if rule.label and not allowed else ()
        yield from [
            whole.model_copy(update={"field": field, "required": right, "actual": wrong})
            for field, right, wrong in inner
        ] or [whole]
