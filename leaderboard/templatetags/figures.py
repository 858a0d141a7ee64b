"""Figures with their intervals. In Python, because a board has hundreds of such cells."""

from html import escape
from typing import Any

from django import template
from django.utils.safestring import SafeString

from benchmark.models import Board, Campaign
from benchmark.scoring.figures import Estimate
from benchmark.scoring.metrics import OutcomeCounts
from benchmark.scoring.wording import (
    NONE,
    counted,
    dollar_change,
    dollars,
    percent,
    points,
    unit_cost,
)
from leaderboard.standings import BoardRow

register = template.Library()
register.filter(points)
register.filter(dollar_change)


def _with_interval(value: str, interval: str) -> SafeString:
    small = f" <small>{escape(interval)}</small>" if interval else ""
    return SafeString(f"<b>{escape(value)}</b>{small}")


@register.filter
def rate(figure: Estimate | None) -> SafeString:
    if not figure:
        return _with_interval(NONE, "")
    if figure.low is None or figure.high is None:
        return _with_interval(percent(figure.value), "")
    interval = f"{percent(figure.low)}–{percent(figure.high)}".replace("%", "")
    return _with_interval(percent(figure.value), interval)


@register.filter
def price(figure: Estimate | None, total: float | None) -> SafeString:
    known = figure and figure.low is not None
    interval = f"{dollars(figure.low)}–{dollars(figure.high)}" if figure and known else ""
    return _with_interval(unit_cost(figure.value if figure else None, total), interval)


@register.filter
def bar(figure: Any) -> SafeString:
    """A share from 0 to 1, with its interval as a whisker. The number stands beside it."""
    if figure is None:
        return SafeString("")
    share = figure if isinstance(figure, Estimate) else Estimate(figure)
    whisker = ""
    if share.low is not None and share.high is not None:
        whisker = f'<path d="M{share.low * 100:.1f} 0v10m0-5H{share.high * 100:.1f}m0-5v10"/>'
    return SafeString(
        '<svg class="bar" viewBox="0 0 100 10" preserveAspectRatio="none" aria-hidden="true">'
        '<rect y="2" width="100" height="6"/>'
        f'<rect y="2" width="{share.value * 100:.1f}" height="6"/>{whisker}</svg>'
    )


@register.filter
def passes(outcomes: OutcomeCounts) -> SafeString:
    gaps = {"pending": outcomes.pending, "not run": outcomes.missing}
    notes = ", ".join(f"{count:,} {name}" for name, count in gaps.items() if count)
    return _with_interval(f"{outcomes.passed}/{outcomes.trials}", notes)


@register.filter
def figure_cells(row: BoardRow, columns: list[str]) -> SafeString:
    figures = row.figures

    def cell(column: str) -> str:
        figure = getattr(figures, column)
        if column == "retention":
            return escape(percent(figure))
        if column.startswith("cost"):
            return price(figure, figures.cost)
        if column == ("pass_hat_k" if "pass_hat_k" in columns else "pass_at_1"):
            return f'<div class="barred">{bar(figure)}<div>{rate(figure)}</div></div>'
        return rate(figure)

    return SafeString("".join(f'<td class="{column}">{cell(column)}</td>' for column in columns))


@register.filter
def tags(row: BoardRow, board: Board) -> list[tuple[str, bool]]:
    """What qualifies a row on a board, and whether each is a warning."""
    campaign, own, outcomes = row.campaign, row.campaign.board, row.scores.outcomes
    found = [("scripted baseline" if campaign.scripted else own.source, False)]
    if campaign.verified == Campaign.Verified.YES:
        found.append(("verified", False))
    elif campaign.verified == Campaign.Verified.DIFFERS:
        found.append(("differs from its replay", True))
    if own.conditions.faults:
        found.append(("injected faults", True))
    if organisation := campaign.provenance.get("organisation"):
        found.append((organisation, False))
    if tries := campaign.owner_tries:
        found.append(
            (
                f"1 of {tries} by its submitter" if tries > 1 else "its submitter's only run",
                tries > 1,
            )
        )
    if campaign.provenance.get("declared_cost"):
        found.append(("declared cost", False))
    elif campaign.provenance.get("declared_price"):
        found.append(("declared price", False))
    if campaign.cost_is_doubtful:
        found.append(("doubtful cost", True))
    if campaign.weights == "open":
        found.append(("open weights", False))
    if (own.trials_per_task, own.conditions.tasks) != (
        board.trials_per_task,
        board.conditions.tasks,
    ):
        found.append(
            (f"ran {own.task_count - row.scores.retired:,} tasks × {own.trials_per_task}", True)
        )
    if row.scores.stopped_early:
        found.append((f"stopped early: all but pass^{row.k} estimated", True))
    if row.scores.owed:
        found.append((f"incomplete: {outcomes.trials:,} of {outcomes.planned:,}", True))
    if campaign.restarts:
        found.append((f"{campaign.restarts:,} restarted", True))
    if row.figures.pending:
        found.append((f"{row.figures.pending:,} pending", False))
    if row.scores.retired:
        found.append((f"{counted(row.scores.retired, 'task')} retired", False))
    if row.figures.overturned:
        found.append((f"{row.figures.overturned:,} overturned", False))
    return found
