"""Joins the pieces of a log into whole conversations."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from benchmark.traffic.logs.events import Event, Level, Piece, first_of, moment
from benchmark.traffic.spelling import unpacked
from sandbox.text import without_thoughts
from sandbox.trace import DONE, Call, reports_error

# As tools, the OpenAI Agents SDK, Pydantic AI, FastAPI and HTTP clients word a failure.
_FAILURE = re.compile(
    r"\s*((?i:error\b|exception\b|failed\b)|\w+(Error|Exception)\b|Traceback|HTTP [45]\d\d\b"
    r'|An error occurred|\{\s*"detail"\s*:\s*(\[|"[^"]*"\s*\})'
    r'|\{\s*"(ok|success)"\s*:\s*false|.*Fix the errors and try again\.\s*$)',
    re.DOTALL,
)
# What a simulated user says to its harness.
_MARKER = re.compile(rf"###[A-Z-]+###|{DONE}")
_GREETING = re.compile(r"(?i)\W*(hi|hello|hey|good \w+)( there)?\W*")
_FAREWELL = re.compile(r"(?i)thank|\bbye|goodbye|that.s (all|it)|that is all|^\W*$")


@dataclass(frozen=True)
class Place:
    file: str
    line: int = 0


@dataclass(frozen=True)
class LoggedCall:
    tool: str
    arguments: dict[str, Any]
    # How many messages the user had sent.
    turn: int
    result: str = ""
    failed: bool = False


@dataclass(frozen=True)
class LoggedConversation:
    place: Place
    said: tuple[str, ...]
    replies: tuple[str, ...]
    # With those that failed.
    attempts: tuple[LoggedCall, ...]
    date: str
    graded_wrong: bool
    # Whether the agent spoke after its last call.
    finished: bool

    @property
    def calls(self) -> list[LoggedCall]:
        """A log may lack the results, so a call counts unless it is known to have failed."""
        return [call for call in self.attempts if not call.failed]


Placed = tuple[Place, Piece]


def joined(pieces: Iterable[Placed]) -> list[LoggedConversation]:
    """A log of requests holds every start of a conversation. Only the whole one is kept."""
    wholes = [_thread(traces) for traces in _threads(list(pieces))]
    starts, marks = set[int](), []
    for _, piece in wholes:
        mark = 0
        for event in (each for each in piece.events if each.kind != "today"):
            starts.add(mark)
            mark = hash((mark, event.kind, event.text, event.call_id))
        marks.append(mark)
    kept = zip(wholes, marks, strict=True)
    return [conversation(*whole) for whole, mark in kept if not mark or mark not in starts]


def _threads(pieces: list[Placed]) -> Iterator[list[list[Placed]]]:
    earlier = {piece.trace: piece.follows for _, piece in pieces if piece.follows}
    names = {piece.trace: piece.thread for _, piece in pieces if piece.thread}
    firsts: dict[str, str] = {}
    threads: dict[Any, dict[Any, list[Placed]]] = defaultdict(lambda: defaultdict(list))
    for number, (place, piece) in enumerate(pieces):
        first, chain = piece.trace, {piece.trace}
        while first not in firsts and first in earlier and earlier[first] not in chain:
            chain.add(first := earlier[first])
        firsts |= dict.fromkeys(chain, first := firsts.get(first, first))
        name = (names.get(first) or first) if first else piece.thread
        threads[name or number][piece.trace or number].append((place, piece))
    for traces in threads.values():
        yield list(traces.values())


def _thread(traces: list[list[Placed]]) -> Placed:
    def start(placed: Placed) -> datetime:
        return placed[1].at or datetime.min

    traces = sorted((sorted(each, key=start) for each in traces), key=lambda t: start(t[0]))
    place, first = traces[0][0]
    events = _merged([_trace([piece for _, piece in each]) for each in traces])
    return place, replace(first, events=tuple(events))


def _trace(spans: list[Piece]) -> list[Event]:
    """Calls to a model hold the most. The other spans stand in for what those leave out."""
    by_level = {
        level: [list(each.events) for each in spans if each.level is level and each.events]
        for level in Level
    }
    talk = by_level[Level.MODEL] if _has(by_level[Level.MODEL], "user", "result") else []
    talk = talk or by_level[Level.AGENT][:1]
    # A guardrail, a router or a writer of titles calls a model too, but never a tool.
    events = _merged([each for each in talk if _has([each], "call", "result")] or talk, True)
    of_tools = [event for each in by_level[Level.TOOL] for event in each]
    if not _has([events], "call"):
        end = len(events) - (bool(events) and events[-1].kind == "agent")
        return events[:end] + of_tools + events[end:]
    results = {each.call_id: each for each in of_tools if each.kind == "result" and each.call_id}
    for at, event in enumerate(events):
        if event.kind == "result" and (own := results.pop(event.call_id, None)) and own.failed:
            events[at] = event._replace(failed=True)
    return [*events, *results.values()]


def _has(lists: list[list[Event]], *kinds: str) -> bool:
    return any(event.kind in kinds for events in lists for event in events)


def _merged(parts: list[list[Event]], may_delegate: bool = False) -> list[Event]:
    """Each part may repeat all, some or none of those before it."""
    merged: list[Event] = []
    known: Counter[tuple[str, ...]] = Counter()
    waiting: set[str] = set()
    for events in parts:
        # What runs while a call is open is a subagent, and its "user" is the agent that called it.
        inner = may_delegate and bool(waiting - {event.call_id for event in events})
        seen: Counter[tuple[str, ...]] = Counter()
        for event in events:
            # A history may shorten its older results.
            text = "" if event.kind == "result" and event.call_id else event.text
            seen[key := (event.kind, text, event.call_id)] += 1
            if seen[key] <= known[key] or (inner and event.kind in ("user", "agent")):
                continue
            known[key] += 1
            merged.append(event)
            if event.kind in ("call", "result"):
                (waiting.add if event.kind == "call" else waiting.discard)(event.call_id)
    return merged


def conversation(place: Place, piece: Piece) -> LoggedConversation:
    said: list[str] = []
    replies: list[str] = []
    calls: list[LoggedCall] = []
    waiting: dict[str, list[int]] = defaultdict(list)
    date, settled = f"{piece.at:%Y-%m-%d %H:%M}" if piece.at else "", (0, 0)
    for event in piece.events:
        if event.kind == "today" and moment(event.text):
            date = date if date.startswith(event.text) else event.text
        elif event.kind == "user":
            text = _MARKER.sub("", event.text).strip()
            said += [text] * bool(text)
            if len(text) > 200 or "?" in text or not (settled[0] and _FAREWELL.search(text)):
                settled = len(said), -1
        elif event.kind == "agent" and (text := without_thoughts(_MARKER.sub("", event.text))):
            # An agent may have been made to answer in JSON.
            replies.append(str(first_of(unpacked(text), "message", "reply") or text))
            if settled[0] == len(said):
                settled = len(said), len(replies)
        elif event.kind == "call":
            arguments = Call(name=event.tool, arguments=event.text).parsed()
            waiting[event.call_id].append(len(calls))
            calls.append(LoggedCall(event.tool, arguments or {}, len(said), "", arguments is None))
            settled = len(said), -1
        elif event.kind == "result" and (open_calls := waiting[event.call_id]):
            # Ids may repeat between turns, and be missing. A turn's calls are answered in order.
            newest = (at for at in open_calls if calls[at].turn == calls[open_calls[-1]].turn)
            open_calls.remove(at := next(newest))
            text = _payload(event.text)
            failed = event.failed or bool(_FAILURE.match(text)) or reports_error(text)
            calls[at] = replace(calls[at], result=text, failed=failed or calls[at].failed)
    # The thanks and goodbyes at the end are no part of the task.
    said, replies = said[: settled[0]], replies[: settled[1]] if settled[1] > 0 else replies
    if len(said) > 1 and _GREETING.fullmatch(said[0]):
        said[:2] = [" ".join(said[:2])]
        calls = [replace(call, turn=max(call.turn - 1, 1)) for call in calls]
    return LoggedConversation(
        place, (*said,), (*replies,), (*calls,), date, piece.graded_wrong, settled[1] > 0
    )


def _payload(result: str) -> str:
    """Without what an MCP client has put around it."""
    if '"text"' not in result[:200]:
        return result
    value = unpacked(result)
    if isinstance(value, dict) and not value.get("isError"):
        value = value.get("content", [value])
    parts = value if isinstance(value, list) else []
    if len(parts) == 1 and isinstance(parts[0], dict) and parts[0].get("type") == "text":
        return str(parts[0].get("text"))
    return result
