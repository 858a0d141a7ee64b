"""An episode's tools as an MCP client meets them, on the official SDK's server."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from mcp import types
from mcp.server import NotificationOptions, Server, ServerRequestContext
from mcp.server.models import InitializationOptions
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic import ValidationError

from sandbox.text import json_or_text
from sandbox.trace import Step, Tool


@dataclass(frozen=True)
class ToolAnswer:
    text: str
    failed: bool = False
    # The server's own, if the text is as the server gave it.
    structured: Any = None
    # The tools from here on, if the call changed them.
    tools: Sequence[Tool] | None = None

    @classmethod
    def of(cls, text: str, result: Step, tools: Sequence[Tool] | None) -> "ToolAnswer":
        """`text` has any note. A client may read structured content alone, and must miss none."""
        untouched = text == result.text and not result.fault
        return cls(text, result.failed, result.structured if untouched else None, tools)


class OfferingServer(Server[Any]):
    """Offers one trial's tools."""

    def __init__(
        self,
        call: Callable[[str, dict[str, Any]], Awaitable[ToolAnswer]],
        tools: Sequence[Tool],
        with_schemas: bool,
        instructions: str | None = None,
    ) -> None:
        """A client refuses a result that breaks its schema, so `with_schemas` promises none do."""
        self._call, self._tools, self._with_schemas = call, tools, with_schemas
        self._changes = InMemorySubscriptionBus()
        self.listeners = ListenHandler(self._changes)
        super().__init__(
            "twentyfold",
            version="1",
            instructions=instructions,
            on_list_tools=self._list,
            on_call_tool=self._answer,
            on_subscriptions_listen=self.listeners,
            # Nothing here routes by header, and the SDK would list all tools at each call.
            get_tool_input_schema=lambda name: None,
        )

    def create_initialization_options(self, *_: Any, **__: Any) -> InitializationOptions:
        return super().create_initialization_options(NotificationOptions(tools_changed=True))

    async def announce(self, context: ServerRequestContext[Any]) -> None:
        """Tell a client of a revision without subscriptions that the tools have changed."""
        await context.session.send_tool_list_changed()

    async def _list(self, context: ServerRequestContext[Any], _: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(t, self._with_schemas) for t in self._tools])

    async def _answer(
        self, context: ServerRequestContext[Any], asked: types.CallToolRequestParams
    ) -> types.CallToolResult:
        answer = await self._call(asked.name, asked.arguments or {})
        if answer.tools is not None:
            self._tools = answer.tools
            await self._changes.publish(ToolsListChanged())
            if context.protocol_version in HANDSHAKE_PROTOCOL_VERSIONS:
                await self.announce(context)
        return types.CallToolResult(
            content=[types.TextContent(text=answer.text)],
            structured_content=_structured(answer),
            is_error=answer.failed,
        )


def _structured(answer: ToolAnswer) -> dict[str, Any] | None:
    """A JSON object in the text serves too, and goes before a library's wrapping of it."""
    given = answer.structured if isinstance(answer.structured, dict) else None
    if given is None or list(given) == ["result"]:
        return value if isinstance(value := json_or_text(answer.text), dict) else given
    return given


def _listed(tool: Tool, with_schema: bool) -> types.Tool:
    output = tool.result_schema if with_schema and "outputSchema" in tool.listed else {}
    title = tool.listed.get("title")
    return types.Tool(
        name=tool.name,
        title=title if isinstance(title, str) else None,
        description=tool.description,
        input_schema=tool.parameters | {"type": "object"},
        output_schema=output if output.get("type") == "object" else None,
        annotations=_hints(tool),
    )


def _hints(tool: Tool) -> types.ToolAnnotations | None:
    """Only what is declared. A guess from a tool's name must not spare a write its approval."""
    try:
        hints = types.ToolAnnotations.model_validate(tool.listed.get("annotations", {}))
    except ValidationError:
        hints = types.ToolAnnotations()
    hints.read_only_hint = tool.read_only
    if tool.read_only and hints.destructive_hint:
        hints.destructive_hint = None
    return hints if hints.model_dump(exclude_none=True) else None
