"""What a submission claims, what its trials record, and what their replay finds."""

from dataclasses import dataclass
from typing import Any

from benchmark.models import Campaign
from benchmark.scoring.figures import Basis, Figure
from benchmark.scoring.replayed import replayed_scores
from benchmark.scoring.task_scores import TaskScores, scores_of
from benchmark.scoring.wording import counted, show

# tau2-bench's leaderboard gives pass^1 to pass^4.
LARGEST_K = 4
# Many of its figures are percentages with one decimal, and not all were rounded to the nearest.
_ROUNDING = 0.001
_UNKNOWN = Figure(Basis.UNKNOWN)


@dataclass(frozen=True)
class Side:
    # Both by k. `values` count an undecided trial as not passed, as JSON does.
    figures: dict[int, Figure]
    values: dict[int, float | None]
    undecided: int

    @classmethod
    def of(cls, campaign: Campaign, scores: TaskScores) -> "Side":
        ks, figures = range(1, LARGEST_K + 1), {}
        values: dict[int, float | None] = dict.fromkeys(ks)
        for k in ks[: campaign.board.trials_per_task]:
            found, name = scores.figures(campaign, k), "pass_hat_k" if k > 1 else "pass_at_1"
            figures[k], values[k] = found.figure(name), found.value(name)
        return cls(dict.fromkeys(ks, _UNKNOWN) | figures, values, scores.outcomes.pending)

    @property
    def ends(self) -> tuple[Figure, Figure]:
        return self.figures[1], self.figures[LARGEST_K]

    def __str__(self) -> str:
        """pass@1, and pass^4 where it is known."""
        known = [show(each).text for each in self.ends if each.basis is not Basis.UNKNOWN]
        return " / ".join(known if self.ends[0].basis is not Basis.UNKNOWN else ["-", *known])

    def as_report(self) -> dict[str, Any]:
        by_k = {str(k): value for k, value in self.values.items()}
        return {"pass_at_1": self.values[1], "pass_hat_k": by_k, "undecided": self.undecided}


@dataclass(frozen=True)
class SideBySide:
    totals: Campaign | None
    trials: Campaign | None
    claimed: Side | None
    recorded: Side | None
    replayed: Side | None

    @classmethod
    def of(cls, totals: Campaign | None, trials: Campaign | None) -> "SideBySide":
        claimed = Side.of(totals, scores_of(totals)) if totals else None
        recorded = Side.of(trials, scores_of(trials)) if trials else None
        again = trials and replayed_scores(trials)
        graded = trials and again and (again.outcomes.passed or again.outcomes.failed)
        replayed = Side.of(trials, again) if trials and again and graded else None
        return cls(totals, trials, claimed, recorded, replayed)

    @property
    def sides(self) -> dict[str, Side | None]:
        return {"claimed": self.claimed, "recorded": self.recorded, "replayed": self.replayed}

    @property
    def shortfall(self) -> str:
        """What the file lacks of the run that the claim speaks of."""
        if not (self.totals and self.trials):
            return ""
        claimed, board = self.totals.board, self.trials.board
        if board.task_count != claimed.task_count:
            tasks = counted(board.task_count, "task")
            return f"The file has {tasks}, and the domain {claimed.task_count:,}."
        if missing := scores_of(self.trials).outcomes.missing:
            return f"The file lacks {counted(missing, 'trial')}."
        stated = self.claimed.values if self.claimed else {}
        if any(value is not None for k, value in stated.items() if k > board.trials_per_task):
            return f"The file has only {counted(board.trials_per_task, 'trial')} of each task."
        return ""

    @property
    def claim_matches(self) -> bool | None:
        """None unless the file holds the whole run, and both give a figure."""
        if not (self.claimed and self.recorded) or self.shortfall:
            return None
        pairs = zip(self.claimed.figures.values(), self.recorded.figures.values(), strict=True)
        gaps = [
            abs(a.value - b.value) for a, b in pairs if a.value is not None and b.value is not None
        ]
        return max(gaps) < _ROUNDING if gaps else None

    @property
    def finding(self) -> str:
        if self.claim_matches is None:
            return self.shortfall and f"The claim cannot be checked in full. {self.shortfall}"
        if self.claim_matches:
            return "The recorded trials give the claimed scores."
        assert self.trials
        found = "The recorded trials do not give the claimed scores."
        if errors := scores_of(self.trials).outcomes.errors:
            found += f" They hold {counted(errors, 'error')}, which tau2-bench may leave out."
        return found
