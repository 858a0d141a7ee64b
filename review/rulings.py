"""Puts rulings into effect, and logs the scores that they move."""

import contextlib
from collections.abc import Iterable, Iterator

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from accounts.roles import Viewer
from benchmark.errors import Refused
from benchmark.models import Campaign, Run, Task, Trial, Verification
from benchmark.models.ruled_fault import RuledFault
from benchmark.runs import recovery
from benchmark.scoring.report import headline
from benchmark.trials import archive, verdicts
from review import faults, notices, ordering, settling
from review.models import Appearance, Item, ItemKind, Move, ReopenRequest, Ruling
from sandbox.grading.evidence import Evidence


@contextlib.contextmanager
def _logging_moves(ruling: Ruling, campaigns: Iterable[Campaign]) -> Iterator[None]:
    before = {campaign: headline(campaign) for campaign in campaigns}
    yield
    Move.objects.bulk_create(
        Move(ruling=ruling, campaign=campaign, before=earlier, after=later)
        for campaign, earlier in before.items()
        if (later := headline(campaign)) != earlier
    )


def lock_reach(*tasks: Task) -> None:
    """Lock every suite that a ruling on these tasks can reach: theirs, and verified imports'."""
    own = {task.suite_id for task in tasks}
    verified = Verification.objects.filter(suite__in=own)
    for suite in sorted({*own, *verified.values_list("campaign__board__suite", flat=True)}):
        verdicts.lock_suite(suite)


def put_into_effect(item: Item, ruling: Ruling) -> None:
    """Settle every trial that raises the item's question. Needs `lock_reach`."""
    if item.kind == ItemKind.FAULT:
        with _logging_moves(ruling, [item.trial.campaign]):
            faults.apply(item, ruling)
        ordering.refresh({item.key} | settling.raised_near([item.trial]))
        return
    graded = ~Q(outcome__in=("", "error")) | Q(error_cause__in=list(RuledFault))
    trials = Trial.objects.filter(graded, appearances__key=item.key)
    related = trials.select_related("task__suite", "campaign__board").defer("task__suite__files")
    affected, keys = list(related), {item.key}
    causes = [trial.error_cause for trial in affected]
    with _logging_moves(ruling, {trial.campaign for trial in affected}):
        for trial in affected:
            evidence = archive.evidence_of(trial) or Evidence()
            keys |= settling.update(trial, evidence, settling.machine_outcome(trial), ruling)
    because = f"Review {item.pk} ruled that {ruling.finding}." if ruling.finding else ""
    ordering.refresh(keys | settling.raised_near(affected), because)
    changed = (t for t, cause in zip(affected, causes, strict=True) if t.error_cause != cause)
    _let_go_on({trial.campaign_id for trial in changed})


def _let_go_on(campaigns: Iterable[int]) -> None:
    """Their runs have a trial to make good now, or one fewer to wait for."""
    for run in Run.objects.filter(pk__in=list(campaigns)).order_by("pk"):
        recovery.after_ruling(run)


def require_revocable(item: Item) -> None:
    if item.acted_on:
        message = "The trial has gone on since, so this ruling is final. Dispute the trial instead."
        raise Refused(message, status=409)


def withdraw(item: Item, author: Viewer, reason: str) -> None:
    """Take the item's ruling back, with the scores that it moved. Needs `lock_reach`."""
    require_revocable(item)
    Item.objects.filter(pk=item.pk).update(ruling=None)
    reopened = Ruling.Outcome.REOPENED
    entry = item.rulings.create(task=item.task, outcome=reopened, author=str(author), reason=reason)
    put_into_effect(item, entry)
    item.refresh_from_db()
    notices.tell_disputers(item, "is open again", reason)


@transaction.atomic
def retire(task: Task, admin: Viewer, reason: str) -> None:
    """Leave a task out of a new revision of its boards, for every agent alike."""
    suite = verdicts.lock_suite(task.suite_id)
    if not Task.objects.filter(pk=task.pk, retired_in=None).exists():
        raise Refused("This task is retired already.", status=409)
    campaigns = list(Campaign.objects.filter(tallies__task=task).select_related("board"))
    for campaign in campaigns:
        if campaign.tallies.filter(task__retired_in=None).count() == 1:
            raise Refused(f"This is the last task of the board {campaign.board}.", status=409)
    entry = Ruling.objects.create(
        task=task, outcome=Ruling.Outcome.RETIRED, author=str(admin), reason=reason
    )
    with _logging_moves(entry, campaigns):
        suite.revision += 1
        suite.save(update_fields=["revision"])
        Task.objects.filter(pk=task.pk).update(retired_in=suite.revision)
    # One with no verdict yet stays at 0, which is how a run that never began is told.
    Campaign.objects.filter(tallies__task=task, revision__gt=0).update(revision=F("revision") + 1)
    keys = Appearance.objects.filter(trial__task=task).values_list("key", flat=True)
    ordering.refresh(keys, reason)
    for item in Item.objects.filter(key__in=keys, ruling__outcome=Ruling.Outcome.FAULTY):
        notices.tell_disputers(item, "has led to its task being retired", reason)
    answer_requests(ReopenRequest.objects.filter(item__task=task), f"The task is retired. {reason}")
    waiting = Trial.objects.filter(task=task, outcome="error", our_error=True)
    _let_go_on(set(waiting.values_list("campaign", flat=True)))


def answer_requests(among: QuerySet[ReopenRequest], declined_because: str) -> int:
    """Those that wait are granted, unless a reason declines them. Says how many there were."""
    waiting = list(among.filter(answered_at=None).select_related("author"))
    for request in waiting:
        request.answered_at, request.declined_because = timezone.now(), declined_because
        request.save()
        notices.tell_requester(request)
    return len(waiting)
