"""Sees a verification through in the foreground, and prints what it found."""

import functools
import threading

from benchmark.imports.verifying.summary import (
    CANNOT_SHOW,
    VerificationSummary,
    detail_of,
)
from benchmark.jobs import terminal
from benchmark.models import Job
from sandbox.text import printable
from twentyfold.cli.command import note
from twentyfold.cli.progress import Headway, follow_with_bar

MAX_PRINTED = 10


def verify_in_foreground(job: Job, stop: threading.Event | None = None) -> VerificationSummary:
    """After Ctrl-C, what was replayed is kept."""
    look = functools.partial(VerificationSummary, job.verification)
    with terminal.holding(job):
        follow_with_bar(job, lambda: Headway((found := look()).done, found.total, "replayed"), stop)
    if job.pause:
        note(f"{job.pause} The same command goes on from here.")
    return look()


def print_verification(summary: VerificationSummary) -> None:
    lines = [*filter(None, [str(summary), summary.scores, summary.likely_cause])]
    for check in summary.examples(MAX_PRINTED):
        trial = check.trial
        lines.append(f"  task {trial.task.name}, trial {trial.number}: {detail_of(check)}")
    if (more := summary.disagree + summary.unchecked - MAX_PRINTED) > 0:
        lines.append(f"  and {more:,} more; --json lists them")
    if absent := summary.absent:
        others = " and more; --json lists them" * (len(absent) > MAX_PRINTED)
        lines.append(f"Left out: {', '.join(absent[:MAX_PRINTED])}{others}.")
    if summary.judged:
        lines.append(f"Passes that also rest on the file's own judge: {summary.judged:,}.")
    print(*map(printable, [*lines, CANNOT_SHOW]), sep="\n")
