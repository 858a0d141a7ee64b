"""The one reader of tallies. It decides which tasks count, and turns their letters into numbers."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from benchmark.models import Board, Campaign, Tally
from benchmark.scoring.metrics import Counts, OutcomeCounts

_LETTERS = [Tally.MARKS[outcome] for outcome in ("pass", "fail", "error", "pending", "")]
_PASS, _, _, _PENDING, _MISSING = _LETTERS


@dataclass(frozen=True)
class ScoreFilter:
    """By default, the scores after audit on the newest revision of the board."""

    machine_only: bool = False
    revision: int | None = None

    def counts(self, retired_in: int | None) -> bool:
        return retired_in is None or (self.revision is not None and self.revision < retired_in)


LATEST = ScoreFilter()


class TaskCount(NamedTuple):
    counted: int
    retired: int


def task_count(board: Board, score_filter: ScoreFilter = LATEST) -> TaskCount:
    """How many of a board's tasks its scores cover, and how many they leave out."""
    retired = 0
    if board.suite.revision > 1:
        chosen = board.conditions.tasks
        found = board.suite.tasks.exclude(retired_in=None).values_list("name", "retired_in")
        retired = sum(
            not score_filter.counts(since) for name, since in found if not chosen or name in chosen
        )
    return TaskCount(board.task_count - retired, retired)


class TaskResult(NamedTuple):
    task_id: int
    name: str
    domain: str
    # The agent's, on finished trials.
    cost: float | None
    # For the grid to draw. All else reads `outcomes`.
    marks: str
    outcomes: OutcomeCounts
    overturned: int

    def missing(self, first_trial: int) -> Iterator[int]:
        """The numbers of the trials that have no result."""
        return (number for number, mark in enumerate(self.marks, first_trial) if mark == _MISSING)

    def at_best(self) -> "TaskResult":
        """Should reviews pass every pending trial."""
        marks = self.marks.replace(_PENDING, _PASS)
        return self._replace(marks=marks, outcomes=count_outcomes(marks))

    def rounds(self, size: int, pass_count: int) -> Counts:
        """How many whole runs of `size` results there are, and how many have enough passes."""
        marks = self.marks.replace(_MISSING, "")
        starts = range(0, len(marks) - size + 1, size)
        return len(starts), sum(marks.count(_PASS, at, at + size) >= pass_count for at in starts)


@dataclass(frozen=True)
class CampaignResults:
    # Those that count, in the order of their ids, so that the campaigns of a board line up.
    tasks: list[TaskResult]
    retired_costs: list[float | None]


@functools.lru_cache(maxsize=1024)
def count_outcomes(marks: str) -> OutcomeCounts:
    return OutcomeCounts._make(map(marks.count, _LETTERS))


def read_results(
    campaign_ids: Iterable[int], score_filter: ScoreFilter = LATEST
) -> Iterator[tuple[int, CampaignResults]]:
    """In one query, a campaign at a time, in the order of their ids."""
    columns = ("task", "task__name", "task__domain", "cost", "marks", "machine_marks")
    tallies = Tally.objects.filter(campaign__in=list(campaign_ids)).order_by("campaign", "task_id")
    rows = tallies.values_list("campaign", *columns, "task__retired_in").iterator()
    for campaign_id, own in groupby(rows, itemgetter(0)):
        tasks, retired_costs = [], []
        for _, task, name, domain, cost, marks, machine, retired_in in own:
            if not score_filter.counts(retired_in):
                retired_costs.append(cost)
                continue
            if machine and score_filter.machine_only:
                marks = machine
            overturned = _overturned(machine, marks) if machine else 0
            tasks.append(
                TaskResult(task, name, domain, cost, marks, count_outcomes(marks), overturned)
            )
        yield campaign_id, CampaignResults(tasks, retired_costs)


def results_of(campaign: Campaign) -> CampaignResults:
    return dict(read_results([campaign.pk])).get(campaign.pk, CampaignResults([], []))


def pooled_results(campaigns: Iterable[Campaign]) -> list[TaskResult]:
    """Each task's trials in all of these campaigns, oldest first. Costs are left unknown."""
    pooled: dict[int, TaskResult] = {}
    for _, results in read_results(each.pk for each in campaigns):
        for task in results.tasks:
            earlier = pooled.get(task.task_id)
            marks = (earlier.marks if earlier else "") + task.marks
            pooled[task.task_id] = task._replace(
                cost=None,
                marks=marks,
                outcomes=count_outcomes(marks),
                overturned=task.overturned + (earlier.overturned if earlier else 0),
            )
    return list(pooled.values())


def _overturned(machine: str, audited: str) -> int:
    """An answer to a pending trial overturns nothing."""
    return sum(was not in (now, _PENDING) for was, now in zip(machine, audited, strict=True))
