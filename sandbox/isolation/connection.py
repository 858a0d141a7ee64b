"""JSON-RPC with one forked process, where every exchange has a deadline and a size limit."""

import contextlib
import itertools
import json
import re
import selectors
import socket
import threading
import time
from collections.abc import Callable
from typing import Any, Protocol

from sandbox.errors import SandboxError
from sandbox.search.typesense import Search
from sandbox.text import parse_json, shorten

_MAX_SEARCH_CONNECTIONS = 16
_MESSAGE_START = re.compile(r'\{\s*"(?:jsonrpc|id|result|error|method|params)"\s*:')
# Each try may read the whole line, so a line full of false starts must not get one for each.
_MAX_FALSE_STARTS = 32


class Rejected(SandboxError):
    """The server answered a request with a JSON-RPC error."""


class ToolServer(Protocol):
    name: str
    # How an error names it.
    place: str

    @property
    def announced_tools(self) -> bool:
        """Whether it has ever said that its list of tools changed."""

    def notify(self, method: str) -> None: ...

    def request(self, method: str, params: dict[str, Any], max_bytes: int) -> dict[str, Any]: ...


class Connection:
    def __init__(
        self,
        name: str,
        sockets: tuple[socket.socket, ...],
        seconds: float,
        search: Search | None = None,
        on_close: Callable[[], None] = lambda: None,
    ) -> None:
        """`sockets` carry the messages and, if there are three, standard error and searches."""
        self.name = self.place = name
        self.announced_tools = False
        self._sockets = sockets
        self._stream = sockets[0]
        others: list[socket.socket | None] = [*sockets[1:]] or [None, None]
        self._errors, self._searches = others
        self._search = search or Search(None)
        self._search_threads: list[threading.Thread] = []
        self.seconds = seconds
        self._on_close = on_close
        self._selector = selectors.PollSelector()
        for each in sockets:
            self._selector.register(each, selectors.EVENT_READ)
        self._received = bytearray()
        self._error_tail = b""
        self._last_id = 0

    def notify(self, method: str) -> None:
        self._send({"jsonrpc": "2.0", "method": method})

    def request(self, method: str, params: dict[str, Any], max_bytes: int) -> dict[str, Any]:
        """Send a request once, and wait for its result."""
        self._last_id += 1
        subject = params.get("name", method)
        deadline = time.monotonic() + self.seconds
        self._send({"jsonrpc": "2.0", "id": self._last_id, "method": method, "params": params})
        allowance = max_bytes
        while True:
            line = self._read_line(subject, deadline, allowance, max_bytes)
            allowance -= len(line)
            message = _message_in(line.decode(errors="replace"))
            if "id" not in message:
                self.announced_tools |= message.get("method") == "notifications/tools/list_changed"
                continue
            if "method" in message:
                refusal = {"code": -32601, "message": "Method not found"}
                answer = {"result": {}} if message["method"] == "ping" else {"error": refusal}
                self._send({"jsonrpc": "2.0", "id": message["id"], **answer})
            elif message["id"] == self._last_id:
                if isinstance(result := message.get("result"), dict):
                    return result
                error = message.get("error")
                raise Rejected(str(error.get("message") if isinstance(error, dict) else error))

    def _send(self, message: dict[str, Any]) -> None:
        self._stream.settimeout(self.seconds)
        try:
            self._stream.sendall(json.dumps(message).encode() + b"\n")
        except TimeoutError:
            raise SandboxError(f"{self.name} stopped reading its input") from None
        except OSError:
            raise self._death("between calls") from None

    def _read_line(self, subject: str, deadline: float, allowance: int, limit: int) -> bytes:
        searched = 0
        while (end := self._received.find(b"\n", searched)) < 0:
            searched = len(self._received)
            if searched > allowance:
                break
            if (left := deadline - time.monotonic()) <= 0:
                raise SandboxError(f"{subject} did not answer within {self.seconds:g} s")
            for key, _ in self._selector.select(left):
                self._receive(key.fileobj, subject)
        if end < 0 or end > allowance:
            raise SandboxError(f"{subject} sent more than the limit of {limit:,} bytes")
        line = bytes(self._received[: end + 1])
        del self._received[: end + 1]
        return line

    def _receive(self, source: Any, subject: str) -> None:
        data = b""
        with contextlib.suppress(ConnectionError):
            if self._searches and source is self._searches:
                data, descriptors, _, _ = socket.recv_fds(source, 1, 1)
                for descriptor in descriptors:
                    self._serve_search(socket.socket(fileno=descriptor))
            else:
                data = source.recv(2**18)
        if source is self._stream:
            if not data:
                raise self._death(f"during {subject}")
            self._received += data
        elif not data:
            self._selector.unregister(source)
        elif source is self._errors:
            self._error_tail = (self._error_tail + data)[-4096:]

    def _serve_search(self, connection: socket.socket) -> None:
        self._search_threads = [each for each in self._search_threads if each.is_alive()]
        if len(self._search_threads) >= _MAX_SEARCH_CONNECTIONS:
            connection.close()
            return
        thread = threading.Thread(target=self._search.serve, args=[connection], daemon=True)
        self._search_threads.append(thread)
        thread.start()

    def _death(self, when: str) -> SandboxError:
        with contextlib.suppress(OSError):
            if self._errors:
                self._error_tail += self._errors.recv(2**18, socket.MSG_DONTWAIT)
        lines = self._error_tail.decode(errors="replace").strip().split("\n")
        if lines[-1].startswith("Node.js v"):
            # Node ends with its version, and names the cause above the stack.
            lines = [line for line in lines if re.match(r"\w*Error\b", line)] or lines
        return SandboxError(f"{self.name} exited {when}. {shorten(lines[-1], 600)}".strip())

    def close(self) -> None:
        self._on_close()
        self._selector.close()
        for each in self._sockets:
            each.close()


def _message_in(line: str) -> dict[str, Any]:
    """The message that ends a line, if any. A server may have printed other text before it."""
    later = (found.start() for found in _MESSAGE_START.finditer(line, 1))
    for start in itertools.chain([0], itertools.islice(later, _MAX_FALSE_STARTS)):
        with contextlib.suppress(ValueError):
            message = parse_json(line[start:])
            return message if isinstance(message, dict) else {}
    return {}
