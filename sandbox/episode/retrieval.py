"""Chooses what goes into an agent's prompt from the user's first message, by the cost of a miss."""

import dataclasses
import fnmatch
import re
import sqlite3
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from sandbox.formats.material import Passage
from sandbox.search.index import TextIndex
from sandbox.suites.fields import Lines, Section, Text
from sandbox.suites.task import TaskSpec
from sandbox.trace import Tool

NO_PROCEDURE = "No written procedure applies to this request."
_CHARACTERS_PER_TOKEN = 4


class Guidance(Section):
    top: Annotated[int, Field(ge=1)] | Literal["all"]
    source: Literal["handbook", "policy"] = "handbook"


class ToolGroup(Section):
    when: Lines = Field(min_length=1)
    tools: Lines = Field(min_length=1)


class Procedure(Section):
    when: Lines = Field(min_length=1)
    text: Text


class Retrieval(Section):
    guidance: Guidance | None = None
    tool_groups: dict[str, ToolGroup] = {}
    procedures: dict[str, Procedure] = {}
    # The share of a procedure's `when` that the message must have.
    procedure_threshold: float = Field(default=0.5, gt=0, le=1)


@dataclasses.dataclass(frozen=True)
class Selection:
    # With the chosen guidance and procedure in its prompt.
    task: TaskSpec
    tools: tuple[Tool, ...]
    # An estimate, for each request, against a prompt that has everything.
    tokens_saved: int


def select(
    contracts: Retrieval,
    message: str,
    task: TaskSpec,
    tools: Sequence[Tool],
    handbook: Sequence[Passage],
) -> Selection:
    said = TextIndex([("", message)])
    policy, notes, left_out = task.domain.policy, [task.notes], 0
    if guidance := contracts.guidance:
        passages = [f"## {each.title}\n\n{each.text}\n\n" for each in handbook]
        if guidance.source == "policy":
            # What comes before its second heading says who the agent is, and always stays.
            policy, *passages = filter(None, re.split(r"(?m)^(?=#+ )", policy + "\n\n"))
        chosen = "".join(_best(passages, message, guidance.top))
        left_out += sum(map(len, passages)) - len(chosen)
        policy = f"{policy.strip()}\n\n{chosen}".strip()
    if contracts.procedures:
        notes.append(procedure := _procedure(contracts, said))
        left_out += sum(len(each.text) for each in contracts.procedures.values()) - len(procedure)
    offered = _offered(contracts, said, tools)
    left_out += sum(_size(tool) for tool in tools if tool not in offered)
    domain = dataclasses.replace(task.domain, policy=policy)
    briefed = dataclasses.replace(task, domain=domain, notes="\n\n".join(filter(None, notes)))
    return Selection(briefed, offered, max(left_out, 0) // _CHARACTERS_PER_TOKEN)


def _best(passages: list[str], message: str, top: int | str) -> list[str]:
    """Missing guidance costs more than too much of it, so a failed search gives all."""
    try:
        index = TextIndex(passage.partition("\n")[::2] for passage in passages)
        found = index.search(message)[:top] if isinstance(top, int) else []
    except sqlite3.Error:
        found = []
    return [passages[at] for at, _ in sorted(found)] or passages


def _procedure(contracts: Retrieval, said: TextIndex) -> str:
    """A wrong procedure does more harm than none."""
    shares = [(_share(each.when, said), each.text) for each in contracts.procedures.values()]
    share, text = max(shares, key=lambda pair: pair[0])
    return text if share >= contracts.procedure_threshold else NO_PROCEDURE


def _offered(contracts: Retrieval, said: TextIndex, tools: Sequence[Tool]) -> tuple[Tool, ...]:
    """Half of a group is of no use. A tool that is in no group is always offered."""

    def wanted(tool: Tool) -> bool:
        groups = [
            group
            for group in contracts.tool_groups.values()
            if any(fnmatch.fnmatch(tool.name, glob) for glob in group.tools)
        ]
        return not groups or any(_share(group.when, said) for group in groups)

    return tuple(filter(wanted, tools))


def _share(phrases: Sequence[str], said: TextIndex) -> float:
    """Of the phrases whose every word the message has, in any inflection."""
    return sum(all(map(said.search, phrase.split())) for phrase in phrases) / len(phrases)


def _size(tool: Tool) -> int:
    return len(tool.model_dump_json(include={"name", "description", "parameters"}))
