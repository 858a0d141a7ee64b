"""Scripted agents. They know the reference, so they calibrate a suite and are never ranked."""

import copy
import random
import re
from collections.abc import Iterator, Sequence
from typing import Any

from sandbox.suites.task import ReferenceCall, TaskSpec
from sandbox.trace import DONE, Step, Tool, named_like_a_look_up

# Each task draws one of these chances of a slip, so that some tasks are harder than others.
SLIP_RATES = (0.0, 0.05, 0.1, 0.2, 0.4)
_REPEATABLE = re.compile(r"(^|_)(update|set|modify|change|cancel|close)(_|$)")


class Baseline:
    def __init__(self, name: str, task: TaskSpec, trial: int) -> None:
        self._name = name
        self._task = task
        self._trial = trial
        self._script: Iterator[ReferenceCall] | None = None

    def complete(self, system: str, steps: Sequence[Step], tools: Sequence[Tool]) -> Step:
        if self._name == "idle":
            return Step(role="agent", text=DONE)
        if self._script is None:
            calls = list(self._task.reference or ())
            self._script = iter(self._slip(calls, tools) if self._name == "sloppy" else calls)
        if call := next(self._script, None):
            return Step(role="agent", calls=(call.as_call(),))
        return Step(role="agent", text=f"{self._task.reply} {DONE}")

    def _slip(self, calls: list[ReferenceCall], tools: Sequence[Tool]) -> list[ReferenceCall]:
        rate = random.Random(f"rate {self._task.id}").choice(SLIP_RATES)
        chance = random.Random(f"slip {self._task.id} {self._trial}")
        if chance.random() >= rate:
            return calls
        schemas = {tool.name: tool.parameters for tool in tools}
        dropped, doubled, altered = [], [], []
        for at, call in enumerate(calls):
            if named_like_a_look_up(call.tool):
                continue
            before, after = calls[:at], calls[at + 1 :]
            dropped.append(before + after)
            if not _REPEATABLE.search(call.tool):
                doubled.append([*before, call, call, *after])
            for arguments in wrong_arguments(call.arguments, schemas.get(call.tool, {})):
                altered.append([*before, ReferenceCall(call.tool, arguments), *after])
        kinds = [slips for slips in (dropped, doubled, altered) if slips]
        return chance.choice(chance.choice(kinds)) if kinds else calls


def wrong_arguments(arguments: dict[str, Any], schema: Any) -> Iterator[dict[str, Any]]:
    """The arguments with one number, flag or choice changed, in every such way."""
    for name, value in arguments.items():
        if isinstance(value, dict):
            others: list[Any] = list(wrong_arguments(value, schema))
        elif isinstance(value, bool):
            others = [not value]
        elif isinstance(value, int | float):
            others = [value + 1]
        else:
            choices = next((each for each in _enums(schema) if value in each), [])
            others = [choice for choice in choices if choice != value and value is not None]
        for other in others:
            yield copy.deepcopy(arguments) | {name: other}


def _enums(schema: Any) -> Iterator[list[Any]]:
    if isinstance(schema, dict):
        if isinstance(schema.get("enum"), list):
            yield schema["enum"]
        schema = list(schema.values())
    for part in schema if isinstance(schema, list) else ():
        yield from _enums(part)
