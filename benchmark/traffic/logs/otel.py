"""Reads OpenTelemetry's GenAI spans: OTLP JSON, Jaeger's JSON, or a span as an SDK prints it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from benchmark.imports.readers.transcript import text_of
from benchmark.traffic.logs.api_calls import Record
from benchmark.traffic.logs.events import (
    Event,
    Level,
    Piece,
    Unreadable,
    called,
    first_of,
    moment,
)
from benchmark.traffic.logs.messages import read_messages, result_text, today_in
from benchmark.traffic.spelling import unpacked

BATCHES = ("resourceSpans", "resource_spans", "resourceLogs", "batches")
_NESTING = (
    *BATCHES,
    *("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "spans"),
    *("scopeLogs", "logRecords"),
)
_TRACES = ("traceId", "trace_id", "traceID")
_STARTS = (
    *("startTimeUnixNano", "start_time_unix_nano", "startTime", "start_time", "timestamp"),
    "timeUnixNano",
)
# OpenLLMetry's spelling, and the conventions' own before they had `gen_ai.input.messages`.
_NUMBERED = re.compile(r"gen_ai\.(prompt|completion)\.(\d+)\.(?:tool_calls\.(\d+)\.)?([\w.]+)")


def is_span(record: Record) -> bool:
    return bool(record.keys() & {*_NESTING, "attributes", "spanId", "spanID", "span_id"})


def read_span(span: Record) -> Iterator[Piece]:
    if isinstance(inner := first_of(span, *_NESTING), list):
        yield from (piece for each in inner for piece in read_span(each))
        return
    attributes = _mapping(first_of(span, "attributes", "tags"))
    for event in span.get("events") or ():
        attributes = _mapping(event.get("attributes")) | attributes
    if not any(key.startswith("gen_ai.") for key in attributes):
        return
    operation = attributes.get("gen_ai.operation.name")
    if operation == "execute_tool" or "gen_ai.tool.name" in attributes:
        level, events = Level.TOOL, _tool_span(span, attributes)
    else:
        level = Level.AGENT if str(operation).startswith("invoke_") else Level.MODEL
        events = (
            *today_in(text_of(attributes.get("gen_ai.system_instructions"))),
            *read_messages(_messages(attributes, "input", "prompt")),
            *read_messages(_messages(attributes, "output", "completion"), "assistant"),
        )
    yield Piece(
        events,
        moment(first_of(span, *_STARTS)),
        trace=text_of(first_of(span, *_TRACES) or first_of(span.get("context"), *_TRACES)),
        thread=text_of(first_of(attributes, "gen_ai.conversation.id", "session.id")),
        level=level,
    )


def _tool_span(span: Record, attributes: Record) -> tuple[Event, ...]:
    call_id = text_of(attributes.get("gen_ai.tool.call.id"))
    status = first_of(span.get("status"), "code", "status_code")
    failed = status in (2, "2", "ERROR", "STATUS_CODE_ERROR") or "error.type" in attributes
    output = result_text(first_of(attributes, "gen_ai.tool.call.result", "tool_response"))
    result = Event("result", output, call_id=call_id, failed=failed)
    arguments = first_of(attributes, "gen_ai.tool.call.arguments", "tool_arguments")
    if arguments is None:
        return (result,)
    name = attributes.get("gen_ai.tool.name") or span["name"].removeprefix("execute_tool ")
    return called(name, arguments, call_id), result


def _messages(attributes: Record, side: str, older: str) -> Any:
    if whole := first_of(attributes, f"gen_ai.{side}.messages", f"gen_ai.{older}"):
        if isinstance(whole, str) and whole.lstrip()[:2] == "[{" and unpacked(whole) is whole:
            raise Unreadable("its messages are cut short; raise the limit on an attribute's length")
        return whole
    messages: dict[int, Record] = defaultdict(dict)
    calls: dict[int, dict[int, Record]] = defaultdict(lambda: defaultdict(dict))
    for key, value in attributes.items():
        if (found := _NUMBERED.fullmatch(key)) and found[1] == older:
            message = messages[int(found[2])]
            holder = calls[int(found[2])][int(found[3])] if found[3] else message
            holder[found[4].removeprefix("function.")] = value
    role = "user" if side == "input" else "assistant"
    return [
        {"role": role, "tool_calls": [call for _, call in sorted(calls[at].items())]} | message
        for at, message in sorted(messages.items())
    ]


def _mapping(attributes: Any) -> Record:
    if isinstance(attributes := unpacked(attributes), dict):
        return attributes
    return {each["key"]: _value(each.get("value")) for each in attributes or ()}


def _value(value: Any) -> Any:
    """OTLP wraps a value in the name of its type."""
    if not isinstance(value, dict):
        return value
    for kind, inner in value.items():
        if kind.startswith("array"):
            return [_value(each) for each in inner.get("values", ())]
        if kind.startswith("kvlist"):
            return _mapping(inner.get("values"))
        return int(inner) if kind.startswith("int") else inner
    return None
