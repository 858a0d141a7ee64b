"""A production worker's standing among the others: what it holds, and the upkeep that all share."""

import logging
import os
import socket
import time
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from benchmark.campaigns import leases
from benchmark.campaigns.database_threads import in_database
from benchmark.models import Campaign, Suite, WorkerHeartbeat
from benchmark.suites import registry
from benchmark.transfer.verifying import checks
from benchmark.workers import brancher, verifier
from benchmark.workers.service import unsettled
from benchmark.workers.worker import queue_of, send_trials, worker
from sandbox.errors import InputError

logger = logging.getLogger(__name__)
LOOK_AGAIN_SECONDS = 30
BEAT_SECONDS = 4


class ProductionWorker:
    def __init__(self, controller: Any, capacity: int) -> None:
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self._controller = controller
        self._capacity = capacity
        self._held: set[str] = set()
        self._looked: dict[str, float] = {}
        self._beaten = 0.0

    def take_up_suites(self) -> None:
        """Listen on a suite's queue only once its files here are known to have its digest."""
        if not self._controller.consumer.task_consumer:
            # It is still connecting, and could miss a queue that is added now.
            return
        needed = Campaign.objects.filter(status=Campaign.Status.RUNNING).values("board__suite")
        replayed = checks.unfinished().values("suite")
        wanted = Suite.objects.filter(Q(pk__in=needed) | Q(pk__in=replayed))
        for suite in wanted.exclude(digest__in=self._held):
            if time.monotonic() < self._looked.get(suite.digest, 0):
                continue
            try:
                registry.files_of(suite, reread=True)
            except InputError as problem:
                logger.warning("This worker does not hold %s: %s", suite, problem)
                self._looked[suite.digest] = time.monotonic() + LOOK_AGAIN_SECONDS
                continue
            self._on_consumer("add_task_queue", suite.digest)
            self._held.add(suite.digest)
            self._beaten = 0
            logger.info("This worker now takes trials of %s", suite)

    def _on_consumer(self, method: str, digest: str) -> None:
        consumer = self._controller.consumer
        if method == "add_task_queue":
            # Also the list that Celery listens to again after it has lost the broker.
            consumer.app.amqp.queues.select_add(queue_of(digest))
        if consumer.task_consumer:
            consumer.call_soon(getattr(consumer, method), queue_of(digest))

    def sweep(self) -> None:
        """Every worker does this. The rows are locked, so each thing is still done once."""
        for campaign_id in unsettled(Campaign.objects.filter(board__suite__digest__in=self._held)):
            in_database(leases.recover, campaign_id)
            send_trials(campaign_id)
        verifier.send_checks(checks.unfinished().filter(suite__digest__in=self._held))
        brancher.start_searches(Q(trial__task__suite__digest__in=list(self._held)))

    def beat(self) -> None:
        if time.monotonic() - self._beaten < BEAT_SECONDS:
            return
        self._beaten, now = time.monotonic(), timezone.now()
        facts = {"version": settings.VERSION, "capacity": self._capacity, "seen_at": now}
        facts |= {"digests": sorted(self._held), "in_flight": worker.in_flight}
        WorkerHeartbeat.objects.update_or_create(name=self.name, defaults=facts)
        WorkerHeartbeat.objects.filter(seen_at__lt=now - timedelta(days=1)).delete()

    def leave(self, grace: float) -> None:
        for digest in self._held:
            self._on_consumer("cancel_task_queue", digest)
        in_database(WorkerHeartbeat.objects.filter(name=self.name).delete)
        verifier.leave()
        worker.drain(grace)
