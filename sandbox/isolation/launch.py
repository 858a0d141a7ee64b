"""What every backend gives a template: a view of the host's files, and a way to start."""

import os
import select
import shutil
import socket
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

STOP_SECONDS = 10
_PROGRAMS = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives")
SYSTEM_PATHS = (*_PROGRAMS, "/etc/hosts", "/etc/nsswitch.conf")


class Running(Protocol):
    @property
    def alive(self) -> bool: ...

    def stop(self) -> None:
        """Return once it has ended and left nothing behind. Its control socket is closed first."""


@dataclass(frozen=True)
class Launch:
    # Goes before the interpreter on the command line.
    prefix: list[str]
    scratch: str
    namespaces: bool
    # In a sandbox that has the host's own root, all that a trial may read beside its own folder.
    readable: tuple[str, ...] = field(default=(), kw_only=True)

    @property
    def confined(self) -> bool:
        return self.namespaces or bool(self.readable)

    def start(
        self, command: list[str], environment: dict[str, str], control: int, log: int
    ) -> Running:
        """Run a Python command that keeps the descriptor `control` and prints to `log`."""
        folder = None if self.prefix else self.scratch
        process = subprocess.Popen(
            [*self.prefix, *command],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=environment,
            cwd=folder,
            pass_fds=[control],
            # Ctrl-C is the worker's to handle.
            start_new_session=True,
        )
        return _Child(process, folder)


@dataclass(frozen=True)
class _Child:
    process: subprocess.Popen[bytes]
    folder: str | None

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def stop(self) -> None:
        wait_or_kill(self.process)
        if self.folder:
            shutil.rmtree(self.folder, ignore_errors=True)


def wait_or_kill(process: subprocess.Popen[Any]) -> None:
    """For a process that has been told to end."""
    try:
        process.wait(STOP_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def is_open(line: socket.socket) -> bool:
    """Of a line on which nothing more is said, so that all there can be to read is its end."""
    try:
        watch = select.poll()
        watch.register(line, select.POLLIN)
    except ValueError:
        # Another thread has closed it.
        return False
    return not watch.poll(0)


def plan_mounts(readable: Iterable[str], hidden: Iterable[str]) -> dict[Path, bool]:
    """The paths to show (true) or to cover (false) in an empty root, parents first.

    A folder is covered with an empty one, and a file with the null device.
    """
    shown = {Path(path) for path in (*SYSTEM_PATHS, *readable)}
    masked = {Path(path) for path in hidden if os.path.exists(path)}
    mounts: dict[Path, bool] = {}
    for path in sorted(shown | masked):
        # A folder is mounted only if that changes what is visible.
        visible = next((mounts[parent] for parent in path.parents if parent in mounts), False)
        if visible != (path in shown):
            mounts[path] = path in shown
    return mounts
