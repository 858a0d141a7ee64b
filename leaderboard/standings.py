"""A board's rows: who is on it, with what figures, and in what order."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import Q

from benchmark.models import Board, Campaign, Source
from benchmark.scoring.figures import Figures
from benchmark.scoring.metrics import task_pass_hat_k
from benchmark.scoring.report import money
from benchmark.scoring.statistics import by_passes, frontier, interval, rank_ranges
from benchmark.scoring.tallies import LATEST, ScoreFilter
from benchmark.scoring.task_scores import TaskScores, task_scores_of

# Each column that can be sorted, and whether more is better.
COLUMNS = {
    "pass_at_1": True,
    "pass_hat_k": True,
    "cost_per_dependable_task": False,
    "pass_at_k": True,
    "retention": True,
    "cost_per_success": False,
    "error_rate": False,
}
# Each cost, and the score that it buys.
FRONTIERS = {"cost_per_success": "pass_at_1", "cost_per_dependable_task": "pass_hat_k"}


@dataclass
class BoardRow:
    campaign: Campaign
    scores: TaskScores
    figures: Figures
    rank: int | None = None
    rank_range: tuple[int, int] | None = None

    @property
    def complete(self) -> bool:
        return self.scores.complete

    @property
    def contends(self) -> bool:
        return self.complete and not self.campaign.scripted

    def value(self, column: str) -> float | None:
        return self.figures.value(column)

    def at(self, k: int, domain: str = "") -> "BoardRow":
        return row_of(self.campaign, self.scores, k, domain)


def row_of(campaign: Campaign, scores: TaskScores, k: int, domain: str = "") -> BoardRow:
    return BoardRow(campaign, scores, scores.figures(campaign, k, domain, interval))


def own_row(campaign: Campaign) -> BoardRow:
    """A campaign apart from any board's view."""
    return row_of(campaign, task_scores_of([campaign])[campaign.pk], campaign.board.trials_per_task)


def entrants(
    boards: Sequence[Board], score_filter: ScoreFilter = LATEST
) -> dict[int, list[tuple[Campaign, TaskScores]]]:
    """By board id: its public campaigns, and the baselines of its suite."""
    baselines = Q(board__source=Source.BASELINE, board__suite__in={b.suite_id for b in boards})
    campaigns = Campaign.objects.filter(Q(board__in=boards) | baselines, public=True)
    found = list(campaigns.prefetch_related("board").defer("cast", "harness").order_by("id"))
    scores = task_scores_of(found, score_filter)
    # Unpublished ones count too, or the best of many tries could pass for the only one.
    begun = Campaign.objects.filter(board__in=boards, owner__isnull=False, revision__gt=0)
    tries = Counter(begun.values_list("board", "owner"))
    for each in found:
        each.owner_tries = tries[each.board_id, each.owner_id] if each.owner_id else None
    return {
        board.pk: [
            (each, scores[each.pk])
            for each in found
            if each.board_id == board.pk
            or (
                each.board.source == Source.BASELINE
                and each.board.suite_id == board.suite_id
                and each.board.conditions.faults == board.conditions.faults
            )
        ]
        for board in boards
    }


def standings(
    members: list[tuple[Campaign, TaskScores]], k: int, domain: str = ""
) -> list[BoardRow]:
    """Ranked by pass^k. Equal scores share a rank; the unranked come last, baselines after all."""
    rows = [row_of(campaign, scores, k, domain) for campaign, scores in members]
    rows = sort_rows(sort_rows(rows, "pass_at_1"), "pass_hat_k")
    ranked = [row for row in rows if row.contends and row.figures.pass_hat_k]
    firsts: dict[float | None, int] = {}
    for place, row in enumerate(ranked, 1):
        row.rank = firsts.setdefault(row.value("pass_hat_k"), place)
    if ranked and not ranked[0].campaign.reported:
        passes = np.array([row.scores.group(domain).passes for row in ranked])
        values = by_passes(task_pass_hat_k, ranked[0].campaign.board.trials_per_task, k)[passes]
        for row, extent in zip(ranked, rank_ranges(values), strict=True):
            row.rank_range = extent
    return rows


def sort_rows(rows: list[BoardRow], column: str, reverse: bool = False) -> list[BoardRow]:
    """Best first. An unknown is never best, and never worst either: it comes last both ways."""
    sign = -1 if COLUMNS[column] != reverse else 1

    def order(row: BoardRow) -> tuple[bool, bool, bool, float]:
        value = row.value(column)
        return row.campaign.scripted, not row.complete, value is None, sign * (value or 0)

    return sorted(rows, key=order)


def cost_frontier(rows: list[BoardRow], cost: str) -> list[tuple[BoardRow, float, float, bool]]:
    """Each contender with a known cost: that cost, its score, and whether it is on the frontier."""
    points = [
        (row, price, score)
        for row in rows
        if row.contends
        and (price := row.value(cost)) is not None
        and (score := row.value(FRONTIERS[cost])) is not None
    ]
    flags = frontier([point[1:] for point in points])
    return [(*point, flag) for point, flag in zip(points, flags, strict=True)]


def domains_of(members: list[tuple[Campaign, TaskScores]]) -> list[str]:
    lists = ((campaign.reported or scores).domains for campaign, scores in members)
    return list(dict.fromkeys(domain for domains in lists for domain in domains if domain))


def as_record(row: BoardRow) -> dict[str, Any]:
    """A row as the API and the downloads give it."""
    campaign, figures = row.campaign, row.figures
    best, worst = row.rank_range or (None, None)
    record = {
        "rank": row.rank,
        "rank_best": best,
        "rank_worst": worst,
        "campaign": campaign.slug,
        "name": campaign.name,
        "source": Source.BASELINE.value if campaign.scripted else campaign.board.source,
        "weights": campaign.weights or None,
        "owner_campaigns": campaign.owner_tries,
        "complete": row.complete,
        "dependable_tasks": figures.dependable,
        "pending": None if campaign.reported else figures.pending,
        "overturned": None if campaign.reported else figures.overturned,
        "cost_usd": money(figures.cost),
        "discarded_attempts": None if campaign.reported else campaign.restarts,
    }
    for column in COLUMNS:
        record[column] = row.value(column)
        if column != "retention":
            figure = getattr(figures, column)
            record |= {f"{column}_{end}": getattr(figure, end, None) for end in ("low", "high")}
    return record
