"""A sandbox's tools as the agent meets them: perhaps fewer, faulty, or monitored."""

import fnmatch
from typing import Any

from sandbox.episode.faults import FaultInjector
from sandbox.episode.monitors import note_on
from sandbox.errors import InputError
from sandbox.isolation.sandbox import Sandbox
from sandbox.suites.task import TaskSpec
from sandbox.trace import Call, Step


class AgentTools:
    def __init__(
        self, sandbox: Sandbox, task: TaskSpec, harness: Any, faults: FaultInjector | None
    ) -> None:
        if globs := harness.tools:
            kept = {name for glob in globs for name in fnmatch.filter(sandbox.catalogue, glob)}
            if not kept:
                raise InputError(
                    f"the harness {harness} leaves {task.domain.name} no tool. Correct its `tools` "
                    f"and start a new run; the domain has {', '.join(sandbox.catalogue)}"
                )
            sandbox.catalogue = {n: each for n, each in sandbox.catalogue.items() if n in kept}
        self.tools = sandbox.tools
        self.by_name = {tool.name: tool for tool in self.tools}
        self._sandbox, self._faults = sandbox, faults
        self._contracts, self._monitors = task.domain.contracts, harness.monitors

    def call(self, call: Call) -> Step:
        tool = self.by_name.get(call.name)
        if self._faults and tool and not tool.builtin and not tool.ends_conversation:
            return self._faults.call(call, self._sandbox.call)
        return self._sandbox.call(call)

    def note_on(self, result: Step) -> str:
        tool = self.by_name.get(result.answers.name) if result.answers else None
        if self._monitors == "off" or tool is None:
            return ""
        offered = list(self.by_name) if self._monitors == "on" else None
        return note_on(result, tool, self._contracts.get(tool.name), offered)
