"""Models' results on each board. Nothing here adds up or averages across boards."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.db.models import F, QuerySet, TextField
from django.db.models.fields.json import KeyTextTransform, KeyTransform
from django.db.models.functions import Coalesce

from benchmark import access
from benchmark.models import Board
from benchmark.scoring.figures import Figure
from benchmark.scoring.statistics import Scope
from benchmark.scoring.wording import board_title
from leaderboard.aliases import KnownModel
from leaderboard.conditions import describe_model
from leaderboard.entrants import Entrants, entrants
from leaderboard.standings import BoardRow, Standings

MAX_ROWS_SHOWN = 3


class DomainScore(NamedTuple):
    name: str
    pass_at_1: Figure
    # Of any agent that could be ranked on the board.
    best: float | None


@dataclass(frozen=True)
class Benchmark:
    """A board as it stands with no filter."""

    board: Board
    entrants: Entrants

    @property
    def title(self) -> str:
        return board_title(self.board)

    @property
    def short_title(self) -> str:
        return self.title.partition(" (")[0]

    @cached_property
    def standings(self) -> Standings:
        return self.entrants.standings(self.board.trials_per_task, "", Scope.SIMILAR)

    @property
    def tasks(self) -> int:
        return self.entrants.members[0].scores.tasks

    @cached_property
    def ranked(self) -> list[BoardRow]:
        """Each model's best row, best first. Copies of one trial show nothing of pass^k."""
        best = (rows[0] for rows in self.standings.by_model.values())
        return [row for row in best if row.rank and not row.copies]

    @property
    def weight(self) -> int:
        """How many trials stand behind its ranks."""
        return self.standings.peers * self.board.task_count * self.board.trials_per_task

    def of(self, model: KnownModel) -> "Result | None":
        rows = self.standings.by_model.get(model)
        return Result(self, rows) if rows else None


@dataclass(frozen=True)
class Result:
    """One model on one board. Its best row comes first, and stands for it."""

    benchmark: Benchmark
    rows: list[BoardRow]

    @property
    def best(self) -> BoardRow:
        return self.rows[0]

    @cached_property
    def shown(self) -> list[BoardRow]:
        standings = self.benchmark.standings
        # For all models at once, which costs little more, and is then kept with the standings.
        standings.with_ranges(
            [r for own in standings.by_model.values() for r in own[:MAX_ROWS_SHOWN]]
        )
        return self.rows[:MAX_ROWS_SHOWN]

    @property
    def more(self) -> int:
        return len(self.rows[MAX_ROWS_SHOWN:])

    @property
    def has_peers(self) -> bool:
        return bool(self.best.rank) and self.benchmark.standings.peers > 1

    @property
    def shares_rank(self) -> bool:
        own = self.best
        level = (row for row in self.benchmark.standings.ranked if row.rank == own.rank)
        return any(row.entrant.agent != own.entrant.agent for row in level)

    @cached_property
    def domains(self) -> list[DomainScore]:
        """The weakest first."""
        row, best = self.best, self.benchmark.entrants.best_by_domain
        known = [
            (rate, DomainScore(name, own.figures.figure("pass_at_1"), best.get(name)))
            for name in row.scores.domains
            if (rate := (own := row.at(1, name)).usually) is not None
        ]
        return [each for _, each in sorted(known)] if len(known) > 1 else []


def boards_naming(aliases: Iterable[str]) -> QuerySet[Board]:
    """The largest first. A campaign that gives a model's name may still not be that model's."""
    stated = Coalesce(
        KeyTextTransform("spec", KeyTransform("agent", "run__cast")),
        "imported__stated_model",
        KeyTextTransform("model", KeyTransform("filing", "reported__figures")),
        "name",
        output_field=TextField(),
    )
    naming = access.published().alias(stated=stated).filter(stated__in=list(aliases))
    boards = Board.objects.filter(pk__in=naming.values("board")).select_related("suite")
    return boards.defer("suite__files").order_by(-F("task_count") * F("trials_per_task"), "-id")


def benchmarks(
    boards: Sequence[Board], members: dict[int, Entrants] | None = None
) -> list[Benchmark]:
    """Those with most behind their ranks come first."""
    members = members or entrants(boards)
    found = (Benchmark(board, members[board.pk]) for board in boards)
    return sorted(found, key=lambda each: -each.weight)


def results_of(model: KnownModel, among: Iterable[Benchmark]) -> list[Result]:
    found = filter(None, (each.of(model) for each in among))
    return sorted(found, key=lambda result: not result.has_peers)


def setting_of(row: BoardRow) -> str:
    """What sets this row apart from the model's others."""
    origin = row.campaign.origin
    if agent := origin.roles.get("agent"):
        return describe_model(agent) + ", at the operator's own address" * agent.own_endpoint
    if origin.filing:
        return origin.filing.effort and f"reasoning {origin.filing.effort}"
    return origin.agent_label if origin.has_trials else ""
