"""Reads LangSmith's runs, as its API, its SDK, its command line or a dataset gives them."""

from collections.abc import Iterator
from typing import Any

from benchmark.imports.readers.transcript import text_of
from benchmark.traffic.logs.api_calls import THREADS, Record, answered, asked, history_in
from benchmark.traffic.logs.events import Event, Level, Piece, called, first_of, moment
from benchmark.traffic.logs.messages import is_message, read_messages, result_text
from benchmark.traffic.spelling import unpacked


def is_run(record: Record) -> bool:
    return "run_type" in record or isinstance(record.get("inputs"), dict)


def read_run(run: Record, trace: str = "") -> Iterator[Piece]:
    own = first_of(run, "trace_id", "parent_run_id", "run_id", "id")
    trace = trace or text_of(own)
    inputs, outputs = unpacked(run.get("inputs")) or {}, unpacked(run.get("outputs")) or {}
    kind, events = run.get("run_type"), tuple[Event, ...]()
    level = {"llm": Level.MODEL, "tool": Level.TOOL}.get(kind or "", Level.AGENT)
    if level is Level.TOOL:
        events = _tool_run(run, inputs, outputs)
    elif level is Level.MODEL or not run.get("parent_run_id"):
        events = _said(inputs, outputs)
    # A run's own `session_id` is its project's.
    extra = unpacked(run.get("extra"))
    metadata = first_of(extra, "metadata") or first_of(run, "custom_metadata", "metadata")
    thread = run.get("thread_id") or first_of(metadata, *THREADS)
    at = moment(first_of(run, "start_time", "created_at"))
    yield Piece(events, at, trace, text_of(thread), level=level)
    for child in run.get("child_runs") or ():
        yield from read_run({"parent_run_id": trace} | child, trace)


def _said(inputs: Any, outputs: Any) -> tuple[Event, ...]:
    before = asked(inputs) or read_messages(first_of(inputs, "question", "query", "message"))
    if not isinstance(state := first_of(outputs, "messages"), list):
        return (*before, *answered(outputs))
    # A graph gives back all of its messages, and a model only the new ones.
    after = read_messages(state)
    whole = history_in(inputs) is None or any(each.kind == "user" for each in after)
    return after if whole and after[:1] and after[0].kind != "agent" else (*before, *after)


def _tool_run(run: Record, inputs: Any, outputs: Any) -> tuple[Event, ...]:
    if isinstance(inputs, dict) and list(inputs) == ["input"]:
        inner = unpacked(inputs["input"])
        inputs = inner if isinstance(inner, dict) else inputs
    output = outputs["output"] if list(outputs) == ["output"] else outputs
    result = Event("result", result_text(output), failed=bool(run.get("error")))
    if is_message(output) and ("tool_call_id" in output or "lc" in output):
        result = next(iter(read_messages(output)), result)
    return called(run.get("name"), inputs, result.call_id), result
