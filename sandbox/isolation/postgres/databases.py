"""Gives each trial a copy of its domain's template database, and reads the state from it."""

import contextlib
import functools
import json
import socket
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg

from sandbox.errors import InputError, SandboxError
from sandbox.guest.seed_orders import MAX_SEED_BYTES
from sandbox.isolation.postgres import contents, large_tables, sql_text
from sandbox.isolation.postgres.contents import Session, Table, cause
from sandbox.isolation.postgres.large_tables import PostgresSeededRows
from sandbox.isolation.postgres.reader import PostgresReader
from sandbox.isolation.postgres.relay import PostgresRelay
from sandbox.isolation.postgres.roles import DumpRoles, ServerRights
from sandbox.isolation.postgres.scripts import Script
from sandbox.isolation.postgres.server import Login, PostgresServer
from sandbox.isolation.reserved import MAX_STATE_BYTES
from sandbox.isolation.sqlite_seeds import BUILD_SECONDS
from sandbox.suites.program import MIGRATION_DATE, DatabaseSource
from sandbox.suites.task import TaskSpec

# There is one for each domain, of 8 MB or more, and for each date if its seed reads the clock.
MAX_TEMPLATES, MAX_TEMPLATE_BYTES = 32, 4 * 2**30
_MAX_ROW_BYTES = MAX_STATE_BYTES // 2


@dataclass
class _Seeded:
    login: Login
    date: str
    read_the_clock: bool
    size: int
    tables: dict[str, Table]
    rights: ServerRights | None
    # Each of the server's sessions starts with these.
    settings: dict[str, str]
    large: PostgresSeededRows | None = None
    # Removes it from the server.
    drop: Callable[[], object] = object
    # How many trials are using it.
    users: int = 0


class PostgresDatabase:
    def __init__(
        self,
        login: Login,
        name: str,
        session: Session,
        relay: PostgresRelay,
        task: TaskSpec,
        seed: PostgresSeededRows | None = None,
    ) -> None:
        self.url = f"postgresql://{login.name}:{login.password}@127.0.0.1:{{port}}/{name}"
        self._session, self._relay, self._task = session, relay, task
        self._seed = seed
        self._reader: PostgresReader

    def serve(self, channel: socket.socket) -> None:
        _, [listener], _, _ = socket.recv_fds(channel, 1, 1, socket.MSG_DONTWAIT)
        self._relay.open(socket.socket(fileno=listener))

    def require_working(self) -> None:
        if self._relay.fault:
            raise SandboxError(f"the trial's database could not be reached: {self._relay.fault}")

    def answer(self, tool: str, arguments: dict[str, Any]) -> str:
        with _as_sandbox_fault():
            if tool != "init":
                return json.dumps(self._reader.effects(arguments.get("named", [])))
            checks = self._task.sql_checks
            self._reader = PostgresReader(
                self._session, self._seed, checks, self._task.places, _MAX_ROW_BYTES
            )
            return "{}"


# Runs a domain's migrations on an empty database.
Migrate = Callable[[PostgresDatabase], object]


class PostgresDatabases:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._lock = threading.Lock()
        self._server: PostgresServer | None = None
        # By domain and date, the most recently used last. No date stands for all.
        self._templates: dict[tuple[Path, str], _Seeded] = {}
        # By domain, what its migrations left.
        self._migrated: dict[Path, Login] = {}

    @contextlib.contextmanager
    def fresh(
        self, source: DatabaseSource, task: TaskSpec, migrate: Migrate
    ) -> Iterator[PostgresDatabase]:
        config = task.domain_setup
        with contextlib.ExitStack() as stack:
            with _as_sandbox_fault():
                with self._lock:
                    server = self._running_server()
                    if source.migration and source.folder not in self._migrated:
                        self._migrated[source.folder] = self._migrate(server, task, migrate)
                    template = self._template(server, source, config["date"])
                    template.users += 1
                    stack.callback(self._release, template)
                    login = guest = server.create(template.login)
                    if template.rights:
                        server.exempt_from_policies(login)
                        guest = server.create_guest(login, template.login, template.rights)
                        stack.callback(server.drop, guest)
                stack.callback(server.drop, login)
                session = _connect(server, login, self._seconds, template)
                stack.callback(session.close)
                if config["date"] != template.date:
                    session.execute(sql_text.functions(config["date"]).encode())
                if config["rows"]:
                    contents.add_rows(session, template.tables, config["rows"], task.places)
            relay = PostgresRelay(server.upstream, guest.name, login.name, template.settings)
            stack.callback(relay.close)
            yield PostgresDatabase(guest, login.name, session, relay, task, template.large)

    def _release(self, template: _Seeded) -> None:
        with self._lock:
            template.users -= 1

    def _running_server(self) -> PostgresServer:
        if not (self._server and self._server.alive):
            self._stop_server()
            self._server = PostgresServer()
        return self._server

    def _stop_server(self) -> None:
        for large in filter(None, (each.large for each in self._templates.values())):
            large.close()
        if self._server:
            self._server.close()
        self._server = None
        self._templates.clear()
        self._migrated.clear()

    def _migrate(self, server: PostgresServer, task: TaskSpec, migrate: Migrate) -> Login:
        login = server.create()
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(server.drop, login)
            with contextlib.closing(server.connect(login, self._seconds)) as session:
                session.execute(sql_text.functions(MIGRATION_DATE).encode())
                relay = PostgresRelay(server.upstream, login.name, login.name, {})
                with contextlib.closing(relay):
                    migrate(PostgresDatabase(login, login.name, session, relay, task))
            server.seal(login)
            on_failure.pop_all()
        return login

    def _template(self, server: PostgresServer, source: DatabaseSource, date: str) -> _Seeded:
        keys = (source.folder, ""), (source.folder, date)
        if key := next((each for each in keys if each in self._templates), None):
            seeded = self._templates.pop(key)
        else:
            seeded = self._seed(server, source, date)
            key = keys[seeded.read_the_clock]
            self._make_room()
        self._templates[key] = seeded
        return seeded

    def _make_room(self) -> None:
        for key in [key for key, each in self._templates.items() if not each.users]:
            size = sum(each.size for each in self._templates.values())
            if len(self._templates) >= MAX_TEMPLATES or size > MAX_TEMPLATE_BYTES:
                self._templates.pop(key).drop()

    def _seed(self, server: PostgresServer, source: DatabaseSource, date: str) -> _Seeded:
        scripts = [Script.read(path) for path in source.scripts]
        roles = DumpRoles([each.text for script in scripts for each in script.statements])
        login = server.create(self._migrated.get(source.folder))
        seconds = max(self._seconds, BUILD_SECONDS)
        with contextlib.ExitStack() as stack:
            stack.callback(server.drop, login)
            if roles.matter:
                server.create_roles(roles, source.place)
                server.exempt_from_policies(login)
            with contextlib.closing(server.connect(login, seconds)) as session:
                read_the_clock = _run(scripts, session, roles, date)
                size = _size(session, source)
                rights = roles.admit_server(session, source)
                settings = {"role": rights.role} if rights and rights.role else {}
                for script in scripts:
                    settings |= script.settings(session, source.role or settings.get("role"))
                tables = contents.tables(session)
                contents.advance_sequences(session, list(tables.values()))
                sizes = large_tables.settle(session, tables)
            if roles.matter:
                server.exempt_from_policies(login, False)
            server.seal(login)
            seeded = _Seeded(login, date, read_the_clock, size, tables, rights, settings)
            if sizes:
                # A template cannot be copied while anyone reads it.
                stack.callback(server.drop, copy := server.create(login))
                if rights:
                    server.exempt_from_policies(copy)
                connect = functools.partial(_connect, server, copy, self._seconds, seeded)
                seeded.large = PostgresSeededRows(connect, sizes, _MAX_ROW_BYTES)
                stack.callback(seeded.large.close)
            seeded.drop = stack.pop_all().close
        return seeded

    def close(self) -> None:
        with self._lock:
            self._stop_server()


def _connect(server: PostgresServer, login: Login, seconds: float, template: _Seeded) -> Session:
    session = server.connect(login, seconds)
    if path := template.settings.get("search_path"):
        session.execute("SELECT set_config('search_path', %s, false)", [path])
    return session


def _run(scripts: list[Script], session: Session, roles: DumpRoles, date: str) -> bool:
    """Says whether they read the clock."""
    session.execute(sql_text.functions(date, noting=True).encode())
    for script in scripts:
        script.run(session, roles)
    [(read_the_clock,)] = session.execute(f"SELECT is_called FROM {sql_text.CLOCK_READS}")
    session.execute(f"{sql_text.functions(date)} DROP SEQUENCE {sql_text.CLOCK_READS}".encode())
    return bool(read_the_clock)


def _size(session: Session, source: DatabaseSource) -> int:
    [(size,)] = session.execute("SELECT pg_database_size(current_database())")
    if size > MAX_SEED_BYTES:
        limit = MAX_SEED_BYTES // 2**20
        raise InputError(f"{source.place}: the seeded database may have at most {limit} MB")
    return int(size)


@contextlib.contextmanager
def _as_sandbox_fault() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        raise SandboxError(f"the trial's PostgreSQL database failed: {cause(error)}") from None
