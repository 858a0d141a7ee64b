"""Probes every task of a suite."""

import contextlib
import dataclasses
import os
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, timedelta

from sandbox.isolation.backends import Backend
from sandbox.isolation.pool import SandboxOptions, SandboxPool
from sandbox.soundness.probes import ProbeFinding, Prober
from sandbox.suites.task import SuiteSpec

_MOMENT = re.compile(r"\b(\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01]))T\d\d:\d\d")


@dataclass(frozen=True)
class Survey:
    findings: list[ProbeFinding]
    # What was not tried, and why.
    notes: list[str]


def other_day(suite: SuiteSpec) -> date:
    """The day on which a foreign suite's policy says that it is set, or else a year from now."""
    for domain in suite.domains if suite.format == "thinkingbox" else ():
        with contextlib.suppress(ValueError):
            stated = _MOMENT.search(domain.policy)
            if stated and abs(day := date.fromisoformat(stated[1]) - date.today()).days > 30:
                return date.today() + day
    return date.today() + timedelta(days=366)


def survey(
    suite: SuiteSpec,
    backend: Backend,
    sandbox_options: SandboxOptions,
    warnings: bool = True,
    thorough: bool = False,
    progress: Callable[[], None] = lambda: None,
) -> Survey:
    notes, day = [], other_day(suite).isoformat()
    sampled = suite.format == "thinkingbox" and not thorough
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
        prober = Prober(pool, shifted, f"at {day}", warnings, 1 if sampled else None)
        threads = ThreadPoolExecutor((os.cpu_count() or 1) + 1)
        stack.callback(threads.shutdown, cancel_futures=True)
        findings = []
        for found in threads.map(prober.findings, suite.tasks.values()):
            findings += found
            progress()
    return Survey(findings, notes)
