"""The meter of one agent process. Each path starts with its secret, and the id of an account."""

import asyncio
import contextlib
import logging
import secrets
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future

from starlette.types import Receive, Scope, Send

from sandbox.agents.meter.account import Account
from sandbox.agents.meter.calls import ModelCall
from sandbox.agents.meter.relay import Relay, Reply, refusal
from sandbox.agents.meter.routes import Routes
from sandbox.agents.serving import read_body, serving
from sandbox.errors import InputError
from sandbox.providers.config import ModelConfig
from sandbox.providers.transport import http_client
from sandbox.trace import Usage

MAX_REQUEST_BYTES = 64 * 2**20
# The agent's own timeouts, and its trial's, come first.
_REPLY_SECONDS = 3600
_OVER = "The trial is over. Make no more calls."
_MIXED = (
    "A model call came from a part of the agent that no trial can be told by, such as a child "
    "process, so its cost is unknown unless the class calls record_usage. Give that part "
    "session.model.base_url, or give each trial a process with --agent-env NAME={backend}."
)

log = logging.getLogger(__name__)


class Meter:
    """An ASGI application. `environment` is the agent's, before the meter's variables are in it."""

    def __init__(self, model: ModelConfig | None, environment: Mapping[str, str]) -> None:
        self._environment = dict(environment)
        routes = Routes(model, environment)
        self._client, self._stack = http_client(_REPLY_SECONDS, {}), contextlib.ExitStack()
        self.origin = self._stack.enter_context(serving(self))
        self._root = f"{self.origin}/{secrets.token_hex(16)}-"
        self._accounts: dict[str, Account] = {}
        # Of trials whose agents did not stop when told to, and may still be calling.
        self._abandoned: set[str] = set()
        self._lock, self._warned = threading.Lock(), False
        # What is spent outside any trial, as on import, is billed with the next.
        self._owed: list[Usage] = []
        self.shared = Account(self._new_url(), routes, self._owed.append)

    def _new_url(self) -> str:
        return self._root + secrets.token_hex(8)

    def close(self) -> None:
        self._stack.close()

    @contextlib.contextmanager
    def open_account(
        self, model: ModelConfig, deliver: Callable[[Usage], None]
    ) -> Iterator[Account]:
        account = Account(self._new_url(), Routes(model, self._environment), deliver)
        with self._lock:
            self._accounts[account.url] = account
            while self._owed:
                deliver(self._owed.pop())
        try:
            yield account
        finally:
            with self._lock:
                del self._accounts[account.url]
                if not account.agent_stopped:
                    self._abandoned.add(account.url)
            account.close(deadline=0)

    def _payer(self, url: str) -> tuple[Account | None, bool]:
        """With whether the call is surely that account's."""
        with self._lock:
            if url in self._accounts or url in self._abandoned or not url.startswith(self._root):
                return self._accounts.get(url), True
            # A client or a task that one trial made may go on to serve others.
            running = [each for each in self._accounts.values() if each.accepting]
            if len(running) < 2:
                return (running or [self.shared])[0], True
            for each in running:
                each.mixed = True
            if not self._warned:
                self._warned = True
                log.warning(_MIXED)
            return running[0], False

    def _reply(self, scope: Scope, body: bytes) -> Reply:
        _, secret, name, path = (*scope["raw_path"].decode("latin-1").split("/", 3), "", "", "")[:4]
        account, surely = self._payer(f"{self.origin}/{secret}")
        if not account or name not in account.routes:
            return (yield from refusal(410, _OVER))
        route, query = account.routes[name], scope["query_string"].decode("latin-1")
        try:
            sent = {k.decode("latin-1"): v.decode("latin-1") for k, v in scope["headers"]}
            headers = route.credentials(sent)
        except InputError as error:
            return (yield from refusal(401, str(error)))
        call = ModelCall(route.config, scope["method"], f"/{path}", body)
        if not account.begin(call, surely):
            return (yield from refusal(410, _OVER))
        url = f"{route.url}/{path}?{query}".removesuffix("?")
        try:
            yield from Relay(call, account, headers).reply(self._client, scope["method"], url)
        finally:
            if account.awaits(call):
                account.end(call, call.bill(broke_off=True), None)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (body := await read_body(receive, MAX_REQUEST_BYTES)) is None:
            return
        if len(body) > MAX_REQUEST_BYTES:
            reply = refusal(413, f"A request may have {MAX_REQUEST_BYTES // 2**20} MB at most.")
        else:
            reply = self._reply(scope, body)
        await _send_from_thread(reply, send)


async def _send_from_thread(reply: Reply, send: Send) -> None:
    """A thread for each call, since a pool would make the agent wait, on its own clock."""
    loop, done = asyncio.get_running_loop(), Future[None]()
    parts: asyncio.Queue[tuple[int, list[tuple[bytes, bytes]]] | bytes | None] = asyncio.Queue()

    def produce() -> None:
        try:
            for each in reply:
                loop.call_soon_threadsafe(parts.put_nowait, each)
            done.set_result(None)
        except Exception as error:
            done.set_exception(error)
        loop.call_soon_threadsafe(parts.put_nowait, None)

    threading.Thread(target=produce, name="meter-call", daemon=True).start()
    while (part := await parts.get()) is not None:
        if isinstance(part, bytes):
            await send({"type": "http.response.body", "body": part, "more_body": True})
        else:
            await send({"type": "http.response.start", "status": part[0], "headers": part[1]})
    done.result()
    await send({"type": "http.response.body"})
