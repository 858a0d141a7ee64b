"""A running trial's journal, in the database."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from django.db import transaction

from benchmark.jobs.budget import Bill, budget_of, cost_of
from benchmark.jobs.database_threads import in_database, outside_transactions
from benchmark.jobs.kind import Part
from benchmark.models import Job
from benchmark.models.plain_sql import locking, rows
from benchmark.runs import spending
from sandbox.episode.journal import Journal, JournalEntry, decode, encode
from sandbox.errors import Interrupted
from sandbox.providers.config import ModelConfig
from sandbox.trace import Usage

# It writes only while the claim holds, and is harmless to repeat.
_APPEND = """
    INSERT INTO benchmark_journalrow (trial_id, position, data)
    SELECT item, %s, %s FROM benchmark_claim WHERE id = %s {}
    ON CONFLICT (trial_id, position) DO UPDATE SET data = excluded.data RETURNING position
"""


class StoredJournal(Journal):
    def __init__(
        self, job: Job, part: Part, roles: dict[str, ModelConfig], stored: Iterable[bytes]
    ) -> None:
        super().__init__(decode(bytes(data)) for data in stored)
        self._job, self._part, self._roles = job, part, roles

    def append(self, entry: JournalEntry) -> None:
        row = self._part.claim_id, len(self.entries), encode(entry)
        held = (
            self._pay(lambda: _append(*row)) if self.bills else outside_transactions(_append, *row)
        )
        if not held:
            raise Interrupted("Another worker has taken the trial over.")
        super().append(entry)

    def store_bills(self) -> None:
        """For replies that were billed and gave no step."""
        if self.bills:
            self._pay(lambda: True)

    def _pay(self, also: Callable[[], bool]) -> bool:
        """Money is recorded whether or not the claim still holds."""
        bills = [self._bill(role, usage) for role, usage in self.bills]

        def write() -> tuple[bool, bool]:
            with transaction.atomic():
                return spending.record(self._job, bills, self._part.item), also()

        going, result = in_database(write)
        self.bills.clear()
        if not going:
            self._part.halt()
            self.budget_spent = bool(in_database(budget_of, self._job).obstacle)
        return result

    def _bill(self, role: str, usage: Usage) -> Bill:
        """A lab cannot price our user or judge, so with no price they count at its agent's."""
        bill = Bill.of(role, self._roles[role], usage)
        if self._job.budget_usd is None or self._roles[role].has_price:
            return bill
        return replace(bill, estimate=cost_of(self._roles["agent"], usage))


def _append(claim_id: int, position: int, data: bytes) -> bool:
    # The lock makes a worker that takes the trial over wait for this entry, and so see it.
    return bool(rows(_APPEND.format(locking("SHARE")), position, data, claim_id))
