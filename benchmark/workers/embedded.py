"""Starts this process's Celery worker, and sees the operator's own campaigns through."""

import contextlib
import fcntl
import functools
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from django.conf import settings

from benchmark.campaigns import leases, pauses, scheduling
from benchmark.campaigns.database_threads import in_database
from benchmark.campaigns.launch import MAX_CONCURRENCY
from benchmark.models import Campaign, Pause, PauseCause
from benchmark.workers.celery import app
from benchmark.workers.pools import warm_pools
from benchmark.workers.worker import keep_up, send_trials, worker
from sandbox.errors import InputError

_POLL_SECONDS = 0.1
_STOPPED = Pause(PauseCause.REQUESTED, "It was stopped by the operator.")


@functools.cache
def start_worker(concurrency: int = MAX_CONCURRENCY) -> Any:
    controller = app.WorkController(
        pool="threads",
        concurrency=concurrency,
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    )
    threading.Thread(target=controller.start, name="celery", daemon=True).start()
    for chore in (worker.renew, worker.tick, warm_pools.close_idle):
        threading.Thread(target=keep_up, args=[chore], name=chore.__name__, daemon=True).start()
    return controller


@contextlib.contextmanager
def exclusive(name: str, otherwise: str) -> Iterator[None]:
    """A lock among this home's processes. It ends with its holder, however that dies."""
    folder = settings.HOME / "locks"
    folder.mkdir(exist_ok=True)
    with open(folder / name, "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(otherwise) from None
        yield


@contextlib.contextmanager
def holding(campaign: Campaign) -> Iterator[None]:
    """Be the one process that runs a campaign of the operator's."""
    if campaign.owner_id and campaign.status != Campaign.Status.FINISHED:
        raise InputError(f"{campaign.slug} is a submission that has not finished; see its page")
    with exclusive(str(campaign.pk), f"{campaign.slug} is running in another process"):
        # In production the trials belong to workers, which may well be alive.
        in_database(leases.recover, campaign.pk, everything=not settings.PRODUCTION)
        yield


def drive(campaign: Campaign, stop: threading.Event, watch: Callable[[], None]) -> None:
    """Run a campaign that this process holds until it ends, pauses or is stopped."""
    drive_all([campaign], stop, watch)


def drive_all(campaigns: list[Campaign], stop: threading.Event, watch: Callable[[], None]) -> None:
    """Side by side, until all of them are at rest."""
    if not settings.PRODUCTION:
        start_worker()
    swept = 0.0
    while going := [c.pk for c in campaigns if not in_database(scheduling.at_rest, c.pk)]:
        for pk in going if stop.is_set() else ():
            in_database(pauses.pause, pk, _STOPPED)
        if not settings.PRODUCTION and time.monotonic() - swept > 1:
            swept = time.monotonic()
            for pk in going:
                paused = Campaign.objects.filter(pk=pk, status=Campaign.Status.PAUSED)
                # A trial whose result could not be stored is still held, though nobody runs it.
                abandoned = in_database(paused.exists) and worker.idle
                in_database(leases.recover, pk, everything=abandoned)
                send_trials(pk)
        in_database(watch)
        time.sleep(_POLL_SECONDS * (5 if settings.PRODUCTION else 1))
    for campaign in campaigns:
        # The last trial may have ended after a pause, and left nothing to resume.
        in_database(scheduling.dispatch, campaign.pk)
        in_database(campaign.refresh_from_db)
    worker.tick()
