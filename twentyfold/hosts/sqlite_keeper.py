"""A process beside a team's server, which makes its SQLite file and reads the state from it."""

import contextlib
import functools
import os
import socket
import sys
from typing import Any

from sandbox.guest import clock
from sandbox.guest.stdio_server import serve
from twentyfold.hosts import domain_database as database
from twentyfold.hosts import sqlite_seed
from twentyfold.hosts.mistakes import answered
from twentyfold.hosts.sqlite_copies import FileCopy
from twentyfold.hosts.sqlite_reader import SqliteReader
from twentyfold.hosts.sqlite_rows import add_rows, watch_deletions
from twentyfold.tools import Store

_DEFINITIONS = "SELECT name, sql FROM sqlite_master WHERE type = 'table' AND sql IS NOT NULL"


class SqliteKeeper:
    _reader: SqliteReader

    def __init__(self, seed: sqlite_seed.Seed, file: str) -> None:
        self._seed, self._file = seed, file

    def call(self, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        return answered(functools.partial(self._call, name, arguments))

    def _call(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        if name == "geteffects":
            return self._reader.effects(arguments.get("named", []))
        if name == "build":
            self._build(arguments)
        else:
            self._reader = SqliteReader(self._seed, self._copy, self._now, self._checks)
        return {}

    def _build(self, config: dict[str, Any]) -> None:
        self._now, self._checks = clock.pin(config["date"]), config.get("checks", [])
        self._copy = FileCopy(self._seed, self._now, self._file)
        with contextlib.closing(self._copy.connect()) as connection:
            store = Store(connection, self._now, lambda _: [])
            add_rows(store, config["rows"], self._seed.is_sound)
            watch_deletions(store, config.get("watched", {}))
            # Only now, so that tasks of any date share the seed.
            connection.execute("PRAGMA writable_schema = ON")
            for name, sql in connection.execute(_DEFINITIONS).fetchall():
                if (dated := database.dated(sql, self._now)) != sql:
                    redefine = "UPDATE sqlite_master SET sql = ? WHERE type = 'table' AND name = ?"
                    connection.execute(redefine, [dated, name])


def start(channel: socket.socket, file: str) -> None:
    if os.fork():
        return
    try:
        # The worker learns that the server has died when all copies of its streams are closed.
        sys.stdin.close()
        with open(os.devnull, "r+") as nothing:
            for descriptor in (0, 1, 2):
                os.dup2(nothing.fileno(), descriptor)
        keeper = SqliteKeeper(sqlite_seed.receive(channel), file)
        sys.stdin, sys.stdout = channel.makefile("r"), channel.makefile("w")
        serve("keeper", list, keeper.call)
    finally:
        os._exit(0)
