"""One trial's sandbox: its private tool servers, spoken to over MCP."""

import contextlib
import copy
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sandbox.errors import SandboxError, as_authored
from sandbox.guest.excerpt import CODE, MAX_NAMED, ids_in
from sandbox.isolation.connection import Rejected, ToolServer
from sandbox.isolation.content import data_beyond_text, text_of
from sandbox.isolation.invariants import Invariants
from sandbox.isolation.named_server import NamedServer
from sandbox.isolation.request_stamp import RequestStamp
from sandbox.isolation.reserved import MAX_STATE_BYTES, RESERVED, setup_fault
from sandbox.isolation.session import MAX_RESULT_BYTES, McpSession, within
from sandbox.search.typesense import Search
from sandbox.suites.task import TaskSpec, ToolChoice
from sandbox.text import json_or_text, parse_json, shorten
from sandbox.trace import READING_METHODS, Call, Step, Tool, reports_error, request_named

MAX_ARGUMENT_BYTES = 2**20

# The tools that a domain offers to anyone, each with the name of its server.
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
        self._sessions: dict[str, McpSession] = {}
        # A team's own servers are treated as a usual MCP host would. A benchmark's servers show
        # what their benchmark's harness shows: the text of results, from a fixed list of tools.
        self._own = {name: each for name, each in servers.items() if isinstance(each, NamedServer)}
        self.api = next((each.api for each in self._own.values()), None)
        self.search = search
        self._stamp = stamp
        self._meanwhile = task.meanwhile
        checks = task.sql_checks if task.domain.has_database else []
        self._invariants = Invariants(checks, lambda: self.effects()[task.domain.name])
        self.catalogue: Catalogue = {}
        # What the task's `meanwhile` calls answered, once they are made.
        self.others_results: list[Step] = []
        self.made: list[MadeCall] = []
        self.init_results: dict[str, Any] = {}

    def start(self) -> None:
        for name, server in self._servers.items():
            self._sessions[name] = McpSession(server)
            text, failed = self._reserved(name, "init", {"config": self._task.setup[name]})
            result = json_or_text(text)
            if failed:
                raise setup_fault(self._task, name, result)
            self.init_results[name] = result

    def list_tools(self) -> Catalogue:
        """Ask the servers for their tools, and keep those that the domain offers."""
        self._stamp.aside("listing")
        served: dict[str, tuple[dict[str, Any], str]] = {}
        for name, session in self._sessions.items():
            served |= {entry["name"]: (entry, name) for entry in session.tools()}
        domain = self._task.domain
        choices = (
            [ToolChoice(name) for name in served] if domain.offered is None else domain.offered
        )
        catalogue = {tool.name: (tool, "") for tool in domain.builtin}
        for choice in (each for each in choices if not each.name.startswith(RESERVED)):
            if choice.name not in served:
                raise SandboxError(f"no server of {domain.name} has the tool {choice.name}")
            entry, name = served[choice.name]
            tool = _as_offered(entry, choice, domain.read_only, name in self._own)
            catalogue[choice.name] = tool, name
        return catalogue

    @property
    def tools(self) -> tuple[Tool, ...]:
        """The agent's. The catalogue has the user's too, and those for an app's screen."""
        return tuple(t for t, _ in self.catalogue.values() if not (t.for_user or t.for_app))

    @property
    def instructions(self) -> str:
        """What a team's own server tells a model about its use."""
        return "\n\n".join(filter(None, (self._sessions[name].instructions for name in self._own)))

    @property
    def tools_may_change(self) -> bool:
        return any(self._sessions[name].tools_may_change for name in self._own)

    def tool_for(self, call: Call) -> Tool | None:
        """A back end takes any request. One that reaches no operation is a tool of its own."""
        name = self.api.tool_name(call.name) if self.api else call.name
        listed = self.catalogue[name][0] if name in self.catalogue else None
        line = request_named(name, call.parsed() or {}) if self.api else None
        if line is None or (listed is None and " " not in name):
            return listed
        reads = self._task.domain.read_only.get(name, line[0] in READING_METHODS)
        return Tool(name=name, parameters={}, read_only=reads)

    def is_call_of(self, tool: str, call: Call) -> bool:
        return tool == call.name or bool(self.api and self.api.is_call_of(tool, call))

    def call(self, call: Call, at: float | None = None, by_other: bool = False) -> Step:
        """Make one of the agent's calls. Its mistakes come back to it as tool errors."""
        # A name can mislead, so only a tool that says so is taken not to write.
        if may_write := bool((tool := self.tool_for(call)) and not tool.read_only):
            self._invariants.before_write()
        started = time.monotonic()
        answer = self._answer(call, at)
        seconds = round(time.monotonic() - started, 4)
        answer["broke"] = self._invariants.after_write() if may_write else ()
        step = Step(role="tool", answers=call, seconds=seconds, refused=self.refusals(), **answer)
        text, failed = step.text, step.failed
        maker: Any = "other" if by_other else "user" if call.by_user else "agent"
        self.made.append(MadeCall(call, at, maker, "" if failed else text))
        if (other := self._meanwhile) and self.is_call_of(other.after, call) and not failed:
            self._meanwhile, step = None, step.model_copy(update={"set_off": True})
            self.others_results = [self.call(each.as_call(), at, True) for each in other.calls]
        for choice in self._task.domain.offered or ():
            if choice.name == call.name and choice.direct_response is not None and not failed:
                return _passed_on(step, choice.direct_response)
        return step

    def refusals(self) -> tuple[str, ...]:
        """Of the server's calls to outside services, since this was last asked."""
        return tuple(
            line for own in self._own.values() for line in own.other_records.new_refusals()
        )

    def repeat_history(self, at: float | None) -> None:
        """Make the calls that came before the request, whatever they answer now."""
        for step in self._task.history:
            if step.answers and not step.failed:
                self._answer(step.answers, at)

    def _answer(self, call: Call, at: float | None) -> dict[str, Any]:
        """The fields of the step that answers it."""
        if (tool := self.tool_for(call)) is None or tool.for_user != call.by_user:
            return _failure(no_such_tool(call))
        if len(call.arguments) > MAX_ARGUMENT_BYTES:
            return _failure(f"Error: the arguments exceed {MAX_ARGUMENT_BYTES:,} characters.")
        if (arguments := call.parsed()) is None:
            written = shorten(call.arguments)
            return _failure(f"Error: the arguments must be a JSON object, not {written}")
        server = self._task.domain.name if self.api else self.catalogue[call.name][1]
        if tool.builtin:
            return {"text": "{}"}
        self._stamp.call(at)
        try:
            answer = self._invoke(server, call.name, arguments, MAX_RESULT_BYTES)
        except Rejected as rejection:
            answer = _failure(f"Error: {rejection}")
        # Not only on a notification, which may come late: a replay must see the same tools.
        if self.tools_may_change and (listed := self.list_tools()) != self.catalogue:
            self.catalogue = listed
        return answer

    def _reserved(self, server: str, tool: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        answer = self._invoke(server, f"{RESERVED}{tool}", arguments, MAX_STATE_BYTES)
        return answer["text"], answer["failed"]

    def _invoke(
        self, server: str, name: str, arguments: dict[str, Any], limit: int
    ) -> dict[str, Any]:
        result = self._sessions[server].call(name, arguments, limit)
        if self.search.fault:
            raise SandboxError(self.search.fault)
        try:
            text = as_authored(text_of(result))
        except (TypeError, AttributeError, KeyError):
            raise SandboxError(f"{name} answered with something that is not MCP content") from None
        answer = {"text": text, "failed": bool(result.get("isError")) or reports_error(text)}
        if self.api:
            answer["response"] = result.get("response")
        elif server in self._own:
            answer["structured"] = result.get("structuredContent")
            if data := data_beyond_text(result):
                answer |= {"text": f"{text}\n{data}", "summary": text}
        return answer

    def effects(self, wanted: Sequence[Any] = ()) -> dict[str, str]:
        """Each server's account of the trial, as JSON text.

        Of a large database of ours, it shows the rows with the `wanted` ids among others.
        """
        self._stamp.aside("effects")
        reports = {}
        for program in self._task.domain.servers:
            name, ours = program.name, program.has_database
            arguments = {"named": [*wanted, *self._named_ids()]} if ours else {}
            reports[name], failed = self._reserved(name, "geteffects", arguments)
            if failed:
                raise SandboxError(f"{name} could not report its state: {shorten(reports[name])}")
        return reports

    def _named_ids(self) -> list[Any]:
        """What the user's story and the calls so far may mean as ids."""
        named: list[Any] = CODE.findall(f"{self._task.request} {self._task.facts}")
        for made in self.made:
            # A request to a back end may have them in its path.
            named += re.findall(r"(?<=[/=])[^/?&]+", made.call.name[:2000])
            named += ids_in(made.call.parsed())
        return list(dict.fromkeys(named))[:MAX_NAMED]

    def tear_down(self) -> None:
        self._stamp.aside("teardown")
        for name in self._servers:
            # The verdict does not depend on this, and the process is killed either way.
            with contextlib.suppress(SandboxError):
                self._reserved(name, "teardown", {})


def _passed_on(result: Step, template: str) -> Step:
    try:
        return result.model_copy(update={"shown": template.format(**parse_json(result.text))})
    except (TypeError, ValueError, LookupError):
        text = "Error: the tool's result could not be passed on to the user."
        return result.model_copy(update={"text": text, "failed": True})


def no_such_tool(call: Call) -> str:
    return f"Error: there is no tool named {shorten(call.name, 100)!r}."


def _failure(text: str) -> dict[str, Any]:
    return {"text": text, "failed": True}


def _as_offered(
    entry: dict[str, Any], choice: ToolChoice, declared: dict[str, bool], own: bool
) -> Tool:
    schema = copy.deepcopy(entry.get("inputSchema") or {"type": "object"})
    output = entry.get("outputSchema") or within(entry, "_meta", "twentyfold/result") or {}
    read_only = declared.get(choice.name, within(entry, "annotations", "readOnlyHint"))
    audience = within(entry, "_meta", "ui", "visibility")
    passed_on = ("title", "annotations", "outputSchema") if own else ("annotations",)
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
        for_user=within(entry, "_meta", "twentyfold/user") is True,
        for_app=own and isinstance(audience, list) and "model" not in audience,
        listed={key: entry[key] for key in passed_on if entry.get(key)},
    )
