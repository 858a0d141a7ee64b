"""Stores what a trial came to, and pauses a campaign whose results say that it should not go on."""

import copy
import dataclasses
from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import F
from django.utils import timezone

from benchmark.jobs.control import pause
from benchmark.models import Campaign, Job, Pause, PauseCause, Run, Task, Trial, Verdict, plain_sql
from benchmark.models.reply_counts import ReplyCounts
from benchmark.models.ruled_fault import RuledFault
from benchmark.models.trial import MAX_OUTAGES
from benchmark.runs import making_good
from benchmark.runs.queueing import follow_up
from benchmark.runs.spending import agent_totals
from benchmark.scoring.errors import error_cause
from benchmark.trials import archive, verdicts
from sandbox.episode.progress import seen_by_agent
from sandbox.errors import CannotContinue, Cause, ProviderError
from sandbox.grading.evidence import Evidence
from sandbox.providers.metering import undercounted
from sandbox.trace import Ending, Finish
from sandbox.trial import TrialResult

# This many errors in a row are an outage, and no longer a string of results.
OUTAGE_STREAK = 5
TOOLLESS_FAILURES = 2
_NEXT_ATTEMPT = "SELECT COALESCE(MAX(number), 0) + 1 FROM benchmark_attempt WHERE trial_id = %s"
_NO_TOOLS = Pause(
    PauseCause.NO_TOOLS,
    f"The agent failed its first {TOOLLESS_FAILURES} trials without calling any of Twentyfold's "
    "tools. If its tools call a back end, point them at the trial's: give a class --agent-env "
    "NAME={backend}, with the variable that holds its address. A service must use `backend_url` "
    "or `mcp_url`, and may have changed real records. Resume if it is meant to call none.",
)


class Graded(NamedTuple):
    result: TrialResult
    packed: archive.Packed
    verdict: Verdict


def finish(run: Run, trial_id: int, graded: Graded) -> None:
    """Store the attempt and its verdict, unless the trial is to go on."""
    job, campaign, result = run.job, run.campaign, graded.result
    trial = plain_sql.load(Trial, trial_id)
    trial.campaign, trial.task = campaign, plain_sql.load(Task, trial.task_id)
    assert job.suite
    trial.task.suite = job.suite
    # Saving marks the object, and this transaction may be rolled back and tried again.
    verdict = copy.copy(graded.verdict)
    if result.our_outage and verdict.outcome == "pending":
        verdict.outcome, verdict.reason = "error", f"The judge failed: {result.error}"
    failed = verdict.outcome == "error"
    trial.our_error = failed and not result.entrants_error
    # Moderation has decided about this one prompt. That is no outage, and is not asked again.
    flagged = isinstance(result.error, ProviderError) and result.error.cause is Cause.MODERATION
    in_streak = failed and not flagged and not (trial.our_error and trial.outages >= MAX_OUTAGES)
    may_go_on = failed and not flagged and trial.outages < MAX_OUTAGES
    if may_go_on and result.continuable and job.error_streak >= OUTAGE_STREAK:
        Trial.objects.filter(pk=trial_id).update(outages=F("outages") + 1)
        return
    archive.store_shared(graded.packed.shared)
    graded.packed.attempt(trial, plain_sql.rows(_NEXT_ATTEMPT, trial_id)[0][0]).save()
    lost = isinstance(result.error, CannotContinue) and trial.orphaned
    if lost and trial.made_good < making_good.MAX_REDRAWS:
        making_good.draw_again(campaign, trial, "Its worker died, and it could not go on.")
        return
    trial.continuable = result.continuable and (trial.our_error or may_go_on)
    if not trial.continuable:
        plain_sql.rows("DELETE FROM benchmark_journalrow WHERE trial_id = %s", trial_id)
    elif trial.our_error and not result.our_outage:
        # The episode has tried that step again already.
        trial.outages = MAX_OUTAGES
    _store(run, trial, result, verdict)
    if job.status == Job.Status.RUNNING and (in_streak or not failed):
        _count_streak(job, campaign, result, verdict)


def _store(run: Run, trial: Trial, result: TrialResult, verdict: Verdict) -> None:
    campaign, failed, evidence = run.campaign, verdict.outcome == "error", result.evidence
    trial.finished_at = timezone.now()
    trial.faults = sum(bool(step.fault) for step in evidence.trace.steps)
    agent, (cost, tokens) = run.roles["agent"], agent_totals(trial)
    trial.agent_cost = cost if agent.has_price else campaign.agent_cost
    trial.error_cause = error_cause(result) if failed else ""
    if not failed and not agent.scripted:
        own = _replies(evidence, bool(agent.submitted), verdict.outcome == "fail")
        counts = (run.replies or ReplyCounts()) + tokens + own
        run.reply_counts = dataclasses.asdict(counts)
        run.save(update_fields=["reply_counts"])
        outside = agent.protocol or (run.harness or {}).get("agent_class")
        toolless = own.toolless_failures and counts.toolless_failures == TOOLLESS_FAILURES
        # Retests are of tasks that fail, and the run that they extend has shown its tools.
        if outside and toolless and not (counts.tool_calls or run.retesting):
            pause(run.job_id, _NO_TOOLS)
    verdicts.append(campaign, trial, verdict, evidence)
    follow_up(campaign, trial.task_id)


def _replies(evidence: Evidence, submitted: bool, failed: bool) -> ReplyCounts:
    briefing, steps = evidence.briefing, seen_by_agent(evidence.trace.steps)
    own = [step for step in steps if step.role == "agent"]
    calls = sum(len(step.calls) for step in own)
    return ReplyCounts(
        replies=len(own),
        cut_off=sum(step.finish is Finish.LENGTH for step in own),
        undercounted=len(list(undercounted(briefing.system, briefing.tools, steps, submitted))),
        context_full=int(evidence.trace.ending is Ending.CONTEXT_FULL),
        tool_calls=calls,
        toolless_failures=int(failed and not calls and not evidence.trace.ending.breakdown),
    )


def _count_streak(job: Job, campaign: Campaign, last: TrialResult, verdict: Verdict) -> None:
    """In an outage the errors are taken back, and those trials will go on from their journals."""
    streak = job.error_streak + 1 if verdict.outcome == "error" else 0
    if streak != job.error_streak:
        Job.objects.filter(pk=job.pk).update(error_streak=streak)
    if streak >= OUTAGE_STREAK:
        latest = campaign.trials.filter(outcome="error").order_by("-finished_at")[:OUTAGE_STREAK]
        making_good.go_on(campaign, (t for t in latest if t.continuable and not t.needs_reviewer))
        cause = PauseCause.AGENT_OUTAGE if last.entrants_error else PauseCause.OUTAGE
        told = f"{OUTAGE_STREAK} trials in a row ended in an error. The last: {verdict.reason}"
        pause(job.pk, Pause(cause, told))


def restart(campaign: Campaign, trials: Iterable[Trial]) -> None:
    """The only second chance there is, so it is counted. Needs the campaign's lock."""
    # What reviewers ruled on was graded, and keeps what the agent did in it.
    for trial in (each for each in trials if each.error_cause not in set(RuledFault)):
        making_good.discard_attempt(campaign, trial, "The operator had the error run again.")
        Campaign.objects.filter(pk=campaign.pk).update(restarts=F("restarts") + 1)
