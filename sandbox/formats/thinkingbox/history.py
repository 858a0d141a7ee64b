"""The earlier conversation that a task's `history` names in the `.meta.yaml` beside it."""

import json
from typing import Any, Literal

from pydantic import BaseModel, Field

from sandbox.formats.thinkingbox.schema import Unsupported
from sandbox.trace import Call, Step


class Message(BaseModel):
    T: Literal["Text", "ToolCall", "ParallelToolCall", "ToolResponse"] | None = None
    message_id: str | None = None
    metadata: dict[str, Any] = {}
    role: Literal["system", "user", "assistant"] | None = None
    content: str = ""
    name: str = ""
    id: str = ""
    arguments: dict[str, Any] | None = None
    tool_calls: list["Message"] = []


class MetaFile(BaseModel):
    history: dict[str, list[Message] | None] | None = Field(default=None, alias="$history")


def read_history(file: MetaFile, reference: str) -> tuple[Step, ...]:
    """`reference` is GROUP:START:END. Raises ValueError if it names nothing."""
    steps: list[Step] = []
    waiting: dict[str, tuple[Call, bool]] = {}
    for message in _chosen(file, reference):
        if message.role == "system":
            raise Unsupported("a system message in its `history`")
        if message.role:
            if message.metadata.get("tag") != "think" and message.content:
                role: Literal["user", "agent"] = "user" if message.role == "user" else "agent"
                steps.append(Step(role=role, text=message.content))
        elif made := message.tool_calls or [message] * (message.arguments is not None):
            if not all(each.name for each in made):
                raise ValueError("a call has no `name`")
            calls = tuple(
                Call(id=e.id, name=e.name, arguments=json.dumps(e.arguments or {}, default=str))
                for e in made
            )
            for call, each in zip(calls, made, strict=True):
                waiting[call.id] = call, bool(each.metadata.get("error"))
            words = steps.pop().text if steps and steps[-1].role == "agent" else ""
            steps.append(Step(role="agent", text=words, calls=calls))
        elif message.id in waiting:
            call, failed = waiting.pop(message.id)
            steps.append(Step(role="tool", text=message.content, answers=call, failed=failed))
        else:
            raise ValueError(f"the result {message.id!r} answers no call")
    if sum(len(step.calls) for step in steps) != sum(step.role == "tool" for step in steps):
        raise Unsupported("a call with no result of its own in its `history`")
    return tuple(steps)


def _chosen(file: MetaFile, reference: str) -> list[Message]:
    if reference.count(":") < 2:
        raise ValueError("write it as GROUP:START:END")
    group, start, end = reference.rsplit(":", 2)
    if (messages := (file.history or {}).get(group)) is None:
        raise ValueError(f"there is no group {group!r} under $history")
    ids = [message.message_id for message in messages]
    for id in (start * (not start.isdecimal()), end):
        if id and id not in ids:
            raise ValueError(f"no message has the id {id!r}")
    first = int(start or 0) if start.isdecimal() or not start else ids.index(start)
    last = ids.index(end) if end else len(messages)
    if first > last:
        raise ValueError("it starts after its end")
    return messages[first:last]
