"""Intervals for tasks like these, where the unit is the task; rank ranges; and frontiers.

An interval is a Bayesian bootstrap over tasks, with one imagined task added at the worst value for
the lower end and at the best for the upper, which keeps it from collapsing at 0% and 100%. The
resampling distribution is taken in closed form, as the beta with its mean and variance, so there
is no seed and no noise. Where every task scores 0 or 1 this is exactly Clopper–Pearson.
"""

import functools
import math
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import Any

import numpy as np
import scipy  # It loads `scipy.special`, which is slow, on first use.
from numpy.typing import NDArray

from benchmark.scoring.figures import Estimate
from benchmark.scoring.metrics import Formula, TaskValues

Values = NDArray[np.float64]
TAIL = 0.025
_EDGE = 1e-12
# Keeps the memory for rank ranges in step with the number of agents, and not its square.
_ROWS_AT_ONCE = 32
# How many imagined tasks widen a paired interval, and how many differing tasks halve their weight.
# Chosen by simulation, for coverage where few tasks differ and for power where many do.
_IMAGINED, _HALVED_BY = 2, 10
# Some rows of a board against all of them: 1 where clearly ahead, -1 where clearly behind, or 0.
Leads = Callable[[Sequence[int]], NDArray[np.int8]]


class Scope(StrEnum):
    """The tasks that an interval speaks of."""

    THESE = "these"
    SIMILAR = "similar"

    @property
    def words(self) -> str:
        return "these tasks" if self is Scope.THESE else "tasks like these"


def _beta(count: Any, total: Any, squares: Any) -> tuple[Any, Any]:
    """The beta for the resampled mean of `count` values in [0, 1], not all 0, and one more at 0."""
    size = count + 1
    mean = total / size
    variance = np.maximum(squares / size - mean**2, _EDGE**2) / (size + 1)
    strength = mean * (1 - mean) / variance - 1
    return mean * strength, (1 - mean) * strength


@functools.lru_cache(maxsize=4096)
def _lower_end(count: int, total: float, squares: float, tail: float) -> float:
    return (
        0.0
        if total < _EDGE
        else float(scipy.special.betaincinv(*_beta(count, total, squares), tail))
    )


def lower_ends(values: Values, tasks: NDArray[np.int_], tail: float) -> Values:
    """For each row of `tasks`, which says how many tasks have each of the values."""
    total = tasks @ values
    some = total >= _EDGE
    ends = np.zeros(len(tasks))
    beta = _beta(tasks.sum(axis=1)[some], total[some], (tasks @ values**2)[some])
    ends[some] = scipy.special.betaincinv(*beta, tail)
    return ends


def lower_end(values: Values, tail: float = TAIL, more: int = 0) -> float:
    """`more` imagines that many further tasks that score 1."""
    total, squares = float(values.sum()), float(values @ values)
    return _lower_end(len(values) + more, total + more, squares + more, tail)


def interval(values: TaskValues) -> tuple[float, float]:
    """The 95% interval for the mean of per-task values in [0, 1]."""
    tasks, total, squares, missed, missed_squares = 0, 0.0, 0.0, 0.0, 0.0
    for value, count in values:
        tasks += count
        total += value * count
        squares += value * value * count
        missed += (1 - value) * count
        missed_squares += (1 - value) * (1 - value) * count
    low = _lower_end(tasks, total, squares, TAIL)
    return low, 1 - _lower_end(tasks, missed, missed_squares, TAIL)


@functools.lru_cache(maxsize=512)
def by_passes(formula: Formula, trials: int, k: int) -> Values:
    """A task's value at each number of passes, to look up many tasks at once."""
    return np.array([formula(trials, passes, k) for passes in range(trials + 1)])


def _margin(tasks: int, squares: Any, differing: Any, tail: float = TAIL) -> Any:
    """Of the sum of some gaps, from their squared deviations and how many are not 0."""
    imagined = _IMAGINED / (1 + differing / _HALVED_BY)
    spread = np.sqrt((squares + imagined) * tasks / (tasks - 1))
    return scipy.special.stdtrit(tasks - 1, 1 - tail) * spread


def difference(first: Values, second: Values, tail: float = TAIL) -> Estimate:
    """The mean of `first` minus `second`, paired by task.

    Student's t collapses where the gaps agree, and misleads where few tasks differ at all. So
    imagined tasks with the widest gap join its variance, and count for less the more tasks differ.
    """
    gaps = first - second
    tasks, value = len(gaps), round(float(gaps.mean()), 12)
    if tasks < 2:
        return Estimate(value, -1.0, 1.0)
    margin = (
        float(_margin(tasks, ((gaps - value) ** 2).sum(), np.count_nonzero(gaps), tail)) / tasks
    )
    return Estimate(value, max(value - margin, -1.0), min(value + margin, 1.0))


def least_difference(first: Values, second: Values, tail: float) -> float:
    """A more cautious lower end, which holds even if a few unseen tasks fail outright."""
    return 2 * lower_end((first - second + 1) / 2, tail) - 1


def amount_margin(amounts: Values) -> float:
    """Of the mean of two or more amounts that have no upper end.

    Student's t is too sure when a sample lacks the rare dear task. So an imagined task joins the
    variance, twice as far out as the farthest that was seen.
    """
    tasks, squares = len(amounts), (amounts - amounts.mean()) ** 2
    variance = (squares.sum() + 4 * squares.max()) / (tasks - 1)
    return float(scipy.special.stdtrit(tasks - 1, 1 - TAIL) * np.sqrt(variance / tasks))


def cost_difference(first: Values, second: Values) -> Estimate:
    """The mean of `first` minus `second`, for costs that are paired by task."""
    gaps = first - second
    if len(gaps) < 2:
        return Estimate(float(gaps.mean()))
    value, margin = float(gaps.mean()), amount_margin(gaps)
    return Estimate(value, value - margin, value + margin)


def tail_for_pairs(agents: int) -> float:
    """The pairs share the risk (Bonferroni), so all of a board's leads hold together at 95%."""
    return TAIL / max(math.comb(agents, 2), 1)


def leads(scores: Values, rows: Sequence[int]) -> NDArray[np.int8]:
    """Each of `rows` against every row: 1 or -1 where their `difference` excludes 0, or else 0.

    That is at the `tail_for_pairs`.
    """
    tasks, own, tail = scores.shape[1], list(rows), tail_for_pairs(len(scores))
    if tasks < 2:
        return np.zeros((len(own), len(scores)), np.int8)
    sums, squares = scores.sum(axis=1), np.vecdot(scores, scores)
    gaps = sums[own, None] - sums
    # Not `@`, whose threads cost more than they save in a busy server.
    gap_squares = squares[own, None] + squares - 2 * np.vecdot(scores[own, None], scores)
    sizes, deviations = np.abs(gaps), np.maximum(gap_squares - gaps**2 / tasks, 0)
    # Counting the tasks that differ is slow. They are at least `gap_squares` and at most all, which
    # settles nearly every pair.
    clear = sizes > _margin(tasks, deviations, gap_squares, tail)
    doubtful = ~clear & (sizes > _margin(tasks, deviations, tasks, tail))
    for at in np.flatnonzero(doubtful.any(axis=1)):
        others = np.flatnonzero(doubtful[at])
        differing = np.count_nonzero(scores[others] != scores[own[at]], axis=1)
        margins = _margin(tasks, deviations[at, others], differing, tail)
        clear[at, others] = sizes[at, others] > margins
    return (np.sign(gaps) * clear).astype(np.int8)


def rank_ranges(against_all: Leads, rows: Sequence[int]) -> list[tuple[int, int]]:
    """The best and worst rank of each of `rows`, counting only the clear leads."""
    return [
        (1 + int((row < 0).sum()), len(row) - int((row > 0).sum()))
        for start in range(0, len(rows), _ROWS_AT_ONCE)
        for row in against_all(rows[start : start + _ROWS_AT_ONCE])
    ]


def lower_bound(passes: int, trials: int, confidence: float = 0.95) -> float:
    """The exact one-sided Clopper–Pearson bound, for the trials of a single task."""
    return (
        float(scipy.special.betaincinv(passes, trials - passes + 1, 1 - confidence))
        if passes
        else 0.0
    )


def exact_interval(count: int, size: int, tail: float = TAIL) -> tuple[float, float]:
    """The two-sided Clopper–Pearson interval of a share."""
    return lower_bound(count, size, 1 - tail), 1 - lower_bound(size - count, size, 1 - tail)


def frontier(points: Sequence[tuple[float, float]]) -> list[bool]:
    """For each (cost, score): no other is both no dearer and at least as good. Twins both stay."""
    best, highest = set(), -np.inf
    for cost, score in sorted(points, key=lambda point: (point[0], -point[1])):
        if score > highest:
            best.add((cost, score))
            highest = score
    return [point in best for point in points]
