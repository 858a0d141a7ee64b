"""The record of one conversation."""

import operator
import re
from collections.abc import Iterable
from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from sandbox.text import json_or_text

DONE = "<DONE>"
MAX_ARGUMENT_DEPTH = 32
METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
READING_METHODS = METHODS[:3]
# The one tool of an HTTP back end that has no OpenAPI document.
ANY_REQUEST = "http_request"
_READING = re.compile(r"(^|_)(get|list|search|find|check|look_?up|verify|validate|quote)(_|$)")


class Record(BaseModel):
    """An immutable value that is stored as JSON."""

    model_config = ConfigDict(frozen=True)


class Usage(Record):
    """Token counts in disjoint buckets. Reasoning is part of `output`."""

    input: int = Field(default=0, ge=0)
    cache_read: int = Field(default=0, ge=0)
    cache_write: int = Field(default=0, ge=0)
    output: int = Field(default=0, ge=0)

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write

    @classmethod
    def from_totals(cls, prompt: int, output: int, read: int = 0, written: int = 0) -> "Usage":
        """From a provider whose prompt count includes the cached tokens."""
        fresh = max(prompt - read - written, 0)
        return cls(input=fresh, cache_read=read, cache_write=written, output=output)


class Tool(Record):
    name: str
    description: str = ""
    parameters: dict[str, Any]
    # What its results should look like, if the server says. The agent is not shown this.
    result_schema: dict[str, Any] = Field(default={}, exclude=True)
    ends_conversation: bool = False
    # A built-in tool has no server behind it.
    builtin: bool = False
    # What the tool declares. None leaves it to a guess from the name.
    read_only: bool | None = None
    # The user's own, such as a switch on their phone. The agent can neither see nor call it.
    for_user: bool = Field(default=False, exclude=True)
    # For an app's screen, and so never offered to the agent.
    for_app: bool = Field(default=False, exclude=True)
    # As its server lists them: `title`, `annotations` and `outputSchema`. For MCP clients only.
    listed: dict[str, Any] = Field(default={}, exclude=True)

    @property
    def only_reads(self) -> bool:
        return named_like_a_look_up(self.name) if self.read_only is None else self.read_only


def named_like_a_look_up(tool: str) -> bool:
    line = request_named(tool, {})
    return line[0] in READING_METHODS if line else bool(_READING.search(tool))


def request_named(tool: str, arguments: dict[str, Any]) -> tuple[str, str] | None:
    """The HTTP method and path of a call that names them, as `GET /orders/7` does."""
    method, _, target = tool.partition(" ")
    if tool == ANY_REQUEST:
        method, target = str(arguments.get("method")).upper(), str(arguments.get("path"))
    return (method, target) if method in METHODS and target.startswith("/") else None


def is_look_up(tool: str, arguments: dict[str, Any] | None, tools: Iterable[Tool]) -> bool:
    if line := request_named(tool, arguments or {}):
        return line[0] in READING_METHODS
    return any(each.name == tool and each.only_reads for each in tools)


class Call(Record):
    id: str = ""
    name: str
    # As the model wrote them, which need not be JSON.
    arguments: str
    # The user makes it, with a tool of their own.
    by_user: bool = Field(default=False, exclude_if=operator.not_)

    def parsed(self) -> dict[str, Any] | None:
        """The arguments, or None unless they are a JSON object that a server can take."""
        value = json_or_text(self.arguments.strip() or "{}")
        return value if isinstance(value, dict) and _fits(value, MAX_ARGUMENT_DEPTH) else None


def _fits(value: Any, depth: int) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return depth > 0 and all(_fits(item, depth - 1) for item in value)
    return True


class Finish(StrEnum):
    """Why a model's reply stopped, where that was not its own choice."""

    # The limit on a reply's tokens cut it off.
    LENGTH = "length"
    # The model or its provider's filter declined to go on.
    REFUSAL = "refusal"


class Breach(Record):
    """A check that held until the agent wrote something."""

    check: str
    # Those of the tables that it reads that were written, and the rows that it then returned.
    tables: tuple[str, ...] = ()
    rows: tuple[dict[str, Any], ...] = ()
    # In evidence, where it is known: the call's number, from 1, and its tool.
    call: int = 0
    tool: str = ""


class Step(Record):
    """One message. A tool step carries the call that it answers, so ids need not be unique."""

    role: Literal["user", "agent", "tool", "harness"]
    text: str = ""
    calls: tuple[Call, ...] = ()
    answers: Call | None = None
    failed: bool = False
    # The kind of fault that was injected into this result. The agent is not told.
    fault: str = ""
    # The harness answered in the tool's place, and the call was not made.
    held: bool = False
    # The calls to outside services that the server made for this result, and that were refused.
    refused: tuple[str, ...] = Field(default=(), exclude_if=operator.not_)
    # The `always` checks that this call broke, and whether it set off the task's `meanwhile`.
    # The agent is told of neither.
    broke: tuple[Breach, ...] = Field(default=(), exclude_if=operator.not_)
    set_off: bool = Field(default=False, exclude_if=operator.not_)
    # What the user was told straight from this result, without the agent.
    shown: str = ""
    reasoning: str = ""
    finish: Finish | None = None
    seconds: float | None = None
    usage: Usage | None = None
    # The provider's own form of an agent step, sent back unchanged. Only the journal stores it.
    wire: Any = Field(default=None, exclude=True)
    # The `structuredContent` that a team's own server gave with this result.
    structured: Any = Field(default=None, exclude=True)
    # The server's own words, where `text` goes on with structured content that they leave out.
    summary: str = Field(default="", exclude=True)
    # What a team's HTTP back end answered, as a `Response`.
    response: Any = Field(default=None, exclude=True)

    @property
    def said(self) -> str:
        return self.text.replace(DONE, "").strip()

    @property
    def users_own(self) -> bool:
        """Whether it is the user's call or its result, of which the agent learns nothing."""
        return self.answers.by_user if self.answers else self.role == "user" and bool(self.calls)


class Ending(StrEnum):
    DONE = "done"
    END_TOOL = "end_tool"
    USER_LEFT = "user_left"
    NO_USER = "no_user"
    TURN_LIMIT = "turn_limit"
    CALL_LIMIT = "call_limit"
    TIME_LIMIT = "time_limit"
    EMPTY_REPLIES = "empty_replies"
    CONTEXT_FULL = "context_full"
    REFUSED = "refused"
    FAULT = "fault"
    INTERRUPTED = "interrupted"
    UNKNOWN = "unknown"

    @property
    def clean(self) -> bool:
        return self in (Ending.DONE, Ending.END_TOOL, Ending.USER_LEFT)

    @property
    def breakdown(self) -> bool:
        """The agent broke down, and fails whatever the state."""
        return self in (
            Ending.CALL_LIMIT,
            Ending.TIME_LIMIT,
            Ending.EMPTY_REPLIES,
            Ending.CONTEXT_FULL,
            Ending.REFUSED,
        )


class Trace(Record):
    steps: tuple[Step, ...] = ()
    ending: Ending = Ending.UNKNOWN
    detail: str = ""
    # The hosts that an agent class tried, and may not reach.
    kept_from: tuple[str, ...] = Field(default=(), exclude_if=operator.not_)

    @property
    def replies(self) -> list[str]:
        return [step.said for step in self.steps if step.role == "agent" and step.said]

    @property
    def last_reply(self) -> str:
        return self.replies[-1] if self.replies else ""

    @property
    def results(self) -> list[Step]:
        """Of the agent's calls."""
        return [step for step in self.all_results if not step.users_own]

    @property
    def all_results(self) -> list[Step]:
        """Of the agent's calls and the user's, but for those that the harness held back."""
        return [step for step in self.steps if step.role == "tool" and not step.held]


def reports_error(result: str) -> bool:
    """Whether a tool reported a failure as an ordinary result."""
    if '"error"' not in result:
        return False
    value = json_or_text(result)
    # A stored row may well have a column that says "error".
    if not isinstance(value, dict) or "id" in value:
        return False
    return bool(value.get("error")) or value.get("status") == "error"
