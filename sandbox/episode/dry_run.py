"""Finds out what calls change by making them in a copy of a trial's sandbox."""

import dataclasses
from collections.abc import Sequence

from sandbox.episode.journal import Opened
from sandbox.formats import FORMATS
from sandbox.grading.changes import RowChange, row_changes
from sandbox.isolation.pool import SandboxPool
from sandbox.isolation.sandbox import MadeCall
from sandbox.suites.task import TaskSpec


class DryRun:
    def __init__(self, pool: SandboxPool, task: TaskSpec, opened: Opened) -> None:
        # Someone else's calls are among those that a copy is given.
        self._task = dataclasses.replace(task, meanwhile=None)
        self._pool, self._opened = pool, opened

    def changes(self, earlier: Sequence[MadeCall], calls: Sequence[MadeCall]) -> list[RowChange]:
        """What `calls` change when they follow `earlier`."""
        with self._pool.open(self._task, self._opened.seed, self._opened.at) as copy:
            effects = []
            for part in (earlier, calls):
                for made in part:
                    copy.call(made.call, made.at)
                effects.append(copy.effects())
        changes = row_changes(*FORMATS[self._pool.suite.format].records(*effects))
        ignored = self._task.domain.ignored_tables
        return [change for change in changes if change.table not in ignored]
