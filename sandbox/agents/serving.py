"""Answers an agent's HTTP requests, in a thread that no trial holds up."""

import asyncio
import contextlib
import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import TYPE_CHECKING, Generic, TypeVar

from starlette.types import ASGIApp, Receive

from sandbox.isolation.event_loop import event_loop

if TYPE_CHECKING:
    import uvicorn

TRIAL_OVER = "The trial is over. Make no more calls, and give your reply."
T = TypeVar("T")


def start_serving(
    app: ASGIApp, listener: socket.socket, loop: asyncio.AbstractEventLoop, idle_seconds: int
) -> "uvicorn.Server":
    """`idle_seconds` must outlast a client's own, or a connection may close as it is used again."""
    import uvicorn

    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        app,
        interface="asgi3",
        log_config=None,
        # A path may hold a secret.
        access_log=False,
        lifespan="off",
        ws="none",
        # It would be today's, and not the task's.
        date_header=False,
        server_header=False,
        timeout_keep_alive=idle_seconds,
    )
    server = uvicorn.Server(config)
    asyncio.run_coroutine_threadsafe(server.serve([listener]), loop)
    return server


@contextlib.contextmanager
def serving(app: ASGIApp) -> Iterator[str]:
    """Yields the application's URL on loopback. All that are served so share one thread."""
    listener = socket.create_server(("127.0.0.1", 0), backlog=socket.SOMAXCONN)
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    server = start_serving(app, listener, event_loop("trial-addresses"), idle_seconds=86_400)
    try:
        yield url
    finally:
        server.should_exit = server.force_exit = True


async def read_body(receive: Receive, max_bytes: int) -> bytes | None:
    """It stops once it is past `max_bytes`. None if the client has gone."""
    body, more = bytearray(), True
    while more and len(body) <= max_bytes:
        if (message := await receive())["type"] == "http.disconnect":
            return None
        body += message.get("body", b"")
        more = message.get("more_body", False)
    return bytes(body)


class WaitingRoom(Generic[T]):
    """Where requests wait for the trial's thread to answer them."""

    def __init__(self, refusal: T) -> None:
        self._refusal, self._lock = refusal, threading.Lock()
        self._answers: list[Future[T]] | None = []

    async def wait(self, deliver: Callable[[Future[T]], None]) -> T:
        """`deliver` tells the trial's thread where the answer goes, and must not block."""
        answer = Future[T]()
        # From here on the call is made, even if its client leaves.
        answer.set_running_or_notify_cancel()
        with self._lock:
            if self._answers is None:
                return self._refusal
            self._answers.append(answer)
        deliver(answer)
        return await asyncio.wrap_future(answer)

    def close(self) -> None:
        """Refuse those that wait, and all that follow."""
        with self._lock:
            answers, self._answers = self._answers or (), None
        for answer in (each for each in answers if not each.done()):
            answer.set_result(self._refusal)
