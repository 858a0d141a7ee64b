"""One trial whose agent is an outside MCP client."""

from typing import Any

from sandbox.formats.examination import examine
from sandbox.grading.evidence import Evidence
from sandbox.grading.verdict import Grade, grade
from sandbox.isolation.pool import SandboxPool
from sandbox.isolation.sandbox import Sandbox
from sandbox.suites.task import ReferenceCall, TaskSpec
from sandbox.trace import Ending, Step, Tool, Trace


def _own(name: str, description: str, *arguments: str) -> Tool:
    properties = {argument: {"type": "string"} for argument in arguments}
    schema = {"type": "object", "properties": properties, "required": list(arguments)}
    return Tool(name=name, description=description, parameters=schema)


READ = _own("twentyfold_task", "The policy and the user's request. Read this first.")
ASK = _own("twentyfold_ask_user", "Ask the user for what you cannot look up.", "question")
FINISH = _own("twentyfold_finish", "Tell the user the outcome. This ends the task.", "reply")


class OpenTrial:
    def __init__(self, pool: SandboxPool, task: TaskSpec, sandbox: Sandbox) -> None:
        self._pool, self._task, self._sandbox = pool, task, sandbox
        self._steps = [Step(role="user", text=task.request)]
        self._evidence: Evidence | None = None
        self.instructions = (
            f"{task.domain.policy.strip()}\n\n{task.notes}\n\nThe user writes: {task.request}\n\n"
            f"Act through the tools, and end with {FINISH.name}."
        )

    def listing(self) -> list[dict[str, Any]]:
        offered = [READ, *(tool for tool in self._sandbox.tools if not tool.builtin), ASK, FINISH]
        return [
            {"name": tool.name, "description": tool.description, "inputSchema": tool.parameters}
            for tool in offered
        ]

    def call(self, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        if self._evidence:
            return "The task is over.", True
        if name == READ.name:
            return self.instructions, False
        if name == ASK.name:
            # With no model to play the user, one question brings out all that they know.
            facts = self._task.facts or "I have nothing to add."
            asked = Step(role="agent", text=str(arguments.get("question", "")))
            self._steps += [asked, Step(role="user", text=facts)]
            return facts, False
        if name == FINISH.name:
            self._steps.append(Step(role="agent", text=str(arguments.get("reply", ""))))
            verdict = self.conclude()[1]
            return f"{verdict.outcome}: {verdict.reason}", False
        call = ReferenceCall(name, arguments).as_call()
        result = self._sandbox.call(call)
        self._steps += [Step(role="agent", calls=(call,)), result]
        return result.text, result.failed

    def conclude(self) -> tuple[Evidence, Grade]:
        if self._evidence is None:
            steps = self._steps
            if steps[-1].role == "tool":
                # Many clients answer their user in a window of their own.
                steps = [*steps, Step(role="agent", text="(The client's reply was not seen.)")]
            trace, sandbox = Trace(steps=tuple(steps), ending=Ending.DONE), self._sandbox
            self._evidence = examine(
                self._pool, self._task, trace, sandbox.effects(), sandbox.init_results
            )
        return self._evidence, grade(self._evidence, {})
