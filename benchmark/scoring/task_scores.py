"""A campaign's scores, overall and by domain. Every figure that is shown comes through here."""

import threading
from array import array
from collections import OrderedDict, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from math import fsum
from typing import Any

from benchmark.models import Campaign
from benchmark.scoring.figures import (
    Figures,
    IntervalMethod,
    counted_figures,
    reported_figures,
    stopped_early_figures,
    with_k,
)
from benchmark.scoring.metrics import OutcomeCounts, Scores, StoppedEarlyScores
from benchmark.scoring.tallies import (
    LATEST,
    CampaignResults,
    ScoreFilter,
    TaskResult,
    read_results,
)

MAX_CAMPAIGNS_KEPT = 2500
_MAX_FIGURES_KEPT = 64


@dataclass(frozen=True)
class TaskGroup:
    """What is kept of some tasks: little, because a board keeps it for every campaign."""

    scores: Scores
    # Of each task, in order.
    passes: "array[int]"
    cost: float | None
    overturned: int
    # Every trial with a result, where `scores` may hold only a sample.
    ran: OutcomeCounts

    @cached_property
    def pass_at_1(self) -> float | None:
        return self.scores.pass_at_1

    @classmethod
    def of(cls, tasks: list[TaskResult]) -> "TaskGroup":
        outcomes = [task.outcomes for task in tasks]
        unpriced = any(task.cost is None and task.outcomes.trials for task in tasks)
        if tasks and (known_k := tasks[0].known_k) is not None:
            n, tried = len(tasks[0].marks), [task for task in tasks if task.outcomes.trials]
            scores: Scores = StoppedEarlyScores(outcomes, (t.streak for t in tried), known_k, n)
            # What all their trials would cost.
            costs = [(task.cost or 0) * n / task.outcomes.trials for task in tried]
            ran = Scores(task.ran for task in tasks).outcomes
        else:
            scores, costs = Scores(outcomes), [task.cost or 0 for task in tasks]
            ran = scores.outcomes
        return cls(
            scores,
            array("I", [each.passed for each in outcomes]),
            None if unpriced else fsum(costs),
            sum([task.overturned for task in tasks]),
            ran,
        )


_NO_TASKS = TaskGroup.of([])


class TaskScores:
    def __init__(self, results: CampaignResults) -> None:
        by_domain = defaultdict(list)
        for task in results.tasks:
            by_domain[task.domain].append(task)
        self.domains = sorted(filter(None, by_domain))
        self._groups = {domain: TaskGroup.of(by_domain[domain]) for domain in self.domains}
        self._groups[""] = TaskGroup.of(results.tasks)
        self._retired_costs = results.retired_costs
        self.retired = len(results.retired_costs)
        self._figures: dict[Any, Figures] = {}
        self.overall = self._groups[""].scores
        self.outcomes = self._groups[""].ran
        self.complete = not self.outcomes.missing
        self.stopped_early = isinstance(self.overall, StoppedEarlyScores)
        self.owed = self.outcomes.missing
        if self.stopped_early:
            self.owed = sum(task.owed for task in results.tasks)
        # Every task has run as far as stopping early asks.
        self.ended_early = self.stopped_early and not self.owed

    def group(self, domain: str) -> TaskGroup:
        """The tasks of one domain, or with "" all of them."""
        return self._groups.get(domain, _NO_TASKS)

    def figures(
        self, campaign: Campaign, k: int, domain: str = "", interval: IntervalMethod | None = None
    ) -> Figures:
        """The campaign is passed anew, because its spend moves between verdicts."""
        if totals := campaign.reported:
            tasks, n = campaign.board.task_count, campaign.board.trials_per_task
            return reported_figures(totals, tasks, n, campaign.agent_cost, k, domain)
        counted = self._counted(campaign, domain, interval)
        return with_k(counted, self.group(domain).scores, k, interval)

    def value(self, campaign: Campaign, name: str, k: int, domain: str = "") -> float | None:
        """One of the `figures`, for a fraction of the work: enough to sort a large board by."""
        if campaign.totals is None:
            if name == "pass_hat_k":
                return self.group(domain).scores.pass_hat_k(k)
            if name == "pass_at_1":
                return self.group(domain).pass_at_1
            if name not in ("pass_at_k", "retention"):
                return self._counted(campaign, domain, None).value(name)
        return self.figures(campaign, k, domain).value(name)

    def _counted(self, campaign: Campaign, domain: str, interval: IntervalMethod | None) -> Figures:
        group, cost = self.group(domain), campaign.counted_cost(self._retired_costs)
        if domain and cost is not None and not self.stopped_early:
            cost = group.cost
        if (found := self._figures.get(key := (domain, cost, interval))) is None:
            if len(self._figures) > _MAX_FIGURES_KEPT:
                self._figures.clear()
            found = self._figures[key] = _figures(group, cost, interval)
        return found


def _figures(group: TaskGroup, spent: float | None, interval: IntervalMethod | None) -> Figures:
    if not isinstance(group.scores, StoppedEarlyScores):
        return counted_figures(group.scores, spent, group.overturned, interval)
    figures = stopped_early_figures(group.scores, None if spent is None else group.cost, interval)
    return replace(figures, cost=spent, overturned=group.overturned, pending=group.ran.pending)


_lock = threading.Lock()
_kept: OrderedDict[Any, tuple[int, TaskScores]] = OrderedDict()


def task_scores_of(
    campaigns: Iterable[Campaign], score_filter: ScoreFilter = LATEST
) -> dict[int, TaskScores]:
    """By campaign id. Only campaigns with a new verdict are read again, all in one query."""
    found, stale = {}, {}
    with _lock:
        for campaign in campaigns:
            key = campaign.pk, campaign.created_at, score_filter
            revision, scores = _kept.get(key, (None, None))
            if scores and revision == campaign.revision:
                found[campaign.pk] = scores
                _kept.move_to_end(key)
            else:
                stale[campaign.pk] = key, campaign.revision
        # Under the lock, or each visitor to a large board would read it all for themselves.
        fresh = {pk: TaskScores(results) for pk, results in read_results(stale, score_filter)}
        for pk, (key, revision) in stale.items():
            found[pk] = fresh.get(pk) or TaskScores(CampaignResults([], []))
            _kept[key] = revision, found[pk]
        while len(_kept) > MAX_CAMPAIGNS_KEPT:
            _kept.popitem(last=False)
    return found
