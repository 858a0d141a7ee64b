"""Which calls read and which write, and what a call is called."""

import contextlib
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from sandbox.trace import Call, Tool, named_like_a_look_up, request_named

# Imports declare nothing about their tools, so names are all there is to go by.
_ALSO_READING = re.compile(r"(^|_)(read|fetch|query|view|show|retrieve)(_|$)")
_THINKING = re.compile(r"think|calculate")
_MOST_WORDS = 5


class ToolKinds:
    def __init__(self, tools: Iterable[Tool] = ()) -> None:
        self._tools = {tool.name: tool for tool in tools}

    def reads(self, name: str) -> bool:
        if (tool := self._tools.get(name)) and tool.read_only is not None:
            return tool.read_only
        by_its_verb = not request_named(name, {}) and _ALSO_READING.search(name)
        return named_like_a_look_up(name) or bool(by_its_verb)

    def writes(self, name: str) -> bool:
        builtin = name in self._tools and self._tools[name].builtin
        return not (self.reads(name) or builtin or _THINKING.fullmatch(name))


def name_of(call: Call) -> str:
    """The one tool that sends any request goes by the request, as a reference's call does."""
    line = request_named(call.name, call.parsed() or {})
    return " ".join(line) if line else call.name


def arguments_of(call: Call) -> dict[str, Any]:
    given = call.parsed() or {}
    body = given.get("body", {}) if name_of(call) != call.name else given
    return body if isinstance(body, dict) else given


def in_utc(value: Any) -> Any:
    """One spelling for a moment, whichever time zone a call gives it in."""
    if isinstance(value, str) and ":" in value:
        with contextlib.suppress(ValueError, OverflowError):
            if (moment := datetime.fromisoformat(value)).tzinfo:
                return moment.astimezone(UTC).isoformat()
    return value


def is_a_note(value: Any) -> bool:
    """A note or a summary, which no two trials word alike."""
    return isinstance(value, str) and len(value.split()) > _MOST_WORDS
