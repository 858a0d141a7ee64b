"""HTTP to an agent service.

A request that may have reached it is never sent again: that would be a second attempt. One of
which no byte left is tried again, as patiently as a request to a model.
"""

import contextlib
import re
import socket
import threading
from collections.abc import Mapping
from typing import Any

import httpx2

from sandbox.agents.base import ServiceAccess
from sandbox.errors import Cause, ProviderError
from sandbox.providers.config import ModelConfig
from sandbox.providers.endpoint import RetryPolicy
from sandbox.providers.failures import network_failure, without_key
from sandbox.providers.transport import client_for
from sandbox.text import printable, shorten

# A turn includes our tools' time, so only its trial knows when it is late, and then hangs up.
_REQUEST_SECONDS = 7 * 86_400
_CONNECT_SECONDS = 15
_TIMEOUT = httpx2.Timeout(None, connect=_CONNECT_SECONDS)
_JSON = {"Content-Type": "application/json", "Accept": "application/json"}
# By status alone: a service's words must not choose how its error is counted.
_STATUSES = {401: Cause.KEY, 403: Cause.KEY, 429: Cause.RATE_LIMIT, 501: Cause.REJECTED}
_STATUSES |= dict.fromkeys(range(300, 400), Cause.REDIRECT)


class ServiceError(ProviderError):
    """Its words may be shown in public, so they hold neither the address nor the key."""

    # False if the request could not even be sent.
    reached = True

    def __str__(self) -> str:
        status = f"HTTP {self.status}: " if self.status else ""
        return f"the call to the agent service ended in {self.cause.label} ({status}{self.message})"


class ServiceClient:
    """One service. Trials' threads share it."""

    def __init__(self, config: ModelConfig, access: ServiceAccess) -> None:
        self.url, self._key = config.url, access.key
        # A kept connection may close just as it is used again, and we could not send again.
        own = {"Connection": "close"}
        if access.key:
            own["Authorization"] = f"Bearer {access.key}"
        self.http = client_for(config, _REQUEST_SECONDS, own, access.addresses)

    def without_key(self, text: str) -> str:
        return without_key(text, self._key)


class ServiceLine:
    """One trial's requests, which another thread can break off."""

    def __init__(self, client: ServiceClient, retries: RetryPolicy) -> None:
        self.client, self._retries = client, retries
        self.hung_up = threading.Event()
        # Set as a message starts to leave. Whoever sends the next one clears it.
        self.under_way = threading.Event()
        self._lock = threading.Lock()
        self._socket: socket.socket | None = None
        self._hosts: set[str] = set()
        self._sent = False

    @property
    def patience(self) -> float:
        """The longest that one request may take to leave."""
        attempts = self._retries.attempts
        waits = (2 * self._retries.wait(each, None) for each in range(1, attempts))
        return attempts * _CONNECT_SECONDS + sum(waits)

    def send(self, method: str, url: str, body: bytes, headers: Mapping[str, str]) -> bytes:
        """The body of a successful reply. Raises ServiceError for anything else."""
        attempt = 1
        while True:
            try:
                return self._attempt(method, url, body, headers)
            except ServiceError as error:
                again = not error.reached and error.cause is Cause.CONNECTION
                spent = attempt >= self._retries.attempts
                if not again or spent or self.hung_up.wait(self._retries.wait(attempt, None)):
                    raise
            attempt += 1

    def _attempt(self, method: str, url: str, body: bytes, headers: Mapping[str, str]) -> bytes:
        self._sent = False
        try:
            self._hosts.add(httpx2.URL(url).host)
            response = self.client.http.request(
                method,
                url,
                content=body,
                headers=_JSON | dict(headers),
                timeout=_TIMEOUT,
                extensions={"trace": self._watch},
            )
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError, ProviderError) as error:
            found = error if isinstance(error, ProviderError) else network_failure(error, str)
            failure = self.error(found.message, found.cause)
            failure.reached = self._sent
            raise failure from None
        finally:
            self._release()
        if not response.is_success:
            status = response.status_code
            cause = _STATUSES.get(status, Cause.SERVER if status >= 500 else Cause.REJECTED)
            raise self.error(response.text or response.reason_phrase, cause, status)
        return response.content

    def error(self, words: str, cause: Cause, status: int | None = None) -> ServiceError:
        words = self.client.without_key(words)[:10_000]
        words = re.sub(r"\bhttps?://[^\s\"'<>]+", "[address]", words)
        for host in filter(None, self._hosts):
            words = re.sub(rf"\b{re.escape(host)}\b(:\d+)?", "[address]", words, flags=re.I)
        return ServiceError(printable(shorten(" ".join(words.split()))), cause, status=status)

    def hang_up(self) -> None:
        self.hung_up.set()
        with self._lock, contextlib.suppress(OSError):
            if self._socket:
                self._socket.shutdown(socket.SHUT_RDWR)

    def _watch(self, event: str, facts: dict[str, Any]) -> None:
        if event.endswith(".send_request_headers.started"):
            # Asking a proxy for a tunnel sends the service nothing, and a GET tells it nothing.
            self._sent |= facts["request"].method != b"CONNECT"
            if facts["request"].method == b"POST":
                self.under_way.set()
        if event.endswith(".connect_tcp.complete"):
            with self._lock:
                # A copy, since TLS takes the original over.
                self._socket = facts["return_value"].get_extra_info("socket").dup()
            if self.hung_up.is_set():
                self.hang_up()

    def _release(self) -> None:
        with self._lock:
            if self._socket:
                self._socket.close()
            self._socket = None
