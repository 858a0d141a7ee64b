"""The HTTP client under the wires: replies are bounded in size and in time."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import httpx2

from sandbox.errors import Cause, InputError, ProviderError
from sandbox.providers.addresses import AddressPolicy
from sandbox.providers.config import ModelConfig
from sandbox.providers.guarded_transport import GuardedTransport
from sandbox.providers.tls import tls_context

MAX_REPLY_BYTES = 32 * 2**20


class _Bounded(httpx2.SyncByteStream):
    """A read timeout alone never ends a reply that keeps trickling."""

    def __init__(self, stream: Any, deadline: float, seconds: float) -> None:
        self._stream = stream
        self._deadline = deadline
        self._seconds = seconds

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        chunks: Iterable[bytes] = self._stream
        for chunk in chunks:
            size += len(chunk)
            if size > MAX_REPLY_BYTES:
                raise ProviderError(
                    f"the reply exceeds {MAX_REPLY_BYTES // 2**20} MB", Cause.TOO_LARGE
                )
            if time.monotonic() > self._deadline:
                raise ProviderError(
                    f"the reply did not end within {self._seconds:g} s", Cause.TOO_SLOW
                )
            yield chunk

    def close(self) -> None:
        self._stream.close()


def http_client(
    seconds: float, headers: dict[str, str], transport: httpx2.BaseTransport | None = None
) -> httpx2.Client:
    """With a transport of its own, the client takes no proxy from the environment."""

    def before(request: httpx2.Request) -> None:
        # Uncompressed, so that the bytes counted are the bytes held.
        request.headers["Accept-Encoding"] = "identity"
        request.extensions["deadline"] = time.monotonic() + seconds

    def after(response: httpx2.Response) -> None:
        deadline = response.request.extensions["deadline"]
        response.stream = _Bounded(response.stream, deadline, seconds)

    try:
        return httpx2.Client(
            headers=headers,
            timeout=seconds,
            event_hooks={"request": [before], "response": [after]},
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=64),
            follow_redirects=False,
            transport=transport,
            verify=tls_context(),
            trust_env=transport is None,
        )
    except (ValueError, httpx2.InvalidURL):
        # Not repeated, since it may hold a password.
        raise InputError(
            "the proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY is not a URL that starts with "
            "http://, https://, socks5:// or socks5h://"
        ) from None


def client_for(
    config: ModelConfig, seconds: float, headers: dict[str, str], addresses: AddressPolicy
) -> httpx2.Client:
    """What a stranger has named is held to `addresses`."""
    if not config.submitted:
        return http_client(seconds, headers)
    allowed = replace(addresses, loopback=bool(config.loopback))
    return http_client(seconds, headers, GuardedTransport(allowed, headers, seconds))
