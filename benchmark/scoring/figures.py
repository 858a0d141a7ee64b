"""An agent's figures, and how well each is known. `wording.show` writes one. Pure."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from math import isclose
from typing import NamedTuple

from benchmark.scoring.harm import HarmCounts
from benchmark.scoring.metrics import OutcomeCounts, Scores, ratio

# Each figure, from the scores, k, and what one whole campaign costs.
FORMULAS: dict[str, Callable[[Scores, int, float | None], float | None]] = {
    "pass_at_1": lambda scores, k, cost: scores.pass_at_1,
    "pass_hat_k": lambda scores, k, cost: scores.pass_hat_k(k),
    "pass_at_k": lambda scores, k, cost: scores.pass_at_k(k),
    "retention": lambda scores, k, cost: ratio(scores.pass_hat_k(k), scores.pass_at_1),
    "error_rate": lambda scores, k, cost: ratio(scores.outcomes.errors, scores.outcomes.trials),
    "cost_per_success": lambda scores, k, cost: ratio(cost, scores.successes),
    "cost_per_dependable_task": lambda scores, k, cost: ratio(cost, scores.known_dependable),
}
COSTS = ("cost_per_success", "cost_per_dependable_task")
HARM_RATE = "harm_rate"
ESTIMATED = tuple(name for name in FORMULAS if name != "pass_hat_k")


class Basis(StrEnum):
    EXACT = "exact"
    # From each task's first trials, after stopping early; or a cost that holds a guess.
    ESTIMATED = "estimated"
    # Some trials are undecided.
    RANGE = "range"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Estimate:
    value: float
    # None where the evidence gives no such end.
    low: float | None = None
    high: float | None = None


class OpenRange(NamedTuple):
    """Where a figure can still end, however the undecided trials do."""

    least: float
    # None for a cost that has no upper end yet.
    most: float | None
    # Of the decided trials alone, where that is a fair guess.
    so_far: float | None = None


class Figure(NamedTuple):
    """A tuple, because a page of a board makes hundreds."""

    basis: Basis
    # None in a range, if unknown, and for the cost of a success where there is none.
    value: float | None = None
    # The 95% interval of the value.
    low: float | None = None
    high: float | None = None
    range: OpenRange | None = None
    # In dollars, and else a share from 0 to 1.
    money: bool = False
    # A cost that rests on the entrant's word.
    declared: bool = False
    # Its range is one of missing evidence, which further trials will not close.
    partly_unknown: bool = False


@dataclass(frozen=True, slots=True)
class HarmFigures:
    # The trials that a rate may rest on, and all that ran. They differ after stopping early.
    sample: HarmCounts
    ran: HarmCounts
    # The money that all of them moved wrongly. None if no column holds any, or it is unknown.
    cents: int | None

    @property
    def range(self) -> OpenRange | None:
        """While some trials' harm is unknown, or still to come."""
        seen = self.sample
        if (at_most := seen.at_worst + seen.missing) == seen.harmful:
            return None
        so_far = None if seen.unknown else ratio(seen.harmful, seen.trials - seen.our_errors)
        least, most = (ratio(each, seen.planned) for each in (seen.harmful, at_most))
        return OpenRange(least or 0.0, most, so_far)

    @property
    def beyond_the_sample(self) -> OpenRange | None:
        """What is certain after stopping early, where later trials prove the estimate too low."""
        ran = self.ran
        if (least := ratio(ran.harmful, ran.planned) or 0.0) <= (self.sample.rate or 0.0):
            return None
        return OpenRange(least, ratio(ran.at_worst + ran.missing, ran.planned))


@dataclass(frozen=True, slots=True)
class Figures:
    """The `values` count an undecided trial as not passed, as JSON does. None is unknown.

    What people are shown comes from `figure`.
    """

    # Those that the figures speak of. While trials are undecided, the untried ones too.
    tasks: int
    # By the names of `FORMULAS`, the `HARM_RATE`, and the count of tasks that are "dependable".
    values: dict[str, float | None]
    cost: float | None = None
    cost_declared: bool = False
    cost_estimated: bool = False
    overturned: int | None = None
    # The `ESTIMATED` figures come from each task's first three trials.
    estimated: bool = False
    # Then this is what all the trials of these tasks would cost, while `cost` is what was spent.
    full_cost: float | None = None
    # Empty while all trials are decided.
    ranges: dict[str, OpenRange] = field(default_factory=dict)
    # Empty until `with_intervals` adds them, since that loads SciPy.
    intervals: dict[str, Estimate] = field(default_factory=dict)
    # None for reported totals.
    harm: HarmFigures | None = None

    @property
    def estimates(self) -> tuple[str, ...]:
        """The names of the figures that are estimated."""
        return ESTIMATED if self.estimated else COSTS if self.cost_estimated else ()

    def value(self, name: str) -> float | None:
        return self.values.get(name)

    def range(self, name: str) -> OpenRange | None:
        return self.harm.range if self.harm and name == HARM_RATE else self.ranges.get(name)

    def figure(self, name: str) -> Figure:
        money, value, found = name in COSTS, self.value(name), self.intervals.get(name)
        declared = money and self.cost_declared
        ends = (found.low, found.high) if found else (None, None)
        if name == HARM_RATE and self.harm and (seen := self.harm.sample).unknown:
            # Passes alone would give a range that says no more than pass@1.
            if seen.undone or seen.harmful:
                return Figure(Basis.RANGE, range=self.harm.range, partly_unknown=True)
            return Figure(Basis.UNKNOWN, partly_unknown=True)
        if name == HARM_RATE and self.harm and (certain := self.harm.beyond_the_sample):
            return Figure(Basis.RANGE, range=certain, partly_unknown=True)
        if span := self.range(name):
            if span.least != span.most:
                return Figure(Basis.RANGE, range=span, money=money, declared=declared)
            if value is None or not isclose(value, span.least):
                value, ends = span.least, (None, None)
        if value is None:
            # With a known spend, it is a pass that is missing.
            return Figure(
                Basis.EXACT if money and self.cost is not None else Basis.UNKNOWN, money=money
            )
        estimated = self.estimated if name == HARM_RATE else name in self.estimates
        basis = Basis.ESTIMATED if estimated else Basis.EXACT
        return Figure(basis, value, *ends, money=money, declared=declared)


def open_ranges(
    seen: OutcomeCounts, worst: Scores, best: Scores, k: int, cost: float | None
) -> dict[str, OpenRange]:
    """`worst` and `best` are the scores should every undecided trial fail, or every one pass.

    A range whose ends meet is a figure that is known already.
    """
    usually = worst.pass_at_1 or 0.0, best.pass_at_1 or 0.0
    decided = seen.trials - seen.pending - seen.our_errors
    planned, own_errors = worst.outcomes.trials, seen.errors - seen.our_errors
    missing = planned - seen.trials
    ranges = {
        "pass_at_1": OpenRange(*usually, ratio(seen.passed, decided)),
        "dependable": OpenRange(worst.dependable, best.dependable),
        "error_rate": OpenRange(
            round(own_errors / planned, 12),
            ratio(own_errors + missing, planned),
            ratio(own_errors, seen.trials - seen.our_errors),
        ),
    }
    if (ever := worst.pass_at_k(k)) is not None:
        ranges["pass_at_k"] = OpenRange(ever, best.pass_at_k(k))
    if (always := worst.pass_hat_k(k)) is not None:
        at_best = best.pass_hat_k(k) or 0.0
        ranges["pass_hat_k"] = OpenRange(always, at_best)
        if (least := ratio(always, usually[1]) if k > 1 else 1.0) is not None:
            most = min(at_best / usually[0], 1.0) if usually[0] else float(at_best > 0)
            ranges["retention"] = OpenRange(least, most)
    # Only a pending trial has been paid for in full.
    paid = not missing and not seen.our_errors
    for name, fewest, most in (
        ("cost_per_success", worst.successes, best.successes),
        ("cost_per_dependable_task", worst.dependable, best.dependable),
    ):
        if cost and (least := ratio(cost, most)) is not None:
            ranges[name] = OpenRange(least, ratio(cost, fewest) if paid else None)
    return ranges
