"""Reads what was sent to OpenAI's or Anthropic's API, with or without the reply."""

from collections.abc import Iterator
from typing import Any

from benchmark.imports.readers.transcript import text_of
from benchmark.traffic.logs.events import Event, Piece, first_of, moment
from benchmark.traffic.logs.messages import is_message, read_messages, today_in
from benchmark.traffic.spelling import unpacked

Record = dict[str, Any]
THREADS = ("conversation_id", "thread_id", "session_id")
_HISTORY = ("messages", "input", "items", "conversation", "history")
_TIMES = ("created_at", "created", "timestamp", "start_time", "started_at", "time", "date")


def is_api_call(record: Record) -> bool:
    request = _body(record, "request")
    return history_in(request) is not None or record.get("object") == "response"


def read_api_call(record: Record) -> Iterator[Piece]:
    request, response = _body(record, "request"), _body(record, "response")
    holders = (record, request, response, record.get("metadata"), request.get("metadata"))

    def named(*keys: str) -> Any:
        return next(filter(None, (first_of(each, *keys) for each in holders)), None)

    kept = named("conversation")
    kept = kept.get("id") if isinstance(kept, dict) else kept if isinstance(kept, str) else None
    own = response.get("id") if isinstance(response.get("output"), list) else None
    yield Piece(
        (*asked(request), *answered(response or record)),
        moment(named(*_TIMES)),
        trace=text_of(own),
        thread=text_of(named(*THREADS) or kept),
        follows=text_of(named("previous_response_id")),
    )


def _body(record: Record, side: str) -> Record:
    """A proxy or a batch wraps each side."""
    found = unpacked(first_of(record, side, f"{side}_body") or record)
    inner = unpacked(first_of(found, "body", "json"))
    return inner if isinstance(inner, dict) else found if isinstance(found, dict) else {}


def history_in(request: Any) -> Any:
    """The messages that a request holds. For the Responses API, they may be bare text."""
    for key in _HISTORY if isinstance(request, dict) else ():
        found = unpacked(request.get(key))
        if isinstance(found, list) or (key == "input" and isinstance(found, str)):
            return found
        if is_message(found) or (found := history_in(found)) is not None:
            return found
    return None


def asked(request: Any) -> tuple[Event, ...]:
    history = history_in(request)
    # LangChain gives a model a batch of one conversation.
    while isinstance(history, list) and len(history) == 1 and _is_batch(history[0]):
        history = history[0]
    prompt = text_of(first_of(request, "system", "instructions"))
    return (*today_in(prompt), *read_messages(history))


def _is_batch(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(each, str) for each in value)


def answered(response: Any) -> tuple[Event, ...]:
    if is_message(response):
        return read_messages({"role": "assistant"} | response if "lc" not in response else response)
    found = first_of(response, "choices", "generations", "message", "output", "response")
    if isinstance(found, str):
        return read_messages(found, "assistant")
    if isinstance(found, list) and all(map(is_message, found)):
        return read_messages(found)
    # Of several choices, the first.
    while isinstance(found, list) and found:
        found = found[0]
    return answered(found) if isinstance(found, dict) else ()
