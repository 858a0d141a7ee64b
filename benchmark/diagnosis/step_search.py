"""Finds the step at which a failed trial's chance of passing fell, with few branches.

A branch keeps the agent's first `kept` replies and runs on. Each account of the trial gives a
chance of passing for every `kept`. The branches so far weigh those accounts, and the next branch
starts where its outcome would tell the most about the decisive step for the calls that it costs.
"""

import itertools

import numpy as np
from numpy.typing import NDArray

# The search ends when it is this sure. If it must end sooner, it answers only if LIKELY.
SURE, LIKELY = 0.97, 0.8
MAX_BRANCHES = 80
_CHANCES = (0.02, 0.1, 0.25, 0.4, 0.6, 0.8, 0.95)
# A step decides if it takes at least this much off the chance, and leaves little.
_LEAST_DROP, _MOST_LEFT = 0.3, 0.25
_PRIOR_OF_NONE = 0.25


class StepSearch:
    def __init__(self, replies: int) -> None:
        self.replies = replies
        self.passes, self.branches = np.zeros(replies, int), np.zeros(replies, int)
        kept, curves, answers = np.arange(replies), [], list[int]()
        for before, after in itertools.product(_CHANCES, repeat=2):
            if before - after >= _LEAST_DROP and after <= _MOST_LEFT:
                curves += [np.where(kept < step, before, after) for step in range(1, replies + 1)]
                answers += range(1, replies + 1)
        # No step decides if the agent never stood a chance, or if it lost that chance bit by bit.
        flat = [np.full(replies, chance) for chance in _CHANCES[:2]]
        sliding = [c * (1 - kept / replies) for c in _CHANCES if c / replies < _LEAST_DROP <= c]
        self._curves = np.array([*curves, *flat, *sliding])
        self._answers = np.array([*answers, *[0] * (len(flat) + len(sliding))])
        none = self._answers == 0
        self._prior = np.where(
            none, _PRIOR_OF_NONE / none.sum(), (1 - _PRIOR_OF_NONE) / len(curves)
        )

    def record(self, kept: int, passed: bool) -> None:
        self.branches[kept] += 1
        self.passes[kept] += passed

    def answer(self) -> tuple[int | None, float]:
        """The likeliest decisive step, from 1, or None for no single one; and how likely."""
        belief = self._belief(self._weights())
        return int(belief.argmax()) or None, float(belief.max())

    @property
    def over(self) -> bool:
        return self.answer()[1] >= SURE or int(self.branches.sum()) >= MAX_BRANCHES

    def next_branch(self) -> int:
        """How many replies the next branch should keep."""
        weights = self._weights()

        def doubt_after(kept: int) -> float:
            chances = self._curves[:, kept]
            beliefs = (self._belief(weights * each) for each in (chances, 1 - chances))
            return sum(each.sum() * _entropy(each / each.sum()) for each in beliefs)

        now = _entropy(self._belief(weights))
        # Even the last reply costs a sandbox and the whole conversation's tokens.
        return max(
            range(self.replies), key=lambda k: (now - doubt_after(k)) / (self.replies - k + 2)
        )

    def _weights(self) -> NDArray[np.float64]:
        failures = self.branches - self.passes
        logs = np.log(self._curves) @ self.passes + np.log1p(-self._curves) @ failures
        weights = self._prior * np.exp(logs - logs.max())
        return weights / weights.sum()

    def _belief(self, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(np.bincount(self._answers, weights, self.replies + 1), np.float64)


def _entropy(shares: NDArray[np.float64]) -> float:
    return float(-(shares * np.log(np.maximum(shares, 1e-300))).sum())
