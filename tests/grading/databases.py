"""Grades writes to a real database with the real readers and grader, in this one process."""

import contextlib
import functools
import json
import os
import sqlite3
import tempfile
import uuid
from dataclasses import replace
from datetime import UTC, datetime

import psycopg

from sandbox.formats import FORMATS, load_suite
from sandbox.guest import excerpt
from sandbox.isolation.postgres import contents, large_tables
from sandbox.isolation.postgres.reader import PostgresReader
from sandbox.suites.task import ReferenceCall, TableDeclaration
from sandbox.trace import Ending, Step, Tool, Trace
from tests.sandbox.playing import EXAMPLES
from twentyfold.hosts import sqlite_copies, sqlite_seed
from twentyfold.hosts.sqlite_reader import SqliteReader
from twentyfold.hosts.sqlite_rows import watch_deletions
from twentyfold.tools import Store


class Sqlite:
    name = "sqlite"

    def build(self, schema, task):
        now = datetime(2026, 3, 2, tzinfo=UTC)
        with tempfile.TemporaryFile() as file:
            sqlite_seed.build(file.fileno(), {"schema.sql": schema}, now)
            file.truncate(os.fstat(file.fileno()).st_size + 2**24)
            seed = sqlite_seed.Seed(file.fileno())
            copy = self.copy(seed, now)
            self.connection = copy.connect()
            watch_deletions(Store(self.connection, now, list), task.domain_setup.get("watched", {}))
            reader = SqliteReader(seed, copy, now, task.setup["shop"]["checks"])
        self.effects = functools.partial(reader.effects, [])

    def copy(self, seed, now):
        return sqlite_copies.own_copy(seed, now)

    def run(self, script):
        self.connection.executescript(script)


class Postgres:
    name = "postgresql"

    def __init__(self, connection):
        self.connection = connection

    def build(self, schema, task):
        self.run(f"DROP SCHEMA IF EXISTS public, shop CASCADE; CREATE SCHEMA public; {schema}")
        checks = task.setup["shop"]["checks"]
        reader = PostgresReader(self.connection, None, checks, task.places, 2**24)
        self.effects = functools.partial(reader.effects, [])

    def run(self, script):
        self.connection.execute(script)


@contextlib.contextmanager
def seeded_postgres(url, schema):
    """Gives what opens a copy of the seeded database, as a session and the seed's large tables."""

    def connect(name):
        return psycopg.connect(url, dbname=name, autocommit=True, prepare_threshold=None)

    @contextlib.contextmanager
    def copy(template):
        name = f"copy_{uuid.uuid4().hex}"
        admin.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        yield name
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")

    @contextlib.contextmanager
    def trial():
        with copy(template) as name, connect(name) as session:
            yield session, seed

    with connect("postgres") as admin, copy("template0") as template:
        with connect(template) as session:
            session.execute(schema)
            sizes = large_tables.settle(session, contents.tables(session))
        with copy(template) as kept:
            seed = large_tables.PostgresSeededRows(functools.partial(connect, kept), sizes, 2**26)
            with contextlib.closing(seed):
                yield trial


class CopiedPostgres(Postgres):
    """Slower, but it can have large tables."""

    def __init__(self, url, stack):
        self._url, self._stack, self._schema = url, stack, None

    def build(self, schema, task):
        # Which tables are large may have been patched.
        if self._schema != (schema, excerpt.large_tables):
            self._stack.close()
            self._schema = schema, excerpt.large_tables
            self._trial = self._stack.enter_context(seeded_postgres(self._url, schema))
        self.connection, seed = self._stack.enter_context(self._trial())
        checks = task.setup["shop"]["checks"]
        reader = PostgresReader(self.connection, seed, checks, task.places, 2**24)
        self.effects = functools.partial(reader.effects, [])


class _OneDatabase:
    """Stands in for a pool and its sandbox. Each call makes one of the reference's writes."""

    catalogue = {"write": (Tool(name="write", description="", parameters={}, read_only=True), "")}
    tools_may_change = False

    def __init__(self, database, schema, reference):
        self._database, self._schema, self._reference = database, schema, reference
        self._computed = {}

    def tool_for(self, call):
        return self.catalogue[call.name][0]

    def refusals(self):
        return ()

    def once(self, task, compute, name=""):
        if name not in self._computed:
            self._computed[name] = compute()
        return self._computed[name]

    @contextlib.contextmanager
    def open(self, task):
        self._database.build(self._schema, task)
        yield self

    def write(self, writes):
        writes(self._database) if callable(writes) else self._database.run(writes)

    def call(self, call):
        try:
            self.write(self._reference[call.parsed()["at"]])
        except sqlite3.Error as error:
            return Step(role="tool", answers=call, text=str(error), failed=True)
        return Step(role="tool", answers=call)

    def effects(self):
        return {"shop": json.dumps(self._database.effects())}


@functools.cache
def _shop_task():
    return load_suite(EXAMPLES / "shop").tasks["shop/refund"]


def declared(generated_id=False, free_text=(), **rules):
    return TableDeclaration(generated_id=generated_id, free_text=free_text, **rules)


def graded(database, schema, reference, agent, tables=None, checks=()):
    """The evidence. `reference` and `agent` are SQL, or functions of the database.

    A reference of several calls is a list of those.
    """
    reference = reference if isinstance(reference, list) else [reference]
    task, format = _shop_task(), FORMATS["twentyfold"]
    task = replace(
        task,
        domain=replace(task.domain, tables=tables or {}),
        reference=tuple(ReferenceCall("write", {"at": at}) for at in range(len(reference))),
        rubrics=(),
        setup={"shop": {"checks": [{"name": each, "sql": each} for each in checks]}},
    )
    pool = _OneDatabase(database, schema, reference)
    format.prepare(pool, task)
    with pool.open(task):
        pool.write(agent)
        effects = pool.effects()
    trace = Trace(steps=(Step(role="agent", text="Done."),), ending=Ending.DONE)
    return format.examine(pool, task, trace, effects, {})
