"""The agents that no other beats in both cost and score."""

from typing import NamedTuple

from benchmark.scoring.statistics import frontier
from leaderboard.standings import BoardRow, Entrant, by_dependability


class PricePoint(NamedTuple):
    entrant: Entrant
    price: float
    score: float
    on_frontier: bool


def frontiers(members: list[Entrant], n: int, domain: str) -> dict[str, list[PricePoint]]:
    """By cost: each contender whose cost can be trusted.

    Those on the frontier come first, and otherwise the most dependable.
    """
    rows = [BoardRow(each, n, domain) for each in members if not each.obstacle]
    rows.sort(key=by_dependability)
    varying = [row for row in rows if not row.copies] or rows
    scores = {
        "cost_per_success": {row: row.usually for row in rows},
        "cost_per_dependable_task": {row: row.always for row in varying},
    }
    return {cost: _cost_frontier(cost, bought) for cost, bought in scores.items()}


def _cost_frontier(cost: str, scores: dict[BoardRow, float | None]) -> list[PricePoint]:
    points = {
        row.entrant: (price, score)
        for row, score in scores.items()
        if score is not None
        and not row.entrant.cost_declared
        and (price := row.value(cost)) is not None
    }
    best = frontier(list(points.values()))
    found = (PricePoint(each, *points[each], flag) for each, flag in zip(points, best, strict=True))
    return sorted(found, key=lambda point: not point.on_frontier)
