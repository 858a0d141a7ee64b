"""Probes every task of a suite."""

import contextlib
import dataclasses
import os
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, timedelta

from sandbox.formats import FORMATS
from sandbox.isolation.backends import Backend
from sandbox.isolation.pool import SandboxOptions, SandboxPool
from sandbox.soundness.findings import ProbeFinding
from sandbox.soundness.probes import Prober
from sandbox.suites.task import SuiteSpec

# Two draws hold both ends of every range.
FEWEST_DRAWS = 2
# With no number given, the cases share this many draws, up to a limit for each.
_DRAWS_IN_ALL, _DRAWS_OF_A_CASE = 720, 50


@dataclass(frozen=True)
class SurveyScope:
    """How much is tried."""

    warnings: bool = True
    thorough: bool = False
    draws: int | None = None
    # None is all of them.
    tasks: Collection[str] | None = None
    # What the commands in a finding call the suite, if not by its own name.
    suite_name: str = ""


@dataclass(frozen=True)
class Survey:
    findings: list[ProbeFinding]
    # What was not tried, and why.
    notes: list[str]
    cases: int = 0
    # Of each case.
    draws: int = 0


def _other_day(stated: list[date]) -> date:
    """A day on which the suite says that it is set, if far from today, or else a year from now."""
    distant = (day for day in stated if abs(day - date.today()).days > 30)
    return next(distant, date.today() + timedelta(days=366))


def survey(
    suite: SuiteSpec,
    backend: Backend,
    sandbox_options: SandboxOptions,
    scope: SurveyScope | None = None,
    progress: Callable[[], None] = lambda: None,
) -> Survey:
    scope = scope or SurveyScope()
    warnings, thorough = scope.warnings, scope.thorough
    tasks = [suite.tasks[name] for name in scope.tasks or suite.tasks]
    cases = sum(len(task.cases) for task in tasks)
    shared = min(_DRAWS_IN_ALL // cases, _DRAWS_OF_A_CASE) if cases and warnings else 0
    draws = scope.draws or max(shared, FEWEST_DRAWS)
    probing = FORMATS[suite.format].probing
    notes, day = [], _other_day(probing.stated_days(suite)).isoformat()
    sampled = probing.slow_sandboxes and not thorough
    if not warnings:
        notes.append("Only the probes that can block were run.")
    elif sampled:
        notes.append(
            "Each task got one seeded wrong, dropped or doubled write; --thorough tries all."
        )
    if cases:
        notes.append(f"Each case was drawn {draws} times, with both ends of every range.")
    if sandbox_options.clock:
        notes.append(f"The clock is pinned at {sandbox_options.clock}, so no other was tried.")
    with contextlib.ExitStack() as stack:
        pool, shifted = stack.enter_context(SandboxPool(suite, backend, sandbox_options)), None
        if warnings and not sandbox_options.clock:
            elsewhen = dataclasses.replace(sandbox_options, clock=f"{day}T12:00")
            shifted = stack.enter_context(SandboxPool(suite, backend, elsewhen))
            if any(not (s.module or s.script) for each in suite.domains for s in each.servers):
                notes.append(
                    "The clock of a server that is not Python cannot be moved, and was not."
                )
        slips, name = 1 if sampled else None, scope.suite_name or suite.name
        prober = Prober(pool, probing, shifted, f"at {day}", warnings, slips, draws, thorough, name)
        threads = ThreadPoolExecutor((os.cpu_count() or 1) + 1)
        stack.callback(threads.shutdown, cancel_futures=True)
        findings = []
        for found in threads.map(prober.findings, tasks):
            findings += found
            progress()
    return Survey(findings, notes, cases, draws if cases else 0)
