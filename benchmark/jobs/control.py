"""Starts a job, stops it and lets it go on.

Locks are taken in one order: suite, campaign, job, and then any other row.
"""

from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.dispatch import Signal
from django.utils import timezone

from benchmark.jobs import progress, secrets
from benchmark.models import Campaign, Job, Pause, plain_sql
from benchmark.scoring.task_scores import store_scores
from sandbox.text import printable, shorten

# With `job`, within the transaction that finishes it.
finished = Signal()
# The same for a pause, whose transaction may not hold the suite's lock.
rested = Signal()
_NOT_PAUSED = {"pause_cause": "", "pause_reason": "", "delay": "", "retry_at": None}
_BUSY = """SELECT 1 FROM benchmark_job j WHERE (id = %s OR parent_id = %s)
    AND (status = %s OR EXISTS (SELECT 1 FROM benchmark_claim WHERE job_id = j.id))"""


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)


def create(kind: str, **fields: Any) -> Job:
    """It runs as soon as a process looks after it, unless another `status` is given."""
    lease = lease_end() if fields.get("attended") else None
    return Job.objects.create(kind=kind, lease_until=lease, **fields)


def lock(job_id: int) -> Job:
    """With its campaign, which is locked first."""
    its = plain_sql.rows("SELECT campaign_id FROM benchmark_job WHERE id = %s", job_id)
    campaign = plain_sql.load(Campaign, its[0][0], "UPDATE") if its and its[0][0] else None
    job = plain_sql.load(Job, job_id, "NO KEY UPDATE")
    job.campaign = campaign
    return job


@transaction.atomic
def pause(job_id: int, why: Pause) -> None:
    """The first reason stands. Its parts and its children's stop at their next checkpoint."""
    family = Job.objects.filter(Q(pk=job_id) | Q(parent=job_id), status=Job.Status.RUNNING)
    for each in list(family.select_for_update(no_key=True).order_by("id")):
        rest(each, why)


def rest(job: Job, why: Pause | None) -> None:
    """Pause a locked job whatever its status. With no reason, it waits for approval."""
    cause, reason = (why.cause, printable(shorten(why.reason, 1000))) if why else ("", "")
    status = Job.Status.PAUSED if why else Job.Status.WAITING
    _set(job, status=status, pause_cause=cause, pause_reason=reason, delay="", finished_at=None)
    job.claims.filter(taken=False).delete()
    if job.owner_id and job.kind != "run":
        # Only a run has a page on which its owner sees that we still hold their key.
        secrets.erase(job)
    rested.send(Job, job=job)


def resume(job: Job, unasked: bool = False) -> None:
    """Going on `unasked` counts as one more retry after an outage."""
    fresh = {"error_streak": 0, "finished_at": None, "retries": job.retries if unasked else 0}
    times = {"started_at": timezone.now(), "lease_until": lease_end() if job.attended else None}
    _set(job, status=Job.Status.RUNNING, **_NOT_PAUSED, **fresh, **times)


def finish(job: Job) -> None:
    _set(job, status=Job.Status.FINISHED, finished_at=timezone.now(), **_NOT_PAUSED)
    secrets.erase(job)
    if job.campaign_id:
        store_scores(job.campaign_id)
    finished.send(Job, job=job)


def at_rest(job_id: int) -> bool:
    """Whether the job and its children have stopped, and so have all their parts."""
    return not plain_sql.rows(_BUSY, job_id, job_id, Job.Status.RUNNING.value)


def _set(job: Job, **fields: Any) -> None:
    for name, value in fields.items():
        setattr(job, name, value)
    job.save(update_fields=list(fields))
    transaction.on_commit(lambda: progress.announce(job))
