"""A job as a command sees it through: held by that one command, and followed until it rests."""

import asyncio
import contextlib
import fcntl
import threading
import time
from collections.abc import Callable, Iterator
from datetime import timedelta

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone

from benchmark.jobs import claims, control, progress, upkeep
from benchmark.jobs.database_threads import in_database
from benchmark.jobs.worker import send_parts, worker
from benchmark.models import Job, Pause, PauseCause
from benchmark.models.pause import CUT_OFF
from sandbox.errors import InputError

STOPPED = Pause(PauseCause.REQUESTED, "It was stopped from the terminal.")
# The least and the most time between two looks.
_SOONEST, _LATEST = 0.1, 0.5


@contextlib.contextmanager
def exclusive(name: str, otherwise: str, patience: float = 2) -> Iterator[None]:
    """A lock among this home's processes. It ends with its holder, however that dies."""
    (folder := settings.HOME / "locks").mkdir(exist_ok=True)
    deadline = time.monotonic() + patience
    with open(folder / name, "w") as lock:
        while True:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                # The site may only be looking whether anyone holds it.
                if time.monotonic() >= deadline:
                    raise InputError(otherwise) from None
                time.sleep(0.05)
        yield


@contextlib.contextmanager
def holding(job: Job, patience: float = 2) -> Iterator[None]:
    """Be the one command that has this job."""
    elsewhere = f"{job.campaign.slug if job.campaign else 'it'} is running in another process"
    with exclusive(f"job-{job.pk}", elsewhere, patience):
        job.refresh_from_db(fields=["status", "attended", "lease_until"])
        if job.attended:
            in_database(claims.recover, job.pk, everything=True)
        elif job.running and not settings.PRODUCTION:
            raise InputError(elsewhere)
        yield


def notice_closed_commands() -> None:
    """Pause at once the jobs whose commands have died, without waiting for their leases."""
    # A new job's command may not have taken the lock yet.
    settled = Q(attended=True, started_at__lt=timezone.now() - timedelta(seconds=1))
    # Its lock is on its own host, which in production may be another.
    settled &= Q(lease_until__lt=timezone.now()) if settings.PRODUCTION else Q()
    for job in Job.objects.filter(settled, status=Job.Status.RUNNING, parent=None):
        with contextlib.suppress(InputError), holding(job, patience=0):
            in_database(control.pause, job.pk, CUT_OFF)


def follow(job: Job, stop: threading.Event, watch: Callable[[], None] = lambda: None) -> None:
    """Until a job that this process holds is at rest. If it is attended, it runs here."""
    family = Q(pk=job.pk) | Q(parent=job.pk)
    # The database threads' connections are checked before use. This one would go stale.
    connection.close()
    worker.unrecorded = None
    in_database(_take_back, job.pk)
    with contextlib.ExitStack() as stack:
        if job.attended or not settings.PRODUCTION:
            stack.enter_context(upkeep.tending(lambda: family))
            for each in in_database(upkeep.unsettled, family):
                send_parts(each.pk)
        asyncio.run(_follow(job.pk, stop, watch))
    # The last part may have ended after a pause, and left nothing to go on with.
    in_database(claims.dispatch, job.pk)
    in_database(job.refresh_from_db)
    worker.tick()


@transaction.atomic
def _take_back(job_id: int) -> None:
    """The site takes a new job for one that was left if its command is slow to hold it."""
    if (job := control.lock(job_id)).pause_cause == CUT_OFF.cause:
        control.resume(job)


async def _follow(job_id: int, stop: threading.Event, watch: Callable[[], None]) -> None:
    def look() -> bool:
        if worker.unrecorded:
            raise worker.unrecorded
        if stop.is_set():
            control.pause(job_id, STOPPED)
        watch()
        return control.at_rest(job_id)

    async with progress.news_of(job_id) as news:
        while not await asyncio.to_thread(in_database, look):
            await asyncio.sleep(_SOONEST)
            await news(_LATEST - _SOONEST)
