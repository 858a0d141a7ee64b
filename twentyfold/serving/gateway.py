"""Runs Django's synchronous views for an ASGI server, and never lets a thread wait for a client.

A request's body is received first, and a download is made one piece at a time as it is read. So a
fixed pool of threads bounds the database connections, however many clients are slow. Between pieces
a download holds no connection: read its rows with `in_batches`, never with `iterator()`.
"""

import asyncio
import contextlib
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any

from a2wsgi.wsgi import build_environ
from django.conf import settings
from django.db import close_old_connections

PIECE_BYTES = 2**14
SILENCE_SECONDS = 60
# A longer body goes to disk, and an address may send only a few of those at once.
SMALL_BODY_BYTES = 2**18
LARGE_BODIES = 8


class BodyRefused(Exception):
    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class ClientLeft(Exception):
    pass


class Gateway:
    def __init__(self, django: Any) -> None:
        self._django = django
        self._pages = ThreadPoolExecutor(settings.WEB_THREADS, "page")
        # Downloads take turns on one thread, so that pages never queue behind them.
        self._downloads = ThreadPoolExecutor(1, "download")
        self._large_bodies: Counter[str] = Counter()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        body: Any
        with tempfile.SpooledTemporaryFile(SMALL_BODY_BYTES) as body:
            environ: Any = build_environ(scope, body)
            try:
                await self._receive(environ, receive, body)
                await self._respond(environ, receive, send)
            except BodyRefused as refusal:
                await _refuse(refusal, send)
            except ClientLeft:
                pass

    async def _receive(self, environ: dict[str, Any], receive: Any, body: IO[bytes]) -> None:
        _check_size(environ, int(environ.get("CONTENT_LENGTH") or 0))
        more, large = True, False
        with contextlib.ExitStack() as stack:
            while more:
                try:
                    async with asyncio.timeout(SILENCE_SECONDS):
                        message = await receive()
                except TimeoutError:
                    raise BodyRefused(408, "The request stopped arriving. Send it again.") from None
                if message["type"] == "http.disconnect":
                    raise ClientLeft
                piece, more = message.get("body", b""), message.get("more_body", False)
                _check_size(environ, size := body.tell() + len(piece))
                if size > SMALL_BODY_BYTES and not large:
                    large = True
                    stack.enter_context(self._large_body(environ.get("REMOTE_ADDR", "")))
                body.write(piece)
        environ["CONTENT_LENGTH"] = str(body.tell())
        body.seek(0)

    @contextlib.contextmanager
    def _large_body(self, address: str) -> Iterator[None]:
        if self._large_bodies[address] >= LARGE_BODIES:
            raise BodyRefused(429, f"Send at most {LARGE_BODIES} files at once.")
        self._large_bodies[address] += 1
        try:
            yield
        finally:
            self._large_bodies -= Counter([address])

    async def _respond(self, environ: dict[str, Any], receive: Any, send: Any) -> None:
        answer = OpenResponse(self._django, environ)
        # Once the body is in, the only message left is that the client has gone.
        left = asyncio.ensure_future(receive())
        static = environ["PATH_INFO"].startswith(settings.STATIC_URL)
        threads = self._pages if static else self._downloads
        try:
            piece = await _unless_left(left, self._pages, answer.begin)
            await send(answer.start)
            while True:
                await send({"type": "http.response.body", "body": piece, "more_body": answer.open})
                if not answer.open:
                    break
                piece = await _unless_left(left, threads, answer.next_piece)
        finally:
            left.cancel()
            if answer.open:
                threads.submit(answer.close)


class OpenResponse:
    """One response. Each method runs on a thread, and gives back its database connection."""

    def __init__(self, django: Any, environ: dict[str, Any]) -> None:
        self._django, self._environ = django, environ
        self.start: dict[str, Any] = {"type": "http.response.start"}
        self.open = False

    def begin(self) -> bytes:
        """Run the view. Returns the whole body, unless it is streamed."""
        self._response = self._django(self._environ, self._start_response)
        self._chunks, self.open = iter(self._response), True
        if self._response.streaming and self._environ["REQUEST_METHOD"] != "HEAD":
            close_old_connections()
            return b""
        with contextlib.closing(self):
            return b"" if self._response.streaming else b"".join(self._chunks)

    def next_piece(self) -> bytes:
        piece = bytearray()
        try:
            for chunk in self._chunks:
                piece += chunk
                if len(piece) >= PIECE_BYTES:
                    break
            else:
                self.close()
        finally:
            close_old_connections()
        return bytes(piece)

    def close(self) -> None:
        self.open = False
        self._response.close()

    def _start_response(self, status: str, headers: list[tuple[str, str]]) -> None:
        self.start["status"] = int(status[:3])
        self.start["headers"] = [
            (name.lower().encode("latin1"), value.strip().encode("latin1"))
            for name, value in headers
        ]


async def _unless_left(
    left: asyncio.Future[Any], threads: ThreadPoolExecutor, work: Callable[[], bytes]
) -> bytes:
    """Work that is still queued when its client leaves is never begun."""
    if left.done():
        raise ClientLeft
    job = threads.submit(work)
    result = asyncio.wrap_future(job)
    await asyncio.wait([left, result], return_when=asyncio.FIRST_COMPLETED)
    if job.cancel():
        raise ClientLeft
    return await result


def _check_size(environ: dict[str, Any], size: int) -> None:
    limit = most = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    if environ.get("CONTENT_TYPE", "").lower().startswith("multipart/"):
        # A file that is only somewhat too large reaches the form, which keeps the other fields.
        limit, most = settings.UPLOAD_BYTES, 2 * settings.UPLOAD_BYTES + most
    if size > most:
        raise BodyRefused(413, f"This is larger than the limit of {limit / 2**20:g} MB.")


async def _refuse(refusal: BodyRefused, send: Any) -> None:
    headers = [(b"content-type", b"text/plain; charset=utf-8")]
    # Otherwise the server drops the rest of the body, and a client that is sending sees the answer.
    if refusal.status == 408:
        headers.append((b"connection", b"close"))
    if refusal.status == 429:
        headers.append((b"retry-after", b"%d" % SILENCE_SECONDS))
    await send({"type": "http.response.start", "status": refusal.status, "headers": headers})
    await send({"type": "http.response.body", "body": f"{refusal}\n".encode()})
