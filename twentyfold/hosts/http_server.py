"""Stands beside a team's unchanged HTTP server: starts it, and passes the worker's requests on.

The other half is `sandbox.isolation.http_server`.
"""

import base64
import contextlib
import http.client
import json
import os
import re
import socket
import sys
import time
from pathlib import Path
from typing import Any

from twentyfold.hosts import settling, sqlite_dump, web_libraries
from twentyfold.hosts.logged_process import LoggedProcess
from twentyfold.hosts.server_command import ServerCommand, TrialPlace

# Below the ports that the system hands out, so nothing gets one by chance.
_PORTS = range(12_000, 20_000, 2)
# The same in every trial, since a server may put it in its answers.
_HOST = "localhost"
_OF_THE_CONNECTION = ("connection", "keep-alive", "content-length", "transfer-encoding", "date")
_NAMES_A_URL = re.compile(r"(?i)UR[LI]|DSN|CONN")


class ServerFailure(Exception):
    pass


class HttpHost:
    def __init__(
        self, command: ServerCommand, migration: ServerCommand | None, trial: TrialPlace, kind: str
    ) -> None:
        self._command, self._migration, self._trial = command, migration, trial
        self._claim, self._port = _claim_port()
        self._trial.values["port"] = str(self._port)
        self._file = self._trial.values["database"] if kind == "sqlite" else ""
        if self._file:
            self._spell_file_as_url()

    def _spell_file_as_url(self) -> None:
        variables = self._command.variables
        for name, value in variables.items():
            if value == "{database}" and _NAMES_A_URL.search(name):
                variables[name] = "sqlite:///{database}"
        # For a server that takes that URL for the name of a file, it is one.
        link = Path(f"sqlite:{self._file}")
        link.parent.mkdir(parents=True)
        link.symlink_to(self._file)

    def _filled(self, text: str) -> str:
        """In `postgresql+asyncpg://{database}`, the URL has its scheme already."""
        address = self._trial.values["database"].rpartition("://")[2]
        return self._trial.filled(text.replace("://{database}", f"://{address}"))

    def _start(self, command: ServerCommand, watched: bool) -> None:
        def run() -> None:
            self._claim.close()
            if command.runs_here:
                command.find_imports()
                web_libraries.choose_postgresql_driver()
                web_libraries.log_django_faults()
                if watched:
                    settling.watch()
            command.run(self._trial, self._filled, [settling.FOR_NODE] * watched)

        self._process = LoggedProcess(run)

    def _failure(self, cause: str) -> ServerFailure:
        log = self._process.log()
        return ServerFailure(
            f"{cause}. Its log ends:\n{log}" if log else f"{cause}, and logged nothing"
        )

    def migrate(self, seconds: float) -> dict[str, Any]:
        """With no command for it, the server is taken to make its tables as it starts."""
        if self._migration:
            self._start(self._migration, watched=False)
            if not self._process.ended(seconds):
                raise self._failure(f"it took more than {seconds:g} s")
            if self._process.status:
                raise self._failure(f"it exited with {self._process.status}")
        else:
            self.serve(seconds)
        return {"sql": sqlite_dump.dump(self._file) if self._file else ""}

    def serve(self, seconds: float) -> dict[str, Any]:
        self._start(self._command, watched=True)
        started = time.monotonic()
        while not self._listens():
            waited = time.monotonic() - started
            if self._process.ended(min(0.005 + waited / 20, 0.1)):
                raise self._failure(f"it exited with {self._process.status}")
            if waited > seconds:
                raise self._failure(f"nothing listened on {{port}} within {waited:.0f} s")
        settling.wait()
        return {}

    def _listens(self) -> bool:
        for self._address in ("127.0.0.1", "::1"):
            with contextlib.suppress(OSError):
                socket.create_connection((self._address, self._port), 1).close()
                return True
        return False

    def send(self, seconds: float, name: str, limit: int, **request: Any) -> dict[str, Any]:
        try:
            status, headers, body = self._exchange(seconds, limit, **request)
        except TimeoutError:
            raise self._failure(f"{name} got no answer in {seconds:g} s") from None
        except (OSError, http.client.HTTPException) as error:
            if self._process.ended(1) or isinstance(error, ConnectionRefusedError):
                raise self._failure(f"the server exited during {name}") from None
            # Some servers hang up on a request that their code cannot handle.
            status, headers, body = 502, [], b"The server closed the connection with no answer."
        if len(body) > limit:
            raise ServerFailure(f"{name} sent more than the limit of {limit:,} bytes")
        settling.wait()
        log = self._process.log() if status >= 400 else ""
        encoded = base64.b64encode(body).decode()
        return {"status": status, "headers": headers, "body": encoded, "log": log}

    def _exchange(
        self, seconds: float, limit: int, method: str, target: str, headers: Any, body: str
    ) -> tuple[int, list[tuple[str, str]], bytes]:
        connection = http.client.HTTPConnection(self._address, self._port, timeout=seconds)
        with contextlib.closing(connection):
            given = [("host", _HOST), *headers, ("connection", "close")]
            sent = {name.title(): value for name, value in given}
            own_page = rf"^http://{re.escape(sent['Host'])}(?=/)"
            connection.request(method, target, base64.b64decode(body) or None, sent)
            response = connection.getresponse()
            kept = [
                (name, re.sub(own_page, "", value) if name == "location" else value)
                for written, value in response.getheaders()
                if (name := written.lower()) not in _OF_THE_CONNECTION
            ]
            return response.status, kept, response.read(limit + 1)


def _claim_port() -> tuple[socket.socket, int]:
    """Trials share a loopback. Whoever listens on an odd port has the even one below it."""
    first = os.getpid() % len(_PORTS)
    for port in (*_PORTS[first:], *_PORTS[:first]):
        with contextlib.suppress(OSError), contextlib.ExitStack() as unless_free:
            claim = unless_free.enter_context(socket.create_server(("127.0.0.1", port + 1)))
            with socket.socket() as trying:
                trying.bind(("127.0.0.1", port))
            unless_free.pop_all()
            return claim, port
    raise OSError("no port is free")


def answer(host: HttpHost) -> None:
    with open(1, "w", closefd=False) as worker:
        for line in sys.stdin:
            order = json.loads(line)
            try:
                reply = {"result": getattr(host, order["method"])(**order["params"])}
            except ServerFailure as failure:
                reply = {"error": {"message": str(failure)}}
            print(json.dumps({"id": order["id"], **reply}), file=worker, flush=True)


folder, kind = Path(sys.argv[1]), sys.argv[2]
words, variables, migrating, withheld = map(json.loads, sys.argv[3:])
command = ServerCommand(folder, words, variables)
command.warm()
web_libraries.import_lazy_parts(command.module, kind)

if __name__ == "__main__":
    migration = ServerCommand(folder, migrating, variables) if migrating else None
    answer(HttpHost(command, migration, TrialPlace.open(kind, folder, withheld), kind))
