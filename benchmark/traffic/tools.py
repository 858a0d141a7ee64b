"""Matches the tools that an agent logged with those of a domain."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.utils.text import slugify

from benchmark.traffic.logs.conversations import LoggedCall
from benchmark.traffic.spelling import snake_case, unpacked
from sandbox.text import leaves
from sandbox.trace import Call, Tool, named_like_a_look_up, request_named

# Tools that agents bring with them, which leave no record.
_AGENTS_OWN = re.compile(
    r"think|calculat(e|or)|final_(result|answer)|(transfer|handoff)_to_\w+|(fetch|read|view)_\w+"
)
# What a client puts before a name: mcp__shop__, functions. or shop:
_PREFIX = re.compile(r"^.*(__|[.:/])(?=[A-Za-z]\w*$)")
_AFTER_A_PLURAL = re.compile(r"(?<=s/)[^/{]+")


@dataclass(frozen=True)
class MatchedCall:
    # The domain's name for it, or the log's if the domain has none.
    tool: str
    arguments: dict[str, Any]
    result: str
    turn: int
    writes: bool
    known: bool
    # The same for every call of one tool, even where a request's path holds an id.
    operation: str
    # Its arguments that choose among a few, and so stand for a decision.
    choices: tuple[str, ...] = ()


class Matcher:
    def __init__(
        self,
        tools: tuple[Tool, ...],
        tool_for: Callable[[Call], Tool | None],
        renamed: dict[str, str],
    ) -> None:
        """`renamed` gives a logged tool's name in the domain, or nothing to leave its calls out."""
        self._tools, self._tool_for, self._renamed = tools, tool_for, renamed

    def match(self, calls: list[LoggedCall]) -> list[MatchedCall]:
        kept = [call for call in calls if self._renamed.get(call.tool) != ""]
        requests = any("/" in self._renamed.get(call.tool, call.tool) for call in kept)
        given = leaves([[call.arguments, unpacked(call.result)] for call in calls if requests])
        values = {slugify(value) for _, value in given if isinstance(value, str)}
        return [self._match(call, values) for call in kept]

    def _match(self, call: LoggedCall, values: set[str]) -> MatchedCall:
        name, arguments = self._renamed.get(call.tool, call.tool), call.arguments
        if request_named(name, {}):
            name, arguments = _filled_in(name, arguments)
        line = request_named(name, arguments)
        request = " ".join(line) if line else ""
        tool = self._tool_for(Call(name=request or name, arguments="{}"))
        if tool is None and (tool := self._namesake(name)):
            name = tool.name
        plain = snake_case(_PREFIX.sub("", name))
        reads = named_like_a_look_up(request or plain) or bool(_AGENTS_OWN.fullmatch(plain))
        operation = tool.name if tool else request or name
        if line and " " in operation:
            operation = _without_ids(operation.partition("?")[0], values)
        if tool and not line:
            arguments = _fitted(arguments, tool.parameters)
        writes = not (tool.only_reads if tool else reads)
        choices = _choices(arguments, tool) if tool and writes else ()
        return MatchedCall(
            name, arguments, call.result, call.turn, writes, bool(tool), operation, choices
        )

    def _namesake(self, name: str) -> Tool | None:
        """FastAPI names an operation by its function, its path and its method."""
        plain = snake_case(_PREFIX.sub("", name))
        alike = [each for each in self._tools if snake_case(each.name) == plain]
        longer = re.compile(rf"{re.escape(plain)}_\w+_(get|post|put|patch|delete)")
        alike = alike or [each for each in self._tools if longer.fullmatch(each.name)]
        return alike[0] if len(alike) == 1 else None


def _without_ids(request: str, values: set[str]) -> str:
    """An id has a digit or an @, or follows a plural and is one of the `values`: /users/ann."""
    request = re.sub(r"(?<=/)(?!v\d+/)[^/]*[\d@][^/]*", "{id}", request)
    return _AFTER_A_PLURAL.sub(lambda at: "{id}" if slugify(at[0]) in values else at[0], request)


def _filled_in(request: str, arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """`POST /orders/{order_id}/refund` takes its id from the arguments."""
    rest = dict(arguments)
    return re.sub(r"\{(\w+)\}", lambda name: str(rest.pop(name[1], name[0])), request), rest


def _fitted(arguments: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    """An agent's tool may call `order_id` what the operation behind it calls `id` or `order`."""
    lacking = [name for name in schema.get("properties", ()) if name not in arguments]

    def own(name: str) -> str:
        plain = snake_case(name)
        alike = [
            each
            for each in lacking
            if f"_{plain}".endswith(f"_{snake_case(each)}")
            or snake_case(each).endswith(f"_{plain}")
        ]
        alike = alike or [each for each in lacking if plain == f"{snake_case(each)}_id"]
        if name in schema.get("properties", ()) or len(alike) != 1:
            return name
        lacking.remove(alike[0])
        return alike[0]

    return {own(name): value for name, value in arguments.items()}


def _choices(arguments: dict[str, Any], tool: Tool) -> tuple[str, ...]:
    def is_choice(schema: Any) -> bool:
        if not isinstance(schema, dict):
            return False
        target = tool.parameters.get("$defs", {}).get(str(schema.get("$ref")).rpartition("/")[2])
        return "enum" in schema or any(map(is_choice, (target, *schema.get("anyOf", ()))))

    schemas = tool.parameters.get("properties", {})
    return tuple(
        str(value) if isinstance(value, str) else name if value else f"not {name}"
        for name, value in sorted(arguments.items())
        if isinstance(value, bool) or (isinstance(value, str) and is_choice(schemas.get(name)))
    )
