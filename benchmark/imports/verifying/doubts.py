"""What keeps a file from being verified although its trials replay as recorded.

A migration calls these with its own models, so they import none.
"""

from collections.abc import Iterator
from enum import StrEnum
from typing import Any

from django.db.models import QuerySet

from benchmark.models.batches import in_batches
from benchmark.trials import archive
from benchmark.trials.copies import gist
from sandbox.text import canonical

_BATCH = 50


class Doubt(StrEnum):
    """As a `Mismatch` that does not contradict, it leaves a trial unchecked."""

    COPY = "copy"
    EDITED_TASK = "edited_task"
    ONLY_ERRORS = "only_errors"
    OWN_JUDGE = "own_judge"


def mark_doubts(verification: Any) -> None:
    """Call this once every trial has been replayed."""
    agreeing = verification.checks.filter(result="agree")
    graded = verification.checks.exclude(trial__outcome="error")
    if not graded.exists():
        agreeing.update(result="unchecked", mismatch=Doubt.ONLY_ERRORS)
    # A copy of a failure raises no score.
    for pk, original in _copies(agreeing.filter(trial__outcome__in=("pass", "pending"))):
        detail = f"It repeats trial {original} word for word, apart from ids, times and numbers."
        agreeing.filter(pk=pk).update(
            result="unchecked", mismatch=Doubt.COPY, detail=detail, judged=False
        )
    # Whoever sends a file can write its judge's answers. The operator answers for their own.
    of_a_lab = agreeing.filter(trial__campaign__owner__is_superuser=False)
    of_a_lab.filter(judged=True).update(result="unchecked", mismatch=Doubt.OWN_JUDGE)


def _copies(checks: QuerySet[Any]) -> Iterator[tuple[int, int]]:
    """Each check whose trial repeats an earlier one of its task, with that one's number."""
    first: dict[tuple[int, str, str], int] = {}
    counted = checks.filter(trial__attempts__discarded_because="").order_by("trial__number", "id")
    rows = counted.values_list("pk", "task", "trial__number", "trial__attempts__evidence")
    for batch in in_batches(rows, _BATCH):
        for pk, task, number, stored in batch:
            # Two variants are two questions, even where only their numbers differ.
            alike = task, canonical(archive.variant_in(stored)), gist(archive.steps_in(stored))
            original = first.setdefault(alike, number)
            if original != number:
                yield pk, original


def absent_tasks(verification: Any) -> QuerySet[Any]:
    """The suite's tasks that the file's scores leave out, in the domains that it covers."""
    scored = verification.checks.exclude(task=None).filter(trial__task__retired_in=None)
    tasks = verification.suite.tasks.filter(retired_in=None)
    return tasks.filter(domain__in=scored.values("task__domain")).exclude(
        pk__in=scored.values("task")
    )
