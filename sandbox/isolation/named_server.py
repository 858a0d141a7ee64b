"""Runs a team's own MCP or HTTP server, and answers the reserved tools from its database.

The server is sent none of the reserved calls. The other half is `twentyfold.hosts.server_command`.
"""

import contextlib
import functools
import socket
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Protocol

from sandbox.errors import SandboxError
from sandbox.isolation.connection import Connection, Rejected, ToolServer
from sandbox.isolation.http.api import HttpApi
from sandbox.isolation.http.messages import Request
from sandbox.isolation.http_server import HttpServer, ask, read_api
from sandbox.isolation.other_records import OtherRecords
from sandbox.isolation.request_stamp import RequestStamp
from sandbox.isolation.reserved import MAX_STATE_BYTES, RESERVED, setup_fault
from sandbox.isolation.session import MAX_RESULT_BYTES
from sandbox.isolation.sqlite_seeds import SqliteSeeds
from sandbox.isolation.template import START_SECONDS, Template
from sandbox.suites.program import MIGRATION_DATE, DatabaseSource, Program
from sandbox.suites.task import TaskSpec
from sandbox.text import parse_json, shorten

if TYPE_CHECKING:
    from sandbox.isolation.postgres.databases import PostgresDatabases


class TrialDatabase(Protocol):
    # With `{port}` for the sandbox to fill in. Empty for a file, which the sandbox makes itself.
    url: str

    def serve(self, channel: socket.socket) -> None:
        """Be reachable from the sandbox, whose server is about to start."""

    def answer(self, tool: str, arguments: dict[str, Any]) -> str:
        """The JSON text of the reserved tool `init` or `geteffects`."""

    def require_working(self) -> None:
        """Raise SandboxError if the server was kept from its database."""


class _SqliteFile:
    """Lies in the sandbox, where a process beside the server makes and reads it."""

    url = ""

    def __init__(self, keeper: Connection, task: TaskSpec) -> None:
        self._keeper, self._task = keeper, task
        self._call("build", task.domain_setup)

    def _call(self, tool: str, arguments: dict[str, Any]) -> str:
        call = {"name": tool, "arguments": arguments}
        result = self._keeper.request("tools/call", call, MAX_STATE_BYTES)
        text = str(result["content"][0]["text"])
        if result["isError"] and tool == "geteffects":
            raise SandboxError(f"{self._keeper.name} could not report its state: {shorten(text)}")
        if result["isError"]:
            raise setup_fault(self._task, self._keeper.name, parse_json(text))
        return text

    def serve(self, channel: socket.socket) -> None:
        pass

    def answer(self, tool: str, arguments: dict[str, Any]) -> str:
        return self._call(tool, arguments)

    def require_working(self) -> None:
        pass


class NamedServer:
    def __init__(
        self, server: ToolServer, database: TrialDatabase, others: OtherRecords, place: str
    ) -> None:
        self.name, self.other_records = server.name, others
        self.api = server.api if isinstance(server, HttpServer) else None
        self._server, self._database, self.place = server, database, place

    @property
    def announced_tools(self) -> bool:
        return self._server.announced_tools

    def notify(self, method: str) -> None:
        self._server.notify(method)

    def request(self, method: str, params: dict[str, Any], max_bytes: int) -> dict[str, Any]:
        if method == "tools/call" and params["name"].startswith(RESERVED):
            text = self._reserved(params["name"].removeprefix(RESERVED), params["arguments"])
            return {"content": [{"type": "text", "text": text}]}
        try:
            return self._server.request(method, params, max_bytes)
        except SandboxError as fault:
            if method != "initialize" or isinstance(fault, Rejected):
                raise
            raise SandboxError(f"{self.place}: the server did not start: {fault}") from None
        finally:
            # An outage must not reach the agent as a tool's error, and so count against it.
            self._database.require_working()

    def _reserved(self, tool: str, arguments: dict[str, Any]) -> str:
        if tool == "teardown":
            return "{}"
        text = self._database.answer(tool, arguments)
        if tool == "init":
            self.other_records.begin()
            return text
        return self.other_records.added_to(text, arguments.get("named", []))


class NamedServers:
    """What one pool's trials share."""

    def __init__(self, seconds: float, seeds: SqliteSeeds) -> None:
        self._seconds, self._seeds = seconds, seeds
        self._lock = threading.Lock()
        self._postgres: PostgresDatabases | None = None
        # Held while what follows is worked out, once for each back end.
        self._preparing = threading.RLock()
        self._apis: dict[Program, HttpApi] = {}
        # The SQL that makes what its migrations left in SQLite.
        self._migrated: dict[Program, str] = {}

    @contextlib.contextmanager
    def open(
        self, template: Template, task: TaskSpec, stamp: RequestStamp, seconds: float
    ) -> Iterator[NamedServer]:
        api = self._api(template, task)
        with self._started(template, task, stamp, seconds) as (host, database, others):
            server = HttpServer(host, api) if api else host
            yield NamedServer(server, database, others, _source(template).place)

    @contextlib.contextmanager
    def _started(
        self, template: Template, task: TaskSpec, stamp: RequestStamp, seconds: float
    ) -> Iterator[tuple[Connection, TrialDatabase, OtherRecords]]:
        name, source = template.program.name, _source(template)
        database: TrialDatabase
        with contextlib.ExitStack() as stack:
            others = stack.enter_context(OtherRecords(task))
            task = others.task_of_database
            if source.kind == "postgresql":
                migrate = functools.partial(self._migrate, template, task)
                database = stack.enter_context(self._postgresql().fresh(source, task, migrate))
            else:
                migrated = self._migrated_sql(template, task)
            host, channel = stack.enter_context(template.fork_with_channel(stamp, seconds))
            if source.kind == "sqlite":
                self._seeds.hand_over(channel, template, task, migrated)
                keeper = Connection(name, (channel,), host.seconds)
                database = _SqliteFile(keeper, task)
            _start(host, channel, database, others, task.domain_setup["date"])
            yield host, database, others

    def _migrated_sql(self, template: Template, task: TaskSpec) -> str:
        if not _source(template).migration:
            return ""
        with self._preparing:
            if template.program not in self._migrated:
                self._migrated[template.program] = self._migrate(template, task, None)
        return self._migrated[template.program]

    def _migrate(self, template: Template, task: TaskSpec, database: TrialDatabase | None) -> str:
        """With no database, on an empty SQLite file, whose SQL it returns."""
        with (
            contextlib.closing(RequestStamp("migration", None)) as stamp,
            OtherRecords(task) as others,
            template.fork_with_channel(stamp, max(self._seconds, START_SECONDS)) as (host, channel),
        ):
            _start(host, channel, database, others, MIGRATION_DATE)
            try:
                return str(ask(host, "migrate")["sql"])
            except SandboxError as fault:
                place = _source(template).migration
                raise SandboxError(f"{place}: the tables could not be made: {fault}") from None

    def _api(self, template: Template, task: TaskSpec) -> HttpApi | None:
        source, served = _source(template), None
        if source.http is None:
            return None
        with self._preparing:
            if template.program in self._apis:
                return self._apis[template.program]
            if source.http.openapi and not source.http.file:
                # In a sandbox of its own, since even this request may write a row or draw an id.
                with (
                    contextlib.closing(RequestStamp("openapi", None)) as stamp,
                    self._started(template, task, stamp, self._seconds) as (host, database, others),
                ):
                    server = HttpServer(host, HttpApi({}))
                    NamedServer(server, database, others, source.place).request("initialize", {}, 0)
                    request = Request("GET", source.http.openapi, source.http.headers)
                    served = server.send(request, MAX_STATE_BYTES // 4)
            return self._apis.setdefault(template.program, read_api(source.http, served))

    def _postgresql(self) -> "PostgresDatabases":
        # Imported only when needed, since psycopg is slow to load.
        from sandbox.isolation.postgres.databases import PostgresDatabases

        with self._lock:
            self._postgres = self._postgres or PostgresDatabases(self._seconds)
            return self._postgres

    def close(self) -> None:
        with self._lock:
            if self._postgres:
                self._postgres.close()
            self._postgres = None


def _source(template: Template) -> DatabaseSource:
    assert template.program.database
    return template.program.database


def _start(
    host: Connection,
    channel: socket.socket,
    database: TrialDatabase | None,
    others: OtherRecords,
    date: str,
) -> None:
    order = {"date": date, "url": database.url if database else "", **others.order()}
    host.request("start", order, MAX_RESULT_BYTES)
    if database:
        database.serve(channel)
    others.serve(channel)
