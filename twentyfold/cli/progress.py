"""Sees a job through in the foreground, with a progress bar and a clean stop on Ctrl-C."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeRemainingColumn,
)

from benchmark.jobs import terminal
from benchmark.jobs.budget import budget_of
from benchmark.models import Job, PauseCause, Run
from benchmark.runs.forecast import holdup
from benchmark.runs.regrading import judging_jobs
from benchmark.scoring.tallies import results_of
from benchmark.scoring.task_scores import TaskScores
from benchmark.scoring.wording import counted, dollars
from sandbox.errors import InputError
from twentyfold.cli.command import INCOMPLETE, note

LOG_SECONDS = 30


def stop_on_interrupt() -> threading.Event:
    """Set by the first Ctrl-C. The second quits at once."""
    stop = threading.Event()

    def interrupt(*_: object) -> None:
        if stop.is_set():
            os.write(2, b"\x1b[?25h\n" if os.isatty(2) else b"")
            os._exit(INCOMPLETE)
        stop.set()
        os.write(2, b"\nStopping once the calls in flight are back. Ctrl-C again quits now.\n")

    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, interrupt)
    # The terminal has closed, so there is nobody to tell. Under nohup it goes on.
    if signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:
        signal.signal(signal.SIGHUP, lambda *_: stop.set())
    return stop


class Headway(NamedTuple):
    done: int
    total: int
    summary: str


def run_in_foreground(run: Run) -> None:
    stop = stop_on_interrupt()
    follow_with_bar(run.job, lambda: _headway(run), stop)
    _follow_judge(run, stop)


def follow_step(run: Run, stop: threading.Event) -> None:
    """As far as the trials that are queued, of a run that may get more."""
    queued = run.campaign.trials.count()
    follow_with_bar(run.job, lambda: _headway(run)._replace(total=queued), stop)
    _follow_judge(run, stop)


def _follow_judge(run: Run, stop: threading.Event) -> None:
    """It answers the rubrics of the trials whose state an earlier ruling has accepted."""
    ended = run.job.pause_cause in ("", PauseCause.SAMPLED) and not stop.is_set()
    if ended and (job := judging_jobs(run.pk).filter(status=Job.Status.RUNNING).first()):
        terminal.follow(job, stop)
        run.campaign.refresh_from_db(fields=["revision", "judge_cost"])


def result_of(job: Job, stop: threading.Event | None = None) -> Any:
    """Of a short job that the caller holds. What stops it is the caller's to mend."""
    terminal.follow(job, stop or stop_on_interrupt())
    if (pause := job.pause) is None:
        return job.result
    if pause.cause in (PauseCause.REQUESTED, PauseCause.BUDGET, PauseCause.STORAGE):
        raise_it = ", with a higher --budget" * (pause.cause is PauseCause.BUDGET)
        note(f"{pause} Nothing has changed yet. Go on with the same command{raise_it}.")
        sys.exit(INCOMPLETE)
    raise InputError(pause.reason)


def follow_with_bar(
    job: Job, look: Callable[[], Headway], stop: threading.Event | None = None
) -> None:
    stop, console = stop or stop_on_interrupt(), Console(stderr=True)
    columns = (BarColumn(24), MofNCompleteColumn(), TextColumn("{task.description}"))
    bar = Progress(
        *columns,
        TimeRemainingColumn(),
        TextColumn("left"),
        console=console,
        speed_estimate_period=300,
        refresh_per_second=2,
        redirect_stdout=False,
        transient=True,
        disable=not console.is_terminal,
    )
    done, total, summary = look()
    task = bar.add_task(summary, total=total, completed=done)
    shown = time.monotonic()

    def watch() -> None:
        nonlocal shown
        if time.monotonic() - shown > (0.5 if console.is_terminal else LOG_SECONDS):
            shown = time.monotonic()
            done, total, summary = look()
            bar.update(task, completed=done, description=summary)
            if not console.is_terminal:
                note(f"{done:,}/{total:,} trials, {summary}")

    with bar:
        terminal.follow(job, stop, watch)


def _headway(run: Run) -> Headway:
    run = Run.objects.select_related("job", "campaign").get(pk=run.pk)
    campaign, limit = run.campaign, budget_of(run.job).usd
    scores = TaskScores(results_of(campaign), domains=False)
    outcomes = scores.outcomes
    errors = f", {counted(outcomes.errors, 'error')}" if outcomes.errors else ""
    budget = "" if limit is None else f" of {dollars(limit)}"
    summary = f"{outcomes.passed:,} passed{errors}, spend {dollars(run.spent)}{budget}"
    if run.status == Job.Status.RUNNING and (delay := holdup(run.job)):
        summary += f". {delay}"
    # Stopping early may need more trials than are queued so far.
    total = max(campaign.trials.count(), outcomes.trials + scores.owed)
    return Headway(outcomes.trials, total, summary)
