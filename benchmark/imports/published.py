"""The figures that every site starts with: ThinkingBox-Bench's, and tau2-bench's leaderboard."""

import csv
from datetime import date
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from benchmark.imports.readers import tau_submission, totals_table
from benchmark.imports.readers.table import Sheet
from benchmark.imports.reported import Entry, Publication, PublishedTotals, store_reported
from benchmark.models import Board, Campaign, Source

# The text submissions to Sierra's leaderboard at this commit (MIT), with a row for each domain.
TAU2_FILE = Path(__file__).with_name("tau2-published.csv")
_TAU2_SOURCE = (
    "https://github.com/sierra-research/tau2-bench/blob/a2c024725189473d2d7cea3a5cfdbcc67478e41f"
    "/web/leaderboard/public/submissions"
)
THINKINGBOX_FILE = Path(__file__).with_name("thinkingbox-published.csv")
PUBLICATION = Publication(
    suite="thinkingbox-bench",
    tasks=507,
    trials=20,
    publisher="Microsoft and Hugging Face",
    url="https://huggingface.co/blog/microsoft/thinkingbox",
    published=date(2026, 10, 3),
    note=(
        "Costs are the publishers' estimates at list prices. An empty figure was not in the "
        "sources read. GPT-5.4's count of tasks passed at least once is the 91.12% reported for "
        "arXiv:2608.19741."
    ),
    title="ThinkingBox-Bench",
)


def shipped() -> QuerySet[Campaign]:
    of_tau2 = Q(reported__figures__filing__url__startswith=_TAU2_SOURCE)
    reported = Campaign.objects.filter(board__source=Source.REPORTED)
    return reported.filter(of_tau2 | Q(board__suite__digest=PUBLICATION.digest))


def ensure_published() -> Board:
    """Stores whatever is lacking, and returns ThinkingBox's board."""
    with TAU2_FILE.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    if shipped().count() < len(entries()) + len(rows):
        with transaction.atomic():
            for publication, own in [(PUBLICATION, entries()), *_tau2_boards(rows)]:
                store_reported(publication, own, {"format": "published totals"})
    return Board.objects.get(
        source=Source.REPORTED, suite__digest=PUBLICATION.digest, suite__name=PUBLICATION.suite
    )


def _tau2_boards(rows: list[dict[str, str]]) -> PublishedTotals:
    """Each row is read as its submission.json would be, so importing that adds nothing."""
    boards: dict[tuple[str, str], tuple[Publication, list[Entry]]] = {}
    for line, row in enumerate(rows, 2):
        url = f"{_TAU2_SOURCE}/{row['submission']}/submission.json"
        given = {column: cell or None for column, cell in row.items()}
        for publication, own in tau_submission.read(line, _as_submitted(given), url):
            key = publication.suite, publication.digest
            boards.setdefault(key, (publication, []))[1].extend(own)
    return list(boards.values())


def _as_submitted(row: dict[str, Any]) -> dict[str, Any]:
    return {
        "model_name": row["model"],
        "submitting_organization": row["submitted_by"],
        "submission_date": row["date"],
        "submission_type": row["type"],
        "reasoning_effort": row["reasoning_effort"],
        "results": {row["domain"]: row | {"retrieval_config": row["retrieval"]}},
        "methodology": row | {"tau2_bench_version": row["version"], "verification": row},
    }


def entries() -> list[Entry]:
    """ThinkingBox-Bench's."""
    # Guessing its encoding, as for an upload, would cost every site 26 MB for good.
    sheet = Sheet(THINKINGBOX_FILE.read_text(encoding="utf-8"), totals_table.is_header)
    return totals_table.read(sheet, PUBLICATION.tasks)
