"""Says where a review stands, what it waits for, and what its ruling leaves open."""

from django.conf import settings
from django.db.models import QuerySet

from accounts.roles import Viewer, reviewers
from benchmark.models import Trial
from benchmark.trials import archive
from review import settling
from review.models import Appearance, Item, Ruling
from sandbox.grading.evidence import Evidence


def _may_still_vote(item: Item) -> QuerySet[Viewer]:
    owners = Appearance.objects.filter(key=item.key, trial__campaign__owner__isnull=False)
    return (
        reviewers()
        .exclude(pk__in=item.disputes.values("author"))
        .exclude(pk__in=owners.values("trial__campaign__owner"))
        .exclude(pk__in=item.votes.values("reviewer"))
    )


def _votes_needed(item: Item) -> int:
    return max(int(settings.REVIEWS_REQUIRED) - item.support, 1)


def lacks_reviewers(item: Item) -> bool:
    return item.is_open and _may_still_vote(item).count() < _votes_needed(item)


def status_of(item: Item, trial: Trial | None = None) -> str:
    """With `trial`, also what keeps that trial from passing after a ruling in its favour."""
    if ruling := item.ruling:
        ruled = f"{ruling.get_outcome_display()}{f': {ruling.finding}' if ruling.finding else ''}."
        if ruling.outcome == Ruling.Outcome.FAULTY:
            if item.task.retired_in:
                return f"{ruled} It is retired, and no longer counts."
            return f"{ruled} Waiting for an admin to retire the task or reopen the ruling."
        if trial and ruling.outcome == Ruling.Outcome.PASS and trial.outcome in ("fail", "pending"):
            evidence = archive.evidence_of(trial) or Evidence()
            return f"{ruled} {settling.settle(trial, evidence, trial.outcome).remainder}".strip()
        return ruled
    if not item.is_open:
        return "Closed without a ruling, since no score depends on it any more."
    if lacks_reviewers(item):
        return (
            "Waiting for an admin: too few reviewers are left who have not voted and have no part "
            "in it. An admin can add a reviewer, or release the votes."
        )
    needed = _votes_needed(item)
    return f"Waiting for reviewers: it takes {needed} more vote{'s that agree' * (needed > 1)}."
