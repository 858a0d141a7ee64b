"""The agent loop."""

from collections.abc import Callable

from pydantic import Field

from sandbox.agents.user import SimulatedUser
from sandbox.episode.tools import AgentTools
from sandbox.errors import ContextOverflow
from sandbox.providers.base import Model
from sandbox.suites.task import TaskSpec
from sandbox.text import without_thoughts
from sandbox.trace import DONE, Ending, Record, Step

NUDGE = "Your last reply was empty or could not be read. Call a tool, or write to the user."
_SILENCE = Step(role="agent", text="(empty)")


class Limits(Record):
    tool_calls: int = Field(default=100, ge=1)
    empty_replies: int = Field(default=3, ge=1)
    # The time that the agent's model takes. Retries, queues and the user's model are not its doing.
    agent_seconds: float = Field(default=1800, gt=0)
    tool_seconds: float = Field(default=60, gt=0)


class ConversationEnded(Exception):
    def __init__(self, ending: Ending, detail: str = "") -> None:
        self.ending = ending
        self.detail = detail


class Conversation:
    """`steps` holds all that has happened so far, also when `run` raises."""

    def __init__(
        self,
        task: TaskSpec,
        agent: Model,
        user: SimulatedUser | None,
        limits: Limits,
        checkpoint: Callable[[], None],
    ) -> None:
        self.steps = [Step(role="user", text=task.request)]
        self._task = task
        self._agent = agent
        self._user = user
        self._limits = limits
        self._checkpoint = checkpoint

    def run(self, tools: AgentTools) -> tuple[Ending, str]:
        try:
            self._agent_turn(tools)
            for _ in range(self._task.user_turns):
                if self._user is None:
                    return Ending.NO_USER, "The agent waited for an answer, and there is no user."
                step, leaving = self._user.answer(self.steps)
                self.steps.append(step)
                # "Yes, go ahead. Bye!" still leaves the agent something to do.
                if step.text:
                    self._agent_turn(tools)
                if leaving:
                    return Ending.USER_LEFT, ""
        except ConversationEnded as over:
            return over.ending, over.detail
        return Ending.TURN_LIMIT, f"The user answers at most {self._task.user_turns} times."

    def _agent_turn(self, tools: AgentTools) -> None:
        """Let the agent work until it speaks to the user."""
        empty = 0
        while True:
            step = self._ask_agent(tools)
            if step.calls:
                empty = 0
                self._make_calls(step, tools)
            elif DONE in step.text:
                raise ConversationEnded(Ending.DONE)
            elif step.text:
                return
            elif (empty := empty + 1) == self._limits.empty_replies:
                raise ConversationEnded(
                    Ending.EMPTY_REPLIES, f"The agent gave {empty} empty replies in a row."
                )
            else:
                self.steps.append(Step(role="harness", text=NUDGE))

    def _check_limits(self) -> None:
        self._checkpoint()
        own = [step for step in self.steps if step.role == "agent"]
        if self._task.agent_turns is not None and len(own) >= self._task.agent_turns:
            raise ConversationEnded(Ending.TURN_LIMIT, f"The task allows {len(own)} agent turns.")
        if sum(step.seconds or 0 for step in own) > (limit := self._limits.agent_seconds):
            raise ConversationEnded(
                Ending.TIME_LIMIT, f"The agent took longer than the limit of {limit:g} s."
            )

    def _ask_agent(self, tools: AgentTools) -> Step:
        self._check_limits()
        # Providers refuse an empty message, and some chat templates two user messages in a row.
        history = [s if s.text or s.calls or s.answers else _SILENCE for s in self.steps]
        try:
            step = self._agent.complete(self._task.system_prompt, history, tools.tools)
        except ContextOverflow as overflow:
            raise ConversationEnded(
                Ending.CONTEXT_FULL, f"The agent's context is full ({overflow})."
            ) from None
        if (text := without_thoughts(step.text)) != step.text.strip():
            thought = step.text.replace(text, "") if text else step.text
            step = step.model_copy(update={"reasoning": step.reasoning + thought})
        self.steps.append(step.model_copy(update={"text": text}))
        return self.steps[-1]

    def _make_calls(self, step: Step, tools: AgentTools) -> None:
        for call in step.calls:
            made = sum(each.role == "tool" for each in self.steps)
            if made >= self._limits.tool_calls:
                raise ConversationEnded(
                    Ending.CALL_LIMIT, f"The agent reached the limit of {made} tool calls."
                )
            self.steps.append(tools.call(call))
        results = self.steps[-len(step.calls) :]
        if notes := list(filter(None, map(tools.note_on, results))):
            self.steps.append(Step(role="harness", text="\n".join(notes)))
        for result in results:
            assert result.answers is not None
            if not result.failed and tools.by_name[result.answers.name].ends_conversation:
                raise ConversationEnded(Ending.END_TOOL)
