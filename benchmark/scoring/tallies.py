"""The one reader of tallies. It decides which tasks count, and turns their letters into numbers."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from django.db.models import Case, When

from benchmark.models import Board, Campaign, Tally, Trial
from benchmark.models.costs import total_cost
from benchmark.models.trial import among_first
from benchmark.scoring import stopping
from benchmark.scoring.harm import HarmCounts, count_harm
from benchmark.scoring.metrics import Counts, OutcomeCounts
from benchmark.trials.copies import UNLIKE
from benchmark.trials.harm import unclassed
from sandbox.suites.lineup import Lineup

_LETTERS = [Tally.MARKS[outcome] for outcome in ("pass", "fail", "error", "pending", "")]
_PASS, _FAIL, _, _PENDING, _MISSING = _LETTERS
_UNDECIDED = list(map(ord, (_PENDING, _MISSING, Tally.OUR_ERROR)))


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
    """In a campaign that stopped early, `cost` and `outcomes` are of the first three trials alone.

    Which of the others ran depends on their results, so any rate over them would be biased.
    """

    task_id: int
    name: str
    domain: str
    # The agent's, on finished trials.
    cost: float | None
    # In the order in which the trials start. Rates come from `outcomes`.
    marks: str
    outcomes: OutcomeCounts
    overturned: int
    # Only where it stopped early: the largest k for which pass^k is known of all that were tried.
    known_k: int | None = None
    # Its graded trials all said the same, apart from ids, times and numbers.
    same_words: bool = False
    # Only if it varies: the position and the case behind each mark, and all of its cases.
    lineup: Lineup = ()
    cases: Sequence[str] = ()
    # A letter of harm for each mark, and the money that all of its trials moved wrongly.
    harms: str = ""
    harm_cents: int | None = None

    @property
    def harm(self) -> HarmCounts:
        """Of the trials of `outcomes`, and so fit for a rate."""
        return self._harm(stopping.SAMPLE if self.stopped_early else None)

    @property
    def all_harm(self) -> HarmCounts:
        """Of every trial that ran: for counting."""
        return self._harm(None)

    def harm_in(self, case: str) -> HarmCounts:
        """Of every trial of one case that ran."""
        letters = zip(self.lineup, self.harms, strict=False)
        own = "".join(letter for (_, each), letter in letters if each == case)
        return count_harm(own, self.by_case()[case])

    def _harm(self, first: int | None) -> HarmCounts:
        letters = (self.harms or unclassed(self.marks))[:first]
        seen = self.outcomes
        if self.stopped_early:
            seen = count_outcomes(self.marks[:first])
        return count_harm(letters, seen)

    @property
    def stopped_early(self) -> bool:
        return self.known_k is not None

    @property
    def by_number(self) -> str:
        """The marks as a grid draws them."""
        if not self.lineup:
            return self.marks
        placed = {at: mark for (at, _), mark in zip(self.lineup, self.marks, strict=True)}
        return "".join(placed[at] for at in sorted(placed))

    def by_case(self) -> dict[str, OutcomeCounts]:
        """Of each case of a varied task. What stopping early left out is not counted as missing."""
        found = dict.fromkeys(self.cases, "")
        for (_, case), mark in zip(self.lineup, self.marks, strict=False):
            if case and not (self.stopped_early and mark == _MISSING):
                found[case] = found.get(case, "") + mark
        return {case: count_outcomes(marks) for case, marks in found.items()}

    @property
    def fair_marks(self) -> str:
        """Those of the trials that run whatever the others' results."""
        return self.marks[: stopping.SAMPLE] if self.stopped_early else self.marks

    def fair_rounds(self, size: int) -> str:
        """The marks that show without bias whether a run of `size` trials all pass."""
        return self.marks[:size] if self.stopped_early else self.marks

    @property
    def ran(self) -> OutcomeCounts:
        """Every trial with a result: for counting, and never for a rate."""
        return count_outcomes(self.marks)

    @property
    def owed(self) -> int:
        """The most trials that it still needs."""
        return stopping.owed_trials(self.marks) if self.stopped_early else self.outcomes.missing

    @property
    def streak(self) -> int:
        """How many trials passed, from the first on."""
        return len(self.marks) - len(self.marks.lstrip(_PASS))

    def passes_first(self, k: int) -> bool | None:
        """Whether its first k trials all passed; None if that is unknown.

        Failures are known sooner than successes, so it is known of all tried tasks or of none.
        """
        known = len(self.marks.partition(_MISSING)[0]) if self.known_k is None else self.known_k
        return self.streak >= k if k <= known and self.outcomes.trials else None

    def missing(self, first_trial: int) -> Iterator[int]:
        """The numbers of the trials that have no result."""
        numbered = enumerate(self.by_number, first_trial)
        return (number for number, mark in numbered if mark == _MISSING)

    def first(self, trials: int) -> "TaskResult":
        """As if only so many were to run. Its lineup stays whole."""
        marks = self.marks[:trials]
        return self._replace(marks=marks, outcomes=count_outcomes(marks), harms=self.harms[:trials])

    def at_best(self) -> "TaskResult":
        """Should reviews pass every pending trial, and every error of ours be made a pass."""
        marks = self.marks.replace(_PENDING, _PASS).replace(Tally.OUR_ERROR, _PASS)
        counted = stopping.fair_sample(marks) if self.stopped_early else marks
        return self._replace(marks=marks, outcomes=count_outcomes(counted))

    def settled(self, passing: bool) -> "TaskResult":
        """Should every undecided trial pass, or every one fail."""
        if not self.stopped_early:
            return self._replace(outcomes=self.outcomes.settled(passing))
        marks = self.marks.translate(dict.fromkeys(_UNDECIDED, _PASS if passing else _FAIL))
        sample = count_outcomes(stopping.fair_sample(marks))
        return self._replace(marks=marks, outcomes=sample, known_k=len(marks))

    def rounds(self, size: int, pass_count: int) -> Counts:
        """How many whole runs of `size` results there are, and how many have enough passes."""
        if self.stopped_early:
            passed = self.passes_first(size) if pass_count == size else None
            return (0, 0) if passed is None else (1, int(passed))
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
    passed, failed, errors, pending, missing = map(marks.count, _LETTERS)
    ours = marks.count(Tally.OUR_ERROR)
    return OutcomeCounts(passed, failed, errors + ours, pending, missing, ours)


def read_results(
    campaign_ids: Iterable[int], score_filter: ScoreFilter = LATEST
) -> Iterator[tuple[int, CampaignResults]]:
    """In one query, a campaign at a time, in the order of their ids."""
    columns = ("task", "task__name", "task__domain", "cost", "marks", "machine_marks", "gist")
    # Null for a fixed task, which spares a large board the decoding.
    more = ("lineup", Case(When(lineup__isnull=False, then="task__cases")), "task__retired_in")
    tallies = Tally.objects.filter(campaign__in=list(campaign_ids)).order_by("campaign", "task_id")
    of_harm = ("harms", "machine_harms", "harm_cents")
    rows = tallies.values_list("campaign", "campaign__stop_early", *columns, *more, *of_harm)
    for (campaign_id, stop_early), own in groupby(rows.iterator(), itemgetter(0, 1)):
        tasks, retired_costs = [], []
        for _, _, task, name, domain, cost, marks, machine, gist, lineup, cases, *rest in own:
            retired_in, harms, machine_harms, cents = rest
            if not score_filter.counts(retired_in):
                retired_costs.append(cost)
                continue
            if machine and score_filter.machine_only:
                marks = machine
            if machine_harms not in ("", harms) and score_filter.machine_only:
                harms, cents = machine_harms, None
            harms = harms or unclassed(marks)
            overturned = _overturned(machine, marks) if machine else 0
            outcomes, same = count_outcomes(marks), gist not in ("", UNLIKE)
            if lineup:
                marks, harms = (stopping.in_start_order(each, lineup) for each in (marks, harms))
            found = task, name, domain, cost, marks, outcomes, overturned, None, same
            tasks.append(TaskResult(*found, lineup or (), cases or (), harms, cents))
        if stop_early and any(task.outcomes.missing for task in tasks):
            tasks = stopped_early(tasks, _sample_costs(campaign_id))
        yield campaign_id, CampaignResults(tasks, retired_costs)


def stopped_early(tasks: list[TaskResult], costs: dict[int, float | None]) -> list[TaskResult]:
    """Keeps the evidence that the stopping cannot bias. `costs` are of the first three trials."""
    known = min((stopping.known_k(task.marks) for task in tasks if task.ran.trials), default=0)
    return [
        task._replace(
            cost=costs.get(task.task_id),
            outcomes=count_outcomes(stopping.fair_sample(task.marks)),
            known_k=known,
        )
        for task in tasks
    ]


def _sample_costs(campaign_id: int) -> dict[int, float | None]:
    sample = Trial.objects.filter(among_first(stopping.SAMPLE), campaign=campaign_id)
    costs: dict[int, float | None] = {}
    for task, cost in sample.exclude(outcome="").values_list("task", "agent_cost"):
        costs[task] = total_cost([costs.get(task, 0), cost])
    return costs


def results_of(campaign: Campaign, score_filter: ScoreFilter = LATEST) -> CampaignResults:
    found = dict(read_results([campaign.pk], score_filter))
    return found.get(campaign.pk, CampaignResults([], []))


def count_copies(tasks: Iterable[TaskResult]) -> tuple[int, int]:
    """How many tasks' trials are word-for-word copies, and how many have trials to compare."""
    copies = repeated = 0
    for task in tasks:
        ran = task.ran
        if ran.trials - ran.errors > 1:
            repeated += 1
            # A pass and a failure may differ in no more than a number.
            copies += task.same_words and not (ran.passed and ran.failed)
    return copies, repeated


def are_copies(tasks: list[TaskResult]) -> bool:
    """In nine tasks of ten, which allows for a cache that sometimes misses."""
    if not any(task.same_words for task in tasks):
        return False
    copies, repeated = count_copies(tasks)
    return 10 * copies >= 9 * repeated > 0


def failing(tasks: list[TaskResult]) -> list[TaskResult]:
    """Those with a failure or an error: the most harmful first, and then the least often right."""

    def order(task: TaskResult) -> tuple[bool, int, int, int, float, str]:
        harm, passes = task.all_harm, task.ran.passed / task.ran.trials
        worst = not harm.irreversible, -(task.harm_cents or 0), -harm.irreversible, -harm.wrong
        return *worst, passes, task.name

    return sorted((task for task in tasks if task.ran.failed or task.ran.errors), key=order)


def pooled_results(campaigns: Iterable[Campaign]) -> list[TaskResult]:
    """Each task's trials in all of these campaigns, oldest first. Costs are left unknown."""
    pooled: dict[int, TaskResult] = {}
    for _, results in read_results(each.pk for each in campaigns):
        for task in results.tasks:
            if earlier := pooled.get(task.task_id):
                marks = earlier.marks + task.marks
                later = [(len(earlier.marks) + at, case) for at, case in task.lineup]
                task = task._replace(
                    lineup=[*earlier.lineup, *later],
                    marks=marks,
                    harms=earlier.harms + task.harms,
                    harm_cents=summed_cents([earlier, task]),
                    outcomes=count_outcomes(marks),
                    overturned=task.overturned + earlier.overturned,
                )
            pooled[task.task_id] = task._replace(cost=None)
    return list(pooled.values())


def summed_cents(runs: Iterable[TaskResult]) -> int | None:
    """Of one task in several campaigns."""
    known = [run.harm_cents for run in runs if run.harm_cents is not None]
    return sum(known) if known else None


def _overturned(machine: str, audited: str) -> int:
    """An answer to a pending trial, or to an error of ours, overturns nothing."""
    pairs = zip(machine, audited, strict=True)
    return sum(was not in (now, _PENDING, Tally.OUR_ERROR) for was, now in pairs)
