"""Writes spooled trials to the database. Call these inside one transaction."""

import hashlib

from benchmark.models import (
    Attempt,
    Board,
    Campaign,
    Spend,
    Submission,
    Suite,
    Tally,
    Task,
    Trial,
    Verdict,
)
from benchmark.transfer.records import TaskNote
from benchmark.transfer.spool import Grid, Spool, Spooled
from benchmark.trials import archive
from benchmark.trials.signals import graded
from sandbox.text import canonical


def suite_for(tasks: list[TaskNote], name: str, trusted: bool) -> Suite:
    """The suite of exactly these task names, locked.

    It keeps the name and the task texts of its first import, unless nobody approved that.
    """
    digest = hashlib.sha256(canonical(sorted(task.name for task in tasks)).encode()).hexdigest()
    suites = Suite.objects.select_for_update().filter(format=Suite.Format.RESULTS)
    suite = suites.filter(digest=digest).order_by("id").first()
    if suite is None:
        defaults = {"format": Suite.Format.RESULTS, "task_count": len(tasks)}
        suite, _ = suites.get_or_create(name=name, digest=digest, defaults=defaults)
    elif not _spoken_for(suite, trusted):
        _describe_anew(suite, tasks, name)
    return suite


def _spoken_for(suite: Suite, trusted: bool) -> bool:
    """An upload that still waits for approval gives way to the operator alone."""
    states = Submission.State
    void = [states.DECLINED, states.CANCELLED, *([states.SUBMITTED] if trusted else [])]
    return Campaign.objects.filter(board__suite=suite).exclude(submission__state__in=void).exists()


def _describe_anew(suite: Suite, notes: list[TaskNote], name: str) -> None:
    suite.name = name
    suite.save(update_fields=["name"])
    # These were never public, so no link to them breaks.
    for board in suite.boards.all():
        names = Board.names(suite, board.source, board.conditions)
        Board.objects.filter(pk=board.pk).update(**names)
    tasks = {task.name: task for task in suite.tasks.all()}
    for note in notes:
        tasks[note.name].domain, tasks[note.name].request = note.domain, note.request
    Task.objects.bulk_update(tasks.values(), ["domain", "request"], batch_size=200)


def store_trials(campaign: Campaign, grid: Grid, spool: Spool, author: str) -> None:
    tasks = _tasks(campaign.board.suite, grid.tasks, trusted=campaign.owner_id is None)
    costs: dict[str, float | None] = {}
    for batch in spool.batches():
        _store_batch(campaign, tasks, batch, author)
        for each in batch:
            so_far, cost = costs.get(each.task, 0), each.costs["agent"]
            costs[each.task] = None if so_far is None or cost is None else so_far + cost
    Tally.objects.bulk_create(
        Tally(campaign=campaign, task=tasks[name], marks=marks, cost=costs.get(name))
        for name, marks in grid.marks.items()
    )


def announce(campaign: Campaign) -> None:
    """Rulings on a diff or a rubric hold for imports too, so those trials are made known."""
    doubtful = campaign.trials.exclude(outcome="pass").filter(attempts__isnull=False)
    for trial in list(doubtful.select_related("task")):
        graded.send(Trial, trial=trial, evidence=archive.evidence_of(trial))


def _tasks(suite: Suite, notes: list[TaskNote], trusted: bool) -> dict[str, Task]:
    """The operator's later imports fill in what earlier ones left blank, and nothing else."""
    tasks = {task.name: task for task in suite.tasks.all()}
    new = [
        Task(suite=suite, name=note.name, domain=note.domain, request=note.request)
        for note in notes
        if note.name not in tasks
    ]
    for note in notes if trusted else ():
        task = tasks.get(note.name)
        if task and ((note.domain and not task.domain) or (note.request and not task.request)):
            task.domain, task.request = task.domain or note.domain, task.request or note.request
            task.save(update_fields=["domain", "request"])
    return tasks | {task.name: task for task in Task.objects.bulk_create(new)}


def _store_batch(
    campaign: Campaign, tasks: dict[str, Task], batch: list[Spooled], author: str
) -> None:
    trials = Trial.objects.bulk_create(
        Trial(
            campaign=campaign,
            task=tasks[each.task],
            number=each.number,
            status=Trial.Status.DONE,
            claims=1,
            outcome=each.outcome,
            agent_cost=each.costs["agent"],
            failure=each.failure,
            finished_at=campaign.finished_at,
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
        Spend(campaign=campaign, trial=trial, attempt=1, role=role, cost=each.costs[role])
        for trial, each in pairs
        for role in (Spend.Role.USER, Spend.Role.JUDGE)
        if each.costs[role]
    )
