"""The Docker backend. Imported only when chosen, since the SDK is slow to load."""

import contextlib
import functools
import json
import os
import socket
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import docker
from docker.errors import DockerException, NotFound
from docker.types import LogConfig, Mount

from sandbox.errors import InputError, SandboxError
from sandbox.isolation.engine import NAME_PREFIX, OWNER_LABEL, Engine, explain, identity
from sandbox.isolation.launch import STOP_SECONDS, Launch, Running, is_open, plan_mounts
from sandbox.suites.program import OUR_PYTHON, ROOT, describe, links

_ENTRYPOINT = f"{ROOT}/sandbox/isolation/entrypoint.py"
_SOCKET = "/run/twentyfold.sock"
_CONNECT_SECONDS = 60
_NOBODY = 65534


class Docker:
    """Bubblewrap's view of the host, with a system call filter and quotas besides."""

    def __init__(self, per_trial: bool) -> None:
        if sys.platform != "linux":
            raise InputError("Docker isolation needs a Linux worker; use --isolation process")
        self.name = "docker-per-trial" if per_trial else "docker"
        self.per_trial = per_trial
        self._engine = Engine.from_environment()
        self._engine.prepare()
        _try_out(self._engine)

    def launch(self, readable: Iterable[str], hidden: Iterable[str]) -> Launch:
        return _ContainerLaunch([], "/scratch", True, self._engine, plan_mounts(readable, hidden))


@functools.cache
def _try_out(engine: Engine) -> None:
    """An engine that cannot run our containers is refused now, not by failing every trial."""
    readable = [*describe(OUR_PYTHON).prefixes, f"{ROOT}/sandbox", *links(OUR_PYTHON)]
    launch = _ContainerLaunch([], "/scratch", True, engine, plan_mounts(readable, ()))
    with open(os.devnull, "wb") as nowhere:
        try:
            launch.start([OUR_PYTHON, "-V"], {}, nowhere.fileno(), nowhere.fileno()).stop()
        except SandboxError as fault:
            raise InputError(
                f"{fault}; the engine must run on this machine and see the worker's files, "
                "or use --isolation auto"
            ) from None


@dataclass(frozen=True)
class _ContainerLaunch(Launch):
    engine: Engine
    mounts: dict[Path, bool]

    def start(
        self, command: list[str], environment: dict[str, str], control: int, log: int
    ) -> Running:
        order = {"command": command, "environment": environment, "control": control}
        try:
            with (
                self.engine.connect() as api,
                tempfile.TemporaryDirectory(prefix=NAME_PREFIX) as folder,
                socket.socket(socket.AF_UNIX) as listener,
                contextlib.ExitStack() as on_failure,
            ):
                # The folder is private, so only the container, by its mount, reaches the socket.
                address = Path(folder, "socket")
                listener.bind(str(address))
                address.chmod(0o666)
                listener.listen()
                container = self._create(api, command[0], address)
                on_failure.callback(_remove, api, container)
                lifeline = on_failure.enter_context(_await_call(api, container, listener))
                socket.send_fds(lifeline, [b"D"], [control, log])
                lifeline.sendall(json.dumps(order).encode() + b"\n")
                on_failure.pop_all()
        except (DockerException, OSError) as error:
            raise SandboxError(f"Docker could not start a container: {explain(error)}") from None
        return _Container(self.engine, container, lifeline)

    def _create(self, api: docker.APIClient, python: str, address: Path) -> str:
        shown = [str(path) for path, seen in self.mounts.items() if seen and path.exists()]
        hidden = [path for path, seen in self.mounts.items() if not seen]
        covered = {str(path): "ro,mode=755" for path in hidden if path.is_dir()}
        blanked = [_bind(os.devnull, str(path)) for path in hidden if path.is_file()]
        limits = self.engine
        host = api.create_host_config(
            auto_remove=True,
            network_mode="none",
            # Leaves out /dev/shm, which all trials could write to.
            ipc_mode="none",
            read_only=True,
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            mem_limit=limits.memory_bytes,
            memswap_limit=limits.memory_bytes,
            nano_cpus=int(limits.cpus * 10**9),
            pids_limit=limits.processes,
            mounts=[*(_bind(path, path) for path in shown), *blanked, _bind(str(address), _SOCKET)],
            tmpfs={**covered, self.scratch: f"exec,mode=1777,size={limits.memory_bytes // 2}"},
            log_config=LogConfig(type="none"),
        )
        created = api.create_container(
            self.engine.image,
            name=address.parent.name,
            entrypoint=[python, "-I", "-S", _ENTRYPOINT, _SOCKET],
            # The worker's own user can read the suite, but root is never used.
            user=f"{os.getuid() or _NOBODY}:{os.getgid() or _NOBODY}",
            working_dir="/",
            labels={OWNER_LABEL: identity(os.getpid())},
            network_disabled=True,
            healthcheck={"test": ["NONE"]},
            host_config=host,
            # The SDK would copy the user's proxy addresses in, passwords included.
            use_config_proxy=False,
        )
        return str(created["Id"])


def _bind(source: str, target: str) -> Mount:
    mount = Mount(target, source, type="bind", read_only=True)
    # Older engines leave a file system that is mounted below a read-only one writable.
    mount["BindOptions"] = {"NonRecursive": True}
    return mount


def _await_call(api: docker.APIClient, container: str, listener: socket.socket) -> socket.socket:
    """Start the container, and return its connection to us."""
    deadline = time.monotonic() + _CONNECT_SECONDS
    listener.settimeout(0.5)
    with contextlib.closing(api.attach(container, stream=True)) as output:
        api.start(container)
        while time.monotonic() < deadline:
            with contextlib.suppress(TimeoutError):
                return listener.accept()[0]
            if not api.containers(filters={"id": container}):
                words = b"".join(output).decode(errors="replace").strip().rpartition("\n")[2]
                raise SandboxError(f"a Docker container exited as it started: {words}")
    raise SandboxError(f"a Docker container did not start within {_CONNECT_SECONDS} s")


def _remove(api: docker.APIClient, container: str) -> None:
    with contextlib.suppress(DockerException, OSError):
        try:
            api.remove_container(container, force=True)
        except NotFound:
            return
        except DockerException:
            # The engine is already removing it.
            api.wait(container, timeout=STOP_SECONDS, condition="removed")


@dataclass(frozen=True)
class _Container:
    engine: Engine
    id: str
    # Nothing more is sent on it: each side only watches for the other to close it.
    lifeline: socket.socket

    @property
    def alive(self) -> bool:
        return is_open(self.lifeline)

    def stop(self) -> None:
        self.lifeline.close()
        with contextlib.suppress(InputError), self.engine.connect() as api:
            _remove(api, self.id)
