"""What an agent scores by leaving every record alone."""

import functools

from benchmark.models import Campaign, Task


def idle_score(campaign: Campaign) -> float | None:
    """At most, since a rubric may still object. None while some task's change is unknown."""
    # Some formats show a task's change only as its first trial runs, so verdicts count too.
    stamp = campaign.created_at, campaign.revision, campaign.board.suite.revision
    return _idle_score(campaign.pk, stamp)


@functools.lru_cache(maxsize=1024)
def _idle_score(campaign_id: int, stamp: object) -> float | None:
    """Kept until the `stamp` changes, since reading every task would slow a campaign's page."""
    tasks = Task.objects.filter(tallies__campaign=campaign_id, retired_in=None).only("content")
    idle = [task.requires_no_change for task in tasks]
    return idle.count(True) / len(idle) if idle and None not in idle else None
