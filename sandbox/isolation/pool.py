"""Keeps one suite's templates warm, and hands out a fresh sandbox for each trial."""

import contextlib
import threading
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Self, TypeVar, cast

from sandbox.errors import SandboxError
from sandbox.guest.clock import moment_in
from sandbox.isolation.backends import Backend
from sandbox.isolation.connection import ToolServer
from sandbox.isolation.http.api import HttpApi, by_operation
from sandbox.isolation.named_server import NamedServers
from sandbox.isolation.request_stamp import RequestStamp
from sandbox.isolation.reserved import MAX_STATE_BYTES
from sandbox.isolation.sandbox import Catalogue, Sandbox
from sandbox.isolation.sqlite_seeds import SqliteSeeds
from sandbox.isolation.template import Template
from sandbox.search.typesense import Search, Typesense
from sandbox.suites.program import Program
from sandbox.suites.task import SuiteSpec, TaskSpec

T = TypeVar("T")


@dataclass(frozen=True)
class SandboxOptions:
    call_seconds: float = 60
    typesense: Typesense | None = None
    # Folders to keep from a sandbox even if they lie within one that it may read.
    hidden: tuple[str, ...] = ()
    clock: str = ""


class SandboxPool:
    def __init__(self, suite: SuiteSpec, backend: Backend, options: SandboxOptions) -> None:
        self.suite = suite
        self._backend = backend
        self._options = options
        self._lock = threading.Lock()
        self._templates: dict[Program, Template] = {}
        self._single_use: set[Template] = set()
        self._catalogues: dict[str, Catalogue] = {}
        # By domain, once one of its sandboxes has been open.
        self._apis: dict[str, HttpApi | None] = {}
        self._computed: dict[tuple[str | int, str], Any] = {}
        self._seeds = SqliteSeeds()
        self._named = NamedServers(options.call_seconds, self._seeds)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            while self._templates:
                self._templates.popitem()[1].close()
            while self._single_use:
                self._single_use.pop().close()
            self._named.close()
            self._seeds.close()
            self._computed.clear()

    def _start(self, program: Program) -> Template:
        # The template reads the tool code now, maybe long after the digest was taken.
        self.suite.manifest.require_intact()
        options = self._options
        program = replace(program, readable=(*program.readable, *self.suite.linked))
        return Template(program, self._backend, (*options.hidden, *program.withheld), options.clock)

    @contextlib.contextmanager
    def _borrow(self, program: Program) -> Iterator[Template]:
        """The warm template, or one that lasts only as long as the trial."""
        if not self._backend.per_trial:
            yield self._template(program)
            return
        template = self._start(program)
        self._single_use.add(template)
        try:
            yield template
        finally:
            with self._lock:
                self._single_use.discard(template)
            template.close()

    def _template(self, program: Program) -> Template:
        template = self._templates.get(program)
        if template and template.alive:
            return template
        with self._lock:
            if (template := self._templates.get(program)) and not template.alive:
                self._templates.pop(program).close()
            if program not in self._templates:
                self._templates[program] = self._start(program)
            return self._templates[program]

    @contextlib.contextmanager
    def open(
        self, task: TaskSpec, seed: str = "", at: float | None = None, seconds: float = 0
    ) -> Iterator[Sandbox]:
        """The same `seed`, opening time and calls at the same times give the same results.

        With no seed, the servers have the real clock and real randomness. `seconds` gives each
        request more time than a tool has.
        """
        seconds = max(seconds, self._options.call_seconds)
        search = Search(self._options.typesense, repeatable=bool(seed))
        with contextlib.closing(search), contextlib.ExitStack() as stack:
            templates = [stack.enter_context(self._borrow(each)) for each in task.domain.servers]
            stamp = stack.enter_context(contextlib.closing(RequestStamp(seed, at)))
            servers: dict[str, ToolServer] = {}
            for template in templates:
                name = template.program.name
                if template.program.database:
                    servers[name] = stack.enter_context(
                        self._named.open(template, task, stamp, seconds)
                    )
                elif template.program.seed:
                    fork = template.fork_with_channel(stamp, seconds, search)
                    servers[name], channel = stack.enter_context(fork)
                    self._seeds.hand_over(channel, template, task)
                else:
                    server = template.fork(seconds, search, stamp.descriptors)
                    servers[name] = stack.enter_context(contextlib.closing(server))
            sandbox = Sandbox(task, servers, search, stamp)
            self._apis[task.domain.name] = sandbox.api
            try:
                sandbox.start()
                sandbox.catalogue = self._catalogue(task, sandbox)
                sandbox.repeat_history(at)
            except SandboxError as fault:
                advice = next(filter(None, (each.missing_package() for each in templates)), "")
                raise SandboxError(f"{fault}: {advice}" if advice else str(fault)) from None
            yield sandbox
            if not all(each.sealed for each in templates):
                sandbox.tear_down()

    def _catalogue(self, task: TaskSpec, sandbox: Sandbox) -> Catalogue:
        # Listing is slow on some servers. It may depend on the task's set-up, but not on the trial.
        if task.variant and any(each.database for each in task.domain.servers):
            # A team's own server may list what its records hold.
            return sandbox.list_tools()
        if task.id not in self._catalogues:
            listed = sandbox.list_tools()
            known = (each for each in list(self._catalogues.values()) if each == listed)
            self._catalogues[task.id] = next(known, listed)
        return self._catalogues[task.id]

    def now(self, task: TaskSpec) -> datetime:
        """What its servers' clocks say: the task's date, the suite's, or else the real time."""
        written = task.domain_setup["date"] if task.domain.has_database else self._options.clock
        return moment_in(written) if written else datetime.now(UTC)

    def by_operation(self, task: TaskSpec) -> TaskSpec:
        """With its reference's calls named as an agent's are. A sandbox of its domain has run."""
        return by_operation(task, self._apis.get(task.domain.name))

    def once(self, task: TaskSpec, compute: Callable[[], T], name: str = "") -> T:
        """What a format works out once for each task, such as the state that it requires.

        That of a drawn task is forgotten with the task.
        """
        key = id(task.variant) if task.variant else task.id, name
        if key not in self._computed:
            self._computed[key] = compute()
            if task.variant:
                weakref.finalize(task.variant, self._computed.pop, key, None)
        return cast(T, self._computed[key])

    def ask(self, program: Program, method: str, params: dict[str, Any]) -> dict[str, Any]:
        """One request to a fresh process that the agent never touched."""
        with (
            self._borrow(program) as template,
            contextlib.closing(template.fork(self._options.call_seconds)) as process,
        ):
            return process.request(method, params, MAX_STATE_BYTES)
