"""Takes runs through the real scheduling and storage, with results that a test chooses."""

import threading
from typing import NamedTuple

from django.db.models.functions import Reverse

from benchmark.jobs import claims, terminal
from benchmark.jobs.budget import Bill
from benchmark.models import Board, Campaign, Job, Run, Source, Suite, Trial, Verdict
from benchmark.runs import results, spending
from benchmark.runs.job import run_of
from benchmark.trials import archive
from sandbox.grading.evidence import Evidence
from sandbox.trial import TrialResult


class Held(NamedTuple):
    taken: claims.Taken
    job: Job
    task: str
    number: int

    def spend(self, *costs):
        bills = [c if isinstance(c, Bill) else Bill("agent", None, c) for c in costs]
        spending.record(self.job, bills, self.taken.item)

    def finish(self, verdict, result=None, packed=None):
        """Says whether the claim still held."""
        verdict = Verdict(outcome=verdict, author="test") if isinstance(verdict, str) else verdict
        result = result or TrialResult(Evidence())
        graded = results.Graded(result, packed or archive.pack(result.evidence), verdict)
        return claims.complete(
            self.taken, lambda job: results.finish(run_of(job), self.taken.item, graded)
        )


def take_trials(campaign):
    """As many as may run now."""
    job, sent = claims.dispatch(campaign.run.job_id)
    trials = Trial.objects.values_list("task__name", "number")
    return [Held(each, job, *trials.get(pk=each.item)) for each in map(claims.take, sent)]


def unsaved(**fields):
    campaign = Campaign(**fields)
    campaign.origin = Run(campaign=campaign, job=Job(), cast={"agent": {"spec": "openai:m"}})
    return campaign


def fresh(campaign):
    return Campaign.objects.get(pk=campaign.pk)


def as_if_run(campaign, agent=None, **more):
    """Gives results that a test made up a finished run, in place of an import."""
    Board.objects.filter(pk=campaign.board_id).update(source=Source.MEASURED)
    # The digest of a suite that runs is that of its files, and so never an imported one's.
    imported = Suite.objects.filter(boards=campaign.board_id, format="results")
    imported.update(format="twentyfold", digest=Reverse("digest"))
    for each in campaign.board.campaigns.filter(run=None):
        job = Job.objects.create(kind="run", campaign=each, status=Job.Status.FINISHED)
        Run.objects.create(campaign=each, job=job, cast={"agent": {"spec": f"openai:{each.slug}"}})
    Run.objects.filter(pk=campaign.pk).update(**more, **{"cast": {"agent": agent}} if agent else {})
    return fresh(campaign)


def work_off(job):
    """With this process's real worker, until the job is at rest."""
    terminal.follow(job, threading.Event())
