"""The turns of an agent that has its own loop, such as a team's class or a service."""

import queue
import time
from collections.abc import Callable, Iterator
from typing import Protocol, TypeVar

from sandbox.agents.base import AgentError
from sandbox.episode.episode import Episode
from sandbox.episode.journal import Guess
from sandbox.errors import ProviderError
from sandbox.trace import Call, Step, Usage

# How long an agent may take to return and to close once its trial is over.
CLOSING_SECONDS = 60
# It could not go on later, so it may finish its trial once the budget is spent. But it may make
# only so many model calls in a row that lead to no step.
CALLS_PAST_BUDGET = 10
_LOOPS = (
    f"the budget was spent, and the agent made {CALLS_PAST_BUDGET} more model calls in a row with "
    "no tool call or reply"
)

# A tool call, what it has spent, or the reply that ends its turn.
AgentEvent = Call | Usage | str
T = TypeVar("T")


class OutsideAgent(Protocol):
    """One trial's line to the agent. Only that trial's thread uses it."""

    def tell(self, message: str) -> None:
        """Begin a turn."""

    def receive(self, deadline: float) -> AgentEvent:
        """Raises TimeoutError at the deadline."""

    def answer(self, result: Step, text: str) -> None:
        """Give the result of the latest call. `text` is that with any note of the harness."""

    def finish(self, episode: Episode) -> Iterator[Usage]:
        """Say that the trial is over. Yields what the agent still turns out to have spent."""


def next_event(events: queue.SimpleQueue[T], deadline: float) -> T:
    try:
        return events.get(timeout=max(deadline - time.monotonic(), 0))
    except queue.Empty:
        raise TimeoutError from None


def play_turns(
    agent: OutsideAgent, episode: Episode, all_metered: Callable[[], bool] = lambda: False
) -> None:
    """`all_metered` says at the end whether a turn that had no bill really made no model call."""
    turns = _Turns(agent, episode)
    try:
        while not episode.over:
            turns.take()
    finally:
        turns.finish(all_metered)


class _Turns:
    def __init__(self, agent: OutsideAgent, episode: Episode) -> None:
        self._agent, self._episode = agent, episode
        self._metered, self._calls = True, 0
        self._guesses: list[Guess] = []

    def take(self) -> None:
        agent, episode = self._agent, self._episode
        agent.tell(episode.steps[-1].text)
        self._metered, self._calls = False, 0
        while not episode.over:
            started = time.monotonic()
            deadline, unfunded = started + episode.seconds_left, 0
            try:
                while isinstance(event := agent.receive(deadline), Usage):
                    unfunded += episode.journal.budget_spent
                    self._bill(event)
                    if unfunded == CALLS_PAST_BUDGET:
                        raise AgentError(_LOOPS)
            except TimeoutError:
                episode.time_out()
                return
            except ProviderError:
                # As with a model, a request that only failed is not billed.
                self._metered |= not self._calls
                raise
            seconds = round(time.monotonic() - started, 3)
            if isinstance(event, str):
                self._guess_unmetered_turn(broke_off=False)
                episode.act(Step(role="agent", text=event, seconds=seconds))
                return
            self._calls += 1
            if results := episode.call(event, seconds):
                agent.answer(results[0], "\n\n".join(each.text for each in results))

    def finish(self, all_metered: Callable[[], bool]) -> None:
        for usage in self._agent.finish(self._episode):
            self._bill(usage)
        ending = self._episode.ending
        self._guess_unmetered_turn(broke_off=not ending or ending.breakdown)
        for guess in () if all_metered() else self._guesses:
            self._episode.journal.bill("agent", guess)

    def _bill(self, usage: Usage) -> None:
        self._metered = True
        self._episode.journal.bill("agent", usage)
        self._episode.checkpoint()

    def _guess_unmetered_turn(self, broke_off: bool) -> None:
        """A turn with no recorded usage was not free: it took about one request for each step."""
        if not self._metered:
            self._metered, size = True, self._episode.journal.request_size
            self._guesses.append(Guess.of(size, requests=self._calls + 1, broke_off=broke_off))
