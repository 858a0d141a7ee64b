"""A team's own agent class, which runs in a child process with our tools, user and grader."""

import contextlib
import time
from collections.abc import Iterable
from typing import Any

from sandbox.agents.agent_process import AgentProcess, Channel
from sandbox.agents.base import AgentDriver, AgentError, AgentSpec, Connect
from sandbox.agents.harness import Harness, process_of
from sandbox.episode.episode import Episode
from sandbox.errors import InputError
from sandbox.suites.task import TaskSpec
from sandbox.text import shorten, wellformed
from sandbox.trace import Call, Step, Usage

# How long a class may take to return and to close once its trial is over.
CLOSING_SECONDS = 60


class AgentClass(AgentDriver):
    resumable = False

    def __init__(self, spec: AgentSpec) -> None:
        self._harness, model = spec.harness, spec.model
        self._model = [model.provider, model.name, model.url, model.key_from_environment()]
        _unchanged(self._harness)

    @classmethod
    def fits(cls, spec: AgentSpec) -> bool:
        return bool(spec.harness.agent_class)

    @classmethod
    def check(cls, spec: AgentSpec, tasks: Iterable[TaskSpec], on_workers: bool) -> None:
        if on_workers or spec.model.scripted:
            raise InputError(
                "an agent class runs only in an embedded installation, with a real --model"
            )
        for task in (each for each in tasks if each.history):
            raise InputError(
                f"{task.id} starts in mid-conversation, which an agent class cannot be given; "
                "leave it out with --tasks"
            )
        _unchanged(spec.harness)

    @classmethod
    def make(cls, spec: AgentSpec, connect: Connect) -> "AgentClass":
        return cls(spec)

    def play(self, episode: Episode) -> None:
        briefing = episode.briefing
        try:
            with contextlib.closing(_unchanged(self._harness).open_trial()) as channel:
                channel.send(
                    name=self._harness.agent_class.rpartition(":")[2],
                    system_prompt=briefing.system,
                    tools=[[t.name, t.description, t.parameters] for t in briefing.tools],
                    model=self._model,
                )
                with contextlib.closing(_Instance(channel, episode)) as instance:
                    while not episode.over:
                        instance.take_turn()
        except ConnectionError as error:
            raise AgentError(f"the agent class was lost: {error}") from None


def _unchanged(harness: Harness) -> AgentProcess:
    if (process := process_of(harness)).version != harness.version:
        raise InputError(f"{harness.agent_class} has changed since the campaign began; restore it")
    return process


class _Instance:
    """One trial's instance of the class."""

    def __init__(self, channel: Channel, episode: Episode) -> None:
        self._channel, self._episode = channel, episode
        self._metered = True

    def take_turn(self) -> None:
        episode = self._episode
        self._channel.send(message=episode.steps[-1].text)
        self._metered = False
        while not episode.over:
            started = time.monotonic()
            try:
                event = self._next(started + episode.seconds_left)
            except TimeoutError:
                episode.time_out()
                return
            seconds = round(time.monotonic() - started, 3)
            if "raised" in event:
                raised, place = shorten(wellformed(event["raised"])), wellformed(event["place"])
                raise AgentError(f"the agent class raised {raised}{place}")
            if "reply" in event:
                self._bill_unmetered_turn()
                episode.act(Step(role="agent", text=wellformed(event["reply"]), seconds=seconds))
                return
            call = Call(name=wellformed(event["call"]), arguments=event["arguments"])
            if results := episode.call(call, seconds):
                self._channel.send(result="\n\n".join(each.text for each in results))

    def close(self) -> None:
        """From now on its calls raise, but it may still record what it has spent."""
        deadline = time.monotonic() + CLOSING_SECONDS
        with contextlib.suppress(OSError):
            self._channel.send(over=self._episode.detail)
            while "closed" not in self._next(deadline):
                pass
        self._bill_unmetered_turn()

    def _next(self, deadline: float) -> dict[str, Any]:
        while "usage" in (event := self._channel.receive(deadline)):
            self._metered = True
            self._episode.journal.bill("agent", Usage.from_totals(*event["usage"]))
            self._episode.checkpoint()
        return event

    def _bill_unmetered_turn(self) -> None:
        """A turn with no recorded usage has an unknown cost, and not a cost of zero."""
        if not self._metered:
            self._metered = True
            self._episode.journal.bill("agent", None)
