"""The difference between the required and the actual state, row by row."""

from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from typing import Any

from sandbox.grading.accepted import AcceptedState, Leeway
from sandbox.grading.generated_ids import Node, pair_new_rows, rename
from sandbox.grading.rules import Row, States, TableRules
from sandbox.text import canonical, shorten
from sandbox.trace import Record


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
    # Whose state is `required`: 0 for the reference, or an alternative's number.
    alternative: int = 0

    def __str__(self) -> str:
        if self.check:
            return f"violated check: {self.check}, by {shorten(canonical(self.actual), 120)}"
        place = f"{self.table} {self.key}".strip()
        if self.field is None:
            state = "should not be there" if self.required is None else "is not there"
            return f"{self.kind.label}: the row {place} {state}"
        actual, required = (shorten(canonical(v), 60) for v in (self.actual, self.required))
        wanted = self.allowed or required
        return f"{self.kind.label}: {place} {self.field} is {actual}, should be {wanted}"


def diff(
    states: States, rules: dict[str, TableRules], accepted: AcceptedState | None = None
) -> list[Difference]:
    """Every difference in the tables that `rules` names.

    Allowed values apply only with `accepted`, whose `after` must have made the required state.
    """
    if states.required == states.actual and not any(rule.strict_types for rule in rules.values()):
        return []
    leeway = Leeway(rules, accepted)
    names = pair_new_rows(states, rules, leeway)
    if all(id == name for (_, id), name in names.items()):
        # No row is renamed, so a table whose rows are the same has nothing to show.
        rules = {
            table: rule
            for table, rule in rules.items()
            if rule.strict_types
            or not rule.key
            or states.required.get(table) != states.actual.get(table)
        }
    return [
        each for table, rule in rules.items() for each in _table(table, rule, states, names, leeway)
    ]


def _table(
    table: str, rule: TableRules, states: States, names: dict[Node, Any], leeway: Leeway
) -> Iterator[Difference]:
    def index(rows: list[Row], names: dict[Node, Any]) -> dict[str, list[tuple[Row, Row]]]:
        """Each row as compared and as stored, by its key or, without one, by its content."""
        found = defaultdict(list)
        for stored in rows:
            row = rename(table, stored, rule, names)
            if rule.key:
                identity = rule.key_of(row)
            else:
                fixed = (c for c in rule.compared(row) if c not in rule.allowed)
                identity = canonical({c: rule.normal(c, row[c]) for c in fixed})
            found[identity].append((row, stored))
        return found

    start = index(states.start.get(table, []), {})
    required = index(states.required.get(table, []), {})
    actual = index(states.actual.get(table, []), names)
    for identity in list(required | actual):
        copies = (start[identity], required[identity], actual[identity])
        if rule.allowed and not rule.key:
            _line_up(table, copies[1], copies[2], leeway)
        for number in range(max(len(copies[1]), len(copies[2]))):
            before, wanted, got = (c[number] if number < len(c) else None for c in copies)
            yield from _row(table, rule, before and before[0], wanted and wanted[1], got, leeway)


def _line_up(
    table: str, required: list[tuple[Row, Row]], actual: list[tuple[Row, Row]], leeway: Leeway
) -> None:
    """Reorder the required copies so that each stands beside the actual one that suits it."""
    for number, (_, made) in enumerate(actual[: len(required)]):
        best = leeway.best(table, [stored for _, stored in required[number:]], made)
        required.insert(number, required.pop(number + best))


def _row(
    table: str, rule: TableRules, start: Row | None, required: Row | None, got: Any, leeway: Leeway
) -> Iterator[Difference]:
    actual, stored = got or (None, None)
    key = " ".join(str((stored or required or {}).get(column)) for column in rule.key)
    if required is None or actual is None:
        # The row is as it started, although it had to change: then the change is missing.
        untouched = (start is None) == (actual is None)
        kind = DifferenceKind.MISSING_EFFECT if untouched else DifferenceKind.EXTRA_EFFECT
        yield Difference(
            kind=kind, table=table, key=key, start=start, required=required, actual=stored
        )
        return
    if required == actual and not rule.strict_types:
        return
    for column in rule.compared(required, actual):
        before, wanted, made = (
            rule.normal(column, row[column]) if row and column in row else None
            for row in (start, required, actual)
        )
        allowed = leeway.allowed(table, required, column)
        if wanted == made or (allowed and allowed.admits((stored or {}).get(column))):
            continue
        kind = DifferenceKind.WRONG_VALUE
        if start is not None and before in (wanted, made):
            kind = (
                DifferenceKind.EXTRA_EFFECT if before == wanted else DifferenceKind.MISSING_EFFECT
            )
        yield Difference(
            kind=kind,
            table=table,
            key=key,
            field=column,
            start=(start or {}).get(column),
            required=required.get(column),
            actual=(stored or {}).get(column),
            allowed=str(allowed or ""),
        )
