"""Long reads that hold no cursor, so that a download can wait for its reader at no cost."""

from array import array
from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet


def packed(counts: list[int]) -> "array[int]":
    """Whole numbers from 0 up, in as few bytes each as the largest needs."""
    most = max(counts, default=0)
    return array(next(code for code in "BHIQ" if most < 256 ** array(code).itemsize), counts)


def in_batches(rows: QuerySet[Any, Any], size: int) -> Iterator[list[Any]]:
    """The rows in their order. Any thread may ask for the next batch, on any connection."""
    ids = packed(list(rows.values_list("pk", flat=True)))
    for start in range(0, len(ids), size):
        yield list(rows.filter(pk__in=ids[start : start + size]))
