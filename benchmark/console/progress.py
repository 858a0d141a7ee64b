"""Runs a campaign in the foreground, with a progress bar and a clean stop on Ctrl-C."""

import os
import signal
import threading
import time

from django.db import connection
from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeRemainingColumn,
)

from benchmark.campaigns.forecast import holdup
from benchmark.console.command import INCOMPLETE, note
from benchmark.models import Campaign
from benchmark.scoring.tallies import results_of
from benchmark.scoring.task_scores import TaskScores
from benchmark.scoring.wording import counted, dollars
from benchmark.workers import embedded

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
    return stop


def run_in_foreground(campaign: Campaign) -> None:
    stop, console = stop_on_interrupt(), Console(stderr=True)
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
    done, total, summary = _progress(campaign)
    task = bar.add_task(summary, total=total, completed=done)
    shown = time.monotonic()

    def watch() -> None:
        nonlocal shown
        if time.monotonic() - shown > (0.5 if console.is_terminal else LOG_SECONDS):
            shown = time.monotonic()
            done, total, summary = _progress(campaign)
            bar.update(task, completed=done, description=summary)
            if not console.is_terminal:
                note(f"{done:,}/{total:,} trials, {summary}")

    # The database threads' connections are checked before use. This one would go stale.
    connection.close()
    with bar:
        embedded.drive(campaign, stop, watch)


def _progress(campaign: Campaign) -> tuple[int, int, str]:
    campaign.refresh_from_db()
    scores = TaskScores(results_of(campaign))
    outcomes = scores.outcomes
    errors = f", {counted(outcomes.errors, 'error')}" if outcomes.errors else ""
    budget = "" if campaign.budget_usd is None else f" of {dollars(campaign.budget_usd)}"
    summary = f"{outcomes.passed:,} passed{errors}, spend {dollars(campaign.spent)}{budget}"
    if campaign.status == Campaign.Status.RUNNING and (delay := holdup(campaign)):
        summary += f". {delay}"
    # Stopping early may need more trials than are queued so far.
    total = max(campaign.trials.count(), outcomes.trials + scores.owed * campaign.stop_early)
    return outcomes.trials, total, summary
