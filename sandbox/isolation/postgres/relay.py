"""Carries a sandbox's connections to its own database, and to no other.

A sandbox has no network, so it hands over a socket that listens on its own loopback. Each query
passes through `sql_text.repeatable` on its way.
"""

import asyncio
import contextlib
import socket
import ssl
import struct
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar

from sandbox.isolation.event_loop import event_loop
from sandbox.isolation.postgres.sql_text import repeatable

MAX_CONNECTIONS = 50
_MAX_MESSAGE_BYTES = 16 * 2**20
_CANCEL, _ASK_TLS, _ASK_GSS = (struct.pack("!HH", 1234, code) for code in (5678, 5679, 5680))
# The classes of SQLSTATE for a refused login, exhausted resources and a server that is stopping.
_OUTAGES = (b"28", b"53", b"57")
T = TypeVar("T")


@dataclass(frozen=True)
class Upstream:
    # A name, an address, or the folder of a Unix socket.
    host: str
    port: int
    tls: ssl.SSLContext | None

    async def connect(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        if self.host.startswith("/"):
            return await asyncio.open_unix_connection(f"{self.host}/.s.PGSQL.{self.port}")
        reader, writer = await asyncio.open_connection(self.host, self.port)
        if self.tls:
            writer.write(_framed(b"", _ASK_TLS))
            if await reader.read(1) != b"S":
                writer.close()
                raise ConnectionError("it no longer offers TLS")
            await writer.start_tls(self.tls, server_hostname=self.host)
        return reader, writer


class PostgresRelay:
    def __init__(
        self, upstream: Upstream, user: str, database: str, settings: dict[str, str]
    ) -> None:
        """Each session starts with `settings`, unless it asks for others."""
        self._upstream, self._admitted = upstream, (user, database)
        self._settings = "".join(f"{name}\0{value}\0" for name, value in settings.items()).encode()
        self._clients: set[asyncio.StreamWriter] = set()
        self._server: asyncio.Server | None = None
        # Why the database could not be reached, if it ever could not.
        self.fault = ""

    def open(self, listener: socket.socket) -> None:
        self._server = _await(asyncio.start_server(self._serve, sock=listener))

    def close(self) -> None:
        _await(self._close())

    async def _close(self) -> None:
        if self._server:
            self._server.close()
        for client in self._clients:
            client.transport.abort()

    async def _serve(self, reader: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        self._clients.add(client)
        try:
            with contextlib.suppress(OSError, EOFError):
                while (hello := await _read_body(reader)) in (_ASK_TLS, _ASK_GSS):
                    client.write(b"N")
                words = hello[4:].decode(errors="replace").split("\0")
                given = dict(zip(words[::2], words[1::2], strict=False))
                asked = given.get("user"), given.get("database", given.get("user"))
                if len(self._clients) > MAX_CONNECTIONS:
                    self.fault = f"the server opened more than {MAX_CONNECTIONS} connections"
                elif hello.startswith(_CANCEL):
                    await self._join(hello, reader, client)
                elif asked == self._admitted:
                    await self._join(hello[:4] + self._settings + hello[4:], reader, client)
                else:
                    refusal = b"SFATAL\0C28000\0Ma trial reaches its own database alone\0\0"
                    client.write(_framed(b"E", refusal))
        finally:
            self._clients.discard(client)
            client.close()

    async def _join(
        self, hello: bytes, requests: asyncio.StreamReader, client: asyncio.StreamWriter
    ) -> None:
        try:
            answers, database = await self._upstream.connect()
        except OSError as error:
            self.fault = str(error)
            return
        database.write(_framed(b"", hello))
        forwarding = asyncio.create_task(_forward(requests, database))
        try:
            await self._log_in(answers, client)
            while data := await answers.read(2**16):
                client.write(data)
                await client.drain()
        finally:
            forwarding.cancel()
            database.close()

    async def _log_in(self, answers: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        kind = b""
        while kind != b"Z":
            kind, body = await answers.readexactly(1), await _read_body(answers)
            if kind == b"R":
                # This method binds to a TLS channel, and the client has none.
                body = body.replace(b"SCRAM-SHA-256-PLUS\0", b"")
            if kind == b"E":
                fields = {each[:1]: each[1:] for each in body.split(b"\0")}
                if fields.get(b"C", b"").startswith(_OUTAGES) and fields[b"C"] != b"28P01":
                    self.fault = fields.get(b"M", b"refused").decode(errors="replace")
            client.write(_framed(kind, body))


def _await(work: Coroutine[Any, Any, T]) -> T:
    return asyncio.run_coroutine_threadsafe(work, event_loop("postgres-relays")).result(60)


async def _forward(requests: asyncio.StreamReader, database: asyncio.StreamWriter) -> None:
    with contextlib.closing(database), contextlib.suppress(OSError, EOFError, IndexError):
        while True:
            kind, body = await requests.readexactly(1), await _read_body(requests)
            if kind in b"QP":
                # A Query holds the text first, and a Parse holds it after the statement's name.
                parts, at = body.split(b"\0", 2), int(kind == b"P")
                text = repeatable(parts[at].decode(errors="surrogateescape"))
                parts[at] = text.encode(errors="surrogateescape")
                body = b"\0".join(parts)
            database.write(_framed(kind, body))
            await database.drain()


async def _read_body(reader: asyncio.StreamReader) -> bytes:
    size = int.from_bytes(await reader.readexactly(4)) - 4
    if not 0 <= size <= _MAX_MESSAGE_BYTES:
        raise EOFError
    return await reader.readexactly(size)


def _framed(kind: bytes, body: bytes) -> bytes:
    return kind + (len(body) + 4).to_bytes(4) + body
