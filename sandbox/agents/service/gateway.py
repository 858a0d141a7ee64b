"""Serves each trial's tools by MCP, at an address of its own: stateless Streamable HTTP, in JSON.

The official SDK speaks the protocol, behind our limits. The server's thread never touches an
episode. It passes each call to the trial's thread.
"""

import asyncio
import contextlib
import json
import os
import secrets
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from mcp.server import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import Message, Receive, Scope, Send

from sandbox.agents.backend_address import PendingRequest, TrialBackend, local_backend
from sandbox.agents.base import GatewayAddress
from sandbox.agents.offering import OfferingServer, ToolAnswer
from sandbox.agents.serving import TRIAL_OVER, WaitingRoom, start_serving
from sandbox.errors import InputError
from sandbox.isolation.event_loop import event_loop
from sandbox.trace import Call, Tool

MAX_BODY_BYTES = 2**20
BODY_SECONDS = 30
MAX_PENDING = 128
# A trial may send so many requests, and so many more for each step that it has taken.
FIRST_REQUESTS = 1000
REQUESTS_PER_STEP = 10
OVER = ToolAnswer(TRIAL_OVER, failed=True)
_CHANGED = "twentyfold.tools_changed"
_NOTICE = b'{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}'


@dataclass(frozen=True)
class PendingCall:
    call: Call
    result: Future[ToolAnswer]


class Flooded(Exception):
    """A trial has sent too many requests."""


class TrialTools(OfferingServer):
    """What one trial's address offers."""

    def __init__(
        self,
        url: str,
        tools: Sequence[Tool],
        with_schemas: bool,
        deliver: Callable[[PendingCall | Flooded], None],
    ) -> None:
        super().__init__(self._pass_on, tools, with_schemas)
        self.url, self._deliver = url, deliver
        self._allowance, self._requests, self._pending = FIRST_REQUESTS, 0, 0
        self.calls = WaitingRoom(OVER)

    def count_step(self) -> None:
        self._allowance += REQUESTS_PER_STEP

    async def announce(self, context: ServerRequestContext[Any]) -> None:
        assert context.request
        context.request.scope[_CHANGED] = True

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._requests += 1
        if self._requests == self._allowance + 1:
            self._deliver(Flooded(f"The agent sent more than {self._allowance} MCP requests."))
        if self._requests > self._allowance or self._pending >= MAX_PENDING:
            return await _refusal(429, "Too many requests")(scope, receive, send)
        headers = MutableHeaders(scope=scope)
        if "text/event-stream" in headers.get("accept", ""):
            send = _with_notice(scope, send)
        # A plain HTTP client will do, whatever it says of its formats.
        headers["accept"], headers["content-type"] = "*/*", "application/json"
        # With no sessions to keep, a manager for each request leaves nothing to clean up.
        manager = StreamableHTTPSessionManager(
            self, json_response=True, stateless=True, max_request_body_size=MAX_BODY_BYTES
        )
        self._pending += 1
        try:
            async with manager.run():
                await manager.handle_request(scope, _in_time(receive), send)
        finally:
            self._pending -= 1

    async def _pass_on(self, name: str, arguments: dict[str, Any]) -> ToolAnswer:
        call = Call(name=name, arguments=json.dumps(arguments, ensure_ascii=False))
        return await self.calls.wait(lambda result: self._deliver(PendingCall(call, result)))


def _in_time(receive: Receive) -> Receive:
    """A client whose body is late counts as gone."""
    deadline: float | None = asyncio.get_running_loop().time() + BODY_SECONDS

    async def bounded() -> Message:
        nonlocal deadline
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout_at(deadline):
                message = await receive()
            deadline = deadline if message.get("more_body") else None
            return message
        return {"type": "http.disconnect"}

    return bounded


def _with_notice(scope: Scope, send: Send) -> Send:
    """With no session, a notice can go only before a reply, which then is a stream of events."""

    async def sending(message: Message) -> None:
        if scope.get(_CHANGED) and message["type"] == "http.response.start":
            message["headers"] = [(b"content-type", b"text/event-stream")]
        elif scope.get(_CHANGED):
            message["body"] = b"data: %b\n\ndata: %b\n\n" % (_NOTICE, message["body"])
        await send(message)

    return sending


def _refusal(status: int, message: str) -> Response:
    error = {"jsonrpc": "2.0", "id": None, "error": {"code": -32600, "message": message}}
    return JSONResponse(error, status, {"Connection": "close"})


class McpGateway:
    def __init__(self, address: GatewayAddress) -> None:
        listener = _listen(address.listen)
        host, port = listener.getsockname()[:2]
        host = socket.getfqdn() if host in ("0.0.0.0", "::") else host
        direct = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        self.url = address.url.replace("{port}", str(port)) or direct
        self._trials: dict[str, TrialTools] = {}
        self._backends: dict[str, TrialBackend] = {}
        self._private = address == GatewayAddress()
        self._loop = event_loop("mcp-gateway")
        start_serving(self._handle, listener, self._loop, idle_seconds=120)

    @contextlib.contextmanager
    def serve(
        self,
        tools: Sequence[Tool],
        with_schemas: bool,
        deliver: Callable[[PendingCall | Flooded], None],
    ) -> Iterator[TrialTools]:
        """`deliver` is called in the server's thread, and must not block."""
        path = f"/mcp/{secrets.token_urlsafe(32)}"
        self._trials[path] = trial = TrialTools(self.url + path, tools, with_schemas, deliver)
        try:
            yield trial
        finally:
            del self._trials[path]
            trial.calls.close()
            self._loop.call_soon_threadsafe(trial.listeners.close)

    @contextlib.contextmanager
    def serve_backend(self, deliver: Callable[[PendingRequest], None]) -> Iterator[TrialBackend]:
        """A service elsewhere reaches only this one port, so it gets a path of it."""
        if self._private:
            with local_backend(deliver) as backend:
                yield backend
            return
        path = f"/backend/{secrets.token_urlsafe(32)}"
        self._backends[path] = backend = TrialBackend(deliver)
        backend.url = self.url + path
        try:
            yield backend
        finally:
            del self._backends[path]
            backend.requests.close()

    async def _handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        if backend := self._backends.get(root := "/".join(scope["path"].split("/")[:3])):
            return await backend({**scope, "root_path": root}, _in_time(receive), send)
        if trial := self._trials.get(scope["path"].rstrip("/")):
            return await trial.handle(scope, receive, send)
        await _refusal(404, "No trial has this address. It may be over.")(scope, receive, send)


def _listen(place: str) -> socket.socket:
    host, _, port = place.rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise InputError(f"TWENTYFOLD_MCP_LISTEN is {place!r}; write HOST:PORT, as in 0.0.0.0:8700")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host.strip("[]"), int(port)), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise InputError(
            f"cannot serve tools at {place}: {cause}. Change TWENTYFOLD_MCP_LISTEN"
        ) from None


_lock = threading.Lock()
_running: dict[GatewayAddress, McpGateway] = {}


def gateway_at(address: GatewayAddress) -> McpGateway:
    """Started when first asked for, and kept for as long as this program runs."""
    with _lock:
        if address not in _running:
            _running[address] = McpGateway(address)
        return _running[address]
