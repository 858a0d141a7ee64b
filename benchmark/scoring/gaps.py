"""How far a figure differs between two campaigns on the same tasks, and how surely. Pure."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from benchmark.scoring import stratified
from benchmark.scoring.figures import Estimate
from benchmark.scoring.metrics import Counts, Formula, mean, task_pass_at_k, task_pass_hat_k
from benchmark.scoring.paired import PairedTask
from benchmark.scoring.statistics import TAIL, Scope, Values, cost_difference, difference
from benchmark.scoring.tallies import TaskResult


class Measure(NamedTuple):
    """pass^k or pass@k, and the evidence that a task gives for it."""

    k: int = 1
    formula: Formula = task_pass_hat_k
    # After stopping early, all that is known of a task is whether its first k trials passed.
    first_k_only: bool = False

    def counts(self, task: TaskResult) -> Counts:
        if self.first_k_only:
            return 1, int(bool(task.passes_first(self.k)))
        return task.outcomes.counts

    @property
    def drawn(self) -> int:
        return 1 if self.first_k_only else self.k

    def values(self, tasks: Sequence[Counts]) -> Values:
        return np.array([self.formula(*each, self.drawn) for each in tasks])

    def score(self, tasks: Sequence[Counts]) -> float:
        return mean(list(Counter(self.values(tasks).tolist()).items())) or 0.0


def dependability(tasks: list[TaskResult], sampled: int) -> Measure:
    """pass^k for the largest k that is known of all these tasks. Each has `sampled` fair trials."""
    k = sampled
    while all(task.passes_first(k + 1) is not None for task in tasks):
        k += 1
    return Measure(k, first_k_only=k > sampled)


@dataclass(frozen=True)
class Gap:
    label: str
    first: float
    second: float
    # The second minus the first.
    change: Estimate
    # The least and the most that it can be, as the undecided trials end.
    least: Estimate
    most: Estimate
    k: int = 1
    # It favours a side whose trials are copies, by a figure that copies flatter.
    by_copies: bool = False
    less_is_better: bool = False

    @property
    def clear(self) -> bool:
        """However the undecided trials end."""
        return not self.by_copies and ((self.least.low or 0) > 0 or (self.most.high or 0) < 0)

    @property
    def reviews_decide(self) -> bool:
        possible = (self.most.low or 0) > 0 or (self.least.high or 0) < 0
        return possible and not self.clear and not self.by_copies

    @property
    def finding(self) -> str:
        if self.by_copies:
            return "No lead: copies"
        if not self.clear:
            return "Reviews decide" if self.reviews_decide else "Cannot tell"
        return "B is better" if (self.change.value > 0) != self.less_is_better else "A is better"


class Gauge(NamedTuple):
    scope: Scope
    # Whether the first's trials are word-for-word copies, and the second's.
    copies: tuple[bool, bool]

    def of_passes(self, label: str, tasks: list[PairedTask], measure: Measure) -> Gap:
        sides = list(zip(*tasks, strict=True))
        old, new = ([measure.counts(task) for task in side] for side in sides)
        best_old, best_new = ([measure.counts(task.at_best()) for task in side] for side in sides)
        ways = (old, new), (best_old, new), (old, best_new)
        change, least, most = (self._change(*way, measure) for way in ways)
        favoured = (self.copies[0] and least.value < 0) or (self.copies[1] and most.value > 0)
        flattered = favoured and measure.k > 1 and measure.formula is task_pass_hat_k
        scores = measure.score(old), measure.score(new)
        return Gap(label, *scores, change, least, most, measure.k, flattered)

    def of_harm(self, tasks: list[PairedTask]) -> Gap | None:
        """None if the harm of some trials is unknown."""
        sides, rate = [[task.harm for task in side] for side in zip(*tasks, strict=True)], Measure()
        if any(harm.unknown for side in sides for harm in side):
            return None
        old, new = ([(harm.trials, harm.harmful) for harm in side] for side in sides)
        worst_old, worst_new = ([(harm.trials, harm.at_worst) for harm in side] for side in sides)
        ways = (old, new), (worst_old, new), (old, worst_new)
        change, least, most = (self._change(*way, rate) for way in ways)
        scores = rate.score(old), rate.score(new)
        return Gap("harm rate", *scores, change, least, most, less_is_better=True)

    def _change(self, old: list[Counts], new: list[Counts], measure: Measure) -> Estimate:
        if self.scope is Scope.SIMILAR:
            return difference(measure.values(new), measure.values(old), TAIL)
        of_all = (
            stratified.pass_at_k if measure.formula is task_pass_at_k else stratified.pass_hat_k
        )
        # Beside trials that vary, copies are one draw for each task, which may have been lucky.
        first, second = (
            stratified.of_one_draw(measure.values(side).tolist())
            if copied and not all(self.copies)
            else of_all(side, measure.drawn, TAIL)
            for side, copied in zip((old, new), self.copies, strict=True)
        )
        return stratified.difference_of(second, first)


def of_cost(label: str, tasks: list[PairedTask]) -> Gap:
    before, after = (
        np.array([(task.cost or 0) / task.outcomes.trials for task in side])
        for side in zip(*tasks, strict=True)
    )
    change = cost_difference(after, before)
    return Gap(label, float(before.mean()), float(after.mean()), change, change, change)
