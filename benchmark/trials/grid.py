"""Trials as a grid of links. A template loop over 10,140 cells would take a quarter of a second."""

from collections.abc import Iterable
from html import escape

from django.utils.safestring import SafeString, mark_safe

from benchmark.models import Campaign, Tally

SYMBOLS = {"P": "✓", "F": "✕", "E": "!", "W": "?"}


def cells(campaign: Campaign, task_id: int, marks: str, focusable: bool = True) -> SafeString:
    base = f"{campaign.get_absolute_url()}{task_id}/"
    stop = "" if focusable else " tabindex=-1"
    return mark_safe(
        "".join(
            f'<a href="{base}{number}/" class={mark}{stop}>{SYMBOLS[mark]}</a>'
            if mark in SYMBOLS
            else "<i></i>"
            for number, mark in enumerate(marks, campaign.first_trial)
        )
    )


def grid(campaign: Campaign, tallies: Iterable[tuple[int, str, str]]) -> SafeString:
    """From each task's id, name and marks. Tab stops at tasks; `site.js` adds the arrow keys."""
    return mark_safe(
        "".join(
            f'<li><a class=task href="/tasks/{task_id}/" title="{escape(name)}">'
            f"{escape(name.rpartition('.py:')[2])}</a>"
            f"<span class=cells>{cells(campaign, task_id, marks, focusable=False)}</span>"
            f"<span class=count>{marks.count(Tally.MARKS['pass'])}/{len(marks)}</span></li>"
            for task_id, name, marks in tallies
        )
    )
