"""A domain's seeded SQLite database, which one fork builds and every trial then maps.

The worker holds it as a file with no name; see `sandbox.isolation.sqlite_seeds`.
"""

import contextlib
import json
import mmap
import os
import re
import socket
import sqlite3
import struct
import sys
import tempfile
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from sandbox.guest import clock, excerpt
from sandbox.guest.seed_orders import BUILD, MAX_SEED_BYTES
from sandbox.guest.stdio_server import serve
from twentyfold.hosts import domain_database as database
from twentyfold.hosts.mistakes import Mistake, answered
from twentyfold.hosts.sqlite_pages import Pages
from twentyfold.hosts.sqlite_tables import SqliteTables
from twentyfold.tools import quoted

# The file begins with where its facts are, and where its image is, with the image's length.
_HEADER = struct.Struct("=QQQ")
# A multiple of every system's page.
_ALIGNMENT = 2**16
# `.schema` prints this, and SQLite refuses it.
_INTERNAL = re.compile(r"(?im)^\s*CREATE TABLE sqlite_\w+")
_ALTERS = re.compile(r"(?im)^\s*ALTER\s+TABLE")
_SETTINGS = ("foreign_keys", "recursive_triggers", "ignore_check_constraints")
_TEMPORARY = "SELECT sql FROM sqlite_temp_master WHERE sql IS NOT NULL AND name NOT GLOB 'sqlite_*'"


class Seed:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        facts, self._offset, size = _HEADER.unpack(os.pread(descriptor, _HEADER.size, 0))
        whole = memoryview(mmap.mmap(descriptor, self._offset + size, access=mmap.ACCESS_READ))
        self.image = whole[self._offset :]
        self.parents = whole[_HEADER.size : facts].cast("I")
        known = json.loads(bytes(whole[facts : self._offset]).rstrip(b"\0"))
        # The number of rows of each large table.
        self.sizes: dict[str, int] = known["sizes"]
        # Whether every foreign key holds.
        self.is_sound: bool = known["is_sound"]
        # Statements for what the scripts left on their connection, and not in the database.
        self.session: list[str] = known["session"]

    def private(self) -> mmap.mmap:
        """The image with room to grow. A page is copied when it is first written."""
        room = os.fstat(self._descriptor).st_size - self._offset
        return mmap.mmap(self._descriptor, room, access=mmap.ACCESS_COPY, offset=self._offset)

    @property
    def pages(self) -> Pages:
        return pages_in(self.image)

    def copy_to(self, file: str) -> None:
        with open(file, "wb") as copy:
            copy.write(self.image)


def pages_in(image: memoryview | mmap.mmap) -> Pages:
    return Pages(lambda at, length: bytes(image[at : at + length]))


def receive(channel: socket.socket) -> Seed:
    """A fork that is asked to build the seed does so, and never returns."""
    order, descriptors, _, _ = socket.recv_fds(channel, 1, 1)
    if order == BUILD:

        def call(_: str, given: dict[str, Any]) -> tuple[str, bool]:
            now = clock.pin(given["date"])
            return answered(lambda: build(descriptors[0], given["scripts"], now))

        sys.stdin, sys.stdout = channel.makefile("r"), channel.makefile("w")
        serve("seed", list, call)
    if order == BUILD or not descriptors:
        os._exit(0)
    return Seed(descriptors[0])


def build(descriptor: int, scripts: dict[str, str], now: datetime) -> dict[str, Any]:
    """Write the seed, and say whether it would be another on another date."""
    read_the_clock = False

    def on_clock() -> None:
        nonlocal read_the_clock
        read_the_clock = True

    with contextlib.closing(database.connect(now, on_clock=on_clock)) as connection:
        for place, statement in _statements(scripts):
            if _ALTERS.search(statement) and (dated := database.dated(statement, now)) != statement:
                # SQLite adds no column whose default is the clock to a table with rows.
                statement, read_the_clock = dated, True
            try:
                connection.execute(statement)
            except sqlite3.Error as error:
                raise Mistake(f"{place}: {error}") from None
            except MemoryError:
                raise _too_large(place) from None
        connection.commit()
        _write(descriptor, connection, [*scripts][-1])
    return {"dated": read_the_clock}


def _statements(scripts: dict[str, str]) -> Iterator[tuple[str, str]]:
    for path, text in scripts.items():
        yield from (each for each in _split(path, text) if not _INTERNAL.search(each[1]))


def _split(path: str, text: str) -> Iterator[tuple[str, str]]:
    """Each statement of a script, with the `file:line` where it starts."""
    start, line = 0, 1
    for end in re.finditer(";", text):
        if sqlite3.complete_statement(statement := text[start : end.end()]):
            lines = statement.split("\n")
            code = (i for i, part in enumerate(lines) if part.strip()[:2] not in ("", "--"))
            yield f"{path}:{line + next(code, 0)}", statement
            start, line = end.end(), line + len(lines) - 1
    # What is left has no end; SQLite will say why.
    yield f"{path}:{line}", text[start:]


def _too_large(place: str) -> Mistake:
    return Mistake(f"{place}: the seeded database may have at most {MAX_SEED_BYTES // 2**20} MB")


def _write(descriptor: int, connection: sqlite3.Connection, place: str) -> None:
    run, tables = connection.execute, SqliteTables(connection)
    [(size,)] = run("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    if size > MAX_SEED_BYTES:
        raise _too_large(place)
    counts = {t: run(f"SELECT count(*) FROM main.{quoted(t)}").fetchone()[0] for t in tables.graded}
    sizes = excerpt.large_tables(counts)
    facts = {"sizes": sizes, "is_sound": _is_sound(connection), "session": _session(connection)}
    with tempfile.NamedTemporaryFile() as file:
        with contextlib.closing(sqlite3.connect(file.name)) as copy:
            copy.execute("PRAGMA synchronous = OFF")
            connection.backup(copy)
        image = file.read()
    parents = b""
    if sizes:
        pages = pages_in(memoryview(image))
        parents = pages.parents(
            filter(None, tables.roots.values()), len(image) // pages.size
        ).tobytes()
    front = parents + json.dumps(facts).encode()
    offset = ((_HEADER.size + len(front)) // _ALIGNMENT + 1) * _ALIGNMENT
    with open(descriptor, "wb", closefd=False) as seed:
        seed.write(_HEADER.pack(_HEADER.size + len(parents), offset, len(image)) + front)
        seed.seek(offset)
        seed.write(image)
        seed.truncate(offset + len(image))


def _is_sound(connection: sqlite3.Connection) -> bool:
    try:
        return connection.execute("PRAGMA foreign_key_check").fetchone() is None
    except sqlite3.OperationalError:
        return False


def _session(connection: sqlite3.Connection) -> list[str]:
    run = connection.execute
    values = {name: run(f"PRAGMA {name}").fetchone()[0] for name in _SETTINGS}
    [(values["case_sensitive_like"],)] = run("SELECT 'a' NOT LIKE 'A'")
    temporary = (sql.replace("CREATE", "CREATE TEMP", 1) for (sql,) in run(_TEMPORARY))
    return [
        *(f"PRAGMA {name} = {value}" for name, value in values.items()),
        *(each for each in temporary if each.split()[2] in ("TABLE", "VIEW", "TRIGGER")),
    ]
