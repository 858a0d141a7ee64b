"""The marks of a board's charts that are quicker to write in Python than in a template."""

from django import template
from django.utils.safestring import SafeString

from leaderboard.charts.drawing import Spread

register = template.Library()


@register.filter
def spread_line(spread: Spread) -> SafeString:
    """From always to once. Where an end is unknown, a dashed line runs on to a question mark."""
    middle = f"{spread.usually:.1%}"
    marks = []
    for name, rate, limit in (("always", spread.always, "0%"), ("once", spread.once, "100%")):
        end = limit if rate is None else f"{rate:.1%}"
        kind = "unknown" if rate is None else "known"
        marks.append(f'<line class="{kind}" x1="{middle}" x2="{end}" y1="50%" y2="50%"/>')
        marks.append(
            f'<text x="{end}" y="50%">?</text>'
            if rate is None
            else f'<circle class="{name}" cx="{end}" cy="50%" r="5"/>'
        )
    marks.append(f'<line class="usually" x1="{middle}" x2="{middle}" y1="10%" y2="90%"/>')
    return SafeString(f'<svg class="spread" aria-hidden="true">{"".join(marks)}</svg>')
