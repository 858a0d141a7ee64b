"""Writes spooled trials to the database. Call these inside one transaction."""

from dataclasses import replace

from benchmark.exports.trial_lines import FORMAT_NAME
from benchmark.imports.spool import Grid, Spool, Spooled
from benchmark.models import Attempt, Campaign, Spend, Tally, Task, Trial, Verdict
from benchmark.trials import archive
from benchmark.trials.copies import UNLIKE, common_gist
from benchmark.trials.harm import NO_HARM, known_class
from benchmark.trials.signals import graded
from sandbox.grading.evidence import Evidence


def store_trials(campaign: Campaign, grid: Grid, spool: Spool, author: str) -> None:
    tasks = {task.name: task for task in campaign.board.suite.tasks.all()}
    costs: dict[str, float | None] = {}
    gists = {name: UNLIKE if campaign.scripted or t.cases else "" for name, t in tasks.items()}
    places = {
        (name, grid.first_trial + position): place
        for name, lineup in grid.lineups.items()
        for place, (position, _) in enumerate(lineup, grid.first_trial)
    }
    harms = {name: [NO_HARM] * grid.trials for name in grid.marks}
    cents: dict[str, int] = {}
    for batch in spool.batches():
        if grid.renumbered:
            batch = [replace(each, number=grid.first_trial) for each in batch]
        _store_batch(campaign, tasks, places, batch, author)
        for each in batch:
            so_far, cost = costs.get(each.task, 0), each.costs["agent"]
            costs[each.task] = None if so_far is None or cost is None else so_far + cost
            harms[each.task][each.number - grid.first_trial] = each.harm.letter
            if each.harm.has_money:
                cents[each.task] = cents.get(each.task, 0) + (each.harm.cents or 0)
            if gists[each.task] != UNLIKE and each.outcome != "error":
                steps = archive.steps_in(each.packed.evidence if each.packed else None)
                gists[each.task] = common_gist(gists[each.task], steps)
    Tally.objects.bulk_create(
        Tally(
            campaign=campaign,
            task=tasks[name],
            marks=marks,
            harms="".join(harms[name]),
            harm_cents=cents.get(name),
            lineup=grid.lineups.get(name),
            cost=costs.get(name),
            gist=gists[name],
        )
        for name, marks in grid.marks.items()
    )


def announce(campaign: Campaign) -> None:
    """Rulings on a diff or a rubric hold for imports too, so those trials are made known."""
    trials = campaign.trials.filter(attempts__isnull=False)
    # Reading every pass is slow, and no ruling can move one that our grader has not seen.
    if campaign.imported.format != FORMAT_NAME and not campaign.verifications.exists():
        trials = trials.exclude(outcome="pass")
    for trial in list(trials.select_related("task")):
        if open_to_rulings(trial, evidence := archive.evidence_of(trial) or Evidence()):
            graded.send(Trial, trial=trial, evidence=evidence)


def open_to_rulings(trial: Trial, evidence: Evidence) -> bool:
    """A pass is, if it rests on a judge's answer or on a diff that was accepted elsewhere."""
    return trial.outcome != "pass" or bool(evidence.judgements or evidence.differences)


def _store_batch(
    campaign: Campaign,
    tasks: dict[str, Task],
    places: dict[tuple[str, int], int],
    batch: list[Spooled],
    author: str,
) -> None:
    trials = Trial.objects.bulk_create(
        Trial(
            campaign=campaign,
            task=tasks[each.task],
            number=each.number,
            place=places.get((each.task, each.number)),
            case=each.variant["case"] if each.variant else "",
            variant=each.variant,
            outcome=each.outcome,
            our_error=each.our_error,
            agent_cost=each.costs["agent"],
            failure=each.failure,
            harm=each.harm.kind,
            harm_cents=each.harm.cents,
            imported_harm=list(each.harm) if known_class(each.harm.kind) else None,
            finished_at=campaign.created_at,
        )
        for each in batch
    )
    pairs = list(zip(trials, batch, strict=True))
    packs = [(trial, each.packed) for trial, each in pairs if each.packed]
    archive.store_shared({key: data for _, pack in packs for key, data in pack.shared.items()})
    Attempt.objects.bulk_create(pack.attempt(trial, 1) for trial, pack in packs)
    Verdict.objects.bulk_create(
        Verdict(trial=trial, outcome=each.outcome, author=author, reason=each.reason)
        for trial, each in pairs
    )
    # A trial has a column for the agent's cost alone.
    Spend.objects.bulk_create(
        Spend(campaign=campaign, trial=trial, role=role, cost=each.costs[role])
        for trial, each in pairs
        for role in (Spend.Role.USER, Spend.Role.JUDGE)
        if each.costs[role]
    )
