"""Intervals, rank ranges and frontiers. The unit is always the task, never the trial.

An interval is a Bayesian bootstrap over tasks, with one imagined task added at the worst value for
the lower end and at the best for the upper, which keeps it from collapsing at 0% and 100%. The
resampling distribution is taken in closed form, as the beta with its mean and variance, so there
is no seed and no noise. Where every task scores 0 or 1 this is exactly Clopper–Pearson.
"""

import functools
from collections.abc import Sequence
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


def _beta(count: int, total: Any, squares: Any) -> tuple[Any, Any]:
    """The beta for the resampled mean of `count` values in [0, 1], not all 0, and one more at 0."""
    size = count + 1
    mean = total / size
    variance = np.maximum(squares / size - mean**2, _EDGE**2) / (size + 1)
    strength = mean * (1 - mean) / variance - 1
    return mean * strength, (1 - mean) * strength


def _lower_end(count: int, total: float, squares: float, tail: float) -> float:
    return (
        0.0
        if total < _EDGE
        else float(scipy.special.betaincinv(*_beta(count, total, squares), tail))
    )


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


def difference(first: Values, second: Values) -> Estimate:
    """The mean of `first` minus `second`, paired by task."""
    halved = (first - second + 1) / 2
    value = round(float((first - second).mean()), 12)
    return Estimate(value, 2 * lower_end(halved) - 1, 1 - 2 * lower_end(1 - halved))


def cost_difference(first: Values, second: Values) -> Estimate:
    """The same for amounts, which have no upper end: Student's t on the differences."""
    gaps = first - second
    if len(gaps) < 2:
        return Estimate(float(gaps.mean()))
    margin = scipy.special.stdtrit(len(gaps) - 1, 1 - TAIL) * gaps.std(ddof=1) / np.sqrt(len(gaps))
    return Estimate(*(float(gaps.mean() + side * margin) for side in (0, -1, 1)))


def leads(scores: Values, rows: Sequence[int]) -> NDArray[np.int8]:
    """Each of `rows` against every row: 1 or -1 where their `difference` excludes 0, or else 0."""
    tasks, own = scores.shape[1], list(rows)
    sums, squares = scores.sum(axis=1), np.einsum("it,it->i", scores, scores)
    gaps = sums[own, None] - sums
    gap_squares = squares[own, None] + squares - 2 * np.einsum("it,jt->ij", scores[own], scores)
    sizes = np.abs(gaps)
    a, b = _beta(tasks, (sizes + tasks) / 2, (gap_squares + 2 * sizes + tasks) / 4)
    # The beta's tail is slow to compute. With both parameters 1 or more, it holds over 2.5% beyond
    # 1.5 standard deviations and less beyond 3, so only the pairs in between need it.
    deviations = (a - b) / 2 * np.sqrt((a + b + 1) / (a * b))
    clear, doubtful = deviations >= 3, (deviations > 1.5) & (deviations < 3)
    clear[doubtful] = scipy.special.betainc(a[doubtful], b[doubtful], 0.5) < TAIL
    return (np.sign(gaps) * clear).astype(np.int8)


def rank_ranges(scores: Values, rows: Sequence[int] | None = None) -> list[tuple[int, int]]:
    """The best and worst rank of each of `rows`, or of all, counting only the clear `leads`."""
    rows, ranges = range(len(scores)) if rows is None else rows, []
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        for row in leads(scores, rows[start : start + _ROWS_AT_ONCE]):
            ranges.append((1 + int((row < 0).sum()), len(scores) - int((row > 0).sum())))
    return ranges


def lower_bound(passes: int, trials: int, confidence: float = 0.95) -> float:
    """The exact one-sided Clopper–Pearson bound, for the trials of a single task."""
    return (
        float(scipy.special.betaincinv(passes, trials - passes + 1, 1 - confidence))
        if passes
        else 0.0
    )


def frontier(points: Sequence[tuple[float, float]]) -> list[bool]:
    """For each (cost, score): no other is both no dearer and at least as good. Twins both stay."""
    best, highest = set(), -np.inf
    for cost, score in sorted(points, key=lambda point: (point[0], -point[1])):
        if score > highest:
            best.add((cost, score))
            highest = score
    return [point in best for point in points]
