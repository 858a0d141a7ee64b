"""A campaign's trials as JSON, one object each. `results import` reads them again."""

import json
from collections.abc import Iterator
from typing import Any

from django.db.models import Prefetch, QuerySet, Sum

from benchmark.models import Attempt, Campaign, Import, Tally, Task, Trial
from benchmark.models.batches import in_batches
from benchmark.scoring.report import money
from benchmark.scoring.tallies import TaskCount, task_count
from benchmark.suites.pairing import as_known_to
from benchmark.trials import archive
from benchmark.trials.harm import harm_document

FORMAT = 1
FORMAT_NAME = "Twentyfold export"
_BATCH = 8
# Only a task's first line has these.
_OF_A_TASK = ("content", "cases", "gate_terms")


def with_evidence(trials: QuerySet[Trial]) -> QuerySet[Trial]:
    """For many trials, pass `campaign.trials`, so that they share one campaign object."""
    attempts = Attempt.objects.select_related("briefing", "goal").order_by("number")
    return trials.select_related("task").prefetch_related(
        Prefetch("attempts", attempts), "verdicts", "spends"
    )


def trial_document(trial: Trial, tasks: TaskCount | None = None) -> dict[str, Any]:
    """`trial` should come from `with_evidence`. `tasks` saves counting its board's."""
    campaign, attempts = trial.campaign, list(trial.attempts.all())
    counted = next((each for each in attempts if not each.discarded_because), None)
    tasks = tasks or task_count(campaign.board)
    evidence = archive.unpack(counted) if counted else None
    verdicts = [
        {
            "outcome": v.outcome,
            "author": v.author,
            "reason": v.reason,
            "at": v.created_at.isoformat(),
        }
        for v in trial.verdicts.all()
    ]
    earlier = _numbered_before(campaign)
    return {
        "twentyfold": FORMAT,
        "id": trial.pk,
        "campaign": campaign.slug,
        "name": campaign.name,
        "model": campaign.origin.model or None,
        "weights": campaign.weights or None,
        "source": campaign.board.source,
        "baseline": campaign.scripted,
        "faults": campaign.board.settings.get("faults"),
        "suite": campaign.board.suite.name,
        "trials_per_task": campaign.board.trials_per_task,
        "first_trial": campaign.first_trial - earlier,
        "tasks": tasks.counted,
        "retired_tasks": tasks.retired,
        "restarts": campaign.restarts,
        "stopped_early": campaign.stop_early,
        "task": trial.task.name,
        "domain": trial.task.domain,
        "request": trial.task.request,
        "retired": trial.task.retired_in is not None,
        "trial": trial.number - earlier,
        "variant": trial.variant and {key: trial.variant[key] for key in ("case", "values")},
        "place": trial.place and trial.place - earlier,
        "outcome": trial.outcome or None,
        "reason": verdicts[-1]["reason"] if trial.outcome and verdicts else None,
        "our_error": trial.lost_by_us,
        "cost_usd": money(campaign.origin.known(trial.agent_cost)),
        "cost_declared": campaign.origin.cost_is_declared,
        "user_cost_usd": _cost(trial, "user"),
        "judge_cost_usd": _cost(trial, "judge"),
        "failure": trial.failure,
        **harm_document(trial.harm, trial.harm_cents),
        "verdicts": verdicts,
        "discarded_attempts": [
            {"number": each.number, "reason": each.discarded_because}
            for each in attempts
            if each.discarded_because
        ],
        "evidence": evidence.model_dump(mode="json", exclude_defaults=True) if evidence else None,
    }


def _numbered_before(campaign: Campaign) -> int:
    """An extension numbers on from its campaign, but its export stands alone."""
    return max(campaign.first_trial - 1, 0)


def _cost(trial: Trial, role: str) -> float | None:
    costs = [spend.cost for spend in trial.spends.all() if spend.role == role]
    if None in costs or getattr(trial.campaign, f"{role}_cost") is None:
        return None
    return money(sum(cost or 0.0 for cost in costs))


def export_lines(campaign: Campaign) -> Iterator[str]:
    return (line for part in export_parts(campaign) for line in part.splitlines(keepends=True))


def export_parts(campaign: Campaign) -> Iterator[str]:
    """A few lines at a time. It lets go of each batch of trials, so a download can wait cheaply."""
    trials = campaign.trials.exclude(outcome="").order_by("task_id", "number")
    once = _conditions(campaign) | _agent(campaign) | _unfinished(campaign)
    once |= _earlier_trials(campaign)
    tasks, last_task = task_count(campaign.board), None

    def line(trial: Trial) -> str:
        nonlocal once, last_task
        more = once | (_described(campaign, trial.task) if trial.task_id != last_task else {})
        once, last_task = {}, trial.task_id
        return json.dumps(trial_document(trial, tasks) | more) + "\n"

    def part(batch: list[Trial]) -> str:
        return "".join(map(line, batch))

    # A loop's variable would keep its batch.
    yield from map(part, in_batches(with_evidence(trials), _BATCH))


def _described(campaign: Campaign, task: Task) -> dict[str, Any]:
    known = as_known_to(campaign, task)
    return {key: value for key in _OF_A_TASK if (value := getattr(known, key))}


def _conditions(campaign: Campaign) -> dict[str, Any]:
    board = campaign.board
    if isinstance(campaign.origin, Import) and not campaign.origin.states_conditions:
        return {}
    return {"conditions": board.conditions.shared().model_dump(mode="json", exclude_none=True)}


def _earlier_trials(campaign: Campaign) -> dict[str, int]:
    origin = campaign.origin
    earlier = origin.earlier_trials if isinstance(origin, Import) else _numbered_before(campaign)
    return {"earlier_trials": earlier} if earlier else {}


def _agent(campaign: Campaign) -> dict[str, Any]:
    """By its `model` alone, a harness or a class would pass for the bare model."""
    origin, checkout = campaign.origin, campaign.checkout
    if checkout:
        return {"checkout": checkout.document(), "agent": origin.agent_label}
    return {} if origin.is_bare_model else {"agent": origin.agent_label}


def _unfinished(campaign: Campaign) -> dict[str, Any]:
    """What an incomplete campaign's report counts, and its finished trials do not show."""
    if not campaign.tallies.filter(marks__contains=Tally.MARKS[""]).exists():
        return {}
    untried = campaign.tallies.filter(marks=Tally.MARKS[""] * campaign.board.trials_per_task)
    tasks = Task.objects.filter(tallies__in=untried).order_by("id")
    done = campaign.trials.exclude(outcome="")
    spends = campaign.spends.filter(trial__outcome__gt="")
    shown = dict(spends.values_list("role").annotate(Sum("cost")))
    shown |= done.aggregate(agent=Sum("agent_cost"))
    costs = {}
    for role in ("agent", "user", "judge"):
        total = campaign.cost_of(role)
        costs[role] = None if total is None else money(max(total - (shown.get(role) or 0), 0))
    named = [
        {"task": task.name, "domain": task.domain}
        | ({"retired": True} if task.retired_in else {})
        | _described(campaign, task)
        for task in tasks
    ]
    return {"unfinished": {"tasks": named, "cost_usd": costs}}
