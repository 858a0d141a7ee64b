"""Tells the UUIDs that a server draws from those that name something, in files and outside calls.

No schema says which is which, so the reference runs twice. Those that come again are fixed.
"""

from collections.abc import Callable

from sandbox.grading.accepted import beyond
from sandbox.grading.new_ids import NewIds
from sandbox.grading.rules import State, TableRules
from sandbox.grading.uuids import spellings, uuids_in


def with_fixed_uuids(
    rules: dict[str, TableRules], start: State, ends: list[State], again: Callable[[], list[State]]
) -> dict[str, TableRules]:
    """`ends` are what the references leave, and `again` runs them once more."""
    tables = [name for name, rule in rules.items() if rule.schemaless]

    def written(states: list[State]) -> set[str]:
        return {
            uuid
            for state in states
            for table in tables
            for _, row in beyond(state.get(table, []), start.get(table, []))
            for uuid in uuids_in(rules[table].without_free_text(row).values())
        }

    if not (first := written(ends)):
        return rules
    known = uuids_in(spellings(id.text) for end in ends for id in NewIds(end, start, rules).rows)
    if not (unknown := first - set(known)) or (fixed := first & written(again())) >= unknown:
        return rules
    marked = {"fixed_uuids": tuple(sorted(fixed))}
    return rules | {name: rules[name].model_copy(update=marked) for name in tables}
