"""A board's row as the API and the downloads give it."""

from typing import Any

from benchmark.models import Import, Source
from benchmark.scoring.replayed import counts_by_replay
from benchmark.scoring.report import money
from leaderboard.standings import COLUMNS, BoardRow


def as_record(row: BoardRow) -> dict[str, Any]:
    campaign, figures = row.campaign, row.figures
    best, worst = row.rank_range or (None, None)
    record: dict[str, Any] = {
        "rank": row.rank,
        "rank_best": best,
        "rank_worst": worst,
        "campaign": campaign.slug,
        "name": campaign.name,
        "source": Source.BASELINE.value if campaign.scripted else campaign.board.source,
        "weights": campaign.weights or None,
        "owner_campaigns": campaign.owner_tries,
        "complete": row.complete,
        "dependable_tasks": figures.value("dependable"),
        "pending": row.entrant.own_scores.group(row.domain).ran.pending,
        "overturned": figures.overturned,
        "cost_usd": money(figures.cost),
        "discarded_attempts": campaign.restarts,
    }
    if not row.scores.has_trials:
        record |= {"pending": None, "discarded_attempts": None}
    for column in COLUMNS:
        record[column], found = figures.value(column), figures.intervals.get(column)
        if column != "retention":
            record |= {f"{column}_{end}": getattr(found, end, None) for end in ("low", "high")}
    verification = campaign.origin.verification
    record["verified"] = None if verification is None else verification == Import.Verified.YES
    record["estimated"] = figures.estimated
    record["unranked"] = row.unranked and row.unranked.value
    record["pooled_campaigns"] = row.entrant.pooled
    record["cost_declared"] = row.entrant.cost_declared
    for column in COLUMNS:
        span = figures.range(column)
        record |= {f"{column}_{end}": getattr(span, end, None) for end in ("least", "most")}
    record["copies"] = row.scores.copies if row.scores.has_trials else None
    filing, credit = campaign.origin.filing, campaign.origin.credit
    record["model"] = row.entrant.model and row.entrant.model.slug
    record["reported_by"] = credit and credit.author or None
    record["source_url"] = credit and credit.source or None
    record["setup"] = filing and str(filing.setup)
    for caveat in ("modified_prompts", "omitted_questions"):
        record[caveat] = filing and getattr(filing.setup, caveat)
    record["by_replay"] = counts_by_replay(campaign)
    record["sender"] = campaign.owner and str(campaign.owner)
    return record
