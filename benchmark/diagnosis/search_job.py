"""Runs the branches of a search, one after another, since each outcome chooses the next."""

from django.db import transaction

from benchmark.diagnosis import branches
from benchmark.jobs.budget import Bill
from benchmark.jobs.database_threads import in_database
from benchmark.jobs.kind import JobKind, Part, Stop
from benchmark.models import BranchSearch, Claim, Job, Pause, PauseCause, Verdict
from benchmark.runs.remainders import entries_of, reply_positions
from benchmark.runs.stage import Stage
from benchmark.trials import archive
from benchmark.trials.verdicts import machine_verdict
from sandbox.episode.journal import Journal
from sandbox.errors import CannotContinue, Interrupted
from sandbox.grading.evidence import Evidence
from sandbox.suites.variant import Variant
from sandbox.text import printable
from sandbox.trial import run_trial

MAX_UNGRADED = 3


class SearchJob(JobKind):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        assert job.campaign
        self._search = in_database(BranchSearch.objects.select_related("trial__task").get, job=job)
        self._roles, self._stage = job.campaign.run.roles, Stage(job.campaign.run, job)

    @property
    def delay(self) -> str:
        return self._stage.delay

    def close(self) -> None:
        self._stage.close()

    def run(self, part: Part) -> None:
        trial, pool = self._search.trial, self._stage.pool
        if trial.made_good != self._search.made_good:
            return
        evidence = in_database(archive.evidence_of, trial)
        assert evidence
        trace, task, ungraded = evidence.trace, pool.suite.tasks[trial.task.name], 0
        task = task.drawn(Variant.model_validate(trial.variant)) if trial.variant else task
        entries, replies = in_database(entries_of, trial, trace), reply_positions(trace)
        steps, journal = in_database(branches.search_so_far, trial, trace), Journal()

        def pay() -> None:
            part.pay([Bill.of(role, self._roles[role], usage) for role, usage in journal.bills])
            journal.bills.clear()

        def checkpoint() -> None:
            pay()
            part.checkpoint()

        while not steps.over:
            part.checkpoint()
            journal = Journal(entries[: replies[kept := steps.next_branch()]])
            result = run_trial(pool, task, self._stage.setup, trial.turn, journal, checkpoint)
            pay()
            if isinstance(result.error, CannotContinue):
                raise _stop(f"The trial's calls do not repeat, so it ends. {result.error}")
            if result.suspended and result.error:
                raise result.error
            verdict = in_database(self._keep, part, kept, result.evidence)
            if verdict.outcome in ("pass", "fail"):
                steps.record(kept, verdict.outcome == "pass")
            elif (ungraded := ungraded + 1) >= MAX_UNGRADED:
                raise _stop(f"{ungraded} branches got no grade. The last: {verdict.reason}")

    @transaction.atomic
    def _keep(self, part: Part, kept: int, evidence: Evidence) -> Verdict:
        if not Claim.objects.select_for_update().filter(pk=part.claim_id).first():
            raise Interrupted("Another worker has taken the search over.")
        verdict = machine_verdict(evidence, self._roles.get("judge"))
        packed = archive.pack(evidence)
        archive.store_shared(packed.shared)
        self._search.branches.create(
            kept=kept,
            outcome=verdict.outcome,
            reason=printable(verdict.reason),
            evidence=packed.evidence,
            briefing_id=packed.briefing,
            goal_id=packed.goal,
        )
        return verdict


def _stop(reason: str) -> Stop:
    return Stop(Pause(PauseCause.SETUP, reason))
