"""Two campaigns, paired by task."""

from dataclasses import dataclass

import numpy as np

from benchmark.models import Campaign, Task
from benchmark.scoring.metrics import task_pass_at_k, task_pass_hat_k
from benchmark.scoring.report import counts_of
from benchmark.scoring.statistics import Estimate, cost_difference, difference


@dataclass(frozen=True)
class PairedTask:
    task: Task
    # Trials and passes of each campaign.
    first: tuple[int, int]
    second: tuple[int, int]
    # What each spent on the task.
    costs: tuple[float | None, float | None]


@dataclass(frozen=True)
class Gap:
    label: str
    first: float
    second: float
    # The second minus the first.
    change: Estimate

    @property
    def clear(self) -> bool:
        return (self.change.low or 0) > 0 or (self.change.high or 0) < 0


@dataclass(frozen=True)
class Comparison:
    tasks: list[PairedTask]
    k: int
    gaps: list[Gap]
    by_domain: list[Gap]
    usually_by_domain: list[Gap]
    # Of a trial, overall and by domain; empty if either cost is unknown.
    costs: list[Gap]

    @property
    def gained(self) -> list[PairedTask]:
        return [each for each in self.tasks if _always(each.second) and not _always(each.first)]

    @property
    def lost(self) -> list[PairedTask]:
        return [each for each in self.tasks if _always(each.first) and not _always(each.second)]


def _always(counts: tuple[int, int]) -> bool:
    return counts[0] == counts[1]


def compare(first: Campaign, second: Campaign) -> Comparison | None:
    """On the tasks, by name, where both have a result. None if there are none."""
    rows = second.tallies.values_list("task__name", "marks", "cost")
    theirs = {name: (marks, cost) for name, marks, cost in rows}
    tallies = first.tallies.select_related("task").filter(task__retired_in=None).order_by("task_id")
    paired = (
        PairedTask(own.task, counts_of(own.marks), counts_of(other[0]), (own.cost, other[1]))
        for own in tallies.only("campaign", "marks", "cost", "task__name", "task__domain")
        if (other := theirs.get(own.task.name))
    )
    if not (tasks := [each for each in paired if each.first[0] and each.second[0]]):
        return None
    k = min(min(each.first[0], each.second[0]) for each in tasks)

    def gap(label: str, among: list[PairedTask], k: int, ever: bool = False) -> Gap:
        formula = task_pass_at_k if ever else task_pass_hat_k
        before = np.array([formula(*each.first, k) for each in among])
        after = np.array([formula(*each.second, k) for each in among])
        return Gap(label, float(before.mean()), float(after.mean()), difference(after, before))

    gaps = [gap(f"pass^{k}", tasks, k), gap("pass@1", tasks, 1), gap(f"pass@{k}", tasks, k, True)]
    domains = sorted({each.task.domain for each in tasks} - {""})
    groups = {d: [each for each in tasks if each.task.domain == d] for d in domains if domains[1:]}
    priced = not any(None in each.costs for each in tasks)
    return Comparison(
        tasks,
        k,
        gaps[: 3 if k > 1 else 1],
        by_domain=[gap(domain, among, k) for domain, among in groups.items()],
        usually_by_domain=[gap(domain, among, 1) for domain, among in groups.items() if k > 1],
        costs=[_cost_gap(*group) for group in ({"All": tasks} | groups).items() if priced],
    )


def _cost_gap(label: str, tasks: list[PairedTask]) -> Gap:
    before = np.array([(each.costs[0] or 0) / each.first[0] for each in tasks])
    after = np.array([(each.costs[1] or 0) / each.second[0] for each in tasks])
    return Gap(label, float(before.mean()), float(after.mean()), cost_difference(after, before))
