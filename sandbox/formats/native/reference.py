"""Replays a task's references to learn the states that it accepts."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from http import HTTPStatus
from typing import Any

from sandbox.formats.native.drawn_codes import (
    Place,
    Playthrough,
    codes,
    drawn_places,
    with_drawn,
)
from sandbox.formats.native.drawn_uuids import with_fixed_uuids
from sandbox.formats.native.excerpts import Excerpt, ends_of, too_many_changes
from sandbox.formats.native.lock_versions import without_lock_versions
from sandbox.formats.native.seeded_values import avoiding_the_seed
from sandbox.formats.native.server_ids import has_backend, undeclared, with_server_ids
from sandbox.formats.native.table_rules import require_money_fields, table_and_column, table_rules
from sandbox.formats.native.terms import alternatives_of, terms_of
from sandbox.grading.accepted import AcceptedState, beyond
from sandbox.grading.diff import diff
from sandbox.grading.rules import SCHEMA_RULES, Row, Rules, State, States, TableRules, same
from sandbox.guest.state_report import SCHEMA_CHANGES
from sandbox.isolation.pool import SandboxPool
from sandbox.isolation.sandbox import Sandbox
from sandbox.suites.task import ReferenceCall, TaskSpec
from sandbox.suites.yaml_file import At, unknown
from sandbox.text import canonical, parse_json, shorten
from sandbox.trace import Call, Step


@dataclass(frozen=True)
class Requirement:
    # With the ignored tables, which `required` and `rules` lack.
    excerpt: Excerpt
    required: State
    rules: dict[str, TableRules]
    results: tuple[Step, ...]
    # As the database describes its tables.
    layout: dict[str, Any]
    # One for each reference. Empty where the one required state says it all.
    accepted: tuple[AcceptedState, ...] = ()
    # The rows that `meanwhile` wrote, and the checks that only some write can meet.
    by_others: State = field(default_factory=dict)
    unmet_at_start: frozenset[str] = frozenset()

    @property
    def start(self) -> State:
        return self.excerpt.start


@dataclass(frozen=True)
class _Replay:
    at: At
    results: tuple[Step, ...]
    report: dict[str, Any]
    # The rows that `meanwhile` wrote.
    others: State
    unmet_at_start: frozenset[str]


def requirement(pool: SandboxPool, task: TaskSpec) -> Requirement:
    """Each reference runs in a sandbox of its own. Raises InputError if the task is broken."""
    if task.cases and not task.variant:
        task = avoiding_the_seed(pool, task).sample(task.cases[0])
    return pool.once(task, lambda: _work_out(pool, task))


def graded_part(state: State, task: TaskSpec) -> State:
    ignored = task.domain.ignored_tables
    graded = {name: rows for name, rows in state.items() if name not in ignored}
    left_out = {name.lower() for name in ignored}
    changes = [
        row for row in graded.pop(SCHEMA_CHANGES, ()) if row["table"].lower() not in left_out
    ]
    return graded | {SCHEMA_CHANGES: changes} if changes else graded


def _work_out(pool: SandboxPool, task: TaskSpec) -> Requirement:
    first, *others = replays = _replays(pool, task)
    described: dict[str, Any] = {}
    for each in replays:
        described = described | each.report["layout"] | described
    excerpt = Excerpt.of(*(each.report for each in replays))
    start, layout = excerpt.start, described
    ends = [graded_part(excerpt.end_of(each.report), task) for each in replays]
    for end, each in zip(ends, replays, strict=True):
        layout = layout | with_server_ids(undeclared(task.domain, layout), start, end, each.results)
    rules = table_rules(task, layout)
    require_money_fields(task.domain, rules, ends[0])
    if any(SCHEMA_CHANGES in end for end in ends):
        rules = SCHEMA_RULES | rules
    again = functools.cache(lambda: _replays(pool, task))
    rules = with_fixed_uuids(rules, start, ends, lambda: ends_of(*(e.report for e in again())))
    if has_backend(task.domain):
        runs = [
            Playthrough(start, end, each.results) for end, each in zip(ends, replays, strict=True)
        ]
        rules = functools.reduce(without_lock_versions, runs, rules)
        # Variants that write words into the same columns share one second run.
        written = str([sorted(codes(rules, each)) for each in runs])
        drawn = pool.once(
            replace(task, variant=None), lambda: _drawn(task, rules, replays, again()), written
        )
        rules = with_drawn(rules, drawn)
    accepted: tuple[AcceptedState, ...] = ()
    if others or terms_of(task).allow:
        accepted = tuple(
            AcceptedState.between(start, end, each.others)
            for end, each in zip(ends, replays, strict=True)
        )
        _require_use_of_ranges(task, accepted, rules)
    theirs = {table: rows for table, rows in first.others.items() if rows and table in rules}
    return Requirement(
        excerpt, ends[0], rules, first.results, described, accepted, theirs, first.unmet_at_start
    )


def _drawn(task: TaskSpec, rules: Rules, once: list[_Replay], again: list[_Replay]) -> list[Place]:
    """Whatever else differs in a second run would fail every trial, so the task is refused."""
    said = task.domain.tables.items()
    exempt = {n for n, t in said if "generated_id" in t.model_fields_set and not t.generated_id}
    found: list[Place] = []
    for pair in zip(once, again, strict=True):
        excerpt = Excerpt.of(*(each.report for each in pair))
        start = graded_part(excerpt.start, task)
        one, other = (
            Playthrough(start, graded_part(excerpt.end_of(e.report), task), e.results) for e in pair
        )
        found += drawn_places(rules, one, other, exempt)
        states = States.model_construct(start=start, required=one.end, actual=other.end)
        for each in diff(states, with_drawn(rules, found), AcceptedState.between(start, one.end)):
            cause = (
                f"a second run leaves other records, so no agent could pass ({each}). "
                f"If that may vary, declare it free_text, or ignore {each.table}, in domain.yaml"
            )
            raise _broken(task, pair[0].at, cause)
    return found


def _replays(pool: SandboxPool, task: TaskSpec) -> list[_Replay]:
    first = _replay(pool, task, ("reference",))
    others = enumerate(alternatives_of(task))
    return [first, *(_replay(pool, each, ("alternatives", number)) for number, each in others)]


def _replay(pool: SandboxPool, task: TaskSpec, at: At) -> _Replay:
    results, others, pending = [], {}, task.meanwhile
    # The calls of `meanwhile` are made here, to tell their rows from the reference's.
    with pool.open(replace(task, meanwhile=None)) as sandbox:
        unmet = _unmet_at_start(task, sandbox)
        for number, call in enumerate(task.reference or ()):
            results.append(_make(task, sandbox, call, (*at, "calls", number)))
            if pending and sandbox.is_call_of(pending.after, call.as_call()):
                others, pending = _write_meanwhile(task, sandbox), None
        report = _report(task, sandbox)
        if task.domain.outside:
            _require_stand_ins(task, at, sandbox.refusals())
        _require_known_tools(task, sandbox)
        tools = ((each.tool, sandbox.tool_for(each.as_call())) for each in task.reference or ())
        writes = {name for name, tool in tools if tool and not tool.only_reads}
    start, end = (graded_part(report[f"{each}_db_state"], task) for each in ("initial", "result"))
    if task.meanwhile or same(start, end):
        _require_an_effect(pool, task, writes, at)
    if pending:
        cause = f"in {_named(at)}, {pending.after} is never called, so this never happens"
        raise task.places.error(("meanwhile", "after"), f"the task {task.id} is broken: {cause}")
    _require_checks(task, _named(at), report["violations"])
    return _Replay(at, tuple(results), report, others, unmet)


def _unmet_at_start(task: TaskSpec, sandbox: Sandbox) -> frozenset[str]:
    if not (checks := task.sql_checks):
        return frozenset()
    found = _report(task, sandbox)["violations"]
    always = {each["name"]: found[each["name"]] for each in checks if each.get("always")}
    _require_checks(task, "its start, before any write,", always)
    return frozenset(name for name, rows in found.items() if rows)


def _require_checks(task: TaskSpec, who: str, violations: Mapping[str, Sequence[Row]]) -> None:
    for number, check in enumerate(task.sql_checks):
        if rows := violations.get(check["name"]):
            cause = f"{who} violates this check with the row {shorten(canonical(rows[0]))}"
            raise task.places.error(("checks", number), f"the task {task.id} is broken: {cause}")


def _require_an_effect(pool: SandboxPool, task: TaskSpec, writes: set[str], at: At) -> None:
    """Writes that fail without saying so would require nothing. Those that undo each other may."""
    if not any(call.tool in writes for call in task.reference or ()):
        return
    idle, pending = [], task.meanwhile
    with pool.open(replace(task, meanwhile=None)) as sandbox:
        for number, call in enumerate(task.reference or ()):
            earlier, result = _report(task, sandbox), sandbox.call(call.as_call())
            before, after = ends_of(earlier, _report(task, sandbox))
            if not same(graded_part(before, task), graded_part(after, task)):
                return
            if call.tool in writes:
                idle.append((number, call.tool, result.text))
            if pending and sandbox.is_call_of(pending.after, call.as_call()):
                _write_meanwhile(task, sandbox)
                pending = None
    number, tool, answer = idle[0]
    cause = (
        f"no write changes a graded record, so doing nothing would pass: {tool} answered "
        f"{shorten(answer, 120)}. Correct the call or the tool. If the task needs no write, "
        "leave the call out, or declare the tool read_only"
    )
    raise _broken(task, (*at, "calls", number), cause)


def _write_meanwhile(task: TaskSpec, sandbox: Sandbox) -> State:
    assert task.meanwhile is not None
    earlier = _report(task, sandbox)
    for number, call in enumerate(task.meanwhile.calls):
        _make(task, sandbox, call, ("meanwhile", "calls", number))
    before, after = ends_of(earlier, _report(task, sandbox))
    return {
        table: [row for _, row in beyond(rows, before.get(table, []))]
        for table, rows in after.items()
    }


def _report(task: TaskSpec, sandbox: Sandbox) -> Any:
    report = parse_json(sandbox.effects()[task.domain.name])
    if cause := report.get("unreadable"):
        what = "a file" if report.get("in_a_file") else "the database"
        raise _broken(task, ("reference",), f"{what} is left unreadable: {cause}")
    if rows := too_many_changes(report, task):
        raise _broken(task, ("reference",), f"{rows} change, which is over the limit")
    return report


def _make(task: TaskSpec, sandbox: Sandbox, call: ReferenceCall, at: At) -> Step:
    if (tool := sandbox.tool_for(call.as_call())) is None:
        cause = unknown("tool", call.tool, list(sandbox.catalogue))
        raise _broken(task, at, cause + " (or write METHOD /path)" * bool(sandbox.api))
    if tool.for_app and at[0] != "meanwhile":
        raise _broken(task, at, f"{call.tool} is for an app's screen, so no agent can call it")
    result = sandbox.call(call.as_call())
    _require_stand_ins(task, at, result.refused)
    if result.failed:
        log = result.response and result.response.log
        why = f". The server's log ends:\n{log}" if log else ""
        if "{{" in canonical(call.arguments) and not task.cases:
            why = f". {{{{ is plain text unless the task has `vary` or `cases`{why}"
        raise _broken(
            task, at, f"{call.tool} answered {shorten(result.text)}{login_advice(result)}{why}"
        )
    broken = {each.check: each.rows for each in result.broke}
    _require_checks(task, f"in {_named(at)}, the call to {call.tool}", broken)
    if call.tool not in sandbox.catalogue and sandbox.api:
        return result.model_copy(update={"answers": sandbox.api.by_operation(call.as_call())})
    return result


def login_advice(result: Step) -> str:
    """A reference has no credentials but the domain's."""
    unknown_caller = result.response and result.response.status == HTTPStatus.UNAUTHORIZED
    return ". Give a token that it accepts under backend.headers in domain.yaml" * bool(
        unknown_caller
    )


def _require_stand_ins(task: TaskSpec, at: At, refusals: tuple[str, ...]) -> None:
    if refusals:
        raise _broken(task, at, f"{refusals[0]}; see outside: in domain.yaml")


def _named(at: At) -> str:
    return f"its alternative {int(at[1]) + 1}" if at[0] == "alternatives" else f"its {at[0]}"


def _broken(task: TaskSpec, at: At, cause: str) -> Exception:
    return task.places.error(at, f"the task {task.id} is broken: in {_named(at)}, {cause}")


def _require_known_tools(task: TaskSpec, sandbox: Sandbox) -> None:
    domain = task.domain
    assert domain.places is not None
    named: list[tuple[Any, At, str]] = [
        (domain.places, ("contracts", name), tool)
        for name, contract in domain.contracts.items()
        for tool in (name, *contract.recover)
    ]
    named += [(domain.places, ("tools", name), name) for name in domain.read_only]
    if task.meanwhile:
        named.append((task.places, ("meanwhile", "after"), task.meanwhile.after))
    for places, at, tool in named:
        # Another task may bring the tool out, as by a login. A near miss is a slip all the same.
        later = sandbox.tools_may_change and not get_close_matches(tool, sandbox.catalogue, 1, 0.9)
        if not (sandbox.tool_for(Call(name=tool, arguments="{}")) or later):
            raise places.error(at, unknown("tool", tool, list(sandbox.catalogue)))


def _require_use_of_ranges(
    task: TaskSpec, accepted: tuple[AcceptedState, ...], rules: dict[str, TableRules]
) -> None:
    for name, values in terms_of(task).allow.items():
        table, column = table_and_column(name, rules)
        rows = [row for each in accepted for row in each.written(table)]
        if not (written := [row[column] for row in rows if column in row]):
            cause = f"no reference writes a row of {table}" + f" with {column}" * bool(rows)
            raise task.places.error(("allow", name), cause)
        if not any(map(values.admits, written)):
            cause = (
                f"the reference writes {shorten(canonical(written[0]), 60)}, which is not {values}"
            )
            raise task.places.error(("allow", name), cause)
