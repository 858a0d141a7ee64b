"""Serves each trial's tools by MCP, at an address of its own: stateless Streamable HTTP, in JSON.

The server's thread never touches an episode. It passes each call to the trial's thread.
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
from dataclasses import dataclass, field

import uvicorn
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from sandbox.agents.base import GatewayAddress
from sandbox.errors import InputError
from sandbox.guest.stdio_server import Message, call_in, is_request, reply_to, reply_to_call
from sandbox.text import parse_json
from sandbox.trace import Call, Tool

MAX_BODY_BYTES = 2**20
BODY_SECONDS = 30
MAX_PENDING = 128
# A trial may send so many requests, and so many more for each step that it has taken.
FIRST_REQUESTS = 1000
REQUESTS_PER_STEP = 10
OVER = "The trial is over. Make no more calls, and give your reply."


@dataclass(frozen=True)
class PendingCall:
    call: Call
    # The result's text, and whether it failed.
    result: Future[tuple[str, bool]] = field(default_factory=Future)


class Flooded(Exception):
    """A trial has sent too many requests."""


class TrialTools:
    """What one trial's address offers."""

    def __init__(
        self, url: str, tools: Sequence[Tool], deliver: Callable[[PendingCall | Flooded], None]
    ) -> None:
        self.url, self._deliver = url, deliver
        self._listing = [
            {"name": tool.name, "description": tool.description, "inputSchema": tool.parameters}
            for tool in tools
        ]
        self._allowance, self._requests, self._pending = FIRST_REQUESTS, 0, 0
        self._lock = threading.Lock()
        self._unanswered: set[Future[tuple[str, bool]]] | None = set()

    def count_step(self) -> None:
        self._allowance += REQUESTS_PER_STEP

    def refuse_calls(self) -> None:
        """Those that wait, and all that follow."""
        with self._lock:
            waiting, self._unanswered = self._unanswered or (), None
        for result in (each for each in waiting if not each.done()):
            result.set_result((OVER, True))

    async def handle(self, request: Request) -> Response:
        self._requests += 1
        if self._requests == self._allowance + 1:
            self._deliver(Flooded(f"The agent sent more than {self._allowance} MCP requests."))
        if self._requests > self._allowance or self._pending >= MAX_PENDING:
            return _refusal(429, "Too many requests")
        if request.method != "POST":
            return Response(status_code=405, headers={"Allow": "POST"})
        self._pending += 1
        try:
            message = parse_json((await asyncio.wait_for(request.body(), BODY_SECONDS)).decode())
            if not isinstance(message, dict):
                raise ValueError
            if not is_request(message):
                return Response(status_code=202)
            return JSONResponse(await self._reply(message))
        except (ValueError, RecursionError, TimeoutError, ClientDisconnect):
            return _refusal(400, "Send one JSON-RPC message")
        finally:
            self._pending -= 1

    async def _reply(self, request: Message) -> Message:
        if (asked := call_in(request)) is None:
            return reply_to(request, "twentyfold", lambda: self._listing)
        name, arguments = asked
        pending = PendingCall(Call(name=name, arguments=json.dumps(arguments, ensure_ascii=False)))
        with self._lock:
            if self._unanswered is None:
                return reply_to_call(request, OVER, True)
            self._unanswered.add(pending.result)
        self._deliver(pending)
        text, failed = await asyncio.wrap_future(pending.result)
        reply = reply_to_call(request, text, failed)
        # From the text, and not from the server, so that an injected fault is in both.
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(value := parse_json(text), dict):
                reply["result"]["structuredContent"] = value
        return reply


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
        route = Route("/mcp/{secret}", self._handle, methods=["GET", "POST", "DELETE"])
        config = uvicorn.Config(
            Starlette(routes=[route], max_body_size=MAX_BODY_BYTES),
            log_config=None,
            # The secret is in the path.
            access_log=False,
            lifespan="off",
            ws="none",
            # Longer than clients keep a connection, so that none closes as it is used again.
            timeout_keep_alive=120,
        )
        serve = uvicorn.Server(config).run
        threading.Thread(target=serve, args=[[listener]], name="mcp-gateway", daemon=True).start()

    @contextlib.contextmanager
    def serve(
        self, tools: Sequence[Tool], deliver: Callable[[PendingCall | Flooded], None]
    ) -> Iterator[TrialTools]:
        """`deliver` is called in the server's thread, and must not block."""
        secret = secrets.token_urlsafe(32)
        self._trials[secret] = trial = TrialTools(f"{self.url}/mcp/{secret}", tools, deliver)
        try:
            yield trial
        finally:
            del self._trials[secret]
            trial.refuse_calls()

    async def _handle(self, request: Request) -> Response:
        if trial := self._trials.get(request.path_params["secret"]):
            return await trial.handle(request)
        return _refusal(404, "No trial has this address. It may be over.")


def _listen(place: str) -> socket.socket:
    host, _, port = place.rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise InputError(f"TWENTYFOLD_MCP_LISTEN is {place!r}; write HOST:PORT, as in 0.0.0.0:8700")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host.strip("[]"), int(port)), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise InputError(
            f"cannot serve tools at {place}: {cause}. Change TWENTYFOLD_MCP_LISTEN"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


_lock = threading.Lock()
_running: dict[GatewayAddress, McpGateway] = {}


def gateway_at(address: GatewayAddress) -> McpGateway:
    """Started when first asked for, and kept for as long as this program runs."""
    with _lock:
        if address not in _running:
            _running[address] = McpGateway(address)
        return _running[address]
