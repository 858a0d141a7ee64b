"""A forked Python server's standard streams, which keep stray output out of the protocol.

A server may answer through `sys.stdout`, through `sys.stdout.buffer` as MCP's own library does, or
straight through descriptor 1. Once one of the first two has carried a message it is the protocol's
alone, and whatever goes to the others, from a print or a child process, joins standard error.
"""

import io
import os
import socket
import sys
from collections.abc import Callable
from typing import Any

# A second way to the worker, for the host of a server that must not see what goes over it.
side_channel: list[socket.socket] = []


class _Input(io.FileIO):
    def __init__(self, on_read: Callable[[], None]) -> None:
        # A library that found descriptor 0 here would read it directly.
        super().__init__(os.dup(0))
        self._on_read = on_read
        self._used = False

    def readinto(self, buffer: Any) -> Any:
        if not self._used:
            # The server reads from here, so a child that reads its input must find none.
            self._used = True
            with open(os.devnull) as nothing:
                os.dup2(nothing.fileno(), 0)
        count = super().readinto(buffer)
        self._on_read()
        return count


class _Output(io.RawIOBase):
    name = "<stdout>"
    _protocol_found = False
    _descriptor = 1

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        if not _Output._protocol_found and b'"jsonrpc"' in bytes(data):
            _Output._protocol_found = True
            self._descriptor = os.dup(1)
            os.dup2(2, 1)
        return os.write(self._descriptor, data)


class _TextOutput(io.TextIOWrapper):
    def __init__(self) -> None:
        self._binary = io.BufferedWriter(_Output())
        super().__init__(io.BufferedWriter(_Output()), encoding="utf-8")

    @property
    def buffer(self) -> Any:
        return self._binary

    def flush(self) -> None:
        super().flush()
        if not self._binary.closed:
            self._binary.flush()


def connect(stream: int, errors: int, on_read: Callable[[], None]) -> None:
    """Make the worker's sockets our standard streams. `on_read` is called as requests arrive."""
    for source, target in ((stream, 0), (stream, 1), (errors, 2)):
        os.dup2(source, target)
    os.close(stream)
    os.close(errors)
    sys.stdin = io.TextIOWrapper(io.BufferedReader(_Input(on_read)), encoding="utf-8")
    sys.stdout = _TextOutput()
