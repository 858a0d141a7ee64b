"""What a running campaign is likely to cost and to take."""

import math
import statistics
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from benchmark.models import Campaign, Trial, WorkerHeartbeat
from benchmark.trials import archive

_RECENT = 100
# Student's t at 97.5%, by the number of trials.
_T = {2: 12.71, 3: 4.30, 4: 3.18, 5: 2.78}


@dataclass(frozen=True)
class Forecast:
    trials: int
    # Low and high. The cost is None where the agent's price is unknown.
    cost: tuple[float, float] | None
    seconds: tuple[float, float]


def likely_mean(sample: list[float]) -> tuple[float, float]:
    """A 95% t interval, never narrower than a quarter each way nor lower than half the least."""
    mean = statistics.fmean(sample)
    spread = (
        _T[len(sample)] * statistics.stdev(sample) / math.sqrt(len(sample)) if sample[1:] else mean
    )
    margin = max(spread, mean / 4)
    return max(mean - margin, min(sample) / 2), mean + margin


def forecast(campaign: Campaign) -> Forecast | None:
    """For the whole campaign, from its first few graded trials."""
    graded = campaign.trials.exclude(outcome__in=("", "error")).order_by("id")
    if not (trials := list(graded[: max(_T)])):
        return None
    costs: dict[int | None, float] = defaultdict(float)
    for trial, cost in campaign.spends.filter(trial__in=trials).values_list("trial", "cost"):
        costs[trial] += cost or 0
    traces = (evidence.trace for each in trials if (evidence := archive.evidence_of(each)))
    durations = [sum(step.seconds or 0 for step in trace.steps) for trace in traces]
    total = campaign.board.task_count * campaign.board.trials_per_task
    low, high = (total * each for each in likely_mean([costs[each.pk] for each in trials]))
    soon, late = (total * each / campaign.concurrency for each in likely_mean(durations))
    return Forecast(len(trials), None if campaign.agent_cost is None else (low, high), (soon, late))


def seconds_left(campaign: Campaign, remaining: int, since: datetime | None) -> float | None:
    """At the pace of the latest trials. It has run without a break `since` then."""
    start = timezone.now() - timedelta(minutes=30)
    recent = campaign.trials.filter(finished_at__gt=max(start, since or start))
    times = list(recent.order_by("-finished_at").values_list("finished_at", flat=True)[:_RECENT])
    if len(times) < 3 or times[-1] is None:
        return None
    return remaining * (timezone.now() - times[-1]).total_seconds() / len(times)


def holdup(campaign: Campaign) -> str:
    if settings.PRODUCTION and not WorkerHeartbeat.objects.hold(suite := campaign.board.suite):
        return f"No worker holds the suite {suite} yet."
    return campaign.delay


def why_it_waits(campaign: Campaign) -> str:
    """Of a campaign whose status is running."""
    if cause := holdup(campaign):
        return cause
    if not campaign.trials.filter(status=Trial.Status.RUNNING).exists():
        return "No worker has taken a trial of it yet."
    return ""
