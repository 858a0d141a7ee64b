"""Stores what a trial came to, and deals with errors: outages, and the operator's retries."""

import copy
import dataclasses
from collections.abc import Iterable

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from benchmark.campaigns.leases import Claim, requeue
from benchmark.campaigns.pauses import pause
from benchmark.campaigns.queueing import follow_up
from benchmark.campaigns.spending import agent_totals
from benchmark.models import Campaign, Pause, PauseCause, Trial, Verdict
from benchmark.models.reply_counts import ReplyCounts
from benchmark.scoring.errors import error_cause
from benchmark.trials import archive, verdicts
from sandbox.agents.base import AgentError
from sandbox.episode.progress import seen_by_agent
from sandbox.errors import Cause, ProviderError
from sandbox.grading.evidence import Evidence
from sandbox.providers.metering import undercounted
from sandbox.trace import Ending, Finish
from sandbox.trial import TrialResult

# This many errors in a row are an outage, and no longer a string of results.
OUTAGE_STREAK = 5
# A trial that has met an outage this often keeps its error, or a broken task would block the rest.
MAX_OUTAGES = 2


@transaction.atomic
def finish(claim: Claim, result: TrialResult, packed: archive.Packed, verdict: Verdict) -> None:
    """Store the attempt and its verdict, unless the claim is lost or the error is an outage's."""
    suite = verdicts.lock_suite(claim.suite_id)
    campaign = verdicts.lock(claim.campaign_id)
    if (trial := claim.held().select_related("task").first()) is None:
        return
    trial.campaign, trial.task.suite = campaign, suite
    failed = verdict.outcome == "error"
    # Moderation has decided about this one prompt. That is no outage, and is not asked again.
    flagged = isinstance(result.error, ProviderError) and result.error.cause is Cause.MODERATION
    trial.continuable = (
        failed and not flagged and result.continuable and trial.outages < MAX_OUTAGES
    )
    if trial.continuable and campaign.error_streak >= OUTAGE_STREAK:
        trial.continuable, trial.outages = False, trial.outages + 1
        requeue(trial)
        return
    if not trial.continuable:
        trial.journal.all().delete()
    archive.store_shared(packed.shared)
    packed.attempt(trial, claim.serial).save()
    trial.finished_at = timezone.now()
    trial.faults = sum(bool(step.fault) for step in result.evidence.trace.steps)
    agent, (cost, tokens) = campaign.roles["agent"], agent_totals(trial)
    trial.agent_cost = cost if agent.has_price else campaign.agent_cost
    trial.error_cause = error_cause(result) if failed else ""
    if not failed and not agent.scripted:
        counts = campaign.replies + tokens + _replies(result.evidence, bool(agent.submitted))
        campaign.reply_counts = dataclasses.asdict(counts)
        campaign.save(update_fields=["reply_counts"])
    # Saving marks the object, and this transaction may be rolled back and tried again.
    verdicts.append(campaign, trial, copy.copy(verdict), result.evidence)
    follow_up(campaign, trial.task_id)
    if (
        campaign.status == Campaign.Status.RUNNING
        and not flagged
        and (failed or campaign.error_streak)
    ):
        campaign.error_streak = campaign.error_streak + 1 if failed else 0
        campaign.save(update_fields=["error_streak"])
        if campaign.error_streak >= OUTAGE_STREAK:
            _declare_outage(campaign, result, verdict.reason)


def _replies(evidence: Evidence, submitted: bool) -> ReplyCounts:
    briefing, steps = evidence.briefing, seen_by_agent(evidence.trace.steps)
    own = [step for step in steps if step.role == "agent"]
    return ReplyCounts(
        replies=len(own),
        cut_off=sum(step.finish is Finish.LENGTH for step in own),
        undercounted=len(list(undercounted(briefing.system, briefing.tools, steps, submitted))),
        context_full=int(evidence.trace.ending is Ending.CONTEXT_FULL),
    )


def _declare_outage(campaign: Campaign, last: TrialResult, reason: str) -> None:
    """The errors are taken back, and each of those trials will go on from its journal."""
    for trial in campaign.trials.filter(outcome="error").order_by("-finished_at")[:OUTAGE_STREAK]:
        if trial.continuable:
            trial.attempts.filter(discarded_because="").delete()
            trial.continuable, trial.outages = False, trial.outages + 1
            verdicts.reopen(campaign, trial)
    of_agent = isinstance(last.error, ProviderError | AgentError) and last.role == "agent"
    cause = PauseCause.AGENT_OUTAGE if of_agent else PauseCause.OUTAGE
    told = f"{OUTAGE_STREAK} trials in a row ended in an error. The last: {reason}"
    pause(campaign.pk, Pause(cause, told))


def restart(campaign: Campaign, trials: Iterable[Trial]) -> None:
    """The only second chance there is, so it is counted. Needs the campaign's lock."""
    for trial in trials:
        reason = "The operator had the error run again."
        trial.attempts.filter(discarded_because="").update(discarded_because=reason)
        trial.journal.all().delete()
        trial.continuable, trial.outages = False, 0
        verdicts.reopen(campaign, trial)
        Campaign.objects.filter(pk=campaign.pk).update(restarts=F("restarts") + 1)
