"""What the one runner gives to any kind of job, shown with a toy kind."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.utils import timezone

from benchmark.jobs import claims, control, database_threads, progress, terminal, upkeep
from benchmark.jobs.budget import Bill, set_budget
from benchmark.jobs.kind import JobKind
from benchmark.jobs.worker import worker
from benchmark.models import Claim, Job
from tests.installation import wait_until
from tests.scripted_runs import work_off


class Counting(JobKind):
    """Pays a dollar for each number up to its argument."""

    before = staticmethod(lambda part: None)

    def run(self, part):
        self.before(part)
        for _ in range(self.job.arguments["to"]):
            part.checkpoint()
            part.pay([Bill("agent", None, 1)])
        return {"counted": self.job.arguments["to"]}


@pytest.fixture
def counting(transactional_db, settings):
    settings.JOB_KINDS = settings.JOB_KINDS | {"counting": f"{__name__}:Counting"}
    return lambda to, **more: control.create("counting", arguments={"to": to}, **more)


def test_one_class_makes_a_kind_that_runs_stops_at_its_budget_and_goes_on(counting):
    work_off(job := counting(5, budget_usd=3))
    assert (job.state, job.pause.cause, job.spent_usd, job.result) == ("paused", "budget", 3, None)
    set_budget(job, 10)
    control.resume(job)
    work_off(job)
    assert (job.state, job.spent_usd, job.result) == ("finished", 8, {"counted": 5})


def test_jobs_with_one_payer_share_its_budget(counting):
    work_off(first := counting(2, budget_usd=3))
    work_off(second := counting(5, payer=first))
    assert (second.pause.cause, second.spent_usd) == ("budget", 1)


def test_a_fault_in_a_kind_pauses_its_job_and_is_logged(counting, monkeypatch, caplog):
    monkeypatch.setattr(Counting, "before", staticmethod(lambda part: 1 / 0))
    work_off(job := counting(1))
    assert "ZeroDivisionError" in job.pause.reason and "division by zero" in caplog.text


def test_leases_are_still_renewed_after_an_exception_in_the_upkeep(
    counting, monkeypatch, settings, caplog
):
    settings.LEASE_SECONDS, renew, failures = 2, claims.renew, [RuntimeError("Once")]

    def failing_once(ids):
        if failures:
            raise failures.pop()
        return renew(ids)

    def outlast_a_lease(part):
        lease = Claim.objects.values_list("lease_until", flat=True)
        first = lease.get()
        wait_until(lambda: lease.get() > first, 30)

    monkeypatch.setattr(claims, "renew", failing_once)
    monkeypatch.setattr(Counting, "before", staticmethod(outlast_a_lease))
    with caplog.at_level(logging.ERROR):
        work_off(job := counting(1))
    assert job.state == "finished" and "upkeep failed" in caplog.text and not worker.claim_ids


@pytest.mark.parametrize("during", ["run", "store"])
def test_a_job_that_is_deleted_under_a_slow_part_ends_it_quietly(
    counting, monkeypatch, caplog, during
):
    job = counting(0)
    monkeypatch.setattr(Counting, during, lambda *_: Job.objects.all().delete() and None)
    _, [claim_id] = claims.dispatch(job.pk)
    worker.handle(claim_id)
    worker.tick()
    assert not Job.objects.exists() and not worker.claim_ids and not caplog.records


def test_a_message_that_comes_as_the_process_exits_is_left_for_another(counting, monkeypatch):
    _, [claim_id] = claims.dispatch(counting(1).pk)
    (shut := ThreadPoolExecutor()).shutdown()
    monkeypatch.setattr(database_threads, "_threads", lambda count: shut)
    worker.handle(claim_id)
    assert not Claim.objects.get().taken and not worker.claim_ids


def test_a_command_that_is_slow_to_hold_its_new_job_still_runs_it(counting):
    job = counting(2, attended=True, started_at=timezone.now() - timedelta(seconds=5))
    terminal.notice_closed_commands()
    assert Job.objects.get().pause_cause == "cut_off"
    with terminal.holding(job):
        work_off(job)
    assert (job.state, job.result) == ("finished", {"counted": 2})


def test_upkeep_that_saw_a_job_paused_leaves_the_parts_of_its_next_start(counting):
    seen = counting(1, attended=True, status="paused")
    control.resume(Job.objects.get())
    _, [claim_id] = claims.dispatch(seen.pk)
    upkeep._tend(seen)
    assert Claim.objects.get().pk == claim_id


def test_a_job_is_called_running_only_while_its_lease_holds(counting):
    jobs = [counting(1, attended=attended) for attended in (True, False)]
    assert [job.label for job in jobs] == ["running", "waiting for a worker"]
    claims.dispatch(jobs[1].pk)
    assert Job.objects.get(pk=jobs[1].pk).label == "running"
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    assert [job.label for job in Job.objects.order_by("id")] == ["paused", "waiting for a worker"]


def test_a_listener_hears_of_a_change_through_the_channel_layer(counting):
    async def listen(job):
        async with progress.news_of(job.pk) as news:
            await asyncio.sleep(0.05)
            await asyncio.to_thread(progress.announce, job)
            await asyncio.wait_for(news(3600), 60)
            return True

    assert asyncio.run(listen(counting(1)))
