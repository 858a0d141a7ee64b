"""Accepts the states that a reference leaves in another order, where ids are given out again.

An end state cannot tell an edited row from a new one with a deleted row's id. So the reference is
watched call by call, which takes further sandboxes. Only a trial that may need it pays for that.
"""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sandbox.formats.native.excerpts import Excerpt
from sandbox.formats.native.reference import Requirement, graded_part
from sandbox.formats.native.server_ids import undeclared, with_server_ids
from sandbox.formats.native.terms import alternatives_of
from sandbox.grading.accepted import AcceptedState
from sandbox.grading.evidence import Evidence
from sandbox.grading.nearest import against_nearest
from sandbox.grading.new_ids import NewId
from sandbox.grading.reused_ids import (
    alike,
    counted_ids,
    number,
    pointers,
    prefix,
    with_freed_ids,
    with_ids,
    without_rows,
)
from sandbox.grading.rules import Rules, State
from sandbox.guest.excerpt import without
from sandbox.guest.state_report import DELETED
from sandbox.isolation.pool import SandboxPool
from sandbox.suites.task import ReferenceCall, TaskSpec
from sandbox.text import parse_json
from sandbox.trace import Step


@dataclass(frozen=True)
class _Write:
    call: ReferenceCall
    result: Step
    # Without the rows that the call deleted, whether or not it made them again.
    before: State
    after: State
    added: set[NewId]
    # Ids of the start that it gave out again, as the highest of their kind.
    reused: set[NewId]


@dataclass(frozen=True)
class _Reuse:
    """What one reference would leave if no id came twice, and the old ids that may come again."""

    of: int
    state: AcceptedState
    freed: set[NewId]


def allowing_reuse(
    pool: SandboxPool, task: TaskSpec, goal: Requirement, evidence: Evidence
) -> Evidence:
    """`evidence` has its differences. So has the result."""
    assert (states := evidence.states) is not None
    start, keys = states.start, _counted_keys(task, goal)
    ends = states.required, states.actual
    if all(each.check for each in evidence.differences) or not any(
        without(start[table], end.get(table, [])) for table in keys for end in ends
    ):
        return evidence
    reuses = pool.once(task, lambda: list(_reuses(pool, task, goal, keys)), "reused ids")
    if not reuses:
        return evidence
    rules = _generated(goal.rules, {id for each in reuses for id in each.freed})
    accepted = [*goal.accepted] or [AcceptedState.between(start, states.required)]
    for each in reuses:
        end = with_freed_ids(each.state.after(start), start, states.actual, rules, each.freed)
        state = AcceptedState.between(start, end, goal.by_others)
        accepted.append(state.model_copy(update={"of": each.of}))
    return against_nearest(evidence.model_copy(update={"rules": rules, "accepted": (*accepted,)}))


def _counted_keys(task: TaskSpec, goal: Requirement) -> dict[str, str]:
    """Those that may be generated, but not by a sequence, which gives no number twice."""
    unknown = undeclared(task.domain, goal.layout)
    return {
        table: rule.key[0]
        for table, rule in goal.rules.items()
        if len(rule.key) == 1
        and (rule.generated_id or (table in unknown and rule.key == ("id",)))
        and rule.key[0] not in (*goal.layout[table]["generated"], *rule.references)
        and counted_ids(goal.start, {table: rule.key[0]})
    }


def _generated(rules: Rules, ids: set[NewId]) -> Rules:
    return rules | {
        id.table: rules[id.table].model_copy(update={"generated_id": True}) for id in ids
    }


def _reuses(
    pool: SandboxPool, task: TaskSpec, goal: Requirement, keys: dict[str, str]
) -> Iterator[_Reuse]:
    for of, way in enumerate((task, *alternatives_of(task))):
        start, writes = _watch(pool, way, goal.excerpt, keys, way.reference or ())
        old = counted_ids(start, keys)
        deleted = {id for each in writes for id in old - counted_ids(each.before, keys)}
        adding = [each for each in writes if any(alike(a, b) for a in each.added for b in deleted)]
        if not adding or any(each.result.failed for each in writes):
            continue
        # An id counts as freed only if the server is seen to give it, or a lower one, again.
        late = [each.call for each in (*(w for w in writes if w not in adding), *adding[::-1])]
        _, reordered = _watch(pool, way, goal.excerpt, keys, late)
        reused = {id for each in (*writes, *reordered) for id in each.reused}
        freed = {
            id
            for id in deleted
            if any(alike(id, each) and number(each) <= number(id) for each in reused)
            and _drawn_by_server(id.table, goal, writes)
        }
        rules = _generated(goal.rules, freed)
        end = _with_fresh_ids(writes, rules, freed)
        if freed and not _pointers(start, rules, freed) & _pointers(end, rules, freed):
            yield _Reuse(of, AcceptedState.between(start, end), freed)


def _watch(
    pool: SandboxPool,
    task: TaskSpec,
    known: Excerpt,
    keys: dict[str, str],
    calls: Sequence[ReferenceCall],
) -> tuple[State, list[_Write]]:
    """The start, and what each call did. A position in `known` keeps its meaning."""
    with pool.open(task.with_setup(watched=keys)) as sandbox:
        effects, results = [sandbox.effects()], []
        for call in calls:
            results.append(sandbox.call(call.as_call()))
            effects.append(sandbox.effects())
    reports = [parse_json(each[task.domain.name]) for each in effects]
    if any("unreadable" in each for each in reports):
        return known.start, []
    excerpt = functools.reduce(Excerpt.widened, reports, known)
    states = [graded_part(excerpt.end_of(each), task) for each in reports]
    noted = [state.pop(DELETED, []) for state in states]
    old, writes = counted_ids(excerpt.start, keys), []
    for at, (call, result) in enumerate(zip(calls, results, strict=True)):
        rows = without(noted[at + 1], noted[at])
        earlier, later = (counted_ids(state, keys) for state in states[at : at + 2])
        gone = {NewId(row["of"], keys[row["of"]], row["id"]) for row in rows} | earlier - later
        kept = earlier - gone
        reused = {
            id
            for id in (later - kept) & old
            if not any(alike(id, each) and number(each) > number(id) for each in kept)
        }
        before = without_rows(states[at], gone)
        writes.append(_Write(call, result, before, states[at + 1], later - kept, reused))
    return excerpt.start, writes


def _drawn_by_server(table: str, goal: Requirement, writes: list[_Write]) -> bool:
    layout = {table: goal.layout[table]}
    return goal.rules[table].generated_id or all(
        with_server_ids(layout, each.before, each.after, [each.result])[table]["generated_id"]
        for each in writes
        if any(id.table == table for id in each.added)
    )


def _with_fresh_ids(writes: list[_Write], rules: Rules, freed: set[NewId]) -> State:
    """What was written before an id came again means the deleted row, and keeps that id."""
    end, used = writes[-1].after, freed.union(*(each.added for each in writes))
    for write in reversed(writes):
        moves = {}
        for id in sorted(write.reused & freed, key=number):
            fresh = 1 + max(number(each) for each in used if alike(id, each))
            moves[id] = prefix(id) + str(fresh).zfill(len(id.text) - len(prefix(id)))
            used.add(id._replace(text=moves[id]))
        end = with_ids(end, write.before, rules, moves)
    return end


def _pointers(state: State, rules: Rules, ids: set[NewId]) -> set[tuple[str, str, str]]:
    """A row that is left pointing at a deleted one passes to whichever gets its id."""
    return {
        (table, *each)
        for table, rule in rules.items()
        for row in state.get(table, ())
        for each in pointers(rule, row, ids)
    }
