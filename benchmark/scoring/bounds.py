"""Holds a rate against a threshold with one-sided bounds. Pure functions."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import scipy

from benchmark.scoring.metrics import Counts
from benchmark.scoring.statistics import lower_bound, lower_end

MAX_NEEDED = 10**7


class GateAnswer(StrEnum):
    MET = "met"
    NOT_MET = "not met"
    UNSURE = "not enough evidence"


@dataclass(frozen=True)
class BoundResult:
    """Of a rate that should be high."""

    value: float | None
    # The least and the most that the evidence supports.
    bound: float
    opposite: float
    answer: GateAnswer
    # More units without a miss that would meet it: trials, or tasks if `across_tasks`.
    needed: int | None = None


def hold(
    tasks: Sequence[Counts], threshold: float, confidence: float, across_tasks: bool
) -> BoundResult:
    """Each task gives its units and how many were good.

    For these very tasks the units are independent, and the exact binomial bound on their total
    stays valid although their chances differ (Hoeffding, 1956). For tasks like them, a task is
    one observation, however often it ran.
    """
    tasks = [task for task in tasks if task[0]]
    size, good = (sum(task[side] for task in tasks) for side in (0, 1))
    shares = np.array([hits / units for units, hits in tasks])

    def low(more: int = 0, of_misses: bool = False) -> float:
        if across_tasks:
            return lower_end(1 - shares if of_misses else shares, 1 - confidence, more)
        return lower_bound((size - good if of_misses else good) + more, size + more, confidence)

    value = None if not size else float(shares.mean()) if across_tasks else good / size
    seen = value, low(), 1 - low(of_misses=True)
    if seen[1] >= threshold:
        return BoundResult(*seen, GateAnswer.MET)
    if seen[2] < threshold:
        return BoundResult(*seen, GateAnswer.NOT_MET)
    needed = bisect.bisect_left(range(MAX_NEEDED), True, key=lambda more: low(more) >= threshold)
    return BoundResult(
        *seen, GateAnswer.UNSURE, needed if needed < MAX_NEEDED and threshold < 1 else None
    )


def chance_of_drop(pairs: Sequence[tuple[Counts, Counts]]) -> float:
    """The one-sided p-value that the second does worse on the same tasks (Mantel–Haenszel)."""
    shortfall = variance = 0.0
    for (first_size, first_good), (size, good) in pairs:
        total, hits = first_size + size, first_good + good
        shortfall += size * hits / total - good
        variance += size * first_size * hits * (total - hits) / (total**2 * (total - 1))
    return float(scipy.special.ndtr(-(shortfall - 0.5) / math.sqrt(variance))) if variance else 1.0
