"""Intervals for these very tasks: the unit is the trial, and each task has its own chance.

Only the variation within tasks counts. The distance d from a score to an end of its interval solves
d² = z²·variance + step·d, as Wilson's does. The step is what the trials could hide although they
agree, so the interval keeps its width at 0% and 100%. docs/visitor/metrics.md has its coverage.
"""

import functools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import hypot
from statistics import fmean

import numpy as np
import scipy
from numpy.typing import NDArray

from benchmark.scoring.figures import Estimate
from benchmark.scoring.metrics import Counts, task_pass_hat_k
from benchmark.scoring.statistics import TAIL, Values, exact_interval, lower_ends

# Each task, or each kind of task with how many there are.
Tasks = Iterable[Counts] | Mapping[Counts, int]


@functools.lru_cache(maxsize=4096)
def _task(trials: int, passes: int, k: int, tail: float) -> tuple[float, float, float]:
    """z² times the variance of its pass^k, and the steps down and up to its exact interval."""
    below, value, above = (
        task_pass_hat_k(trials, min(max(passes + more, 0), trials), k) for more in (-1, 0, 1)
    )
    # Unbiased at k = 1. Beyond that it errs high, since one trial can move pass^k no further.
    variance = passes * (trials - passes) / (trials - 1) * max(value - below, above - value) ** 2
    spread = float(scipy.special.ndtri(tail)) ** 2 * variance
    least, most = (end**k for end in exact_interval(passes, trials, tail))
    # Never less than a trial's weight, since a high power of a small chance rounds to nothing.
    down, up = (
        max(room - spread / room if room > 0 else 0, 1 / trials)
        for room in (value - least, most - value)
    )
    return spread, down, up


def estimates(
    kinds: Sequence[Counts], tasks: NDArray[np.int_], k: int, tail: float = TAIL
) -> tuple[Values, Values, Values]:
    """pass^k and its two ends, for each row of `tasks`: an agent's count of each kind of task."""
    trials, passes = np.array(kinds).T
    total = tasks.sum(axis=1)
    value = np.array([task_pass_hat_k(*kind, k) for kind in kinds])
    score = tasks @ value / total
    # The interval for tasks like these holds for these too. It is the narrower where k is near n,
    # and the only one where a single trial shows no variation within its task.
    least, most = lower_ends(value, tasks, tail), 1 - lower_ends(1 - value, tasks, tail)
    if trials.min() == 1:
        return score, least, most
    spread, down, up = np.array([_task(*kind, k, tail) for kind in kinds]).T

    def unanimous(which: NDArray[np.bool_]) -> tuple[Values, Values]:
        """How many such tasks there are, and the least chance that their trials leave plausible."""
        return tasks @ which.astype(float), tail ** (1 / np.maximum(tasks @ (trials * which), 1))

    def distance(alone: Values, together: Values) -> Values:
        step = np.maximum(((tasks > 0) * alone).max(axis=1), together)
        return (step / 2 + np.sqrt(tasks @ spread + step**2 / 4)) / total

    always, passing = unanimous(passes == trials)
    never, failing = unanimous(passes == 0)
    low = score - distance(down, always * (1 - passing**k))
    high = score + distance(up, never * (1 - failing) ** k)
    return score, np.maximum(low, least), np.minimum(high, most)


def pass_hat_k(tasks: Tasks, k: int, tail: float = TAIL) -> Estimate:
    kinds = Counter(tasks)
    found = estimates(list(kinds), np.array([list(kinds.values())]), k, tail)
    return Estimate(*(float(each[0]) for each in found))


def of_one_draw(shares: Sequence[float]) -> Estimate:
    """The mean of the tasks' shares, as unsure as if each task had run once."""
    found = pass_hat_k([(1, round(each)) for each in shares], 1)
    shift = (mean := fmean(shares)) - found.value
    return Estimate(mean, (found.low or 0) + shift, (found.high or 0) + shift)


def pass_at_k(tasks: Tasks, k: int, tail: float = TAIL) -> Estimate:
    """To pass once in k trials is not to fail them all."""
    flipped = {(n, n - passes): count for (n, passes), count in Counter(tasks).items()}
    failing = pass_hat_k(flipped, k, tail)
    return Estimate(1 - failing.value, 1 - (failing.high or 0), 1 - (failing.low or 0))


def difference_of(first: Estimate, second: Estimate) -> Estimate:
    """`first` minus `second`. Given the tasks they are independent, so distances add in squares."""
    (first_down, first_up), (down, up) = (
        (each.value - (each.low or 0), (each.high or 0) - each.value) for each in (first, second)
    )
    gap = round(first.value - second.value, 12)
    return Estimate(gap, gap - hypot(first_down, up), gap + hypot(first_up, down))


def leads_of(found: tuple[Values, Values, Values], rows: Sequence[int]) -> NDArray[np.int8]:
    """Each of `rows` against every row of `estimates`: 1 or -1 where `difference_of` excludes 0."""
    score, low, high = found
    own, down, up = list(rows), score - low, high - score
    gaps = score[own, None] - score
    ahead = gaps > np.hypot(down[own, None], up)
    return ahead.astype(np.int8) - (-gaps > np.hypot(up[own, None], down))
