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

    @property
    def favouring_first(self) -> "PairedTask":
        """Should the first's pending trials all pass, and the second's all fail."""
        return PairedTask(self.first.at_best(), self.second)

    @property
    def favouring_second(self) -> "PairedTask":
        return PairedTask(self.first, self.second.at_best())


@dataclass(frozen=True)
class Gap:
    label: str
    first: float
    second: float
    # The second minus the first.
    change: Estimate
    # The change, should the reviews of pending trials all go against the second, or all for it.
    least: Estimate
    most: Estimate

    @property
    def clear(self) -> bool:
        """However the pending trials end."""
        return (self.least.low or 0) > 0 or (self.most.high or 0) < 0

    @property
    def reviews_decide(self) -> bool:
        return not self.clear and ((self.most.low or 0) > 0 or (self.least.high or 0) < 0)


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
        return [each for each in self.tasks if _outlasts(each.second, each.first)]

    @property
    def lost(self) -> list[PairedTask]:
        return [each for each in self.tasks if _outlasts(each.first, each.second)]

    @property
    def undecided(self) -> list[PairedTask]:
        """Trials that are pending, or have not run, may yet make these gained or lost."""
        return [
            each
            for each in self.tasks
            if not (_failed(each.first) and _failed(each.second))
            and not (_always(each.first) and _always(each.second))
            and not (_outlasts(each.first, each.second) or _outlasts(each.second, each.first))
        ]

    @property
    def pending(self) -> int:
        return sum(task.outcomes.pending for side in _sides(self.tasks) for task in side)

    @property
    def pass_at_1(self) -> Gap:
        return _gap("pass@1", self.tasks, 1)

    def shows_drop(self, confidence: float, across_tasks: bool) -> bool | None:
        """In pass@1, from the first to the second. None if that hangs on pending trials.

        That no drop is shown does not rule one out.
        """
        if _drops([each.favouring_second for each in self.tasks], confidence, across_tasks):
            return True
        at_worst = [each.favouring_first for each in self.tasks]
        return None if _drops(at_worst, confidence, across_tasks) else False


def _drops(tasks: list[PairedTask], confidence: float, across_tasks: bool) -> bool:
    if across_tasks:
        before, after = (_values(side, task_pass_hat_k, 1) for side in _sides(tasks))
        return lower_end((1 - (after - before)) / 2, 1 - confidence) > 0.5
    pairs = [(each.first.outcomes.counts, each.second.outcomes.counts) for each in tasks]
    return chance_of_drop(pairs) < 1 - confidence


def _always(task: TaskResult) -> bool:
    return task.outcomes.consistency == "always"


def _failed(task: TaskResult) -> bool:
    return bool(task.outcomes.failed or task.outcomes.errors)


def _outlasts(task: TaskResult, other: TaskResult) -> bool:
    """It passed every trial, in no fewer than the other needed to slip."""
    return _always(task) and _failed(other) and task.outcomes.trials >= other.outcomes.trials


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

    def change(pairs: list[PairedTask]) -> Estimate:
        before, after = (_values(side, formula, k) for side in _sides(pairs))
        return difference(after, before)

    least = change([each.favouring_first for each in tasks])
    most = change([each.favouring_second for each in tasks])
    return Gap(label, first or 0.0, second or 0.0, change(tasks), least, most)


def _cost_gap(label: str, tasks: list[PairedTask]) -> Gap:
    before, after = (
        np.array([(task.cost or 0) / task.outcomes.trials for task in side])
        for side in _sides(tasks)
    )
    change = cost_difference(after, before)
    return Gap(label, float(before.mean()), float(after.mean()), change, change, change)
