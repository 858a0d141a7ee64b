"""`twentyfold` as the baseline runs it: each trial's server starts from a bare interpreter.

This is no option of `run`, since nobody has a reason to choose it.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest import mock

from sandbox.formats import load_suite
from sandbox.suites.program import Program
from sandbox.suites.task import SuiteSpec
from twentyfold.cli import main

_SERVER = str(Path(__file__).with_name("cold_server.py"))


def _cold(program: Program) -> Program:
    if not program.module and not program.script:
        return program
    arguments = (program.module, program.script, *program.arguments)
    readable = (*program.readable, _SERVER)
    return replace(program, module="", script=_SERVER, arguments=arguments, readable=readable)


def _load_cold(*arguments: Any) -> SuiteSpec:
    suite = load_suite(*arguments)
    domains = {d.name: replace(d, servers=tuple(map(_cold, d.servers))) for d in suite.domains}
    tasks = {
        id: replace(task, domain=domains[task.domain.name]) for id, task in suite.tasks.items()
    }
    return replace(suite, tasks=tasks)


if __name__ == "__main__":
    with mock.patch("sandbox.formats.load_suite", _load_cold):
        main()
