"""The report that commands print and the API serves."""

from collections import Counter
from itertools import islice
from typing import Any

from benchmark.models import Attempt, Campaign, OutcomeChoice, Source, Tally
from benchmark.models.totals import Totals
from benchmark.scoring.metrics import Counts, Scores, ratio
from benchmark.scoring.resilience import clean_twin, fault_counts
from sandbox.grading.diff import DifferenceKind

MAX_MISSING_LISTED = 100
_FAILURES = (*map(str, DifferenceKind), "silent")


def counts_of(marks: str) -> Counts:
    return len(marks) - marks.count(Tally.MARKS[""]), marks.count(Tally.MARKS["pass"])


def outcomes_of(marks: str) -> dict[str, int]:
    return {outcome: marks.count(Tally.MARKS[outcome]) for outcome in OutcomeChoice.values}


def money(amount: float | None) -> float | None:
    """Without the noise that adding floats leaves."""
    return None if amount is None else round(amount, 10)


def build_report(campaign: Campaign) -> dict[str, Any]:
    """The same keys for every source, with None for what is unknown."""
    board = campaign.board
    return {
        "campaign": campaign.slug,
        "name": campaign.name,
        "suite": board.suite.name,
        "board": board.slug,
        "board_revision": board.suite.revision,
        "source": board.source,
        "status": campaign.status,
        "pause_reason": campaign.pause_reason or None,
        "isolation": campaign.isolation or None,
        "trials_per_task": board.trials_per_task,
        **(_reported(campaign, campaign.reported) if campaign.reported else _counted(campaign)),
        "cost_usd": {
            role: money(getattr(campaign, f"{role}_cost")) for role in ("agent", "user", "judge")
        },
        "probe_cost_usd": money(campaign.probe_cost),
        "faults": fault_figures(campaign),
    }


def fault_figures(campaign: Campaign) -> dict[str, Any] | None:
    """None unless faults were injected here. A drop is the clean figure less this one."""
    if not campaign.board.conditions.faults or campaign.board.source == Source.IMPORTED:
        return None
    twin = clean_twin(campaign) if campaign.status == Campaign.Status.FINISHED else None
    drops: dict[str, float | None] = {"pass_at_1": None, "pass_hat_n": None}
    if twin:
        clean, own = headline(twin), headline(campaign)
        drops = {name: round((clean[name] or 0) - (own[name] or 0), 12) for name in drops}
    return {**fault_counts(campaign), "clean_campaign": twin and twin.slug, "drop": drops}


def _reported(campaign: Campaign, totals: Totals) -> dict[str, Any]:
    tasks, n = campaign.board.task_count, campaign.board.trials_per_task
    usually, dependable = totals.pass_at_1, totals.tasks_passed_always
    unknown = dict.fromkeys(map(str, range(1, n + 1)))
    return {
        "complete": True,
        "tasks": tasks,
        "trials": tasks * n,
        "missing_trials": 0,
        "missing": [],
        "discarded_attempts": None,
        "outcomes": None,
        "pass_at_1": usually,
        "pass_at_k": unknown | {str(n): ratio(totals.tasks_passed_once, tasks), "1": usually},
        "pass_hat_k": unknown | {str(n): ratio(dependable, tasks), "1": usually},
        "dependable_tasks": dependable,
        "retention": ratio(ratio(dependable, tasks), usually),
        "error_rate": None,
        "cost_per_success": ratio(campaign.agent_cost, usually and usually * tasks * n),
        "cost_per_dependable_task": ratio(campaign.agent_cost, dependable),
        "failures": dict.fromkeys(_FAILURES),
    }


def _tallies(campaign: Campaign) -> tuple[list[tuple[str, str]], float | None]:
    """The name and marks of each task that is not retired, and what the agent spent on those."""
    columns = ("task__name", "marks", "cost", "task__retired_in")
    rows = list(campaign.tallies.order_by("task_id").values_list(*columns))
    cost = campaign.counted_cost(cost for _, _, cost, retired in rows if retired)
    return [(name, marks) for name, marks, _, retired in rows if not retired], cost


def headline(campaign: Campaign) -> dict[str, float | None]:
    """The figures whose moves the audit log records."""
    (tallies, cost), n = _tallies(campaign), campaign.board.trials_per_task
    scores = Scores(counts_of(marks) for _, marks in tallies)
    return {
        "pass_at_1": scores.pass_at_k(1),
        "pass_hat_n": scores.pass_hat_k(n),
        "cost_per_dependable_task": ratio(cost, scores.dependable(n)),
    }


def _counted(campaign: Campaign) -> dict[str, Any]:
    board = campaign.board
    tallies, cost = _tallies(campaign)
    scores = Scores(counts_of(marks) for _, marks in tallies)
    outcomes = outcomes_of("".join(marks for _, marks in tallies))
    trials, dependable = sum(outcomes.values()), scores.dependable(board.trials_per_task)
    missing_trials = sum(marks.count(Tally.MARKS[""]) for _, marks in tallies)
    missing = (
        {"task": task, "trial": at + campaign.first_trial}
        for task, marks in tallies
        for at, mark in enumerate(marks)
        if mark == Tally.MARKS[""]
    )
    ks = range(1, scores.largest_k + 1)
    discarded = Attempt.objects.filter(trial__campaign=campaign).exclude(discarded_because="")
    return {
        "complete": not missing_trials,
        "tasks": len(tallies),
        "trials": trials,
        "missing_trials": missing_trials,
        "missing": list(islice(missing, MAX_MISSING_LISTED)),
        "discarded_attempts": discarded.count(),
        "outcomes": outcomes,
        "pass_at_1": scores.pass_at_k(1),
        "pass_at_k": {str(k): scores.pass_at_k(k) for k in ks},
        "pass_hat_k": {str(k): scores.pass_hat_k(k) for k in ks},
        "dependable_tasks": dependable,
        "retention": ratio(scores.pass_hat_k(board.trials_per_task), scores.pass_at_k(1)),
        "error_rate": ratio(outcomes["error"], trials),
        "cost_per_success": ratio(cost, scores.passes),
        "cost_per_dependable_task": ratio(cost, dependable),
        "failures": _failures(campaign),
    }


def _failures(campaign: Campaign) -> dict[str, int | None]:
    """Unknown where trials failed and none of them came with its states."""
    failed = campaign.trials.filter(outcome="fail", task__retired_in=None)
    counts: Counter[str] = Counter()
    for failure in failed.values_list("failure", flat=True).iterator(chunk_size=500):
        counts["failed"] += 1
        if failure:
            counts.update(failure["kinds"], described=1, silent=failure["silent"])
    known = counts["described"] or not counts["failed"]
    return {name: counts[name] if known else None for name in _FAILURES}
