"""One trial's sandbox: its private tool servers, spoken to over MCP."""

import contextlib
import copy
import time
from dataclasses import dataclass
from typing import Any, Literal

from sandbox.errors import InputError, SandboxError
from sandbox.guest.warming import HELLO
from sandbox.isolation.connection import Rejected, ToolServer
from sandbox.isolation.content import text_of
from sandbox.isolation.request_stamp import RequestStamp
from sandbox.search.typesense import Search
from sandbox.suites.task import TaskSpec, ToolChoice
from sandbox.text import parse_json, shorten
from sandbox.trace import Call, Step, Tool, reports_error

RESERVED = "__reserved__"
MAX_ARGUMENT_BYTES = 2**20
MAX_RESULT_BYTES = 4 * 2**20
MAX_STATE_BYTES = 128 * 2**20

# The tools that the agent may use, each with the name of its server.
Catalogue = dict[str, tuple[Tool, str]]


@dataclass(frozen=True)
class MadeCall:
    """Making these again in order brings a fresh sandbox to the same state."""

    call: Call
    at: float | None
    maker: Literal["agent", "user", "other"] = "agent"
    # Empty if it failed.
    result: str = ""


class Sandbox:
    def __init__(
        self, task: TaskSpec, servers: dict[str, ToolServer], search: Search, stamp: RequestStamp
    ) -> None:
        self._task = task
        self._servers = servers
        self.search = search
        self._stamp = stamp
        self._meanwhile = task.meanwhile
        self.catalogue: Catalogue = {}
        # What the task's `meanwhile` calls answered, once they are made.
        self.others_results: list[Step] = []
        self.made: list[MadeCall] = []
        self.init_results: dict[str, Any] = {}

    def start(self) -> None:
        for name, server in self._servers.items():
            server.request("initialize", HELLO, MAX_RESULT_BYTES)
            server.notify("notifications/initialized")
            text, failed = self._invoke(
                server, f"{RESERVED}init", {"config": self._task.setup[name]}
            )
            result = _json_or_text(text)
            if failed:
                raise setup_fault(self._task, name, result)
            self.init_results[name] = result

    def list_tools(self) -> Catalogue:
        """Ask the servers for their tools, and keep those that the domain offers."""
        self._stamp.aside("listing")
        served: dict[str, tuple[dict[str, Any], str]] = {}
        for name, server in self._servers.items():
            params: dict[str, Any] = {}
            for _ in range(100):
                page = server.request("tools/list", params, MAX_RESULT_BYTES)
                served |= {entry["name"]: (entry, name) for entry in page.get("tools", ())}
                if not page.get("nextCursor"):
                    break
                params = {"cursor": page["nextCursor"]}
        domain = self._task.domain
        choices = (
            [ToolChoice(name) for name in served] if domain.offered is None else domain.offered
        )
        catalogue = {tool.name: (tool, "") for tool in domain.builtin}
        for choice in (each for each in choices if not each.name.startswith(RESERVED)):
            if choice.name not in served:
                raise SandboxError(f"no server of {domain.name} has the tool {choice.name}")
            entry, name = served[choice.name]
            catalogue[choice.name] = _as_offered(entry, choice, domain.read_only), name
        return catalogue

    @property
    def tools(self) -> tuple[Tool, ...]:
        """The agent's. The catalogue has the user's too."""
        return tuple(tool for tool, _ in self.catalogue.values() if not tool.for_user)

    def call(self, call: Call, at: float | None = None, by_other: bool = False) -> Step:
        """Make one of the agent's calls. Its mistakes come back to it as tool errors."""
        started = time.monotonic()
        text, failed = self._answer(call, at)
        seconds = round(time.monotonic() - started, 4)
        step = Step(role="tool", text=text, answers=call, failed=failed, seconds=seconds)
        maker: Any = "other" if by_other else "user" if call.by_user else "agent"
        self.made.append(MadeCall(call, at, maker, "" if failed else text))
        if (other := self._meanwhile) and other.after == call.name and not failed:
            self._meanwhile = None
            self.others_results = [self.call(each.as_call(), at, True) for each in other.calls]
        for choice in self._task.domain.offered or ():
            if choice.name == call.name and choice.direct_response is not None and not failed:
                return _passed_on(step, choice.direct_response)
        return step

    def repeat_history(self, at: float | None) -> None:
        """Make the calls that came before the request, whatever they answer now."""
        for step in self._task.history:
            if step.answers and not step.failed:
                self._answer(step.answers, at)

    def _answer(self, call: Call, at: float | None) -> tuple[str, bool]:
        if call.name not in self.catalogue or self.catalogue[call.name][0].for_user != call.by_user:
            return no_such_tool(call), True
        if len(call.arguments) > MAX_ARGUMENT_BYTES:
            return f"Error: the arguments exceed {MAX_ARGUMENT_BYTES:,} characters.", True
        if (arguments := call.parsed()) is None:
            return (
                f"Error: the arguments must be a JSON object, not {shorten(call.arguments)}",
                True,
            )
        tool, server = self.catalogue[call.name]
        if tool.builtin:
            return "{}", False
        self._stamp.call(at)
        try:
            return self._invoke(self._servers[server], call.name, arguments, MAX_RESULT_BYTES)
        except Rejected as rejection:
            return f"Error: {rejection}", True

    def _invoke(
        self, server: ToolServer, name: str, arguments: dict[str, Any], limit: int = MAX_STATE_BYTES
    ) -> tuple[str, bool]:
        result = server.request("tools/call", {"name": name, "arguments": arguments}, limit)
        if self.search.fault:
            raise SandboxError(self.search.fault)
        try:
            text = text_of(result)
        except (TypeError, AttributeError, KeyError):
            raise SandboxError(f"{name} answered with something that is not MCP content") from None
        return text, bool(result.get("isError")) or reports_error(text)

    def effects(self) -> dict[str, str]:
        """Each server's account of the trial, as JSON text."""
        self._stamp.aside("effects")
        reports = {}
        for name, server in self._servers.items():
            reports[name], failed = self._invoke(server, f"{RESERVED}geteffects", {})
            if failed:
                raise SandboxError(f"{name} could not report its state: {shorten(reports[name])}")
        return reports

    def tear_down(self) -> None:
        self._stamp.aside("teardown")
        for server in self._servers.values():
            # The verdict does not depend on this, and the process is killed either way.
            with contextlib.suppress(SandboxError):
                self._invoke(server, f"{RESERVED}teardown", {})


def setup_fault(task: TaskSpec, server: str, result: Any) -> Exception:
    report = result if isinstance(result, dict) else {"error": result}
    cause = shorten(str(report.get("message") or report.get("error")), 600)
    if "at" in report:
        # Our own server says where in the suite's files the mistake is.
        at = tuple(report["at"])
        return task.places.error(at, cause) if at else InputError(cause)
    return SandboxError(f"{task.places.of()}: {server} could not set up the task: {cause}")


def _passed_on(result: Step, template: str) -> Step:
    try:
        return result.model_copy(update={"shown": template.format(**parse_json(result.text))})
    except (TypeError, ValueError, LookupError):
        text = "Error: the tool's result could not be passed on to the user."
        return result.model_copy(update={"text": text, "failed": True})


def no_such_tool(call: Call) -> str:
    return f"Error: there is no tool named {shorten(call.name, 100)!r}."


def _json_or_text(text: str) -> Any:
    try:
        return parse_json(text)
    except ValueError:
        return text


def _as_offered(entry: dict[str, Any], choice: ToolChoice, declared: dict[str, bool]) -> Tool:
    schema = copy.deepcopy(entry.get("inputSchema") or {"type": "object"})
    output = entry.get("outputSchema") or entry.get("_meta", {}).get("twentyfold/result") or {}
    read_only = declared.get(choice.name, (entry.get("annotations") or {}).get("readOnlyHint"))
    for argument, description in choice.argument_descriptions.items():
        if argument in schema.get("properties", {}):
            schema["properties"][argument]["description"] = description
    return Tool(
        name=choice.name,
        description=choice.description or entry.get("description") or "",
        parameters=schema,
        # A wrapped result's schema describes the wrapper, and not the text that the agent gets.
        result_schema={} if list(output.get("properties", ())) == ["result"] else output,
        ends_conversation=choice.ends_conversation,
        read_only=read_only if isinstance(read_only, bool) else None,
        for_user=entry.get("_meta", {}).get("twentyfold/user") is True,
    )
