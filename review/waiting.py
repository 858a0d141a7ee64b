"""What only an admin can move on."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet

from benchmark.models import Task, Trial
from review.models import Assignment, Item, ReopenRequest, Ruling
from review.progress import lacks_reviewers


@dataclass(frozen=True)
class FaultyTask:
    """It waits until an admin retires the task or reopens the ruling."""

    task: Task
    # The latest review that found it faulty. `item.ruling.reason` says why.
    item: Item
    pending_trials: int


def _found_faulty() -> QuerySet[Item]:
    return Item.objects.filter(ruling__outcome=Ruling.Outcome.FAULTY, task__retired_in=None)


def faulty_tasks() -> list[FaultyTask]:
    items = _found_faulty().select_related("task__suite", "ruling").defer("task__suite__files")
    latest = {item.task_id: item for item in items.order_by("ruling")}
    return [
        FaultyTask(item.task, item, Trial.objects.filter(task=task, outcome="pending").count())
        for task, item in latest.items()
    ]


def reopen_requests() -> QuerySet[ReopenRequest]:
    waiting = ReopenRequest.objects.filter(answered_at=None, item__task__retired_in=None)
    return waiting.select_related("author", "item__task").order_by("id")


def stuck_items(among: int = 25) -> list[Item]:
    """Of the oldest open items with a dispute or a vote, those that too few may still vote on."""
    voted = Assignment.objects.filter(
        item=OuterRef("pk"), round=OuterRef("round"), decided_at__isnull=False
    )
    begun = Item.objects.filter(Q(disputed=True) | Q(Exists(voted)), is_open=True)
    return list(filter(lacks_reviewers, begun.select_related("task").order_by("id")[:among]))


def count() -> int:
    """Faulty tasks and requests to reopen."""
    return _found_faulty().values("task").distinct().count() + reopen_requests().count()
