"""What the boards say to someone who must choose a model, and no more than they show."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from leaderboard.aliases import KnownModel
from leaderboard.model_results import Benchmark, Result
from leaderboard.standings import BoardRow

MAX_BENCHMARKS = 6


@dataclass(frozen=True)
class Pick:
    """The models that stand out on one benchmark."""

    benchmark: Benchmark

    @cached_property
    def leaders(self) -> list[BoardRow]:
        ranked = self.benchmark.ranked
        return [row for row in ranked if row.rank == ranked[0].rank]

    @cached_property
    def close(self) -> list[BoardRow]:
        """The other models that the evidence cannot separate from the leaders."""
        others = self.benchmark.ranked[len(self.leaders) :]
        return self.benchmark.standings.level_with(self.leaders[0], others)

    @cached_property
    def _priced(self) -> list[BoardRow]:
        rows = (row for own in self.benchmark.standings.by_model.values() for row in own)
        trusted = (r for r in rows if r.rank and not r.copies and not r.entrant.cost_declared)
        return [row for row in trusted if row.value("cost_per_dependable_task") is not None]

    @property
    def priced_models(self) -> int:
        return len({row.entrant.model for row in self._priced})

    @cached_property
    def cheapest(self) -> BoardRow | None:
        if self.priced_models < 2:
            return None
        return min(self._priced, key=lambda row: row.value("cost_per_dependable_task") or 0)


def main_benchmarks(among: Iterable[Benchmark]) -> list[Benchmark]:
    """For each suite, the board with most trials behind its ranks, if it ranks two models."""
    by_suite: dict[str, Benchmark] = {}
    for each in sorted(among, key=lambda each: -each.weight):
        repeated = each.board.trials_per_task > 1 and each.standings.column == "pass_hat_k"
        if repeated and len(each.ranked) > 1 and not each.board.conditions.faults:
            by_suite.setdefault(each.board.suite.name, each)
    return list(by_suite.values())[:MAX_BENCHMARKS]


@dataclass(frozen=True)
class Recommendation:
    # The largest benchmark's comes first.
    picks: list[Pick]

    @classmethod
    def of(cls, among: Iterable[Benchmark]) -> "Recommendation | None":
        picks = [Pick(each) for each in main_benchmarks(among)]
        return cls(picks) if picks else None

    @property
    def leaders_differ(self) -> bool:
        """Whether no model comes first on them all."""
        firsts = [{row.entrant.model for row in pick.leaders} for pick in self.picks]
        return not set.intersection(*firsts)


@dataclass(frozen=True)
class Meeting:
    """Two models' results on one board."""

    first: Result
    second: Result

    @property
    def benchmark(self) -> Benchmark:
        return self.first.benchmark

    @property
    def rows(self) -> tuple[BoardRow, BoardRow]:
        return self.first.best, self.second.best

    @property
    def ranked(self) -> bool:
        return all(row.rank for row in self.rows)

    @cached_property
    def ahead(self) -> KnownModel | None:
        """None unless the evidence separates them."""
        better, worse = sorted(self.rows, key=lambda row: row.rank or 0)
        if not self.ranked or better.rank == worse.rank:
            return None
        level = self.benchmark.standings.level_with(better, [worse])
        return None if level else better.entrant.model


def meetings(first: KnownModel, second: KnownModel, among: Iterable[Benchmark]) -> list[Meeting]:
    pairs = ((each.of(first), each.of(second)) for each in among)
    return [Meeting(a, b) for a, b in pairs if a and b]
