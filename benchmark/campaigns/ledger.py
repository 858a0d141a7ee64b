"""Every change of state in a running campaign. The database decides; messages only wake workers."""

import copy
import shutil
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from benchmark.campaigns import spending
from benchmark.models import Attempt, Campaign, Spend, Submission, Trial, Verdict
from benchmark.trials import archive, verdicts
from sandbox.grading.evidence import Evidence
from sandbox.text import printable, shorten
from sandbox.trace import Ending, Usage

# This many errors in a row are an outage, and no longer a string of results.
OUTAGE_STREAK = 5
# A trial that has met an outage this often keeps its error, or a broken task would block the rest.
MAX_OUTAGES = 2
OUTAGE = "It was part of an outage."

Status = Trial.Status
HELD = (Status.SENT, Status.RUNNING)


@dataclass(frozen=True)
class Claim:
    campaign_id: int
    trial_id: int | None = None
    attempt: int = 0
    task: str = ""
    number: int = 0
    suite_id: int = 0

    def held(self) -> QuerySet[Trial]:
        """The trial, unless it has since passed to another worker."""
        return Trial.objects.filter(
            pk=self.trial_id or 0, status=Status.RUNNING, claims=self.attempt
        )


def _lease() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)


@transaction.atomic
def dispatch(campaign_id: int) -> list[int]:
    """Mark as many trials sent as may run now, and return them. Notices the campaign's end."""
    campaign = verdicts.lock(campaign_id)
    held = campaign.trials.filter(status__in=HELD).count()
    waiting = campaign.trials.filter(status=Status.WAITING).order_by("id")
    if campaign.status in (Campaign.Status.FINISHED, Campaign.Status.WAITING):
        return []
    if not held and not waiting.exists():
        _conclude(campaign)
    elif obstacle := campaign.budget_obstacle() or _disk_obstacle():
        pause(campaign_id, obstacle)
    elif campaign.status == Campaign.Status.RUNNING:
        chosen = list(waiting.values_list("id", flat=True)[: max(campaign.concurrency - held, 0)])
        Trial.objects.filter(pk__in=chosen).update(status=Status.SENT, lease_until=_lease())
        return chosen
    return []


def _disk_obstacle() -> str:
    """Checked early, because on a full disk not even the pause could be written."""
    if (
        connection.vendor != "sqlite"
        or shutil.disk_usage(settings.HOME).free > settings.MIN_FREE_BYTES
    ):
        return ""
    return "The disk is nearly full. Free some space, and then resume."


def release(trial_id: int) -> None:
    """Give back a message's trial unclaimed."""
    sent = Trial.objects.filter(pk=trial_id, status=Status.SENT)
    sent.update(status=Status.WAITING, lease_until=None)


def _conclude(campaign: Campaign) -> None:
    submission = Submission.objects.filter(campaign=campaign)
    if submission.exclude(state=Submission.State.APPROVED).exists():
        # Only its pilot has run.
        campaign.status = Campaign.Status.WAITING
    else:
        campaign.status, campaign.finished_at = Campaign.Status.FINISHED, timezone.now()
        submission.update(sealed_key="")
    campaign.pause_reason = campaign.delay = ""
    campaign.save(update_fields=["status", "pause_reason", "delay", "finished_at"])


@transaction.atomic
def claim(trial_id: int) -> Claim | None:
    """Take a trial. Of several deliveries of one message, only the first finds it still sent."""
    trial = Trial.objects.filter(pk=trial_id)
    # No join here: Django would move the condition into a subquery, which PostgreSQL does not
    # check again after waiting for the row. A paused campaign has no sent trials anyway.
    taken = trial.filter(status=Status.SENT).update(
        status=Status.RUNNING, claims=F("claims") + 1, lease_until=_lease()
    )
    if not taken:
        return None
    columns = ("campaign_id", "id", "claims", "task__name", "number", "task__suite_id")
    return Claim(*trial.values_list(*columns).get())


@transaction.atomic
def renew(claims: list[Claim]) -> list[Claim]:
    """Extend the leases, and return the claims that have been lost."""
    return [each for each in claims if not each.held().update(lease_until=_lease())]


@transaction.atomic
def recover(campaign_id: int, everything: bool = False) -> None:
    """Queue again the trials whose leases ran out, or all that are held if the holder is dead."""
    held = verdicts.lock(campaign_id).trials.filter(status__in=HELD).select_for_update()
    for trial in held if everything else held.filter(lease_until__lt=timezone.now()):
        if trial.status == Status.RUNNING:
            reason = "Its worker died or lost touch."
            Attempt.objects.create(trial=trial, number=trial.claims, discarded_because=reason)
        _requeue(trial)


def _requeue(trial: Trial) -> None:
    trial.status, trial.lease_until, trial.agent_cost = Status.WAITING, None, _agent_cost(trial)
    trial.save()


def _agent_cost(trial: Trial) -> float | None:
    costs = list(trial.spends.filter(role=Spend.Role.AGENT).values_list("cost", flat=True))
    return None if None in costs else sum(cost or 0 for cost in costs)


@transaction.atomic
def record_spend(
    claim: Claim, role: str, usage: Usage | None, cost: float | None, receipt: int | None = None
) -> bool:
    """Money is recorded whether or not the claim still holds. Says if the campaign may go on."""
    bill = spending.Bill(role, usage, cost, receipt)
    status, budget = spending.write(claim.campaign_id, claim.trial_id, claim.attempt, bill)
    if budget is not None and (obstacle := verdicts.lock(claim.campaign_id).budget_obstacle()):
        pause(claim.campaign_id, obstacle)
        return False
    return status == Campaign.Status.RUNNING


@transaction.atomic
def finish(claim: Claim, evidence: Evidence, packed: archive.Packed, verdict: Verdict) -> None:
    """Store an attempt, and its verdict unless it was cut short by something other than itself."""
    suite = verdicts.lock_suite(claim.suite_id)
    campaign = verdicts.lock(claim.campaign_id)
    if (trial := claim.held().select_related("task").first()) is None:
        return
    trial.campaign, trial.task.suite = campaign, suite
    archive.store_shared(packed.shared)
    failed = verdict.outcome == "error"
    discard = ""
    if evidence.trace.ending is Ending.INTERRUPTED:
        discard = printable(evidence.trace.detail)
    elif failed and campaign.error_streak >= OUTAGE_STREAK and _may_run_again(trial):
        discard = OUTAGE
    packed.attempt(trial, claim.attempt, discard).save()
    if discard:
        _requeue(trial)
        return
    trial.finished_at = timezone.now()
    trial.faults = sum(bool(step.fault) for step in evidence.trace.steps)
    trial.agent_cost = _agent_cost(trial) if campaign.roles["agent"].rates else campaign.agent_cost
    # Saving marks the object, and this transaction may be rolled back and tried again.
    verdicts.append(campaign, trial, copy.copy(verdict), evidence)
    if campaign.status == Campaign.Status.RUNNING and (failed or campaign.error_streak):
        campaign.error_streak = campaign.error_streak + 1 if failed else 0
        campaign.save(update_fields=["error_streak"])
        if campaign.error_streak >= OUTAGE_STREAK:
            _declare_outage(campaign, verdict.reason)


def _may_run_again(trial: Trial) -> bool:
    return trial.attempts.filter(discarded_because=OUTAGE).count() < MAX_OUTAGES


def _declare_outage(campaign: Campaign, cause: str) -> None:
    streak = campaign.trials.filter(outcome="error").order_by("-finished_at")[:OUTAGE_STREAK]
    for trial in filter(_may_run_again, streak):
        verdicts.reopen(campaign, trial, OUTAGE)
    pause(campaign.pk, f"{OUTAGE_STREAK} trials in a row ended in an error. The last: {cause}")


@transaction.atomic
def pause(campaign_id: int, reason: str) -> None:
    """The first reason stands. Trials in flight stop at their next step, to run again later."""
    running = Campaign.objects.filter(pk=campaign_id, status=Campaign.Status.RUNNING)
    if running.update(status=Campaign.Status.PAUSED, pause_reason=printable(shorten(reason, 1000))):
        sent = Trial.objects.filter(campaign_id=campaign_id, status=Status.SENT)
        sent.update(status=Status.WAITING, lease_until=None)


def unpause(campaign_id: int) -> None:
    Campaign.objects.filter(pk=campaign_id).update(
        status=Campaign.Status.RUNNING, pause_reason="", error_streak=0, finished_at=None
    )


def at_rest(campaign_id: int) -> bool:
    """Whether the campaign has stopped, and so have all its trials."""
    running = Campaign.objects.filter(pk=campaign_id, status=Campaign.Status.RUNNING).exists()
    return not running and not Trial.objects.filter(campaign=campaign_id, status__in=HELD).exists()
