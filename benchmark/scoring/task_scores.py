"""A campaign's tallies as arrays, and the figures that follow from them."""

import functools
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from benchmark.models import Campaign, Tally
from benchmark.scoring.metrics import ratio, task_pass_at_k, task_pass_hat_k
from benchmark.scoring.statistics import Estimate, Values, estimate

MAX_SHEETS = 1000
_MAX_FIGURES = 64


@dataclass(frozen=True)
class Figures:
    """None is unknown."""

    tasks: int
    pass_at_1: Estimate | None = None
    pass_hat_k: Estimate | None = None
    pass_at_k: Estimate | None = None
    error_rate: Estimate | None = None
    cost: float | None = None
    cost_per_success: Estimate | None = None
    cost_per_dependable_task: Estimate | None = None
    dependable: int | None = None
    pending: int = 0
    overturned: int = 0

    @property
    def retention(self) -> float | None:
        if not (self.pass_hat_k and self.pass_at_1):
            return None
        return ratio(self.pass_hat_k.value, self.pass_at_1.value)


def cost_per(cost: float | None, count: float | None, share: Estimate | None) -> Estimate | None:
    """The cost of each of `count` things, with the spend held fixed as their `share` varies."""
    if (value := ratio(cost, count)) is None or share is None:
        return None
    if not value:
        return Estimate(0)
    return Estimate(
        value, ratio(value * share.value, share.high), ratio(value * share.value, share.low)
    )


@functools.lru_cache(maxsize=512)
def _by_passes(formula: Callable[[int, int, int], float], trials: int, k: int) -> Values:
    return np.array([formula(trials, passes, k) for passes in range(trials + 1)])


@dataclass(frozen=True)
class ScoreFilter:
    """By default, the scores after audit on the newest revision of the board."""

    machine_only: bool = False
    revision: int | None = None

    def counts(self, retired_in: int | None) -> bool:
        return retired_in is None or (self.revision is not None and self.revision < retired_in)


LATEST = ScoreFilter()
_COLUMNS = ("task", "task__domain", "marks", "cost", "machine_marks", "task__retired_in")


class TaskScores:
    """Tasks are in the order of their ids, so the sheets of one board line up."""

    def __init__(self, per_task: int, rows: list[Any], lens: ScoreFilter) -> None:
        """Each row holds a tally's `_COLUMNS`."""
        self.retired_costs = [row[3] for row in rows if not lens.counts(row[5])]
        rows = [row for row in rows if lens.counts(row[5])]
        self.per_task = per_task
        self.task_ids = np.array([row[0] for row in rows], dtype=np.int64)
        self.domains = sorted({row[1] for row in rows})
        self._domain = np.array([self.domains.index(row[1]) for row in rows], dtype=np.int32)
        self._costs = np.array([row[3] for row in rows], dtype=float)
        marks, machine = (
            np.frombuffer("".join(letters).encode(), "S1").reshape(len(rows), per_task)
            for letters in ([row[2] for row in rows], [row[4] or row[2] for row in rows])
        )
        marks = machine if lens.machine_only else marks
        # An answer to a pending trial overturns nothing.
        self._overturned = ((marks != machine) & (machine != b"W")).sum(axis=1)
        count = {name: (marks == mark.encode()).sum(axis=1) for name, mark in Tally.MARKS.items()}
        self.trials, self.passes = per_task - count[""], count["pass"]
        self._errors, self._pending = count["error"], count["pending"]
        self.done = int(self.trials.sum())
        self.total = per_task * len(rows)
        self.complete = self.done == self.total
        self._figures: dict[tuple[str, float | None], Figures] = {}

    def chosen(self, domain: str = "") -> Any:
        """A mask of the tasks that have a result, in one domain or in all."""
        number = self.domains.index(domain) if domain in self.domains else -1
        return (self.trials > 0) & (self._domain == number if domain else True)

    def scores(
        self, k: int, mask: Any, formula: Callable[[int, int, int], float] = task_pass_hat_k
    ) -> Values | None:
        """Each task's score, or None unless every one has k trials."""
        trials = self.trials[mask]
        if not len(trials) or trials.min() < k:
            return None
        if self.complete:
            return _by_passes(formula, self.per_task, k)[self.passes[mask]]
        base = self.per_task + 1
        kinds, which = np.unique(trials * base + self.passes[mask], return_inverse=True)
        return np.array([formula(kind // base, kind % base, k) for kind in kinds.tolist()])[which]

    def figures(self, k: int, domain: str, whole_cost: float | None) -> Figures:
        if (found := self._figures.get(key := (domain, whole_cost))) is None:
            if len(self._figures) > _MAX_FIGURES:
                self._figures.clear()
            found = self._figures[key] = self._whatever_k(domain, whole_cost)
        mask = self.chosen(domain)
        each_time, once = self.scores(k, mask), self.scores(k, mask, task_pass_at_k)
        if each_time is None or once is None:
            return found
        return replace(found, pass_hat_k=estimate(each_time), pass_at_k=estimate(once))

    def _whatever_k(self, domain: str, whole_cost: float | None) -> Figures:
        mask = self.chosen(domain)
        if not (tasks := int(mask.sum())):
            return Figures(tasks=0)
        cost = whole_cost
        if domain and cost is not None:
            cost = None if np.isnan(part := self._costs[mask].sum()) else float(part)
        always = self.passes[mask] == self.per_task
        usually = estimate(self.passes[mask] / self.trials[mask])
        errors = estimate(self._errors[mask] / self.trials[mask])
        error_rate = float(self._errors[mask].sum() / self.trials[mask].sum())
        return Figures(
            tasks=tasks,
            pass_at_1=usually,
            error_rate=Estimate(error_rate, errors.low, errors.high),
            cost=cost,
            cost_per_success=cost_per(cost, int(self.passes[mask].sum()), usually),
            cost_per_dependable_task=cost_per(cost, int(always.sum()), estimate(always * 1.0)),
            dependable=int(always.sum()),
            pending=int(self._pending[mask].sum()),
            overturned=int(self._overturned[mask].sum()),
        )


_lock = threading.Lock()
_kept: OrderedDict[Any, tuple[int, TaskScores]] = OrderedDict()


def task_scores_of(
    campaigns: Iterable[Campaign], lens: ScoreFilter = LATEST
) -> dict[int, TaskScores]:
    """By campaign id. Only campaigns with a new verdict are read again, all in one query."""
    found, stale = {}, {}
    with _lock:
        for campaign in campaigns:
            revision, sheet = _kept.get(
                key := (campaign.pk, campaign.created_at, lens), (None, None)
            )
            if sheet and revision == campaign.revision:
                found[campaign.pk] = sheet
                _kept.move_to_end(key)
            else:
                stale[campaign.pk] = campaign
    rows: dict[int, list[Any]] = defaultdict(list)
    tallies = Tally.objects.filter(campaign__in=list(stale)).order_by("campaign", "task_id")
    for campaign_id, *row in tallies.values_list("campaign", *_COLUMNS):
        rows[campaign_id].append(row)
    with _lock:
        for campaign in stale.values():
            sheet = found[campaign.pk] = TaskScores(
                campaign.board.trials_per_task, rows[campaign.pk], lens
            )
            _kept[campaign.pk, campaign.created_at, lens] = campaign.revision, sheet
        while len(_kept) > MAX_SHEETS:
            _kept.popitem(last=False)
    return found
