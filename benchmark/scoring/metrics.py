"""The published figures, as pure functions of each task's counts. See docs/metrics.md."""

from collections import Counter
from collections.abc import Iterable
from math import comb, fsum

# A task's trials, and how many of them passed.
Counts = tuple[int, int]


def task_pass_hat_k(trials: int, passes: int, k: int) -> float:
    """The chance that k trials drawn without replacement all passed."""
    return comb(passes, k) / comb(trials, k)


def task_pass_at_k(trials: int, passes: int, k: int) -> float:
    """The chance that at least one of them did."""
    return 1 - comb(trials - passes, k) / comb(trials, k)


class Scores:
    """Means over the tasks that have a result. With none, or past `largest_k`, a figure is None."""

    def __init__(self, counts: Iterable[Counts]) -> None:
        self.histogram = Counter((trials, passes) for trials, passes in counts if trials)
        self.tasks = self.histogram.total()
        self.largest_k = min((trials for trials, _ in self.histogram), default=0)
        self.passes = sum(passes * tasks for (_, passes), tasks in self.histogram.items())

    def _mean(self, values: Iterable[float], k: int) -> float | None:
        if k > self.largest_k:
            return None
        weighted = zip(values, self.histogram.values(), strict=True)
        return round(fsum(value * tasks for value, tasks in weighted) / self.tasks, 12)

    def pass_hat_k(self, k: int) -> float | None:
        return self._mean((task_pass_hat_k(n, c, k) for n, c in self.histogram), k)

    def pass_at_k(self, k: int) -> float | None:
        return self._mean((task_pass_at_k(n, c, k) for n, c in self.histogram), k)

    def mean_power(self, k: int) -> float | None:
        """The mean of (c/n)^k, which ThinkingBox's `tb agg` prints under the name pass^k."""
        return self._mean(((c / n) ** k for n, c in self.histogram), k)

    def dependable(self, trials_per_task: int) -> int:
        return self.histogram[trials_per_task, trials_per_task]


def ratio(amount: float | None, count: float | None) -> float | None:
    return None if amount is None or not count else round(amount / count, 12)
