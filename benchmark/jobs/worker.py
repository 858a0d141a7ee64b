"""What a process does with a message, and the upkeep of the parts that it holds."""

import logging
import math
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from celery import shared_task
from django.conf import settings
from django.db import DatabaseError, OperationalError, connection
from kombu.exceptions import OperationalError as BrokerError

from benchmark.jobs import budget, celery, claims, control, progress
from benchmark.jobs.database_threads import Exiting, in_database, log_failure, outside_transactions
from benchmark.jobs.kind import JobKind, Stop, kind_of
from benchmark.jobs.secrets import UnreadableKey
from benchmark.models import Campaign, Claim, Job, Pause, PauseCause
from benchmark.models.suite import ANY_WORKER
from sandbox.errors import EndpointRefused, InputError, Interrupted, SandboxError

logger = logging.getLogger(__name__)
# Once a job is at rest, it may be deleted and its command may exit. A slow thread then meets these.
TOO_LATE = (Job.DoesNotExist, Campaign.DoesNotExist, Exiting)
# The first that fits is the one.
_CAUSES = {
    DatabaseError: PauseCause.STORAGE,
    UnreadableKey: PauseCause.STORED_KEY,
    InputError: PauseCause.SETUP,
    SandboxError: PauseCause.SETUP,
    EndpointRefused: PauseCause.REFUSED,
}


@dataclass
class _Hosted:
    """A job as it runs here. One that goes on after a pause, or has a new key, is hosted anew."""

    kind: JobKind
    version: tuple[object, ...]
    halted: threading.Event = field(default_factory=threading.Event)


class _HeldPart:
    def __init__(self, taken: claims.Taken) -> None:
        self.claim_id, self.item, self._job_id = taken.claim_id, taken.item, taken.job_id
        self.lost = False
        self.hosted: _Hosted | None = None

    def checkpoint(self) -> None:
        if self.lost or (self.hosted and self.hosted.halted.is_set()):
            raise Interrupted("It was paused.")

    def pay(self, bills: Sequence[budget.Bill]) -> None:
        if bills and not in_database(budget.charge, self._job_id, bills):
            self.halt()

    def halt(self) -> None:
        if self.hosted:
            self.hosted.halted.set()


class Worker:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._parts: dict[int, _HeldPart] = {}
        self._hosted: dict[int, _Hosted] = {}
        self._retiring: list[_Hosted] = []
        self._handling: set[int] = set()
        self._renewed = time.monotonic()
        self._draining = False
        self._halt_at = math.inf
        # Of the latest part for which not even a pause could be written.
        self.unrecorded: OperationalError | None = None

    @property
    def claim_ids(self) -> list[int]:
        """Those whose messages it is handling."""
        return list(self._handling)

    def drain(self, grace: float = 0) -> None:
        """Take no more parts. Those still in flight after `grace` seconds are handed back."""
        self._draining, self._halt_at = True, time.monotonic() + grace
        while self._handling or self._hosted or self._retiring:
            self.tick()
            time.sleep(0.05)

    def reopen(self) -> None:
        self._draining, self._halt_at = False, math.inf

    def handle(self, claim_id: int) -> None:
        if claim_id in self._handling:
            return
        self._handling.add(claim_id)
        try:
            if self._draining:
                in_database(claims.give_back, claim_id, taken=False)
            elif taken := in_database(claims.take, claim_id):
                self._work(taken)
                if not self._draining:
                    send_parts(taken.job_id)
        except TOO_LATE:
            pass
        except OperationalError as error:
            # What this part holds ends with its lease.
            self.unrecorded = error
            log_failure(f"The database failed during claim {claim_id}", error)
        finally:
            self._handling.discard(claim_id)
            connection.close()

    def _work(self, taken: claims.Taken) -> None:
        part = self._parts[taken.claim_id] = _HeldPart(taken)
        try:
            with self._lock:
                part.hosted = self._host(taken.job_id)
            # Unpacking a suite may have opened one, which must not be held during a model's call.
            connection.close()
            kind = part.hosted.kind
            result = kind.run(part)
            in_database(claims.complete, taken, lambda job: kind.store(job, taken.item, result))
            progress.announce(kind.job)
        except Exception as error:
            # With its claim gone, what went wrong here is no reason to stop the job.
            stops = not isinstance(error, Interrupted)
            if stops and in_database(Claim.objects.filter(pk=taken.claim_id).exists):
                part.halt()
                in_database(control.pause, taken.job_id, _pause_for(error))
            in_database(claims.give_back, taken.claim_id, taken=True)
        finally:
            del self._parts[taken.claim_id]

    def _host(self, job_id: int) -> _Hosted:
        if job_id in self._hosted and self._hosted[job_id].halted.is_set():
            self._retiring.append(self._hosted.pop(job_id))
        if job_id not in self._hosted:
            jobs = Job.objects.select_related("suite", "campaign__board__suite", "campaign__run")
            version = in_database(_versions, [job_id]).get(job_id)
            if version is None:
                raise Interrupted("It was paused.")
            job = in_database(jobs.get, pk=job_id)
            self._hosted[job_id] = _Hosted(kind_of(job)(job), version)
        return self._hosted[job_id]

    def renew(self) -> None:
        """Takes no lock, because loading a suite under it can last longer than a lease."""
        if time.monotonic() - self._renewed > settings.LEASE_SECONDS / 4:
            self._renewed, held = time.monotonic(), dict(self._parts)
            for claim_id in outside_transactions(claims.renew, list(held)) if held else ():
                held[claim_id].lost = True

    def tick(self) -> None:
        """Halt the parts of stopped jobs, and close what is no longer used."""
        with self._lock:
            going = in_database(_versions, list(self._hosted)) if self._hosted else {}
            if time.monotonic() > self._halt_at or (self._draining and not self._handling):
                going = {}
            for job_id, hosted in list(self._hosted.items()):
                if job_id not in going:
                    hosted.halted.set()
                if hosted.halted.is_set() or going[job_id] != hosted.version:
                    # With a new key, the parts in flight finish on the old one.
                    self._retiring.append(self._hosted.pop(job_id))
                elif (job := hosted.kind.job).delay != (delay := hosted.kind.delay):
                    job.delay = delay
                    in_database(Job.objects.filter(pk=job_id).update, delay=delay)
                    progress.announce(job)
            busy = [part.hosted for part in list(self._parts.values())]
            for hosted in list(self._retiring):
                if hosted.kind.job.pk not in going and hosted.kind.job.pk not in self._hosted:
                    hosted.halted.set()
                if not any(hosted is each for each in busy):
                    self._retiring.remove(hosted)
                    hosted.kind.close()


def _versions(job_ids: list[int]) -> dict[int, tuple[object, ...]]:
    running = Job.objects.filter(pk__in=job_ids, status=Job.Status.RUNNING)
    return {row[0]: row[1:] for row in running.values_list("pk", "started_at", "secret__sealed")}


def _pause_for(error: Exception) -> Pause:
    """Going on would only meet it again, or pay for results that cannot be kept."""
    if isinstance(error, Stop):
        return error.why
    cause = next((cause for kind, cause in _CAUSES.items() if isinstance(error, kind)), None)
    if cause is None:
        logger.error("A job hit a fault in Twentyfold", exc_info=error)
        told = f"A fault in Twentyfold ({type(error).__name__}); see the worker's log."
        return Pause(PauseCause.SETUP, told)
    if cause is PauseCause.STORAGE:
        log_failure("A result could not be stored", error)
        return Pause(cause, f"A result could not be stored: {error}")
    return Pause(cause, str(error))


worker = Worker()


@shared_task(name="twentyfold.part")
def run_part(claim_id: int) -> None:
    worker.handle(claim_id)


def send_parts(job_id: int) -> None:
    job, claim_ids = in_database(claims.dispatch, job_id)
    app, queue = celery.local, "celery"
    if claim_ids and settings.PRODUCTION and not (job.attended or kind_of(job).on_site):
        digests = Job.objects.filter(~ANY_WORKER, pk=job_id).values_list("suite__digest", flat=True)
        app, queue = celery.shared, celery.queue_of(in_database(digests.first))
    try:
        for claim_id in claim_ids:
            app.tasks[run_part.name].apply_async([claim_id], queue=queue)
    except BrokerError as error:
        logger.warning("The queue is away; its parts are sent again as their leases end: %s", error)
    if job.parent_id and job.status != Job.Status.RUNNING:
        _advance(job.parent_id)


def _advance(parent_id: int) -> None:
    """A child has come to rest, so its parent may have more for its children to do."""
    in_database(claims.dispatch, parent_id)
    unsent = Job.objects.filter(parent=parent_id, status=Job.Status.RUNNING, claims=None)
    for child_id in in_database(list, unsent.values_list("pk", flat=True)):
        send_parts(child_id)
