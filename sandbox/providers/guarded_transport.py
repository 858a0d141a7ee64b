"""The HTTP transport for an endpoint that a stranger named."""

import contextlib
import time
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

import httpcore2
import httpx2

from sandbox.errors import Cause, EndpointRefused
from sandbox.providers.addresses import AddressPolicy
from sandbox.providers.tls import tls_context

_HEADERS = {
    "Accept": "application/json",
    "Accept-Encoding": "identity",
    "Content-Type": "application/json",
    "User-Agent": "twentyfold",
}
# The version of the protocol depends on the card of an agent service.
_PASSED = ("A2A-Version",)
_CONNECT_SECONDS = 15
_deadline: ContextVar[float] = ContextVar("deadline")


def _left(timeout: float | None) -> float:
    """Every read counts toward the request's deadline, or headers could trickle for ever."""
    if (left := _deadline.get() - time.monotonic()) <= 0:
        raise httpcore2.ReadTimeout("the reply did not end in time")
    return min(left, timeout or left)


class _Stream(httpcore2.NetworkStream):
    def __init__(self, stream: httpcore2.NetworkStream) -> None:
        self._stream = stream

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, _left(timeout))

    def write(self, buffer: Any, timeout: float | None = None) -> None:
        self._stream.write(buffer, _left(timeout))

    def close(self) -> None:
        self._stream.close()

    def start_tls(
        self, ssl_context: Any, server_hostname: str | None = None, timeout: float | None = None
    ) -> "_Stream":
        return _Stream(self._stream.start_tls(ssl_context, server_hostname, _left(timeout)))

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


class _Network(httpcore2.SyncBackend):
    def __init__(self, addresses: AddressPolicy) -> None:
        self._addresses = addresses

    def connect_tcp(self, host: str, port: int, *args: Any, **options: Any) -> _Stream:
        try:
            *others, last = self._addresses.addresses(host, port)
        except (OSError, UnicodeError):
            raise httpcore2.ConnectError(f"the name {host} does not resolve") from None
        for address in others:
            try:
                return _Stream(super().connect_tcp(address, port, _left(_CONNECT_SECONDS)))
            except (httpcore2.ConnectError, httpcore2.ConnectTimeout):
                continue
        return _Stream(super().connect_tcp(last, port, _left(_CONNECT_SECONDS)))


@contextlib.contextmanager
def _as_httpx_errors() -> Iterator[None]:
    try:
        yield
    except httpcore2.ConnectTimeout as error:
        raise httpx2.ConnectTimeout(str(error)) from error
    except httpcore2.TimeoutException as error:
        raise httpx2.ReadTimeout(str(error)) from error
    except (httpcore2.NetworkError, httpcore2.ProtocolError) as error:
        raise httpx2.TransportError(str(error)) from error


class _Body(httpx2.SyncByteStream):
    def __init__(self, response: httpcore2.Response) -> None:
        self._response = response

    def __iter__(self) -> Iterator[bytes]:
        with _as_httpx_errors():
            yield from self._response.iter_stream()

    def close(self) -> None:
        self._response.close()


class GuardedTransport(httpx2.BaseTransport):
    """httpx's own transport takes no network backend, and only a backend sees each address."""

    def __init__(self, addresses: AddressPolicy, headers: dict[str, str], seconds: float) -> None:
        self._pool = httpcore2.ConnectionPool(
            ssl_context=tls_context(),
            max_connections=None,
            network_backend=_Network(addresses),
        )
        self._addresses = addresses
        self._own = _HEADERS | headers
        self._seconds = seconds

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        self._addresses.check_url(str(request.url))
        _deadline.set(time.monotonic() + self._seconds)
        # None of the wire's is kept: it could take one from the operator's environment.
        framing = {"Host": request.url.netloc.decode(), "Content-Length": str(len(request.read()))}
        framing |= {name: request.headers[name] for name in _PASSED if name in request.headers}
        url = request.url
        outgoing = httpcore2.Request(
            request.method,
            httpcore2.URL(
                scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path
            ),
            headers=httpx2.Headers(framing | self._own).raw,
            content=request.content,
            extensions=request.extensions,
        )
        with _as_httpx_errors():
            reply = self._pool.handle_request(outgoing)
        response = httpx2.Response(reply.status, headers=reply.headers, stream=_Body(reply))
        if response.headers.get("content-encoding", "identity") != "identity":
            response.close()
            # Its unpacked size would escape the limit on replies.
            raise EndpointRefused(
                "the endpoint compressed its reply although asked not to", Cause.BAD_REPLY
            )
        return response

    def close(self) -> None:
        self._pool.close()
