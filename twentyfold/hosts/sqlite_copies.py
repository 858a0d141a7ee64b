"""A trial's own version of the seeded database: in memory for tools.py, or a file for a server."""

import _sqlite3
import contextlib
import ctypes
import functools
import mmap
import os
import re
import sqlite3
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sandbox.guest.state_report import LOCK_SECONDS
from twentyfold.hosts import domain_database as database
from twentyfold.hosts.sqlite_pages import Pages, Read
from twentyfold.hosts.sqlite_seed import Seed, pages_in

# The last byte of an entry in Linux's pagemap, for a page that is held and is no longer the file's.
_OWN_PAGE = re.compile(rb"[\x40-\x5f\x80-\x9f]")


@dataclass(frozen=True)
class Snapshot:
    """A database at one moment. Its pages are asked for only if a table is large."""

    connection: sqlite3.Connection
    # With the numbers of at least those of the seed's pages that are not as they were.
    pages: Callable[[], tuple[Pages, set[int]]]


class FileCopy:
    def __init__(self, seed: Seed, now: datetime, file: str) -> None:
        self._seed, self._now, self._file = seed, now, file
        seed.copy_to(file)

    def connect(self) -> sqlite3.Connection:
        """As the seed's scripts left their own connection."""
        connection = database.connect(self._now, self._file)
        for statement in ("PRAGMA synchronous = OFF", *self._seed.session):
            connection.execute(statement)
        return connection

    @contextlib.contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        # Closing any descriptor of a file drops this process's locks on it, so those go last.
        with (
            contextlib.ExitStack() as files,
            contextlib.closing(database.connect(self._now, self._file)) as connection,
        ):

            def reader(file: str) -> Read:
                opened = files.enter_context(open(file, "rb", buffering=0))
                return lambda at, length: os.pread(opened.fileno(), length, at)

            def pages() -> tuple[Pages, set[int]]:
                [(mode,)] = connection.execute("PRAGMA journal_mode")
                log = reader(f"{self._file}-wal") if mode == "wal" else None
                found = Pages(reader(self._file), log)
                return found, found.unlike(self._seed.image)

            connection.execute(f"PRAGMA busy_timeout = {LOCK_SECONDS * 1000}")
            connection.execute("BEGIN")
            yield Snapshot(connection, pages)


class MemoryCopy:
    """Shares the seed's pages with all other trials, until it writes to them."""

    def __init__(self, seed: Seed, now: datetime) -> None:
        self._seed, self._memory = seed, seed.private()
        self._connection = _connect_to(self._memory, len(seed.image), now)

    def connect(self) -> sqlite3.Connection:
        for statement in self._seed.session:
            self._connection.execute(statement)
        return self._connection

    @contextlib.contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        yield Snapshot(self._connection, self._pages)

    def _pages(self) -> tuple[Pages, set[int]]:
        pages = pages_in(self._memory)
        if not (written := self._written()):
            return pages, pages.unlike(self._seed.image)
        spans = ((at // pages.size, (at + mmap.PAGESIZE - 1) // pages.size) for at in written)
        numbers = {number + 1 for first, last in spans for number in range(first, last + 1)}
        seeded = self._seed.pages
        return pages, {number for number in numbers if pages[number] != seeded[number]}

    def _written(self) -> list[int]:
        """The offset of each page that the system has copied, or nothing if it does not say."""
        # One is written here, so that an answer of no pages can be told from no answer.
        self._memory[0] = self._memory[0]
        first, count = (
            _address(self._memory) // mmap.PAGESIZE,
            len(self._seed.image) // mmap.PAGESIZE,
        )
        with contextlib.suppress(OSError), open("/proc/self/pagemap", "rb", buffering=0) as file:
            entries = os.pread(file.fileno(), 8 * (count + 1), 8 * first)
            flags = entries[7 if sys.byteorder == "little" else 0 :: 8]
            if len(flags) > count and _OWN_PAGE.match(flags):
                return [each.start() * mmap.PAGESIZE for each in _OWN_PAGE.finditer(flags)]
        return []


def own_copy(seed: Seed, now: datetime) -> MemoryCopy | FileCopy:
    """For code that needs no file."""
    if deserializer() and len(seed.image):
        return MemoryCopy(seed, now)
    return FileCopy(seed, now, os.path.abspath(".database.sqlite3"))


def as_seeded(seed: Seed, now: datetime) -> sqlite3.Connection | None:
    """To read the large tables from, if there are any."""
    if not seed.sizes:
        return None
    if deserializer():
        return _connect_to(seed.private(), len(seed.image), now)
    seed.copy_to(file := os.path.abspath(".seed.sqlite3"))
    return database.connect(now, file)


@functools.cache
def deserializer() -> Any:
    """Python's own `deserialize` copies the image. Some builds of Python hide SQLite's."""
    if sys.implementation.name != "cpython" or sys.version_info >= (3, 15):
        return None
    try:
        library = ctypes.CDLL(getattr(_sqlite3, "__file__", None))
        function, library.sqlite3_libversion.restype = library.sqlite3_deserialize, ctypes.c_char_p
    except (OSError, AttributeError):
        return None
    pointer, length = ctypes.c_void_p, ctypes.c_int64
    function.argtypes = [pointer, ctypes.c_char_p, pointer, length, length, ctypes.c_uint]
    return function if library.sqlite3_libversion().decode() == sqlite3.sqlite_version else None


def _connect_to(memory: mmap.mmap, size: int, now: datetime) -> sqlite3.Connection:
    connection = database.connect(now)
    vars(connection)["memory"] = memory
    # SQLite's handle is the first field of Python's object.
    handle = ctypes.c_void_p.from_address(id(connection) + object.__basicsize__)
    if code := deserializer()(handle, b"main", _address(memory), size, len(memory), 0):
        raise sqlite3.OperationalError(f"the seed could not be opened: SQLite's error {code}")
    return connection


def _address(memory: mmap.mmap) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))
