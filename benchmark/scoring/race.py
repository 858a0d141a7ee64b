"""Which of several agents to drop, and when to stop, as their results on the same tasks come in.

Every test is a bet against a claim, placed task by task. If the claim is true, the chance that the
stake ever grows 1/α-fold is at most α (Ville's inequality), however often we look.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
# The shares of the stake to bet. Their results are averaged, so none has to be chosen beforehand.
_BETS = np.array([0.1, 0.2, 0.35, 0.5, 0.7, 0.9])
_RISK = 0.05
_LEAST_BATCH = 10


class Objective(StrEnum):
    DEPENDABLE = "pass_hat_n"
    COST = "cost_per_dependable_task"


@dataclass(frozen=True)
class RaceRules:
    tasks: int
    objective: Objective = Objective.DEPENDABLE
    # A difference that does not matter: in pass^n as a fraction, or as a share of the cost.
    margin: float = 0.02
    # Go on even when the race is settled.
    until_decided: bool = False


@dataclass(frozen=True)
class RaceEntry:
    """An agent's tasks in the race's order, as far as it has got."""

    dependable: Sequence[bool]
    # Of one trial of each.
    costs: Sequence[float]

    def first(self, tasks: int) -> "RaceEntry":
        return RaceEntry(self.dependable[:tasks], self.costs[:tasks])


@dataclass(frozen=True)
class RaceState:
    # How many tasks the agents were compared on. Until the first look there is no leader.
    tasks: int = 0
    leader: int | None = None
    # Those that some other agent is shown to beat, and after how many tasks.
    dropped: dict[int, int] = field(default_factory=dict)
    # The leader is shown to be the best, or within the margin of it, on tasks like these.
    decided: bool = False
    # The tasks that are left would not put another agent ahead by more than the margin.
    settled: bool = False
    # Roughly how many tasks in all would decide it, if the present gap is the true one.
    tasks_needed: int | None = None
    # How many the next look needs of each agent that is not dropped; None if the race is over.
    next_tasks: int | None = None


def follow_race(entries: Sequence[RaceEntry], rules: RaceRules) -> RaceState:
    """Takes every look that the results allow, so the answer depends on nothing but them."""
    state = RaceState()
    while state.tasks < rules.tasks and not (
        state.decided if rules.until_decided else state.settled
    ):
        # The batches grow, because each ends with a wait for its slowest task.
        upto = min(state.tasks + max(_LEAST_BATCH, state.tasks // 10), rules.tasks)
        racing = (each for at, each in enumerate(entries) if at not in state.dropped)
        if any(len(each.dependable) < upto for each in racing):
            return replace(state, next_tasks=upto)
        state = _look(entries, upto, rules, state.dropped)
    return state


def _look(
    entries: Sequence[RaceEntry], tasks: int, rules: RaceRules, out: dict[int, int]
) -> RaceState:
    count = len(entries)
    racing = [each for each in range(count) if each not in out]
    passed = {each: np.array(entries[each].dependable[:tasks], dtype=float) for each in racing}
    prices = {each: math.fsum(entries[each].costs[:tasks]) / tasks for each in racing}

    def gaps(first: int, second: int, margin: float) -> tuple[Values, float]:
        """By task, from -1 to 1; and their mean if the first is worse by just the margin."""
        if rules.objective is Objective.DEPENDABLE:
            return passed[first] - passed[second], -margin
        # Dependable tasks for a dollar. A trial's mean cost counts as known.
        ours, theirs = prices[second] * (1 + margin), prices[first]
        if not (scale := max(ours, theirs)):
            return passed[first] - passed[second], 0
        return (passed[first] * ours - passed[second] * theirs) / scale, 0

    dropped = dict(out)
    for loser in racing:
        # Any ordered pair of equal agents could give a false claim, so they share the risk.
        stakes = (_stake(*gaps(other, loser, 0)) for other in racing if other != loser)
        if max(stakes, default=0) * _RISK >= count * (count - 1):
            dropped[loser] = tasks
    racing = [each for each in racing if each not in dropped]
    leader = max(racing, key=lambda a: (sum(gaps(a, b, 0)[0].sum() for b in racing), -prices[a]))
    leads = [gaps(leader, other, rules.margin) for other in racing if other != leader]
    decided = all(_stake(*each) * _RISK >= count for each in leads)
    settled = decided or all(_stake(*each, rules.tasks) * _RISK >= 1 for each in leads)
    needs = [_tasks_needed(*each, count / _RISK) for each in leads]
    needed = None if decided or None in needs else max(each or 0 for each in [*needs, tasks + 1])
    return RaceState(tasks, leader, dropped, decided, settled, needed)


def _stake(gaps: Values, claimed: float, tasks: int | None = None) -> float:
    """What a stake of 1 has become by betting that the mean gap is above `claimed`.

    With `tasks`, the claim is about just that many, drawn without replacement.
    """
    expected = np.full(len(gaps), claimed)
    if tasks is not None:
        if len(gaps) >= tasks or tasks * claimed - gaps.sum() < len(gaps) - tasks:
            return math.inf
        expected = (tasks * claimed - (gaps.cumsum() - gaps)) / (tasks - np.arange(len(gaps)))
    returns = np.maximum((gaps - expected) / np.maximum(1 + expected, 1e-9), -1)
    growth = np.log1p(np.outer(_BETS, returns)).sum(axis=1)
    return float(np.exp(np.minimum(growth, 700)).mean())


def _tasks_needed(gaps: Values, claimed: float, target: float) -> int | None:
    rate = np.log1p(np.outer(_BETS, (gaps - claimed) / (1 + claimed))).mean(axis=1).max()
    return math.ceil(math.log(target * len(_BETS)) / rate) if rate > 0 else None
