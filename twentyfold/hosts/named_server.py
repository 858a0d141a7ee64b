"""Starts a team's unchanged MCP server on one trial's database, in the team's own interpreter.

The template imports only the server's libraries. Its own code runs anew in each trial, so it may
read its variables and connect on import. The other half is `sandbox.isolation.named_server`.
"""

import json
import os
import runpy
import socket
import sqlite3
import sys
import traceback
from datetime import datetime
from pathlib import Path
from typing import Any

from sandbox.guest import clock, imports, streams
from twentyfold.hosts import domain_database, preloading, sqlite_keeper

_NODE_CLOCK = Path(__file__).with_name("repeatable_node.cjs")


class ServerCommand:
    def __init__(self, folder: str, kind: str, command: str, variables: str) -> None:
        self.folder, self.kind = Path(folder), kind
        self.words: list[str] = json.loads(command)
        self.variables: dict[str, str] = json.loads(variables)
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

    def warm(self) -> None:
        # Our root may be another interpreter's site-packages.
        sys.path.remove(str(Path(__file__).parents[2]))
        if self.module or self.script:
            home = Path(self.script).resolve().parent if self.script else self.folder
            extra = self.variables.get("PYTHONPATH", "").split(os.pathsep)
            own = [home, *(self.folder / each for each in extra if each), self.folder.parent]
            imports.prefer([str(each) for each in own])
            os.environ.update(self.variables)
            late = {name for name, value in self.variables.items() if "{" in value}
            preloading.import_libraries([self.folder, home], self.module, late)

    def start(self) -> None:
        channel, file = streams.side_channel.pop(), os.path.abspath(".database.sqlite3")
        if self.kind == "sqlite":
            sqlite_keeper.start(channel, file)
        order = json.loads(os.read(0, 2**16))
        now, url = clock.pin(order["params"]["date"]), order["params"]["url"]
        with channel:
            database = url.format(port=_listen(channel)) if url else file
        os.write(1, json.dumps({"id": order["id"], "result": {}}).encode() + b"\n")
        # The server finds its files in the working folder, and what it writes there ends with it.
        for entry in self.folder.iterdir():
            if entry.name != "tasks" and not os.path.lexists(entry.name):
                os.symlink(entry, entry.name)

        def filled(text: str) -> str:
            values = {"python": sys.executable, "database": database, "date": now.isoformat()}
            for name, value in values.items():
                text = text.replace(f"{{{name}}}", value)
            return text

        os.environ.update({name: filled(value) for name, value in self.variables.items()})
        words = [filled(word) for word in self.words]
        if self.module or self.script:
            self._run_here(words[self.first_argument :], now)
        else:
            _become(words, now)

    def _run_here(self, arguments: list[str], now: datetime) -> None:
        _pin_sqlite(now)
        sys.argv = [self.script or self.module, *arguments]
        last_words = "It ended without serving MCP on its standard input and output."
        try:
            if self.script:
                runpy.run_path(self.script, run_name="__main__")
            else:
                runpy.run_module(self.module, run_name="__main__", alter_sys=True)
        except SystemExit as leaving:
            # With a number, it has said why itself.
            last_words = "" if isinstance(leaving.code, int) else str(leaving.code or last_words)
        except BaseException as error:
            last_words = self._describe(error)
        print(last_words, file=sys.stderr, flush=True)

    def _describe(self, error: BaseException) -> str:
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
            cause += f" in {sys.executable}; name the server's interpreter with suite add --python"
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


def _become(words: list[str], now: datetime) -> None:
    options = f"--require {json.dumps(str(_NODE_CLOCK))} {os.environ.get('NODE_OPTIONS', '')}"
    pinned = {"TWENTYFOLD_NOW": now.isoformat(), "TWENTYFOLD_SEED": os.urandom(16).hex()}
    try:
        os.execvpe(words[0], words, {**os.environ, **pinned, "NODE_OPTIONS": options})
    except OSError as error:
        print(f"cannot run {words[0]}: {error.strerror}", file=sys.stderr, flush=True)


command = ServerCommand(*sys.argv[1:])
command.warm()

if __name__ == "__main__":
    command.start()
