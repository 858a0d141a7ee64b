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


def rank_ranges(scores: Values) -> list[tuple[int, int]]:
    """Each row's best and worst rank, counting only the pairs whose `difference` excludes 0."""
    agents, tasks = scores.shape
    sums, products = scores.sum(axis=1), np.einsum("it,jt->ij", scores, scores)
    gaps = sums[:, None] - sums[None, :]
    gap_squares = products.diagonal()[:, None] + products.diagonal()[None, :] - 2 * products
    ahead = gaps > _EDGE
    halved = (gaps[ahead] + tasks) / 2, (gap_squares[ahead] + 2 * gaps[ahead] + tasks) / 4
    beats = np.zeros_like(ahead)
    beats[ahead] = scipy.special.betainc(*_beta(tasks, *halved), 0.5) < TAIL
    return [
        (1 + int(lost), agents - int(won))
        for lost, won in zip(beats.sum(axis=0), beats.sum(axis=1), strict=True)
    ]


def lower_bound(passes: int, trials: int, confidence: float = 0.95) -> float:
    """The exact one-sided Clopper–Pearson bound, for the trials of a single task."""
    return (
        float(scipy.special.betaincinv(passes, trials - passes + 1, 1 - confidence))
        if passes
        else 0.0
    )


def frontier(points: Sequence[tuple[float, float]]) -> list[bool]:
    """For each (cost, score): no other is both no dearer and at least as good. Twins both stay."""
    return [
        not any(
            other != point and other[0] <= point[0] and other[1] >= point[1] for other in points
        )
        for point in points
    ]
