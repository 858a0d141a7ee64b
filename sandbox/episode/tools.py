"""A sandbox's tools as the agent meets them: perhaps fewer, faulty, guarded or monitored."""

import functools
from collections.abc import Sequence
from fnmatch import fnmatch

from sandbox.episode.faults import FaultInjector
from sandbox.episode.monitors import note_on
from sandbox.episode.rules import EpisodeRules
from sandbox.episode.schemas import with_plain_schema
from sandbox.episode.write_guard import WriteGuard
from sandbox.errors import InputError
from sandbox.isolation.sandbox import Sandbox, no_such_tool
from sandbox.suites.conversation import ConversationRules
from sandbox.suites.task import Domain, TaskSpec
from sandbox.trace import ANY_REQUEST, Call, Step, Tool


def on_offer(
    tools: Sequence[Tool], globs: Sequence[str], conversation: ConversationRules
) -> tuple[Tool, ...]:
    return tuple(
        with_plain_schema(tool) if conversation.plain_schemas else tool
        for tool in tools
        if any(fnmatch(tool.name, each) for each in globs or ["*"])
    )


def require_a_tool(domain: Domain, tools: Sequence[Tool], globs: Sequence[str]) -> None:
    if globs and not on_offer(tools, globs, ConversationRules()):
        raise InputError(
            f"the harness leaves {domain.name} no tool. Correct its `tools` and start a "
            f"new run; the domain has {', '.join(tool.name for tool in tools)}"
        )


class AgentTools:
    def __init__(
        self,
        sandbox: Sandbox,
        task: TaskSpec,
        rules: EpisodeRules,
        number: int,
        guard: WriteGuard | None = None,
    ) -> None:
        """The trial's `number` seeds its faults."""
        self._sandbox, self._guard = sandbox, guard
        self._faults = FaultInjector(rules.faults, task.id, number) if rules.faults else None
        self._contracts, self._monitors = task.domain.contracts, rules.monitors
        self._globs, self._conversation = rules.tools, rules.conversation
        self._withheld: set[str] = set()
        self.users = tuple(tool for tool, _ in sandbox.catalogue.values() if tool.for_user)
        self._offer()
        require_a_tool(task.domain, sandbox.tools, rules.tools)

    def _offer(self) -> None:
        self._catalogue = self._sandbox.catalogue
        kept = [tool for tool in self._sandbox.tools if tool.name not in self._withheld]
        self.offered = on_offer(kept, self._globs, self._conversation)
        self._by_name = {tool.name: tool for tool in self.offered}
        ending = {tool.name for tool in self.offered if tool.ends_conversation}
        self._stopping = ending if self._conversation.end_tool_stops_calls else set()

    def narrow(self, tools: tuple[Tool, ...]) -> None:
        self._withheld |= self._by_name.keys() - {tool.name for tool in tools}
        self._offer()

    def to_answer(self, calls: Sequence[Call]) -> Sequence[Call]:
        """Those of one reply's calls that the rules do not skip."""
        return [call for call in calls if call.name in self._stopping] or calls

    def call(self, call: Call, at: float) -> Step:
        """The same calls in the same order meet the same faults. The user's meet none."""
        if call.by_user:
            return self._sandbox.call(call, at)
        if call.name in self._stopping:
            return Step(role="tool", answers=call)
        if (tool := self._offered_for(call)) is None:
            return Step(role="tool", answers=call, text=no_such_tool(call), failed=True)
        return self._use(tool, call, at)

    def _offered_for(self, call: Call) -> Tool | None:
        if not (self._sandbox.api and (tool := self._sandbox.tool_for(call))):
            return self._by_name.get(call.name)
        if tool.name in self._catalogue:
            return tool if tool.name in self._by_name else None
        unlimited = ANY_REQUEST in self._by_name or on_offer(
            [tool], self._globs, ConversationRules()
        )
        return tool if unlimited else None

    def repeat(self, recorded: Step, at: float) -> Step:
        """Make a stored call again, with the tools that were on offer when it was first made."""
        call = recorded.answers
        assert call
        if recorded.failed and recorded.text == no_such_tool(call):
            return recorded
        tool, _ = self._catalogue.get(call.name, (None, ""))
        return self._use(tool, call, at) if tool and tool.for_app else self.call(call, at)

    def _use(self, tool: Tool, call: Call, at: float) -> Step:
        make = functools.partial(self._sandbox.call, at=at)
        if tool.builtin or tool.ends_conversation:
            return make(call)
        if self._guard and not tool.only_reads and (held := self._guard.hold(call, at)):
            return held
        result = self._faults.call(call, tool, make) if self._faults else make(call)
        if self._sandbox.catalogue is not self._catalogue:
            self._offer()
        return result

    def ends_conversation(self, result: Step) -> bool:
        tool = self._by_name.get(result.answers.name) if result.answers else None
        return bool(tool and tool.ends_conversation and not result.failed)

    def note_on(self, result: Step) -> str:
        if result.shown:
            return f"The user has just been told this in your name:\n{result.shown}"
        tool = self._by_name.get(result.answers.name) if result.answers else None
        if self._monitors == "off" or tool is None or tool.name in self._stopping or result.held:
            return ""
        offered = self.offered if self._monitors == "on" else None
        return note_on(result, tool, self._contracts.get(tool.name), offered)
