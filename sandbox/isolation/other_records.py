"""A trial's records beyond its database: what its server sent outside, and the files it keeps.

They join the report of the state as tables. The other half is `twentyfold.hosts.server_command`.
"""

import base64
import contextlib
import json
import os
import socket
from pathlib import PurePosixPath
from typing import Any

from sandbox.errors import InputError, SandboxError
from sandbox.guest import excerpt
from sandbox.guest.state_report import Row, table_layout
from sandbox.isolation.kept_files import KEY, KeptFile, Tables
from sandbox.isolation.outside.stand_in import OutsideStandIn
from sandbox.suites.field_paths import with_own_columns
from sandbox.suites.task import TaskSpec
from sandbox.text import canonical

_SENT = ["method", "path", "body"]


class OtherRecords(contextlib.ExitStack):
    def __init__(self, task: TaskSpec) -> None:
        super().__init__()
        self._task, domain = task, task.domain
        self._stand_ins = {
            f"outside.{name}": OutsideStandIn(name, routes, position)
            for position, (name, routes) in enumerate(domain.outside.items())
        }
        self._files = [KeptFile(name, original) for name, original in domain.files.items()]
        self._folder = -1
        self._start: Tables = {}

    @property
    def task_of_database(self) -> TaskSpec:
        """Without the rows that belong in a file."""
        theirs = {table for file in self._files for table in self._rows_for(file)}
        rows = self._task.domain_setup["rows"]
        return self._task.with_setup(rows={t: new for t, new in rows.items() if t not in theirs})

    def _rows_for(self, file: KeptFile) -> Tables:
        rows = self._task.domain_setup["rows"]
        return {
            table: new for table, new in rows.items() if f"{table}.".startswith(f"{file.name}.")
        }

    def order(self) -> dict[str, Any]:
        """What the sandbox must set up. A file that starts absent is None."""
        files = {}
        for file in self._files:
            rows = self._rows_for(file)
            try:
                data = file.with_rows(rows) if rows else file.original()
            except InputError as error:
                if not rows:
                    raise
                raise self._task.places.error(("rows", min(rows)), str(error)) from None
            files[file.name] = None if data is None else base64.b64encode(data).decode()
        return {"outside": list(self._task.domain.outside), "files": files}

    def serve(self, channel: socket.socket) -> None:
        """Take the listeners and the working folder, which the sandbox has sent."""
        listeners = {
            self.enter_context(socket.socket(fileno=_received(channel))): stand_in
            for stand_in in self._stand_ins.values()
        }
        if listeners:
            # Imported only when needed, since most domains call nothing outside.
            from sandbox.isolation.outside.listening import listening

            self.enter_context(listening(listeners))
        if self._files:
            self._folder = _received(channel)
            self.callback(os.close, self._folder)

    def begin(self) -> None:
        for table, stand_in in self._stand_ins.items():
            stand_in.begin()
            self._start[table] = []
        for file in self._files:
            self._start |= self._as_graded(file.begin(self._folder))

    def new_refusals(self) -> tuple[str, ...]:
        return tuple(line for each in self._stand_ins.values() for line in each.new_refusals())

    def added_to(self, text: str, named: list[Any]) -> str:
        """`text` is the database's report, and `named` are the ids that the trial has given."""
        if not self._start or "unreadable" in (report := json.loads(text)):
            return text
        state = self._as_graded({table: each.rows for table, each in self._stand_ins.items()})
        for file in self._files:
            try:
                state |= self._as_graded(file.read(self._folder))
            except InputError as error:
                return json.dumps(report | {"unreadable": str(error), "in_a_file": True})
        layout = {table: self._layout(table, rows) for table, rows in state.items()}
        own = _StartingRows(self._start, layout).report(state, named) | {"layout": layout}
        for part, value in own.items():
            held = report.get(part, type(value)())
            report[part] = held + value if isinstance(value, list) else held | value
        return json.dumps(report)

    def _fields(self, table: str) -> list[str]:
        """Those that the domain or the task says something about."""
        declared = self._task.domain.tables.get(table)
        allowed = self._task.domain_setup.get("allowed", ())
        own = [name.removeprefix(f"{table}.") for name in allowed if name.startswith(f"{table}.")]
        return [*own, *(declared.columns if declared else ())]

    def _as_graded(self, tables: Tables) -> Tables:
        return {name: with_own_columns(rows, self._fields(name)) for name, rows in tables.items()}

    def _layout(self, table: str, rows: list[Row]) -> Row:
        fields, key = self._fields(table), []
        if stand_in := self._stand_ins.get(table):
            generated, label = stand_in.id_columns, _SENT[:2]
            inside = [each for each in fields if each.startswith(("body.", "query."))]
            columns = [*_SENT, *generated, *inside]
        else:
            start, generated, label = self._start[table], [], []
            columns = [*(column for row in (*start, *rows) for column in row), *fields]
            names = self._possible_keys(table, columns)
            key = [each for each in names if _is_key(each, start) and _is_key(each, rows)][:1]
        layout = table_layout(list(dict.fromkeys(columns)), key, (), generated, [])
        return layout | {"schemaless": True, "label": label}

    def _possible_keys(self, table: str, columns: list[str]) -> list[str]:
        """An object's keys, or else `id`, or in `notes.csv`, `note_id`."""
        file = next(each for each in self._files if f"{table}.".startswith(f"{each.name}."))
        word = table.removeprefix(f"{file.name}.") if table != file.name else ""
        word = (word or PurePosixPath(file.name).stem).lower().removesuffix("s")
        names = [KEY] if table in file.keyed else ["id", f"{word}_id", f"{word}id"]
        own = dict.fromkeys(columns).keys() - set(self._fields(table)) or names
        return [column for name in names for column in sorted(own) if column.lower() == name]


def _is_key(column: str, rows: list[Row]) -> bool:
    """A log may have many lines for one id."""
    return len({canonical(row[column]) for row in rows if column in row}) == len(rows)


class _StartingRows:
    """Stands for a seed, so that a large file is reported as an excerpt, like a large table."""

    def __init__(self, start: Tables, layout: dict[str, Row]) -> None:
        self._start, self.layout = start, layout
        self.sizes = excerpt.large_tables({table: len(rows) for table, rows in start.items()})

    def report(self, state: Tables, named: list[Any]) -> Row:
        start = {table: excerpt.Change([], []) for table in self.sizes}
        end = {table: excerpt.Change.between(self._start[table], state[table]) for table in start}
        return excerpt.states(self, {**self._start, **start}, {**state, **end}, named)

    def first(self, table: str, count: int) -> list[Row]:
        return self._start[table][:count]

    def find(self, table: str, column: str, values: list[Any], most: int) -> list[Row]:
        found: dict[str, list[Row]] = {str(each): [] for each in values}
        for row in self._start[table]:
            found.get(str(row.get(column)), []).append(row)
        return [row for rows in found.values() for row in rows[:most]]

    def is_indexed(self, table: str, column: str) -> bool:
        return True


def _received(channel: socket.socket) -> int:
    if not (descriptors := socket.recv_fds(channel, 1, 1)[1]):
        raise SandboxError("the sandbox did not hand over its folder and its sockets")
    return descriptors[0]
