"""Probes every task of a suite."""

import contextlib
import dataclasses
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, timedelta

from sandbox.formats import FORMATS
from sandbox.isolation.backends import Backend
from sandbox.isolation.pool import SandboxOptions, SandboxPool
from sandbox.soundness.findings import ProbeFinding
from sandbox.soundness.probes import Prober
from sandbox.suites.task import SuiteSpec


@dataclass(frozen=True)
class Survey:
    findings: list[ProbeFinding]
    # What was not tried, and why.
    notes: list[str]


def _other_day(stated: list[date]) -> date:
    """A day on which the suite says that it is set, if far from today, or else a year from now."""
    distant = (day for day in stated if abs(day - date.today()).days > 30)
    return next(distant, date.today() + timedelta(days=366))


def survey(
    suite: SuiteSpec,
    backend: Backend,
    sandbox_options: SandboxOptions,
    warnings: bool = True,
    thorough: bool = False,
    progress: Callable[[], None] = lambda: None,
) -> Survey:
    probing = FORMATS[suite.format].probing
    notes, day = [], _other_day(probing.stated_days(suite)).isoformat()
    sampled = probing.slow_sandboxes and not thorough
    if not warnings:
        notes.append("Only the probes that can block were run.")
    elif sampled:
        notes.append(
            "Each task got one seeded wrong, dropped or doubled write; --thorough tries all."
        )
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
        prober = Prober(pool, probing, shifted, f"at {day}", warnings, 1 if sampled else None)
        threads = ThreadPoolExecutor((os.cpu_count() or 1) + 1)
        stack.callback(threads.shutdown, cancel_futures=True)
        findings = []
        for found in threads.map(prober.findings, suite.tasks.values()):
            findings += found
            progress()
    return Survey(findings, notes)
