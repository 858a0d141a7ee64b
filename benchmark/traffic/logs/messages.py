"""Reads a message as OpenAI, Anthropic, LangChain or OpenTelemetry writes it.

A tracing tool logs whichever of these its application used, so every format takes them all.
"""

import itertools
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from benchmark.imports.readers.transcript import text_of
from benchmark.traffic.logs.events import Event, Unreadable, called, first_of
from benchmark.traffic.spelling import unpacked

Part = dict[str, Any]
_ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "agent", "model"), "agent"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_TODAY = re.compile(
    r"(?i)\b(?:today|current (?:date|time)|it is now|the date is)\b[^\d\n]{0,30}"
    r"(\d{4}-\d\d-\d\d)(?:[T, ]+(\d\d:\d\d))?"
)


def _result(content: Any, call_id: Any, tool: Any = "", failed: Any = False) -> Event:
    return Event("result", result_text(content), text_of(tool), text_of(call_id), bool(failed))


def result_text(content: Any) -> str:
    """A tool may itself answer with a list of rows that have a column `text`."""
    first = content[0] if isinstance(content, list) and content else None
    rows = isinstance(first, dict) and not str(first.get("type")).endswith("text")
    return json.dumps(content, ensure_ascii=False) if rows else text_of(content)


def _anthropic_call(part: Part) -> list[Event]:
    return [called(part.get("name"), part.get("input"), part.get("id"))]


def _anthropic_result(part: Part) -> list[Event]:
    return [_result(part.get("content"), part.get("tool_use_id"), failed=part.get("is_error"))]


def _responses_call(item: Part) -> list[Event]:
    return [called(item.get("name"), first_of(item, "arguments", "input"), item.get("call_id"))]


def _responses_result(item: Part) -> list[Event]:
    return [_result(item.get("output"), item.get("call_id"))]


def _responses_mcp_call(item: Part) -> list[Event]:
    call = called(item.get("name"), item.get("arguments"), item.get("id"))
    return [call, _result(item.get("output"), item.get("id"), failed=item.get("error"))]


def _tool_call(part: Part) -> list[Event]:
    """OpenAI's chat nests under `function` what LangChain and OpenTelemetry keep flat."""
    made = first_of(part, "function", "custom") or part
    return [called(made.get("name"), first_of(made, "arguments", "args", "input"), part.get("id"))]


def _otel_result(part: Part) -> list[Event]:
    # The schema says `response`. Its own examples, and Pydantic AI, write `result`.
    return [_result(first_of(part, "response", "result"), part.get("id"), part.get("name"))]


# By `type`: a message's parts, and the items that OpenAI's Responses puts between messages.
_PARTS: dict[str, Callable[[Part], list[Event]]] = {
    "tool_use": _anthropic_call,
    "mcp_tool_use": _anthropic_call,
    "tool_result": _anthropic_result,
    "mcp_tool_result": _anthropic_result,
    "function_call": _responses_call,
    "custom_tool_call": _responses_call,
    "function_call_output": _responses_result,
    "custom_tool_call_output": _responses_result,
    "mcp_call": _responses_mcp_call,
    "tool_call": _tool_call,
    "tool_call_response": _otel_result,
}
# Items that say nothing to the user, and call no tool of the domain's.
_ASIDE = re.compile(r"reasoning|compaction|item_reference|remove|mcp_\w+|\w+_(call|output)")


def is_message(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    kind = str(value.get("type"))
    typed = kind in _ROLES or kind in _PARTS or bool(_ASIDE.fullmatch(kind))
    return typed or bool(value.keys() & {"role", "content", "lc"})


def read_messages(messages: Any, speaker: str = "user") -> tuple[Event, ...]:
    """A list of messages, one message, or the bare text of `speaker`."""
    if isinstance(messages := unpacked(messages), str):
        messages = {"role": speaker, "content": messages}
    events: list[Event] = []
    for number, message in enumerate(messages if isinstance(messages, list) else [messages], 1):
        try:
            events += _events(_plain(message)) if message is not None else ()
        except (LookupError, TypeError, AttributeError, ValueError):
            raise Unreadable(
                f"message {number} is not in a known format. Each needs a `role` of "
                "system, user, assistant or tool, and each tool call a `name`"
            ) from None
    return tuple(events)


def _plain(message: Any) -> Part:
    """Without the wrappings in which LangChain saves a message."""
    if isinstance(message, list):
        role, content = message
        return {"role": role, "content": content}
    if "lc" in message:
        role = message["id"][-1].removesuffix("Chunk").removesuffix("Message")
        return {"role": role, **message["kwargs"]}
    if isinstance(message.get("data"), dict) and "content" not in message:
        return {"type": message.get("type"), **message["data"]}
    return dict(message)


def _events(message: Part) -> Iterator[Event]:
    kind = str(message.get("type"))
    if "role" not in message and (kind in _PARTS or _ASIDE.fullmatch(kind)):
        yield from _PARTS[kind](message) if kind in _PARTS else ()
        return
    role = _ROLES[(message.get("role") or kind.removesuffix("MessageChunk")).strip().lower()]
    content = first_of(message, "parts", "content", "refusal")
    parts = content if isinstance(content, list) else [content]
    typed = [part for part in parts if isinstance(part, dict) and str(part.get("type")) in _PARTS]
    inner = [event for part in typed for event in _PARTS[part["type"]](part)]
    if role == "tool" and not inner:
        failed = message.get("status") == "error" or message.get("is_error")
        yield _result(content, message.get("tool_call_id"), message.get("name"), failed)
        return
    yield from (event for event in inner if event.kind == "result" and role != "agent")
    if text := "\n".join(filter(None, map(_said, parts))).strip():
        if role == "system":
            yield from today_in(text)
        else:
            yield Event("user" if role == "user" else "agent", text)
    if role == "agent":
        # LangChain lists a call twice: as its provider wrote it, and in `tool_calls`.
        yield from inner or itertools.chain(*map(_tool_call, _listed_calls(message)))


def _listed_calls(message: Part) -> list[Part]:
    for holder in (message, message.get("additional_kwargs") or {}):
        # `function_call` is the form from before parallel calls.
        if calls := unpacked(holder.get("tool_calls") or holder.get("function_call")):
            return calls if isinstance(calls, list) else [calls]
    return []


def _said(part: Any) -> str:
    if not isinstance(part, dict):
        return text_of(part)
    if part.get("type", "text") in ("text", "input_text", "output_text", "refusal"):
        text = first_of(part, "text", "content", "refusal")
        return text_of(text.get("value") if isinstance(text, dict) else text)
    return ""


def today_in(prompt: str) -> Iterator[Event]:
    if found := _TODAY.search(prompt):
        yield Event("today", " ".join(filter(None, found.groups())))
