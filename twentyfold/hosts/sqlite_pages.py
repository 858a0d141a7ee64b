"""Finds the rows that differ between two SQLite databases, by reading only the pages that do.

The layout is that of https://www.sqlite.org/fileformat2.html.
"""

import struct
from array import array
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

# Gives some bytes at an offset.
Read = Callable[[int, int], bytes]
_INDEX_BRANCH, _TABLE_BRANCH, _INDEX_LEAF, _TABLE_LEAF = 2, 5, 10, 13
_CHUNK = 2**18
_LOG_HEADER, _FRAME_HEADER = 32, 24
# By serial type: the bytes of an integer.
_WIDTHS = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}


class Cell(NamedTuple):
    """One row as it is stored."""

    # None in a table WITHOUT ROWID, whose record begins with its key.
    rowid: int | None
    record: bytes


class Pages:
    def __init__(self, read: Read, log: Read | None = None) -> None:
        """`log` reads the write-ahead log, whose pages stand in for the file's."""
        self._read, self._log = read, log
        header = read(0, 100)
        self.size = 2**16 if header[16:18] == b"\0\1" else int.from_bytes(header[16:18], "big")
        self._usable = self.size - header[20]
        self.encoding = {2: "utf-16-le", 3: "utf-16-be"}.get(header[59], "utf-8")
        self.logged = _committed(log, self.size) if log else {}

    def __getitem__(self, number: int) -> bytes:
        if self._log and number in self.logged:
            return self._log(self.logged[number], self.size)
        return self._read((number - 1) * self.size, self.size)

    def unlike(self, other: memoryview) -> set[int]:
        """The pages of `other`, an image with the same size of page, that are not as here."""
        found = set(self.logged)
        for start in range(0, len(other), _CHUNK):
            ours, theirs = self._read(start, _CHUNK), other[start : start + _CHUNK]
            if not ours.startswith(theirs):
                places = range(0, len(theirs), self.size)
                unequal = (
                    at for at in places if not ours.startswith(theirs[at : at + self.size], at)
                )
                found.update((start + at) // self.size + 1 for at in unequal)
        return found

    def parents(self, roots: Iterable[int], count: int) -> "array[int]":
        """For each of `count` pages, the one that points to it in these trees, or 0."""
        found, waiting = array("I", [0]) * (count + 1), list(roots)
        for number in waiting:
            page, kind, offsets = self._node(number)
            for child in _children(page, kind, offsets):
                found[child] = number
                waiting.append(child)
            for at in offsets if kind != _TABLE_BRANCH else ():
                # A short record fits in any page.
                if kind != _TABLE_LEAF or page[at] >= 0x80:
                    for spilled, _ in self._overflow(*self._local(page, kind, at)[2:]):
                        found[spilled] = number
        return found

    def untouched(self, number: int, is_touched: Callable[[int], bool]) -> Iterator[int]:
        """The largest parts of a tree in which no page was touched."""
        if not is_touched(number):
            yield number
            return
        for child in _children(*self._node(number)):
            yield from self.untouched(child, is_touched)

    def cells(self, number: int, skipped: Container[int]) -> Iterator[Cell]:
        """Those of a tree, in its order."""
        if number in skipped:
            return
        page, kind, offsets = self._node(number)
        children = _children(page, kind, offsets)
        for place, at in enumerate(offsets):
            if children and children[place] not in skipped:
                yield from self.cells(children[place], skipped)
            if kind != _TABLE_BRANCH:
                rowid, record, first, rest = self._local(page, kind, at)
                if rest:
                    record += b"".join(part for _, part in self._overflow(first, rest))
                yield Cell(rowid, record)
        if children:
            yield from self.cells(children[-1], skipped)

    def _node(self, number: int) -> tuple[bytes, int, Sequence[int]]:
        page = self[number]
        kind, count = struct.unpack_from(">B2xH", page)
        if kind not in (_INDEX_BRANCH, _TABLE_BRANCH, _INDEX_LEAF, _TABLE_LEAF):
            raise ValueError(f"page {number} is not part of a tree")
        return page, kind, struct.unpack_from(f">{count}H", page, 8 if kind > _TABLE_BRANCH else 12)

    def _local(self, page: bytes, kind: int, at: int) -> tuple[int | None, bytes, int, int]:
        """A cell's rowid, the part of its record in this page, and the rest's page and length."""
        size, at = _varint(page, at + 4 * (kind == _INDEX_BRANCH))
        rowid, most = None, (self._usable - 12) * 64 // 255 - 23
        if kind == _TABLE_LEAF:
            rowid, at = _varint(page, at)
            rowid, most = rowid - (rowid >> 63 << 64), self._usable - 35
        if size <= most:
            return rowid, page[at : at + size], 0, 0
        least = (self._usable - 12) * 32 // 255 - 23
        here = least + (size - least) % (self._usable - 4)
        end = at + (here if here <= most else least)
        return rowid, page[at:end], int.from_bytes(page[end : end + 4], "big"), size - (end - at)

    def _overflow(self, number: int, length: int) -> Iterator[tuple[int, bytes]]:
        for left in range(length, 0, 4 - self._usable):
            page = self[number]
            yield number, page[4 : min(4 + left, self._usable)]
            [number] = struct.unpack_from(">I", page)

    def leading_values(self, record: bytes, count: int) -> list[Any]:
        """The first values of a record."""
        (start, at), values = _varint(record, 0), []
        for _ in range(count):
            kind, at = _varint(record, at)
            width = (kind - 12) // 2 if kind >= 12 else _WIDTHS.get(kind, 8 * (kind == 7))
            data, start = record[start : start + width], start + width
            value: Any
            if kind >= 12:
                value = data.decode(self.encoding) if kind % 2 else data
            elif kind == 7:
                [value] = struct.unpack(">d", data)
            else:
                value = {0: None, 8: 0, 9: 1}.get(kind, int.from_bytes(data, "big", signed=True))
            values.append(value)
        return values


def with_ancestors(pages: Iterable[int], parents: Sequence[int]) -> set[int]:
    found = set()
    for number in pages:
        while 0 < number < len(parents) and number not in found:
            found.add(number)
            number = parents[number]
    return found


def _children(page: bytes, kind: int, offsets: Sequence[int]) -> list[int]:
    if kind > _TABLE_BRANCH:
        return []
    return [int.from_bytes(page[at : at + 4], "big") for at in (*offsets, 8)]


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Its value, and where it ends."""
    value = 0
    for end in range(at, at + 8):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    return value << 8 | data[at + 8], at + 9


def _committed(log: Read, page_size: int) -> dict[int, int]:
    """Where the log has the last version of each page. Frames with other salts are left over."""
    salts, at = log(16, 8), _LOG_HEADER
    found: dict[int, int] = {}
    pending = {}
    while len(frame := log(at, _FRAME_HEADER)) == _FRAME_HEADER and frame[8:16] == salts:
        number, commits = struct.unpack_from(">II", frame)
        pending[number] = at + _FRAME_HEADER
        if commits:
            found |= pending
            pending = {}
        at += _FRAME_HEADER + page_size
    return found
