"""The gate's answer for a campaign and the trials that extend it."""

import dataclasses
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from benchmark.models import Attempt, Campaign
from benchmark.scoring.bounds import GateAnswer, hold
from benchmark.scoring.comparison import compare
from benchmark.scoring.metrics import Counts, Scores, ratio
from benchmark.scoring.statistics import Scope
from benchmark.scoring.tallies import TaskResult, pooled_results, task_count
from benchmark.scoring.wording import counted, restart_warning
from benchmark.trials import archive
from sandbox.errors import InputError

_SAMPLED_TASKS, _SAMPLED_TRIALS = 20, 4
SUCCESS, CONSISTENCY, ERROR_RATE = "attempt success", "repeat consistency", "operational error rate"


@dataclass(frozen=True)
class Thresholds:
    min_success: float | None = None
    min_dependable: float | None = None
    max_error_rate: float | None = None
    # How many of a task's n trials must pass; all of them by default.
    pass_count: int | None = None
    confidence: float = 0.95
    # "these" tasks, or "similar" ones.
    scope: str = "these"
    every_domain: bool = False
    baseline: Campaign | None = None
    # The drop in pass@1 to rule out. Without one, the baseline fails only a drop that is shown.
    margin: float | None = None


@dataclass(frozen=True)
class GateCheck:
    name: str
    domain: str | None
    value: float | None
    threshold: float
    # The least, or for the error rate the most, that the evidence supports.
    bound: float | None
    answer: GateAnswer
    trials_needed: int | None = None
    tasks_needed: int | None = None
    cost_needed_usd: float | None = None
    # The other end, which decides "not met". It counts pending trials as passed.
    opposite_bound: float | None = None
    # What `bound` becomes if every pending trial passes; None where that changes nothing.
    bound_if_pending_pass: float | None = None
    # With no new trial, the answer can still turn on how the pending ones end.
    reviews_decide: bool = False
    # It is "not met" if they all fail.
    reviews_may_fail: bool = False
    # The campaign that it is held against. `value` and the bounds are then changes in pass@1.
    baseline: str | None = None

    @property
    def label(self) -> str:
        """What it checks. Without a margin, its `name` claims more than it shows."""
        if self.baseline is None:
            return self.name
        if self.bound is None:
            return f"no drop shown from {self.baseline}"
        return f"no regression of over {-self.threshold * 100:g} points from {self.baseline}"


@dataclass(frozen=True)
class GateDecision:
    campaign: str
    answer: GateAnswer
    complete: bool
    confidence: float
    scope: str
    trials: int
    # Thrown away and started afresh, in the campaign and its extensions.
    discarded_attempts: int
    checks: list[GateCheck]
    warnings: list[str]
    pending: int
    missing: int
    retired_tasks: int
    # The checks that keep the gate from being met.
    deciding: list[GateCheck]

    def document(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


def decide(campaign: Campaign, thresholds: Thresholds) -> GateDecision:
    n = campaign.board.trials_per_task
    if campaign.reported or (thresholds.baseline and thresholds.baseline.reported):
        raise InputError("reported totals have no trials, so they support no bound")
    if thresholds.margin is not None and not thresholds.baseline:
        raise InputError("a margin is the drop to rule out, so name a baseline too")
    if not 1 <= (count := thresholds.pass_count or n) <= n:
        raise InputError(f"the pass count must be from 1 to {n}")
    # A regrade may have left an extension under another judge, where it counts no more.
    extensions = campaign.extensions.order_by("id")
    family = [campaign, *(each for each in extensions if _judge(each) == _judge(campaign))]
    tasks = pooled_results(family)
    stopped_early = any(task.stopped_early for task in tasks)
    if stopped_early and count < n and thresholds.min_dependable is not None:
        raise InputError(
            f"{campaign.slug} stopped each task at its first failure, so a pass count below {n} "
            f"needs the rest of its trials: twentyfold resume {campaign.slug} --full"
        )
    outcomes, missing = Scores(task.ran for task in tasks).outcomes, sum(t.owed for t in tasks)
    complete, trials = not missing, outcomes.trials
    restarts = sum(each.restarts for each in family)
    costs = [each.spent if each.cast.keys() - {"agent"} else each.agent_cost for each in family]
    price = ratio(None if None in costs else sum(cost or 0 for cost in costs), trials)
    domains = sorted({task.domain for task in tasks})
    checks = [
        check
        for domain in [None, *(domains if len(domains) > 1 else ())]
        for check in _checks(
            [task for task in tasks if domain in (None, task.domain)],
            domain,
            thresholds,
            n,
            count,
            price,
        )
    ]
    warnings = _warnings(campaign, complete, len(family) > 1, restarts)
    if stopped_early:
        warnings.append(
            "It stopped early, so attempt success, the error rate and any regression rest on each "
            f"task's first three trials. For more: twentyfold resume {campaign.slug} --full"
        )
    if thresholds.baseline:
        checks.append(_regression(campaign, thresholds, warnings))
    if not checks:
        raise InputError("set a threshold, such as a minimum success rate, or a baseline")
    answer = GateAnswer.NOT_MET
    if not (deciding := [each for each in checks if each.answer is GateAnswer.NOT_MET]):
        deciding = [
            each
            for each in checks
            if each.answer is GateAnswer.UNSURE
            and (each.domain is None or thresholds.every_domain or each.reviews_may_fail)
        ]
        answer = GateAnswer.UNSURE if deciding or not complete else GateAnswer.MET
    return GateDecision(
        campaign.slug,
        answer,
        complete,
        thresholds.confidence,
        thresholds.scope,
        trials,
        restarts,
        checks,
        warnings,
        outcomes.pending,
        missing,
        task_count(campaign.board).retired,
        deciding,
    )


def _judge(campaign: Campaign) -> dict[str, Any] | None:
    return judge.identity if (judge := campaign.roles.get("judge")) else None


def _checks(
    tasks: list[TaskResult],
    domain: str | None,
    thresholds: Thresholds,
    n: int,
    count: int,
    price: float | None,
) -> list[GateCheck]:
    similar = thresholds.scope == "similar"

    def counts(name: str, task: TaskResult) -> Counts:
        outcomes = task.outcomes
        if name == CONSISTENCY:
            # Each further n trials of a task are one more test of its consistency.
            return task.rounds(n, count)
        good = outcomes.passed if name == SUCCESS else outcomes.trials - outcomes.errors
        return outcomes.trials, good

    def check(name: str, threshold: float) -> GateCheck:
        def shown(rate: float) -> float:
            """`hold` wants a rate that should be high."""
            return 1 - rate if name == ERROR_RATE else rate

        worst, best = (
            hold([counts(name, t) for t in some], shown(threshold), thresholds.confidence, similar)
            for some in (tasks, [task.at_best() for task in tasks])
        )
        agreed = worst.answer is best.answer
        needed = worst.needed if agreed else None
        more = needed and needed * (n if similar or name == CONSISTENCY else 1)
        return GateCheck(
            name,
            domain,
            None if worst.value is None else shown(worst.value),
            threshold,
            shown(worst.bound),
            worst.answer if agreed else GateAnswer.UNSURE,
            trials_needed=more,
            tasks_needed=needed if similar else None,
            cost_needed_usd=None if more is None or price is None else round(more * price, 6),
            opposite_bound=shown(best.opposite),
            bound_if_pending_pass=None if best.bound == worst.bound else shown(best.bound),
            reviews_decide=not agreed,
            reviews_may_fail=not agreed and worst.answer is GateAnswer.NOT_MET,
        )

    wanted = {
        SUCCESS: thresholds.min_success,
        CONSISTENCY: thresholds.min_dependable,
        ERROR_RATE: thresholds.max_error_rate,
    }
    return [check(name, threshold) for name, threshold in wanted.items() if threshold is not None]


def _regression(campaign: Campaign, thresholds: Thresholds, warnings: list[str]) -> GateCheck:
    baseline = thresholds.baseline
    assert baseline is not None
    if (paired := compare(baseline, campaign, Scope(thresholds.scope))) is None:
        raise InputError(f"{campaign.slug} and {baseline.slug} have no task in common")
    warnings += paired.picking
    if baseline.board_id != campaign.board_id:
        warnings.append(f"{baseline.slug} ran under other conditions, which may explain a change.")
    if missing := sum(task.owed for task in pooled_results([baseline])):
        warnings.append(
            f"{baseline.slug} lacks {counted(missing, 'trial')}, which may hide a drop."
        )
    name, change = f"no regression from {baseline.slug}", paired.pass_at_1.change.value
    check = GateCheck(name, None, change, 0, None, GateAnswer.UNSURE, baseline=baseline.slug)
    if thresholds.margin is not None:
        return _within_margin(check, paired.change_bounds(thresholds.confidence), thresholds.margin)
    if (dropped := paired.shows_drop(thresholds.confidence)) is None:
        return dataclasses.replace(check, reviews_decide=True, reviews_may_fail=True)
    return dataclasses.replace(check, answer=GateAnswer.NOT_MET if dropped else GateAnswer.MET)


def _within_margin(check: GateCheck, bounds: list[tuple[float, float]], margin: float) -> GateCheck:
    def answer(low: float, high: float) -> GateAnswer:
        if low >= -margin:
            return GateAnswer.MET
        return GateAnswer.NOT_MET if high < -margin else GateAnswer.UNSURE

    worst, best = bounds
    agreed = answer(*worst) is answer(*best)
    return dataclasses.replace(
        check,
        threshold=-margin,
        bound=worst[0],
        answer=answer(*worst) if agreed else GateAnswer.UNSURE,
        opposite_bound=best[1],
        bound_if_pending_pass=None if best[0] == worst[0] else best[0],
        reviews_decide=not agreed,
        reviews_may_fail=not agreed and answer(*worst) is GateAnswer.NOT_MET,
    )


def _warnings(campaign: Campaign, complete: bool, extended: bool, restarts: int) -> list[str]:
    found = [] if complete else ["Some trials have no result, so the gate cannot be met."]
    if restarts:
        found.append(restart_warning(restarts))
    if extended:
        found.append("Trials were added. Adding more until the gate is met weakens its confidence.")
    if campaign.scripted:
        return [*found, "This is a scripted baseline, not a model."]
    tasks = list(campaign.tallies.order_by("task_id").values_list("task", flat=True))
    sample = Attempt.objects.filter(
        trial__campaign=campaign,
        trial__task__in=tasks[:: len(tasks) // _SAMPLED_TASKS + 1],
        trial__number__lt=campaign.first_trial + _SAMPLED_TRIALS,
        discarded_because="",
    )
    traces = defaultdict(list)
    for task, stored in sample.values_list("trial__task", "evidence"):
        if said := archive.agent_words(stored):
            traces[task].append(said)
    repeated = [each for each in traces.values() if len(each) > 1]
    if (copies := sum(len(set(each)) == 1 for each in repeated)) and 2 * copies >= len(repeated):
        found.append(
            f"In {copies} of {len(repeated)} sampled tasks the trials are word-for-word copies. "
            "Cached replies are not independent evidence, so these bounds may be too sure."
        )
    return found
