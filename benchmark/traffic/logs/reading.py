"""Reads a file or a folder of logs, and tells their formats apart by their content."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from benchmark.imports.readers import tau2
from benchmark.imports.readers.json_stream import MAX_LARGE_RECORD, JsonStream
from benchmark.imports.upload import FileError, Upload, opened
from benchmark.traffic.logs import api_calls, atif, langsmith, otel, results
from benchmark.traffic.logs.api_calls import Record
from benchmark.traffic.logs.conversations import LoggedConversation, Place, Placed, joined
from benchmark.traffic.logs.events import Event, Piece, Unreadable, first_of, moment
from benchmark.traffic.logs.messages import is_message, read_messages
from sandbox.errors import InputError
from sandbox.suites.manifest import walk


@dataclass(frozen=True)
class Format:
    name: str
    holds: Callable[[Record], bool]
    read: Callable[[Record], Iterator[Piece]]


# A record is in the first format that holds it.
FORMATS = (
    Format("tau-bench or tb infer", results.is_result, results.read_result),
    Format("ATIF", atif.is_trajectory, atif.read_trajectory),
    Format("LangSmith", langsmith.is_run, langsmith.read_run),
    Format("OpenAI or Anthropic", api_calls.is_api_call, api_calls.read_api_call),
    Format("OpenTelemetry", otel.is_span, otel.read_span),
)
# In place of a record: the file is a run of tau2-bench, whose reader takes it whole.
_TAU2 = object()
_KNOWN = "OpenAI, Anthropic, LangSmith, OpenTelemetry or ATIF"
# The keys under which one object lists many records.
_LISTS = {*otel.BATCHES, "runs", "traces", "conversations", "data"}


@dataclass(frozen=True)
class Skipped:
    place: Place
    reason: str


@dataclass
class Log:
    conversations: list[LoggedConversation] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def read_log(source: Path) -> Log:
    """What cannot be read is listed, and the rest goes on."""
    try:
        files = walk(source)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None
    if not files:
        raise InputError(f"{source}: {'it is empty' if source.exists() else 'it is missing'}")
    log, pieces, shared = Log(), list[Placed](), dict[Event, Event]()
    for file in files:
        before = len(pieces) + len(log.skipped)
        for line, found in _file(file):
            if isinstance(found, str):
                log.skipped.append(Skipped(Place(str(file), line), found))
                continue
            # Each request repeats the history, which would take memory by its square.
            events = tuple(shared.setdefault(each, each) for each in found.events)
            pieces.append((Place(str(file), line), replace(found, events=events)))
        if before == len(pieces) + len(log.skipped):
            log.skipped.append(Skipped(Place(str(file)), "it holds no conversation"))
    log.conversations = joined(pieces)
    return log


def _file(path: Path) -> Iterator[tuple[int, Piece | str]]:
    """Each piece, or the reason why a record gave none."""
    try:
        with opened(path, "the file") as upload:
            try:
                yield from _pieces(upload)
            except FileError as fault:
                yield fault.line or 0, str(fault)
    except InputError as error:
        yield 0, str(error).removeprefix("the file: ")


def _pieces(upload: Upload) -> Iterator[tuple[int, Piece | str]]:
    if upload.head.startswith(b"PAR1"):
        raise FileError(None, "it is Parquet; save it as JSON Lines")
    stream = JsonStream(upload, MAX_LARGE_RECORD)
    if stream.peek() not in "{[":
        raise FileError(stream.line, "it is not JSON or JSON Lines")
    # A file of messages, one to a line, is one conversation.
    loose: list[Any] = []
    damaged = False
    while start := stream.peek():
        line, listed = stream.line, list[Any]()
        try:
            for at, record, in_a_list in _records(stream):
                if record is _TAU2:
                    yield from _tau2(upload)
                    return
                if is_message(record) and not api_calls.is_api_call(record):
                    (listed if in_a_list else loose).append(record)
                else:
                    yield from ((at, found) for found in _record(record))
        except FileError as fault:
            stream.skip_damage(line)
            if not (damaged and start in ",]"):
                # A record that was cut short shows that only where the next one starts.
                cut = fault.line == stream.line and stream.peek()
                yield line if cut else fault.line or line, str(fault)
            damaged, listed = True, []
        yield from ((line, found) for found in _record(listed) if listed)
    # With a message missing, a conversation would say something else.
    for messages in () if damaged else _by_thread(loose):
        yield from ((0, found) for found in _record(messages))


def _tau2(upload: Upload) -> Iterator[tuple[int, Piece | str]]:
    try:
        yield from ((each.line, results.graded_piece(each)) for each in tau2.read(upload).results)
    except FileError as fault:
        yield fault.line or 0, str(fault)


def _records(stream: JsonStream) -> Iterator[tuple[int, Any, bool]]:
    """Of the next value. One object may be a whole export, so its lists are read item by item."""
    line, record, listing = stream.line, {}, False
    if stream.peek() == "[":
        yield from ((*item, True) for item in stream.items())
    elif stream.peek() != "{":
        yield line, stream.value(), False
    else:
        for key in stream.fields():
            if key == "simulations":
                yield line, _TAU2, False
            if key in _LISTS and stream.peek() == "[" and "messages" not in record:
                listing = True
                yield from ((*item, True) for item in stream.items())
            else:
                record[key] = stream.value()
        if not listing or "messages" in record:
            yield line, record, False


def _by_thread(messages: list[Record]) -> list[list[Record]]:
    threads: dict[str, list[Record]] = {}
    for message in messages:
        threads.setdefault(str(first_of(message, *api_calls.THREADS)), []).append(message)
    return list(threads.values())


def _record(record: Any) -> list[Piece] | list[str]:
    format = None
    try:
        if isinstance(record, list):
            at = moment(first_of(record[0], "timestamp", "created_at")) if record else None
            return [Piece(read_messages(record), at)]
        if isinstance(record, dict):
            format = next((each for each in FORMATS if each.holds(record)), None)
        return list(format.read(record)) if format else [f"it is no log of {_KNOWN}"]
    except (Unreadable, FileError) as fault:
        return [str(fault)]
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
        return [f"it lacks a part that a log of {format.name if format else _KNOWN} has"]
