"""Pairs the rows that a trial created with those it had to create, whatever ids they got."""

from collections import defaultdict
from typing import Any

from sandbox.grading.accepted import Leeway
from sandbox.grading.rules import Row, State, States, TableRules
from sandbox.text import canonical

# A new row: its table and its id.
Node = tuple[str, Any]


class _Side:
    """One state's new rows, and the rows that point at them."""

    def __init__(self, state: State, start: State, rules: dict[str, TableRules]) -> None:
        self.rules = rules
        self.rows: dict[Node, Row] = {}
        for table, rule in rules.items():
            if rule.generated_id:
                old = {row[rule.key[0]] for row in start.get(table, ())}
                new = (row for row in state.get(table, ()) if row[rule.key[0]] not in old)
                self.rows |= {(table, row[rule.key[0]]): row for row in new}
        self.incoming: dict[Node, list[tuple[str, str, Row]]] = defaultdict(list)
        for table, rule in rules.items():
            for column, target in rule.references.items():
                for row in state.get(table, ()):
                    value = row.get(column)
                    for id in value if isinstance(value, list) else [value]:
                        if isinstance(id, str | int) and (target, id) in self.rows:
                            self.incoming[target, id].append((table, column, row))

    def fields(self, table: str, row: Row, names: dict[Node, Any]) -> dict[str, str]:
        return self.rules[table].likeness(rename(table, row, self.rules[table], names))

    def describe(self, node: Node, colours: dict[Node, Any]) -> str:
        sources = [
            canonical([table, column, self.fields(table, row, colours)])
            for table, column, row in self.incoming[node]
        ]
        return canonical([node[0], self.fields(node[0], self.rows[node], colours), sorted(sources)])


def rename(table: str, row: Row, rule: TableRules, names: dict[Node, Any]) -> Row:
    """The row with its own id, and the ids that it points at, replaced as `names` says."""
    links = ({rule.key[0]: table} if rule.generated_id else {}) | rule.references

    def swap(target: str, value: Any) -> Any:
        if isinstance(value, list):
            return [swap(target, item) for item in value]
        return names.get((target, value), value) if isinstance(value, str | int) else value

    return row | {column: swap(to, row[column]) for column, to in links.items() if column in row}


def pair_new_rows(
    states: States, rules: dict[str, TableRules], leeway: Leeway | None = None
) -> dict[Node, Any]:
    """For each new row of the actual state, the id that it stands for in the required one.

    A row with no counterpart gets an id that equals no other.
    """
    required = _Side(states.required, states.start, rules)
    actual = _Side(states.actual, states.start, rules)
    pairs = _pair_identical(required, actual, leeway or Leeway(rules, None))
    _pair_similar(required, actual, pairs)
    return {node: pairs[node][1] if node in pairs else {"extra": node[1]} for node in actual.rows}


def _pair_identical(required: _Side, actual: _Side, leeway: Leeway) -> dict[Node, Node]:
    """Colour each row by its content and its neighbours' colours, then pair equal colours."""
    sides = (required, actual)
    colours: list[dict[Node, Any]] = [{node: {"new": 0} for node in side.rows} for side in sides]
    pairs: dict[Node, Node] = {}
    while True:
        colours = _refine(sides, colours)
        taken = set(pairs.values())
        free: dict[int, list[Node]] = defaultdict(list)
        for node in (node for node in required.rows if node not in taken):
            free[colours[0][node]["new"]].append(node)
        for node in (node for node in actual.rows if node not in pairs):
            if twins := free[colours[1][node]["new"]]:
                # Telling one pair of twins apart also tells their neighbours apart.
                rows = [required.rows[each] for each in twins]
                pairs[node] = twins[leeway.best(node[0], rows, actual.rows[node])]
                colours[0][pairs[node]] = colours[1][node] = {"new": -1}
                break
        else:
            return pairs


def _refine(sides: tuple[_Side, _Side], colours: list[dict[Node, Any]]) -> list[dict[Node, Any]]:
    count = -1
    while True:
        palette: dict[str, int] = {}
        colours = [
            {n: {"new": palette.setdefault(side.describe(n, old), len(palette))} for n in side.rows}
            for side, old in zip(sides, colours, strict=True)
        ]
        if len(palette) == count:
            return colours
        count = len(palette)


def _pair_similar(required: _Side, actual: _Side, pairs: dict[Node, Node]) -> None:
    """Pair what is left, closest first, so that a near miss shows as a wrong value."""
    while True:
        taken = set(pairs.values())
        wanted_names = {node: node[1] if node in taken else "?" for node in required.rows}
        made_names = {node: pairs[node][1] if node in pairs else "?" for node in actual.rows}
        candidates = []
        for wanted in (node for node in required.rows if node not in taken):
            table = wanted[0]
            goal = required.fields(table, required.rows[wanted], wanted_names)
            for made in (node for node in actual.rows if node[0] == table and node not in pairs):
                got = actual.fields(table, actual.rows[made], made_names)
                wrong = sum(goal[column] != got.get(column) for column in goal)
                if wrong * 2 <= len(goal):
                    candidates.append((wrong, made, wanted))
        if not candidates:
            return
        _, made, wanted = min(candidates, key=lambda each: each[0])
        pairs[made] = wanted
