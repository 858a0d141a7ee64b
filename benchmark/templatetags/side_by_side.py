from collections.abc import Iterable
from typing import Any

from django import template
from django.db.models import Q

from accounts.roles import Viewer
from benchmark import access
from benchmark.models import Campaign
from benchmark.scoring.figures import Figure
from benchmark.scoring.side_by_side import SideBySide
from benchmark.scoring.wording import show

register = template.Library()
_MOST = 8


@register.simple_tag
def side_by_side(of: Campaign | Iterable[Any], viewer: Viewer) -> list[SideBySide]:
    """Of a campaign or a model's results, be they a submission's totals or its trials."""
    ids = [of.pk] if isinstance(of, Campaign) else [r.campaign.pk for o in of for r in o.shown]
    visible = access.campaigns(viewer)
    runs = visible.filter(Q(pk__in=ids) | Q(imported__claimed__in=ids))
    runs = runs.filter(imported__claimed__in=visible.values("pk")).order_by("id")
    return [
        SideBySide.of(run.imported.claimed.campaign, run)
        for run in runs.select_related("imported__claimed__campaign")[:_MOST]
        if run.imported.claimed
    ]


@register.filter
def written(figure: Figure) -> str:
    return show(figure).text
