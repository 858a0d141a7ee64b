"""Keeps each domain's seeded SQLite database, which all of its tasks and trials share.

A seed is a file with no name, so nothing is left of it however the worker ends. A fork builds it,
since its SQL is the suite's code. The other half is `twentyfold.hosts.sqlite_seed`.
"""

import contextlib
import os
import socket
import threading

from sandbox.errors import SandboxError
from sandbox.guest.seed_orders import BUILD, GROWTH_BYTES, USE
from sandbox.isolation.connection import Connection
from sandbox.isolation.nameless_file import nameless_file, seal
from sandbox.isolation.request_stamp import RequestStamp
from sandbox.isolation.reserved import setup_fault
from sandbox.isolation.session import MAX_RESULT_BYTES
from sandbox.isolation.template import Template
from sandbox.suites.program import Program
from sandbox.suites.task import TaskSpec
from sandbox.text import parse_json
from sandbox.textfile import MAX_SQL_BYTES, read_text

BUILD_SECONDS = 300
# A seed that reads the clock is kept for each date, until there are this many or they are so large.
_MAX_KEPT, _MAX_KEPT_BYTES = 64, 4 * 2**30


class SqliteSeeds:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        # A descriptor by program and date, least recently used first. No date stands for all.
        self._kept: dict[tuple[Program, str], int] = {}

    def hand_over(
        self, channel: socket.socket, template: Template, task: TaskSpec, migrated: str = ""
    ) -> None:
        """Send the seed to a fork of `template`. `migrated` is SQL that goes before its scripts."""
        program = template.program
        keys = (program, ""), (program, task.domain_setup["date"])
        with self._lock:
            if key := next((each for each in keys if each in self._kept), None):
                descriptor = self._kept.pop(key)
            else:
                descriptor, dated = _build(template, task, migrated)
                key = keys[dated]
                self._make_room()
            self._kept[key] = descriptor
            # If the fork has died, its connection says why.
            with contextlib.suppress(ConnectionError):
                socket.send_fds(channel, [USE], [descriptor])

    def _make_room(self) -> None:
        def size() -> int:
            return sum(os.fstat(each).st_size - GROWTH_BYTES for each in self._kept.values())

        while len(self._kept) >= _MAX_KEPT or size() > _MAX_KEPT_BYTES:
            os.close(self._kept.pop(next(iter(self._kept))))

    def close(self) -> None:
        with self._lock:
            while self._kept:
                os.close(self._kept.popitem()[1])


def _build(template: Template, task: TaskSpec, migrated: str) -> tuple[int, bool]:
    """The seed's descriptor, and whether it is for this date alone."""
    program = template.program
    scripts = {"the migrated database": migrated} if migrated else {}
    scripts |= {str(path): read_text(path, MAX_SQL_BYTES) for path in program.scripts}
    # A server that keeps only files has none.
    scripts = scripts or {"the empty database": ""}
    order = {"date": task.domain_setup["date"], "scripts": scripts}
    with contextlib.ExitStack() as stack, contextlib.ExitStack() as on_failure:
        on_failure.callback(os.close, descriptor := nameless_file("seed"))
        # What a seed draws at random is the same for every trial, on every worker.
        stamp = stack.enter_context(contextlib.closing(RequestStamp("seed", None)))
        _, channel = stack.enter_context(template.fork_with_channel(stamp, BUILD_SECONDS))
        with contextlib.suppress(ConnectionError):
            socket.send_fds(channel, [BUILD], [descriptor])
        builder = Connection(program.name, (channel,), BUILD_SECONDS)
        call = {"name": "seeding", "arguments": order}
        try:
            result = builder.request("tools/call", call, MAX_RESULT_BYTES)
        except SandboxError as fault:
            raise SandboxError(f"{[*scripts][-1]}: {fault}") from None
        answer = parse_json(result["content"][0]["text"])
        if result["isError"]:
            raise setup_fault(task, program.name, answer)
        # Nothing is stored for this part, into which a trial's own pages go.
        os.ftruncate(descriptor, os.fstat(descriptor).st_size + GROWTH_BYTES)
        seal(descriptor, against_writing=True)
        on_failure.pop_all()
    return descriptor, bool(answer["dated"])
