"""Figures with their intervals. In Python, because a board has seven hundred such cells."""

from html import escape
from typing import Any

from django import template
from django.utils.safestring import SafeString

from benchmark.models import Board
from benchmark.scoring.figures import Estimate
from benchmark.scoring.wording import NONE, dollars, percent, unit_cost
from leaderboard.standings import BoardRow

register = template.Library()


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
def points(change: float) -> str:
    return f"{change * 100:+.1f}".replace("-", "−") if change else "0.0"


@register.filter
def dollar_change(change: float) -> str:
    change = round(change, 9)
    return ("+" if change > 0 else "−" if change else "") + dollars(abs(change))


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
def figure_cells(row: BoardRow) -> SafeString:
    figures = row.figures
    cells = (
        rate(figures.pass_at_1),
        f'<div class="barred">{bar(figures.pass_hat_k)}<div>{rate(figures.pass_hat_k)}</div></div>',
        price(figures.cost_per_dependable_task, figures.cost),
        rate(figures.pass_at_k),
        escape(percent(figures.retention)),
        price(figures.cost_per_success, figures.cost),
        rate(figures.error_rate),
    )
    return SafeString("".join(f"<td>{cell}</td>" for cell in cells))


@register.filter
def tags(row: BoardRow, board: Board) -> list[tuple[str, bool]]:
    """What qualifies a row on a board, and whether each is a warning."""
    campaign, own, outcomes = row.campaign, row.campaign.board, row.scores.outcomes
    found = [("scripted baseline" if campaign.scripted else own.source, False)]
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
    if campaign.provenance.get("declared_price"):
        found.append(("declared price", False))
    if campaign.weights == "open":
        found.append(("open weights", False))
    if (own.trials_per_task, own.conditions.tasks) != (
        board.trials_per_task,
        board.conditions.tasks,
    ):
        found.append((f"ran {own.task_count:,} tasks × {own.trials_per_task}", True))
    if not row.complete:
        found.append((f"incomplete: {outcomes.trials:,} of {outcomes.planned:,}", True))
    if campaign.restarts:
        found.append((f"{campaign.restarts:,} restarted", True))
    if row.figures.pending:
        found.append((f"{row.figures.pending:,} pending", False))
    if row.figures.overturned:
        found.append((f"{row.figures.overturned:,} overturned", False))
    return found
