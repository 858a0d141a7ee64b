"""One trial with a service: its requests go out in a thread, while its calls come in by MCP."""

import contextlib
import pkgutil
import queue
import secrets
import threading
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from sandbox.agents.backend_address import PendingRequest, TrialBackend
from sandbox.agents.base import ServiceAccess
from sandbox.agents.offering import ToolAnswer
from sandbox.agents.outside import CLOSING_SECONDS, AgentEvent, next_event
from sandbox.agents.service.client import ServiceClient, ServiceError, ServiceLine
from sandbox.agents.service.gateway import Flooded, PendingCall, TrialTools, gateway_at
from sandbox.agents.service.protocol import ServiceProtocol, TurnRequest
from sandbox.episode.episode import Episode
from sandbox.providers.config import ModelConfig
from sandbox.providers.endpoint import RetryPolicy
from sandbox.trace import Ending, Step, Tool, Usage

# By name, since the A2A SDK takes long to import.
PROTOCOLS = {
    "http": "sandbox.agents.service.protocol:HttpProtocol",
    "a2a": "sandbox.agents.service.a2a_protocol:A2aProtocol",
}
# An agent that has broken down has failed, and is waited for only to learn what it spent.
_BREAKDOWN_SECONDS = 10

_Events = queue.SimpleQueue[PendingCall | PendingRequest | Usage | str | Exception]


class Service:
    """A service and the gateway that it calls. Trials' threads share it."""

    def __init__(self, config: ModelConfig, access: ServiceAccess) -> None:
        self._protocol = pkgutil.resolve_name(PROTOCOLS[config.protocol or "http"])
        self._client = ServiceClient(config, access)
        self._gateway = gateway_at(access.gateway)
        self._retries = access.retries

    @contextlib.contextmanager
    def converse(
        self, system: str, tools: Sequence[Tool], episode: Episode | None = None
    ) -> Iterator["ServiceConversation"]:
        """With no episode it is a test that someone waits for, and nothing is tried twice."""
        retries = self._retries if episode else RetryPolicy(attempts=1)
        events, line = _Events(), ServiceLine(self._client, retries)
        with_schemas = episode is not None and not episode.alters_results
        with contextlib.ExitStack() as stack:
            served = stack.enter_context(self._gateway.serve(tools, with_schemas, events.put))
            backend = None
            if episode and episode.api:
                backend = stack.enter_context(self._gateway.serve_backend(events.put))
            stack.callback(line.hang_up)
            protocol = self._protocol(line)
            yield ServiceConversation(protocol, served, backend, events, system, episode)


class ServiceConversation:
    def __init__(
        self,
        protocol: ServiceProtocol,
        tools: TrialTools,
        backend: TrialBackend | None,
        events: _Events,
        system: str,
        episode: Episode | None,
    ) -> None:
        self._episode, self._backend = episode, backend
        self._now = episode.now if episode else datetime.now(UTC)
        self._offered = episode.tools if episode else ()
        self._protocol, self._tools, self._events = protocol, tools, events
        # It says nothing of the task or the trial's number.
        self._id, self._system = secrets.token_hex(16), system
        self._in_turn = False

    def tell(self, message: str) -> None:
        """Returns as the message leaves, so a wait for the service is not the agent's time."""
        line = self._protocol.line
        request = TurnRequest(
            trial=self._id,
            system_prompt=self._system,
            message=message,
            mcp_url=self._tools.url,
            backend_url=self._backend.url if self._backend else None,
            now=self._now.isoformat(),
        )
        self._tools.count_step()
        self._in_turn = True
        line.under_way.clear()
        threading.Thread(target=self._exchange, args=[request], daemon=True).start()
        deadline = time.monotonic() + line.patience
        while self._episode and not line.under_way.wait(0.25) and time.monotonic() < deadline:
            self._episode.checkpoint()

    def receive(self, deadline: float) -> AgentEvent:
        """Also raises ServiceError, and Flooded."""
        event = next_event(self._events, deadline)
        if isinstance(event, PendingCall):
            self._latest: PendingCall | PendingRequest = event
            return event.call
        if isinstance(event, PendingRequest):
            assert self._episode
            self._latest = event
            return event.call(self._episode)
        self._in_turn = isinstance(event, Usage)
        if isinstance(event, Exception):
            raise event
        return event

    def answer(self, result: Step, text: str) -> None:
        self._tools.count_step()
        if isinstance(self._latest, PendingRequest):
            return self._latest.answer(result, text)
        changed = None
        if self._episode and self._episode.tools is not self._offered:
            changed = self._offered = self._episode.tools
        self._latest.result.set_result(ToolAnswer.of(text, result, changed))

    def finish(self, episode: Episode) -> Iterator[Usage]:
        """A trial may end within a turn, whose reply has yet to say what it cost."""
        self._tools.calls.close()
        if self._backend:
            self._backend.requests.close()
        if (ending := episode.ending) in (None, Ending.TIME_LIMIT):
            return
        patience = _BREAKDOWN_SECONDS if ending and ending.breakdown else CLOSING_SECONDS
        deadline = time.monotonic() + min(patience, episode.seconds_left)
        with contextlib.suppress(TimeoutError, ServiceError, Flooded):
            while self._in_turn:
                if isinstance(event := self.receive(deadline), Usage):
                    yield event

    def _exchange(self, request: TurnRequest) -> None:
        try:
            reply = self._protocol.exchange(request)
        except Exception as error:
            self._events.put(error)
            self._protocol.line.under_way.set()
        else:
            if reply.spent:
                self._events.put(reply.spent)
            self._events.put(reply.text)
