"""Scripted agents. They know the reference, so they calibrate a suite and are never ranked."""

import copy
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sandbox.agents.base import AgentDriver, AgentSpec, Connect
from sandbox.agents.remembering import remembered
from sandbox.episode.episode import Episode
from sandbox.errors import InputError
from sandbox.isolation.http.api import by_operation
from sandbox.suites.task import ReferenceCall, TaskSpec
from sandbox.trace import DONE, Step, Tool

# Each task draws one of these chances of a slip, so that some tasks are harder than others.
SLIP_RATES = (0.0, 0.05, 0.1, 0.2, 0.4)
_REPEATABLE = re.compile(r"(^|_)(update|set|modify|change|cancel|close)(_|$)")


class BaselineAgent(AgentDriver):
    def __init__(self, name: str) -> None:
        self._name = name

    @classmethod
    def fits(cls, spec: AgentSpec) -> bool:
        return spec.model.scripted

    @classmethod
    def check(cls, spec: AgentSpec, tasks: Iterable[TaskSpec], on_workers: bool) -> None:
        for task in tasks if spec.model.name != "idle" else ():
            if task.reference is None:
                raise InputError(f"{task.id} has no reference for {spec.model.spec} to follow")

    @classmethod
    def make(cls, spec: AgentSpec, connect: Connect) -> "BaselineAgent":
        return cls(spec.model.name)

    def play(self, episode: Episode) -> None:
        task, idle = episode.task, self._name == "idle"
        if self._name == "remembering":
            task = remembered(task)
        calls = [] if idle else list(by_operation(task, episode.api).reference or ())
        if self._name == "sloppy":
            calls = _slip(calls, episode.briefing.tools, task.id, episode.number)
        for call in calls[sum(step.role == "tool" for step in episode.steps) :]:
            if not episode.over:
                (episode.call_as_user if call.by_user else episode.call)(call.as_call())
        while not episode.over:
            episode.act(Step(role="agent", text=DONE if idle else f"{task.reply} {DONE}"))


def _slip(
    calls: list[ReferenceCall], tools: Sequence[Tool], task: str, trial: int
) -> list[ReferenceCall]:
    rate = random.Random(f"rate {task}").choice(SLIP_RATES)
    chance = random.Random(f"slip {task} {trial}")
    if chance.random() >= rate:
        return calls
    by_name = {tool.name: tool for tool in tools}
    dropped, doubled, altered = [], [], []
    for at, call in enumerate(calls):
        tool = by_name.get(call.tool) or Tool(name=call.tool, parameters={})
        if tool.only_reads or call.by_user:
            continue
        before, after = calls[:at], calls[at + 1 :]
        dropped.append(before + after)
        if not _REPEATABLE.search(call.tool):
            doubled.append([*before, call, call, *after])
        for arguments in wrong_arguments(call.arguments, tool.parameters):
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
