"""The end states that a task accepts, small enough to keep with every trial."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Self

from pydantic import Field

from sandbox.grading.allowed import AllowedValues
from sandbox.grading.rules import Row, State, TableRules, same
from sandbox.text import canonical
from sandbox.trace import Record


class AcceptedState(Record):
    """What one reference leaves, as changes to the start. A changed row is removed and added."""

    # By table: positions in the start, and rows with their positions in the end state.
    removed: dict[str, tuple[int, ...]] = {}
    added: dict[str, tuple[tuple[int, Row], ...]] = {}
    # The positions of the added rows that someone else wrote meanwhile.
    by_others: dict[str, tuple[int, ...]] = {}
    # If this is an earlier state of the list with other ids, the number of that one.
    of: int | None = Field(default=None, exclude_if=lambda each: each is None)

    @classmethod
    def between(cls, start: State, end: State, others: State | None = None) -> Self:
        removed, added, by_others = {}, {}, {}
        for table, rows in end.items():
            if gone := tuple(at for at, _ in beyond(start.get(table, []), rows)):
                removed[table] = gone
            if new := tuple(beyond(rows, start.get(table, []))):
                added[table] = new
                own = dict(beyond([row for _, row in new], (others or {}).get(table, [])))
                if theirs := tuple(at for n, (at, _) in enumerate(new) if n not in own):
                    by_others[table] = theirs
        return cls(removed=removed, added=added, by_others=by_others)

    def after(self, start: State) -> State:
        state = dict(start)
        for table in self.removed | self.added:
            gone = set(self.removed.get(table, ()))
            state[table] = [row for at, row in enumerate(start.get(table, ())) if at not in gone]
            for at, row in self.added.get(table, ()):
                state[table].insert(at, row)
        return state

    def written(self, table: str) -> list[Row]:
        """The rows that the reference itself wrote."""
        theirs = self.by_others.get(table, ())
        return [row for at, row in self.added.get(table, ()) if at not in theirs]


def beyond(rows: list[Row], known: list[Row]) -> Iterator[tuple[int, Row]]:
    """The rows that `known` lacks, with their positions. Copies are counted."""
    if same(rows, known):
        return
    left: dict[str, int] = defaultdict(int)
    for row in known:
        left[canonical(row)] += 1
    for at, row in enumerate(rows):
        left[spelling := canonical(row)] -= 1
        if left[spelling] < 0:
            yield at, row


class Leeway:
    """Says in which rows of a required state the allowed values apply."""

    def __init__(self, rules: dict[str, TableRules], accepted: AcceptedState | None) -> None:
        self._rules = rules
        # By identity, since a table without a key may hold an old row and an equal new one.
        self._written = {id(row) for table in rules if accepted for row in accepted.written(table)}

    def allowed(self, table: str, required: Row, column: str) -> AllowedValues | None:
        """The values that may stand in for this field of a required row, or None."""
        values = self._rules[table].allowed.get(column)
        fits = values and id(required) in self._written and values.admits(required.get(column))
        return values if fits else None

    def best(self, table: str, twins: list[Row], actual: Row) -> int:
        """Which of the required rows that are alike but for allowed values `actual` stands for."""
        if not self._rules[table].allowed:
            return 0
        return min(range(len(twins)), key=lambda at: self._rank(table, twins[at], actual))

    def _rank(self, table: str, required: Row, actual: Row) -> tuple[bool, int]:
        """The strictest row that fits comes first; of those that do not, the most lenient."""
        rule, free, fits = self._rules[table], 0, True
        for column in rule.allowed:
            values, made = self.allowed(table, required, column), actual.get(column)
            equal = rule.normal(column, required.get(column)) == rule.normal(column, made)
            fits &= equal or bool(values and values.admits(made))
            free += values is not None
        return not fits, free if fits else -free
