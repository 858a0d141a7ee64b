"""Gives a reference's calls the values just inside and just outside each allowed range."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from sandbox.grading.accepted import AcceptedState
from sandbox.grading.allowed import AllowedValues, Bound, point
from sandbox.isolation.pool import SandboxPool
from sandbox.soundness.findings import FindingKind
from sandbox.soundness.probe_run import ProbeRun, run_calls
from sandbox.suites.task import ReferenceCall, TaskSpec

Column = tuple[str, str]
# A call's position in the reference, and the name of one of its arguments.
Slot = tuple[int, str]


class RangeProbe:
    def __init__(self, pool: SandboxPool, ways: list[tuple[TaskSpec, ProbeRun]]) -> None:
        """`ways` has each of a task's references with its run."""
        self._pool, self._ways = pool, ways
        rules = ways[0][1].evidence.rules
        self._ranges = {
            (table, name): values
            for table, rule in rules.items()
            for name, values in rule.allowed.items()
        }
        # Those that some run gave another value, if only by way of another column.
        self._varied: set[Column] = set()

    def findings(self) -> Iterator[tuple[FindingKind, str]]:
        for column in self._ranges:
            problems = (each for way in self._ways for each in self._problems(column, *way))
            if problem := next(problems, ""):
                yield FindingKind.RANGE_MISMATCH, problem
        for table, name in (each for each in self._ranges if each not in self._varied):
            why = (
                f"No argument of the reference changes {table}.{name}, so its range was not tried."
            )
            yield FindingKind.PROBE_SKIPPED, why

    def _problems(self, column: Column, task: TaskSpec, first: ProbeRun) -> Iterator[str]:
        values, calls, label = self._ranges[column], list(task.reference or ()), ".".join(column)
        own = [each for each in _written(first, column) if values.admits(each)]
        slots = [
            (at, name)
            for at, call in enumerate(calls)
            for name, given in call.arguments.items()
            if given in own and not first.only_reads(call)
        ]
        # Another argument may have the same value by chance.
        slots = [slot for slot in slots if slot[1] == column[1]] or slots
        if not slots:
            return
        whole = all(_takes_whole_numbers(first, calls[at], name) for at, name in slots)
        # Two calls may have to agree, such as a credit and its line in a ledger.
        choices = [slots, *([slot] for slot in slots if len(slots) > 1)]
        for value in (each for each in _edges(values, whole) if each not in own):
            runs = [self._run(task, first, _with(calls, each, value)) for each in choices]
            stored = [run for run in runs if value in _written(run, column)]
            tried = f"With {label} at {json.dumps(value, ensure_ascii=False)}, which is"
            if not values.admits(value):
                if any(run.can_pass and not self._is_reference(run) for run in stored):
                    yield f"{tried} outside its range, the trial passes."
            elif stored and not any(run.can_pass for run in stored):
                self._varied.add(column)
                yield f"{tried} allowed, the trial fails. {stored[0].evidence.differences[0]}"
            elif all(any(step.failed for step in run.results) for run in runs):
                self._varied.add(column)
                yield f"{tried} allowed, a tool refuses the call."

    def _run(self, task: TaskSpec, first: ProbeRun, calls: list[ReferenceCall]) -> ProbeRun:
        run = run_calls(self._pool, task, calls)
        self._varied |= {c for c in self._ranges if _written(run, c) != _written(first, c)}
        return run

    def _is_reference(self, run: ProbeRun) -> bool:
        return any(run.state == other.state for _, other in self._ways)


def _written(run: ProbeRun, column: Column) -> list[Any]:
    if (states := run.evidence.states) is None:
        return []
    rows = AcceptedState.between(states.start, states.actual).written(column[0])
    return [row.get(column[1]) for row in rows]


def _with(calls: list[ReferenceCall], slots: list[Slot], value: Any) -> list[ReferenceCall]:
    return [
        replace(call, arguments=call.arguments | {name: value for n, name in slots if n == at})
        for at, call in enumerate(calls)
    ]


def _takes_whole_numbers(run: ProbeRun, call: ReferenceCall, name: str) -> bool:
    schemas = (tool.parameters for tool in run.tools if tool.name == call.tool)
    return any(
        each.get("properties", {}).get(name, {}).get("type") == "integer" for each in schemas
    )


def _edges(values: AllowedValues, whole: bool) -> list[Any]:
    if values.one_of is not None:
        return [*values.one_of, "none of these"]
    if values.pattern is not None:
        return [each for each in ("?", "none of these") if not values.admits(each)][:1]
    ends = ((values.min, -1), (values.max, 1))
    return [each for end, way in ends if end is not None for each in (end, _past(end, way, whole))]


def _past(end: Bound, direction: int, whole: bool) -> Any:
    """The next value beyond an end: by one, a cent, a day or a minute."""
    at, minute = point(end), timedelta(minutes=direction)
    if isinstance(at, Decimal):
        return int(at) + direction if whole else float(at + Decimal("0.01") * direction)
    if isinstance(at, datetime):
        return (at + minute).isoformat()
    if isinstance(at, time):
        return (datetime.combine(date(2000, 1, 2), at) + minute).strftime("%H:%M")
    assert at is not None
    return (at + timedelta(days=direction)).isoformat()
