from collections.abc import Collection


def total_cost(costs: Collection[float | None]) -> float | None:
    """Unknown if any of them is."""
    return None if None in costs else sum(cost or 0 for cost in costs)
