"""Refuses a task whose free text is copied to a graded column, as by an audit log or an outbox.

Only the reference's own words would pass it. The copy is not simply left out of grading, since its
column may hold more, such as the recipient of a message.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sandbox.formats.native.reference import Requirement, requirement
from sandbox.formats.native.terms import alternatives_of
from sandbox.grading.accepted import AcceptedState
from sandbox.isolation.pool import SandboxPool
from sandbox.suites.task import ReferenceCall, TaskSpec
from sandbox.text import canonical, leaves, map_leaves, parse_json
from sandbox.trace import named_like_a_look_up

_MARK = "xyzzy"
_REWORDED = f"{_MARK} in other words"
# Such a table copies graded values too. That it has one as free text does not make that free.
_KEEPS_COPIES = re.compile(r"(?i)audit|outbox|histor|(^|_|change|event|activity)logs?($|_|entr)")


def require_free_wording(pool: SandboxPool, task: TaskSpec, tried: set[tuple[str, str]]) -> None:
    """`tried` gathers tools with their arguments, since a task's cases mostly share them."""
    free = {
        (table, column)
        for table, declared in task.domain.tables.items()
        for column in declared.free_text
        if not _KEEPS_COPIES.search(table)
    }
    goal = requirement(pool, task)
    ends = goal.accepted or [AcceptedState.between(goal.start, goal.required)]
    for way, end in zip((task, *alternatives_of(task)), ends, strict=True):
        cells = [(_name(c), row.get(c)) for table, c in free for row in end.written(table)]
        calls = way.reference or ()
        for at, call in enumerate(calls):
            for name, reworded in _rewordings(call, cells):
                if (call.tool, name) in tried:
                    continue
                tried.add((call.tool, name))
                places = _marked(pool, task, goal, (*calls[:at], reworded, *calls[at + 1 :]))
                _require_no_copy(task, goal, name, sorted(places & free), sorted(places))


def _name(column: str) -> str:
    return column.rpartition(".")[2]


def _rewordings(
    call: ReferenceCall, cells: list[tuple[str, Any]]
) -> Iterator[tuple[str, ReferenceCall]]:
    """For each argument that may be what the free cells hold, or could fill an empty one."""
    for key, given in call.arguments.items():
        for name, text in leaves(given, key):
            if text and isinstance(text, str) and any(name == c or text == v for c, v in cells):
                yield name, replace(call, arguments=call.arguments | {key: _reworded(given, text)})
    if not named_like_a_look_up(call.tool):
        for name in sorted({c for c, value in cells if not (value or call.arguments.get(c))}):
            yield name, replace(call, arguments=call.arguments | {name: _REWORDED})


def _reworded(value: Any, text: str) -> Any:
    return map_leaves(value, lambda each: _REWORDED if each == text else each)


def _marked(
    pool: SandboxPool, task: TaskSpec, goal: Requirement, calls: tuple[ReferenceCall, ...]
) -> set[tuple[str, str]]:
    """The tables and columns to which these calls bring the new words."""
    with pool.open(task) as sandbox:
        for call in calls:
            sandbox.call(call.as_call())
        state = parse_json(sandbox.effects()[task.domain.name])["result_db_state"]
    return {
        (table, column)
        for table, rule in goal.rules.items()
        for row in state.get(table, ())
        for column in _holding(row, rule.schemaless)
    }


def _holding(row: dict[str, Any], with_fields: bool) -> Iterator[str]:
    for column, value in row.items():
        if with_fields and isinstance(value, dict):
            yield from (f"{column}.{field}" for field in _holding(value, with_fields))
        elif _MARK in canonical(value).lower():
            yield column


def _require_no_copy(
    task: TaskSpec,
    goal: Requirement,
    argument: str,
    sources: list[tuple[str, str]],
    places: list[tuple[str, str]],
) -> None:
    def graded(table: str, column: str) -> bool:
        loose = *goal.rules[table].ignored, *goal.rules[table].allowed
        return not any(f"{column}.".startswith(f"{each}.") for each in loose)

    copies = [each for each in places if graded(*each)]
    # An argument of another name may be a graded value, which the free text only repeats.
    named = any(_name(column) == argument for _, column in sources)
    if sources and copies and (named or all(_KEEPS_COPIES.search(table) for table, _ in copies)):
        assert task.domain.places is not None
        listed = " and ".join(map(".".join, copies))
        cause = (
            f"{'.'.join(sources[0])} is free text, but its words are copied to {listed}, so a "
            "right agent would fail on its wording. List each copy under its table's free_text, "
            "or give that table ignore: true"
        )
        at = "tables", sources[0][0], "free_text"
        raise task.domain.places.error(at, f"the task {task.id} is broken: {cause}")
