"""A team's own agent class, which runs in a child process with our tools, user and grader."""

import contextlib
import functools
import queue
import threading
import time
from collections.abc import Iterable, Iterator
from typing import Any

from sandbox.agents.agent_process import AgentProcess, Channel
from sandbox.agents.backend_address import PendingRequest, TrialBackend, local_backend
from sandbox.agents.base import AgentDriver, AgentError, AgentSpec, Connect
from sandbox.agents.harness import process_of
from sandbox.agents.meter.account import Account
from sandbox.agents.outside import (
    CALLS_PAST_BUDGET,
    CLOSING_SECONDS,
    AgentEvent,
    next_event,
    play_turns,
)
from sandbox.agents.variables import Mask
from sandbox.episode.episode import Episode
from sandbox.episode.journal import Guess
from sandbox.errors import InputError
from sandbox.suites.task import TaskSpec
from sandbox.text import shorten, wellformed
from sandbox.trace import Call, Ending, Step, Tool, Usage

_Events = queue.SimpleQueue[dict[str, Any] | PendingRequest | Usage | ConnectionError]


class AgentClass(AgentDriver):
    resumable = False

    def __init__(self, spec: AgentSpec) -> None:
        self._spec, self._key = spec, spec.model.key_from_environment()
        _unchanged(spec)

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
        _unchanged(spec)

    @classmethod
    def make(cls, spec: AgentSpec, connect: Connect) -> "AgentClass":
        return cls(spec)

    def play(self, episode: Episode) -> None:
        process, events = _unchanged(self._spec), _Events()
        model = self._spec.model
        with contextlib.ExitStack() as stack:
            account = stack.enter_context(process.meter.open_account(model, events.put))
            backend = None
            if episode.api or process.program.per_trial:
                backend = stack.enter_context(local_backend(events.put))
            urls = [backend.url] if backend else []
            variables = process.program.variables_for(backend.url) if backend else {}
            try:
                channel, grant = stack.enter_context(process.open_trial(urls))
                episode.kept_from = grant.refused
                channel.send(
                    name=self._spec.harness.agent_class.rpartition(":")[2],
                    system_prompt=episode.briefing.system,
                    tools=_listed(episode.tools),
                    model=[model.provider, model.name, account.base_url, self._key],
                    meter=account.url,
                    backend_url=backend and backend.url,
                    now=episode.now.isoformat(),
                    variables=variables | account.variables,
                )
                mask = Mask(self._spec.harness.agent_env)
                instance = _Instance(channel, events, backend, account, episode, mask)
                play_turns(instance, episode, functools.partial(_all_metered, process, account))
            except ConnectionError as error:
                raise AgentError(f"the agent class was lost: {error}") from None
            finally:
                if _partly_metered(process, account):
                    episode.journal.bill("agent", Guess.of(episode.journal.request_size))


def _all_metered(process: AgentProcess, account: Account) -> bool:
    return account.metered and not (account.mixed or process.went_elsewhere)


def _partly_metered(process: AgentProcess, account: Account) -> bool:
    """Whether its bills would pass for the whole cost, although some may be missing."""
    around = process.went_around_meter(route.url for route in account.routes.values())
    return account.metered and not account.declared and (around or account.mixed)


def _unchanged(spec: AgentSpec) -> AgentProcess:
    harness, process = spec.harness, process_of(spec.harness, spec.model)
    # Campaigns that earlier releases stored know the class's file alone.
    if harness.version not in (process.version, process.file_version) or process.edited:
        raise InputError(
            f"{harness.agent_class}, or a module that it imports, has changed since the campaign "
            "began; restore it"
        )
    return process


def _listed(tools: Iterable[Tool]) -> list[list[object]]:
    return [[tool.name, tool.description, tool.parameters] for tool in tools]


class _Instance:
    """One trial's instance of the class. What it says and what it sends its back end queue up."""

    def __init__(
        self,
        channel: Channel,
        events: _Events,
        backend: TrialBackend | None,
        account: Account,
        episode: Episode,
        mask: Mask,
    ) -> None:
        self._channel, self._events, self._backend = channel, events, backend
        self._episode, self._offered, self._mask = episode, episode.tools, mask
        self._account = account
        self._request: PendingRequest | None = None
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        try:
            while True:
                if "usage" in (event := self._channel.receive()):
                    self._account.declare(Usage.from_totals(*event["usage"]))
                else:
                    self._events.put(event)
        except (OSError, ValueError) as error:
            self._events.put(ConnectionError(error))

    def _next(self, deadline: float) -> dict[str, Any] | PendingRequest | Usage:
        if isinstance(event := next_event(self._events, deadline), ConnectionError):
            # Nothing follows it, so whoever waits next must meet it too.
            self._events.put(event)
            raise event
        return event

    def _send(self, **message: Any) -> None:
        # A process that has ended may have said why, which `receive` then finds.
        with contextlib.suppress(OSError):
            self._channel.send(**message)

    def tell(self, message: str) -> None:
        self._send(message=message)

    def receive(self, deadline: float) -> AgentEvent:
        if isinstance(event := self._next(deadline), Usage):
            return event
        trouble, self._account.trouble = self._account.trouble, None
        if trouble and isinstance(event, dict) and "call" not in event:
            # Whatever it says now, its model gave it nothing to go on with.
            raise trouble
        if isinstance(event, PendingRequest):
            self._request = event
            return self._mask.call(event.call(self._episode))
        if "raised" in event:
            raised, place = shorten(wellformed(event["raised"])), wellformed(event["place"])
            raise AgentError(f"the agent class raised {raised}{place}")
        if "reply" in event:
            return self._mask.text(wellformed(event["reply"]))
        self._request = None
        return self._mask.call(Call(name=wellformed(event["call"]), arguments=event["arguments"]))

    def answer(self, result: Step, text: str) -> None:
        if self._episode.tools is not self._offered:
            self._offered = self._episode.tools
            self._send(tools=_listed(self._offered))
        if self._request:
            self._request.answer(result, text)
        else:
            self._send(result=text)

    def finish(self, episode: Episode) -> Iterator[Usage]:
        """From now on its calls raise, and its requests are refused."""
        self._send(over=episode.detail)
        if self._backend:
            self._backend.requests.close()
        allowed = CALLS_PAST_BUDGET if episode.ending and not episode.ending.breakdown else 0
        self._account.accepting &= allowed > 0
        deadline = time.monotonic() + CLOSING_SECONDS * (episode.ending is not Ending.TIME_LIMIT)
        with contextlib.suppress(OSError):
            while (event := self._next(deadline)) != {"closed": True}:
                if isinstance(event, Usage):
                    yield event
                    allowed -= episode.journal.budget_spent
                    self._account.accepting &= allowed > 0
            self._account.agent_stopped = True
        self._account.close(deadline)
        left = [self._events.get() for _ in range(self._events.qsize())]
        yield from (each for each in left if isinstance(each, Usage))
