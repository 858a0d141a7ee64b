"""A sandbox's tools as the agent meets them: perhaps fewer, faulty, guarded or monitored."""

import fnmatch
import functools
from collections.abc import Sequence

from sandbox.episode.faults import FaultInjector
from sandbox.episode.monitors import Monitors, note_on
from sandbox.episode.schemas import with_plain_schema
from sandbox.episode.write_guard import WriteGuard
from sandbox.errors import InputError
from sandbox.isolation.sandbox import Sandbox, no_such_tool
from sandbox.suites.conversation import ConversationRules
from sandbox.suites.task import Domain
from sandbox.trace import Call, Step, Tool


class AgentTools:
    def __init__(
        self,
        sandbox: Sandbox,
        domain: Domain,
        globs: Sequence[str],
        faults: FaultInjector | None,
        monitors: Monitors,
        conversation: ConversationRules,
        guard: WriteGuard | None = None,
    ) -> None:
        self.offered = sandbox.tools
        self.users = tuple(tool for tool, _ in sandbox.catalogue.values() if tool.for_user)
        if globs:
            names = [tool.name for tool in self.offered]
            kept = {name for glob in globs for name in fnmatch.filter(names, glob)}
            if not kept:
                raise InputError(
                    f"the harness leaves {domain.name} no tool. Correct its `tools` "
                    f"and start a new run; the domain has {', '.join(names)}"
                )
            self.offered = tuple(tool for tool in self.offered if tool.name in kept)
        if conversation.plain_schemas:
            self.offered = tuple(map(with_plain_schema, self.offered))
        self._by_name = {tool.name: tool for tool in self.offered}
        ending = {tool.name for tool in self.offered if tool.ends_conversation}
        self._stopping = ending if conversation.end_tool_stops_calls else set()
        self._sandbox, self._faults, self._guard = sandbox, faults, guard
        self._contracts, self._monitors = domain.contracts, monitors

    def narrow(self, tools: tuple[Tool, ...]) -> None:
        self.offered, self._by_name = tools, {tool.name: tool for tool in tools}

    def to_answer(self, calls: Sequence[Call]) -> Sequence[Call]:
        """Those of one reply's calls that the rules do not skip."""
        return [call for call in calls if call.name in self._stopping] or calls

    def call(self, call: Call, at: float) -> Step:
        """The same calls in the same order meet the same faults. The user's meet none."""
        if call.by_user:
            return self._sandbox.call(call, at)
        if call.name in self._stopping:
            return Step(role="tool", answers=call)
        tool, make = self._by_name.get(call.name), functools.partial(self._sandbox.call, at=at)
        if tool is None:
            return Step(role="tool", answers=call, text=no_such_tool(call), failed=True)
        if tool.builtin or tool.ends_conversation:
            return make(call)
        if self._guard and not tool.only_reads and (held := self._guard.hold(call, at)):
            return held
        return self._faults.call(call, tool, make) if self._faults else make(call)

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
