"""Runs a team's unchanged command on one trial's database, in the team's own interpreter.

The template imports only the command's libraries. Its own code runs anew in each trial, so it may
read its variables and connect on import.
"""

import json
import os
import runpy
import socket
import sqlite3
import sys
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from sandbox.guest import clock, imports, streams
from twentyfold.hosts import domain_database, preloading, sqlite_keeper, working_folder

_NODE_CLOCK = Path(__file__).with_name("repeatable_node.cjs")


@dataclass(frozen=True)
class TrialPlace:
    now: datetime
    # What stands for each name in braces.
    values: dict[str, str]
    # Where the server's code is. One that keeps files runs from a copy.
    folder: Path

    @classmethod
    def open(cls, kind: str, folder: Path, withheld: Sequence[str] = ()) -> "TrialPlace":
        """Take the worker's first order, and make the trial's database reachable."""
        channel, file = streams.side_channel.pop(), os.path.abspath(".database.sqlite3")
        if kind == "sqlite":
            sqlite_keeper.start(channel, file)
        line = bytearray()
        while not line.endswith(b"\n"):
            line += os.read(0, 2**20) or b"\n"
        order = json.loads(line)
        given = order["params"]
        now, url = clock.pin(given["date"]), given["url"]
        left_out = ["tasks" if (folder / "domain.yaml").exists() else "", *withheld]
        if given["files"]:
            folder = working_folder.enter_copy(folder, left_out, given["files"])
        else:
            working_folder.link_entries(folder, left_out)
        values = {"python": sys.executable, "date": now.isoformat()}
        with channel:
            values["database"] = url.format(port=_listen(channel)) if url else file
            for name in given["outside"]:
                values[f"outside.{name}"] = f"http://127.0.0.1:{_listen(channel)}"
            if given["files"]:
                socket.send_fds(channel, [b"F"], [opened := os.open(".", os.O_RDONLY)])
                os.close(opened)
        os.write(1, json.dumps({"id": order["id"], "result": {}}).encode() + b"\n")
        return cls(now, values, folder)

    def filled(self, text: str) -> str:
        for name, value in self.values.items():
            text = text.replace(f"{{{name}}}", value)
        return text


class ServerCommand:
    def __init__(self, folder: Path, words: list[str], variables: dict[str, str]) -> None:
        self.folder, self.words, self.variables = folder, words, variables
        # The module or script, if this interpreter can run it, and where its arguments begin.
        self.module, self.script, self.first_argument = "", "", 0
        if self.words[0] == "{python}":
            at = 1
            while self.words[at : at + 1] in (["-u"], ["-B"]):
                at += 1
            match self.words[at:]:
                case ["-m", module, *_]:
                    self.module, self.first_argument = module, at + 2
                case [script, *_] if script.endswith(".py"):
                    self.script, self.first_argument = str(self.folder / script), at + 1

    @property
    def runs_here(self) -> bool:
        return bool(self.module or self.script)

    def warm(self) -> None:
        # Our root may be another interpreter's site-packages.
        sys.path.remove(str(Path(__file__).parents[2]))
        if self.runs_here:
            home = self.find_imports()
            os.environ.update(self.variables)
            late = {name for name, value in self.variables.items() if "{" in value}
            preloading.import_libraries([self.folder, home], self.module, late)

    def find_imports(self) -> Path:
        """Put the team's folders on the path, and give the first."""
        home = Path(self.script).resolve().parent if self.script else self.folder
        extra = self.variables.get("PYTHONPATH", "").split(os.pathsep)
        own = [home, *(self.folder / each for each in extra if each), self.folder.parent]
        imports.prefer([str(each) for each in own])
        return home

    def run(
        self, trial: TrialPlace, fill: Callable[[str], str], preloads: Sequence[Path] = ()
    ) -> None:
        """A command that does not run here takes this process's place. Node gets `preloads`."""
        os.environ.update({name: fill(value) for name, value in self.variables.items()})
        words = [fill(word) for word in self.words]
        if not self.runs_here:
            _become(words, trial.now, preloads)
        if trial.folder != self.folder:
            self.script = self.script.replace(str(self.folder), str(trial.folder), 1)
            self.folder = trial.folder
            self.find_imports()
        _pin_sqlite(trial.now)
        sys.argv = [self.script or self.module, *words[self.first_argument :]]
        if self.script:
            runpy.run_path(self.script, run_name="__main__")
        else:
            runpy.run_module(self.module, run_name="__main__", alter_sys=True)


def describe(error: BaseException) -> str:
    """In one line, with its place in the team's own code."""
    while inner := getattr(error, "exceptions", None):
        error = inner[0]
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}: {error.msg}"
    frames = traceback.extract_tb(error.__traceback__)
    ours = (os.path.dirname(__file__), sys.prefix, sys.base_prefix, "<")
    theirs = [each for each in frames if not each.filename.startswith(ours)]
    place = f"{theirs[-1].filename}:{theirs[-1].lineno}: " if theirs else ""
    cause = " ".join(str(error).split())
    if isinstance(error, ImportError):
        cause += f" in {sys.executable}; name the server's interpreter with --python"
    return f"{place}{type(error).__name__}: {cause}"


def _listen(channel: socket.socket) -> int:
    """A sandbox has no network, so the worker answers on a port of the sandbox's own loopback."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        socket.send_fds(channel, [b"L"], [listener.fileno()])
        return int(listener.getsockname()[1])


def _pin_sqlite(now: datetime) -> None:
    plain = sqlite3.connect

    def connect(*arguments: Any, **options: Any) -> Any:
        connection = plain(*arguments, **options)
        domain_database.make_repeatable(connection, now)
        return connection

    vars(sqlite3)["connect"] = vars(sqlite3.dbapi2)["connect"] = connect


def _become(words: list[str], now: datetime, preloads: Sequence[Path]) -> None:
    required = (f"--require {json.dumps(str(each))}" for each in (_NODE_CLOCK, *preloads))
    options = " ".join([*required, os.environ.get("NODE_OPTIONS", "")])
    pinned = {"TWENTYFOLD_NOW": now.isoformat(), "TWENTYFOLD_SEED": os.urandom(16).hex()}
    try:
        os.execvpe(words[0], words, {**os.environ, **pinned, "NODE_OPTIONS": options})
    except OSError as error:
        raise SystemExit(f"cannot run {words[0]}: {error.strerror}") from None
