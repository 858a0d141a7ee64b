"""What only an admin can move on."""

from dataclasses import dataclass

from benchmark.models import Task, Trial
from review.models import Item, Ruling


@dataclass(frozen=True)
class FaultyTask:
    """It waits until an admin retires the task or reopens the ruling."""

    task: Task
    # The latest review that found it faulty. `item.ruling.reason` says why.
    item: Item
    pending_trials: int


def faulty_tasks() -> list[FaultyTask]:
    found = Item.objects.filter(ruling__outcome=Ruling.Outcome.FAULTY, task__retired_in=None)
    items = found.select_related("task__suite", "ruling").defer("task__suite__files")
    latest = {item.task_id: item for item in items.order_by("ruling")}
    return [
        FaultyTask(item.task, item, Trial.objects.filter(task=task, outcome="pending").count())
        for task, item in latest.items()
    ]
