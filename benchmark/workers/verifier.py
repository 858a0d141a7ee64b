"""Replays imported trials on the workers, one message for each."""

import contextlib
import logging
import threading
import weakref
from collections.abc import Iterator

from django.conf import settings
from django.db.models import QuerySet
from kombu.exceptions import OperationalError as BrokerError

from benchmark.campaigns.database_threads import in_database
from benchmark.models import Verification
from benchmark.submissions import transitions
from benchmark.transfer.verifying import checks
from benchmark.trials import archive
from benchmark.workers.celery import app
from benchmark.workers.pools import warm_pools
from benchmark.workers.worker import queue_of
from sandbox.episode.replay import Mismatch, ReplayResult, replay
from sandbox.episode.task_fit import TaskFit
from sandbox.errors import InputError, SandboxError
from sandbox.isolation.pool import SandboxPool

logger = logging.getLogger(__name__)
# A replay waits for no model, so more at once would only take the processor from trials.
IN_FLIGHT = 16 if settings.PRODUCTION else 4
_fits: weakref.WeakKeyDictionary[SandboxPool, TaskFit] = weakref.WeakKeyDictionary()
_leaving = threading.Event()


@contextlib.contextmanager
def sending() -> Iterator[None]:
    _leaving.clear()
    try:
        yield
    finally:
        leave()


def leave() -> None:
    """Take on no more replays in this process, and wait for those under way."""
    _leaving.set()
    warm_pools.close()


def send_checks(verifications: QuerySet[Verification]) -> None:
    """Call this every second or so. It also sends again what a dead worker held."""
    for pk, digest in in_database(list, verifications.values_list("pk", "suite__digest")):
        try:
            for check_id in in_database(checks.dispatch, pk, IN_FLIGHT):
                check_trial.apply_async([check_id], queue=queue_of(digest))
        except BrokerError as error:
            logger.warning("The queue is away; replays are sent again later: %s", error)


@app.task(name="twentyfold.verify")
def check_trial(check_id: int) -> None:
    if _leaving.is_set() or (job := in_database(checks.job_of, check_id)) is None:
        return
    found = _replay(job)
    packed = archive.pack(found.evidence) if found.evidence else None
    in_database(transitions.store_check, check_id, found, packed)
    if not _leaving.is_set():
        send_checks(Verification.objects.filter(pk=job.verification_id))


def _replay(job: checks.ReplayJob) -> ReplayResult:
    try:
        with warm_pools.borrow(job.suite) as pool:
            if pool not in _fits:
                _fits[pool] = TaskFit(pool.suite)
            task = pool.suite.tasks[job.task]
            misfit = _fits[pool].misfit(task, job.recorded.evidence.trace)
            return misfit or replay(pool, task, job.recorded)
    except (InputError, SandboxError) as error:
        return ReplayResult(Mismatch.SANDBOX, str(error))
    except Exception as error:
        logger.exception("The replay of a trial of %s hit a fault in Twentyfold", job.task)
        detail = f"A fault in Twentyfold ({type(error).__name__}); see the worker's log."
        return ReplayResult(Mismatch.SANDBOX, detail)
