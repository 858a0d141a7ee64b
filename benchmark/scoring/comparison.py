"""Two campaigns, paired by task."""

from dataclasses import dataclass

import numpy as np

from benchmark.models import Campaign
from benchmark.scoring.bounds import chance_of_drop
from benchmark.scoring.figures import Estimate
from benchmark.scoring.metrics import Formula, Scores, mean, task_pass_at_k, task_pass_hat_k
from benchmark.scoring.statistics import Values, cost_difference, difference, lower_end
from benchmark.scoring.tallies import TaskResult, results_of


@dataclass(frozen=True)
class PairedTask:
    first: TaskResult
    second: TaskResult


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

    @property
    def pass_at_1(self) -> Gap:
        return _gap("pass@1", self.tasks, 1)

    def shows_drop(self, confidence: float, across_tasks: bool) -> bool:
        """In pass@1, from the first to the second. That none is shown does not rule one out."""
        if across_tasks:
            before, after = (_values(side, task_pass_hat_k, 1) for side in _sides(self.tasks))
            return lower_end((1 - (after - before)) / 2, 1 - confidence) > 0.5
        pairs = [(each.first.outcomes.counts, each.second.outcomes.counts) for each in self.tasks]
        return chance_of_drop(pairs) < 1 - confidence


def _always(task: TaskResult) -> bool:
    return task.outcomes.passed == task.outcomes.trials


def compare(first: Campaign, second: Campaign) -> Comparison | None:
    """On the tasks, by name, that count and have a result in both. None if there are none."""
    ours, theirs = (
        {task.name: task for task in results_of(campaign).tasks if task.outcomes.trials}
        for campaign in (first, second)
    )
    if not (tasks := [PairedTask(ours[name], theirs[name]) for name in ours if name in theirs]):
        return None
    both = [task for side in _sides(tasks) for task in side]
    k = min(task.outcomes.trials for task in both)
    gaps = [_gap(f"pass^{k}", tasks, k)]
    if k > 1:
        gaps += [_gap("pass@1", tasks, 1), _gap(f"pass@{k}", tasks, k, task_pass_at_k)]
    domains = sorted({each.first.domain for each in tasks} - {""})
    groups = {d: [each for each in tasks if each.first.domain == d] for d in domains if domains[1:]}
    priced = all(task.cost is not None for task in both)
    return Comparison(
        tasks,
        k,
        gaps,
        by_domain=[_gap(domain, among, k) for domain, among in groups.items()],
        usually_by_domain=[_gap(domain, among, 1) for domain, among in groups.items() if k > 1],
        costs=[_cost_gap(*group) for group in ({"All": tasks} | groups).items() if priced],
    )


def _sides(tasks: list[PairedTask]) -> tuple[list[TaskResult], list[TaskResult]]:
    return [each.first for each in tasks], [each.second for each in tasks]


def _values(tasks: list[TaskResult], formula: Formula, k: int) -> Values:
    return np.array([formula(*task.outcomes.counts, k) for task in tasks])


def _gap(label: str, tasks: list[PairedTask], k: int, formula: Formula = task_pass_hat_k) -> Gap:
    sides = _sides(tasks)
    first, second = (mean(Scores(t.outcomes for t in side).values(formula, k)) for side in sides)
    before, after = (_values(side, formula, k) for side in sides)
    return Gap(label, first or 0.0, second or 0.0, difference(after, before))


def _cost_gap(label: str, tasks: list[PairedTask]) -> Gap:
    before, after = (
        np.array([(task.cost or 0) / task.outcomes.trials for task in side])
        for side in _sides(tasks)
    )
    return Gap(label, float(before.mean()), float(after.mean()), cost_difference(after, before))
