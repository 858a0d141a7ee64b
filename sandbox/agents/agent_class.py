"""Runs a team's own agent class with our tools, user and grader."""

import json
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from sandbox.agents.model_loop import Conversation, ConversationEnded
from sandbox.episode.tools import AgentTools
from sandbox.errors import Interrupted, ProviderError, SandboxError
from sandbox.text import shorten, wellformed, without_thoughts
from sandbox.trace import Call, Ending, Step, Tool, Usage


@dataclass(frozen=True)
class ModelAccess:
    """What `--model` and its options named, for the agent to use or to ignore."""

    provider: str
    name: str
    base_url: str
    api_key: str = field(repr=False)


@dataclass(frozen=True)
class Session:
    """One trial, as an agent class sees it."""

    system_prompt: str
    # Each has `name`, `description` and `parameters`, a JSON Schema.
    tools: tuple[Tool, ...]
    model: ModelAccess
    # (name, arguments) to the tool's answer, which may be an error in words.
    call_tool: Callable[[str, dict[str, Any]], str]
    # (input tokens with the cached ones, output tokens, cached tokens=0)
    record_usage: Callable[..., None]


class Agent(Protocol):
    """Made anew for each trial. Several trials run at once, each in its own thread."""

    def __init__(self, session: Session) -> None: ...

    def reply(self, message: str) -> str:
        """Use tools as needed, and answer the user. End with <DONE> when the task is settled."""


@dataclass(frozen=True)
class OwnAgent:
    make: Callable[[Session], Agent]
    model: ModelAccess
    spend: Callable[[Usage | None], None]


class OwnConversation(Conversation):
    def __init__(self, own: OwnAgent, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._own = own
        self._instance: Agent | None = None
        self._lock = threading.Lock()
        # A framework may swallow what a tool raises, so it is kept and raised again.
        self._stop: Exception | None = None
        self._metered = False

    def _ask_agent(self, tools: AgentTools) -> Step:
        self._check_limits()
        message, started, self._metered = self.steps[-1].text, time.monotonic(), False
        try:
            self._instance = self._instance or self._own.make(self._session(tools))
            text = without_thoughts(wellformed(self._instance.reply(message) or ""))
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            cause = (
                cause.replace(key, "[key]") if len(key := self._own.model.api_key) >= 8 else cause
            )
            raise self._stop or ProviderError(f"the agent class raised {shorten(cause)}") from None
        finally:
            if not self._metered:
                # A turn with no recorded usage has an unknown cost, and not a cost of zero.
                self._own.spend(None)
        if self._stop:
            raise self._stop
        self.steps.append(
            Step(role="agent", text=text, seconds=round(time.monotonic() - started, 3))
        )
        return self.steps[-1]

    def _session(self, tools: AgentTools) -> Session:
        def call_tool(name: str, arguments: dict[str, Any]) -> str:
            with self._lock:
                if self._stop:
                    raise self._stop
                step = Step(
                    role="agent",
                    calls=(Call(name=name, arguments=json.dumps(arguments, default=str)),),
                )
                self.steps.append(step)
                before = len(self.steps)
                try:
                    self._checkpoint()
                    self._make_calls(step, tools)
                except (ConversationEnded, Interrupted, SandboxError) as stop:
                    self._stop = stop
                    if not (isinstance(stop, ConversationEnded) and stop.ending is Ending.END_TOOL):
                        raise
                return "\n\n".join(each.text for each in self.steps[before:])

        def record_usage(input_tokens: int, output_tokens: int, cached_tokens: int = 0) -> None:
            self._metered = True
            self._own.spend(Usage.from_totals(input_tokens, output_tokens, cached_tokens))

        return Session(
            self._task.system_prompt, tools.tools, self._own.model, call_tool, record_usage
        )
