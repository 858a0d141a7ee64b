"""What only an admin can move on."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet

from benchmark.models import Task
from benchmark.models.ruled_fault import RuledFault
from review.models import Appearance, Assignment, Item, ReopenRequest, Ruling
from review.progress import lacks_reviewers

_OLDEST = 25


@dataclass(frozen=True)
class FaultyTask:
    """It waits until an admin retires the task or reopens the ruling."""

    task: Task
    # The latest review that found it faulty. `item.ruling.reason` says why.
    item: Item
    pending_trials: int


def _found_faulty() -> dict[int, int]:
    """By task, its latest such item. A verified import raises a suite's items in its own tasks."""
    items = Item.objects.filter(ruling__outcome=Ruling.Outcome.FAULTY)
    if not (ids := dict(items.values_list("key", "pk"))):
        return {}
    raised = Appearance.objects.filter(key__in=ids, trial__task__retired_in=None)
    pairs = raised.values_list("trial__task", "key").distinct()
    return dict(sorted((task, ids[key]) for task, key in pairs))


def faulty_tasks() -> list[FaultyTask]:
    found = _found_faulty()
    items = Item.objects.select_related("ruling").in_bulk(found.values())
    undecided = Q(outcome="pending") | Q(error_cause=RuledFault.TASK)
    return [
        FaultyTask(task, items[found[task.pk]], task.trials.filter(undecided).count())
        for task in Task.objects.filter(pk__in=found)
    ]


def reopen_requests() -> QuerySet[ReopenRequest]:
    waiting = ReopenRequest.objects.filter(answered_at=None, item__task__retired_in=None)
    return waiting.select_related("author", "item__task").order_by("id")


def stuck_items() -> list[Item]:
    """Of the oldest open items with a dispute or a vote, those that too few may still vote on."""
    voted = Assignment.objects.filter(
        item=OuterRef("pk"), round=OuterRef("round"), decided_at__isnull=False
    )
    begun = Item.objects.filter(Q(disputed=True) | Q(Exists(voted)), is_open=True)
    return list(filter(lacks_reviewers, begun.select_related("task").order_by("id")[:_OLDEST]))


def count() -> int:
    """Faulty tasks and requests to reopen."""
    return len(_found_faulty()) + reopen_requests().count()
