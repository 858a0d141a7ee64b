"""Speaks HTTP for a trial's stand-ins, on the sockets that its sandbox hands over."""

import contextlib
import json
import selectors
import socket
import threading
from collections.abc import Iterator
from http import HTTPStatus

import h11

from sandbox.isolation.outside.stand_in import MAX_BODY_BYTES, OutsideStandIn, Reply

_MAX_CONNECTIONS = 100
_IDLE_SECONDS = 60


@contextlib.contextmanager
def listening(stand_ins: dict[socket.socket, OutsideStandIn]) -> Iterator[None]:
    stop, stopped = socket.socketpair()
    with stopped:
        thread = threading.Thread(target=_accept, args=[stand_ins, stopped], daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.close()
            thread.join()


def _accept(stand_ins: dict[socket.socket, OutsideStandIn], stopped: socket.socket) -> None:
    threads: list[threading.Thread] = []
    with selectors.PollSelector() as selector:
        selector.register(stopped, selectors.EVENT_READ)
        for listener in stand_ins:
            listener.setblocking(False)
            selector.register(listener, selectors.EVENT_READ, listener)
        while all(ready := [key.data for key, _ in selector.select()]):
            threads = [each for each in threads if each.is_alive()]
            if len(threads) >= _MAX_CONNECTIONS:
                # The others wait in the listener's queue.
                threads[0].join(0.05)
                continue
            try:
                given = [ready[0].accept()[0], stand_ins[ready[0]]]
            except (BlockingIOError, ConnectionError):
                continue
            except OSError:
                # The server has shut its own copy of the socket, or we have run out of them.
                selector.unregister(ready[0])
                continue
            threads.append(threading.Thread(target=_answer, args=given, daemon=True))
            threads[-1].start()


def _answer(client: socket.socket, stand_in: OutsideStandIn) -> None:
    http, body = h11.Connection(h11.SERVER), bytearray()
    with client, contextlib.suppress(OSError, h11.ProtocolError):
        client.settimeout(_IDLE_SECONDS)
        while not isinstance(event := http.next_event(), h11.EndOfMessage):
            if isinstance(event, h11.Request):
                request = event
            elif isinstance(event, h11.Data):
                body += event.data[: MAX_BODY_BYTES + 1 - len(body)]
            elif event is not h11.NEED_DATA:
                return
            else:
                if http.they_are_waiting_for_100_continue:
                    client.sendall(
                        http.send(h11.InformationalResponse(status_code=100, headers=[]))
                    )
                http.receive_data(client.recv(2**16))
        headers = {name.decode(): value.decode("latin-1") for name, value in request.headers}
        method = request.method.decode()
        reply = stand_in.answer(method, request.target.decode(), headers, bytes(body))
        client.sendall(_spelled(http, reply, method))


def _spelled(http: h11.Connection, reply: Reply, method: str) -> bytes:
    plain = isinstance(reply.body, str)
    text = reply.body if plain else json.dumps(reply.body)
    data = b"" if reply.status in (204, 304) else text.encode(errors="replace")
    headers = [
        ("Content-Type", "text/plain; charset=utf-8" if plain else "application/json"),
        ("Content-Length", str(len(data))),
        ("Connection", "close"),
    ]
    reason = next((each.phrase for each in HTTPStatus if each == reply.status), "")
    head = http.send(h11.Response(status_code=reply.status, headers=headers, reason=reason))
    return head + data * (method != "HEAD")
