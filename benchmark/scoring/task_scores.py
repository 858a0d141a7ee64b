"""A campaign's scores, overall and by domain. Every figure that is shown comes through here."""

import threading
from array import array
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from math import fsum
from typing import Any

from benchmark.models import Campaign
from benchmark.models.batches import packed
from benchmark.scoring import harm, stopping, storing
from benchmark.scoring.figures import COSTS, FORMULAS, HARM_RATE, Figures, HarmFigures, open_ranges
from benchmark.scoring.metrics import (
    Counts,
    OutcomeCounts,
    PooledScores,
    Scores,
    StoppedEarlyScores,
    ratio,
)
from benchmark.scoring.tallies import (
    LATEST,
    CampaignResults,
    ScoreFilter,
    TaskResult,
    are_copies,
    read_results,
)

MAX_CAMPAIGNS_KEPT = 2500
# So many take about a fifth of a second, which a site can spare in each turn of its chores.
_STORED_AT_ONCE = 25
_CURVE = 20
# Their trials are more or fewer than one whole campaign's.
_SCALED = PooledScores | StoppedEarlyScores


@dataclass(slots=True, eq=False)
class TaskGroup:
    """What is kept of some tasks: little, because a board keeps it for every campaign."""

    scores: Scores
    # Of each task, in order. Its cost is that of a whole campaign's trials.
    passes: "array[int]"
    trials: "array[int]"
    costs: "array[float]"
    cost: float | None
    overturned: int
    # Every trial with a result, where `scores` may hold only a sample.
    ran: OutcomeCounts
    # Only while trials are undecided: should they all fail, and should they all pass.
    extremes: tuple[Scores, Scores] | None
    harm: HarmFigures
    # How many tasks have each count of trials and of harmful ones.
    harmful: dict[Counts, int]
    # pass^1, pass^2 and so on, as far as `_CURVE`. A board can be ranked by any of them.
    curve: "array[float]"

    @classmethod
    def of(cls, tasks: list[TaskResult], pooled_from: int | None = None) -> "TaskGroup":
        outcomes, scores = [task.outcomes for task in tasks], _scores(tasks, pooled_from)
        unpriced = any(task.cost is None and task.outcomes.trials for task in tasks)
        if isinstance(scores, StoppedEarlyScores):
            costs = [(task.cost or 0) * scores.n / (task.outcomes.trials or 1) for task in tasks]
            ran = Scores(task.ran for task in tasks).outcomes
            undecided = ran.pending + ran.our_errors + sum(task.owed for task in tasks)
        else:
            costs, ran = [task.cost or 0 for task in tasks], scores.outcomes
            undecided = ran.undecided

        def settled(passing: bool) -> Scores:
            return _scores([task.settled(passing) for task in tasks], pooled_from)

        harms = [task.harm for task in tasks]
        sample = every = harm.total(harms)
        if isinstance(scores, StoppedEarlyScores):
            every = harm.total(task.all_harm for task in tasks)
        cents = harm.total_cents((task.harms, task.harm_cents) for task in tasks)
        # Each is known up to some k, and none beyond it.
        rates = map(scores.pass_hat_k, range(1, _CURVE + 1))
        return cls(
            scores,
            packed([each.passed for each in outcomes]),
            packed([each.trials for each in outcomes]),
            array("f", costs),
            None if unpriced else fsum(costs),
            sum([task.overturned for task in tasks]),
            ran,
            (settled(False), settled(True)) if undecided else None,
            HarmFigures(sample, every, cents),
            dict(Counter((each.trials, each.harmful) for each in harms if each.trials)),
            array("d", (rate for rate in rates if rate is not None)),
        )


def _scores(tasks: list[TaskResult], pooled_from: int | None) -> Scores:
    outcomes = [task.outcomes for task in tasks]
    if tasks and (known_k := tasks[0].known_k) is not None:
        streaks = (task.streak for task in tasks if task.outcomes.trials)
        return StoppedEarlyScores(outcomes, streaks, known_k, len(tasks[0].marks))
    return PooledScores(outcomes, pooled_from) if pooled_from else Scores(outcomes)


_NO_TASKS = TaskGroup.of([])


class TaskScores:
    has_trials = True
    # Where it has none, each k at which its source gives pass^k.
    stated_ks: Iterable[int] = ()

    def __init__(
        self, results: CampaignResults, pooled_from: int | None = None, domains: bool = True
    ) -> None:
        """`pooled_from` is n, where the results hold the trials of several campaigns."""
        by_domain = defaultdict(list)
        for task in results.tasks if domains else ():
            by_domain[task.domain].append(task)
        self.domains = sorted(filter(None, by_domain))
        self._groups = {each: TaskGroup.of(by_domain[each], pooled_from) for each in self.domains}
        self._groups[""] = TaskGroup.of(results.tasks, pooled_from)
        self._retired_costs = results.retired_costs
        self.retired = len(results.retired_costs)
        self.overall = self._groups[""].scores
        self.outcomes = self._groups[""].ran
        self.copies = are_copies(results.tasks)
        self.complete = not self.outcomes.missing
        self.undecided = self._groups[""].extremes is not None
        self.tasks, self.trials = len(results.tasks), self.outcomes.trials
        self.owed, self.known_k = self.outcomes.missing, self.overall.largest_k
        # How many of each task's first trials a rate may rest on, where that is not all of them.
        self.sample: int | None = None
        if isinstance(self.overall, StoppedEarlyScores):
            self.owed, self.known_k = sum(t.owed for t in results.tasks), self.overall.known_k
            self.sample = stopping.SAMPLE

    def group(self, domain: str) -> TaskGroup:
        """The tasks of one domain, or with "" all of them."""
        return self._groups.get(domain, _NO_TASKS)

    def figures(self, campaign: Campaign, k: int, domain: str = "") -> Figures:
        """The campaign is passed anew, because its spend moves between verdicts."""
        group, (spent, whole) = self.group(domain), self._costs(campaign, domain)
        scores, ends, dependable = group.scores, group.extremes, group.scores.known_dependable
        estimated = isinstance(scores, StoppedEarlyScores)
        values = {name: formula(scores, k, whole) for name, formula in FORMULAS.items()}
        values[HARM_RATE] = group.harm.sample.rate
        return Figures(
            tasks=len(group.passes),
            values=values | {"dependable": None if dependable is None else round(dependable)},
            cost=spent if scores.tasks or estimated else None,
            cost_declared=campaign.origin.cost_is_declared,
            cost_estimated=spent is not None and campaign.origin.cost_is_estimated,
            overturned=group.overturned,
            estimated=estimated,
            full_cost=whole if estimated else None,
            ranges=open_ranges(scores.outcomes, *ends, k, whole) if ends else {},
            harm=group.harm,
        )

    def value(self, campaign: Campaign, name: str, k: int, domain: str = "") -> float | None:
        """One of the `figures`, for a fraction of the work: enough to sort a large board by."""
        if name == HARM_RATE:
            return self.group(domain).harm.sample.rate
        cost = self._costs(campaign, domain)[1] if name in COSTS else None
        return FORMULAS[name](self.group(domain).scores, k, cost)

    def pass_rates(
        self, campaign: Campaign, k: int, domain: str
    ) -> tuple[float | None, float | None]:
        """pass^k and pass@1, which every view of a board needs of every row."""
        group = self.group(domain)
        always = group.curve[k - 1] if k <= len(group.curve) else group.scores.pass_hat_k(k)
        return always, group.scores.pass_at_1

    def _costs(self, campaign: Campaign, domain: str) -> tuple[float | None, float | None]:
        """What was spent, and what one whole campaign of these tasks costs."""
        group, spent = self.group(domain), campaign.counted_cost(self._retired_costs)
        scaled = isinstance(group.scores, _SCALED)
        # A retired task may have been paid for in a trial that never ended.
        by_task = (domain and not self.sample) or (self.retired and self.complete and not scaled)
        if by_task and spent is not None:
            spent = group.cost
        if spent is None or not group.scores.tasks:
            return spent, None
        return spent, group.cost if scaled else spent


class PublishedScores(TaskScores):
    """Totals tell of k = 1, k = n and any pass^k that they list; of a domain, only its pass@1."""

    has_trials = False

    def __init__(self, campaign: Campaign) -> None:
        super().__init__(CampaignResults([], []))
        self._totals, self.known_k = campaign.reported.totals, campaign.board.trials_per_task
        self.tasks, self.stated_ks = campaign.board.task_count, list(self._totals.pass_hat_k)
        self.domains, self.trials = sorted(self._totals.domains), self.tasks * self.known_k

    def figures(self, campaign: Campaign, k: int, domain: str = "") -> Figures:
        totals, cost = self._totals, None if domain else campaign.agent_cost
        dependable = None if domain else totals.tasks_passed_always
        usually = totals.domains.get(domain) if domain else totals.pass_at_1
        always = ever = usually if k == 1 else None
        if k > 1 and not domain:
            always = totals.pass_hat_k.get(k)
            if k == self.known_k:
                always = ratio(dependable, self.tasks) if always is None else always
                ever = ratio(totals.tasks_passed_once, self.tasks)
        values = {
            "pass_at_1": usually,
            "pass_hat_k": always,
            "pass_at_k": ever,
            "retention": ratio(always, usually),
            "cost_per_success": ratio(cost, usually and usually * self.trials),
            "cost_per_dependable_task": ratio(cost, dependable),
            "dependable": dependable,
        }
        return Figures(self.tasks, values, cost)

    def value(self, campaign: Campaign, name: str, k: int, domain: str = "") -> float | None:
        return self.figures(campaign, k, domain).value(name)

    def pass_rates(
        self, campaign: Campaign, k: int, domain: str
    ) -> tuple[float | None, float | None]:
        figures = self.figures(campaign, k, domain)
        return figures.value("pass_hat_k"), figures.value("pass_at_1")


def overall_scores(campaign: Campaign, results: CampaignResults) -> TaskScores:
    """Worked out anew, and not by domain, which would double the work."""
    if not campaign.origin.has_trials:
        return PublishedScores(campaign)
    return TaskScores(results, domains=False)


def scores_of(campaign: Campaign) -> TaskScores:
    return task_scores_of([campaign])[campaign.pk]


_lock = threading.Lock()
_kept: OrderedDict[Any, tuple[int, TaskScores]] = OrderedDict()


def task_scores_of(
    campaigns: Iterable[Campaign], score_filter: ScoreFilter = LATEST
) -> dict[int, TaskScores]:
    """By campaign id. Tallies are read only where neither memory nor the database has their sum."""
    found: dict[int, TaskScores] = {}
    stale = {}
    with _lock:
        for campaign in campaigns:
            key = campaign.pk, campaign.created_at, score_filter
            revision, scores = _kept.get(key, (None, None))
            if not campaign.origin.has_trials:
                found[campaign.pk] = PublishedScores(campaign)
            # Until its first verdict, a campaign's revision does not rise when a task is retired.
            elif scores and revision and revision == campaign.revision:
                found[campaign.pk] = scores
                _kept.move_to_end(key)
            else:
                stale[campaign] = key
        # Under the lock, or each visitor to a large board would read it all for themselves.
        fresh = storing.load(stale) if score_filter == LATEST else {}
        unread = (each.pk for each in stale if each.pk not in fresh)
        fresh |= {pk: TaskScores(results) for pk, results in read_results(unread, score_filter)}
        for campaign, key in stale.items():
            found[campaign.pk] = fresh.get(campaign.pk) or TaskScores(CampaignResults([], []))
            _kept[key] = campaign.revision, found[campaign.pk]
        while len(_kept) > MAX_CAMPAIGNS_KEPT:
            _kept.popitem(last=False)
    return found


def store_scores(campaign_id: int | None = None) -> None:
    """Of one campaign that has come to rest, or else of the next few that lack them."""
    wanted = storing.lacking().filter(**{"pk": campaign_id} if campaign_id else {})
    # The revision is read first, so that it is never newer than the tallies.
    revisions = dict(wanted.order_by("-id").values_list("pk", "revision")[:_STORED_AT_ONCE])
    for pk, results in list(read_results(revisions)):
        storing.save(pk, revisions[pk], TaskScores(results))
