"""The published figures, as pure functions of each task's counts. See docs/visitor/metrics.md."""

import functools
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import repeat
from math import comb, fsum
from operator import mul
from typing import NamedTuple

# A task's trials, and how many of them passed.
Counts = tuple[int, int]
# Each value that tasks have, and how many tasks have it.
TaskValues = list[tuple[float, int]]
# A task's value, from its trials, its passes and k.
Formula = Callable[[int, int, int], float]


class OutcomeCounts(NamedTuple):
    """How trials ended. A tuple, because a board hashes one for every task of every campaign."""

    passed: int = 0
    failed: int = 0
    errors: int = 0
    pending: int = 0
    missing: int = 0
    # Those of `errors` that are ours, and so say nothing of the agent.
    our_errors: int = 0

    @property
    def trials(self) -> int:
        """Those with a result."""
        return self.passed + self.failed + self.errors + self.pending

    @property
    def planned(self) -> int:
        return self.trials + self.missing

    @property
    def undecided(self) -> int:
        """Those that may yet pass or fail."""
        return self.pending + self.missing + self.our_errors

    @property
    def slips(self) -> int:
        """Those that count against the agent."""
        return self.failed + self.errors - self.our_errors

    def settled(self, passing: bool) -> "OutcomeCounts":
        """Should every undecided trial pass, or every one fail."""
        passed = self.passed + self.undecided * passing
        errors = self.errors - self.our_errors
        return OutcomeCounts(passed, self.planned - passed - errors, errors)

    @property
    def counts(self) -> Counts:
        return self.trials, self.passed

    @property
    def consistency(self) -> str:
        """Whether a task passes always, sometimes or never. Empty while that is still open."""
        if self.passed == self.planned:
            return "always"
        if self.passed + self.undecided == self.planned:
            return ""
        return "sometimes" if self.passed else "never"

    def by_name(self) -> dict[str, int]:
        return {
            "pass": self.passed,
            "fail": self.failed,
            "error": self.errors,
            "pending": self.pending,
        }


@functools.lru_cache(maxsize=4096)
def task_pass_hat_k(trials: int, passes: int, k: int) -> float:
    """The chance that k trials drawn without replacement all passed."""
    return comb(passes, k) / comb(trials, k)


@functools.lru_cache(maxsize=4096)
def task_pass_at_k(trials: int, passes: int, k: int) -> float:
    """The chance that at least one of them did."""
    return 1 - comb(trials - passes, k) / comb(trials, k)


class Scores:
    """Of a set of tasks. Means are over those with a result, and None past `largest_k`."""

    # A board keeps these for every domain of every campaign.
    __slots__ = (
        *("outcomes", "successes", "dependable", "tasks", "largest_k", "pass_at_1"),
        *("_errors", "_trials", "_passes", "_tasks"),
    )

    def __init__(self, tasks: Iterable[OutcomeCounts]) -> None:
        kinds = Counter(tasks).items()
        self.outcomes = OutcomeCounts(
            *map(sum, zip(*([each * count for each in kind] for kind, count in kinds), strict=True))
        )
        # How many trials pass in one whole campaign, and how many tasks are dependable in it.
        self.successes: float = self.outcomes.passed
        self.dependable: float = sum(count for kind, count in kinds if kind.passed == kind.planned)
        passes: Counter[Counts] = Counter()
        self._errors: dict[float, int] = {}
        for kind, count in kinds:
            if trials := kind.trials:
                passes[trials, kind.passed] += count
                share = kind.errors / trials
                self._errors[share] = self._errors.get(share, 0) + count
        # Side by side, which is small and quick.
        self._trials, self._passes = (tuple(each[side] for each in passes) for side in (0, 1))
        self._tasks = tuple(passes.values())
        self.tasks = sum(self._tasks)
        self.largest_k = min(self._trials, default=0)
        self.pass_at_1 = self._mean(task_pass_hat_k, 1)

    @property
    def kinds(self) -> dict[Counts, int]:
        """How many tasks have each count of trials and passes."""
        return dict(zip(zip(self._trials, self._passes, strict=True), self._tasks, strict=True))

    @property
    def known_dependable(self) -> float | None:
        return self.dependable if self.tasks else None

    @property
    def dependability(self) -> TaskValues:
        return [(1, int(self.dependable)), (0, self.tasks - int(self.dependable))]

    def values(self, formula: Formula, k: int) -> TaskValues:
        if k > self.largest_k:
            return []
        return list(zip(self._each(formula, k), self._tasks, strict=True))

    def _each(self, formula: Formula, k: int) -> Iterable[float]:
        return map(formula, self._trials, self._passes, repeat(k))

    def _mean(self, formula: Formula, k: int) -> float | None:
        if k > self.largest_k:
            return None
        return ratio(fsum(map(mul, self._each(formula, k), self._tasks)), self.tasks)

    @property
    def error_shares(self) -> TaskValues:
        return list(self._errors.items())

    def pass_hat_values(self, k: int) -> TaskValues:
        return self.values(task_pass_hat_k, k)

    def pass_hat_k(self, k: int) -> float | None:
        return self._mean(task_pass_hat_k, k)

    def pass_at_k(self, k: int) -> float | None:
        return self._mean(task_pass_at_k, k)

    def mean_power(self, k: int) -> float | None:
        """The mean of (c/n)^k, which ThinkingBox's `tb agg` prints under the name pass^k."""
        return self._mean(lambda n, c, k: (c / n) ** k, k)


class StoppedEarlyScores(Scores):
    """pass^k is the share of tasks whose first k trials passed. All else is of the `sample`."""

    def __init__(
        self, sample: Iterable[OutcomeCounts], streaks: Iterable[int], known_k: int, n: int
    ) -> None:
        """`streaks` says of each tried task how many trials passed, from the first on."""
        super().__init__(sample)
        self._streaks, self.known_k, self.n = Counter(streaks), known_k, n
        self.successes = (self.pass_at_1 or 0) * self.tasks * n
        self.dependable = self._streaks[n]

    @property
    def known_dependable(self) -> float | None:
        return super().known_dependable if self.known_k == self.n else None

    def pass_hat_values(self, k: int) -> TaskValues:
        if k > self.known_k:
            return []
        return [(float(streak >= k), count) for streak, count in self._streaks.items()]

    def pass_hat_k(self, k: int) -> float | None:
        return mean(self.pass_hat_values(k))


class PooledScores(Scores):
    """Of several campaigns' trials together. Its counts are what one campaign of n would expect."""

    def __init__(self, tasks: Iterable[OutcomeCounts], n: int) -> None:
        super().__init__(tasks)
        self.n = n
        self.successes = (self.pass_at_1 or 0) * self.tasks * n
        self.dependable = (self.pass_hat_k(n) or 0) * self.tasks

    @property
    def dependability(self) -> TaskValues:
        return self.pass_hat_values(self.n)


def mean(values: TaskValues) -> float | None:
    return ratio(fsum([value * count for value, count in values]), sum([c for _, c in values]))


def ratio(amount: float | None, count: float | None) -> float | None:
    return None if amount is None or not count else round(amount / count, 12)
