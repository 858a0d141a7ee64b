"""The worker's handle on a warm template."""

import contextlib
import itertools
import json
import os
import re
import socket
import tempfile
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from sandbox.errors import SandboxError
from sandbox.guest.template import FORK, KILL, ORDER, READY
from sandbox.isolation.backends import Backend
from sandbox.isolation.connection import Connection
from sandbox.isolation.http_server import GRACE_SECONDS
from sandbox.isolation.request_stamp import RequestStamp
from sandbox.search.typesense import Search
from sandbox.suites.program import ROOT, Program, describe, links

START_SECONDS = 120
MEMORY_BYTES = 2 * 2**30
FILE_BYTES = 2**30

_BOOT = f"import sys; sys.path[0] = {ROOT!r}; from sandbox.guest.template import main; main()"


class Template:
    def __init__(
        self, program: Program, backend: Backend, hidden: Sequence[str], clock: str
    ) -> None:
        self.program = program
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        interpreter = describe(program.python)
        path = [*program.import_from, *interpreter.path]
        # In a checkout our root is on the path; only the two packages in it are shown.
        readable = [entry for entry in path if not (Path(entry) / "manage.py").exists()]
        readable += [*interpreter.prefixes, *program.readable]
        readable += [f"{ROOT}/sandbox", f"{ROOT}/twentyfold", *links(program.python)]
        self._launch = backend.launch(readable, hidden)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._control, theirs = socket.socketpair()
        spec = {
            "name": program.name,
            "control": theirs.fileno(),
            "module": program.module,
            "script": program.script,
            "arguments": program.arguments,
            "path": interpreter.path,
            "import_from": program.import_from,
            "cold": False,
            "side_channel": program.has_database,
            "clock": clock,
            "scratch": self._launch.scratch,
            "namespaces": self._launch.namespaces,
            "readable": self._launch.readable,
            "start_seconds": START_SECONDS,
            "memory_bytes": MEMORY_BYTES,
            "file_bytes": FILE_BYTES,
        }
        command = [program.python, "-c", _BOOT, json.dumps(spec)]
        with theirs, contextlib.ExitStack() as on_failure:
            on_failure.enter_context(self._log)
            on_failure.enter_context(self._control)
            self._running = self._launch.start(
                command, self._environment(), theirs.fileno(), self._log.fileno()
            )
            on_failure.pop_all()
        if self._control.recv(1) != READY:
            problem = self.missing_package() or self._output().strip().rpartition("\n")[2]
            self.close()
            raise SandboxError(
                f"{program.name} did not start: {problem or f'no answer in {START_SECONDS} s'}"
            )

    def _environment(self) -> dict[str, str]:
        # With no network there is nobody to trust, and each HTTP client would parse a CA bundle.
        offline = {"SSL_CERT_DIR": "/etc/ssl/certs"} if self._launch.confined else {}
        return {
            **offline,
            "PATH": f"{Path(self.program.python).parent}:/usr/local/bin:/usr/bin:/bin",
            "HOME": self._launch.scratch,
            "TMPDIR": self._launch.scratch,
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "PYTHONHASHSEED": "0",
            "PYTHONDONTWRITEBYTECODE": "1",
            # Its one line of greeting, drawn with rich, costs each fork more than a tool call.
            "FASTMCP_LOG_LEVEL": "WARNING",
            **dict(self.program.environment),
        }

    def _output(self) -> str:
        size = os.fstat(self._log.fileno()).st_size
        return os.pread(self._log.fileno(), 2**16, max(size - 2**16, 0)).decode(errors="replace")

    def missing_package(self) -> str:
        """Advice if an import failed while warming, even one that the server only logged."""
        found = re.findall(r"(?m)(?:^(/.+:\d+): \w+: )?No module named '([\w.]+)'", self._output())
        if not found:
            return ""
        place, name = found[-1]
        advice = f"the interpreter {self.program.python} lacks the package {name}; install it there"
        if name.startswith("fastmcp"):
            advice += " (ThinkingBox's servers need fastmcp 3.x)"
        return f"{place}: {advice}" if place else advice

    @property
    def sealed(self) -> bool:
        """Whether a fork can leave nothing behind, having no network and no lasting files."""
        return self._launch.confined

    @property
    def alive(self) -> bool:
        return self._running.alive

    def fork(
        self, seconds: float, search: Search | None = None, extra: Sequence[int] = ()
    ) -> Connection:
        """Start a private copy. Closing the connection kills it.

        `extra` holds the descriptors of its stamp and then of its side channel, if it has them.
        """
        number = next(self._numbers)
        pairs = [socket.socketpair() for _ in range(3)]
        stream, errors, searches = (ours for ours, _ in pairs)
        # If the template has died, the connection finds its sockets closed and reports that.
        self._send(FORK, number, [*(theirs.fileno() for _, theirs in pairs), *extra])
        for _, theirs in pairs:
            theirs.close()
        return Connection(
            self.program.name,
            (stream, errors, searches),
            seconds,
            search,
            on_close=lambda: self._send(KILL, number, []),
        )

    @contextlib.contextmanager
    def fork_with_channel(
        self, stamp: RequestStamp, seconds: float, search: Search | None = None
    ) -> Iterator[tuple[Connection, socket.socket]]:
        """With the side channel, over which its database is reached."""
        source = self.program.database
        seconds += GRACE_SECONDS if source and source.http else 0
        channel, theirs = socket.socketpair()
        with channel:
            with theirs:
                host = self.fork(seconds, search, [*stamp.descriptors, theirs.fileno()])
            with contextlib.closing(host):
                yield host, channel

    def _send(self, order: bytes, number: int, descriptors: list[int]) -> None:
        with self._lock, contextlib.suppress(OSError):
            socket.send_fds(self._control, [ORDER.pack(order, number)], descriptors)

    def close(self) -> None:
        with self._lock:
            self._control.close()
        self._running.stop()
        self._log.close()
