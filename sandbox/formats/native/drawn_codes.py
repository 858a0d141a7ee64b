"""Finds the columns in which a back end draws a code, such as a booking's or a reset link's.

No schema tells of them, so two runs of a reference are compared.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sandbox.grading.accepted import beyond
from sandbox.grading.new_ids import NewIds
from sandbox.grading.rules import Rules, State
from sandbox.text import canonical
from sandbox.trace import Step

# A table, and a column of it.
Place = tuple[str, str]
_CODE = re.compile(r"[\w-]{4,}")
# From this length, a value that no answer shows may be a hash or a cipher of the agent's input.
_HIDING = 20


class Playthrough(NamedTuple):
    start: State
    end: State
    results: Sequence[Step]


def codes(rules: Rules, run: Playthrough) -> dict[Place, set[str]]:
    """The new words that it wrote, apart from those that hold a generated id."""
    ids, found = NewIds(run.end, run.start, rules), defaultdict(set)
    told = " ".join(step.text for step in run.results).replace("-", "")
    for table, rule in rules.items():
        old = run.start.get(table, [])
        rows = [] if rule.schemaless else [row for _, row in beyond(run.end.get(table, []), old)]
        named = [ids.renamed(table, row, str) for row in rows]
        for column in set(rule.compared(*rows)) - {*rule.references, *rule.allowed}:
            known = {canonical(row.get(column)) for row in old}
            for word in (row[column] for row in named if isinstance(row.get(column), str)):
                plain = len(word) < _HIDING or word.replace("-", "") in told
                if plain and _CODE.fullmatch(word) and canonical(word) not in known:
                    found[table, column].add(word)
    return found


def drawn_places(
    rules: Rules, one: Playthrough, other: Playthrough, exempt: Collection[str]
) -> list[Place]:
    """The shortest code is taken first, since a longer one may only repeat it."""
    drawn: list[Place] = []
    while True:
        first, second = (codes(with_drawn(rules, drawn), each) for each in (one, other))
        differing = [
            (max(map(len, first[place])), place)
            for place in first.keys() & second.keys() - set(drawn)
            if first[place].isdisjoint(second[place]) and place[0] not in exempt
        ]
        if not differing:
            return drawn
        drawn.append(min(differing)[1])


def with_drawn(rules: Rules, places: Collection[Place]) -> Rules:
    return rules | {
        table: rules[table].model_copy(
            update={"drawn": tuple(sorted({c for t, c in places if t == table}))}
        )
        for table, _ in places
    }
