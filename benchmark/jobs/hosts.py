"""Which jobs each long-lived process looks after."""

import contextlib
from collections.abc import Iterator

from django.conf import settings
from django.db.models import Q

from benchmark.jobs import claims, terminal, upkeep
from benchmark.jobs.fleet import ProductionWorker
from benchmark.jobs.kind import kind_of
from benchmark.jobs.upkeep import Chore
from benchmark.jobs.worker import worker
from benchmark.models import Job
from benchmark.models.suite import ANY_WORKER
from benchmark.scoring.task_scores import store_scores

_UNATTENDED = Q(attended=False)


def _site_kinds() -> Q:
    return Q(kind__in=[name for name in settings.JOB_KINDS if kind_of(Job(kind=name)).on_site])


@contextlib.contextmanager
def embedded_site(*chores: Chore) -> Iterator[None]:
    """It runs every job but those of the operator's own commands."""
    elsewhere = f"the site is already up on this home, at {settings.SITE_URL}/"
    with terminal.exclusive("site", elsewhere):
        for job in upkeep.unsettled(_UNATTENDED):
            claims.recover(job.pk, everything=True)
        own = (upkeep.retry_outages, terminal.notice_closed_commands, store_scores)
        with _draining(), upkeep.tending(lambda: _UNATTENDED, *own, *chores):
            yield
        # No other worker takes them over, so they wait for the next start.
        Job.objects.filter(_UNATTENDED, status=Job.Status.RUNNING).update(lease_until=None)


@contextlib.contextmanager
def production_site(*chores: Chore) -> Iterator[None]:
    with _draining(), upkeep.tending(lambda: _UNATTENDED & _site_kinds(), store_scores, *chores):
        yield


@contextlib.contextmanager
def production_worker(capacity: int, grace: float) -> Iterator[ProductionWorker]:
    member, ours = ProductionWorker(capacity), _UNATTENDED & ~_site_kinds()

    def jobs() -> Q:
        member.take_up_suites(Job.objects.filter(ours))
        member.beat()
        return ours & (ANY_WORKER | Q(suite__digest__in=member.digests))

    with _draining(grace), contextlib.closing(member), upkeep.tending(jobs, upkeep.retry_outages):
        yield member


@contextlib.contextmanager
def _draining(grace: float = 0) -> Iterator[None]:
    worker.reopen()
    try:
        yield
    finally:
        worker.drain(grace)
