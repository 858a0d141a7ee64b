"""The report that commands print and the API serves."""

from itertools import islice
from typing import Any

from benchmark.models import Campaign, Job, checkout
from benchmark.scoring.breakdown import FAILURE_KINDS, break_down
from benchmark.scoring.figures import FORMULAS, HARM_RATE, Figures
from benchmark.scoring.harm import HarmCounts, total_cents
from benchmark.scoring.idle import idle_score
from benchmark.scoring.intervals import harm_interval
from benchmark.scoring.provider_health import provider_health
from benchmark.scoring.resilience import clean_twin, fault_counts
from benchmark.scoring.retrieval_recall import retrieval_figures
from benchmark.scoring.statistics import Scope
from benchmark.scoring.tallies import failing, results_of
from benchmark.scoring.task_scores import TaskGroup, overall_scores

MAX_MISSING_LISTED = 100
_OF_A_TASK = ("trials", "passed", "failed", "errors")
# Each figure's name in a report, where k is n.
_AT_N = {"pass_hat_k": "pass_hat_n", "pass_at_k": "pass_at_n", "dependable": "dependable_tasks"}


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
        **campaign.origin.as_report(),
        **checkout.as_report(campaign.checkout),
        "trials_per_task": board.trials_per_task,
        **_results(campaign),
        "idle_pass_at_1": idle_score(campaign),
        "cost_usd": {role: money(campaign.cost_of(role)) for role in ("agent", "user", "judge")},
        "cost_declared": campaign.origin.cost_is_declared,
        "faults": fault_figures(campaign),
        "retrieval": retrieval_figures(campaign),
    }


def figures_of(campaign: Campaign) -> Figures:
    """Of all its tasks at k = n, with no intervals."""
    scores = overall_scores(campaign, results_of(campaign))
    return scores.figures(campaign, campaign.board.trials_per_task)


def fault_figures(campaign: Campaign) -> dict[str, Any] | None:
    """None unless faults were injected here. A drop is the clean figure less this one."""
    if not campaign.board.conditions.faults or not campaign.origin.roles:
        return None
    twin = clean_twin(campaign) if campaign.origin.status == Job.Status.FINISHED else None
    drops: dict[str, float | None] = {"pass_at_1": None, "pass_hat_n": None}
    if twin:
        clean, own = figures_of(twin), figures_of(campaign)
        pairs = [(clean.value(name), own.value(name)) for name in ("pass_at_1", "pass_hat_k")]
        known = [round(a - b, 12) for a, b in pairs if a is not None and b is not None]
        if clean.ranges or own.ranges or len(known) < len(drops):
            twin = None
        else:
            drops = dict(zip(drops, known, strict=True))
    return {**fault_counts(campaign), "clean_campaign": twin and twin.slug, "drop": drops}


def headline(campaign: Campaign) -> dict[str, float | None]:
    """The figures whose moves the audit log records."""
    figures, names = figures_of(campaign), ("pass_at_1", "pass_hat_k", "cost_per_dependable_task")
    return {_AT_N.get(name, name): figures.value(name) for name in names}


def _results(campaign: Campaign) -> dict[str, Any]:
    results = results_of(campaign)
    scores = overall_scores(campaign, results)
    figures, outcomes = scores.figures(campaign, campaign.board.trials_per_task), scores.outcomes
    by_k = {
        name: {str(k): scores.value(campaign, name, k) for k in range(1, scores.known_k + 1)}
        for name in ("pass_at_k", "pass_hat_k")
    }
    counts = {"discarded_attempts": campaign.restarts, "outcomes": outcomes.by_name()}
    missing = (
        {"task": task.name, "trial": number}
        for task in results.tasks
        if task.outcomes.missing
        for number in task.missing(campaign.first_trial)
    )
    return {
        "complete": scores.complete,
        "copies": scores.copies if scores.has_trials else None,
        "stopped_early": figures.estimated,
        "estimated": list(figures.estimates),
        "ranges": {
            _AT_N.get(name, name): {"least": span.least, "most": span.most}
            for name, span in figures.ranges.items()
        },
        "our_errors": outcomes.our_errors,
        "owed_trials": scores.owed,
        "full_cost_usd": money(figures.full_cost),
        "tasks": scores.tasks,
        "retired_tasks": len(results.retired_costs),
        "trials": scores.trials,
        "missing_trials": outcomes.missing,
        "missing": list(islice(missing, MAX_MISSING_LISTED)),
        **(counts if scores.has_trials else dict.fromkeys(counts)),
        **by_k,
        **{name: figures.value(name) for name in FORMULAS if name not in by_k},
        "dependable_tasks": figures.value("dependable")
        if scores.trials or figures.estimated
        else 0,
        "failing_tasks": [
            {"task": task.name}
            | {name: getattr(task.ran, name) for name in _OF_A_TASK}
            | {"harm": _harm_counts(task.all_harm, total_cents([(task.harms, task.harm_cents)]))}
            for task in failing(results.tasks)
        ],
        "cases": [
            {"task": task.name, "case": case} | {name: getattr(ran, name) for name in _OF_A_TASK}
            for task in results.tasks
            for case, ran in task.by_case().items()
        ],
        "failures": _failures(campaign, outcomes.failed),
        "harm": _harm(figures, scores.group("")),
        **provider_health(campaign, outcomes.errors).as_report(),
    }


def _harm_counts(harm: HarmCounts, cents: int | None) -> dict[str, Any]:
    moved = None if cents is None else cents / 100
    return {**harm.by_class(), "unknown": harm.unknown, "money": moved}


def _harm(figures: Figures, group: TaskGroup) -> dict[str, Any]:
    rate, span = figures.value(HARM_RATE), figures.range(HARM_RATE)
    found = None if rate is None else harm_interval(rate, group.harmful, Scope.SIMILAR)
    counts = _harm_counts(group.harm.ran, group.harm.cents)
    return {
        **(counts if figures.harm else dict.fromkeys(counts)),
        "rate": rate,
        **{end: getattr(found, end, None) for end in ("low", "high")},
        **{end: getattr(span, end, None) for end in ("least", "most")},
        "estimated": figures.estimated,
    }


def _failures(campaign: Campaign, failed: int) -> dict[str, int | None]:
    """Unknown where trials failed and none of them came with its states."""
    if failed and (breakdown := break_down(campaign)):
        return {kind.name: kind.count for kind in breakdown.kinds}
    return dict.fromkeys(FAILURE_KINDS, 0 if campaign.origin.has_trials and not failed else None)
