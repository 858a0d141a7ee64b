"""Brings reports of one task to the same rows, so that their states can be compared.

A report holds only an excerpt of a large table; see `sandbox.guest.excerpt`. A row of the seed that
one report lacks is unchanged in it, and so can be copied from another.
"""

import functools
from dataclasses import dataclass
from typing import Any

from sandbox.grading.rules import State
from sandbox.guest.excerpt import MAX_CHANGED_ROWS, Change, without
from sandbox.suites.task import TaskSpec

Report = dict[str, Any]


@dataclass(frozen=True)
class Excerpt:
    """A task's starting records. Of a small database, these are all of them."""

    start: State
    # Of each large table: the seed's rows that `start` accounts for, and how many rows it has.
    seed: State
    sizes: dict[str, int]

    @classmethod
    def of(cls, first: Report, *others: Report) -> "Excerpt":
        sizes = {table: each["size"] for table, each in first.get("excerpts", {}).items()}
        own = cls(first["initial_db_state"], _seed_of(first), sizes)
        return functools.reduce(cls.widened, others, own)

    def widened(self, report: Report) -> "Excerpt":
        """New rows go last, so that a position in the start keeps its meaning."""
        more = _beyond(_seed_of(report), self.seed)
        return Excerpt(_with(self.start, more), _with(self.seed, more), self.sizes)

    def end_of(self, report: Report) -> State:
        """For a report that this was widened by. Its unchanged rows are in the start's order."""
        end = self.covering(report["result_db_state"], _seed_of(report))
        for table in self.seed.keys() & end.keys():
            change = Change.between(self.start[table], end[table])
            end[table] = without(self.start[table], change.removed) + change.added
        return end

    def covering(self, state: State, seed: State) -> State:
        """A state that accounts for `seed`, with the further rows that this has."""
        return _with(state, _beyond(self.seed, seed))


def ends_of(*reports: Report) -> list[State]:
    return list(map(Excerpt.of(*reports).end_of, reports))


def too_many_changes(report: Report, task: TaskSpec) -> str:
    """In words, if a graded table has more changes than a report may hold."""
    ignored = task.domain.ignored_tables
    tables = [each for each in report.get("overflowing", ()) if each not in ignored]
    return f"more than {MAX_CHANGED_ROWS:,} rows of {' and of '.join(tables)}" if tables else ""


def _seed_of(report: Report) -> State:
    return {table: each["seed"] for table, each in report.get("excerpts", {}).items()}


def _beyond(state: State, known: State) -> State:
    return {table: without(rows, known[table]) for table, rows in state.items() if table in known}


def _with(state: State, more: State) -> State:
    return state | {table: state[table] + rows for table, rows in more.items() if table in state}
