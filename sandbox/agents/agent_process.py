"""The child process that imports a team's agent module, and the line to each trial in it."""

import atexit
import contextlib
import functools
import json
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sandbox.agents.backend_address import local_backend
from sandbox.agents.meter.routes import URL_VARIABLES
from sandbox.agents.network import proxies
from sandbox.agents.network.admission import Admission, Grant
from sandbox.agents.network.hosts import ANYWHERE, parse_host
from sandbox.agents.variables import BACKEND, secrets_in
from sandbox.errors import InputError, kept_from
from sandbox.isolation.launch import STOP_SECONDS, is_open, wait_or_kill
from sandbox.providers.config import ModelConfig
from sandbox.providers.table import PROVIDERS
from sandbox.suites.program import ROOT

START_SECONDS = 300
MAX_MESSAGE_BYTES = 32 * 2**20
# Our resolver answers over TCP too, where clients do not check who answered. It applies the
# machine's search domains itself.
_RESOLVING = {"RES_OPTIONS": "use-vc", "LOCALDOMAIN": "."}
# Only the one package is offered, by its path: the rest of our environment is not the user's.
_BOOT = f"""\
import importlib.util, sys
spec = importlib.util.spec_from_file_location("twentyfold", {f"{ROOT}/twentyfold/__init__.py"!r})
sys.modules["twentyfold"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["twentyfold"])
from twentyfold.hosts.agent_start import main
main()
"""


class Channel:
    """JSON objects, one to a line."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection, self._lines = connection, connection.makefile("rb")

    def send(self, **message: Any) -> None:
        self._connection.sendall(json.dumps(message).encode() + b"\n")

    def receive(self, deadline: float | None = None) -> dict[str, Any]:
        """Raises TimeoutError at the deadline, and ConnectionError once the other side is gone."""
        self._connection.settimeout(deadline and max(deadline - time.monotonic(), 1e-3))
        if not (line := self._lines.readline(MAX_MESSAGE_BYTES)).endswith(b"\n"):
            limit = f"it sent more than {MAX_MESSAGE_BYTES // 2**20} MB"
            raise ConnectionError(limit if len(line) == MAX_MESSAGE_BYTES else "its process ended")
        return dict(json.loads(line))

    def close(self) -> None:
        # This wakes a thread that is reading.
        with contextlib.suppress(OSError):
            self._connection.shutdown(socket.SHUT_RDWR)
        self._lines.close()
        self._connection.close()


@dataclass(frozen=True)
class AgentProgram:
    """All that decides how an agent's module is started."""

    # A file or a module.
    place: str
    python: str = ""
    folder: str = ""
    variables: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    allowed: tuple[str, ...] = ()

    @property
    def per_trial(self) -> bool:
        return any(BACKEND in value for _, value in self.variables)

    def variables_for(self, backend_url: str) -> dict[str, str]:
        """Those that differ between trials."""
        return {n: v.replace(BACKEND, backend_url) for n, v in self.variables if BACKEND in v}


class AgentProcess:
    """Imports a module once and gives each trial a thread, or only its libraries and a fork."""

    def __init__(self, program: AgentProgram, model: ModelConfig | None) -> None:
        from sandbox.agents.meter.server import Meter

        self.program = program
        self._environment = os.environ | {"TZ": "UTC"} if program.per_trial else dict(os.environ)
        self._environment |= dict(program.variables)
        self.meter = Meter(model, self._environment)
        self._environment |= {} if program.per_trial else self.meter.shared.variables
        hosts = map(parse_host, (*program.allowed, self.meter.origin))
        self.admission = Admission(hosts, self._environment)
        self.admit(model)
        greeting = self._load(warm=True)
        if greeting.get("threads"):
            # A library started one on import, and no fork would have it.
            self._stop()
            greeting = self._load(warm=False)
        if "raised" in greeting:
            self.close()
            sys.stderr.write(greeting.get("traceback", ""))
            cause = f"cannot load {program.place}: {greeting['raised']}"
            if greeting["raised"].startswith("ModuleNotFoundError"):
                cause += ". If it is installed in another environment, add --agent-python EXE"
            refused = self.admission.always.refused
            raise InputError(f"{cause}. {kept_from(refused)}" if refused else cause)
        atexit.register(self.close)
        # Of the team's code that the module imports, and of its own file alone.
        self.version: str = greeting["versions"][0]
        self.file_version: str = greeting["versions"][1]
        # None if only a trial can import the module.
        self.classes: list[str] | None = greeting.get("classes")
        self._sources = _contents(greeting["files"] if program.per_trial else ())

    def admit(self, model: ModelConfig | None) -> None:
        """A client with the model's address written into it goes around the meter."""
        if model:
            self.admission.always.hosts.add(parse_host(model.url))

    @property
    def went_elsewhere(self) -> bool:
        """Whether it may have connected to anything but the meter and its trials' back ends."""
        others = self.admission.reached - {parse_host(self.meter.origin)}
        return bool(others) or ANYWHERE in self.program.allowed

    def went_around_meter(self, urls: Iterable[str]) -> bool:
        """Whether it has itself connected to one of these, or to any provider."""
        providers = (each.url for each in PROVIDERS.values() if each.url)
        return not self.admission.reached.isdisjoint(map(parse_host, (*urls, *providers)))

    def _load(self, warm: bool) -> dict[str, Any]:
        self._start()
        order: dict[str, Any] = {"secrets": secrets_in(dict(self.program.variables))}
        if not self.program.per_trial:
            return self._ask(order)
        # One fork imports the module with no trial, to show its faults before anything is spent.
        with (
            local_backend(lambda _: None) as nobody,
            self.admission.granting([parse_host(nobody.url)], None),
        ):
            nobody.requests.close()
            variables = dict.fromkeys(URL_VARIABLES.values(), nobody.url)
            variables |= {PROVIDERS[each].key_variable: "none" for each in URL_VARIABLES}
            variables |= self.program.variables_for(nobody.url)
            greeting = self._ask(order | {"variables": variables, "warm": warm})
        if nobody.asked and "versions" in greeting:
            greeting.pop("raised", None)
        return greeting

    def _ask(self, order: dict[str, Any]) -> dict[str, Any]:
        try:
            self._channel.send(**order)
            return self._channel.receive(time.monotonic() + START_SECONDS)
        except OSError as error:
            return {"raised": str(error)}

    def _start(self) -> None:
        program, environment = self.program, self._environment
        fenced = ANYWHERE not in program.allowed
        if fenced and (obstacle := network_obstacle()):
            raise InputError(
                f"nothing here can keep an agent class from your real systems ({obstacle}). "
                f"To give it your whole network all the same, add --agent-allow '{ANYWHERE}'"
            )
        if fenced:
            kept = {n: v for n, v in environment.items() if n.lower() not in proxies.VARIABLES}
            environment = kept | _RESOLVING
        else:
            direct = environment.get("no_proxy") or environment.get("NO_PROXY") or "localhost"
            environment = environment | {"no_proxy": f"{direct},127.0.0.1"}
        self._control, theirs = socket.socketpair()
        self._lifeline, held = socket.socketpair()
        self._channel, passed = Channel(self._control), [theirs.fileno(), held.fileno()]
        start = functools.partial(
            subprocess.Popen,
            [program.python or sys.executable, "-c", _BOOT, program.place, *map(str, passed)],
            cwd=program.folder or None,
            env=environment,
            stdin=subprocess.DEVNULL,
            # Our stdout holds the report.
            stdout=2,
            pass_fds=passed,
            # Ctrl-C is ours to handle, and the trials in flight must finish.
            start_new_session=True,
        )
        try:
            with theirs, held:
                if fenced:
                    from sandbox.agents.network.fence import start_fenced

                    self._process = start_fenced(start, self.admission)
                else:
                    self._process = start()
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}"
            raise InputError(f"cannot load {program.place}: {cause}") from None

    @property
    def alive(self) -> bool:
        # It says nothing after its greeting.
        return is_open(self._control)

    @property
    def edited(self) -> bool:
        """Whether the next fork would import other code than the first."""
        return _contents(self._sources) != self._sources

    @contextlib.contextmanager
    def open_trial(self, urls: Iterable[str]) -> Iterator[tuple[Channel, Grant]]:
        """While it lasts, the trial may also reach these URLs."""
        (ours, theirs), (lifeline, held) = socket.socketpair(), socket.socketpair()
        with contextlib.closing(Channel(ours)) as channel, lifeline:
            with theirs, held:
                socket.send_fds(self._control, [b"T"], [theirs.fileno(), held.fileno()])
            keeper = None
            if self.program.per_trial and not (keeper := int(lifeline.recv(32) or 0)):
                raise ConnectionError("its process did not start")
            try:
                with self.admission.granting(map(parse_host, urls), keeper) as grant:
                    yield channel, grant
            finally:
                if keeper:
                    # Its end closes once all the trial's processes are gone.
                    with contextlib.suppress(OSError):
                        lifeline.shutdown(socket.SHUT_WR)
                        lifeline.settimeout(STOP_SECONDS)
                        lifeline.recv(1)

    def close(self) -> None:
        self._stop()
        self.meter.close()

    def _stop(self) -> None:
        self._channel.close()
        self._lifeline.close()
        wait_or_kill(self._process)


def network_obstacle() -> str:
    """Why an agent's network cannot be held here, or nothing if it can."""
    if sys.platform != "linux":
        return "that needs Linux"
    from sandbox.agents.network.fence import fence_obstacle

    return fence_obstacle()


def _contents(files: Iterable[str]) -> dict[str, bytes]:
    return {each: Path(each).read_bytes() if os.path.isfile(each) else b"" for each in files}


_lock = threading.Lock()
_running: dict[AgentProgram, AgentProcess] = {}


def process_for(program: AgentProgram, model: ModelConfig | None) -> AgentProcess:
    """One for as long as this program runs, since importing may be slow or bind a port."""
    with _lock:
        if program not in _running or not _running[program].alive:
            _running[program] = AgentProcess(program, model)
        _running[program].admit(model)
        return _running[program]
