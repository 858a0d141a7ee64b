"""What a domain's records hold before a task adds its rows, so that a draw can avoid it.

The text of seed.sql does not tell: SQL, a migration or the server itself may generate rows.
"""

import bisect
import contextlib
import re
import threading
from array import array
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sandbox.errors import SandboxError
from sandbox.formats.native.varying.drawing import Shape, is_number
from sandbox.formats.native.varying.template import TaskTemplate
from sandbox.isolation.pool import SandboxPool
from sandbox.isolation.sqlite_seeds import BUILD_SECONDS
from sandbox.suites.task import TaskSpec
from sandbox.text import leaves, parse_json

# Of one search of the large tables, in characters. Each table has its share by rows.
_MAX_FOUND = 30_000_000
# How much longer than an id a value may be, to be searched for it.
_AROUND = 30
# Longer names and addresses do not come up twice by chance. This also leaves out UUIDs.
_MAX_FAKE = 35
_NUMBER = re.compile(r"(?m)^\d+$")
_GATHER = {"sqlite": "group_concat(v, char(10))", "postgresql": "string_agg(v, chr(10) ORDER BY v)"}
_MATCH = {"sqlite": "GLOB '*{}*'", "postgresql": "~ '{}'"}


def avoiding_the_seed(pool: SandboxPool, task: TaskSpec) -> TaskSpec:
    """The same task, whose draws and samples avoid what its domain's records hold."""
    if task.variant or not isinstance(template := task.template, TaskTemplate):
        return task
    # Always the same task, and so the same date, whichever one a worker meets first.
    tasks = [t for t in pool.suite.tasks.values() if t.domain.name == task.domain.name] or [task]
    first = replace(tasks[0], id=f"{task.domain.name}/", meanwhile=None, template=None)
    seeded = pool.once(first, lambda: _SeededValues(pool, first, _given_columns(tasks)))
    return replace(task, template=seeded.avoided_by(task.id, template))


def _given_columns(tasks: list[TaskSpec]) -> set[tuple[str, str]]:
    added = (each for task in tasks for each in task.domain_setup["rows"].items())
    return {(table, column) for table, rows in added for row in rows for column in row}


class _SeededValues:
    """Each shape of value is looked for once, when a draw first needs it."""

    def __init__(self, pool: SandboxPool, task: TaskSpec, given: set[tuple[str, str]]) -> None:
        """`given` are the columns that the domain's tasks fill in, each with its table."""
        self._pool, self._task, self._given = pool, task, given
        source = task.domain.servers[0].database
        self._kind = source.kind if source else "sqlite"
        self._lock = threading.Lock()
        self._start: dict[str, Any] | None = None
        # Sorted hashes, since a set of a million ids would take ten times the memory.
        self._found: dict[Shape, array[int]] = {}
        self._templates: dict[str, TaskTemplate] = {}

    def avoided_by(self, id: str, template: TaskTemplate) -> TaskTemplate:
        """One for each task, as it keeps the samples whose references have run."""
        return self._templates.setdefault(id, template.avoiding(self.holds))

    def holds(self, text: str, shape: Shape) -> bool:
        with self._lock:
            if shape not in self._found:
                self._found[shape] = array("q", sorted(map(hash, self._values(shape))))
        hashes = self._found[shape]
        return hash(text) in hashes[(at := bisect.bisect_left(hashes, hash(text))) : at + 1]

    def _values(self, shape: Shape) -> Iterator[str]:
        start = self._start = self._start or self._report([])
        small = [str(v) for _, v in leaves(start["initial_db_state"]) if type(v) in (str, int)]
        large = self._in_large_tables(start, shape)
        places = "".join(f"[{re.escape(options)}]" for options in shape)
        word = re.compile(rf"(?<![^\W_]){places}(?![^\W_])" if shape else ".+")
        yield from (each[0] for text in (*small, *large) for each in word.finditer(text))
        if is_number(shape):
            # To a key of integers, 00123 is 123.
            keys = [
                str(row.get(column))
                for table, column in self._given
                if column in start["layout"].get(table, {}).get("key", ())
                for row in start["initial_db_state"].get(table, ())
            ]
            numbers = (each for text in (*keys, *large) for each in _NUMBER.finditer(text))
            yield from (each[0].zfill(len(shape)) for each in numbers)

    def _in_large_tables(self, start: dict[str, Any], shape: Shape) -> list[str]:
        """A report holds only excerpts of these, so they are searched as a check would."""
        sizes = {table: each["size"] for table, each in start.get("excerpts", {}).items()}
        searches = []
        for table, size in sizes.items():
            most = _MAX_FOUND * size // sum(sizes.values()) + 10_000
            sql = self._search(table, start["layout"][table]["columns"], shape, most)
            limits = {"bytes": 6 * most, "seconds": BUILD_SECONDS}
            searches.append({"name": table, "sql": sql, "search": limits})
        found = self._report(searches)["violations"].values() if searches else ()
        return [rows[0].get("found") or "" for rows in found]

    def _search(self, table: str, columns: list[str], shape: Shape, most: int) -> str:
        """One text of the table's values that may have the shape, with a line for each."""
        parts = table.split(".", 1) if self._kind == "postgresql" else [table]
        source = ".".join(map(_quoted, parts))
        match = _MATCH[self._kind].format("".join(map(_in_sql, shape)) or "[a-z][a-z]")
        longest = len(shape) + _AROUND if shape else _MAX_FAKE
        short = len(shape) if is_number(shape) else 0
        cells = (f"CAST({_quoted(column)} AS TEXT)" for column in columns[:400])
        values = " UNION ALL ".join(
            f"SELECT DISTINCT {cell} AS v FROM {source} WHERE length({cell}) <= {longest} "
            f"AND ({cell} {match} OR length({cell}) < {short})"
            for cell in cells
        )
        return f"SELECT substr({_GATHER[self._kind]}, 1, {most}) AS found FROM ({values}) AS cells"

    def _report(self, searches: list[dict[str, Any]]) -> Any:
        task = self._task.with_setup(checks=searches)
        # A team's server may not start without a task's rows. Any other fault shows again below.
        with contextlib.suppress(SandboxError):
            return self._read(task.with_setup(rows={}))
        return self._read(task)

    def _read(self, task: TaskSpec) -> Any:
        with self._pool.open(task, "seed", seconds=BUILD_SECONDS) as sandbox:
            return parse_json(sandbox.effects()[task.domain.name])


def _in_sql(options: str) -> str:
    """Spelt so that GLOB and a regular expression read it alike, and nothing needs escaping."""
    if not (options.isascii() and options.isalnum()):
        return "[^0-9A-Za-z]"
    return f"[{options[0]}-{options[-1]}]" if options[1:] else options


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
