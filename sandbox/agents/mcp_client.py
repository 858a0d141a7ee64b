"""An outside MCP client as the agent. It talks to the user through three tools of ours."""

from typing import Any

from sandbox.episode.episode import Episode
from sandbox.grading.evidence import Evidence
from sandbox.grading.verdict import Grade, grade
from sandbox.suites.task import ReferenceCall
from sandbox.text import wellformed
from sandbox.trace import DONE, Ending, Step, Tool


def _own(name: str, description: str, *arguments: str) -> Tool:
    properties = {argument: {"type": "string"} for argument in arguments}
    schema = {"type": "object", "properties": properties, "required": list(arguments)}
    return Tool(name=name, description=description, parameters=schema)


READ = _own("twentyfold_task", "The policy and the user's request. Read this first.")
ASK = _own("twentyfold_ask_user", "Ask the user for what you cannot look up.", "question")
FINISH = _own("twentyfold_finish", "Tell the user the outcome. This ends the task.", "reply")


class McpClient:
    """The handlers of a server that offers one open episode."""

    def __init__(self, episode: Episode) -> None:
        self._episode, task = episode, episode.task
        self._evidence: Evidence | None = None
        earlier = "".join(f"Earlier, the {s.role}: {s.said}\n\n" for s in task.history if s.said)
        self.instructions = (
            f"{task.domain.policy.strip()}\n\n{task.notes}\n\n{earlier}"
            f"The user writes: {episode.steps[-1].text}\n\n"
            f"Act through the tools, and end with {FINISH.name}."
        )

    def listing(self) -> list[dict[str, Any]]:
        served = (tool for tool in self._episode.briefing.tools if not tool.builtin)
        return [
            {"name": tool.name, "description": tool.description, "inputSchema": tool.parameters}
            for tool in (READ, *served, ASK, FINISH)
        ]

    def call(self, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        episode = self._episode
        if name == FINISH.name and not self._evidence:
            self._say(f"{arguments.get('reply', '')} {DONE}")
            verdict = self.conclude()[1]
            return f"{verdict.outcome}: {verdict.reason}", False
        if episode.over:
            return self._over()
        if name == READ.name:
            return self.instructions, False
        if name == ASK.name:
            self._say(str(arguments.get("question", "")))
            return self._over() if episode.over else (episode.steps[-1].text, False)
        results = episode.call(ReferenceCall(name, arguments).as_call())
        return (results[0].text, results[0].failed) if results else self._over()

    def conclude(self) -> tuple[Evidence, Grade]:
        if self._evidence is None:
            if self._episode.steps[-1].role == "tool":
                # Many clients answer their user in a window of their own.
                self._say(f"(The client's reply was not seen.) {DONE}")
            self._episode.end(Ending.DONE)
            self._evidence = self._episode.examine()
        return self._evidence, grade(self._evidence, {})

    def _say(self, text: str) -> None:
        if not self._episode.over:
            self._episode.act(Step(role="agent", text=wellformed(text)))

    def _over(self) -> tuple[str, bool]:
        return f"The task is over. {self._episode.detail}".strip(), True
