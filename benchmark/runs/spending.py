"""Records a campaign's billed replies, and charges the job that asked for them."""

from collections.abc import Sequence

from django.db import transaction

from benchmark.jobs import budget
from benchmark.models import Job, Trial
from benchmark.models.costs import total_cost
from benchmark.models.plain_sql import rows
from benchmark.models.reply_counts import ReplyCounts

_TOKENS = ("input", "cache_read", "cache_write", "output")
_KNOWN = "SELECT 1 FROM benchmark_spend WHERE trial_id = %s AND receipt = %s"
_AGENTS = """SELECT cost, input, cache_read, cache_write FROM benchmark_spend
    WHERE trial_id = %s AND role = 'agent' """
_INSERT = """
    INSERT INTO benchmark_spend (
        campaign_id, trial_id, receipt, role, cost, estimate, input, cache_read, cache_write, output
    ) VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s)
"""
# An unknown cost is null, and so is every sum that it enters.
_ADD = {
    role: f"UPDATE benchmark_campaign SET {role}_cost = {role}_cost + %s WHERE id = %s"
    for role in ("agent", "user", "judge")
} | {
    "overhead": "UPDATE benchmark_run SET overhead_cost = overhead_cost + %s WHERE campaign_id = %s"
}


@transaction.atomic(savepoint=False)
def record(job: Job, bills: Sequence[budget.Bill], trial_id: int | None = None) -> bool:
    """Says whether the job may go on."""
    new = []
    for bill in (each for each in bills if not rows(_KNOWN, trial_id, each.receipt)):
        role, tokens = str(bill.role), [getattr(bill.usage, name, None) for name in _TOKENS]
        rows(_ADD[role], bill.cost, job.campaign_id)
        row = job.campaign_id, trial_id, bill.receipt, role, bill.cost, bill.estimate
        rows(_INSERT, *row, *tokens)
        new.append(bill)
    return budget.charge(job.pk, new)


def agent_totals(trial: Trial) -> tuple[float | None, ReplyCounts]:
    """The cost of a trial's agent, and its tokens."""
    billed = rows(_AGENTS, trial.pk)
    fresh, read, written = (sum(row[at] or 0 for row in billed) for at in (1, 2, 3))
    tokens = ReplyCounts(prompt_tokens=fresh + read + written, cached_tokens=read)
    return total_cost([row[0] for row in billed]), tokens
