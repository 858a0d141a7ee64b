"""Writes one billed reply.

This is plain SQL because it runs for every reply of every trial, and building the same four
queries through the ORM takes a sixth of a worker's CPU.
"""

from dataclasses import dataclass

from django.db import connection

from benchmark.models import Spend
from sandbox.trace import Usage

_INSERT = """
    INSERT INTO benchmark_spend (
        campaign_id, trial_id, attempt, receipt, role, cost, input, cache_read, cache_write, output
    ) VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s)
"""


@dataclass(frozen=True)
class Bill:
    role: str
    usage: Usage | None
    cost: float | None
    # A bill that comes again with the same receipt is not counted again.
    receipt: int | None


def write(
    campaign_id: int, trial_id: int | None, attempt: int, bill: Bill
) -> tuple[str, float | None]:
    """Call this in a transaction. It locks the campaign, and returns its status and budget."""
    role, used = Spend.Role(bill.role).value, bill.usage
    tokens = [used.input, used.cache_read, used.cache_write, used.output] if used else [None] * 4
    lock = "FOR UPDATE" if connection.features.has_select_for_update else ""
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT status, budget_usd FROM benchmark_campaign WHERE id = %s {lock}", [campaign_id]
        )
        status, budget = cursor.fetchone()
        cursor.execute(
            "SELECT 1 FROM benchmark_spend WHERE trial_id = %s AND receipt = %s",
            [trial_id, bill.receipt],
        )
        if not cursor.fetchone():
            row = [campaign_id, trial_id, attempt, bill.receipt, role, bill.cost, *tokens]
            cursor.execute(_INSERT, row)
            # An unknown cost is null, and so is every sum that it enters.
            cursor.execute(
                f"UPDATE benchmark_campaign SET {role}_cost = {role}_cost + %s WHERE id = %s",
                [bill.cost, campaign_id],
            )
    return status, budget
