"""What Celery's beat has a process do every second or so. One that fails is logged, and goes on."""

import contextlib
import functools
import logging
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta

from celery import beat, shared_task
from django.conf import settings
from django.db import connection
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from benchmark.jobs import celery, claims
from benchmark.jobs.database_threads import in_database, log_failure
from benchmark.jobs.kind import kind_of
from benchmark.jobs.worker import TOO_LATE, send_parts, worker
from benchmark.models import Claim, Job, PauseCause

# Threads are made as they are needed, and each job limits its own.
_THREADS = 1024
# With the waits of `retry_outages`, for about a day.
MAX_RETRIES = 30
Chore = Callable[[], object]


@dataclass(frozen=True, eq=False)
class _Duty:
    jobs: Callable[[], Q]
    chores: tuple[Chore, ...]


_duties: list[_Duty] = []
_under_way: dict[str, threading.Lock] = {}


@contextlib.contextmanager
def tending(jobs: Callable[[], Q], *chores: Chore) -> Iterator[None]:
    """Meanwhile this process looks after the jobs that match, and does the chores."""
    _start()
    _duties.append(duty := _Duty(jobs, chores))
    try:
        yield
    finally:
        _duties.remove(duty)
        with _under_way["tend"]:
            pass


class _Scheduler(beat.Scheduler):
    def adjust(self, n: float, drift: float = 0) -> float:
        """Celery's own wakes 10 ms early for each turn, and spins until it is due."""
        return n


@functools.cache
def _start() -> None:
    # Python shuts its thread pools as it exits, and Celery takes that for a fault of its own.
    logging.getLogger("celery.worker").addFilter(lambda record: bool(_duties))
    celery.consume(celery.local, _THREADS)
    beat.EmbeddedService(celery.local, thread=True, scheduler_cls=_Scheduler).start()


def _periodic(work: Chore) -> Chore:
    """A turn that comes while the last is still under way is left out."""
    under_way = _under_way[work.__name__] = threading.Lock()

    @shared_task(name=f"twentyfold.{work.__name__}")
    def turn() -> None:
        if under_way.acquire(blocking=False):
            try:
                _logged(work)
            finally:
                under_way.release()

    return work


def _logged(work: Chore) -> None:
    try:
        work()
    except TOO_LATE:
        pass
    except Exception as error:
        if threading.main_thread().is_alive():
            log_failure("The worker's upkeep failed, and will be tried again", error)
    finally:
        connection.close()


@_periodic
def renew() -> None:
    worker.renew()


@_periodic
def tick() -> None:
    worker.tick()


@_periodic
def tend() -> None:
    """Several processes may tend one job. Its row is locked, so each thing is still done once."""
    for duty in list(_duties):
        for job in in_database(unsettled, duty.jobs()):
            _logged(functools.partial(_tend, job))


def _tend(job: Job) -> None:
    in_database(_recover, job.pk)
    send_parts(job.pk)


def _recover(job_id: int) -> None:
    """In the database's thread, so that no part is sent or taken between these looks."""
    # Nobody else runs these, so a claim that this process is not working on was left behind.
    left_behind = Job.objects.filter(pk=job_id, attended=True, status=Job.Status.PAUSED).exists()
    claims.recover(job_id, worker.claim_ids, everything=left_behind)


@_periodic
def chores() -> None:
    for chore in [chore for duty in _duties for chore in duty.chores]:
        _logged(chore)


def unsettled(which: Q) -> list[Job]:
    """Those that run, or that are paused with parts still held."""
    held = Q(Exists(Claim.objects.filter(job=OuterRef("pk"))), status=Job.Status.PAUSED)
    found = Job.objects.filter(which, Q(status=Job.Status.RUNNING) | held).order_by("id")
    return [job for job in found if kind_of(job).fits_host(job)]


def retry_outages() -> None:
    """A lab's job that an outage of ours has paused goes on by itself, after ever longer waits."""
    stopped = Job.objects.filter(
        status=Job.Status.PAUSED, pause_cause=PauseCause.OUTAGE, retries__lt=MAX_RETRIES
    ).exclude(secret=None)
    for job in stopped.exclude(retry_at__gt=timezone.now()):
        wait = timedelta(seconds=min(60 * 2**job.retries, 3600) * settings.RETRY_SECONDS)
        # Of several workers, one gets to try.
        same, due = stopped.filter(pk=job.pk, retry_at=job.retry_at), job.retry_at is not None
        if same.update(retry_at=timezone.now() + wait, retries=job.retries + due) and due:
            kind_of(job).retry(job)
